//! Network records, from which another process shows the same instances.

use embra::PlayRecord;
use embra_asset::pack::decode_postcard;

use crate::arena::Arena;
use crate::boundary::{Status, create_argument_error, read_argument, write_array};
use crate::element_types::Record;
use crate::play::write_handles;
use crate::state::{ManagerState, with_effects, with_state};
use crate::types::{Handle, Manager, Owner};

fn encode_record(record: PlayRecord, arena: &mut Arena) -> Record {
    let bytes = postcard::to_vec(&record).expect("a record is plain data");
    Record { id: record.id, bytes: arena.store_slice(&bytes), byte_count: bytes.len() as u32 }
}

/// Writes the current state of the instance `handle` to `record`, whose bytes are valid until the
/// next call of this function or of `embra_list_records`. An instance whose owner has no network id
/// is recorded at its world pose. Returns `STALE` if the instance has ended, and `INVALID` for a
/// projectile, whose cues have the records.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_record(
    manager: Manager,
    handle: Handle,
    record: *mut Record,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        read_argument!(get_output(record))
            .write(outputs.records.fill([fx.record(handle.to_key())?], encode_record)[0]);
        Ok(())
    })
}

/// Gets the `count` `records` of all instances that snapshots include, as for a player who joins
/// late. The array and its bytes are valid until the next call of this function or of
/// `embra_get_record`. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_list_records(
    manager: Manager,
    records: *mut *const Record,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        write_array!(records, count, outputs.records.fill(fx.record_all(), encode_record))
    })
}

/// Plays the record in `byte_count` `bytes` at the age that follows from `embra_get_time`, and
/// writes the instance to `handle`, which may be null. A later record of the same instance updates
/// or stops it, and a duplicate or an earlier record plays nothing. Returns `INVALID` if the bytes
/// are damaged, or the effect, cue or network id is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_apply_record(
    manager: Manager,
    bytes: *const u8,
    byte_count: u32,
    handle: *mut Handle,
) -> Status {
    with_effects(manager, |fx| {
        let record: PlayRecord = decode_postcard(read_argument!(get_slice(bytes, byte_count)))
            .map_err(|error| create_argument_error(format!("`bytes` is not a record: {error}")))?;
        // SAFETY: the caller guarantees that `handle` is null or points to one handle.
        unsafe { write_handles(handle, 1, std::iter::once_with(|| fx.apply(&record))) }
    })
}

/// Writes to `time` the clock of records and replays: the sum of the steps in seconds, each
/// multiplied by the global time scale. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_time(manager: Manager, time: *mut f64) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(time)).write(fx.time());
        Ok(())
    })
}

/// Sets the clock of records to `time`, for example to the server's time. Running instances are
/// unaffected. Returns `INVALID` if the value is not finite.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_time(manager: Manager, time: f64) -> Status {
    with_effects(manager, |fx| fx.set_time(time).result())
}

/// Sets the `id` by which records refer to `owner`. Any other owner loses that id. Returns `STALE`
/// if the owner was removed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_network_id(manager: Manager, owner: Owner, id: u64) -> Status {
    with_effects(manager, |fx| fx.set_network_id(owner.to_key(), id).result())
}

/// Makes the ids of later records follow from `peer_id`, which must differ between the processes
/// that create records. By default they follow from a random number. Returns `OK`.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_peer_id(manager: Manager, peer_id: u64) -> Status {
    with_effects(manager, |fx| {
        fx.set_peer_id(peer_id);
        Ok(())
    })
}
