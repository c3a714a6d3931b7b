//! Reads the effects and module files that an effect references.

use std::borrow::Cow;

use embra_asset::AssetPath;

use super::module_files::{LinkedScript, link_module_files};
use crate::error::{PathSegment, quote_text};
use crate::files::{Files, check_file_key};
use crate::settings::{Data, Settings, check_keys};
use crate::{Description, Diagnostic, Document, Error, limits};

/// A description with its includes and module files loaded.
pub(crate) struct ResolvedEffect<'a> {
    pub(crate) description: Cow<'a, Description>,
    /// The directory that the description's paths are relative to.
    pub(crate) directory: AssetPath,
    /// The index and the effect of each enabled include.
    pub(crate) included: Vec<(usize, ResolvedEffect<'a>)>,
    document: Option<Document>,
    scripts: Vec<LinkedScript>,
}

impl ResolvedEffect<'_> {
    /// Returns the file's name and a colon, or nothing if the effect has no file.
    pub(crate) fn format_file_prefix(&self) -> String {
        let name = self.document.as_ref().and_then(|document| document.name.as_ref());
        name.map(|name| format!("{name}: ")).unwrap_or_default()
    }

    /// Returns the tables of the emitters as they were written, or none if the effect has no file.
    pub(crate) fn read_emitter_tables(&self) -> Cow<'_, [Data]> {
        self.document.as_ref().map_or(Cow::default(), |document| document.read_list("emitter"))
    }

    /// Locates each of `diagnostics` in this effect's file.
    pub(crate) fn locate_all(&self, diagnostics: Vec<Diagnostic>) -> Vec<Error> {
        match &self.document {
            Some(document) => document.locate_all(diagnostics),
            None => diagnostics.into_iter().map(Error::from).collect(),
        }
    }

    /// Locates `diagnostic` in this effect's file, or in the module file that it comes from.
    pub(crate) fn locate(&self, diagnostic: Diagnostic) -> Error {
        if let Some(error) = diagnostic.located {
            return error;
        }
        let in_script = self.scripts.iter().find_map(|script| script.locate(&diagnostic));
        in_script.unwrap_or_else(|| self.locate_all(vec![diagnostic]).remove(0))
    }
}

/// Validates `description`, which was parsed from `document`, and loads its includes and module files.
pub(crate) fn resolve_effect<'d>(
    description: Cow<'d, Description>,
    document: Option<Document>,
    files: Files,
) -> Result<ResolvedEffect<'d>, Error> {
    let mut resolver =
        Resolver { files, include_chain: Vec::new(), include_count: 0, emitter_count: 0 };
    resolver.resolve(description, files.directory.clone(), document)
}

struct Resolver<'a> {
    files: Files<'a>,
    /// The paths of the includes that lead to the effect being resolved.
    include_chain: Vec<AssetPath>,
    include_count: usize,
    emitter_count: usize,
}

impl Resolver<'_> {
    fn resolve<'d>(
        &mut self,
        description: Cow<'d, Description>,
        directory: AssetPath,
        document: Option<Document>,
    ) -> Result<ResolvedEffect<'d>, Error> {
        let mut effect = ResolvedEffect {
            description,
            directory,
            document,
            included: Vec::new(),
            scripts: Vec::new(),
        };
        check_keys(&*effect.description).map_err(|diagnostic| effect.locate(diagnostic))?;
        self.emitter_count += effect.description.emitters.len();
        let mut open = |file: &str, key_path: &[_]| {
            self.open(&effect, file, key_path).map(|(_, document, script)| (document, script))
        };
        let (linked, scripts) = link_module_files(&effect.description, &mut open, &|diagnostic| {
            effect.locate(diagnostic)
        })?;
        if let Cow::Owned(linked) = linked {
            effect.description = Cow::Owned(linked);
            effect.scripts = scripts;
        }

        for (index, include) in
            effect.description.includes.iter().enumerate().filter(|(_, include)| include.enabled)
        {
            let key_path = ["include".into(), index.into()];
            let (path, document, included) = self.open(&effect, &include.file, &key_path)?;
            self.include_count += 1;
            self.check_include(&path, &included).map_err(|diagnostic| {
                effect.locate(diagnostic.with_parent_key("file").with_parent_path(&key_path))
            })?;
            self.include_chain.push(path.clone());
            let included = self.resolve(Cow::Owned(included), path.parent(), Some(document))?;
            self.include_chain.pop();
            effect.included.push((index, included));
        }
        Ok(effect)
    }

    /// Reads and parses `file`, the value of the `file` key of the table at `key_path` in `effect`.
    fn open<T: Settings + Default + Clone>(
        &self,
        effect: &ResolvedEffect,
        file: &str,
        key_path: &[PathSegment],
    ) -> Result<(AssetPath, Document, T), Error> {
        let at_key = |diagnostic: Diagnostic| {
            effect.locate(diagnostic.with_parent_key("file").with_parent_path(key_path))
        };
        check_file_key(file).map_err(at_key)?;
        let files = Files { directory: &effect.directory, ..self.files };
        let (path, _) = files.add_dependency(file).map_err(at_key)?;
        let (document, settings) = files.load.cache.get_or_build(&path, "", || {
            let document =
                Document::open(files.get_source(), &path).map_err(|error| {
                    match error.location() {
                        Some(_) => error,
                        None => at_key(error.diagnostic().clone()),
                    }
                })?;
            document.read::<T>().map(|settings| (document, settings))
        })?;
        Ok((path, document, settings))
    }

    /// Rejects the include of `included` from `path` if it forms a cycle or exceeds a limit.
    fn check_include(&self, path: &AssetPath, included: &Description) -> Result<(), Diagnostic> {
        if self.include_chain.contains(path) {
            let diagnostic =
                Diagnostic::new(format!("{} includes itself", quote_text(path.as_str())));
            return Err(diagnostic.help("remove one of the includes in the cycle"));
        }
        let counts = [
            ("levels of includes", self.include_chain.len() + 1, limits::INCLUDE_DEPTH),
            ("includes", self.include_count, limits::INCLUDES),
            ("emitters", self.emitter_count + included.emitters.len(), limits::EMITTERS),
        ];
        counts.iter().find(|(_, count, max)| count > max).map_or(Ok(()), |(noun, _, max)| {
            Err(Diagnostic::new(format!(
                "the effect has more than {max} {noun}, which is the limit"
            ))
            .help("split the effect"))
        })
    }
}
