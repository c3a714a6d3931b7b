//! The manager's own loader, which compiles the files of a [`Source`].

use std::sync::Arc;

use embra_asset::{AssetPath, Error, is_same_name};
use embra_effect::assets::{Assets, LIBRARY, Source};

use super::cue_parser::ParsedCueFile;
use super::executor::Executor;
use super::worker::{FileKind, LoadJob, LoadResult, LoadWorker, WatchedFile};
use crate::registry::FileRequest;

pub(crate) fn is_built_in_name(name: &str) -> bool {
    LIBRARY.iter().any(|(built_in_name, _)| is_same_name(built_in_name, name))
}

pub(crate) struct SourceLoader {
    assets: Arc<Assets>,
    /// Created by the first job, so that a manager that reads no file starts no thread.
    executor: Option<Executor>,
    /// The value that the worker was last given.
    is_hot_reload_enabled: bool,
    is_threaded: bool,
}

impl SourceLoader {
    pub(crate) fn new(source: impl Source) -> Self {
        Self {
            assets: Assets::new(source).into(),
            executor: None,
            is_hot_reload_enabled: true,
            is_threaded: true,
        }
    }

    pub(crate) fn get_source(&self) -> &dyn Source {
        self.assets.source()
    }

    fn submit(&mut self, job: LoadJob) {
        let create_executor = || Executor::new(LoadWorker::new(self.assets.clone()));
        let executor = self.executor.get_or_insert_with(create_executor);
        executor.set_threaded(self.is_threaded);
        executor.submit(job);
    }

    /// Selects whether jobs run on a background thread, or when a result is requested.
    pub(crate) fn set_threaded(&mut self, is_threaded: bool) {
        self.is_threaded = is_threaded;
        if let Some(executor) = &mut self.executor {
            executor.set_threaded(is_threaded);
        }
    }

    pub(crate) fn handle_request(&mut self, request: FileRequest) {
        match request {
            FileRequest::Load(path, ticket) => {
                self.submit(LoadJob::Load(path, FileKind::Effect(ticket)))
            }
            FileRequest::StopWatching(path) => {
                if self.executor.is_some() {
                    self.submit(LoadJob::StopWatching(path));
                }
            }
        }
    }

    /// Reads the cue file at `path` on the calling thread, and watches it even if it has an error.
    /// Returns the watched path, which has the source's letter case if the file is valid.
    pub(crate) fn read_cues(
        &mut self,
        path: AssetPath,
    ) -> (AssetPath, Result<ParsedCueFile, Error>) {
        let (result, dependencies) = ParsedCueFile::read(self.assets.source(), &path);
        let path = result.as_ref().map_or(path, |file| file.path.clone());
        self.submit(LoadJob::Watch(
            path.clone(),
            WatchedFile { kind: FileKind::Cues, dependencies },
        ));
        (path, result)
    }

    pub(crate) fn set_hot_reload(&mut self, is_enabled: bool) {
        if self.executor.is_some() && self.is_hot_reload_enabled != is_enabled {
            self.is_hot_reload_enabled = is_enabled;
            self.submit(LoadJob::SetHotReload(is_enabled));
        }
    }

    /// Returns a result if one is ready. `time` is the sum of the update durations.
    pub(crate) fn poll_result(&mut self, time: f64) -> Option<LoadResult> {
        self.executor.as_mut()?.poll_result(time)
    }

    /// Blocks until the next result. Returns `None` if no result can arrive.
    pub(crate) fn wait_for_result(&mut self) -> Option<LoadResult> {
        self.executor.as_mut()?.wait_for_result()
    }
}
