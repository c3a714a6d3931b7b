//! The compiler of the npm package, which cooks source files into packs for the runtime.

mod diagnostics;
mod framing;
mod project;

use embra::effect::assets::{BUILT_IN, LIBRARY};
pub use project::{CookResult, ImportResult, Project, compute_framing};
use wasm_bindgen::prelude::*;

/// Returns the JSON Schema of effect files.
#[wasm_bindgen]
pub fn get_schema() -> String {
    embra::effect::json_schema().to_string()
}

/// Returns the path of each built-in effect.
#[wasm_bindgen]
pub fn list_built_in_paths() -> Vec<String> {
    LIBRARY.iter().map(|(name, _)| format!("{BUILT_IN}{name}")).collect()
}

/// Returns the source of the built-in effect at `path`.
#[wasm_bindgen]
pub fn get_built_in_source(path: &str) -> Option<String> {
    let name = path.strip_prefix(BUILT_IN)?;
    LIBRARY.iter().find(|(other, _)| *other == name).map(|(_, text)| text.to_string())
}
