//! The particles of one emitter in one shard.

use std::collections::VecDeque;
use std::sync::Arc;

use embra_asset::limits;
use wgpu::Buffer;

use super::allocator::Allocation;
use super::bind_groups::{BindGroupCache, StepGroup};
use super::buffers::BufferRange;
use super::context::ComputeContext;
use super::layout::{RECORD_WORDS, WORKGROUP_SIZE, header};
use super::params::PoolLayout;
use super::plan::EmitterRef;
use super::recorder::Recorder;

/// A step or a migration whose result has not been read back yet.
#[derive(Clone, Copy)]
pub(super) struct PendingStep {
    pub(super) serial: u64,
    /// The particles that the CPU knows the step to add.
    pub(super) added_count: u32,
    /// The step adds no particle beyond this pool length.
    pub(super) max_length: u32,
    pub(super) seconds: f32,
}

/// The buffers whose size depends on a pool's capacity. [`layout`](super::layout) describes them.
pub(super) struct ParticleBuffers {
    /// Addresses the state buffer that holds the current particles.
    pub(super) layout: PoolLayout,
    pub(super) state: Allocation,
    pub(super) records: Allocation,
    pub(super) metadata: Allocation,
    pub(super) step_group: Option<Arc<StepGroup>>,
}

impl ParticleBuffers {
    fn new(
        context: &ComputeContext,
        emitter: EmitterRef,
        layout: PoolLayout,
        recorder: &mut Recorder,
    ) -> Self {
        let capacity = u64::from(layout.capacity);
        let state_words = 2 * u64::from(layout.column_count) * capacity;
        let record_words =
            u64::from(RECORD_WORDS) * emitter.compiled.count_streams() as u64 * capacity;
        let metadata_words =
            header::WORDS + layout.capacity / 16 + 3 * layout.capacity / WORKGROUP_SIZE;
        let allocators = &context.allocators;
        Self {
            layout,
            state: allocators.state.allocate_words(state_words),
            records: allocators.records.allocate_words(record_words),
            metadata: recorder.allocate_zeroed(&allocators.metadata, metadata_words.into()),
            step_group: None,
        }
    }

    /// Returns the ranges that hold the header and the first `length` particles, without their draw records.
    fn list_particle_ranges(&self, length: u32) -> impl Iterator<Item = BufferRange> {
        let PoolLayout { capacity, column_count, buffer_index } = self.layout;
        let columns = (0..column_count).map(move |column| {
            self.state.slice_words((buffer_index * column_count + column) * capacity, length)
        });
        let first_dead_bits = header::WORDS + buffer_index * capacity / 32;
        let first_death_count =
            header::WORDS + capacity / 16 + buffer_index * capacity / WORKGROUP_SIZE;
        columns.chain([
            self.metadata.slice_words(0, header::WORDS),
            self.metadata.slice_words(first_dead_bits, length.div_ceil(32)),
            self.metadata.slice_words(first_death_count, length.div_ceil(WORKGROUP_SIZE)),
        ])
    }
}

/// The buffers in which a ribbon renderer's strips are built.
#[derive(Default)]
pub(super) struct RibbonBuffers {
    pub(super) sort_scratch: Option<Buffer>,
    pub(super) strip_records: Option<Buffer>,
    pub(super) group: BindGroupCache,
    /// Binds the parent's pool in place of this emitter's.
    pub(super) parent_group: BindGroupCache,
    /// The number of records in each stream of `strip_records`.
    pub(super) point_count: u32,
}

#[derive(Default)]
pub(super) struct Pool {
    pub(super) buffers: Option<ParticleBuffers>,
    pub(super) step_scratch: Option<Allocation>,
    /// Indexed by renderer.
    pub(super) ribbons: [RibbonBuffers; limits::RENDERERS],
    /// The last step's capacity for events of each kind. 0 if the pool was empty.
    pub(super) event_capacity: u32,
    /// Whether the last step wrote draw records.
    pub(super) has_draw_records: bool,
    /// Whether the next step may reduce the capacity.
    pub(super) may_shrink: bool,
    length_at_readback: u32,
    pending_steps: VecDeque<PendingStep>,
}

impl Pool {
    /// Returns the number of particles that the CPU has added since the last readback.
    pub(super) fn count_pending_particles(&self) -> u32 {
        self.pending_steps.iter().fold(0, |sum, step| sum.saturating_add(step.added_count))
    }

    /// Returns an upper bound on the length, without the children spawned since the last readback.
    pub(super) fn get_known_length(&self) -> u32 {
        self.length_at_readback.saturating_add(self.count_pending_particles())
    }

    /// Returns an upper bound on the length.
    pub(super) fn get_max_length(&self) -> u32 {
        self.pending_steps
            .iter()
            .fold(self.length_at_readback, |max, step| max.max(step.max_length))
    }

    /// Returns the duration of each step since the last readback.
    pub(super) fn list_pending_seconds(&self) -> impl Iterator<Item = f32> {
        self.pending_steps.iter().map(|step| step.seconds)
    }

    pub(super) fn has_draw_data(&self) -> bool {
        self.has_draw_records && self.get_max_length() > 0
    }

    /// Records that the pool had `length` particles after the step `serial`.
    pub(super) fn apply_readback(&mut self, serial: u64, length: u32) {
        self.length_at_readback = length;
        self.pending_steps.retain(|step| step.serial > serial);
    }

    /// Adds `step` to the pending steps. Returns buffers that have the capacity for it.
    pub(super) fn reserve_for_step(
        &mut self,
        step: PendingStep,
        emitter: EmitterRef,
        context: &ComputeContext,
        recorder: &mut Recorder,
    ) -> &mut ParticleBuffers {
        let current_length = self.get_max_length();
        self.pending_steps.push_back(step);
        let required = self.get_max_length();
        let may_shrink = std::mem::take(&mut self.may_shrink);
        let old_buffers = self.buffers.take_if(|buffers| {
            let capacity = buffers.layout.capacity;
            capacity < required || may_shrink && capacity > 2 * required + 4 * WORKGROUP_SIZE
        });
        self.buffers.get_or_insert_with(|| {
            let padded = (required + required / 4 + 1).next_multiple_of(WORKGROUP_SIZE);
            let layout = PoolLayout {
                capacity: padded.min(emitter.plan.max_pool_capacity),
                column_count: emitter.plan.column_count,
                buffer_index: old_buffers.as_ref().map_or(0, |old| old.layout.buffer_index),
            };
            let buffers = ParticleBuffers::new(context, emitter, layout, recorder);
            if let Some(old_buffers) = &old_buffers {
                let sources = old_buffers.list_particle_ranges(current_length);
                for (source, destination) in
                    sources.zip(buffers.list_particle_ranges(current_length))
                {
                    recorder.copy_words(&context.device, source, &destination);
                }
            }
            self.has_draw_records = false;
            buffers
        })
    }

    pub(super) fn count_state_bytes(&self) -> u64 {
        let buffers = self.buffers.iter().flat_map(|buffers| [&buffers.state, &buffers.metadata]);
        buffers.chain(&self.step_scratch).map(|range| range.get_byte_count()).sum()
    }

    pub(super) fn count_draw_bytes(&self) -> u64 {
        let records = self.buffers.iter().map(|buffers| buffers.records.get_byte_count());
        let ribbons = (self.ribbons.iter())
            .flat_map(|ribbon| ribbon.sort_scratch.iter().chain(&ribbon.strip_records));
        records.chain(ribbons.map(Buffer::size)).sum()
    }
}
