//! The signals that have fired in a preview, and the camera shake that results from them.

use std::f32::consts::TAU;

use embra::signal::TimelineSignal;
use embra::{Event, Signal};
use glam::{Vec2, Vec3};

/// How long the preview highlights a signal that has fired, in seconds.
pub(crate) const PULSE_SECONDS: f32 = 0.2;
/// The ratio of a shake's vertical frequency to its horizontal frequency. The motion has no short
/// period, so that it does not look like an oscillation.
const VERTICAL_FREQUENCY_RATIO: f32 = 0.77;
/// Two times of one signal belong to the same firing if they differ by less than this many seconds.
/// An edit simulates the firing again, with other steps.
pub(crate) const FIRING_TIME_TOLERANCE: f32 = 0.01;

/// One firing of a signal.
#[derive(Clone, Debug, PartialEq)]
pub struct FiredSignal {
    /// The type and the payload.
    pub signal: Signal,
    /// The playback time of the firing, in seconds.
    pub start_time: f32,
    /// In seconds: 0 for an instantaneous signal, and infinity until a looping signal stops.
    pub duration: f32,
    /// The [id](embra::SignalEvent::id) of a cue's signal.
    id: Option<u64>,
}

impl FiredSignal {
    /// Returns the latest firing of `entry` up to `time`.
    pub(super) fn from_timeline(entry: &TimelineSignal, time: f32) -> Option<Self> {
        let TimelineSignal { timing, signal } = entry;
        let age = Some(time - timing.time).filter(|age| *age >= 0.0)?;
        let duration = timing.duration.or(signal.get_default_duration()).unwrap_or(0.0);
        Some(Self {
            signal: signal.clone(),
            start_time: timing.interval.map_or(timing.time, |interval| time - age % interval),
            duration: if timing.looping { f32::INFINITY } else { duration },
            id: None,
        })
    }

    /// Whether `other` is the same firing, possibly after an edit of a value such as the volume.
    pub(crate) fn is_same_firing(&self, other: &Self) -> bool {
        let is_same_signal = match (&self.signal, &other.signal) {
            (Signal::Sound(sound), Signal::Sound(other_sound)) => sound.name == other_sound.name,
            (signal, other_signal) => signal == other_signal,
        };
        is_same_signal && (self.start_time - other.start_time).abs() < FIRING_TIME_TOLERANCE
    }

    /// Whether the signal has a duration, and `time` is before its end.
    pub(crate) fn is_sustained_at(&self, time: f32) -> bool {
        self.duration > 0.0 && time - self.start_time < self.duration
    }

    /// Returns a factor that falls linearly from 1 to 0 over the duration, and is 0 outside it.
    pub(super) fn get_envelope(&self, time: f32) -> f32 {
        let age = time - self.start_time;
        if (0.0..self.duration).contains(&age) { 1.0 - age / self.duration } else { 0.0 }
    }

    /// Returns the camera displacement at `time`, whose length is at most the shake's amplitude.
    pub(super) fn get_camera_offset(&self, time: f32) -> Vec3 {
        let Signal::CameraShake(shake) = &self.signal else { return Vec3::ZERO };
        let angle = (time - self.start_time) * shake.frequency * TAU;
        let direction = Vec2::new(angle.sin(), (angle * VERTICAL_FREQUENCY_RATIO).cos());
        (direction.clamp_length_max(1.0) * shake.amplitude * self.get_envelope(time)).extend(0.0)
    }
}

/// Updates `fired_signals` with the `events` of the step that started at `step_start_time`.
pub(super) fn record_signals(
    fired_signals: &mut Vec<FiredSignal>,
    events: &[Event],
    step_start_time: f32,
) {
    for event in events {
        match event {
            Event::SignalStarted(event) => fired_signals.push(FiredSignal {
                signal: (*event.signal).clone(),
                start_time: step_start_time - event.age,
                duration: match event.is_sustained {
                    true => event.duration.unwrap_or(f32::INFINITY),
                    false => 0.0,
                },
                id: Some(event.id),
            }),
            Event::SignalStopped(event) => {
                if let Some(fired) =
                    fired_signals.iter_mut().rfind(|fired| fired.id == Some(event.id))
                {
                    fired.duration = fired.duration.min(event.age);
                }
            }
            _ => {}
        }
    }
}
