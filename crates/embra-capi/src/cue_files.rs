//! Loading cue files that the host supplies as bytes.
#![cfg_attr(not(feature = "compiler"), expect(unused, reason = "only the errors remain"))]

use std::ffi::c_char;

use embra::{AssetPath, Memory};

use crate::boundary::{
    Result, Status, create_argument_error, read_argument, require_compiler, write_array,
};
use crate::element_types::FileRequest;
use crate::state::{ManagerState, with_effects, with_state};
use crate::types::Manager;

/// The path and the contents of a file.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MemoryFile {
    /// The path.
    pub path: *const c_char,
    /// The contents.
    pub bytes: *const u8,
    /// The length of `bytes`.
    pub byte_count: u32,
}

/// Copies `files` to `source`, and returns the path of the first.
fn insert_files(source: &Memory, files: &[MemoryFile]) -> Result<AssetPath> {
    for &MemoryFile { path, bytes, byte_count } in files {
        source
            .insert(read_argument!(get_str(path)), read_argument!(get_slice(bytes, byte_count)))?;
    }
    let path =
        files.first().ok_or_else(|| create_argument_error("`count` must be >= 1, got 0"))?.path;
    Ok(AssetPath::new(read_argument!(get_str(path)))?)
}

/// Like `embra_load_cues`, but loads a copy of the first of `count` `files`, in place of any
/// earlier version. The others are the files that it imports, directly or not. Returns `FILE` if a
/// file is invalid or an import is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_load_cues_from_memory(
    manager: Manager,
    files: *const MemoryFile,
    count: u32,
) -> Status {
    with_effects(manager, |fx| {
        require_compiler! {
            let source = Memory::new();
            let path = insert_files(&source, read_argument!(get_slice(files, count)))?;
            let (file, _) = embra::cues::ParsedCueFile::read(&source, &path);
            fx.add_cues(&file?)
        }
    })
}

/// Gets the `count` `imports` of the cue file `file`, without the imports of those. The array and
/// its strings are valid until the next call of this function. Returns `FILE` if the file is
/// invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_list_cue_imports(
    manager: Manager,
    file: *const MemoryFile,
    imports: *mut *const FileRequest,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { outputs, .. }| {
        require_compiler! {
            let source = Memory::new();
            let path = insert_files(&source, read_argument!(get_slice(file, 1)))?;
            let paths = embra::cues::list_cue_imports(&source, &path)?;
            write_array!(imports, count, outputs.cue_imports.fill(paths, |path, arena| {
                FileRequest { path: arena.store_string(&path.as_str()), is_directory: false }
            }))
        }
    })
}
