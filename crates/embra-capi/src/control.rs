//! Commands that control one instance.

use std::ffi::c_char;

use crate::boundary::{Status, merge_results, read_argument};
use crate::state::with_effects;
use crate::types::{Handle, Manager, Pose, Vec3};

/// Stops the instance `handle` from spawning. The instance ends when its particles have died, or
/// after its `fade_out` time if it has one. Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_stop(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.stop(handle.to_key()).result())
}

/// Removes the instance `handle` and its particles immediately. With manual release, the handle
/// stays valid. Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_kill(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.kill(handle.to_key()).result())
}

/// Removes the instance and its particles immediately, and invalidates `handle` regardless of its
/// release mode. Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_release(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.release(handle.to_key()).result())
}

/// Starts the instance `handle` if it is inactive. Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_activate(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.activate(handle.to_key()).result())
}

/// Removes the particles of the instance `handle`, and plays it from age 0. Returns `STALE` if the
/// instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_restart(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.restart(handle.to_key()).result())
}

/// Stops the time of the instance `handle`. The instance is still drawn, and still follows its
/// owner. Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_pause(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.pause(handle.to_key()).result())
}

/// Resumes the instance `handle` after `embra_pause`. Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_resume(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.resume(handle.to_key()).result())
}

/// Stops drawing the instance `handle`. Its time keeps advancing. Returns `STALE` if the instance
/// has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_hide(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.hide(handle.to_key()).result())
}

/// Draws the instance `handle` again after `embra_hide`. Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_show(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.show(handle.to_key()).result())
}

/// Stops the instance `handle` from spawning, and fades it out over `seconds`. Returns `STALE` if
/// the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_fade_out(manager: Manager, handle: Handle, seconds: f32) -> Status {
    with_effects(manager, |fx| fx.fade_out(handle.to_key(), seconds).result())
}

/// Sets the instance `handle` to the state that it has at `age` seconds. Playback continues from
/// that age. Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_seek(manager: Manager, handle: Handle, age: f32) -> Status {
    with_effects(manager, |fx| fx.seek(handle.to_key(), age).result())
}

/// Resets the manager for a level change: ends every instance and scope, removes every owner and
/// force field, and resets the time scale and the state of every tag. Settings, budgets and loaded
/// effects are kept. Returns `OK`.
#[unsafe(no_mangle)]
pub extern "C" fn embra_release_all(manager: Manager) -> Status {
    with_effects(manager, |fx| {
        fx.release_all();
        Ok(())
    })
}

/// Moves each of `count` `handles` to its element of `poses` over the next update. Spawn positions
/// are interpolated along the path. Returns `STALE` if any instance has ended, and still moves the
/// others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_move(
    manager: Manager,
    handles: *const Handle,
    poses: *const Pose,
    count: u32,
) -> Status {
    with_effects(manager, |fx| {
        let pairs = read_argument!(get_slice(handles, count))
            .iter()
            .zip(read_argument!(get_slice(poses, count)));
        merge_results(pairs.map(|(handle, &pose)| fx.move_to(handle.to_key(), pose).result()))
    })
}

/// Moves the instance `handle` to `pose` immediately, without spawning along the path. Returns
/// `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_teleport(
    manager: Manager,
    handle: Handle,
    pose: *const Pose,
) -> Status {
    with_effects(manager, |fx| {
        fx.teleport(handle.to_key(), *read_argument!(get_reference(pose))).result()
    })
}

/// Sets the aim `point` that the instance `handle` faces or stretches to, in world space. Returns
/// `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_aim(manager: Manager, handle: Handle, point: Vec3) -> Status {
    with_effects(manager, |fx| fx.aim(handle.to_key(), point).result())
}

/// Triggers the manual sub-emitter `emitter` of the instance `handle`, from each live particle of
/// its parent. Returns `STALE` if the instance has ended, and `INVALID` unless the `parent.on` of
/// the emitter is `call`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_fire(
    manager: Manager,
    handle: Handle,
    emitter: *const c_char,
) -> Status {
    with_effects(manager, |fx| fx.fire(handle.to_key(), read_argument!(get_str(emitter))).result())
}

/// Fixes the level of detail of the instance `handle` at `level`, clamped to the last level. With a negative
/// level, the camera distance selects it again. Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_force_lod(manager: Manager, handle: Handle, level: i32) -> Status {
    let level = (level >= 0).then(|| level.try_into().unwrap_or(u8::MAX));
    with_effects(manager, |fx| fx.force_lod(handle.to_key(), level).result())
}
