//! Reads a cue file with its imports, and resolves the cues that extend others.

use embra_asset::{AssetPath, Diagnostic, Error, is_same_name};
use embra_effect::Document;
use embra_effect::assets::{Dependencies, Source};
use embra_effect::settings::{Data, read_keys};
use foldhash::HashMap;

use super::cue_file::{Cue, CueFile, MAX_IMPORT_COUNT};
use crate::ids::CueId;
use crate::skills::create_collision_diagnostic;

/// The longest chain of cues that extend each other.
const MAX_EXTENSION_DEPTH: usize = 32;

/// The position of a cue among the files of a [`CueNamespace`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CueLocation {
    pub(super) file_index: usize,
    pub(super) cue_index: usize,
}

pub(super) struct SourceFile {
    pub(super) path: AssetPath,
    pub(super) document: Document,
    /// The effect paths in its cues are relative to the source's root.
    pub(super) authored: CueFile,
    /// The keys of each cue as they were written, if any cue extends another.
    cue_tables: Vec<Data>,
}

/// A cue file, which has index 0, and every file that it imports.
pub(super) struct CueNamespace {
    pub(super) files: Vec<SourceFile>,
    locations: HashMap<CueId, CueLocation>,
}

/// Prepends the key path `list_key[index].key` to `diagnostic`.
pub(super) fn with_item_key(
    diagnostic: Diagnostic,
    list_key: &str,
    index: usize,
    key: &str,
) -> Diagnostic {
    diagnostic.with_parent_key(key).with_parent_key(index).with_parent_key(list_key)
}

impl SourceFile {
    fn read(source: &dyn Source, path: AssetPath) -> Result<Self, Error> {
        let document = Document::open(source, &path)?;
        let mut authored: CueFile = document.read()?;
        for (index, cue) in authored.cues.iter_mut().enumerate() {
            let result = resolve_effect_paths(cue, &path.parent());
            result.map_err(|diagnostic| {
                document.locate(diagnostic.with_parent_key(index).with_parent_key("cue"))
            })?;
        }
        let has_extensions = authored.cues.iter().any(|cue| !cue.extends.is_empty());
        let cue_tables =
            if has_extensions { document.read_list("cue").into_owned() } else { Vec::new() };
        Ok(Self { path, document, authored, cue_tables })
    }

    /// Returns the path of each file that this file imports directly.
    pub(super) fn list_imports(&self) -> Result<Vec<AssetPath>, Error> {
        let imports = self.authored.imports.iter().enumerate();
        imports
            .map(|(index, import)| {
                self.path
                    .parent()
                    .join(import)
                    .map_err(|diagnostic| self.locate_import(diagnostic, index))
            })
            .collect()
    }

    fn locate_import(&self, diagnostic: Diagnostic, index: usize) -> Error {
        self.document.locate(diagnostic.with_parent_key(index).with_parent_key("imports"))
    }
}

/// Makes the effect paths of `cue`, which are relative to `directory`, relative to the source's root.
fn resolve_effect_paths(cue: &mut Cue, directory: &AssetPath) -> Result<(), Diagnostic> {
    let resolve = |effect: &mut String| {
        if !effect.is_empty() {
            *effect = directory.join(effect)?.to_string();
        }
        Ok::<_, Diagnostic>(())
    };
    resolve(&mut cue.effect).map_err(|diagnostic| diagnostic.with_parent_key("effect"))?;
    for (index, variant) in cue.variants.iter_mut().enumerate() {
        resolve(&mut variant.effect)
            .map_err(|diagnostic| with_item_key(diagnostic, "variants", index, "effect"))?;
    }
    Ok(())
}

/// Returns the paths of the files that the cue file at `path` imports directly. A host that supplies files
/// itself reads those, and their imports, before [`ParsedCueFile::read`](super::ParsedCueFile::read).
pub fn list_cue_imports(source: &dyn Source, path: &AssetPath) -> Result<Vec<AssetPath>, Error> {
    SourceFile::read(source, path.clone())?.list_imports()
}

/// Fails on an empty name or a duplicate id among `names`. `kind` is the key of their list.
pub(super) fn check_names<'a>(
    kind: &str,
    names: impl Iterator<Item = &'a String>,
) -> Result<(), Diagnostic> {
    let mut names_by_id = HashMap::default();
    for (index, name) in names.enumerate() {
        let diagnostic = match names_by_id.insert(CueId::of(name), name) {
            _ if name.is_empty() => {
                Diagnostic::new(format!("this {kind} has no `name`")).help("add `name = \"…\"`")
            }
            Some(existing_name) => create_collision_diagnostic(kind, name, existing_name, None),
            None => continue,
        };
        return Err(with_item_key(diagnostic, kind, index, "name"));
    }
    Ok(())
}

