//! Passes the events of an update to JavaScript.

use embra::{EndReason, Event, Owner, ProjectileEvent, Signal, SignalEvent};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::runtime::Runtime;
use crate::values::{key_to_bits, to_json};

#[wasm_bindgen]
extern "C" {
    /// Collects events. It must not call the runtime.
    #[wasm_bindgen(typescript_type = "EventSink")]
    pub type EventSink;

    #[wasm_bindgen(method, js_name = addEnd)]
    fn add_end(this: &EventSink, handle: u64, reason: &str);
    #[wasm_bindgen(method, js_name = addParticle)]
    fn add_particle(this: &EventSink, handle: u64, name: &str, vectors: &[f32]);
    #[wasm_bindgen(method, js_name = addSignal)]
    fn add_signal(this: &EventSink, kind: &str, id: u64, json: &str, owners: &[u64]);
    #[wasm_bindgen(method, js_name = addProjectile)]
    fn add_projectile(this: &EventSink, kind: &str, scope: u64, json: &str, owners: &[u64]);
    #[wasm_bindgen(method, js_name = addMessage)]
    fn add_message(this: &EventSink, kind: &str, message: &str);
}

#[wasm_bindgen(typescript_custom_section)]
const EVENT_SINK: &str = "/** Each array is valid only during the call. An absent owner or scope is 0. */
export interface EventSink {
    addEnd(handle: bigint, reason: string): void;
    /** `vectors` has the position, the velocity and the normal. */
    addParticle(handle: bigint, name: string, vectors: Float32Array): void;
    /** `owners` has the caster, the target and the owner. */
    addSignal(kind: 'signalstart' | 'signalstop', id: bigint, json: string, owners: BigUint64Array): void;
    /** `owners` has the caster and the target. */
    addProjectile(kind: 'launch' | 'arrive', scope: bigint, json: string, owners: BigUint64Array): void;
    addMessage(kind: 'warning' | 'error', message: string): void;
}";

/// `Signal` in `events.ts`.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum SignalPayload<'a> {
    Sound { name: &'a str, volume: f32, pitch: f32 },
    CameraShake { amplitude: f32, frequency: f32, radius: Option<f32> },
    HitStop { time_scale: f32 },
    Flash { color: [f32; 4] },
    Rumble { low: f32, high: f32 },
    Custom { name: &'a str, text: &'a str, values: Vec<NamedValue<'a>> },
}

#[derive(Serialize)]
struct NamedValue<'a> {
    name: &'a str,
    value: &'a [f32],
}

impl<'a> From<&'a Signal> for SignalPayload<'a> {
    fn from(signal: &'a Signal) -> Self {
        match signal {
            Signal::Sound(sound) => {
                Self::Sound { name: &sound.name, volume: sound.volume, pitch: sound.pitch }
            }
            Signal::CameraShake(shake) => Self::CameraShake {
                amplitude: shake.amplitude,
                frequency: shake.frequency,
                radius: shake.radius,
            },
            Signal::HitStop(stop) => Self::HitStop { time_scale: stop.time_scale },
            Signal::Flash(flash) => Self::Flash { color: flash.color.0 },
            Signal::Rumble(rumble) => Self::Rumble { low: rumble.low, high: rumble.high },
            Signal::Custom(custom) => Self::Custom {
                name: &custom.name,
                text: &custom.text,
                values: (custom.values.0.iter())
                    .map(|(name, value)| NamedValue { name, value: value.components() })
                    .collect(),
            },
        }
    }
}

/// `SignalData` in `events.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SignalData<'a> {
    signal: SignalPayload<'a>,
    position: [f32; 3],
    age: f32,
    duration: Option<f32>,
    fade_out: f32,
    is_sustained: bool,
}

/// `ProjectileData` in `events.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProjectileData {
    position: [f32; 3],
    remaining_seconds: Option<f32>,
}

fn encode_owner(owner: Option<Owner>) -> u64 {
    owner.map_or(0, key_to_bits)
}

fn get_reason_name(reason: &EndReason) -> &'static str {
    match reason {
        EndReason::Finished => "finished",
        EndReason::Stopped => "stopped",
        EndReason::Killed | EndReason::Released => "killed",
        EndReason::TimeUp => "timeUp",
        EndReason::ScopeEnded => "castEnded",
        EndReason::OutOfRange => "outOfRange",
        EndReason::OwnerGone => "ownerRemoved",
        EndReason::Culled => "culled",
        EndReason::OverBudget => "overBudget",
        EndReason::Expired => "expired",
        EndReason::Unloaded => "unloaded",
        _ => "failed",
    }
}

impl EventSink {
    fn add_signal_event(&self, kind: &str, event: &SignalEvent) {
        let data = SignalData {
            signal: SignalPayload::from(&*event.signal),
            position: event.pose.position.into(),
            age: event.age,
            duration: event.duration,
            fade_out: event.fade_out,
            is_sustained: event.is_sustained,
        };
        let owners = [event.caster, event.target, event.owner].map(encode_owner);
        self.add_signal(kind, event.id, &to_json(&data), &owners);
    }

    fn add_projectile_event(&self, kind: &str, event: &ProjectileEvent) {
        let data = ProjectileData {
            position: event.position.into(),
            remaining_seconds: event.remaining_seconds,
        };
        let owners = [event.caster, event.target].map(encode_owner);
        self.add_projectile(kind, event.scope.map_or(0, key_to_bits), &to_json(&data), &owners);
    }
}

#[wasm_bindgen]
impl Runtime {
    /// Passes the events of the last update to `sink`.
    pub fn read_events(&self, sink: &EventSink) {
        for event in self.fx.events() {
            match event {
                Event::Ended { handle, reason } => {
                    sink.add_end(key_to_bits(*handle), get_reason_name(reason));
                }
                Event::Particle { handle, event } => {
                    let vectors = [event.position, event.velocity, event.normal];
                    let vectors = bytemuck::cast_slice(&vectors);
                    sink.add_particle(key_to_bits(*handle), &event.name, vectors);
                }
                Event::SignalStarted(event) => sink.add_signal_event("signalstart", event),
                Event::SignalStopped(event) => sink.add_signal_event("signalstop", event),
                Event::Launched(event) => sink.add_projectile_event("launch", event),
                Event::Arrived(event) => sink.add_projectile_event("arrive", event),
                Event::Warning(warning) => sink.add_message("warning", &warning.to_string()),
                Event::Error(error) => sink.add_message("error", &error.to_string()),
                _ => {}
            }
        }
    }
}
