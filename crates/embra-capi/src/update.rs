//! Updating a manager, as a whole or by update group.

use std::ffi::c_char;

use crate::boundary::{Status, read_argument};
use crate::draw_types::View;
use crate::state::{ManagerState, with_effects, with_state};
use crate::types::{Camera, Handle, Manager};

/// Replaces `cameras` with those of `views`, and returns them.
fn convert_views<'a>(views: &[View], cameras: &'a mut Vec<embra::Camera>) -> &'a [embra::Camera] {
    cameras.clear();
    cameras.extend(views.iter().map(|view| view.to_camera()));
    cameras
}

/// Advances the simulation by `seconds`, and generates the draw data. The `count` `cameras` determine
/// culling and levels of detail. With no cameras, everything is drawn in full detail. Returns `INVALID`
/// if `seconds` is negative or not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_update(
    manager: Manager,
    seconds: f32,
    cameras: *const Camera,
    count: u32,
) -> Status {
    with_state(manager, |state| {
        let cameras = read_argument!(get_slice(cameras, count));
        state.cameras.clear();
        state.cameras.extend(cameras.iter().map(|&camera| embra::Camera::from(camera)));
        state.fx.update(seconds, &state.cameras).result()
    })
}

/// Like `embra_update`, but with the camera and the mask of each of `count` `views`. A view does not
/// affect the culling or the level of detail of an instance that its mask excludes. Returns `INVALID` if
/// `seconds` is negative or not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_update_views(
    manager: Manager,
    seconds: f32,
    views: *const View,
    count: u32,
) -> Status {
    with_state(manager, |ManagerState { fx, cameras, .. }| {
        fx.update(seconds, convert_views(read_argument!(get_slice(views, count)), cameras)).result()
    })
}

/// Sets the `count` `views` that the host renders shadow maps from, until the next call or restore. An
/// effect with opaque or cutout meshes is then not culled where one of them sees it. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_shadow_views(
    manager: Manager,
    views: *const View,
    count: u32,
) -> Status {
    with_state(manager, |ManagerState { fx, cameras, .. }| {
        fx.set_shadow_cameras(convert_views(read_argument!(get_slice(views, count)), cameras));
        Ok(())
    })
}

/// Begins a frame of `seconds` whose update groups are stepped separately. End it with
/// `embra_finish_update`. Returns `INVALID` if a frame is in progress.
#[unsafe(no_mangle)]
pub extern "C" fn embra_begin_update(manager: Manager, seconds: f32) -> Status {
    with_effects(manager, |fx| fx.begin_update(seconds).result())
}

/// Steps the update group `group`, after any group of a lower order that this frame has not stepped. The
/// `count` `views` determine culling. Returns `INVALID` if the group is unknown, or outside a frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_update_group(
    manager: Manager,
    group: *const c_char,
    views: *const View,
    count: u32,
) -> Status {
    with_state(manager, |ManagerState { fx, cameras, .. }| {
        let cameras = convert_views(read_argument!(get_slice(views, count)), cameras);
        fx.update_group(read_argument!(get_str(group)), cameras).result()
    })
}

/// Steps the remaining update groups, and ends the frame. The `count` `views` determine culling. Returns
/// `INVALID` unless `embra_begin_update` has begun a frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_finish_update(
    manager: Manager,
    views: *const View,
    count: u32,
) -> Status {
    with_state(manager, |ManagerState { fx, cameras, .. }| {
        fx.finish_update(convert_views(read_argument!(get_slice(views, count)), cameras)).result()
    })
}

/// Adds the update group `group`, or changes its `order`. Groups are stepped in ascending order, and the
/// group `default` has order 0. Returns `INVALID` if there are already 256 groups.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_add_group(
    manager: Manager,
    group: *const c_char,
    order: i32,
) -> Status {
    with_effects(manager, |fx| fx.add_group(read_argument!(get_str(group)), order).result())
}

/// Like `embra_add_group` with `group` and `order`, for a group that snapshots and replays leave
/// out, such as that of the UI. Its instances keep playing through a restore, and a resimulation
/// does not step them again. Returns `INVALID` if there are already 256 groups.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_add_group_outside_snapshots(
    manager: Manager,
    group: *const c_char,
    order: i32,
) -> Status {
    with_effects(manager, |fx| {
        fx.add_group_outside_snapshots(read_argument!(get_str(group)), order).result()
    })
}

/// Moves the instance `handle` to the update group `group`. Returns `STALE` if the instance has ended, and
/// `INVALID` if the group is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_group(
    manager: Manager,
    handle: Handle,
    group: *const c_char,
) -> Status {
    with_effects(manager, |fx| {
        fx.set_group(handle.to_key(), read_argument!(get_str(group))).result()
    })
}
