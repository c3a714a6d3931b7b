//! Compiling source files that the host supplies as bytes.
#![cfg_attr(not(feature = "compiler"), expect(unused, reason = "only the errors remain"))]

use std::ffi::c_char;
use std::io::{self, ErrorKind};

use crate::boundary::{Status, read_argument, require_compiler, run_guarded, write_array};
#[cfg(feature = "compiler")]
use crate::compilation::{COMPILATIONS, Compilation};
use crate::element_types::FileRequest;
use crate::state::with_effects;
use crate::types::{Effect, Manager, PendingEffect};

/// Begins to compile the effect file at `path`, and writes the id to `pending`. A pending effect belongs to
/// no manager, and does no I/O. With `lists_directories`, it also requests directory listings, so that paths
/// are case-insensitive. Returns `INVALID` if the path is invalid, or the build has no compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_create_pending_effect(
    path: *const c_char,
    lists_directories: bool,
    pending: *mut PendingEffect,
) -> Status {
    run_guarded(|| {
        require_compiler! {
            let output = read_argument!(get_output(pending));
            output.write(Compilation::register(read_argument!(get_str(path)), lists_directories)?);
            Ok(())
        }
    })
}

/// Frees `pending`. A manager that has been given the effect keeps it. Returns `INVALID` if the id is
/// unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_destroy_pending_effect(pending: PendingEffect) -> Status {
    run_guarded(|| require_compiler!(COMPILATIONS.remove(pending.bits)))
}

/// Gets the `count` new `requests` of `pending`. Each is returned once, and can be answered at any time.
/// The array and its strings are valid until the next call of this function for `pending`. Returns
/// `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_take_file_requests(
    pending: PendingEffect,
    requests: *mut *const FileRequest,
    count: *mut u32,
) -> Status {
    run_guarded(|| {
        require_compiler! {
            COMPILATIONS.with_lock(pending.bits, |compilation| {
                write_array!(requests, count, compilation.take_requests())
            })
        }
    })
}

/// Copies `byte_count` `bytes` to `pending` as the requested file at `path`. This can add requests. The
/// answer to the last request compiles the effect, on the calling thread. A path that is not outstanding is
/// ignored. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_supply_file(
    pending: PendingEffect,
    path: *const c_char,
    bytes: *const u8,
    byte_count: u32,
) -> Status {
    run_guarded(|| {
        require_compiler! {
            let path = read_argument!(get_str(path));
            let bytes = read_argument!(get_slice(bytes, byte_count)).to_vec();
            COMPILATIONS.with_lock(pending.bits, |compilation| compilation.supply_file(path, Ok(bytes)))
        }
    })
}

/// Like `embra_supply_file`, but tells `pending` that the file at `path` cannot be read. `message` is the
/// cause, or null if the file does not exist. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_supply_file_error(
    pending: PendingEffect,
    path: *const c_char,
    message: *const c_char,
) -> Status {
    run_guarded(|| {
        require_compiler! {
            let path = read_argument!(get_str(path));
            let error = match read_argument!(get_optional_str(message)) {
                "" => ErrorKind::NotFound.into(),
                message => io::Error::other(message),
            };
            COMPILATIONS.with_lock(pending.bits, |compilation| compilation.supply_file(path, Err(error)))
        }
    })
}

/// Like `embra_supply_file`, but gives `pending` the `count` entry `names` of the requested `directory`.
/// Pass no names if the directory cannot be listed. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_supply_listing(
    pending: PendingEffect,
    directory: *const c_char,
    names: *const *const c_char,
    count: u32,
) -> Status {
    run_guarded(|| {
        require_compiler! {
            let directory = read_argument!(get_str(directory));
            let names = read_argument!(get_strings(names, count));
            let names = names.into_iter().map(String::from).collect();
            COMPILATIONS.with_lock(pending.bits, |compilation| compilation.supply_listing(directory, names))
        }
    })
}

/// Returns whether `pending` has been compiled, with or without an error.
#[unsafe(no_mangle)]
pub extern "C" fn embra_is_compiled(pending: PendingEffect) -> bool {
    run_guarded(|| require_compiler!(Compilation::get_result(pending).map(drop))) == Status::Ok
}

/// Answers the request for `effect` with the result of `pending`, or reloads the effect. A compile error
/// is passed to the manager, which raises an event. Returns `INVALID` if `pending` is not compiled yet, or
/// the effect is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_provide_effect(
    manager: Manager,
    effect: Effect,
    pending: PendingEffect,
) -> Status {
    with_effects(manager, |fx| {
        require_compiler! {
            fx.provide(effect.to_id(), Compilation::get_result(pending)?).result()
        }
    })
}

/// Adds the compiled effect of `pending` under `name`, or reloads the effect that has this name, and writes
/// its id to `effect`. The effect stays loaded until `embra_unload`. Returns `FILE` for a compile error, and
/// `INVALID` if `pending` is not compiled yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_add_effect(
    manager: Manager,
    name: *const c_char,
    pending: PendingEffect,
    effect: *mut Effect,
) -> Status {
    with_effects(manager, |fx| {
        require_compiler! {
            let output = read_argument!(get_output(effect));
            let compiled = Compilation::get_result(pending)??;
            output.write(fx.add(read_argument!(get_str(name)), compiled)?.into());
            Ok(())
        }
    })
}
