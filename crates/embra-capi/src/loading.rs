//! Loading and unloading effects, cue files and packs.

use std::ffi::c_char;

use crate::boundary::{Status, read_argument};
use crate::settings::Budget;
use crate::state::{check_condition, with_effects};
use crate::types::{Effect, Manager};

/// Loads the effect at `path`, or a built-in effect such as `builtin:fire`, blocks until it is
/// ready, and writes its id to `effect`. The effect stays loaded until `embra_unload`. Returns
/// `FILE` if a file is missing or invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_load(
    manager: Manager,
    path: *const c_char,
    effect: *mut Effect,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(effect)).write(fx.load(read_argument!(get_str(path)))?.into());
        Ok(())
    })
}

/// Starts loading the effect at `path` in the background, and writes its id to `effect`. The effect
/// can be played immediately, and stays loaded until `embra_unload`. An event reports the result of
/// the load. Returns `INVALID` if the path is invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_preload(
    manager: Manager,
    path: *const c_char,
    effect: *mut Effect,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(effect)).write(fx.preload(read_argument!(get_str(path)))?.into());
        Ok(())
    })
}

/// Reads the cue file at `path`, and starts loading its effects in the background. Returns `FILE`
/// if the file is missing or invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_load_cues(manager: Manager, path: *const c_char) -> Status {
    with_effects(manager, |fx| fx.load_cues(read_argument!(get_str(path))))
}

/// Removes the cues and skills of the file at `path`. The file's effects are freed once they are
/// unused, unless another call has also loaded them. Returns `INVALID` if the file is not loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_unload_cues(manager: Manager, path: *const c_char) -> Status {
    with_effects(manager, |fx| fx.unload_cues(read_argument!(get_str(path))).result())
}

/// Reads the pack at `path`, which `embra cook` wrote, and loads all its effects and cue files.
/// They stay loaded until `embra_unload_pack`, and take precedence over source files and earlier
/// packs. Returns `FILE` if the pack is missing, damaged or from another release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_load_pack(manager: Manager, path: *const c_char) -> Status {
    with_effects(manager, |fx| fx.load_pack(read_argument!(get_str(path))))
}

/// Like `embra_load_pack`, but copies the pack from `byte_count` `bytes`. `name` identifies the
/// pack to `embra_unload_pack`. Returns `FILE` if the pack is damaged or from another release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_load_pack_from_memory(
    manager: Manager,
    name: *const c_char,
    bytes: *const u8,
    byte_count: u32,
) -> Status {
    with_effects(manager, |fx| {
        let name = read_argument!(get_str(name));
        let pack = embra::Pack::from_bytes(read_argument!(get_slice(bytes, byte_count)).to_vec())?;
        fx.add_pack(name, &pack)
    })
}

/// Removes the pack with this path or `name`, and immediately ends the instances of the effects
/// that no other loaded pack has. Returns `INVALID` if no such pack is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_unload_pack(manager: Manager, name: *const c_char) -> Status {
    with_effects(manager, |fx| fx.unload_pack(read_argument!(get_str(name))).result())
}

/// Blocks until all background loads have completed. Returns `FILE` if any has failed since the
/// last call.
#[unsafe(no_mangle)]
pub extern "C" fn embra_finish_loading(manager: Manager) -> Status {
    with_effects(manager, |fx| fx.finish_loading().result())
}

/// Returns whether any effect is loading.
#[unsafe(no_mangle)]
pub extern "C" fn embra_is_loading(manager: Manager) -> bool {
    check_condition(manager, &|fx| fx.is_loading())
}

/// Keeps `effect` loaded, and preallocates storage for `instances` instances. A count of 0 allows
/// that storage to be freed. Returns `INVALID` if the effect is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_reserve(manager: Manager, effect: Effect, instances: u32) -> Status {
    with_effects(manager, |fx| fx.reserve(effect.to_id(), instances as usize).result())
}

/// Ends every instance of `effect` immediately, and frees the effect. Playing the effect again
/// reloads it. Returns `INVALID` if the effect is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_unload(manager: Manager, effect: Effect) -> Status {
    with_effects(manager, |fx| fx.unload(effect.to_id()).result())
}

/// Sets the `budget` that the instances of `effect` share. Returns `INVALID` if the effect is
/// unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_budget(manager: Manager, effect: Effect, budget: Budget) -> Status {
    with_effects(manager, |fx| fx.set_budget(effect.to_id(), budget.into()).result())
}
