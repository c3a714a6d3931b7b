//! Recording the last seconds of a manager, and playing them again, as for a kill-cam.

use crate::boundary::{Status, read_argument, run_guarded};
use crate::object_table::SharedTable;
use crate::state::with_effects;
use crate::types::{Manager, Replay, ReplayBuffer};

static BUFFERS: SharedTable<embra::ReplayBuffer> = SharedTable::new("buffer");
static REPLAYS: SharedTable<embra::Replay> = SharedTable::new("replay");

/// Creates a replay buffer that keeps the last `seconds`, and writes its id to `buffer`. It stores
/// what changes, and no particles. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_create_replay_buffer(
    seconds: f32,
    buffer: *mut ReplayBuffer,
) -> Status {
    run_guarded(|| {
        read_argument!(get_output(buffer))
            .write(ReplayBuffer { bits: BUFFERS.insert(embra::ReplayBuffer::new(seconds)) });
        Ok(())
    })
}

/// Frees `buffer`. Its replays stay valid. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_destroy_replay_buffer(buffer: ReplayBuffer) -> Status {
    run_guarded(|| BUFFERS.remove(buffer.bits))
}

/// Records in `buffer` what has changed in the manager. Call this after each update, including
/// those of a resimulation. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_capture_replay(manager: Manager, buffer: ReplayBuffer) -> Status {
    with_effects(manager, |fx| {
        BUFFERS.with_lock(buffer.bits, |buffer| {
            buffer.capture(fx);
            Ok(())
        })
    })
}

/// Creates a replay of the last `seconds` of `buffer`, and writes its id to `replay`. The buffer
/// can go on recording. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_create_replay(
    buffer: ReplayBuffer,
    seconds: f32,
    replay: *mut Replay,
) -> Status {
    run_guarded(|| {
        let output = read_argument!(get_output(replay));
        let new_replay = BUFFERS.with_lock(buffer.bits, |buffer| Ok(buffer.rewind(seconds)))?;
        output.write(Replay { bits: REPLAYS.insert(new_replay) });
        Ok(())
    })
}

/// Frees `replay`. Its instances are unaffected, so call `embra_stop_replay` first. Returns
/// `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_destroy_replay(replay: Replay) -> Status {
    run_guarded(|| REPLAYS.remove(replay.bits))
}

/// Gives every instance of `replay` the view `mask`, so that only the kill-cam's view shows it.
/// Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_replay_mask(replay: Replay, mask: u32) -> Status {
    run_guarded(|| {
        REPLAYS.with_lock(replay.bits, |replay| {
            replay.set_mask(mask);
            Ok(())
        })
    })
}

/// Multiplies the time of `replay` by `speed`, as for slow motion. A negative or NaN value counts
/// as 0. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_replay_speed(replay: Replay, speed: f32) -> Status {
    run_guarded(|| {
        REPLAYS.with_lock(replay.bits, |replay| {
            replay.set_speed(speed);
            Ok(())
        })
    })
}

/// Writes to `time` the moment that `replay` shows, in seconds from the last capture: negative, and 0 at the end. The
/// host shows its own objects as of that moment. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_replay_time(replay: Replay, time: *mut f64) -> Status {
    run_guarded(|| {
        REPLAYS.with_lock(replay.bits, |replay| {
            read_argument!(get_output(time)).write(replay.get_time());
            Ok(())
        })
    })
}

/// Returns whether `replay` has reached the last capture, or its id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_is_replay_finished(replay: Replay) -> bool {
    REPLAYS.with_lock(replay.bits, |replay| Ok(replay.is_finished())).unwrap_or(true)
}

/// Issues the commands of `replay` for the manager's next update, which must last `seconds`. Always
/// pass the same manager, which can be any that has loaded the recorded effects. The instances have
/// the tag `replay`, and are removed once the replay has finished. Returns `INVALID` if the id is
/// unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_advance_replay(manager: Manager, replay: Replay, seconds: f32) -> Status {
    with_effects(manager, |fx| {
        REPLAYS.with_lock(replay.bits, |replay| {
            replay.advance(fx, seconds);
            Ok(())
        })
    })
}

/// Removes the instances of `replay` from the manager immediately, and finishes the replay. Returns
/// `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_stop_replay(manager: Manager, replay: Replay) -> Status {
    with_effects(manager, |fx| {
        REPLAYS.with_lock(replay.bits, |replay| {
            replay.stop(fx);
            Ok(())
        })
    })
}
