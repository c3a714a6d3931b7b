//! The events that the game reads after an update.

use std::fmt;
use std::sync::Arc;

use embra_asset::AssetPath;
use embra_asset::signal::Signal;
use embra_sim::Pose;
use glam::Vec3;

use crate::error::Error;
use crate::handles::{Handle, Owner, Scope};
use crate::ids::{CueId, EffectId};

/// An event from the last update, or from the commands that preceded it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The handle is now stale, and the instance is no longer drawn. Raised exactly once per handle.
    Ended {
        /// The instance.
        handle: Handle,
        /// Why the instance ended.
        reason: EndReason,
    },
    /// An instance with [`Release::Manual`](crate::Release::Manual) has finished playback, and can be
    /// restarted.
    Idle {
        /// The instance.
        handle: Handle,
        /// Why playback ended.
        reason: EndReason,
    },
    /// An instance has started after waiting for its effect to load, or after a long wait for a pose.
    StartedLate {
        /// The instance.
        handle: Handle,
        /// The duration of the wait, in seconds.
        waited: f32,
        /// True if the instance skipped ahead by `waited`, false if it started from the beginning.
        caught_up: bool,
    },
    /// A particle event that an emitter declares under `events`.
    Particle {
        /// The instance, which may have ended in the same update.
        handle: Handle,
        /// The event data.
        event: embra_sim::ParticleEvent,
    },
    /// A signal has started: the game plays its sound, shakes its camera, or the like.
    SignalStarted(SignalEvent),
    /// A [sustained](SignalEvent::is_sustained) signal has stopped. Raised exactly once for each.
    SignalStopped(SignalEvent),
    /// A projectile has been launched.
    Launched(ProjectileEvent),
    /// A projectile has arrived, and its impact cues play.
    Arrived(ProjectileEvent),
    /// An effect was loaded or reloaded.
    Loaded(EffectId),
    /// A cue file was reloaded after a change.
    CuesReloaded(AssetPath),
    /// Something played, but probably not as intended. Raised once for each cause.
    Warning(Error),
    /// A file is invalid, or a command was rejected. The last valid version of a file stays in use.
    Error(Error),
}

/// The start or the stop of a signal, from a cue or from an effect's timeline.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SignalEvent {
    /// Equal in the start and the stop of one signal, also across a rollback.
    pub id: u64,
    /// The signal's instance, whose [pose](crate::Effects::pose) follows its owner while it lasts.
    pub handle: Handle,
    /// The type and the payload.
    pub signal: Arc<Signal>,
    /// The signal's cue, unless it is from a timeline.
    pub cue: Option<CueId>,
    /// The owner that the signal was attached to at its start.
    pub owner: Option<Owner>,
    /// The caster of the signal's cast.
    pub caster: Option<Owner>,
    /// The target of the signal's cast.
    pub target: Option<Owner>,
    /// The pose in the world.
    pub pose: Pose,
    /// The [mask](crate::Rules::mask), which tells a split screen whose camera or controller is meant.
    pub mask: u32,
    /// The seconds since the signal's start. In a start event, this is above 0 if time was skipped.
    pub age: f32,
    /// The duration in seconds, if the signal has one.
    pub duration: Option<f32>,
    /// The seconds over which the game should fade the signal after its stop.
    pub fade_out: f32,
    /// Whether a stop event follows the start. If false, the game plays the signal to its own end.
    pub is_sustained: bool,
}

/// The launch or the arrival of a projectile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProjectileEvent {
    /// The projectile's instance, which has a [pose](crate::Effects::pose) while it flies.
    pub handle: Handle,
    /// The projectile's cue, after overrides and variants.
    pub cue: CueId,
    /// The [id](CueId::of) of the skill's name, unless the cue was played alone.
    pub skill: Option<CueId>,
    /// The projectile's cast, if that is still open.
    pub scope: Option<Scope>,
    /// The caster.
    pub caster: Option<Owner>,
    /// The target.
    pub target: Option<Owner>,
    /// The position of the launch or the arrival.
    pub position: Vec3,
    /// The seconds until the arrival, if the target does not move. `None` for the game's own projectile.
    pub remaining_seconds: Option<f32>,
}

/// The reason that an instance ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EndReason {
    /// Playback completed.
    Finished,
    /// The game called `stop` or `fade_out`.
    Stopped,
    /// The game called `kill`.
    Killed,
    /// The game called `release` or `release_all`.
    Released,
    /// The time limit elapsed.
    TimeUp,
    /// The instance's scope ended.
    ScopeEnded,
    /// The distance to the caster exceeded `max_distance`.
    OutOfRange,
    /// The instance's owner was removed.
    OwnerGone,
    /// The instance was culled, and its cull policy is `Kill`.
    Culled,
    /// A budget evicted the instance in favor of instances with a higher rank.
    OverBudget,
    /// The instance timed out while waiting for its effect to load, or for a pose.
    Expired,
    /// The effect was unloaded.
    Unloaded,
    /// A rollback undid the play, and the resimulation did not play its key again.
    Mispredicted,
    /// The play call was rejected, or the effect failed to load.
    Failed(Error),
}

impl fmt::Display for EndReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Finished => "playback completed",
            Self::Stopped => "the instance was stopped",
            Self::Killed => "the instance was killed",
            Self::Released => "the instance was released",
            Self::TimeUp => "the time limit elapsed",
            Self::ScopeEnded => "the scope ended",
            Self::OutOfRange => "the distance to the caster exceeded `max_distance`",
            Self::OwnerGone => "the owner was removed",
            Self::Culled => "the instance was culled",
            Self::OverBudget => "a budget evicted the instance",
            Self::Expired => "the wait for the effect or a pose timed out",
            Self::Unloaded => "the effect was unloaded",
            Self::Mispredicted => "a rollback undid the play",
            Self::Failed(error) => return write!(f, "playback failed: {error}"),
        })
    }
}
