//! Creating and destroying a manager.

use std::ffi::c_char;

use embra::Effects;

use crate::boundary::{Status, read_argument, run_guarded};
use crate::host_files::{Files, HostFiles};
use crate::state::{register_manager, unregister_manager};
use crate::types::Manager;

/// Creates a manager that loads files from the directory `folder`, and writes its id to `manager`.
/// Returns `INVALID` if there are already 256 managers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_create(folder: *const c_char, manager: *mut Manager) -> Status {
    run_guarded(|| {
        let source = embra::Directory::new(read_argument!(get_str(folder)));
        read_argument!(get_output(manager)).write(register_manager(Effects::with_source(source))?);
        Ok(())
    })
}

/// Creates a manager that loads files through the callbacks in `files`, and writes its id to
/// `manager`. The struct is copied, and its user data must outlive the manager. Returns `INVALID`
/// if `read` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_create_with_files(
    files: *const Files,
    manager: *mut Manager,
) -> Status {
    run_guarded(|| {
        let source = HostFiles::new(*read_argument!(get_reference(files)))?;
        read_argument!(get_output(manager)).write(register_manager(Effects::with_source(source))?);
        Ok(())
    })
}

/// Creates a manager that reads no files, and writes its id to `manager`. Before and after each update, the
/// host answers `embra_take_requests`. Returns `INVALID` if there are already 256 managers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_create_with_host_loader(manager: *mut Manager) -> Status {
    run_guarded(|| {
        read_argument!(get_output(manager)).write(register_manager(Effects::with_host_loader())?);
        Ok(())
    })
}

/// Destroys `manager` with its skins and snapshots, and invalidates every pointer that it has
/// returned. No file callback is called after this function returns. Returns `STALE` if it was
/// already destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_destroy(manager: Manager) -> Status {
    run_guarded(|| unregister_manager(manager))
}
