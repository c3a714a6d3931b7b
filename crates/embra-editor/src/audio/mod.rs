//! Plays the sound signals of a preview.

mod files;
mod voice;

use std::borrow::Cow;
use std::path::Path;

use embra::Signal;
use maudio::MaResult;
use maudio::engine::Engine;
use tr::tr;

use crate::preview::{FIRING_TIME_TOLERANCE, FiredSignal};
use voice::Voice;

/// The oldest voice is dropped when there are more.
const MAX_VOICE_COUNT: usize = 32;

/// Opens an audio engine. `Engine::new` opens one on the default device.
pub type EngineFactory = Box<dyn FnMut() -> MaResult<Engine>>;

/// What the sounds follow.
pub(crate) struct Playhead<'a> {
    /// The document, from whose directory audio files are looked up.
    pub(crate) document_path: &'a Path,
    /// The playback time, in seconds.
    pub(crate) time: f32,
    pub(crate) speed: f32,
    pub(crate) fired_signals: Cow<'a, [FiredSignal]>,
}

struct FiringVoice {
    firing: FiredSignal,
    voice: Voice,
}

/// The state from the start of playback to its pause.
#[derive(Default)]
struct Playback {
    /// Opened for the first sound.
    engine: Option<Engine>,
    /// The time of the previous update, in seconds.
    previous_time: f32,
    /// The sound signals that have had their voices since the last backward seek.
    firings: Vec<FiredSignal>,
    voices: Vec<FiringVoice>,
}

pub(crate) struct SoundPlayer {
    create_engine: EngineFactory,
    playback: Playback,
}

impl SoundPlayer {
    pub(crate) fn new(create_engine: EngineFactory) -> Self {
        Self { create_engine, playback: Playback::default() }
    }

    /// Stops every sound and closes the device, which would otherwise use the CPU.
    pub(crate) fn stop(&mut self) {
        self.playback = Playback::default();
    }

    /// Starts and stops sounds to match `playhead`. Returns a message if a new sound cannot be
    /// played from its file.
    pub(crate) fn update(&mut self, playhead: &Playhead) -> Option<String> {
        let playback = &mut self.playback;
        // A sound with no duration continues after the timeline has looped.
        let is_rewound = playhead.time < playback.previous_time - FIRING_TIME_TOLERANCE;
        playback.previous_time = playhead.time;
        let find_fired = |firing: &FiredSignal| {
            playhead.fired_signals.iter().find(|fired| !is_rewound && firing.is_same_firing(fired))
        };
        playback.firings.retain(|firing| find_fired(firing).is_some());
        playback.voices.retain_mut(|FiringVoice { firing, voice }| {
            if !find_fired(firing).is_some_and(|fired| fired.is_sustained_at(playhead.time)) {
                voice.release();
            }
            voice.set_speed(playhead.speed);
            voice.is_playing()
        });
        let mut message = None;
        for fired in playhead.fired_signals.iter() {
            if !self.playback.firings.iter().any(|firing| firing.is_same_firing(fired)) {
                message = self.start_voice(fired, playhead).err().or(message);
            }
        }
        message
    }

    fn start_voice(&mut self, fired: &FiredSignal, playhead: &Playhead) -> Result<(), String> {
        let Signal::Sound(sound) = &fired.signal else { return Ok(()) };
        let playback = &mut self.playback;
        playback.firings.push(fired.clone());
        let is_sustained = fired.is_sustained_at(playhead.time);
        if fired.duration > 0.0 && !is_sustained {
            return Ok(());
        }
        let format_device_error = |error| tr!("Cannot open the audio device: {error}", error);
        let engine = match &playback.engine {
            Some(engine) => engine,
            None => playback.engine.insert((self.create_engine)().map_err(format_device_error)?),
        };
        let age = playhead.time - fired.start_time;
        let from_file = files::find_audio_file(playhead.document_path, &sound.name)
            .ok_or_else(|| {
                tr!(
                    "The sound `{name}` has no audio file, so a beep plays instead.",
                    name = sound.name
                )
            })
            .and_then(|path| {
                Voice::from_file(engine, &path, sound, age, is_sustained).map_err(|error| {
                    tr!("Cannot play `{path}`: {error}", path = path.display(), error = error)
                })
            });
        let result = from_file.as_ref().map(drop).map_err(String::clone);
        let voice = from_file
            .or_else(|_| Voice::from_beep(engine, sound, age))
            .map_err(format_device_error)?;
        if let Some(voice) = voice {
            if playback.voices.len() == MAX_VOICE_COUNT {
                playback.voices.remove(0);
            }
            voice.set_speed(playhead.speed);
            voice.play().map_err(format_device_error)?;
            playback.voices.push(FiringVoice { firing: fired.clone(), voice });
        }
        result
    }
}
