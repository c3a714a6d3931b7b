//! `embra bake`

use anyhow::{Result, bail};
use embra::Recording;
use embra_effect::assets::{Assets, Dependencies, Directory};
use embra_effect::settings::is_same_name;
use embra_effect::{Description, Diagnostic, Document, Effect};
use embra_preview::{
    Flipbook, FlipbookSettings, InputFiles, OffscreenRenderer, is_same_file, write_atomically,
};
use serde_json::json;

use crate::arguments::BakeArguments;
use crate::input::load_effect;
use crate::progress::TerminalListener;
use crate::report::Report;

pub(crate) fn run(arguments: &BakeArguments) -> Result<Report> {
    if embra_fluid::is_fluid_file(&arguments.file.to_string_lossy()) {
        return crate::bake_fluid::run(arguments);
    }
    match arguments.output.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "png" => bake_flipbook(arguments),
        Some(extension) if extension == "paths" => bake_paths(arguments),
        _ => bail!(
            "unknown output format for `{}`: the file extension must be .paths or .png",
            arguments.output.display()
        ),
    }
}

/// Returns the index, in the effect file, of the emitter `name`. An unnamed emitter is found by
/// its generated name, such as `emitter 2`.
fn find_emitter_index(effect: &Effect, name: &str) -> Result<usize, Diagnostic> {
    let emitters = effect.emitters().iter().filter(|emitter| emitter.source.is_some());
    let emitter = emitters.clone().find(|emitter| is_same_name(&emitter.name, name));
    let names = emitters.map(|emitter| emitter.name.as_str());
    emitter
        .and_then(|emitter| emitter.source)
        .ok_or_else(|| Diagnostic::unknown("emitter", name, names))
}

fn bake_paths(arguments: &BakeArguments) -> Result<Report> {
    let (drive, path) = Directory::open_root_of(&arguments.file)?;
    let directory = path.parent();
    let assets = Assets::new(drive.clone());
    let document = Document::open(assets.source(), &path)?;
    let authored: Description = document.read()?;
    let mut description = authored.clone();
    // The file that `baked` names may not exist yet.
    description.emitters.iter_mut().for_each(|emitter| emitter.baked.clear());
    let effect = assets.compile_edited(&description, &document, &directory)?;
    for (name, value) in &arguments.simulation.params {
        let slot = effect.param(name)?;
        let value = slot.coerce_value(*value)?;
        let matches = description.params.0.iter_mut().filter(|(name, _)| *name == slot.name);
        matches.for_each(|(_, param)| param.value = value);
    }
    let emitter_count = description.emitters.len();
    let emitter_index = match &arguments.emitter {
        Some(name) => find_emitter_index(&effect, name)?,
        None if emitter_count == 1 => 0,
        None => bail!("the effect has {emitter_count} emitters: select one with `--emitter`"),
    };
    let baked_path = directory.join(&authored.emitters[emitter_index].baked)?;
    let (previous_bake, _) = Dependencies::default().add(assets.source(), &baked_path);
    if !is_same_file(&drive.locate(&previous_bake), &arguments.output) {
        InputFiles::find(&arguments.file)?.check_output(&arguments.output)?;
    }
    let recording = Recording {
        emitter: emitter_index,
        paths: arguments.paths,
        points: arguments.points,
        seed: arguments.simulation.seed,
    };
    let listener = TerminalListener::new();
    let mut paths = embra::bake_paths(&assets, &directory, &description, recording, |fraction| {
        listener.show_progress("Recording", fraction)
    })?;
    drop(listener);
    // The fingerprint excludes `--set` values, or `check` would report the paths as stale.
    paths.fingerprint = Some(assets.fingerprint_motion(&authored, &directory, emitter_index)?);
    write_atomically(&arguments.output, |file| Ok(file.write_all(&paths.to_bytes())?))?;

    let output = arguments.output.display().to_string();
    let path_count = paths.lifetimes.len();
    let file_name = arguments.output.file_name().unwrap_or_default().display();
    let text = format!(
        "{output}\n{path_count} paths. \
         With the file in the effect's directory, set `baked = \"{file_name}\"` on the emitter."
    );
    let json = json!({ "output": output, "paths": path_count, "points": arguments.points });
    Ok(Report::new(text, json))
}

fn bake_flipbook(arguments: &BakeArguments) -> Result<Report> {
    InputFiles::find(&arguments.file)?.check_output(&arguments.output)?;
    let effect = load_effect(&arguments.file)?;
    let settings = FlipbookSettings {
        output: arguments.output.clone(),
        grid: arguments.sheet,
        size: arguments.size,
        duration: arguments.time,
    };
    let player_settings = arguments.simulation.to_player_settings();
    let Flipbook { duration, frame_size_meters, center, .. } =
        OffscreenRenderer::new()?.bake_flipbook(&effect, &settings, &player_settings)?;

    let output = arguments.output.display().to_string();
    let [column_count, row_count] = arguments.sheet;
    let [width, height] = frame_size_meters.to_array();
    let text = format!(
        "{output}\nPlay it with `flipbook = {{ columns = {column_count}, rows = {row_count} }}` \
         and `lifetime = {duration:.3}`. A frame is {width:.3} m wide and {height:.3} m high, \
         with its center at {center:.3}."
    );
    let json = json!({
        "output": output,
        "columns": column_count,
        "rows": row_count,
        "seconds": duration,
        "metres": [width, height],
        "centre": center.to_array(),
    });
    Ok(Report::new(text, json))
}
