//! The project directory as a file source.

use std::io;

use embra::asset::source::FileVersion;
use embra::{AssetPath, Directory, Source};

use super::lease::to_source_path;
use crate::settings::globalize_path;

/// Reads source files, and names them in errors as Godot does.
pub(crate) struct ProjectSource(Directory);

impl ProjectSource {
    pub(crate) fn new() -> Self {
        Self(Directory::new(globalize_path("res://")))
    }
}

impl Source for ProjectSource {
    fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>> {
        self.0.read(path, limit)
    }

    fn list(&self, directory: &AssetPath) -> Vec<String> {
        self.0.list(directory)
    }

    fn stamp(&self, path: &AssetPath) -> Option<FileVersion> {
        self.0.stamp(path)
    }

    fn describe(&self, path: &AssetPath) -> String {
        to_source_path(path.as_str())
    }
}
