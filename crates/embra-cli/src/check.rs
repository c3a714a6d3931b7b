//! `embra check`

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use embra_effect::assets::{Assets, Directory};
use embra_effect::draw::{MaterialGraph, MaterialKeys};
use embra_effect::{CompiledEmitter, Description, Diagnostic, Effect, Emitter, Error};
use embra_preview::{
    BoundsAnalysis, DEFAULT_FPS, OffscreenRenderer, Orbit, PlayerSettings, PreviewPlayer,
};
use miette::Severity;
use serde_json::json;

use crate::arguments::CheckArguments;
use crate::input::{check_shaders, load_effect};
use crate::progress::create_progress_bar;
use crate::report::{Report, print_diagnostic};

const OVERDRAW_SAMPLE_COUNT: u32 = 24;
const OVERDRAW_IMAGE_SIZE: [u32; 2] = [256, 256];
/// The peak particle count is searched for in at most this many seconds of an effect.
const MAX_SIMULATED_SECONDS: f64 = 120.0;

/// The maximum of a measurement over time.
#[derive(Default)]
struct Peak<T> {
    value: T,
    /// In seconds.
    time: f64,
}

impl<T: PartialOrd> Peak<T> {
    fn add_sample(&mut self, value: T, time: f64) {
        if value > self.value {
            *self = Self { value, time };
        }
    }
}

struct Checker<'a> {
    arguments: &'a CheckArguments,
    /// Created on first use.
    renderer: Option<OffscreenRenderer>,
    emitters: Vec<EmitterReport>,
}

/// Whether one emitter can be stateless.
#[derive(serde::Serialize)]
struct EmitterReport {
    file: String,
    name: String,
    is_stateless: bool,
    /// Why the emitter is simulated.
    reason: Option<String>,
}

impl EmitterReport {
    fn new(file: &Path, emitter: &CompiledEmitter) -> Self {
        let reason = emitter.stateless.as_ref().err().map(ToString::to_string);
        Self {
            file: file.display().to_string(),
            name: emitter.name.clone(),
            is_stateless: reason.is_none(),
            reason,
        }
    }

    fn format_line(&self) -> String {
        let Self { file, name, .. } = self;
        match &self.reason {
            None => format!("{file}: `{name}` can be stateless\n"),
            Some(reason) => format!("{file}: `{name}` is simulated, because {reason}\n"),
        }
    }
}

/// Compiles the material file `file` for a sprite, with the defaults of its parameters.
fn check_material_file(file: &Path) -> Result<(), Error> {
    let (drive, path) = Directory::open_root_of(file)?;
    let keys = MaterialKeys::new().material(MaterialGraph::new().file(path.file_name()));
    let description = Description::new().emitter(Emitter::new().draw(keys));
    check_shaders(&Assets::new(drive).compile(&description, &path.parent())?)
}

