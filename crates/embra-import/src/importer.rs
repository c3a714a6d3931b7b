//! Finds source files, and passes each to the converter for its format.

use std::path::{Path, PathBuf};

use embra_effect::{Diagnostic, Error};
use toml::Table;

use crate::designer::DesignerFile;
use crate::files::{find_sibling, get_extension, list_files, read_file};
use crate::imported::Imported;
use crate::{designer, godot, unity};

/// The file extensions that can be imported, in lower case.
pub const EXTENSIONS: [&str; 5] = ["prefab", "tscn", "tres", "plist", "pex"];

/// Whether `path` has an importable file extension.
pub fn is_importable(path: &Path) -> bool {
    EXTENSIONS.contains(&get_extension(path).as_str())
}

/// Lists the importable files under `directory`, sorted by name. Hidden entries are skipped, and
/// symbolic links to directories are not followed.
pub fn find_importable(directory: &Path) -> Vec<PathBuf> {
    list_files(directory).filter(|path| is_importable(path)).collect()
}

/// Completes `imported` with the effect that `convert` makes of the file `source`.
fn run_conversion(
    source: &Path,
    mut imported: Imported,
    convert: impl FnOnce(&mut Imported) -> Result<Table, Diagnostic>,
) -> Result<Imported, Error> {
    convert(&mut imported)
        .and_then(|effect| imported.set_effect(effect))
        .map_err(|diagnostic| Error::in_file(source.display().to_string(), diagnostic))?;
    Ok(imported)
}

/// Converts one particle node of the Godot scene `source`, with its sub-emitters, as [`Importer::import`] converts
/// the whole scene. `node_path` is relative to the scene's root. The effect is for playing with that node's transform.
pub fn import_godot_node(source: &Path, node_path: &str, output: &Path) -> Result<Imported, Error> {
    let imported = Imported::new(
        output.parent().unwrap_or(output),
        output.file_name().unwrap_or_default().as_ref(),
    );
    run_conversion(source, imported, |imported| {
        godot::convert_file(source, Some(node_path), imported)
    })
}

/// Converts files. Reuse one importer for many files, since it indexes each Unity project only once.
#[derive(Default)]
pub struct Importer {
    projects: unity::ProjectCache,
}

impl Importer {
    /// Creates an importer that has indexed no project yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Converts `source`, and writes nothing. [`Imported::save`] writes the effect to `output`, and its
    /// textures and meshes to subdirectories next to `output`. If `source` contains no particle
    /// effect, the result has no emitters.
    pub fn import(&mut self, source: &Path, output: &Path) -> Result<Imported, Error> {
        let output_directory = output.parent().unwrap_or(output);
        self.import_under(source, output_directory, output.file_name().unwrap_or_default().as_ref())
    }

    /// Converts `source` as [`import`](Self::import) does, for saving at `relative_path` under
    /// `output_directory`. All effects under `output_directory` share its textures and meshes.
    pub fn import_under(
        &mut self,
        source: &Path,
        output_directory: &Path,
        relative_path: &Path,
    ) -> Result<Imported, Error> {
        let imported = Imported::new(output_directory, relative_path);
        run_conversion(source, imported, |imported| self.convert_file(source, imported))
    }

    fn convert_file(
        &mut self,
        source: &Path,
        imported: &mut Imported,
    ) -> Result<Table, Diagnostic> {
        match get_extension(source).as_str() {
            "prefab" => unity::convert_prefab(source, &mut self.projects, imported),
            // The binary formats get an error that says how to convert them.
            "tscn" | "tres" | "scn" | "res" => godot::convert_file(source, None, imported),
            "plist" | "pex" => {
                let read_sibling = &|name: &str| read_file(&find_sibling(source, name));
                let file = DesignerFile { path: source, bytes: &read_file(source)?, read_sibling };
                designer::convert_file(&file, imported)
            }
            extension => Err(Diagnostic::new(format!("unsupported file extension `{extension}`"))
                .help("use a .prefab, .tscn, .tres, .plist or .pex file")),
        }
    }
}
