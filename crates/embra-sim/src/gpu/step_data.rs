//! The data of one step: what the CPU uploads, and what it reads back.

use bytemuck::{Pod, Zeroable};
use embra_asset::layout::uniform;
use embra_kernel::Rows;

use crate::Bounds;
use crate::events::EventSource;

/// The inputs of one simulation step.
#[non_exhaustive]
pub struct StepInputs<'a> {
    /// The number of steps of this simulation before this one.
    pub serial: u64,
    /// The uniforms of the emitters' programs.
    pub uniforms: [u32; uniform::COUNT],
    /// The step length that the probe program uses for its rays.
    pub look_ahead_seconds: f32,
    /// Whether live particles are updated. If not, they are only removed, compacted and drawn.
    pub updates_particles: bool,
    /// Whether the step writes draw data.
    pub writes_draw_data: bool,
    /// The maximum of the instances' scaled step lengths and of the spawn batches' ages.
    pub max_step_seconds: f32,
    /// The row of each instance, indexed by slot.
    pub rows: &'a Rows,
    /// A bit set of the slots whose particles are removed. Empty if there are none.
    pub killed_slots: &'a [u32],
    /// Indexed by slot. Empty if no emitter on the GPU has events.
    pub event_sources: &'a [EventSource],
    /// Indexed by emitter.
    pub emitters: &'a [EmitterStepInputs],
}

/// The inputs of one step that differ between emitters.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct EmitterStepInputs {
    /// The scheduled spawns. Empty for a sub-emitter, whose spawns the GPU schedules.
    pub spawn_batches: Vec<GpuSpawnBatch>,
    /// Indexed by slot. For a sub-emitter, the factor on its spawn counts. For another ribbon emitter,
    /// 1 if the ribbon's head is attached to the emitter, and otherwise 0.
    pub slot_values: Vec<f32>,
    /// For a sub-emitter, the particle count at which it stops spawning.
    pub max_particles: Option<u32>,
}

/// Evenly timed spawns of one instance.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct GpuSpawnBatch {
    /// The number of spawns in the pool's preceding batches. The back end sets this field.
    pub first_spawn: u32,
    /// The number of spawns.
    pub count: u32,
    /// If the back end splits the batch between pools, the number of spawns in the preceding parts.
    pub skipped_count: u32,
    /// The number of spawns in all parts of a split batch.
    pub total_count: u32,
    /// The slot of the instance.
    pub slot: u32,
    /// The random key of the first spawn. Each later key is greater by [`SPAWN_KEY_INCREMENT`](super::SPAWN_KEY_INCREMENT).
    pub key: u32,
    /// The seconds from the first spawn to the end of the step.
    pub age: f32,
    /// The seconds between consecutive spawns.
    pub interval: f32,
    /// The reciprocal of the instance's step length.
    pub inverse_step: f32,
    /// The time of the first spawn within the emitter's cycle.
    pub cycle_time: f32,
    /// The length of the emitter's cycle.
    pub cycle_duration: f32,
    /// 1 if the spawns continue into later cycles, and otherwise 0.
    pub is_looping: u32,
    /// The index of the first spawn within its burst or stream.
    pub sequence_index: u32,
    /// The id of the first of the ribbon strands that the spawns alternate between.
    pub base_strand: u32,
    /// The strand of the first spawn, relative to `base_strand`.
    pub strand_offset: u32,
    /// For a sub-emitter, the index of the parent's event record that caused the batch.
    pub parent_event: u32,
    /// The number of spawns that expire within the step, and so do not count against `max_particles`.
    pub expired_count: u32,
}

/// The state of a simulation's GPU emitters after a step.
#[derive(Clone)]
pub struct StepReadback {
    /// The [serial](StepInputs::serial) of the step.
    pub serial: u64,
    /// Indexed by emitter.
    pub emitters: Vec<EmitterReadback>,
}

/// The state of one emitter after a step.
#[derive(Clone)]
pub struct EmitterReadback {
    /// The particle count of each slot. A slot past the end has no particles.
    pub particle_counts: Vec<u32>,
    /// The bounds of the draw data.
    pub bounds: Bounds,
    /// The spawns that parent events have requested since the previous readback.
    pub requested_spawns: u64,
    /// The spawns that were dropped for lack of capacity since the previous readback.
    pub dropped_spawns: u64,
}
