//! The trait for a host's file system.

use std::io;

use crate::path::AssetPath;

/// A value that changes whenever a file's contents change.
pub type FileVersion = u64;

/// A tree of files: a directory, an archive, or an engine's file system.
pub trait Source: Send + Sync + 'static {
    /// Reads the whole file at `path`. A file of more than `limit` bytes is a
    /// [`FileTooLarge`](io::ErrorKind::FileTooLarge) error, and a missing file is
    /// [`NotFound`](io::ErrorKind::NotFound).
    fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>>;

    /// Lists the entry names in a directory. This enables case-insensitive paths, and suggestions in errors.
    fn list(&self, _directory: &AssetPath) -> Vec<String> {
        Vec::new()
    }

    /// Returns the version of a file, if the file exists. This enables hot reloading.
    fn stamp(&self, _path: &AssetPath) -> Option<FileVersion> {
        None
    }

    /// Formats `path` for an error message.
    fn describe(&self, path: &AssetPath) -> String {
        path.to_string()
    }
}
