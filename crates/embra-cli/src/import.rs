//! `embra import`

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use embra_import::{Imported, Importer, Loss, Note, find_importable};
use miette::Severity;
use serde_json::{Value, json};

use crate::arguments::ImportArguments;
use crate::progress::create_progress_bar;
use crate::report::{Report, print_diagnostic};

const EFFECT_EXTENSION: &str = "fx.toml";

pub(crate) fn run(arguments: &ImportArguments) -> Result<Report> {
    if arguments.source.is_dir() { import_directory(arguments) } else { import_file(arguments) }
}

/// Formats each of `notes` on a new, indented line.
fn format_notes(notes: &[Note]) -> String {
    notes.iter().map(|note| format!("\n  {note}")).collect()
}

fn convert_note_to_json(note: &Note) -> Value {
    json!({ "emitter": note.emitter, "setting": note.setting, "detail": note.detail })
}

fn create_file_report(imported: &Imported) -> Report {
    let (approximated, dropped): (Vec<_>, Vec<_>) =
        imported.notes.iter().partition(|note| note.loss == Loss::Approximated);
    let output = imported.path().display().to_string();
    let text =
        format!("{output}: {} emitters{}", imported.emitter_count, format_notes(&imported.notes));
    let json = json!({
        "output": output,
        "emitters": imported.emitter_count,
        "approximated": Value::from_iter(approximated.into_iter().map(convert_note_to_json)),
        "dropped": Value::from_iter(dropped.into_iter().map(convert_note_to_json)),
    });
    Report::new(text, json)
}

fn import_file(
    ImportArguments { source, output, node, force }: &ImportArguments,
) -> Result<Report> {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let output = match output.is_dir() {
        true => output.join(format!("{stem}.{EFFECT_EXTENSION}")),
        false => output.clone(),
    };
    ensure!(
        output.to_string_lossy().to_lowercase().ends_with(".toml"),
        "`--output` must be a .{EFFECT_EXTENSION} file or an existing directory, got `{}`",
        output.display()
    );
    ensure!(
        !embra_preview::is_same_file(source, &output),
        "cannot write `{}`: it is the file to import, so choose another output path",
        output.display()
    );
    let imported = match node {
        Some(node_path) => embra_import::import_godot_node(source, node_path, &output)?,
        None => Importer::new().import(source, &output)?,
    };
    if imported.emitter_count == 0 {
        let notes = format_notes(&imported.notes);
        bail!("`{}` has no particles, trails or lines{notes}", source.display());
    }
    imported.save(*force)?;
    Ok(create_file_report(&imported))
}

fn import_directory(arguments: &ImportArguments) -> Result<Report> {
    ensure!(arguments.node.is_none(), "`--node` needs a scene file, and not a directory");
    let sources = find_importable(&arguments.source);
    ensure!(
        !sources.is_empty(),
        "`{}` has no .prefab, .tscn, .tres, .plist or .pex file",
        arguments.source.display()
    );
    let mut importer = Importer::new();
    let mut used_names = HashSet::new();
    let mut text = String::new();
    let mut files = Vec::new();
    let mut errors = Vec::new();
    let mut skipped = Vec::new();
    let bar = create_progress_bar("Importing", sources.len() as u64);
    for source in bar.wrap_iter(sources.iter()) {
        let relative_path = source.strip_prefix(&arguments.source)?;
        // `a.pex` and `a.plist` must not have the same output path.
        let mut name = relative_path.with_extension(EFFECT_EXTENSION);
        if !used_names.insert(name.to_string_lossy().to_lowercase()) {
            name = relative_path.with_added_extension(EFFECT_EXTENSION);
        }
        let result = importer.import_under(source, &arguments.output, &name).and_then(|imported| {
            if imported.emitter_count == 0 {
                return Ok(None);
            }
            imported.save(arguments.force)?;
            Ok(Some(create_file_report(&imported)))
        });
        match result {
            Ok(Some(file_report)) => {
                text += &format!("{}\n", file_report.text);
                files.push(file_report.json);
            }
            Ok(None) => skipped.push(source.display().to_string()),
            Err(error) => errors.push(bar.suspend(|| print_diagnostic(&error, Severity::Error))),
        }
    }
    let collect_notes = |key: &str| {
        files.iter().filter_map(|file| file[key].as_array()).flatten().collect::<Vec<_>>()
    };
    let emitter_count: u64 = files.iter().filter_map(|file| file["emitters"].as_u64()).sum();
    let approximated = collect_notes("approximated");
    let dropped = collect_notes("dropped");
    text += &format!(
        "{} imported, {} failed, {} had no particles. \
         {} settings were approximated, and {} dropped.",
        files.len(),
        errors.len(),
        skipped.len(),
        approximated.len(),
        dropped.len(),
    );
    let json = json!({
        "emitters": emitter_count,
        "approximated": approximated,
        "dropped": dropped,
        "files": files,
        "skipped": skipped,
        "errors": errors,
    });
    Ok(Report { is_failure: !errors.is_empty(), ..Report::new(text, json) })
}
