//! The buffer layouts that the CPU and the kernels share. Sizes and offsets are in 32-bit words.
//!
//! | Buffer | Contents |
//! |---|---|
//! | State | Two buffers of particles, each stored column by column. A step reads one and writes the other. |
//! | Records | The draw records, renderer by renderer and stream by stream. |
//! | Metadata | The [`header`]. A dead bit for each particle of each state buffer. The death count of each block of each state buffer. The destination offset of each block. |
//! | Instance counts | Each slot's particle count, and then each slot's spawns admitted in this step. |
//! | Step scratch | The count of each event kind. The event records. The spawn count of each block of batches. The spawn batches. |
//!
//! For a small pool, each is a range of a [shared block](super::allocator).

use embra_asset::layout::event_record;
use embra_sim::gpu::GpuSpawnBatch;

/// The invocations in a workgroup, and so the items in a block.
pub(super) const WORKGROUP_SIZE: u32 = 256;
/// The items that one workgroup sorts.
pub(super) const SORT_TILE_SIZE: u32 = 8 * WORKGROUP_SIZE;
/// The size of the uniform bindings for the constants and for the steps' parameters, which is wgpu's default limit.
pub(super) const UNIFORM_BINDING_BYTES: u64 = 1 << 16;
/// The distance between the parameters of two steps.
pub(super) const STEP_PARAMS_BYTES: u64 = 512;
pub(super) const MAX_POOLS_PER_DISPATCH: u64 = UNIFORM_BINDING_BYTES / STEP_PARAMS_BYTES;
/// An absent offset, index or limit.
pub(super) const NONE: u32 = u32::MAX;
/// The number of event counters at the start of the step scratch buffer.
pub(super) const MAX_EVENT_KINDS: u32 = 8;
/// An event record is an event's outputs, without the final flag.
pub(super) const EVENT_WORDS: u32 = event_record::IS_ABSENT as u32;
pub(super) const BATCH_WORDS: u32 = size_of::<GpuSpawnBatch>() as u32 / 4;
pub(super) const RECORD_WORDS: u32 = 8;
/// The size of an item in `ribbons/items.wgsl`.
pub(super) const RIBBON_ITEM_WORDS: u32 = 5;

/// The start of a pool's metadata buffer. Each step clears the words after `SURVIVOR_COUNT`.
pub(super) mod header {
    /// The length of each of the two state buffers, including particles that have just died.
    pub(crate) const LENGTHS: u32 = 0;
    pub(crate) const SURVIVOR_COUNT: u32 = 2;
    /// The spawns of the step's batches, before `max_particles` is applied.
    pub(crate) const REQUESTED_SPAWNS: u32 = 3;
    /// The spawns of the step's batches, after `max_particles` is applied.
    pub(crate) const ADMITTED_SPAWNS: u32 = 4;
    /// The spawns that the pool had capacity for.
    pub(crate) const SPAWN_COUNT: u32 = 5;
    /// The child spawns that were skipped because they and their descendants expire within the step.
    pub(crate) const SKIPPED_SPAWNS: u32 = 6;
    /// The start of the [`bounds`](super::bounds).
    pub(crate) const BOUNDS: u32 = 8;
    /// The start of the arguments of each renderer's indirect draw.
    pub(crate) const DRAW_ARGUMENTS: u32 = 16;
    /// The arguments of one indirect draw, which start with the vertex count and the instance count.
    pub(crate) const DRAW_ARGUMENT_WORDS: u32 = 5;
    pub(crate) const WORDS: u32 =
        DRAW_ARGUMENTS + DRAW_ARGUMENT_WORDS * embra_asset::limits::RENDERERS as u32;
}

/// The bounds of the draw records. Each word is a maximum, encoded by `float_to_sort_key`.
pub(super) mod bounds {
    /// The maximum of each coordinate.
    pub(crate) const MAX: u32 = 0;
    /// The maximum of each negated coordinate.
    pub(crate) const NEGATED_MIN: u32 = 3;
    pub(crate) const MAX_SIZE: u32 = 6;
    pub(crate) const WORDS: u32 = 7;
}

/// Returns the offset of the first event record of `kind_index` in a step scratch buffer.
pub(super) fn get_events_offset(kind_index: u32, event_capacity: u32) -> u32 {
    MAX_EVENT_KINDS + kind_index * event_capacity * EVENT_WORDS
}
