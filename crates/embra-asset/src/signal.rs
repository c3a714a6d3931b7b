//! Signals: the parts of an effect or a skill that the game presents, such as a sound or a camera shake.

use serde::{Deserialize, Serialize};

use crate::color::Color;
use crate::keyed_struct;
use crate::names::is_same_name;
use crate::param::ParamValue;

/// The type and the payload of a signal. Embra only times a signal: the game acts on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    /// `type = "sound"`
    Sound(Sound),
    /// `type = "camera_shake"`
    CameraShake(CameraShake),
    /// `type = "hit_stop"`
    HitStop(HitStop),
    /// `type = "flash"`
    Flash(Flash),
    /// `type = "rumble"`
    Rumble(Rumble),
    /// `type = "custom"`
    Custom(Custom),
}

impl Default for Signal {
    fn default() -> Self {
        Self::Sound(Sound::new())
    }
}

impl Signal {
    /// Returns the duration in seconds of a signal that specifies none, or `None` if such a signal is
    /// instantaneous.
    pub fn get_default_duration(&self) -> Option<f32> {
        match self {
            Self::Sound(_) | Self::Custom(_) => None,
            Self::HitStop(_) => Some(0.08),
            Self::Flash(_) => Some(0.1),
            Self::CameraShake(_) | Self::Rumble(_) => Some(0.25),
        }
    }

    /// Returns whether the signal ignores time scales by default. A hit-stop that froze its own timer would
    /// never end, and the feedback that accompanies it must continue.
    pub fn is_unscaled_by_default(&self) -> bool {
        !matches!(self, Self::Sound(_) | Self::Custom(_))
    }
}

keyed_struct! {
    /// A sound. Without a duration, the game plays it to its end.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct Sound as "sound" {
        /// The name by which the game's audio system knows the sound.
        name: String = "";
        /// The linear gain.
        volume: f32 = 1.0, from 0.0;
        /// The playback speed.
        pitch: f32 = 1.0, from 0.0;
    }
}

keyed_struct! {
    /// A camera shake, which lasts 0.25 s by default.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct CameraShake as "camera_shake" {
        /// The largest displacement of the camera.
        amplitude: f32 = 0.1, unit "m", from 0.0;
        /// The frequency of the motion.
        frequency: f32 = 20.0, unit "Hz", from 0.0;
        /// The distance at which the shake has faded to nothing. Without it, every camera shakes equally.
        radius: Option<f32> = None, unit "m", from 0.0;
    }
}

keyed_struct! {
    /// A brief freeze or slowdown of the characters in a hit, which lasts 0.08 s by default.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct HitStop as "hit_stop" {
        /// The time scale during the hit-stop.
        time_scale: f32 = 0.0, from 0.0;
    }
}

keyed_struct! {
    /// A flash of the screen or of a character, which lasts 0.1 s by default.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct Flash as "flash" {
        /// The color, whose alpha is the strength.
        color: Color = Color::WHITE;
    }
}

keyed_struct! {
    /// A controller vibration, which lasts 0.25 s by default.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct Rumble as "rumble" {
        /// The strength of the low-frequency motor.
        low: f32 = 0.5, from 0.0, to 1.0;
        /// The strength of the high-frequency motor.
        high: f32 = 0.5, from 0.0, to 1.0;
    }
}

keyed_struct! {
    /// A signal of a kind that the game defines.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct Custom as "custom" {
        /// The name of the kind.
        name: String = "";
        /// A string for the game, such as the name of an asset.
        text: String = "";
        /// Named numbers, vectors and colors for the game.
        values: SignalValues = SignalValues::default();
    }
}

/// The named values of a [`Custom`] signal, in file order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SignalValues(pub Vec<(String, ParamValue)>);

impl SignalValues {
    /// Returns the value called `name`, ignoring case.
    pub fn get(&self, name: &str) -> Option<ParamValue> {
        self.0.iter().find(|(other, _)| is_same_name(other, name)).map(|&(_, value)| value)
    }
}

keyed_struct! {
    /// A signal on an effect's timeline, which the game receives as an event. It also has a `type`, and the
    /// keys of that type.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct SignalTiming as "signal" {
        /// The start time, from the start of the effect.
        time: f32 = 0.0, unit "s", from 0.0;
        /// The duration. Defaults to that of the signal's type.
        duration: Option<f32> = None, unit "s", from 0.0;
        /// The interval at which the signal repeats until the effect stops.
        interval: Option<f32> = None, unit "s", from 0.01;
        /// Whether the signal lasts until the effect stops, like the crackle of a fire.
        looping: bool = false;
    }
}

/// A signal on an effect's timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimelineSignal {
    /// When the signal starts and stops.
    pub timing: SignalTiming,
    /// The type and the payload.
    pub signal: Signal,
}
