//! An asset source that calls the host's file system.

use std::ffi::{CString, c_char, c_void};
use std::io::{self, ErrorKind};

use embra::AssetPath;

use crate::boundary::{Result, create_argument_error, run_host_callback};

/// The callbacks of a host's file system. Embra calls them from its loader thread and from the
/// threads that call the manager, possibly concurrently. The callbacks must not call Embra. A
/// path is UTF-8, uses `/` and contains no `..`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Files {
    /// User data, passed to each callback.
    pub user: *mut c_void,
    /// Returns the size in bytes of the file at `path`, or -1 if the file does not exist. If the
    /// size is at most `capacity`, also copies the file to `buffer`.
    pub read: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            path: *const c_char,
            buffer: *mut u8,
            capacity: u64,
        ) -> i64,
    >,
    /// Returns a version number that changes when the file at `path` changes, or 0 if the file does
    /// not exist. If this callback is null, hot reloading is disabled.
    pub stamp: Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char) -> u64>,
}

pub(crate) struct HostFiles(Files);

// SAFETY: `Files` documents that the callbacks are called from multiple threads.
unsafe impl Send for HostFiles {}
// SAFETY: `Files` documents that the callbacks may be called concurrently.
unsafe impl Sync for HostFiles {}

impl HostFiles {
    pub(crate) fn new(files: Files) -> Result<Self> {
        files.read.map(|_| Self(files)).ok_or_else(|| create_argument_error("`files.read` is null"))
    }
}

impl embra::Source for HostFiles {
    fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>> {
        let read = self.0.read.ok_or(ErrorKind::NotFound)?;
        let path = CString::new(path.as_str())?;
        let mut bytes = Vec::new();
        // The first call gets the size, and the second the bytes. A file that grows needs more calls.
        loop {
            // SAFETY: `bytes` has the given length, and the callback lives as long as the manager.
            let size = run_host_callback(|| unsafe {
                read(self.0.user, path.as_ptr(), bytes.as_mut_ptr(), bytes.len() as u64)
            });
            let size = u64::try_from(size).map_err(|_| ErrorKind::NotFound)?;
            if size > limit {
                return Err(ErrorKind::FileTooLarge.into());
            }
            let was_copied = size <= bytes.len() as u64;
            bytes.resize(size as usize, 0);
            if was_copied {
                return Ok(bytes);
            }
        }
    }

    fn stamp(&self, path: &AssetPath) -> Option<u64> {
        let stamp = self.0.stamp?;
        let path = CString::new(path.as_str()).ok()?;
        // SAFETY: the callback lives as long as the manager.
        Some(run_host_callback(|| unsafe { stamp(self.0.user, path.as_ptr()) }))
            .filter(|&stamp| stamp != 0)
    }
}
