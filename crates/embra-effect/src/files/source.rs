//! Reads a file from a [`Source`], or the text of a built-in one.

use embra_asset::error::quote_text;
use embra_asset::source::{Source, is_lfs_pointer};
use embra_asset::{AssetPath, Diagnostic};
use embra_library::{EFFECTS, FILES};

/// Reads the file or built-in text at `path`, which may have at most `limit` bytes.
pub(super) fn read_file(
    source: &dyn Source,
    path: &AssetPath,
    limit: u64,
) -> Result<Vec<u8>, Diagnostic> {
    let is_effect =
        path.built_in().is_none_or(|name| !name.contains(".cues.") && !name.contains(".material."));
    let category = if is_effect { "effect" } else { "file" };
    let texts = if is_effect { EFFECTS } else { FILES };
    let Some(index) = path.find_built_in(category, texts.iter().map(|(name, _)| *name)) else {
        return embra_asset::source::read_file(source, path, limit);
    };
    let (_, text) = texts[index?];
    Ok(text.into())
}

/// Rejects the `bytes` of the file `name` if they are a Git LFS pointer.
pub(super) fn reject_lfs_pointer(bytes: &[u8], name: &str) -> Result<(), Diagnostic> {
    if is_lfs_pointer(bytes) {
        let message = format!("{} is a Git LFS pointer", quote_text(name));
        return Err(Diagnostic::new(message).help("run `git lfs pull`"));
    }
    Ok(())
}
