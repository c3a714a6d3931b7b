//! The plain data from which another process shows an instance.

use embra_asset::signal::Signal;
use embra_asset::{Color, Cull, ParamValue, Priority};
use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::ids::{CueId, EffectId};
use crate::instance::ReplicationId;
use crate::property::Property;
use crate::rules::{Follow, OwnerPolicy};

/// The replication state that another process needs to show the same instance. The game transports it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct PlayRecord {
    /// Equal in every record of one instance.
    pub id: u64,
    /// The number of restarts since the instance's first record.
    pub restarts: u32,
    /// The effect, which the receiver must have loaded or preloaded at some time.
    pub effect: EffectId,
    /// The cue whose rules apply, if any. The receiver must have loaded it.
    pub cue: Option<CueId>,
    /// The random seed.
    pub seed: u32,
    /// The start time, on the clock of [`Effects::time`](crate::Effects::time).
    pub start_time: f64,
    /// The warm-up time in seconds.
    pub warm_up: f32,
    /// The time limit in seconds.
    pub time_limit: Option<f32>,
    /// The attachment and the pose.
    pub anchor: Anchor,
    /// The tint, as RGBA.
    pub tint: [f32; 4],
    /// The names and values of the parameters that were set. A value has one, three or four components.
    pub params: Vec<(String, Vec<f32>)>,
    /// Whether the instance is playing and has not been stopped.
    pub active: bool,
    /// Everything else that affects the look. `None` in a record of release 0.1.0, for which the cue's or the
    /// default values apply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<PlayState>,
}

/// The part of a [`PlayRecord`] that commands and rules change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlayState {
    /// The sender's [time](crate::Effects::time) when it made the record.
    pub time: f64,
    /// The time scale, including that of the scope.
    pub time_scale: f32,
    /// Whether the instance or its scope is paused.
    pub is_paused: bool,
    /// Whether the instance is hidden.
    pub is_hidden: bool,
    /// See [`Rules::unscaled`](crate::Rules::unscaled).
    pub unscaled: bool,
    /// The factor of the spawn counts.
    pub rate: f32,
    /// See [`Rules::mask`](crate::Rules::mask).
    pub mask: Option<u32>,
    /// See [`Rules::layer`](crate::Rules::layer).
    pub layer: i16,
    /// The hashes of the tags' names, as in a [`Label`](crate::cues::Label).
    pub tags: Vec<u64>,
    /// See [`Rules::priority`](crate::Rules::priority).
    pub priority: Option<Priority>,
    /// See [`Rules::cull`](crate::Rules::cull).
    pub cull: Option<Cull>,
    /// The level of detail, if it is [fixed](crate::Effects::force_lod).
    pub forced_lod: Option<u8>,
    /// See [`Rules::natural_end`](crate::Rules::natural_end).
    pub natural_end: bool,
    /// The time limit that applies if the record has none, and the effect would never end.
    pub loop_time_limit: Option<f32>,
    /// The age of the particles' simulation minus the instance's age, as after a warm-up or a repeat.
    pub simulation_age_offset: f64,
    /// Whether a repeat of a one-shot effect keeps the seed.
    pub has_fixed_seed: bool,
    /// Whether some parameters are from a cast, and so need not exist in the effect.
    pub has_unchecked_params: bool,
    /// Whether a looping effect is limited to one cycle.
    pub plays_once: bool,
    /// See [`Rules::fade_out`](crate::Rules::fade_out).
    pub fade_out: f32,
    /// See [`Rules::when_owner_ends`](crate::Rules::when_owner_ends).
    pub when_owner_ends: OwnerPolicy,
    /// The stop and the fade, if the instance has been stopped.
    pub stop: Option<StopRecord>,
    /// The point that a beam is stretched to, in world space before any origin shift.
    pub beam_end: Option<DVec3>,
    /// The sockets that the beam's end and parameters follow, on owners that have a network id.
    pub bindings: Vec<SocketRecord>,
    /// The tweens in progress.
    pub tweens: Vec<TweenRecord>,
    /// The payload, if the instance is a signal.
    pub signal: Option<Signal>,
    /// The network id of the caster.
    pub caster: Option<u64>,
    /// The network id of the target.
    pub target: Option<u64>,
}