impl Checker<'_> {
    /// Returns the warnings or the error of `file`. An outer error means the check could not run.
    fn check_file(&mut self, file: &Path) -> Result<Result<Vec<Error>, Error>> {
        if embra::cues::is_cue_file(&file.to_string_lossy()) {
            let drive = Directory::open_root_of(file);
            return Ok(drive.and_then(|(drive, path)| {
                embra::cues::check_cue_file(&Assets::new(drive), &path)
            }));
        }
        if file.to_string_lossy().to_lowercase().ends_with(".material.toml") {
            return Ok(check_material_file(file).map(|()| Vec::new()));
        }
        if embra_fluid::is_fluid_file(&file.to_string_lossy()) {
            return Ok(crate::bake_fluid::load_fluid(file).map(|_| Vec::new()));
        }
        let effect = match load_effect(file) {
            Ok(effect) => effect,
            Err(error) => return Ok(Err(error)),
        };
        let emitters = effect.emitters().iter().filter(|emitter| !emitter.is_timer);
        self.emitters.extend(emitters.map(|emitter| EmitterReport::new(file, emitter)));
        Ok(match self.find_budget_violation(&effect)? {
            Some(violation) => Err(Error::in_file(file.display().to_string(), violation)),
            None => Ok(effect.warnings().to_vec()),
        })
    }

    /// Returns a diagnostic if one instance exceeds `--max-particles` or `--max-overdraw`.
    fn find_budget_violation(&mut self, effect: &Arc<Effect>) -> Result<Option<Diagnostic>> {
        if let Some(budget) = self.arguments.max_particles
            && let Peak { value, time } = measure_peak_particle_count(effect)?
            && value > budget
        {
            let message = format!(
                "the effect has {value} particles at {time:.2} s, and the budget is {budget}"
            );
            let help = "`embra sim` shows the particle count of each emitter";
            return Ok(Some(Diagnostic::new(message).help(help)));
        }
        if let Some(budget) = self.arguments.max_overdraw
            && let Peak { value, time } = self.measure_peak_overdraw(effect)?
            && value > budget
        {
            let message = format!(
                "when the effect fills the view, the mean overdraw is {value:.2} layers at \
                 {time:.2} s, and the budget is {budget}"
            );
            let help = "`embra render --overdraw` renders a heat map";
            return Ok(Some(Diagnostic::new(message).help(help)));
        }
        Ok(None)
    }

    /// Measures the mean layers per pixel of one instance that fills the view.
    fn measure_peak_overdraw(&mut self, effect: &Arc<Effect>) -> Result<Peak<f32>> {
        let OffscreenRenderer { gpu, stage } = match &mut self.renderer {
            Some(renderer) => renderer,
            none => none.insert(OffscreenRenderer::new()?),
        };
        let settings = PlayerSettings::default();
        let analysis = BoundsAnalysis::analyze_effect(effect, &settings, None)?;
        let camera =
            Orbit::fit_extent(&analysis.extent, 1.0, effect.preview().pitch).to_camera(1.0);
        let mut player = PreviewPlayer::new(effect, &settings, None)?;
        let mut peak = Peak::default();
        for sample_number in 1..=OVERDRAW_SAMPLE_COUNT {
            let fraction = f64::from(sample_number) / f64::from(OVERDRAW_SAMPLE_COUNT);
            let time = analysis.end_time * fraction.powi(2);
            player.step_to(time, DEFAULT_FPS)?;
            stage.render_overdraw(&player.manager, &camera, OVERDRAW_IMAGE_SIZE);
            peak.add_sample(stage.read_overdraw(gpu)?.mean, time);
        }
        Ok(peak)
    }
}

fn measure_peak_particle_count(effect: &Arc<Effect>) -> Result<Peak<usize>> {
    let mut player = PreviewPlayer::new(effect, &PlayerSettings::default(), None)?;
    let mut peak = Peak::default();
    let end_time =
        f64::from(effect.max_duration() + effect.emission_duration()).min(MAX_SIMULATED_SECONDS);
    for frame_number in 1..=(end_time * DEFAULT_FPS).ceil() as u32 {
        let time = f64::from(frame_number) / DEFAULT_FPS;
        player.step_to(time, DEFAULT_FPS)?;
        peak.add_sample(player.manager.stats().particles, time);
    }
    Ok(peak)
}

pub(crate) fn run(arguments: &CheckArguments) -> Result<Report> {
    let mut checker = Checker { arguments, renderer: None, emitters: Vec::new() };
    let mut errors = Vec::new();
    let mut warnings = Vec::new();
    let file_count = arguments.files.len();
    let bar = create_progress_bar("Checking", file_count as u64);
    for file in bar.wrap_iter(arguments.files.iter()) {
        let result = checker.check_file(file)?;
        bar.suspend(|| match result {
            Ok(file_warnings) => warnings.extend(
                file_warnings.iter().map(|warning| print_diagnostic(warning, Severity::Warning)),
            ),
            Err(error) => errors.push(print_diagnostic(&error, Severity::Error)),
        });
    }
    let emitters = checker.emitters;
    let emitter_lines: String = emitters.iter().map(EmitterReport::format_line).collect();
    let text = format!(
        "{emitter_lines}Checked {file_count} file(s): {} with an error, {} warning(s)",
        errors.len(),
        warnings.len()
    );
    let json = json!({ "files": file_count, "errors": errors, "warnings": warnings, "emitters": emitters });
    Ok(Report { is_failure: !errors.is_empty(), ..Report::new(text, json) })
}
