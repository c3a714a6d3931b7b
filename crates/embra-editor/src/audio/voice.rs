//! One playing sound.

use std::path::Path;

use embra::signal;
use maudio::MaResult;
use maudio::audio::sample_rate::SampleRate;
use maudio::data_source::sources::waveform::{WaveForm, WaveFormBuilder};
use maudio::engine::Engine;
use maudio::sound::Sound;

const BEEP_FREQUENCY: f64 = 880.0;
const BEEP_VOLUME: f32 = 0.5;
const BEEP_MILLISECONDS: u64 = 120;
/// The fade at the end of a sustained sound, which prevents a click.
const RELEASE_MILLISECONDS: u64 = 30;
/// A sound that has fired less than this many seconds ago starts at its beginning, so that its attack
/// is heard.
const MAX_LATENCY: f32 = 0.1;
/// The limits of the resampling ratio, which scales the mixer's work.
const MIN_PITCH: f32 = 0.01;
const MAX_PITCH: f32 = 16.0;

pub(super) struct Voice {
    sound: Sound,
    /// The data source of a beep, which must be dropped after `sound`.
    waveform: Option<WaveForm<f32>>,
    pitch: f32,
    is_sustained: bool,
}

impl Voice {
    /// Loads the file of a sound that has fired `age` seconds ago. A sustained sound loops. Returns
    /// `None` if any other sound has ended.
    pub(super) fn from_file(
        engine: &Engine,
        path: &Path,
        settings: &signal::Sound,
        age: f32,
        is_sustained: bool,
    ) -> MaResult<Option<Self>> {
        let sound = engine.new_sound_from_file(path)?;
        if age > MAX_LATENCY {
            let position = age * settings.pitch;
            let length = sound.length_seconds()?;
            if length == 0.0 || position >= length && !is_sustained {
                return Ok(None);
            }
            sound.seek_to_second(position % length)?;
        }
        sound.set_looping(is_sustained);
        sound.set_volume(settings.volume);
        Ok(Some(Self { sound, waveform: None, pitch: settings.pitch, is_sustained }))
    }

    /// Creates a short tone for a sound that has fired `age` seconds ago, unless that is too late.
    pub(super) fn from_beep(
        engine: &Engine,
        settings: &signal::Sound,
        age: f32,
    ) -> MaResult<Option<Self>> {
        if age > MAX_LATENCY {
            return Ok(None);
        }
        let waveform =
            WaveFormBuilder::new_sine(SampleRate::Sr48000, BEEP_FREQUENCY).build_f32()?;
        let sound = engine.new_sound_from_source(&waveform)?;
        sound.set_volume(BEEP_VOLUME * settings.volume.min(1.0));
        Ok(Some(Self {
            sound,
            waveform: Some(waveform),
            pitch: settings.pitch,
            is_sustained: false,
        }))
    }

    pub(super) fn play(&self) -> MaResult<()> {
        self.sound.set_spatialization(false);
        self.sound.play_sound()?;
        match self.waveform {
            Some(_) => self.sound.stop_with_fade_millis(BEEP_MILLISECONDS),
            None => Ok(()),
        }
    }

    pub(super) fn set_speed(&self, speed: f32) {
        self.sound.set_pitch((self.pitch * speed).clamp(MIN_PITCH, MAX_PITCH));
    }

    /// Fades a sustained sound out. Any other sound plays to its end.
    pub(super) fn release(&mut self) {
        if std::mem::take(&mut self.is_sustained) {
            // This fails only for a null sound.
            let _ = self.sound.stop_with_fade_millis(RELEASE_MILLISECONDS);
        }
    }

    pub(super) fn is_playing(&self) -> bool {
        self.sound.is_playing()
    }
}
