//! The result of an import, and saving the result.

use std::io::Write;
use std::path::{Path, PathBuf};

use embra_effect::assets::{AssetPath, Assets, Memory};
use embra_effect::{Diagnostic, Effect, Error, save};
use toml::Table;

use crate::effect_writer::format_effect;
use crate::files::read_file;
use crate::notes::{Loss, Note};

const MAX_FILE_STEM_CHARS: usize = 60;
/// A new note is dropped if it repeats one of this many preceding notes.
const NOTE_DEDUPLICATION_WINDOW: usize = 64;

/// A converted effect.
pub struct Imported {
    /// The contents of the effect file.
    pub text: String,
    /// The number of emitters in the effect.
    pub emitter_count: usize,
    /// The settings that did not convert exactly.
    pub notes: Vec<Note>,
    output_directory: PathBuf,
    /// The path of the effect file, relative to `output_directory`.
    relative_path: PathBuf,
    assets: Vec<AssetFile>,
    /// The name that new notes get as their [`emitter`](Note::emitter).
    pub(crate) current_emitter: String,
}

/// A texture or mesh that the effect refers to.
pub struct AssetFile {
    /// Relative to the output directory.
    pub path: String,
    /// The contents.
    pub bytes: Vec<u8>,
}

/// Converts `name` to a file stem that is valid on every operating system.
fn sanitize_file_stem(name: &str) -> String {
    let characters = name.chars().take(MAX_FILE_STEM_CHARS).map(|character| {
        if character.is_alphanumeric() || character == '-' { character } else { '_' }
    });
    let stem = characters.collect::<String>().to_lowercase();
    // Windows reserves these names for devices.
    let is_reserved = matches!(
        stem.trim_end_matches(|character: char| character.is_ascii_digit()),
        "" | "aux" | "com" | "con" | "lpt" | "nul" | "prn"
    );
    if is_reserved { format!("{stem}_") } else { stem }
}

impl Imported {
    pub(crate) fn new(output_directory: &Path, relative_path: &Path) -> Self {
        Self {
            text: String::new(),
            emitter_count: 0,
            notes: Vec::new(),
            output_directory: output_directory.into(),
            relative_path: relative_path.into(),
            assets: Vec::new(),
            current_emitter: String::new(),
        }
    }

    pub(crate) fn add_note(&mut self, loss: Loss, setting: &str, detail: impl ToString) {
        let note = Note {
            loss,
            emitter: self.current_emitter.clone(),
            setting: setting.into(),
            detail: detail.to_string(),
        };
        if !self.notes.iter().rev().take(NOTE_DEDUPLICATION_WINDOW).any(|other| *other == note) {
            self.notes.push(note);
        }
    }

    pub(crate) fn note_approximation(&mut self, setting: &str, detail: impl ToString) {
        self.add_note(Loss::Approximated, setting, detail);
    }

    /// The number of directories between the output directory and the effect file.
    fn directory_depth(&self) -> usize {
        self.relative_path.components().count().saturating_sub(1)
    }

    /// Adds an asset file in `subdirectory`, and returns its path relative to the effect file. The file
    /// name gets a numeric suffix if a file with other contents has that name, in this import or on disk.
    pub(crate) fn add_asset(
        &mut self,
        subdirectory: &str,
        name: &str,
        extension: &str,
        bytes: Vec<u8>,
    ) -> String {
        for number in 1.. {
            let suffix = if number == 1 { String::new() } else { format!("_{number}") };
            let path = format!("{subdirectory}/{}{suffix}.{extension}", sanitize_file_stem(name));
            let disk_path = self.output_directory.join(&path);
            match self.assets.iter().find(|asset| asset.path == path) {
                Some(asset) if asset.bytes != bytes => continue,
                Some(_) => {}
                None if disk_path.symlink_metadata().is_ok()
                    && read_file(&disk_path).ok().as_ref() != Some(&bytes) =>
                {
                    continue;
                }
                None => self.assets.push(AssetFile { path: path.clone(), bytes }),
            }
            return "../".repeat(self.directory_depth()) + &path;
        }
        unreachable!("the loop ends at the first unused suffix")
    }

    /// Formats `effect` into [`text`](Self::text), and checks that the result compiles.
    pub(crate) fn set_effect(&mut self, effect: Table) -> Result<(), Diagnostic> {
        self.emitter_count =
            effect.get("emitter").and_then(toml::Value::as_array).map_or(0, Vec::len);
        self.text = format_effect(effect);
        self.compile().map(drop).map_err(|error| {
            Diagnostic::new(format!(
                "the converted effect is invalid: {}: {}",
                error.key(),
                error.message()
            ))
        })
    }

    /// Compiles the effect in memory, and saves nothing.
    pub fn compile(&self) -> Result<Effect, Error> {
        let files = Memory::new();
        let effect_path = "directory/".repeat(self.directory_depth()) + "imported.fx.toml";
        files.insert(&effect_path, self.text.as_str())?;
        self.assets.iter().try_for_each(|asset| files.insert(&asset.path, &asset.bytes[..]))?;
        Assets::new(files).load(&AssetPath::new(&effect_path)?).0
    }

    /// Returns the textures and meshes that the effect refers to.
    pub fn get_assets(&self) -> &[AssetFile] {
        &self.assets
    }

    /// The path that [`save`](Self::save) writes the effect file to.
    pub fn path(&self) -> PathBuf {
        self.output_directory.join(&self.relative_path)
    }

    /// Writes the effect file, textures and meshes, each atomically. An existing texture or mesh is
    /// never overwritten. An existing effect file is an error unless `overwrite` is true.
    pub fn save(&self, overwrite: bool) -> Result<(), Error> {
        let file_error =
            |path: &Path, diagnostic| Error::in_file(path.display().to_string(), diagnostic);
        let effect_path = self.path();
        if !overwrite && effect_path.symlink_metadata().is_ok() {
            return Err(file_error(
                &effect_path,
                Diagnostic::new("the output file already exists")
                    .help("choose another name, or overwrite the file with `--force`"),
            ));
        }
        let new_assets = self
            .assets
            .iter()
            .map(|asset| (self.output_directory.join(&asset.path), &asset.bytes[..]))
            .filter(|(path, _)| !path.exists());
        for (path, bytes) in new_assets.chain([(effect_path.clone(), self.text.as_bytes())]) {
            let write = |file: &mut dyn Write| file.write_all(bytes);
            let result = if overwrite && path == effect_path {
                save::replace(&path, write)
            } else {
                save::create(&path, write)
            };
            result.map_err(|error| {
                file_error(&path, Diagnostic::new(format!("cannot write the file: {error}")))
            })?;
        }
        Ok(())
    }
}
