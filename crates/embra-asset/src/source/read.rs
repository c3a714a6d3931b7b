//! Reads files through a [`Source`], with case-insensitive paths and descriptive errors.

use std::io::ErrorKind;

use embra_kernel::heapsort_ascending;

use super::file_system::Source;
use crate::error::{Diagnostic, find_closest_name, quote_text};
use crate::names::is_same_name;
use crate::path::AssetPath;

/// Returns whether `bytes` are a Git LFS pointer, which a checkout has in place of a file that was not pulled.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs")
}

/// Creates the error for a file of more than `limit` bytes.
pub fn create_size_error(limit: u64) -> Diagnostic {
    Diagnostic::new(format!("the file is larger than the limit of {} MiB", limit >> 20))
        .help("reduce or split the file")
}

/// Reads the file at `path`, which may differ in letter case, and may have at most `limit` bytes.
pub fn read_file(source: &dyn Source, path: &AssetPath, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let result = match source.read(path, limit) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            source.read(&resolve_spelling(source, path)?, limit)
        }
        result => result,
    };
    result.map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => create_size_error(limit),
        _ => {
            Diagnostic::new(format!("cannot read {}: {error}", quote_text(&source.describe(path))))
        }
    })
}

/// Returns `path` in the letter case that `source` has. Paths written on Windows and macOS often differ in case.
pub fn resolve_spelling(source: &dyn Source, path: &AssetPath) -> Result<AssetPath, Diagnostic> {
    if path.built_in().is_some() || source.stamp(path).is_some() {
        return Ok(path.clone());
    }
    let mut resolved = AssetPath::ROOT;
    for name in path.names() {
        let mut entries = source.list(&resolved);
        heapsort_ascending(&mut entries);
        let exact_match = entries.iter().find(|entry| *entry == name);
        let matches: Vec<_> = entries.iter().filter(|entry| is_same_name(entry, name)).collect();
        resolved = match (exact_match, &matches[..]) {
            (Some(entry), _) | (None, &[entry]) => resolved.child(entry),
            (None, []) => {
                let directory = format!("{}/", source.describe(&resolved).trim_end_matches('/'));
                let help = match find_closest_name(name, entries.iter().map(String::as_str)) {
                    Some(suggestion) => format!("did you mean {}?", quote_text(suggestion)),
                    None => format!("{} has no {}", quote_text(&directory), quote_text(name)),
                };
                let message = format!("cannot find {}", quote_text(&source.describe(path)));
                return Err(Diagnostic::new(message).help(help));
            }
            (None, [first, second, ..]) => {
                let message = format!(
                    "{} could be {} or {}",
                    quote_text(name),
                    quote_text(first),
                    quote_text(second)
                );
                return Err(
                    Diagnostic::new(message).help("write the name with its exact letter case")
                );
            }
        };
    }
    Ok(resolved)
}
