//! Indexes a Unity project, to resolve GUIDs to file paths.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use embra_effect::Diagnostic;

use super::yaml::{FileId, Node};
use crate::files::{decode_text, get_extension, list_files, read_file};

/// The GUID is within this many bytes of the start of a `.meta` file.
const META_HEADER_BYTES: usize = 256;

/// The projects that have been indexed, by root directory.
#[derive(Default)]
pub(crate) struct ProjectCache {
    projects: HashMap<PathBuf, Project>,
}

impl ProjectCache {
    /// Returns the project that contains `file`, and indexes the project on first use.
    pub(super) fn get_or_index(&mut self, file: &Path) -> &Project {
        let root = find_project_root(file);
        self.projects.entry(root.into()).or_insert_with(|| Project::index_directory(root))
    }
}

/// The color space in which a project shades and blends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ProjectColorSpace {
    Gamma,
    Linear,
    /// The project has no player settings in text form.
    Unknown,
}

pub(super) struct Project {
    root: PathBuf,
    paths_by_guid: HashMap<String, PathBuf>,
    pub(super) color_space: ProjectColorSpace,
}

/// Finds the directory to index for `file`. In order of preference, this is the nearest ancestor that is:
/// a whole project, an `Assets` or `Packages` directory, a package, or a directory with no `.meta` file.
/// The last case is a subtree that was copied out of a project.
fn find_project_root(file: &Path) -> &Path {
    let ancestors = || file.ancestors().skip(1);
    let is_asset_root = |directory: &&Path| {
        directory.file_name().is_some_and(|name| {
            name.eq_ignore_ascii_case("assets") || name.eq_ignore_ascii_case("packages")
        })
    };
    ancestors()
        .filter(is_asset_root)
        .filter_map(Path::parent)
        .find(|root| root.join("ProjectSettings").is_dir())
        .or_else(|| ancestors().find(is_asset_root))
        .or_else(|| ancestors().find(|directory| directory.join("package.json.meta").is_file()))
        .or_else(|| ancestors().find(|directory| !get_meta_path(directory).is_file()))
        .unwrap_or(file)
}

fn get_meta_path(path: &Path) -> PathBuf {
    path.with_added_extension("meta")
}

fn read_guid(meta_path: &Path) -> Option<String> {
    let mut header = Vec::with_capacity(META_HEADER_BYTES);
    let file = std::fs::File::open(meta_path).ok()?;
    file.take(META_HEADER_BYTES as u64).read_to_end(&mut header).ok()?;
    let text = decode_text(&header);
    let (_, after_key) = text.split_once("guid:")?;
    Some(after_key.split_whitespace().next()?.to_lowercase())
}

impl Project {
    fn index_directory(root: &Path) -> Self {
        let directories = if root.join("ProjectSettings").is_dir() {
            // For a duplicate GUID, the later directory takes precedence.
            ["Library/PackageCache", "Packages", "Assets"].map(|name| root.join(name)).to_vec()
        } else {
            vec![root.to_owned()]
        };
        let paths_by_guid = directories
            .iter()
            .flat_map(|directory| list_files(directory))
            .filter(|path| get_extension(path) == "meta")
            .filter_map(|meta_path| Some((read_guid(&meta_path)?, meta_path.with_extension(""))))
            .collect();
        let settings =
            read_file(&root.join("ProjectSettings/ProjectSettings.asset")).unwrap_or_default();
        let settings = decode_text(&settings);
        let color_space = if settings.contains("m_ActiveColorSpace: 1") {
            ProjectColorSpace::Linear
        } else if settings.contains("m_ActiveColorSpace: 0") {
            ProjectColorSpace::Gamma
        } else {
            ProjectColorSpace::Unknown
        };
        Self { root: root.into(), paths_by_guid, color_space }
    }

    /// Returns the path of the asset that `reference` points to.
    pub(super) fn resolve_path(&self, reference: &Node) -> Result<&Path, Diagnostic> {
        let guid = reference["guid"].as_str().to_lowercase();
        self.paths_by_guid.get(&guid).map(PathBuf::as_path).ok_or_else(|| {
            let root = self.root.display();
            Diagnostic::new(format!("no `.meta` file under `{root}` has the GUID {guid}"))
        })
    }
}

/// Reads the `.meta` file of the asset at `path`. The result is absent if the file cannot be read.
pub(super) fn read_import_settings(path: &Path) -> Node {
    Node::parse(&decode_text(&read_file(&get_meta_path(path)).unwrap_or_default()))
        .unwrap_or_default()
}

/// Returns the name that the import `settings` of an asset give to its object `id` of class `class_id`,
/// or an empty string.
pub(super) fn find_object_name<'a>(settings: &'a Node, class_id: &str, id: FileId) -> &'a str {
    let mut entries = settings["internalIDToNameTable"].items().iter();
    match entries.find(|entry| entry["first"][class_id].to_i64() == id) {
        Some(entry) => entry["second"].as_str(),
        None => settings["fileIDToRecycleName"][&id.to_string()].as_str(),
    }
}

/// Whether `reference` points to one of Unity's built-in assets.
pub(super) fn is_built_in(reference: &Node) -> bool {
    reference["guid"].as_str().starts_with("0000000000000000")
}
