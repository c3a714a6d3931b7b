//! The pools of one simulation.
//!
//! An emitter that exceeds the size of a buffer has one pool in each of several shards. A child particle
//! spawns in its parent's shard.

use std::sync::Arc;

use embra_sim::gpu::GpuSpawnBatch;

use super::allocator::Allocation;
use super::child_bounds::{ChildSpawnBound, get_max_events};
use super::command_list::StageId;
use super::plan::{EffectPlan, EmitterRef};
use super::pool::Pool;
use super::recorder::Recorder;

/// Spawns that would need more shards than this are dropped.
const MAX_SHARD_COUNT: usize = 1024;
/// The particle count at which the events per particle are estimated. It makes constant terms negligible.
const EVENT_SAMPLE_SIZE: u32 = 1 << 16;

/// The spawn batches of one emitter in one step.
pub(super) struct DistributedSpawns {
    /// Indexed by shard. A shard past the end has no batches.
    pub(super) shard_batches: Vec<Vec<GpuSpawnBatch>>,
    /// The spawns that no shard has capacity for.
    pub(super) dropped_count: u64,
}

pub(super) struct PoolSet {
    pub(super) plan: Arc<EffectPlan>,
    /// Indexed by shard, and then by emitter.
    pub(super) shards: Vec<Vec<Pool>>,
    /// Indexed by emitter. All shards of an emitter share one buffer.
    pub(super) instance_counts: Vec<Option<Allocation>>,
    /// The number of slots in each buffer of `instance_counts`.
    pub(super) slot_capacity: u32,
    /// The bounds of the latest step, indexed by emitter.
    pub(super) child_bounds: Vec<ChildSpawnBound>,
    /// The `max_step_seconds` of the latest step.
    pub(super) max_step_seconds: f32,
    /// The earliest stage that follows every recorded operation on these pools.
    pub(super) next_stage: StageId,
}

impl PoolSet {
    pub(super) fn new(plan: Arc<EffectPlan>) -> Self {
        let emitter_count = plan.get_emitter_count();
        Self {
            plan,
            shards: Vec::new(),
            instance_counts: (0..emitter_count).map(|_| None).collect(),
            slot_capacity: 0,
            child_bounds: vec![ChildSpawnBound::default(); emitter_count],
            max_step_seconds: 0.0,
            next_stage: StageId::default(),
        }
    }

    /// Returns the emitter's pool in each shard.
    pub(super) fn list_pools(&self, emitter_index: usize) -> impl Iterator<Item = &Pool> {
        self.shards.iter().map(move |pools| &pools[emitter_index])
    }

    /// Grows the instance counts buffers to more than `slot_count` slots.
    pub(super) fn reserve_slots(&mut self, slot_count: usize, recorder: &mut Recorder) {
        if (slot_count as u32) < self.slot_capacity {
            return;
        }
        let capacity = (slot_count as u32 + 1).next_power_of_two();
        let old_capacity = std::mem::replace(&mut self.slot_capacity, capacity);
        let context = &self.plan.context;
        for emitter in self.plan.list_emitters() {
            let allocator = &context.allocators.instance_counts;
            let counts = recorder.allocate_zeroed(allocator, 2 * u64::from(capacity));
            if let Some(old_counts) = &self.instance_counts[emitter.index] {
                let source = old_counts.slice_words(0, old_capacity);
                recorder.copy_words(&context.device, source, &counts);
            }
            self.instance_counts[emitter.index] = Some(counts);
        }
    }

    /// Adds empty shards until `shard_index` exists.
    pub(super) fn ensure_shard(&mut self, shard_index: usize) {
        let emitter_count = self.plan.get_emitter_count();
        self.shards.resize_with(self.shards.len().max(shard_index + 1), || {
            (0..emitter_count).map(|_| Pool::default()).collect()
        });
    }

    /// Returns the maximum length of a pool of `emitter` at which its events and descendants fit too.
    pub(super) fn get_shard_capacity(&self, emitter: EmitterRef) -> u32 {
        let EmitterRef { compiled, plan, .. } = emitter;
        let mut capacity = plan.max_pool_capacity;
        if !compiled.event_kinds.is_empty() {
            let event_count = get_max_events(compiled, EVENT_SAMPLE_SIZE, self.max_step_seconds);
            capacity = capacity.min(plan.max_event_count / event_count.div_ceil(EVENT_SAMPLE_SIZE));
        }
        for child in self.plan.list_emitters() {
            if let Some((parent_index, event_kind)) = child.compiled.parent
                && parent_index == emitter.index
            {
                let per_parent =
                    self.child_bounds[child.index].estimate_capacity_per_parent(event_kind);
                let max_parent_count = (self.get_shard_capacity(child) as f32 / per_parent) as u32;
                let max_event_count = plan.max_event_count.min(child.plan.max_event_count);
                capacity = capacity.min(max_parent_count).min(max_event_count);
            }
        }
        capacity.max(1)
    }

    /// Splits `batches` over the shards that have free capacity, and adds shards as needed.
    pub(super) fn distribute_spawns(
        &mut self,
        emitter: EmitterRef,
        batches: &[GpuSpawnBatch],
    ) -> DistributedSpawns {
        let shard_capacity = self.get_shard_capacity(emitter);
        let mut shard_batches = Vec::new();
        let mut remaining_batches = batches.iter().copied();
        let mut next_batch = remaining_batches.next();
        while next_batch.is_some() && shard_batches.len() < MAX_SHARD_COUNT {
            let shard_index = shard_batches.len();
            self.ensure_shard(shard_index);
            let known_length = self.shards[shard_index][emitter.index].get_known_length();
            let free_capacity = shard_capacity.saturating_sub(known_length);
            let mut assigned = Vec::new();
            let mut first_spawn = 0;
            while let Some(batch) = next_batch
                && first_spawn < free_capacity
                && (assigned.len() as u32) < emitter.plan.max_event_count
            {
                let count = batch.count.min(free_capacity - first_spawn);
                assigned.push(GpuSpawnBatch { first_spawn, count, ..batch });
                first_spawn += count;
                next_batch = if count < batch.count {
                    let skipped_count = batch.skipped_count + count;
                    Some(GpuSpawnBatch { count: batch.count - count, skipped_count, ..batch })
                } else {
                    remaining_batches.next()
                };
            }
            shard_batches.push(assigned);
        }
        let dropped_batches = next_batch.into_iter().chain(remaining_batches);
        let dropped_count = dropped_batches.map(|batch| u64::from(batch.count)).sum();
        DistributedSpawns { shard_batches, dropped_count }
    }

    /// Frees the empty pools, and lets the others shrink in their next step.
    pub(super) fn trim_memory(&mut self) {
        for pool in self.shards.iter_mut().flatten() {
            if pool.get_max_length() == 0 {
                *pool = Pool::default();
            }
            pool.may_shrink = true;
        }
    }
}
