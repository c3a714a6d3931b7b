//! The traits of a GPU back end.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use embra_asset::{CompiledEmitter, Effect};

use super::fallback_reason::CpuFallbackReason;
use super::load_budget::LoadBudget;
use super::step_data::{StepInputs, StepReadback};
use crate::ParticleEvent;
use crate::batch::BatchId;

/// A GPU that can simulate particles. Dropping the device invalidates its [`ParticlePools`].
pub trait Device: Any + Send + Sync {
    /// Returns the reason why the device cannot run `emitter`, or `None` if it can.
    fn find_fallback_reason(&self, emitter: &CompiledEmitter) -> Option<CpuFallbackReason>;

    /// Returns false for a software adapter.
    fn is_hardware(&self) -> bool;

    /// Compiles the pipelines of each emitter of `effect` whose entry in `emitter_mask` is true. With
    /// `is_interpolated`, draw data is interpolated between fixed steps.
    fn prepare_effect(
        &self,
        effect: &Arc<Effect>,
        emitter_mask: &[bool],
        is_interpolated: bool,
    ) -> Arc<dyn PreparedEffect>;

    /// Starts or continues the work of [`prepare_effect`](Self::prepare_effect) within `budget`. Returns true once
    /// a call with the same arguments would compile nothing.
    fn poll_pipelines(
        &self,
        _effect: &Arc<Effect>,
        _emitter_mask: &[bool],
        _is_interpolated: bool,
        _budget: &mut LoadBudget,
    ) -> bool {
        true
    }

    /// Submits the work of all steps recorded so far.
    fn submit(&self);

    /// Processes the readbacks that have completed. Appends their particle events to `events`, each
    /// with its instance's [tag](crate::Simulation::set_tag). An error means that the device is lost.
    fn poll_readbacks(&self, events: &mut Vec<(u64, ParticleEvent)>) -> Result<(), String>;

    /// Like [`poll_readbacks`](Self::poll_readbacks), but first blocks until all submitted work has
    /// completed. The web has no blocking wait, so there the two are the same.
    fn wait_for_readbacks(&self, events: &mut Vec<(u64, ParticleEvent)>) -> Result<(), String>;
}

/// A subset of an effect's emitters, compiled for a device.
pub trait PreparedEffect: Send + Sync {
    /// Returns the `emitter_mask` that was passed to [`Device::prepare_effect`].
    fn get_emitter_mask(&self) -> &[bool];

    /// Creates empty pools for one simulation.
    fn create_pools(self: Arc<Self>) -> Box<dyn ParticlePools>;
}

/// The particles that one simulation stores on a device. An `emitter_index` is an index into the
/// effect's emitters.
pub trait ParticlePools: Any + Send + Sync {
    /// Records one step, which removes, updates and spawns particles and writes their draw data.
    fn record_step(&mut self, inputs: &StepInputs);

    /// Moves the particles of each slot that `slot_map` maps to a new slot into `destination`, before
    /// that simulation's step `destination_serial`. `particle_counts` has, for each emitter, the number
    /// of moved particles that the CPU knows of.
    fn migrate_particles(
        &mut self,
        destination: &mut dyn ParticlePools,
        destination_serial: u64,
        slot_map: &[Option<u32>],
        particle_counts: &[u32],
    );

    /// Adds `offsets[slot]` to the [anchored columns](super::list_anchored_columns) of each slot's particles.
    fn offset_particles(&mut self, offsets: &[[f32; 3]]);

    /// Discards the scene's camera matrices, which an origin shift has made stale.
    fn discard_scene(&mut self);

    /// Takes the latest readback, if one has completed since the last call.
    fn take_readback(&mut self) -> Option<StepReadback>;

    /// Returns true once the device has been lost or dropped, and the particles with it.
    fn is_lost(&self) -> bool;

    /// Returns whether the emitter may have draw data.
    fn has_draw_data(&self, emitter_index: usize) -> bool;

    /// Returns the size of the emitter's buffers.
    fn get_memory_usage(&self, emitter_index: usize) -> MemoryUsage;

    /// Frees the buffers that are far larger than their contents.
    fn trim_memory(&mut self);
}

/// The GPU memory of one emitter.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemoryUsage {
    /// The bytes allocated for particle state.
    pub state_bytes: usize,
    /// The bytes allocated for draw data.
    pub draw_bytes: usize,
}

/// An emitter's draw data in GPU memory. Only a renderer on the same device can draw it.
#[derive(Clone, Copy)]
pub struct GpuDrawData<'a> {
    /// The pools of the emitter's simulation.
    pub pools: &'a dyn ParticlePools,
    /// The batch's emitter, renderer and material.
    pub id: BatchId,
}

impl fmt::Debug for GpuDrawData<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("OnDevice").field("id", &self.id).finish_non_exhaustive()
    }
}
