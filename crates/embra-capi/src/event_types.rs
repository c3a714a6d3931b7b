//! The structs of an event.

use std::ffi::c_char;

use crate::name_ids::CueId;
use crate::signals::SignalEvent;
use crate::types::{Effect, Handle, Owner, Scope, Vec3, impl_enum_conversions};

/// The type of an event.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum EventKind {
    /// The instance has ended for `reason`, and `handle` is now stale. Every handle gets this event
    /// exactly once.
    Ended,
    /// An instance with manual release has stopped playing for `reason`, and can be restarted.
    Idle,
    /// An instance has started after waiting `seconds` for its effect or its pose.
    StartedLate,
    /// A particle event that an emitter lists under `events`. `text` is the event's name.
    Particle,
    /// `effect` has been loaded or reloaded.
    Loaded,
    /// The cue file at the path `text` has been reloaded.
    CuesReloaded,
    /// A file is invalid, or a command was rejected. `text` is the error message.
    Error,
    /// Something played, but probably not as intended. `text` is the message.
    Warning,
    /// A signal has started: the host plays the sound, camera shake or the like in `signal`.
    SignalStarted,
    /// A signal with `is_sustained` has stopped. Each gets this event exactly once.
    SignalStopped,
    /// The projectile `handle` has been launched from `position`.
    Launched,
    /// The projectile `handle` has arrived at `position`, and its impact cues play.
    Arrived,
}

/// The reason that an instance ended.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum EndReason {
    /// Playback completed.
    Finished,
    /// The instance was stopped or faded out.
    Stopped,
    /// The instance was killed.
    Killed,
    /// The instance was released.
    Released,
    /// The instance reached its `time_limit`.
    TimeUp,
    /// The instance's scope ended.
    ScopeEnded,
    /// The instance exceeded its `max_distance` from the caster.
    OutOfRange,
    /// The instance's owner was removed.
    OwnerGone,
    /// The instance was culled.
    Culled,
    /// A budget evicted the instance in favor of instances with a higher priority.
    OverBudget,
    /// The instance's effect or pose was not available in time.
    Expired,
    /// The instance's effect was unloaded.
    Unloaded,
    /// An error occurred. The event's `text` is the message.
    Failed,
    /// A rollback undid the play, and the resimulation did not play its key again.
    Mispredicted,
}

impl From<&embra::EndReason> for EndReason {
    fn from(reason: &embra::EndReason) -> Self {
        match reason {
            embra::EndReason::Finished => Self::Finished,
            embra::EndReason::Stopped => Self::Stopped,
            embra::EndReason::Killed => Self::Killed,
            embra::EndReason::Released => Self::Released,
            embra::EndReason::TimeUp => Self::TimeUp,
            embra::EndReason::ScopeEnded => Self::ScopeEnded,
            embra::EndReason::OutOfRange => Self::OutOfRange,
            embra::EndReason::OwnerGone => Self::OwnerGone,
            embra::EndReason::Culled => Self::Culled,
            embra::EndReason::OverBudget => Self::OverBudget,
            embra::EndReason::Expired => Self::Expired,
            embra::EndReason::Unloaded => Self::Unloaded,
            embra::EndReason::Mispredicted => Self::Mispredicted,
            embra::EndReason::Failed(_) => Self::Failed,
            // `every_enum_variant_is_converted` fails for a variant that reaches this arm.
            _ => Self::Stopped,
        }
    }
}

/// The cause of a particle event.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ParticleEventKind {
    /// A particle expired or was killed.
    Death,
    /// A particle hit a collider.
    Collision,
    /// A particle entered a trigger volume.
    Enter,
    /// A particle left a trigger volume.
    Exit,
    /// A particle is alive.
    Life,
    /// The host called `embra_fire`.
    Call,
    /// A burst occurred.
    Burst,
    /// A particle spawned.
    Birth,
}

impl_enum_conversions!(ParticleEventKind <=> embra_asset::ParticleEventKind {
    Death <=> [embra_asset::ParticleEventKind::Death],
    Collision <=> [embra_asset::ParticleEventKind::Collision],
    Enter <=> [embra_asset::ParticleEventKind::Enter],
    Exit <=> [embra_asset::ParticleEventKind::Exit],
    Life <=> [embra_asset::ParticleEventKind::Life],
    Call <=> [embra_asset::ParticleEventKind::Call],
    Burst <=> [embra_asset::ParticleEventKind::Burst],
    Birth <=> [embra_asset::ParticleEventKind::Birth],
});

/// The launch or the arrival of a projectile.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ProjectileEvent {
    /// The projectile's cast, or 0 if that has ended.
    pub scope: Scope,
    /// The caster, or 0.
    pub caster: Owner,
    /// The target, or 0.
    pub target: Owner,
    /// The projectile's cue, after overrides and variants.
    pub cue: CueId,
    /// The skill, or 0 if the cue was played alone.
    pub skill: CueId,
    /// The seconds until the arrival if the target does not move, or infinity for the game's own
    /// projectile.
    pub remaining_seconds: f32,
}

impl From<&embra::ProjectileEvent> for ProjectileEvent {
    fn from(event: &embra::ProjectileEvent) -> Self {
        Self {
            scope: event.scope.into(),
            caster: event.caster.into(),
            target: event.target.into(),
            cue: CueId::from_id(Some(event.cue)),
            skill: CueId::from_id(event.skill),
            remaining_seconds: event.remaining_seconds.unwrap_or(f32::INFINITY),
        }
    }
}

/// An event from an update, or from a command since the previous update. Fields that `kind` does
/// not use are 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Event {
    /// The type of the event.
    pub kind: EventKind,
    /// For `ENDED` and `IDLE`, the reason that the instance ended.
    pub reason: EndReason,
    /// The instance.
    pub handle: Handle,
    /// The effect.
    pub effect: Effect,
    /// A UTF-8 string. Never null.
    pub text: *const c_char,
    /// For `PARTICLE`, the instance's age at the event. For `STARTED_LATE`, the delay.
    pub seconds: f32,
    /// The position of a signal or a projectile, or a particle's position or contact point.
    pub position: Vec3,
    /// The particle's velocity before any collision.
    pub velocity: Vec3,
    /// For a collision or a trigger, the collider's surface normal.
    pub normal: Vec3,
    /// For `PARTICLE`, the cause of the event.
    pub particle_kind: ParticleEventKind,
    /// For `STARTED_LATE`, whether the instance skipped ahead by `seconds`.
    pub caught_up: bool,
    /// Whether the host has received this event before, in time that a rollback has undone. A game with
    /// rollback skips these when it plays sounds.
    pub is_repeat: bool,
    /// For `SIGNAL_STARTED` and `SIGNAL_STOPPED`, the signal. Otherwise null.
    pub signal: *const SignalEvent,
    /// For `LAUNCHED` and `ARRIVED`, the projectile's cast. Otherwise null.
    pub projectile: *const ProjectileEvent,
}
