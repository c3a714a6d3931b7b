//! `embra cook`

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use embra::asset::pack::{Bytes, has_pack_extension};
use embra::{AssetPath, Cooker, Directory, Pack};
use embra_effect::assets::{BUILT_IN, LIBRARY};
use embra_effect::save;
use embra_shader::WebShaders;
use flate2::Compression;
use flate2::bufread::GzEncoder;
use indicatif::HumanBytes;
use miette::Severity;
use serde_json::json;
use walkdir::{DirEntry, WalkDir};

use crate::arguments::CookArguments;
use crate::input::check_shaders;
use crate::progress::create_progress_bar;
use crate::report::{Report, print_diagnostic};

pub(crate) fn run(arguments: &CookArguments) -> Result<Report> {
    let output = &arguments.output;
    // The extension also keeps the output from replacing a source file.
    ensure!(
        has_pack_extension(&output.to_string_lossy()),
        "the output `{}` must have the extension `.embra`",
        output.display()
    );
    let CookInputs { root, paths } = CookInputs::find(arguments)?;

    let mut cooker = Cooker::new(Directory::new(&root)).with_check(check_shaders);
    let mut errors = Vec::new();
    let bar = create_progress_bar("Cooking", paths.len() as u64);
    for path in bar.wrap_iter(paths.iter()) {
        // A cue file repeats the error of its effect.
        if let Err(error) = cooker.add_file(path)
            && !errors.contains(&error)
        {
            errors.push(error);
        }
    }
    drop(bar);
    if !errors.is_empty() {
        let errors: Vec<_> =
            errors.iter().map(|error| print_diagnostic(error, Severity::Error)).collect();
        let text = format!("Wrote nothing: {} error(s)", errors.len());
        let json = json!({ "error": errors[0], "errors": errors });
        return Ok(Report { is_failure: true, ..Report::new(text, json) });
    }

    let cooked = match arguments.web {
        true => cooker.finish_for_web(WebShaders::encode_effects)?,
        false => cooker.finish(),
    };
    let warnings: Vec<_> = cooked
        .warnings
        .iter()
        .map(|warning| print_diagnostic(warning, Severity::Warning))
        .collect();
    let bytes = Bytes::from(cooked.bytes);
    let pack = Pack::from_bytes(bytes.clone())?;
    let bytes = if arguments.web { compress_pack(&bytes)?.into() } else { bytes };
    write_pack(output, &bytes).with_context(|| format!("cannot write `{}`", output.display()))?;

    let effects: Vec<_> = pack.get_effects().iter().map(|packed| &packed.name).collect();
    let cue_files: Vec<_> = pack.get_cue_files().iter().map(|file| &file.path).collect();
    let example =
        effects.first().map(|name| format!("\nPlay an effect by its path, such as `{name}`"));
    let text = format!(
        "Wrote {} ({}): {} effect(s), {} cue file(s), {} texture(s), {} model(s){}",
        output.display(),
        HumanBytes(bytes.len() as u64),
        effects.len(),
        cue_files.len(),
        cooked.texture_count,
        cooked.model_count,
        example.unwrap_or_default(),
    );
    let json = json!({
        "output": output.display().to_string(),
        "bytes": bytes.len(),
        "effects": effects,
        "cue_files": cue_files,
        "textures": cooked.texture_count,
        "models": cooked.model_count,
        "warnings": warnings,
    });
    Ok(Report::new(text, json))
}

/// Returns `bytes` as gzip. Web servers do not compress a file of an unknown type.
fn compress_pack(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressed = Vec::new();
    GzEncoder::new(bytes, Compression::default()).read_to_end(&mut compressed)?;
    Ok(compressed)
}

fn write_pack(output: &Path, bytes: &[u8]) -> io::Result<()> {
    output.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    save::replace(output, |file| file.write_all(bytes))
}

/// The files to cook.
struct CookInputs {
    root: PathBuf,
    /// Sorted, so that the pack does not depend on the order of the arguments or of a directory's entries.
    paths: BTreeSet<AssetPath>,
}

impl CookInputs {
    fn find(arguments: &CookArguments) -> Result<Self> {
        let mut paths = BTreeSet::new();
        for (name, _) in LIBRARY.iter().filter(|_| arguments.library) {
            paths.insert(AssetPath::new(&format!("{BUILT_IN}{name}"))?);
        }
        let mut inputs = Vec::new();
        for input in &arguments.inputs {
            match AssetPath::new(&input.to_string_lossy()) {
                Ok(path) if path.built_in().is_some() => _ = paths.insert(path),
                _ => inputs.push(canonicalize(input)?),
            }
        }
        let root = match &arguments.root {
            Some(root) => canonicalize(root)?,
            None => choose_root(&inputs)?,
        };
        for input in &inputs {
            for file in list_source_files(input)? {
                paths.insert(to_asset_path(&file, &root)?);
            }
        }
        Ok(Self { root, paths })
    }
}

fn canonicalize(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot find `{}`", path.display()))
}

/// Returns the working directory if it contains all `inputs`, or else the deepest directory that does.
fn choose_root(inputs: &[PathBuf]) -> Result<PathBuf> {
    let working_directory = canonicalize(Path::new("."))?;
    let ancestors = inputs.first().into_iter().flat_map(|input| input.ancestors());
    let mut candidates = std::iter::once(&*working_directory).chain(ancestors);
    let root = candidates
        .find(|root| root.is_dir() && inputs.iter().all(|input| input.starts_with(root)))
        .context("the inputs have no common directory")?;
    Ok(root.into())
}

/// Returns `input` if it is a file, or else the effect files and cue files below it, except hidden ones.
fn list_source_files(input: &Path) -> Result<Vec<PathBuf>> {
    if !input.is_dir() {
        return Ok(vec![input.into()]);
    }
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(input).follow_links(true).into_iter().filter_entry(is_visible) {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if entry.file_type().is_file()
            && (name.ends_with(".fx.toml") || embra::cues::is_cue_file(&name))
        {
            files.push(entry.into_path());
        }
    }
    ensure!(!files.is_empty(), "`{}` contains no .fx.toml or .cues.toml file", input.display());
    Ok(files)
}

fn to_asset_path(file: &Path, root: &Path) -> Result<AssetPath> {
    let Ok(relative_path) = file.strip_prefix(root) else {
        bail!("`{}` is outside the root `{}`", file.display(), root.display());
    };
    let text = relative_path.to_str();
    Ok(AssetPath::new(text.with_context(|| format!("`{}` is not valid Unicode", file.display()))?)?)
}
