//! What sound and hit-stop signals do to the preview.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use eframe::egui::{Key, Modifiers};
use maudio::audio::sample_rate::SampleRate;
use maudio::engine::EngineReader;
use maudio::engine::engine_builder::EngineBuilder;
use tempfile::{TempDir, tempdir};

use crate::harness::EditorHarness;

/// The harness's frame time.
const FRAME_SECONDS: f32 = 0.05;
const SAMPLE_RATE: u32 = 48_000;

/// Writes a mono 16-bit WAV file whose samples are all 0.5.
fn write_wav(path: &Path, seconds: f32) {
    let samples = 0x4000_u16.to_le_bytes().repeat((seconds * SAMPLE_RATE as f32) as usize);
    let byte_count = samples.len() as u32;
    // The chunk's size, PCM with one channel, the sample and byte rates, and 2 bytes with 16 bits.
    let format = [16, 0x1_0001, SAMPLE_RATE, SAMPLE_RATE * 2, 0x10_0002].map(u32::to_le_bytes);
    let parts: [&[u8]; _] = [
        b"RIFF",
        &(byte_count + 36).to_le_bytes(),
        b"WAVEfmt ",
        format.as_flattened(),
        b"data",
        &byte_count.to_le_bytes(),
        &samples,
    ];
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, parts.concat()).unwrap();
}

/// An editor whose audio is mixed into memory.
struct AudioHarness {
    editor: EditorHarness,
    output: Rc<RefCell<Option<EngineReader>>>,
    directory: TempDir,
}

impl AudioHarness {
    /// Opens a paused skill, whose one cue has `cue_keys` and starts at 0.5 s. The skill ends at 1 s.
    fn new(cue_keys: &str) -> Self {
        let directory = tempdir().unwrap();
        write_wav(&directory.path().join("音效/Thud.WAV"), 0.2);
        std::fs::create_dir(directory.path().join("vfx")).unwrap();
        let text = format!(
            "version = 1\n[[cue]]\nname = 'a'\ndelay = 0.5\n{cue_keys}\n[[skill]]\nname = 's'\nstart = ['a']\n\
             [preview]\nskill = [{{ name = 's', phases = [{{ name = 'start', time = 0 }}, {{ name = 'end', time = 1 }}] }}]"
        );
        let (mut editor, _) = EditorHarness::with_file(directory.path(), "vfx/a.cues.toml", text);
        assert_eq!(editor.preview().error, None);
        editor.seek_on_ruler(0.0);
        let output = Rc::new(RefCell::new(None));
        let engine_output = output.clone();
        editor.window.state_mut().enable_audio(Box::new(move || {
            let engine = EngineBuilder::new().no_device(1, SampleRate::Sr48000).build()?;
            engine_output.replace(Some(engine.try_acquire_reader()?));
            Ok(engine)
        }));
        Self { editor, output, directory }
    }

    /// Runs a frame, and returns the sample with the largest magnitude in the middle half of its audio.
    fn mix_frame(&mut self) -> f32 {
        self.editor.window.step();
        let mut samples = [0.0_f32; (FRAME_SECONDS * SAMPLE_RATE as f32) as usize];
        if let Some(output) = &mut *self.output.borrow_mut() {
            output.read_pcm_frames_into(&mut samples).unwrap();
        }
        let quarter = samples.len() / 4;
        samples[quarter..3 * quarter].iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    /// Plays to 1.25 s. Asserts that the sound is audible from `start_time` for `duration`, and
    /// returns its peak.
    #[track_caller]
    fn assert_audible(&mut self, start_time: f32, duration: f32) -> f32 {
        self.editor.window.key_press(Key::Space);
        let mut audible_times = Vec::new();
        let mut peak = 0.0_f32;
        while self.editor.preview().time() < 1.24 {
            let level = self.mix_frame();
            peak = peak.max(level);
            audible_times.extend((level > 0.01).then(|| self.editor.preview().time()));
        }
        let audible_seconds = audible_times.len() as f32 * FRAME_SECONDS;
        assert!((audible_seconds - duration).abs() < 0.06, "{audible_times:?}");
        assert!(
            audible_times.first().is_none_or(|time| (time - start_time).abs() < 0.11),
            "{audible_times:?}"
        );
        peak
    }
}

#[test]
fn sound_plays_its_file_with_its_volume_and_pitch() {
    let mut harness = AudioHarness::new(
        r"signal = { type = 'sound', name = '音效\thud', volume = 0.5, pitch = 0.5 }",
    );
    let peak = harness.assert_audible(0.5, 0.4);
    assert!((peak - 0.25).abs() < 0.01, "{peak}");
}

/// Each file is from `sox -n -r 22050 -c 1 FILE synth 0.3 sine 440 vol 0.5`.
#[test]
fn compressed_audio_files_play() {
    for extension in ["ogg", "flac", "mp3"] {
        let mut harness = AudioHarness::new("signal = { type = 'sound', name = 'tone' }");
        let file_name = format!("tone.{extension}");
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/editor/cues/tones");
        std::fs::copy(source.join(&file_name), harness.directory.path().join(&file_name)).unwrap();
        let peak = harness.assert_audible(0.5, 0.33);
        assert!((peak - 0.5).abs() < 0.05, "{extension}: {peak}");
    }
}

#[test]
fn attached_sound_loops_until_its_skill_ends_and_resumes_after_a_seek() {
    let mut harness =
        AudioHarness::new("kind = 'attached'\nsignal = { type = 'sound', name = '音效/Thud.WAV' }");
    harness.assert_audible(0.5, 0.53);
    harness.editor.seek_on_ruler(0.75);
    assert_eq!(harness.mix_frame(), 0.0);
    harness.assert_audible(0.8, 0.25);
}

#[test]
fn missing_or_invalid_audio_file_beeps_and_is_reported() {
    let mut harness = AudioHarness::new("signal = { type = 'sound', name = 'hit' }");
    harness.assert_audible(0.5, 0.12);
    assert!(harness.editor.has_label("has no audio file"));

    std::fs::write(harness.directory.path().join("vfx/hit.ogg"), "not audio").unwrap();
    harness.editor.seek_on_ruler(0.0);
    harness.assert_audible(0.5, 0.12);
    assert!(harness.editor.has_label("Cannot play"));

    harness.editor.seek_on_ruler(0.0);
    harness.editor.click("Mute");
    harness.assert_audible(0.5, 0.0);
}

#[test]
fn hit_stop_slows_playback_for_its_duration() {
    let count_frames = |cue_keys: &str| {
        let mut editor = AudioHarness::new(cue_keys).editor;
        editor.press_key(Modifiers::NONE, Key::Space);
        (0..100).position(|_| {
            editor.window.step();
            editor.preview().time() > 1.01
        })
    };
    let normal_count = count_frames("signal = { type = 'flash' }").unwrap();
    assert_eq!(count_frames("time = 0.4\nsignal = { type = 'hit_stop' }"), Some(normal_count + 8));
    assert_eq!(
        count_frames("time = 0.4\nsignal = { type = 'hit_stop', time_scale = 0.5 }"),
        Some(normal_count + 4)
    );
}