impl CueNamespace {
    /// Reads the file at `path` and its imports, and adds each to `dependencies`.
    pub(super) fn read(
        source: &dyn Source,
        path: &AssetPath,
        dependencies: &mut Dependencies,
    ) -> Result<Self, Error> {
        let mut namespace = Self { files: Vec::new(), locations: HashMap::default() };
        namespace.add_file(SourceFile::read(source, dependencies.add(source, path).0)?)?;
        let mut file_index = 0;
        while let Some(file) = namespace.files.get(file_index) {
            for (import_index, import) in file.list_imports()?.iter().enumerate() {
                let importer = &namespace.files[file_index];
                let path = dependencies.add(source, import).0;
                if namespace.files.iter().any(|file| file.path == path) {
                    continue;
                }
                if namespace.files.len() > MAX_IMPORT_COUNT {
                    let message = format!(
                        "more than {MAX_IMPORT_COUNT} files are imported, which is the limit"
                    );
                    return Err(importer.locate_import(Diagnostic::new(message), import_index));
                }
                let imported =
                    SourceFile::read(source, path).map_err(|error| match error.location() {
                        Some(_) => error,
                        None => {
                            importer.locate_import(convert_to_path_diagnostic(&error), import_index)
                        }
                    })?;
                namespace.add_file(imported)?;
            }
            file_index += 1;
        }
        Ok(namespace)
    }

    fn add_file(&mut self, file: SourceFile) -> Result<(), Error> {
        let cues = &file.authored.cues;
        check_names("cue", cues.iter().map(|cue| &cue.name))
            .map_err(|diagnostic| file.document.locate(diagnostic))?;
        for (cue_index, cue) in cues.iter().enumerate() {
            let location = CueLocation { file_index: self.files.len(), cue_index };
            if let Some(existing) = self.locations.insert(CueId::of(&cue.name), location) {
                // The earlier file is nearer to the one that the user opened.
                let existing_name = &self.get_authored(existing).name;
                let diagnostic =
                    create_collision_diagnostic("cue", existing_name, &cue.name, Some(&file.path));
                return Err(self.locate(diagnostic.with_parent_key("name"), existing));
            }
        }
        self.files.push(file);
        Ok(())
    }

    fn get_authored(&self, location: CueLocation) -> &Cue {
        &self.files[location.file_index].authored.cues[location.cue_index]
    }

    /// Converts `diagnostic`, whose key path is relative to the cue at `location`, to an error.
    pub(super) fn locate(&self, diagnostic: Diagnostic, location: CueLocation) -> Error {
        let diagnostic = diagnostic.with_parent_key(location.cue_index).with_parent_key("cue");
        self.files[location.file_index].document.locate(diagnostic)
    }

    pub(super) fn find_cue(&self, name: &str) -> Result<CueLocation, Diagnostic> {
        let location = self.locations.get(&CueId::of(name)).copied();
        location
            .filter(|&location| is_same_name(&self.get_authored(location).name, name))
            .ok_or_else(|| {
                let cues = self.files.iter().flat_map(|file| &file.authored.cues);
                Diagnostic::unknown("cue", name, cues.map(|cue| cue.name.as_str()))
            })
    }

    /// Returns the cue at `location`, with the keys that it inherits.
    pub(super) fn resolve_cue(&self, location: CueLocation) -> Result<Cue, Error> {
        let mut chain = vec![location];
        let mut base = location;
        while !self.get_authored(base).extends.is_empty() {
            let locate =
                |diagnostic: Diagnostic| self.locate(diagnostic.with_parent_key("extends"), base);
            let parent = self.find_cue(&self.get_authored(base).extends).map_err(locate)?;
            if chain.contains(&parent) {
                return Err(locate(Diagnostic::new(
                    "the cue extends itself, directly or through other cues",
                )));
            }
            if chain.len() > MAX_EXTENSION_DEPTH {
                let message = format!(
                    "more than {MAX_EXTENSION_DEPTH} cues extend each other, which is the limit"
                );
                return Err(locate(Diagnostic::new(message)));
            }
            chain.push(parent);
            base = parent;
        }
        let mut cue = self.get_authored(base).clone();
        for &child in chain.iter().rev().skip(1) {
            self.extend_cue(&mut cue, child)
                .map_err(|diagnostic| self.locate(diagnostic, child))?;
        }
        Ok(cue)
    }

    /// Overwrites in `cue` the keys that the cue at `location` sets.
    fn extend_cue(&self, cue: &mut Cue, location: CueLocation) -> Result<(), Diagnostic> {
        let child = self.get_authored(location);
        let data = self.files[location.file_index].cue_tables.get(location.cue_index);
        let Some(table) = data.and_then(Data::as_table) else { return Ok(()) };
        let inherited_params = std::mem::take(&mut cue.params);
        read_keys(&mut [cue], table, &[])?;
        cue.params = inherited_params;
        cue.template = child.template;
        cue.override_content(
            &child.effect,
            cue.signal.clone().filter(|_| child.signal.is_some()),
            &child.params,
        );
        if !child.variants.is_empty() {
            cue.variants.clone_from(&child.variants);
        }
        Ok(())
    }
}

/// Converts an `error` without a location, which is most likely caused by a path in a cue file.
pub(super) fn convert_to_path_diagnostic(error: &Error) -> Diagnostic {
    Diagnostic::new(error.message()).help(error.help().unwrap_or("check the path"))
}
