//! The events of signals: sounds, camera shakes and other cues that the host presents.

use std::ffi::c_char;

use crate::arena::Arena;
use crate::name_ids::CueId;
use crate::property_types::{Property, PropertyValue, pad_components};
use crate::types::{Owner, Pose};

/// The type of a signal, which selects its payload.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SignalKind {
    /// The payload is `sound`.
    Sound,
    /// The payload is `camera_shake`.
    CameraShake,
    /// The payload is `hit_stop`.
    HitStop,
    /// The payload is `flash`.
    Flash,
    /// The payload is `rumble`.
    Rumble,
    /// The payload is `custom`.
    Custom,
}

/// The payload of a sound.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SoundSignal {
    /// The name by which the host's audio system knows the sound.
    pub name: *const c_char,
    /// The linear gain.
    pub volume: f32,
    /// The playback speed.
    pub pitch: f32,
}

/// The payload of a camera shake.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct CameraShakeSignal {
    /// The largest displacement of the camera, in meters.
    pub amplitude: f32,
    /// The frequency of the motion, in hertz.
    pub frequency: f32,
    /// The distance at which the shake has faded to nothing, or infinity.
    pub radius: f32,
}

/// The payload of a hit-stop.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct HitStopSignal {
    /// The time scale during the hit-stop.
    pub time_scale: f32,
}

/// The payload of a flash of the screen or of a character.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FlashSignal {
    /// The linear color, whose alpha is the strength.
    pub color: [f32; 4],
}

/// The payload of a controller vibration.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct RumbleSignal {
    /// The strength of the low-frequency motor, from 0 to 1.
    pub low: f32,
    /// The strength of the high-frequency motor, from 0 to 1.
    pub high: f32,
}

/// The payload of a signal whose kind the game defines.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CustomSignal {
    /// The name of the kind.
    pub name: *const c_char,
    /// A string for the game, such as the name of an asset.
    pub text: *const c_char,
    /// The named numbers, vectors and colors, in file order.
    pub values: *const PropertyValue,
    /// The length of `values`.
    pub value_count: u32,
}

/// The start or the stop of a signal. The payloads that `kind` does not select are 0, with empty
/// strings.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SignalEvent {
    /// Equal in the start and the stop of one signal, also across a rollback.
    pub id: u64,
    /// The owner that the signal is attached to, or 0.
    pub owner: Owner,
    /// The caster of the signal's cast, or 0.
    pub caster: Owner,
    /// The target of the signal's cast, or 0.
    pub target: Owner,
    /// The pose in the world. While the signal lasts, `embra_get_pose` gives its current pose.
    pub pose: Pose,
    /// The signal's cue, or 0 if the signal is from an effect's timeline.
    pub cue: CueId,
    /// The view mask, which tells a split screen whose camera or controller is meant.
    pub mask: u32,
    /// The seconds since the signal's start. In a start event, this is above 0 if time was skipped.
    pub age: f32,
    /// The duration in seconds, or infinity if the signal has none.
    pub duration: f32,
    /// The seconds over which the host should fade the signal after its stop.
    pub fade_out: f32,
    /// The type of the signal.
    pub kind: SignalKind,
    /// Whether a stop event follows the start. If false, the host plays the signal to its own end.
    pub is_sustained: bool,
    /// For `SOUND`, the payload.
    pub sound: SoundSignal,
    /// For `CAMERA_SHAKE`, the payload.
    pub camera_shake: CameraShakeSignal,
    /// For `HIT_STOP`, the payload.
    pub hit_stop: HitStopSignal,
    /// For `FLASH`, the payload.
    pub flash: FlashSignal,
    /// For `RUMBLE`, the payload.
    pub rumble: RumbleSignal,
    /// For `CUSTOM`, the payload.
    pub custom: CustomSignal,
}

impl SignalEvent {
    pub(crate) fn new(event: &embra::SignalEvent, arena: &mut Arena) -> Self {
        let empty_text = c"".as_ptr();
        let mut output = Self {
            id: event.id,
            owner: event.owner.into(),
            caster: event.caster.into(),
            target: event.target.into(),
            pose: event.pose.into(),
            cue: CueId::from_id(event.cue),
            mask: event.mask,
            age: event.age,
            duration: event.duration.unwrap_or(f32::INFINITY),
            fade_out: event.fade_out,
            kind: SignalKind::Sound,
            is_sustained: event.is_sustained,
            sound: SoundSignal { name: empty_text, volume: 0.0, pitch: 0.0 },
            camera_shake: CameraShakeSignal::default(),
            hit_stop: HitStopSignal::default(),
            flash: FlashSignal::default(),
            rumble: RumbleSignal::default(),
            custom: CustomSignal {
                name: empty_text,
                text: empty_text,
                values: std::ptr::null(),
                value_count: 0,
            },
        };
        match &*event.signal {
            embra::Signal::Sound(sound) => {
                output.sound = SoundSignal {
                    name: arena.store_string(&sound.name),
                    volume: sound.volume,
                    pitch: sound.pitch,
                };
            }
            embra::Signal::CameraShake(shake) => {
                output.kind = SignalKind::CameraShake;
                output.camera_shake = CameraShakeSignal {
                    amplitude: shake.amplitude,
                    frequency: shake.frequency,
                    radius: shake.radius.unwrap_or(f32::INFINITY),
                };
            }
            embra::Signal::HitStop(hit_stop) => {
                output.kind = SignalKind::HitStop;
                output.hit_stop.time_scale = hit_stop.time_scale;
            }
            embra::Signal::Flash(flash) => {
                output.kind = SignalKind::Flash;
                output.flash.color = flash.color.0;
            }
            embra::Signal::Rumble(rumble) => {
                output.kind = SignalKind::Rumble;
                output.rumble = RumbleSignal { low: rumble.low, high: rumble.high };
            }
            embra::Signal::Custom(custom) => {
                output.kind = SignalKind::Custom;
                output.custom = CustomSignal {
                    name: arena.store_string(&custom.name),
                    text: arena.store_string(&custom.text),
                    values: arena.store_array(&custom.values.0, |(name, value), arena| {
                        PropertyValue {
                            name: arena.store_string(name),
                            value: pad_components(value.components()),
                            width: value.components().len() as u32,
                            property: Property::Param as u32,
                        }
                    }),
                    value_count: custom.values.0.len() as u32,
                };
            }
        }
        output
    }
}
