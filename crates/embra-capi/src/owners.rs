//! Owners, which represent game objects, and attaching instances to them.

use std::ffi::c_char;

use crate::boundary::{Status, merge_results, read_argument, write_array};
use crate::element_types::SocketInfo;
use crate::instance_status::check_alive;
use crate::name_ids::LabelId;
use crate::state::{ManagerState, check_condition, with_effects, with_state};
use crate::types::{Handle, Manager, Owner, Pose};

/// Adds an owner at `pose`, and writes its id to `owner`. If the pose is null, attached instances
/// wait until the owner is first moved. Returns `INVALID` if the pose is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_add_owner(
    manager: Manager,
    pose: *const Pose,
    owner: *mut Owner,
) -> Status {
    with_effects(manager, |fx| {
        let output = read_argument!(get_output(owner));
        let key = if pose.is_null() {
            fx.add_owner(&[])
        } else {
            fx.add_owner_at(embra::Pose::from(*read_argument!(get_reference(pose))).checked()?)
        };
        output.write(key.into());
        Ok(())
    })
}

/// Adds an owner that has `count` `sockets`, and writes its id to `owner`. Instances wait until their owner
/// and socket have a pose. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_add_owner_with_sockets(
    manager: Manager,
    sockets: *const *const c_char,
    count: u32,
    owner: *mut Owner,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(owner))
            .write(fx.add_owner(&read_argument!(get_strings(sockets, count))).into());
        Ok(())
    })
}

/// Like `embra_add_owner_with_sockets` with `count` `sockets`, but `embra_restore_snapshot` neither
/// removes nor moves the new `owner`, as for a widget of the UI. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_add_owner_outside_snapshots(
    manager: Manager,
    sockets: *const *const c_char,
    count: u32,
    owner: *mut Owner,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(owner)).write(
            fx.add_owner_outside_snapshots(&read_argument!(get_strings(sockets, count))).into(),
        );
        Ok(())
    })
}

/// Adds an owner that gains any socket that a play or a cue names, and writes its id to `owner`. This suits
/// a skeleton of which few joints are used: pose those of `embra_list_sockets`. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_add_owner_with_dynamic_sockets(
    manager: Manager,
    owner: *mut Owner,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(owner)).write(fx.add_open_owner().into());
        Ok(())
    })
}

/// Returns whether `owner` has not been removed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_has_owner(manager: Manager, owner: Owner) -> bool {
    check_condition(manager, &|fx| fx.has_owner(owner.to_key()))
}

/// Gets the `count` `sockets` of `owner`, in the order in which they were added. The array and
/// its strings are valid until the next call of this function. Returns `STALE` if the owner was removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_list_sockets(
    manager: Manager,
    owner: Owner,
    sockets: *mut *const SocketInfo,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        if !fx.has_owner(owner.to_key()) {
            return Err(embra::StaleHandle::Owner.into());
        }
        write_array!(
            sockets,
            count,
            outputs.sockets.fill(fx.sockets(owner.to_key()), |name, arena| SocketInfo {
                name: arena.store_string(&name)
            })
        )
    })
}

/// Removes `owner`. Each attached instance ends according to its `when_owner_ends`, and the owner's
/// running skills are cancelled. Returns `STALE` if the owner was removed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_remove_owner(manager: Manager, owner: Owner) -> Status {
    with_effects(manager, |fx| fx.remove_owner(owner.to_key()).result())
}

/// Moves each of `count` `owners` to its element of `poses` over the next update. Spawn positions
/// are interpolated along the path. Returns `STALE` if any owner was removed, and still moves the
/// others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_move_owners(
    manager: Manager,
    owners: *const Owner,
    poses: *const Pose,
    count: u32,
) -> Status {
    with_effects(manager, |fx| {
        let pairs = read_argument!(get_slice(owners, count))
            .iter()
            .zip(read_argument!(get_slice(poses, count)));
        merge_results(pairs.map(|(owner, &pose)| fx.move_owner(owner.to_key(), pose).result()))
    })
}

/// Moves `owner` to `pose` immediately, without spawning along the path. Returns `STALE` if the
/// owner was removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_teleport_owner(
    manager: Manager,
    owner: Owner,
    pose: *const Pose,
) -> Status {
    with_effects(manager, |fx| {
        fx.teleport_owner(owner.to_key(), *read_argument!(get_reference(pose))).result()
    })
}

/// Sets the pose of `socket` on each of `count` `owners` to its element of `poses`, relative to the
/// owner. Adds the socket if the owner lacks it. Returns `STALE` if any owner was removed, and
/// still sets the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_sockets(
    manager: Manager,
    socket: *const c_char,
    owners: *const Owner,
    poses: *const Pose,
    count: u32,
) -> Status {
    with_effects(manager, |fx| {
        let socket = read_argument!(get_str(socket));
        let pairs = read_argument!(get_slice(owners, count))
            .iter()
            .zip(read_argument!(get_slice(poses, count)));
        merge_results(
            pairs.map(|(owner, &pose)| fx.set_socket(owner.to_key(), socket, pose).result()),
        )
    })
}

