//! Reads and lists source files.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use embra_effect::Diagnostic;
use embra_effect::settings::is_same_name;

pub(crate) const MAX_FILE_BYTES: u64 = 128 << 20;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let name = path.file_name().unwrap_or_default().display();
    let read_error = |error| Diagnostic::new(format!("cannot read `{name}`: {error}"));
    let metadata = path.metadata().map_err(read_error)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(Diagnostic::new(format!(
            "`{name}` must be a regular file of at most {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    let bytes = std::fs::read(path).map_err(read_error)?;
    if embra_effect::asset::source::is_lfs_pointer(&bytes) {
        return Err(Diagnostic::new(format!("`{name}` is a Git LFS pointer, and has no contents"))
            .help("run `git lfs pull`"));
    }
    Ok(bytes)
}

/// Decodes `bytes` as UTF-8, unless a byte order mark specifies another encoding.
pub(crate) fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Lists the files under `directory` recursively, sorted by name, and skips hidden entries.
pub(crate) fn list_files(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = walkdir::WalkDir::new(directory)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible)
        .flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path)
}

pub(crate) fn get_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// Returns the file extension of `path` in lower case.
pub(crate) fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Returns the path of `file_name` in the directory of `source`. If there is no exact match, letter
/// case is ignored. No other directory is searched, whatever path the settings name.
pub(crate) fn find_sibling(source: &Path, file_name: &str) -> PathBuf {
    let directory =
        source.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let exact_path = directory.join(file_name);
    if exact_path.is_file() {
        return exact_path;
    }
    let mut entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    entries
        .find(|entry| is_same_name(&entry.file_name().to_string_lossy(), file_name))
        .map_or(exact_path, |entry| entry.path())
}
