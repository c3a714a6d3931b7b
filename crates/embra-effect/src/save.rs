//! Atomic file writes, so that a reader never sees a partial file. Missing directories are created.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

/// The temporary file of each write in progress.
static TEMPORARY_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock_temporary_paths() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An entry in [`TEMPORARY_PATHS`], which is removed on drop.
struct Registration(PathBuf);

impl Drop for Registration {
    fn drop(&mut self) {
        lock_temporary_paths().retain(|path| *path != self.0);
    }
}

/// Deletes the temporary file of each write in progress, and then calls `exit`, which is to end
/// the process. No write starts or returns until `exit` returns.
pub fn abort_writes<R>(exit: impl FnOnce() -> R) -> R {
    let paths = lock_temporary_paths();
    for path in &*paths {
        // The write may have just renamed it.
        let _ = std::fs::remove_file(path);
    }
    exit()
}

/// Writes the file at `path` with `write`, replacing an existing file unless it is read-only. A
/// symbolic link is followed, and an existing file keeps its permissions.
pub fn replace<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let path = &path.canonicalize().unwrap_or(path.into());
    let permissions = path.metadata().ok().map(|old| old.permissions());
    if permissions.as_ref().is_some_and(|old| old.readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only").into());
    }
    write_beside(path, write, |file| {
        if let Some(permissions) = permissions {
            file.as_file().set_permissions(permissions)?;
        }
        // A power cut must leave the old file or the new one.
        file.as_file().sync_all()?;
        Ok(file.persist(path)?)
    })
}

/// Writes a new file at `path` with `write`. Fails if `path` exists, even as a broken symbolic link.
pub fn create<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    write_beside(path, write, |file| Ok(file.persist_noclobber(path)?))
}

/// Fills a temporary file in the directory of `path` with `write`, and passes it to `persist`.
fn write_beside<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    persist: impl FnOnce(NamedTempFile) -> io::Result<File>,
) -> Result<(), E> {
    let directory = path
        .parent()
        .filter(|directory| !directory.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    std::fs::create_dir_all(directory)?;
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has permissions to set"))]
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default, and a saved file gets the usual permissions.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut temporary_paths = lock_temporary_paths();
    let file = builder.tempfile_in(directory)?;
    temporary_paths.push(file.path().into());
    drop(temporary_paths);
    let _registration = Registration(file.path().into());

    let mut writer = BufWriter::new(file);
    write(&mut writer)?;
    persist(writer.into_inner().map_err(io::Error::from)?)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failed_write_leaves_file_unchanged() {
        let directory = tempfile::tempdir().unwrap();
        let path = &directory.path().join("new/a.txt");
        let text = || std::fs::read_to_string(path).unwrap();
        create(path, |file| file.write_all(b"first")).unwrap();

        let error = create(path, |file| file.write_all(b"second")).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::AlreadyExists);
        replace(path, |file| file.write_all(b"half").and(Err(io::Error::other("cut short"))))
            .unwrap_err();
        assert_eq!(text(), "first");

        replace(path, |file| file.write_all(b"third")).unwrap();
        assert_eq!(text(), "third");
        assert_eq!(directory.path().join("new").read_dir().unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn replace_follows_symlink_and_keeps_permissions() {
        use std::fs::Permissions;
        use std::os::unix::fs::PermissionsExt;

        let directory = tempfile::tempdir().unwrap();
        let target = directory.path().join("target.txt");
        let link = directory.path().join("link.txt");
        std::fs::write(&target, "first").unwrap();
        std::fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();

        replace(&link, |file| file.write_all(b"second")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);

        std::fs::set_permissions(&target, Permissions::from_mode(0o440)).unwrap();
        let error = replace(&link, |file| file.write_all(b"third")).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::PermissionDenied);
        assert_eq!(std::fs::read_to_string(target).unwrap(), "second");
    }
}
