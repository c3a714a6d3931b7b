//! Prevents a tool's output file from overwriting an input file.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use embra_effect::Document;
use embra_effect::assets::{AssetPath, Assets, Dependencies, Directory, Source};
use embra_effect::settings::Data;

/// An effect file, its dependencies, and the files that its disabled emitters, modules and includes
/// refer to.
pub struct InputFiles {
    effect_file: PathBuf,
    paths: Vec<PathBuf>,
}

impl InputFiles {
    /// Finds the inputs of `effect_file`, which need not compile.
    pub fn find(effect_file: &Path) -> Result<Self> {
        let (drive, _) = Directory::open_root_of(effect_file)?;
        Self::find_in(&Assets::new(drive), effect_file)
    }

    /// Like [`find`](Self::find), but reads through `assets`, whose root must be the drive of
    /// `effect_file`. The editor passes a source that holds the unsaved text.
    pub fn find_in(assets: &Assets, effect_file: &Path) -> Result<Self> {
        let (drive, root) = Directory::open_root_of(effect_file)?;
        let (_, mut dependencies) = assets.load(&root);
        let mut visited = BTreeSet::new();
        let mut pending = vec![root];
        while let Some(path) = pending.pop() {
            // Symbolic links can give one file an unlimited number of paths.
            if visited.insert(resolve_path(&drive.locate(&path))) {
                let referenced = add_referenced_files(assets.source(), &path, &mut dependencies);
                let is_toml = |path: &AssetPath| path.as_str().to_lowercase().ends_with(".toml");
                pending.extend(referenced.into_iter().filter(is_toml));
            }
        }
        let paths = dependencies.iter_paths().map(|path| drive.locate(path)).collect();
        Ok(Self { effect_file: effect_file.into(), paths })
    }

    /// Fails if writing to `output` would overwrite one of the input files.
    pub fn check_output(&self, output: &Path) -> Result<()> {
        if self.paths.iter().any(|input| is_same_file(input, output)) {
            bail!(
                "cannot write `{}`: it is an input of `{}`, so choose another output path",
                output.display(),
                self.effect_file.display()
            );
        }
        Ok(())
    }
}

/// Whether `first` and `second` resolve to one existing file, once missing directories are created.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first.is_file() && resolve_path(first) == resolve_path(second)
}

/// Canonicalizes as much of `path` as exists, so that `missing/../a.png` resolves to `a.png`.
fn resolve_path(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or(path.into()).components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
        if matches!(component, Component::Normal(_)) {
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}

/// Adds every string of the TOML file at `path` to `dependencies`, as a path relative to that
/// file. Returns the paths that exist.
fn add_referenced_files(
    source: &dyn Source,
    path: &AssetPath,
    dependencies: &mut Dependencies,
) -> Vec<AssetPath> {
    let document = Document::open(source, path).ok();
    let table = document.and_then(|document| document.text().parse().ok());
    let mut pending = Vec::from_iter(table.map(Data::Table));
    let mut strings = BTreeSet::new();
    while let Some(data) = pending.pop() {
        match data {
            Data::String(string) => _ = strings.insert(string),
            Data::Array(items) => pending.extend(items),
            Data::Table(table) => pending.extend(table.into_iter().map(|(_, value)| value)),
            _ => {}
        }
    }
    let candidates = strings.iter().filter_map(|string| path.parent().join(string).ok());
    let entries = candidates.map(|candidate| dependencies.add(source, &candidate));
    entries.filter_map(|(path, stamp)| stamp.and(Some(path))).collect()
}
