//! Executes load jobs, and polls loaded files for changes.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use embra_asset::{AssetPath, Diagnostic, Effect, Error};
use embra_effect::assets::{Assets, Dependencies};

use super::cue_parser::ParsedCueFile;
use crate::registry::LoadTicket;

#[derive(Clone, Copy)]
pub(super) enum FileKind {
    Effect(LoadTicket),
    Cues,
}

pub(super) struct WatchedFile {
    pub(super) kind: FileKind,
    pub(super) dependencies: Dependencies,
}

pub(super) enum LoadJob {
    /// Loads a file, and watches it.
    Load(AssetPath, FileKind),
    /// Watches a file that the caller has loaded.
    Watch(AssetPath, WatchedFile),
    StopWatching(AssetPath),
    SetHotReload(bool),
}

pub(crate) enum LoadResult {
    Effect(LoadTicket, Result<Arc<Effect>, Error>),
    Cues(Result<Box<ParsedCueFile>, Error>),
}

pub(super) struct LoadWorker {
    assets: Arc<Assets>,
    watched_files: BTreeMap<AssetPath, WatchedFile>,
    is_hot_reload_enabled: bool,
}

impl LoadWorker {
    pub(super) fn new(assets: Arc<Assets>) -> Self {
        Self { assets, watched_files: BTreeMap::new(), is_hot_reload_enabled: true }
    }

    /// Returns a result for [`LoadJob::Load`] only.
    pub(super) fn execute(&mut self, job: LoadJob) -> Option<LoadResult> {
        match job {
            LoadJob::Load(path, kind) => return Some(self.load_file(path, kind)),
            LoadJob::Watch(path, file) => _ = self.watched_files.insert(path, file),
            LoadJob::StopWatching(path) => _ = self.watched_files.remove(&path),
            LoadJob::SetHotReload(is_enabled) => self.is_hot_reload_enabled = is_enabled,
        }
        None
    }

    fn load_file(&mut self, path: AssetPath, kind: FileKind) -> LoadResult {
        let (result, dependencies) = match kind {
            FileKind::Effect(ticket) => {
                let (effect, dependencies) = catch_panic(&path, || self.assets.load(&path));
                (LoadResult::Effect(ticket, effect.map(Arc::new)), dependencies)
            }
            FileKind::Cues => {
                let (cues, dependencies) =
                    catch_panic(&path, || ParsedCueFile::read(self.assets.source(), &path));
                (LoadResult::Cues(cues.map(Box::new)), dependencies)
            }
        };
        self.watched_files.insert(path, WatchedFile { kind, dependencies });
        result
    }

    /// Reloads each watched file that has a changed dependency, and passes the result to `deliver`.
    pub(super) fn reload_changed_files(&mut self, mut deliver: impl FnMut(LoadResult)) {
        if !self.is_hot_reload_enabled {
            return;
        }
        let changed_files: Vec<_> = self
            .watched_files
            .iter()
            .filter(|(_, file)| file.dependencies.are_stale(self.assets.source()))
            .map(|(path, file)| (path.clone(), file.kind))
            .collect();
        for (path, kind) in changed_files {
            deliver(self.load_file(path, kind));
        }
    }
}

/// Converts a panic in the host's source or module to an error, so that later loads still run.
fn catch_panic<T>(
    path: &AssetPath,
    load: impl FnOnce() -> (Result<T, Error>, Dependencies),
) -> (Result<T, Error>, Dependencies) {
    catch_unwind(AssertUnwindSafe(load)).unwrap_or_else(|_| {
        let error = Error::in_file(path.as_str(), Diagnostic::new("loading the file panicked"));
        (Err(error), Dependencies::default())
    })
}
