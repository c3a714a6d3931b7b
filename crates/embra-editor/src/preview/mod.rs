//! Plays a document on the runtime that games use.

mod cast_options;
mod compile_result;
mod compiler;
mod cue_catalog;
pub mod cue_commands;
mod cue_compiler;
mod cue_selection;
mod cue_stage;
mod cues;
mod mannequin;
mod schedule;
mod sequence;
mod signal_overlay;
mod signals;
mod staleness;
mod timing;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

pub use cast_options::CastOptions;
pub(crate) use cue_catalog::CueCatalog;
pub use cues::CuePreviewTarget;
use embra::{Effects, Settings, Signal};
use embra_effect::assets::{Assets, Dependencies};
use embra_effect::{Effect, Error};
use embra_preview::{PlayerSettings, PreviewPlayer};
use glam::Vec3;
pub(crate) use mannequin::LIMB_EFFECT_NAME;
pub(crate) use schedule::STANDARD_PHASES;
pub use sequence::{CueTrack, ProjectileTracks, SequencePhase, TrackContent};
pub(crate) use signal_overlay::{format_signal, get_signal_color};
pub use signals::FiredSignal;
pub(crate) use signals::{FIRING_TIME_TOLERANCE, PULSE_SECONDS};
pub use timing::EmitterTiming;

use crate::model::{Document, DocumentKind};
use compile_result::CompileResult;
use compiler::BackgroundCompiler;
use cues::CuePlayback;
use timing::{compute_effect_duration, compute_emitter_timings};

/// A step may exceed the maximum step by this fraction, so that jitter does not split every frame.
const STEP_TOLERANCE: f32 = 0.1;
/// The limits of the timeline's length, in seconds.
const MIN_DURATION: f32 = 0.1;
const MAX_DURATION: f32 = 60.0;
/// The timeline's length until the document has compiled, in seconds.
const DEFAULT_DURATION: f32 = 4.5;

/// Compiles a document in the background, and plays the latest version that has compiled.
pub struct DocumentPreview {
    /// A change to the player's settings applies at the next
    /// [`sync_with_document`](Self::sync_with_document).
    pub player: PreviewPlayer,
    /// The error in the latest compiled text.
    pub error: Option<Error>,
    pub(crate) warnings: Vec<Error>,
    /// The selected skill or cue. A cue of the previewed skill leaves that skill in the preview.
    pub cue_target: Option<CuePreviewTarget>,
    /// A change applies at the next [`sync_with_document`](Self::sync_with_document).
    pub cast_options: CastOptions,
    kind: DocumentKind,
    compiler: BackgroundCompiler,
    dependencies: Dependencies,
    /// The document revision that was last sent to the compiler.
    queued_revision: Option<u64>,
    applied_settings: PlayerSettings,
    applied_cue_target: Option<CuePreviewTarget>,
    cues: CuePlayback,
    /// The timing of each emitter of the effect.
    emitter_timings: Vec<EmitterTiming>,
    /// The seconds until the first cycle of the effect has ended.
    effect_duration: f32,
}

impl DocumentPreview {
    /// Creates a preview that has not compiled `document` yet.
    pub fn new(document: &Document) -> Result<Self, Error> {
        let compiler = BackgroundCompiler::new(document)?;
        let mut manager = Effects::with_source(compiler.source.clone());
        // The levels of detail to preview for an effect that defines none.
        manager.settings.default_lods = Settings::mobile().default_lods;
        manager.settings.measures_cpu_time = true;
        Ok(Self {
            player: PreviewPlayer::with_manager(manager),
            error: None,
            warnings: Vec::new(),
            cue_target: None,
            cast_options: CastOptions::default(),
            kind: document.kind(),
            compiler,
            dependencies: Dependencies::default(),
            queued_revision: None,
            applied_settings: PlayerSettings::default(),
            applied_cue_target: None,
            cues: CuePlayback::default(),
            emitter_timings: Vec::new(),
            effect_duration: 0.0,
        })
    }

    /// Returns a preview in the same state, after the path of `document` has changed.
    pub(crate) fn recreate(&self, document: &Document) -> Result<Self, Error> {
        let mut preview = Self::new(document)?;
        preview.player.settings = self.player.settings.clone();
        preview.cast_options = self.cast_options.clone();
        // The previewed skill comes first, since a selected cue of that skill keeps it in the preview.
        for target in [&self.cues.target, &self.cue_target] {
            preview.cue_target = target.clone();
            preview.sync_with_document(document, Duration::MAX);
        }
        Ok(preview)
    }

    /// The asset loader, which reads the document's unsaved text.
    pub(crate) fn assets(&self) -> &Arc<Assets> {
        &self.compiler.assets
    }

    /// The latest effect that has compiled.
    pub(crate) fn effect(&self) -> Option<&Effect> {
        self.player.effect().map(Arc::as_ref)
    }

    /// The playback time, in seconds.
    pub fn time(&self) -> f32 {
        self.player.time() as f32
    }