/// The stop of an instance in a [`PlayState`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StopRecord {
    /// The age at which emission stopped and the fade started.
    pub age: f64,
    /// The duration of the fade, or 0 for none.
    pub fade_seconds: f32,
    /// The opacity at the start of the fade.
    pub opacity: f32,
}

/// A socket that a value follows, in a [`PlayState`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SocketRecord {
    /// The parameter that follows the socket, or `None` for the end of the beam.
    pub param: Option<String>,
    /// The network id of the socket's owner.
    pub owner: u64,
    /// The socket, or `""` for the owner itself.
    pub socket: String,
}

/// A tween in a [`PlayState`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TweenRecord {
    /// The name of a parameter, or of another [`Property`] in snake case after a dot, such as `.time_scale`.
    pub property: String,
    /// The one, three or four components of the final value.
    pub to: Vec<f32>,
    /// The seconds until the final value.
    pub remaining_seconds: f32,
}

/// The attachment and the pose in a [`PlayRecord`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// The [network id](crate::Effects::set_network_id) of the owner that the instance follows.
    pub owner: Option<u64>,
    /// The owner's socket, or `""`.
    pub socket: String,
    /// The components of the owner's pose that are followed.
    pub follow: Follow,
    /// Whether the offset is aligned with the world axes, regardless of the owner's rotation.
    pub faces_world: bool,
    /// Relative to the owner. Without an owner, in world space before any origin shift.
    pub position: DVec3,
    /// Relative to the owner, or else in world space.
    pub rotation: Quat,
    /// Relative to the owner, or else in world space.
    pub scale: Vec3,
}

impl PlayRecord {
    pub(crate) fn get_replication_id(&self) -> ReplicationId {
        ReplicationId { record_id: self.id, restart_count: self.restarts }
    }

    /// Returns the sender's time when it made the record. A record without a state has only its start time.
    pub(crate) fn get_time(&self) -> f64 {
        self.state.as_ref().map_or(self.start_time, |state| state.time)
    }

    /// Returns the instance's age at `time` on the sender's clock, if nothing changes after the record.
    pub(crate) fn get_age_at(&self, time: f64) -> f64 {
        let scale = self
            .state
            .as_ref()
            .map_or(1.0, |state| if state.is_paused { 0.0 } else { state.time_scale });
        self.get_time() - self.start_time + (time - self.get_time()) * f64::from(scale)
    }

    /// Returns whether the instance is active, or has stopped and still has particles.
    pub(crate) fn is_playing(&self) -> bool {
        self.active || self.state.as_ref().is_some_and(|state| state.stop.is_some())
    }

    /// Returns the parameters, the tint, the rate and the time scale as property values.
    pub(crate) fn list_properties(&self) -> Result<Vec<(Property<'_>, ParamValue)>, Error> {
        let mut properties = vec![(Property::Tint, Color(self.tint).into())];
        for (name, components) in &self.params {
            properties.push((Property::Param(name), convert_to_value(name, components)?));
        }
        if let Some(state) = &self.state {
            properties.extend([
                (Property::Rate, state.rate.into()),
                (Property::TimeScale, state.time_scale.into()),
            ]);
        }
        Ok(properties)
    }
}

pub(crate) fn convert_to_components(value: &ParamValue) -> Vec<f32> {
    value.components().into()
}

/// Converts the `components` of the recorded property `name` to a value.
pub(crate) fn convert_to_value(name: &str, components: &[f32]) -> Result<ParamValue, Error> {
    match *components {
        [number] => Ok(number.into()),
        [x, y, z] => Ok([x, y, z].into()),
        [r, g, b, a] => Ok(Color([r, g, b, a]).into()),
        _ => Err(Error::invalid(format!(
            "the record's parameter `{name}` has {} components, but must have 1, 3 or 4",
            components.len()
        ))),
    }
}
