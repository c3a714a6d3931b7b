//! The lifecycle states, flags and clock of an instance.

use crate::event::EndReason;

/// The location of a running instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BucketSlot {
    pub(crate) bucket_index: u32,
    /// The instance's id in the bucket's simulation.
    pub(crate) id: embra_sim::Instance,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lifecycle {
    /// Not activated yet, or finished with manual release. Updates do not visit the instance.
    Inactive,
    /// Waiting for the next update, the start delay, the effect or a pose.
    Waiting(WaitReasons),
    Running {
        slot: BucketSlot,
        /// False while a newly attached owner has no pose, which suspends spawning.
        has_pose: bool,
    },
    /// A signal or a projectile that has started. It has no particles, and so no simulation.
    Logical,
}

impl Lifecycle {
    /// Returns whether the instance is running, or is a signal or a projectile that has started.
    #[inline]
    pub(crate) fn has_started(&self) -> bool {
        matches!(self, Self::Running { .. } | Self::Logical)
    }

    /// Returns the state in which the instance waits to be added to a simulation again.
    pub(crate) fn to_waiting(self) -> Self {
        match self {
            Self::Waiting(_) | Self::Logical => self,
            Self::Running { has_pose: false, .. } => Self::Waiting(WaitReasons::POSE),
            Self::Running { .. } | Self::Inactive => Self::Waiting(WaitReasons::empty()),
        }
    }
}

bitflags::bitflags! {
    /// What has delayed a waiting instance past its start time.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct WaitReasons: u8 {
        const LOAD = 1;
        const POSE = 1 << 1;
    }

    /// Independent options and requests of an instance.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct InstanceFlags: u32 {
        /// The instance is in its update group's list of instances to poll in every step.
        const POLLED = 1;
        /// The next pose update copies the owner's full pose, regardless of `Rules::follow`.
        const COPY_FULL_POSE = 1 << 1;
        /// The next pose update recomputes the offset so that the world pose is unchanged.
        const KEEP_WORLD_POSE = 1 << 2;
        const HIDDEN = 1 << 3;
        const FIXED_SEED = 1 << 4;
        /// The game has no handle, so no events are raised.
        const ANONYMOUS = 1 << 5;
        /// The owner or scope has ended, so the instance cannot be paused or restarted.
        const ORPHANED = 1 << 6;
        /// Tags had stopped time when the owner or scope ended. Cleared when the tags resume.
        const IGNORE_TAG_FREEZE = 1 << 7;
        /// The instance is a signal or a projectile, and its effect is an empty placeholder.
        const LOGICAL = 1 << 8;
        /// The base pose points -Z in a direction, to which the effect's forward axis is turned.
        const AIMED = 1 << 9;
        /// Parameters came from a cast before the effect had loaded, so an unknown name is not an error.
        const UNCHECKED_CAST_PARAMS = 1 << 10;
        /// The effect has signals on its timeline.
        const HAS_TIMELINE = 1 << 11;
        /// The instance is a signal whose start has been raised, and whose stop has yet to be.
        const SIGNAL_OPEN = 1 << 12;
        /// The instance is in an update group that snapshots leave out.
        const UNSAVED = 1 << 13;
        /// The instance is a signal from its parent's timeline.
        const FROM_TIMELINE = 1 << 14;
        /// A rollback has undone the play, or removed its owner. A play of the same key replaces the instance.
        const UNDONE = 1 << 15;
        /// The instance starts at `start_position`, and moves to its pose in its first step.
        const HAS_START_POSITION = 1 << 16;
    }

    /// The state that has changed since the instance was last synchronized with its simulation.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct DirtyFlags: u16 {
        const POSE = 1;
        /// The pose change is discontinuous.
        const TELEPORT = 1 << 1;
        const TINT = 1 << 2;
        const TIME = 1 << 3;
        const RATE = 1 << 4;
        const PARAMS = 1 << 5;
        const STOP = 1 << 6;
        /// The instance may belong in another bucket, or may be ready to start.
        const BUCKET = 1 << 7;
        const SKIN = 1 << 8;
        /// A pause or a time scale that applies to the instance has changed.
        const PAUSE = Self::TIME.bits() | Self::BUCKET.bits();
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PauseState {
    Playing,
    /// Derived from the tags, the owner and the scope whenever [`DirtyFlags::TIME`] is marked.
    Inherited,
    /// Paused through the handle.
    Paused,
}

/// How many cycles of a looping effect an instance plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LoopMode {
    Repeat,
    /// One cycle, because nothing is left that could stop the instance.
    Once,
    /// Like `Once`, after the time limit has been set to the end of the cycle.
    OnceWithTimeLimit,
}

/// Computes an instance's age on demand, so that most instances need no per-frame work.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// The age at `base_time`.
    pub(crate) base_age: f64,
    /// A time on the update group's clock.
    pub(crate) base_time: f64,
    pub(crate) scale: f32,
}

impl Clock {
    #[inline]
    pub(crate) fn get_age_at(&self, group_time: f64) -> f64 {
        self.base_age + (group_time - self.base_time) * f64::from(self.scale)
    }
}

/// The state of an instance that has permanently stopped emitting.
#[derive(Clone, Debug)]
pub(crate) struct StopState {
    pub(crate) reason: EndReason,
    /// The age at which emission stops and the fade starts.
    pub(crate) start_age: f64,
    /// With 0 there is no fade, and live particles complete their lifetimes.
    pub(crate) fade_seconds: f32,
    pub(crate) start_opacity: f32,
}

impl StopState {
    pub(crate) fn new(reason: EndReason, start_age: f64, fade_seconds: f32) -> Self {
        Self { reason, start_age, fade_seconds, start_opacity: 1.0 }
    }

    pub(crate) fn is_fading(&self) -> bool {
        self.fade_seconds > 0.0
    }

    pub(crate) fn get_opacity(&self, age: f64) -> f32 {
        let progress =
            if self.is_fading() { (age - self.start_age) as f32 / self.fade_seconds } else { 0.0 };
        self.start_opacity * (1.0 - progress).clamp(0.0, 1.0)
    }

    /// Starts a fade of `fade_seconds` at `age`, unless the current fade ends no later. Returns whether
    /// the fade changed.
    pub(crate) fn shorten_fade(&mut self, age: f64, fade_seconds: f32) -> bool {
        let ends_sooner = fade_seconds > 0.0
            && (!self.is_fading()
                || age + f64::from(fade_seconds) < self.start_age + f64::from(self.fade_seconds));
        if ends_sooner {
            self.start_opacity = self.get_opacity(age);
            self.start_age = age;
            self.fade_seconds = fade_seconds;
        }
        ends_sooner
    }
}
