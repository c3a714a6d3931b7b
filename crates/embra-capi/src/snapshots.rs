//! Saving and restoring the state of a manager, for rollback.

use crate::boundary::{Status, read_argument};
use crate::state::{ManagerState, check_condition, with_state};
use crate::types::{Manager, Snapshot};

/// Copies every instance, particle, owner and scope to a new snapshot, and writes its id to `snapshot`. The
/// snapshot lives until `embra_destroy_snapshot` or `embra_destroy`. Returns `INVALID` during a frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_create_snapshot(
    manager: Manager,
    snapshot: *mut Snapshot,
) -> Status {
    with_state(manager, |ManagerState { fx, snapshots, .. }| {
        read_argument!(get_output(snapshot))
            .write(Snapshot { bits: snapshots.insert(Box::new(fx.snapshot()?)) });
        Ok(())
    })
}

/// Replaces the contents of `snapshot` with the current state. This reuses the snapshot's memory, so it is
/// much faster than `embra_create_snapshot`. Returns `INVALID` during a frame, or if the id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_overwrite_snapshot(manager: Manager, snapshot: Snapshot) -> Status {
    with_state(manager, |ManagerState { fx, snapshots, .. }| {
        fx.snapshot_into(snapshots.get_mut("snapshot", snapshot.bits)?)
    })
}

/// Restores `snapshot`, which stays valid. The same calls then give the same handles, events and particles
/// as before. Settings and loaded effects are not restored. Returns `INVALID` during a frame, or if the id
/// is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_restore_snapshot(manager: Manager, snapshot: Snapshot) -> Status {
    with_state(manager, |ManagerState { fx, snapshots, .. }| {
        fx.restore(snapshots.get_mut("snapshot", snapshot.bits)?).result()
    })
}

/// Returns whether updates are repeating time that `embra_restore_snapshot` has undone. A restore
/// that undoes more than 1 s begins no resimulation.
#[unsafe(no_mangle)]
pub extern "C" fn embra_is_resimulating(manager: Manager) -> bool {
    check_condition(manager, &|fx| fx.is_resimulating())
}

/// Frees `snapshot`. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_destroy_snapshot(manager: Manager, snapshot: Snapshot) -> Status {
    with_state(manager, |state| state.snapshots.remove("snapshot", snapshot.bits).map(drop))
}
