//! Cooks and imports files that JavaScript has put in memory.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use embra::asset::Error;
use embra::{AssetPath, CookedPack, Cooker, Memory, Pack, Source};
use embra_import::Imported;
use embra_shader::WebShaders;
use wasm_bindgen::prelude::*;

use crate::diagnostics::format_diagnostics;
use crate::framing::Framing;

/// Records the paths that `files` lacks, so that the host can fetch them.
#[derive(Clone)]
struct RecordingSource {
    files: Memory,
    missing_paths: Arc<Mutex<Vec<String>>>,
}

impl Source for RecordingSource {
    fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>> {
        self.files.read(path, limit).inspect_err(|error| {
            if error.kind() == io::ErrorKind::NotFound {
                let mut paths = self.missing_paths.lock().unwrap_or_else(PoisonError::into_inner);
                paths.push(path.to_string());
            }
        })
    }

    fn list(&self, directory: &AssetPath) -> Vec<String> {
        self.files.list(directory)
    }
}

/// The result of [`Project::cook`].
#[wasm_bindgen(getter_with_clone)]
#[derive(Default)]
pub struct CookResult {
    /// The pack, unless there was an error.
    #[wasm_bindgen(readonly)]
    pub bytes: Option<Vec<u8>>,
    /// The warnings, or else the error, as JSON.
    #[wasm_bindgen(readonly)]
    pub diagnostics: String,
    /// The files that were looked for and not found.
    #[wasm_bindgen(readonly)]
    pub missing_paths: Vec<String>,
}

/// The result of [`Project::import_particle_designer`].
#[wasm_bindgen]
pub struct ImportResult(Imported);

#[wasm_bindgen]
impl ImportResult {
    /// Returns the effect file.
    pub fn get_text(&self) -> String {
        self.0.text.clone()
    }

    /// Returns a sentence for each setting that did not convert exactly.
    pub fn list_notes(&self) -> Vec<String> {
        self.0.notes.iter().map(|note| format!("{}: {}", note.setting, note.detail)).collect()
    }

    /// Returns the path of each texture, relative to the effect file.
    pub fn list_asset_paths(&self) -> Vec<String> {
        self.0.get_assets().iter().map(|asset| asset.path.clone()).collect()
    }

    /// Returns the contents of the texture at `index`.
    pub fn get_asset(&self, index: usize) -> Option<Vec<u8>> {
        Some(self.0.get_assets().get(index)?.bytes.clone())
    }
}

fn to_js_error(error: impl std::fmt::Display) -> JsError {
    JsError::new(&error.to_string())
}

fn cook_files(source: RecordingSource, paths: &[String]) -> Result<CookedPack, Error> {
    let mut cooker = Cooker::new(source);
    paths.iter().try_for_each(|path| cooker.add_file(&AssetPath::new(path)?))?;
    cooker.finish_for_web(WebShaders::encode_effects)
}

/// Source files.
#[wasm_bindgen]
#[derive(Default)]
pub struct Project {
    files: Memory,
}

#[wasm_bindgen]
impl Project {
    /// Creates a project with no files.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces the file at `path`.
    pub fn add_file(&self, path: &str, bytes: Vec<u8>) -> Result<(), JsError> {
        self.files.insert(path, bytes).map_err(to_js_error)
    }

    /// Cooks the effect files and cue files at `paths` into one pack.
    pub fn cook(&self, paths: Vec<String>) -> CookResult {
        let source = RecordingSource { files: self.files.clone(), missing_paths: Arc::default() };
        match cook_files(source.clone(), &paths) {
            Ok(CookedPack { bytes, warnings, .. }) => CookResult {
                bytes: Some(bytes),
                diagnostics: format_diagnostics(&warnings),
                missing_paths: Vec::new(),
            },
            Err(error) => CookResult {
                bytes: None,
                diagnostics: format_diagnostics(&[error]),
                missing_paths: (source.missing_paths.lock())
                    .unwrap_or_else(PoisonError::into_inner)
                    .clone(),
            },
        }
    }

    /// Converts the `.plist` or `.pex` file at `path`, whose texture is embedded or beside it.
    pub fn import_particle_designer(&self, path: &str) -> Result<ImportResult, JsError> {
        let path =
            AssetPath::new(path).map_err(|diagnostic| to_js_error(Error::from(diagnostic)))?;
        let imported = embra_import::import_particle_designer(&self.files, &path);
        imported.map(ImportResult).map_err(to_js_error)
    }
}

/// Simulates the first effect of the pack in `bytes`, and returns its `Framing` as JSON.
#[wasm_bindgen]
pub fn compute_framing(bytes: Vec<u8>) -> Result<String, JsError> {
    let pack = Pack::from_bytes(bytes).map_err(to_js_error)?;
    let packed =
        pack.get_effects().first().ok_or_else(|| JsError::new("the pack has no effect"))?;
    serde_json::to_string(&Framing::new(&packed.effect)?).map_err(to_js_error)
}
