//! An in-memory file source.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::file_system::{FileVersion, Source};
use crate::error::Diagnostic;
use crate::path::AssetPath;

/// An in-memory [`Source`]. Clones share their files, so a file can be replaced while the source is in
/// use.
#[derive(Clone, Debug, Default)]
pub struct Memory(Arc<Mutex<Files>>);

#[derive(Debug, Default)]
struct Files {
    by_path: BTreeMap<AssetPath, (FileVersion, Vec<u8>)>,
    latest_version: FileVersion,
}

impl Memory {
    /// Creates an empty source.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a file.
    pub fn insert(&self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<(), Diagnostic> {
        let path = AssetPath::new(path)?;
        let mut files = self.lock_files();
        files.latest_version += 1;
        let stamp = files.latest_version;
        files.by_path.insert(path, (stamp, bytes.into()));
        Ok(())
    }

    fn lock_files(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source for Memory {
    fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>> {
        match self.lock_files().by_path.get(path) {
            Some((_, bytes)) if bytes.len() as u64 > limit => Err(ErrorKind::FileTooLarge.into()),
            Some((_, bytes)) => Ok(bytes.clone()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, directory: &AssetPath) -> Vec<String> {
        let get_entry_name = |path: &AssetPath| {
            let mut names = path.names();
            directory
                .names()
                .all(|name| names.next() == Some(name))
                .then(|| names.next().map(String::from))?
        };
        let mut entries: Vec<_> =
            self.lock_files().by_path.keys().filter_map(get_entry_name).collect();
        entries.dedup();
        entries
    }

    fn stamp(&self, path: &AssetPath) -> Option<FileVersion> {
        self.lock_files().by_path.get(path).map(|&(stamp, _)| stamp)
    }
}
