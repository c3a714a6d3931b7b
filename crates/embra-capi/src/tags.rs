//! Commands that apply to every instance with a tag.

use std::ffi::c_char;

use crate::boundary::{Status, read_argument};
use crate::settings::Budget;
use crate::state::with_effects;
use crate::types::{Handle, Manager};

/// Adds `tag` to the instance `handle` if `has_tag` is true, and otherwise removes the tag. Returns
/// `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_tag(
    manager: Manager,
    handle: Handle,
    tag: *const c_char,
    has_tag: bool,
) -> Status {
    with_effects(manager, |fx| {
        fx.set_tag(handle.to_key(), read_argument!(get_str(tag)), has_tag).result()
    })
}

/// Stops every instance with `tag` from spawning. Returns `OK` even if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_stop_tagged(manager: Manager, tag: *const c_char) -> Status {
    with_effects(manager, |fx| fx.tagged(read_argument!(get_str(tag))).stop().result())
}

/// Fades out every instance with `tag` over `seconds`. Returns `OK` even if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_fade_out_tagged(
    manager: Manager,
    tag: *const c_char,
    seconds: f32,
) -> Status {
    with_effects(manager, |fx| fx.tagged(read_argument!(get_str(tag))).fade_out(seconds).result())
}

/// Removes every instance with `tag` immediately. Returns `OK` even if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_kill_tagged(manager: Manager, tag: *const c_char) -> Status {
    with_effects(manager, |fx| fx.tagged(read_argument!(get_str(tag))).kill().result())
}

/// Pauses every current and future instance with `tag` if `is_paused`, and otherwise resumes them.
/// Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_pause_tagged(
    manager: Manager,
    tag: *const c_char,
    is_paused: bool,
) -> Status {
    with_effects(manager, |fx| {
        let tagged = fx.tagged(read_argument!(get_str(tag)));
        if is_paused { tagged.pause() } else { tagged.resume() }.result()
    })
}

/// Hides every current and future instance with `tag` if `is_hidden`, and otherwise shows them.
/// Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_hide_tagged(
    manager: Manager,
    tag: *const c_char,
    is_hidden: bool,
) -> Status {
    with_effects(manager, |fx| {
        let tagged = fx.tagged(read_argument!(get_str(tag)));
        if is_hidden { tagged.hide() } else { tagged.show() }.result()
    })
}

/// Multiplies the alpha of every current and future instance with `tag` by `opacity`, from 0 to 1.
/// Returns `INVALID` if that is negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_dim_tagged(
    manager: Manager,
    tag: *const c_char,
    opacity: f32,
) -> Status {
    with_effects(manager, |fx| fx.tagged(read_argument!(get_str(tag))).dim(opacity).result())
}

/// Multiplies the time of every current and future instance with `tag` by `scale`. Returns
/// `INVALID` if that is negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_tagged_time_scale(
    manager: Manager,
    tag: *const c_char,
    scale: f32,
) -> Status {
    with_effects(manager, |fx| {
        fx.tagged(read_argument!(get_str(tag))).set_time_scale(scale).result()
    })
}

/// Sets the `budget` that the current and future instances with `tag` share. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_tagged_budget(
    manager: Manager,
    tag: *const c_char,
    budget: Budget,
) -> Status {
    with_effects(manager, |fx| {
        fx.tagged(read_argument!(get_str(tag))).set_budget(budget.into()).result()
    })
}
