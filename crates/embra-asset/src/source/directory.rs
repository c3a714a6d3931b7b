//! A file source backed by a directory.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::file_system::{FileVersion, Source};
use crate::error::{Diagnostic, Error};
use crate::path::AssetPath;

/// A [`Source`] backed by a directory. A symbolic link that points outside the directory is rejected.
#[derive(Clone, Debug)]
pub struct Directory {
    root: PathBuf,
}

impl Directory {
    /// Creates a source for the files under `root`.
    pub fn new(root: impl AsRef<Path>) -> Self {
        // An absolute `root` is not affected by later changes of the working directory.
        let root = Path::new(".").join(root);
        Self { root: std::path::absolute(&root).unwrap_or(root) }
    }

    /// Returns a source for the file system root that contains `file`, and the path of `file` in that
    /// source.
    pub fn open_root_of(file: &Path) -> Result<(Self, AssetPath), Error> {
        if let Some(path) = file
            .to_str()
            .and_then(|text| AssetPath::new(text).ok())
            .filter(|path| path.built_in().is_some())
        {
            return Ok((Self::new("."), path));
        }
        let create_error =
            |message: String| Error::in_file(file.display().to_string(), Diagnostic::new(message));
        let absolute =
            std::path::absolute(file).map_err(|error| create_error(error.to_string()))?;
        // Only the file system can resolve `..` after a symbolic link.
        let resolved = absolute
            .parent()
            .zip(absolute.file_name())
            .and_then(|(directory, name)| Some(directory.canonicalize().ok()?.join(name)));
        let absolute = resolved.unwrap_or(absolute);
        let root = absolute.ancestors().last().unwrap_or(&absolute);
        let mut names = absolute.strip_prefix(root).unwrap_or(&absolute).iter();
        let path = names.try_fold(AssetPath::ROOT, |path, name| Some(path.child(name.to_str()?)));
        Ok((
            Self { root: root.into() },
            path.ok_or_else(|| create_error("the path is not valid Unicode".into()))?,
        ))
    }

    /// Returns the file system path of `path`.
    pub fn locate(&self, path: &AssetPath) -> PathBuf {
        path.names().fold(self.root.clone(), |directory, name| directory.join(name))
    }
}

impl Source for Directory {
    fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>> {
        let file = self.locate(path).canonicalize()?;
        if self.root.parent().is_some() && !file.starts_with(self.root.canonicalize()?) {
            return Err(io::Error::other("the link leads out of the asset directory"));
        }
        match fs::metadata(&file)? {
            // Reading a device or a pipe might never finish.
            metadata if !metadata.is_file() => Err(io::Error::other("the path is not a file")),
            metadata if metadata.len() > limit => Err(ErrorKind::FileTooLarge.into()),
            _ => fs::read(file),
        }
    }

    fn list(&self, directory: &AssetPath) -> Vec<String> {
        let entries = fs::read_dir(self.locate(directory)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn stamp(&self, path: &AssetPath) -> Option<FileVersion> {
        let metadata = fs::metadata(self.locate(path)).ok()?;
        let mut hasher = DefaultHasher::new();
        (metadata.modified().ok(), metadata.len()).hash(&mut hasher);
        Some(hasher.finish())
    }

    fn describe(&self, path: &AssetPath) -> String {
        let file = self.locate(path);
        match env::current_dir()
            .ok()
            .and_then(|current_directory| file.strip_prefix(current_directory).ok())
        {
            Some(relative_path) if relative_path.as_os_str().is_empty() => ".".into(),
            relative_path => relative_path.unwrap_or(&file).display().to_string(),
        }
    }
}