    /// Whether the latest text is still being compiled.
    pub fn is_compiling(&self) -> bool {
        self.compiler.is_busy()
    }

    /// Returns the length of the timeline in seconds. For a loop, this is a whole number of cycles.
    pub fn get_duration(&self) -> f32 {
        let duration = match self.effect() {
            None => self.cues.get_duration().unwrap_or(DEFAULT_DURATION),
            Some(effect) if effect.is_looping() => {
                let cycle = effect.emission_duration().max(MIN_DURATION);
                let period = self.player.get_preview_table().period;
                (self.effect_duration.max(period) / cycle).ceil() * cycle
            }
            Some(_) => self.effect_duration,
        };
        self.player.extend_to_animation(duration).clamp(MIN_DURATION, MAX_DURATION)
    }

    /// Returns the timing of each compiled emitter of the effect.
    pub fn get_emitter_timings(&self) -> &[EmitterTiming] {
        &self.emitter_timings
    }

    /// Returns the signals that have fired up to the playback time. Of a signal that repeats on an
    /// effect's timeline, only the latest firing is included.
    pub fn list_fired_signals(&self) -> Cow<'_, [FiredSignal]> {
        let Some(effect) = self.effect() else { return Cow::from(&self.cues.fired_signals) };
        let entries = effect.signals().iter();
        entries.filter_map(|entry| FiredSignal::from_timeline(entry, self.time())).collect()
    }

    /// Whether the previewed effect, skill or cue has a sound signal.
    pub(crate) fn has_sounds(&self) -> bool {
        let mut timeline = self.effect().into_iter().flat_map(Effect::signals);
        timeline.any(|entry| matches!(entry.signal, Signal::Sound(_)))
            || self
                .cues
                .iter_tracks()
                .any(|track| matches!(track.content, TrackContent::Signal(Signal::Sound(_))))
    }

    /// Returns the displacement of the camera by the shakes at the playback time, in meters along
    /// the camera's own axes. A shake's `radius` does not attenuate it.
    pub fn get_camera_offset(&self) -> Vec3 {
        self.list_fired_signals().iter().map(|fired| fired.get_camera_offset(self.time())).sum()
    }

    /// Schedules a recompilation if a dependency, such as a texture, has changed on disk.
    pub(crate) fn poll_dependencies(&mut self) {
        if self.dependencies.are_stale(&self.compiler.source) && !self.is_compiling() {
            self.queued_revision = None;
        }
    }

    /// Applies changes to `document` and to the player's settings, at the playback time. Waits up to
    /// `timeout` for the compiler. A later call applies a result that takes longer.
    pub fn sync_with_document(&mut self, document: &Document, timeout: Duration) {
        if self.queued_revision.replace(document.revision()) != Some(document.revision()) {
            self.compiler.queue_document(document);
        }
        let has_new_version =
            self.compiler.poll_result(timeout).is_some_and(|result| self.apply_result(result));
        let has_new_settings = self.applied_settings != self.player.settings;
        if has_new_settings {
            self.applied_settings = self.player.settings.clone();
        }
        let time = self.time();
        let mut needs_seek = has_new_version || has_new_settings;
        if self.kind == DocumentKind::Cues {
            if has_new_version {
                self.read_cue_settings(document);
            }
            needs_seek = self.sync_sequence(needs_seek);
        }
        if needs_seek {
            self.seek(time);
        }
    }

    /// Returns whether `result` has loaded a new version of the effect or the cues.
    fn apply_result(&mut self, result: CompileResult) -> bool {
        self.error = result.error;
        self.warnings = result.warnings;
        self.dependencies = result.dependencies;
        match result.effect {
            Some(effect) => {
                self.player.settings.retain_valid_params(&effect);
                self.emitter_timings = compute_emitter_timings(&effect);
                self.effect_duration = compute_effect_duration(&effect);
                self.player.set_effect(effect).is_ok()
            }
            None if let Some(cues) = result.cues => {
                let is_loaded = cues.add_to_manager(&mut self.player.manager).is_ok();
                self.cues.file = cues.file;
                is_loaded
            }
            None => false,
        }
    }

    /// Shows the state at `time`, which can be earlier or later than the playback time.
    pub fn seek(&mut self, time: f32) {
        // The editor's controls produce only valid times and settings, so errors are not reported.
        match self.kind {
            DocumentKind::Cues => self.cues.seek(&mut self.player, time),
            _ => _ = self.player.seek(time.into()),
        }
    }

    /// Advances playback by `seconds`.
    pub fn advance(&mut self, seconds: f32) {
        match self.kind {
            DocumentKind::Cues => self.cues.advance(&mut self.player, seconds),
            _ => {
                let step_count =
                    (seconds / self.player.get_max_step() - STEP_TOLERANCE).ceil().max(1.0);
                (0..step_count as u32).for_each(|_| _ = self.player.advance(seconds / step_count));
            }
        }
    }
}
