//! Playback settings: how an instance follows its owner, and when it ends.

use embra_asset::{Cull, Priority, string_enum};
use embra_sim::Pose;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_non_negative};

/// The playback settings of an instance. The first end condition that is met ends the instance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rules {
    /// The pose relative to the owner or socket, or to the pose given to `Play::at`.
    #[serde(with = "SerializedPose")]
    pub offset: Pose,
    /// The components of the owner's pose that are followed. The others keep their initial values.
    pub follow: Follow,
    /// The orientation before `offset` is applied.
    pub facing: Facing,
    /// Whether a one-shot effect ends when it completes. If false, the effect replays from the next
    /// update until another condition ends the instance.
    pub natural_end: bool,
    /// The maximum age of the instance, in seconds.
    pub time_limit: Option<f32>,
    /// Whether the instance ends with its scope. With `None`, it does only if no other condition
    /// would ever end it.
    pub ends_with_scope: Option<bool>,
    /// The maximum distance from the caster, in meters. Once the caster is removed, this ends only an
    /// instance that nothing else would end.
    pub max_distance: Option<f32>,
    /// The fade duration in seconds, when the instance is stopped or an end condition is met. With 0,
    /// live particles complete their lifetimes.
    pub fade_out: f32,
    /// The behavior when the owner is removed.
    pub when_owner_ends: OwnerPolicy,
    /// The behavior after waiting for the effect to load, or after a long wait for a pose.
    pub when_late: LateLoadPolicy,
    /// The timeout in seconds for the effect to load, or for a pose to be set.
    pub max_wait: Option<f32>,
    /// The pooling mode of the handle and the particle storage.
    pub release: Release,
    /// Whether the instance ignores the global time scale, and the pause and time scale of its owner and its
    /// scope, as menus and hit-stop flashes do.
    pub unscaled: bool,
    /// Overrides the effect's priority.
    pub priority: Option<Priority>,
    /// Overrides the effect's cull policy.
    pub cull: Option<Cull>,
    /// Added to the layer of each of the effect's materials.
    pub layer: i16,
    /// The instance is visible in views whose mask shares a bit with this mask. `None` uses the
    /// owner's mask, or 1 without an owner.
    pub mask: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Pose")]
struct SerializedPose {
    position: Vec3,
    rotation: Quat,
    scale: Vec3,
}

impl Rules {
    pub(crate) const DEFAULT: Self = Self {
        offset: Pose::IDENTITY,
        follow: Follow::ALL,
        facing: Facing::Anchor,
        natural_end: true,
        time_limit: None,
        ends_with_scope: None,
        max_distance: None,
        fade_out: 0.0,
        when_owner_ends: OwnerPolicy::Finish,
        when_late: LateLoadPolicy::CatchUp,
        max_wait: None,
        release: Release::Auto,
        unscaled: false,
        priority: None,
        cull: None,
        layer: 0,
        mask: None,
    };

    /// Returns the rules with a normalized offset, or an error if a value is out of range.
    pub(crate) fn validate(mut self) -> Result<Self, Error> {
        self.offset = self.offset.checked()?;
        check_non_negative("the fade duration", self.fade_out)?;
        for (name, limit) in [
            ("the time limit", self.time_limit),
            ("`max_distance`", self.max_distance),
            ("`max_wait`", self.max_wait),
        ] {
            limit.map(|value| check_non_negative(name, value)).transpose()?;
        }
        Ok(self)
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The components of an owner's pose that an instance follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Follow {
    /// Whether the position is followed.
    pub position: bool,
    /// Whether the rotation is followed.
    pub rotation: bool,
    /// Whether the scale is followed.
    pub scale: bool,
}

impl Follow {
    /// Position, rotation and scale.
    pub const ALL: Self = Self { position: true, rotation: true, scale: true };
    /// Position only.
    pub const POSITION: Self = Self { position: true, ..Self::NOTHING };
    /// No component: the instance keeps its initial pose.
    pub const NOTHING: Self = Self { position: false, rotation: false, scale: false };
}

string_enum! {
    /// The orientation of an instance.
    #[derive(Serialize, Deserialize)]
    pub enum Facing {
        /// The rotation of the owner or socket, or of the pose that the instance was played at.
        Anchor as "anchor",
        /// The rotation of the caster.
        Caster as "caster",
        /// The effect's forward axis points at the aim point. At the aim point itself, Y is along the hit
        /// normal or else vertical, and -Z points away from the caster.
        Aim as "aim",
        /// Aligned with the world axes.
        World as "world",
        /// After the offset, Y is rotated and stretched to end at the aim point, as for a beam.
        Span as "span",
        /// Y points along the normal of the surface that the cast hit, or else up.
        Normal as "normal",
    }
}

string_enum! {
    /// The behavior of an instance when its owner is removed.
    #[derive(Serialize, Deserialize)]
    pub enum OwnerPolicy {
        /// The instance keeps its pose. A one-shot effect completes, and a looping effect is stopped.
        Finish as "finish",
        /// The instance keeps its pose and fades out.
        Fade as "fade",
        /// The instance is removed immediately.
        Kill as "kill",
    }
}

string_enum! {
    /// The behavior of an instance whose effect was not loaded at its start time.
    #[derive(Serialize, Deserialize)]
    pub enum LateLoadPolicy {
        /// The instance skips ahead by the time waited. A one-shot effect that would have completed expires.
        CatchUp as "catch_up",
        /// The instance starts from the beginning.
        Start as "start",
    }
}

/// The pooling mode: what happens to an instance's handle and storage when playback ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Release {
    /// The handle becomes stale, and the storage is reused.
    #[default]
    Auto,
    /// The handle stays valid for restarts, until it is released or its owner is removed.
    Manual,
    /// The handle becomes stale, and the storage is freed once no other unpooled instance of the
    /// effect uses it. Intended for large effects that are rarely played.
    Unpooled,
}

/// Selects the offset of an instance when it is attached to a new owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Attach {
    /// Keeps the offset, which becomes relative to the new owner.
    #[default]
    KeepOffset,
    /// Recomputes the offset so that the world pose is unchanged.
    KeepWorld,
    /// Resets the position and rotation of the offset, and keeps its scale.
    Snap,
}