/// Declares that `owner`, which has dynamic sockets, lacks `socket` until that is set. Cues then play at the
/// owner's origin with one warning, instead of waiting. Returns `STALE` if the owner was removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_mark_socket_missing(
    manager: Manager,
    owner: Owner,
    socket: *const c_char,
) -> Status {
    with_effects(manager, |fx| {
        fx.mark_socket_missing(owner.to_key(), read_argument!(get_str(socket))).result()
    })
}

/// Sets the `surface`, or 0 for none, that selects variants for the cues that hit `owner`, unless their cast
/// names one. A projectile uses the surface that its target has on arrival. Returns `STALE` if the owner was
/// removed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_owner_surface(
    manager: Manager,
    owner: Owner,
    surface: LabelId,
) -> Status {
    with_effects(manager, |fx| fx.set_owner_surface(owner.to_key(), surface.to_label()).result())
}

/// Shows every instance that is attached to `owner` if `is_visible`, and otherwise hides them.
/// Returns `STALE` if the owner was removed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_owner_visible(
    manager: Manager,
    owner: Owner,
    is_visible: bool,
) -> Status {
    with_effects(manager, |fx| fx.set_owner_visible(owner.to_key(), is_visible).result())
}

/// Sets the default view `mask` of the instances attached to `owner`, and of the cues that it
/// casts. Returns `STALE` if the owner was removed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_owner_mask(manager: Manager, owner: Owner, mask: u32) -> Status {
    with_effects(manager, |fx| fx.set_owner_mask(owner.to_key(), mask).result())
}

/// Pauses the current and later instances that are attached to `owner` if `is_paused`, as for a
/// hit-stop, and otherwise resumes them. Unscaled instances continue. Returns `STALE` if the owner
/// was removed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_pause_owner(manager: Manager, owner: Owner, is_paused: bool) -> Status {
    with_effects(manager, |fx| {
        let owner = owner.to_key();
        if is_paused { fx.pause_owner(owner) } else { fx.resume_owner(owner) }.result()
    })
}

/// Multiplies the time of the current and later instances that are attached to `owner` by `scale`.
/// Returns `STALE` if the owner was removed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_owner_time_scale(manager: Manager, owner: Owner, scale: f32) -> Status {
    with_effects(manager, |fx| fx.set_owner_time_scale(owner.to_key(), scale).result())
}

/// Attaches the instance `handle` to `socket` of `owner`, or to the owner's origin if `socket` is
/// null. If `stays_in_place`, the instance keeps its world pose. Otherwise it keeps its offset.
/// Returns `STALE` if the instance or the owner has ended, and `INVALID` if the socket is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_attach(
    manager: Manager,
    handle: Handle,
    owner: Owner,
    socket: *const c_char,
    stays_in_place: bool,
) -> Status {
    with_effects(manager, |fx| {
        let mode =
            if stays_in_place { embra::Attach::KeepWorld } else { embra::Attach::KeepOffset };
        fx.attach(handle.to_key(), owner.to_key(), read_argument!(get_optional_str(socket)), mode)
            .result()
    })
}

/// Like `embra_attach`, but moves the instance `handle` onto `socket` of `owner`: the position and rotation
/// of its offset are reset. Returns `STALE` if the instance or the owner has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_snap_to_owner(
    manager: Manager,
    handle: Handle,
    owner: Owner,
    socket: *const c_char,
) -> Status {
    with_effects(manager, |fx| {
        let socket = read_argument!(get_optional_str(socket));
        fx.attach(handle.to_key(), owner.to_key(), socket, embra::Attach::Snap).result()
    })
}

/// Writes to `owner` the owner that the instance `handle` is attached to, or a null id if it has none.
/// Returns `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_owner(
    manager: Manager,
    handle: Handle,
    owner: *mut Owner,
) -> Status {
    with_effects(manager, |fx| {
        check_alive(fx, handle)?;
        read_argument!(get_output(owner)).write(fx.get_owner(handle.to_key()).into());
        Ok(())
    })
}

/// Detaches the instance `handle` from its owner. The instance keeps its world pose. Returns
/// `STALE` if the instance has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_detach(manager: Manager, handle: Handle) -> Status {
    with_effects(manager, |fx| fx.detach(handle.to_key()).result())
}

/// Binds the vector parameter `param` of the instance `handle` to the world position of `socket` of
/// `owner`, or of the owner if `socket` is null. Returns `STALE` if the instance or the owner has
/// ended, and `INVALID` if a name is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_bind(
    manager: Manager,
    handle: Handle,
    param: *const c_char,
    owner: Owner,
    socket: *const c_char,
) -> Status {
    with_effects(manager, |fx| {
        fx.bind(
            handle.to_key(),
            read_argument!(get_str(param)),
            owner.to_key(),
            read_argument!(get_optional_str(socket)),
        )
        .result()
    })
}
