//! Compiles a document's latest text on a worker thread.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use embra_effect::Error;
use embra_effect::assets::{AssetPath, Assets, Directory, FileVersion, Source};
use toml::Table;

use super::compile_result::CompileResult;
use super::cue_compiler::CueFileCompiler;
use crate::model::{Document, DocumentKind};

/// An asset source that reads from a drive, except that `path` has the document's unsaved text.
#[derive(Clone)]
pub(super) struct OverlaySource {
    drive: Directory,
    pub(super) path: AssetPath,
    text: Arc<Mutex<Arc<str>>>,
}

impl OverlaySource {
    fn lock_text(&self) -> MutexGuard<'_, Arc<str>> {
        self.text.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source for OverlaySource {
    fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>> {
        if *path == self.path {
            Ok(self.lock_text().as_bytes().into())
        } else {
            self.drive.read(path, limit)
        }
    }

    fn list(&self, directory: &AssetPath) -> Vec<String> {
        self.drive.list(directory)
    }

    fn stamp(&self, path: &AssetPath) -> Option<FileVersion> {
        if *path == self.path { Some(0) } else { self.drive.stamp(path) }
    }

    fn describe(&self, path: &AssetPath) -> String {
        if *path == self.path { path.file_name().into() } else { self.drive.describe(path) }
    }
}

pub(super) struct BackgroundCompiler {
    pub(super) source: OverlaySource,
    pub(super) assets: Arc<Assets>,
    /// Each request has the parsed text, if that is valid.
    requests: Sender<Option<Arc<Table>>>,
    results: Receiver<CompileResult>,
    is_compiling: bool,
    /// The version to compile when the worker thread is idle.
    pending_version: Option<DocumentVersion>,
}

struct DocumentVersion {
    text: Arc<str>,
    data: Option<Arc<Table>>,
}

fn compile_file(
    assets: &Assets,
    path: &AssetPath,
    kind: DocumentKind,
    data: Option<Arc<Table>>,
    cue_compiler: &mut CueFileCompiler,
) -> CompileResult {
    match kind {
        DocumentKind::Effect => compile_effect_file(assets, path, data),
        DocumentKind::Cues => cue_compiler.compile(assets, path),
        DocumentKind::Fluid => CompileResult {
            error: crate::fluid::check_fluid_file(assets, path).err(),
            ..CompileResult::default()
        },
    }
}

fn compile_effect_file(
    assets: &Assets,
    path: &AssetPath,
    data: Option<Arc<Table>>,
) -> CompileResult {
    match assets.load_with_table(path, data) {
        (Ok(effect), dependencies) => CompileResult {
            error: embra_wgpu::check_shaders(&effect).pop(),
            warnings: effect.warnings().into(),
            effect: Some(effect.into()),
            cues: None,
            dependencies,
        },
        (Err(error), dependencies) => {
            CompileResult { error: Some(error), dependencies, ..CompileResult::default() }
        }
    }
}

impl BackgroundCompiler {
    pub(super) fn new(document: &Document) -> Result<Self, Error> {
        let (drive, path) = Directory::open_root_of(document.path())?;
        let kind = document.kind();
        let text = Mutex::new(document.text().clone()).into();
        let source = OverlaySource { drive, path: path.clone(), text };
        let assets = Assets::new(source.clone());
        let assets = Arc::new(if kind == DocumentKind::Effect {
            assets.with_emitter_cache()
        } else {
            assets
        });
        let (requests, request_receiver) = mpsc::channel();
        let (result_sender, results) = mpsc::channel();
        let worker_assets = assets.clone();
        std::thread::spawn(move || {
            let mut cue_compiler = CueFileCompiler::default();
            request_receiver.iter().try_for_each(|data| {
                result_sender
                    .send(compile_file(&worker_assets, &path, kind, data, &mut cue_compiler))
                    .ok()
            })
        });
        Ok(Self { source, assets, requests, results, is_compiling: false, pending_version: None })
    }

    /// Queues the text of `document`, replacing any text whose compilation has not started.
    pub(super) fn queue_document(&mut self, document: &Document) {
        self.pending_version =
            Some(DocumentVersion { text: document.text().clone(), data: document.share_data() });
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_compiling || self.pending_version.is_some()
    }

    /// Starts compiling the queued text if the worker is idle, and waits up to `timeout` for a result.
    pub(super) fn poll_result(&mut self, timeout: Duration) -> Option<CompileResult> {
        if let Some(DocumentVersion { text, data }) =
            self.pending_version.take_if(|_| !self.is_compiling)
        {
            *self.source.lock_text() = text;
            self.is_compiling = self.requests.send(data).is_ok();
        }
        let result = self.is_compiling.then(|| self.results.recv_timeout(timeout).ok())??;
        self.is_compiling = false;
        Some(result)
    }
}
