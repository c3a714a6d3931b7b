//! The diagnostic status of an instance.

use std::fmt;

use embra_asset::Quality;
use embra_sim::gpu::CpuFallbackReason;

use crate::event::EndReason;

/// The status of an instance, including why it is not visible. `Display` formats it for a log or a
/// debug overlay.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum InstanceStatus {
    /// The instance is drawn.
    Playing {
        /// The live particle count, which can be 0 between spawns.
        particles: u32,
        /// The level of detail.
        lod: u8,
    },
    /// The instance is drawn, but an emitter that requests the GPU runs on the CPU.
    OnCpu {
        /// The live particle count.
        particles: u32,
        /// The reason for the CPU fallback.
        reason: CpuFallbackReason,
    },
    /// The instance is drawn, but is paused or has a time scale of 0.
    Paused {
        /// The live particle count.
        particles: u32,
    },
    /// The instance starts in the next update.
    Starting,
    /// The instance has not been activated, or has finished playback for this reason.
    Inactive(Option<EndReason>),
    /// This many seconds of the start delay remain.
    Delayed(f32),
    /// The effect is loading.
    Loading,
    /// The owner or socket has no pose yet.
    WaitingForPose,
    /// The instance is hidden.
    Hidden,
    /// One of the instance's tags is hidden.
    HiddenTag,
    /// The owner is hidden.
    HiddenOwner,
    /// The instance is outside the frustum of every camera.
    OutOfView,
    /// The instance is beyond its cull distance.
    TooFar,
    /// The tint alpha, a tag's opacity or the scale is 0.
    Transparent,
    /// Every emitter is disabled at this quality.
    OffAtQuality(Quality),
    /// Every emitter has a spawn rate of 0 at this level of detail.
    OffAtLod(u8),
    /// A budget is dropping spawns of the instance.
    OverBudget {
        /// The live particle count.
        particles: u32,
    },
    /// The instance has ended.
    Ended(EndReason),
    /// The handle was never valid, or its end reason is no longer retained.
    Unknown,
}

impl fmt::Display for InstanceStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Playing { particles, lod } => {
                write!(f, "playing, with {particles} particle(s) at level of detail {lod}")
            }
            Self::OnCpu { particles, reason } => {
                write!(f, "playing, with {particles} particle(s), but on the CPU, because {reason}")
            }
            Self::Paused { particles } => write!(f, "paused, with {particles} particle(s)"),
            Self::Starting => f.write_str("starting in the next update"),
            Self::Inactive(None) => f.write_str("inactive: not activated yet"),
            Self::Inactive(Some(reason)) => write!(f, "inactive: {reason}"),
            Self::Delayed(seconds) => write!(f, "starting in {seconds:.2} s"),
            Self::Loading => f.write_str("waiting: the effect is loading"),
            Self::WaitingForPose => f.write_str("waiting: the owner or socket has no pose yet"),
            Self::Hidden => f.write_str("the instance is hidden"),
            Self::HiddenTag => f.write_str("a tag of the instance is hidden"),
            Self::HiddenOwner => f.write_str("the owner is hidden"),
            Self::OutOfView => f.write_str("culled: outside the view of every camera"),
            Self::TooFar => f.write_str("culled: beyond the cull distance"),
            Self::Transparent => {
                f.write_str("invisible: the tint alpha, a tag's opacity or the scale is 0")
            }
            Self::OffAtQuality(quality) => {
                write!(f, "every emitter is disabled at {} quality", quality.as_str())
            }
            Self::OffAtLod(lod) => {
                write!(f, "every emitter's spawn rate is 0 at level of detail {lod}")
            }
            Self::OverBudget { particles } => {
                write!(f, "a budget is dropping spawns, with {particles} particle(s) alive")
            }
            Self::Ended(reason) => write!(f, "ended: {reason}"),
            Self::Unknown => f.write_str("unknown: the handle ended long ago, or was never valid"),
        }
    }
}
