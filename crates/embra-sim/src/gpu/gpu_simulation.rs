//! The CPU's record of the particles that a simulation stores on a GPU.
//!
//! An instance's particle count is estimated as its count in the last readback, plus every spawn since.
//! The estimate is never zero while the instance has a particle, because each uncounted child has a
//! counted parent.

use std::collections::VecDeque;
use std::sync::Arc;

use embra_asset::layout::spawn_input;
use embra_asset::material::Geometry;
use embra_asset::{CompiledEmitter, Effect, limits};

use super::backend::{GpuDrawData, ParticlePools, PreparedEffect};
use super::step_data::{EmitterStepInputs, GpuSpawnBatch, StepReadback};
use crate::batch::BatchId;
use crate::emitter::Emitter;
use crate::events::EventSource;
use crate::instances::{Instances, Phase};
use crate::spawn_batch::{SpawnBatch, apply_particle_limit, scale_spawn_counts};
use crate::{Batch, Bounds, EmitterStats};

/// The device's pools, until the device is lost. A clone has no pools, since particles on a GPU cannot
/// be copied.
pub(super) struct PoolsHandle(pub(super) Option<Box<dyn ParticlePools>>);

impl Clone for PoolsHandle {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// Spawns that no readback includes yet.
#[derive(Clone, Copy)]
struct PendingSpawns {
    serial: u64,
    slot: u32,
    count: u32,
}

/// The estimated state of one emitter on the GPU.
#[derive(Clone)]
pub(super) struct GpuEmitter {
    /// Indexed by slot.
    particle_counts: Vec<u32>,
    /// The sum of `particle_counts`.
    pub(super) total_count: usize,
    bounds: Bounds,
    pending_spawns: VecDeque<PendingSpawns>,
}

impl GpuEmitter {
    fn new() -> Self {
        Self {
            particle_counts: Vec::new(),
            total_count: 0,
            bounds: Bounds::EMPTY,
            pending_spawns: VecDeque::new(),
        }
    }

    fn set_particle_count(&mut self, slot: usize, count: u32, instances: &mut Instances) {
        let old_count = std::mem::replace(&mut self.particle_counts[slot], count);
        self.total_count = self.total_count - old_count as usize + count as usize;
        let record = &mut instances.records[slot];
        record.particle_count = record.particle_count - old_count + count;
        if old_count > 0 && record.particle_count == 0 && record.phase != Phase::Emitting {
            instances.retire_candidates.push(slot as u32);
        }
    }
}

/// The part of a simulation that runs on a GPU.
#[derive(Clone)]
pub(crate) struct GpuSimulation {
    pub(super) pools: PoolsHandle,
    /// Indexed by emitter. `None` for an emitter on the CPU.
    pub(super) emitters: Vec<Option<GpuEmitter>>,
    /// The inputs of the next step, indexed by emitter.
    pub(super) emitter_inputs: Vec<EmitterStepInputs>,
    pub(super) next_serial: u64,
    /// For each slot, the serial of the first step whose readback describes the slot's current instance.
    first_serials: Vec<u64>,
    /// Indexed by slot.
    pub(super) event_sources: Vec<EventSource>,
    /// A bit set of the slots whose particles the next step removes.
    pub(super) killed_slots: Vec<u32>,
    pub(super) last_step_wrote_draw_data: bool,
}

fn convert_spawn_batch(batch: SpawnBatch, strand_count: u32) -> GpuSpawnBatch {
    let is_in_later_cycle = batch.is_looping && batch.cycle_time >= batch.cycle_duration;
    let cycle_time =
        if is_in_later_cycle { batch.cycle_time % batch.cycle_duration } else { batch.cycle_time };
    GpuSpawnBatch {
        first_spawn: 0,
        count: batch.kept_count as u32,
        skipped_count: 0,
        total_count: batch.kept_count as u32,
        slot: batch.slot,
        key: batch.key,
        age: batch.age as f32,
        interval: batch.get_kept_interval() as f32,
        inverse_step: (1.0 / batch.step_seconds) as f32,
        cycle_time: cycle_time as f32,
        cycle_duration: batch.cycle_duration as f32,
        is_looping: batch.is_looping.into(),
        sequence_index: (batch.first_index % spawn_input::INDEX_PERIOD) as u32,
        base_strand: batch.first_strand,
        strand_offset: (batch.first_index % u64::from(strand_count)) as u32,
        parent_event: 0,
        expired_count: batch.expired_count as u32,
    }
}

impl GpuSimulation {
    pub(super) fn new(prepared: &Arc<dyn PreparedEffect>) -> Self {
        let emitter_mask = prepared.get_emitter_mask();
        Self {
            pools: PoolsHandle(Some(prepared.clone().create_pools())),
            emitters: emitter_mask
                .iter()
                .map(|is_on_gpu| is_on_gpu.then(GpuEmitter::new))
                .collect(),
            emitter_inputs: vec![EmitterStepInputs::default(); emitter_mask.len()],
            next_serial: 0,
            first_serials: Vec::new(),
            event_sources: Vec::new(),
            killed_slots: Vec::new(),
            last_step_wrote_draw_data: false,
        }
    }

    /// Returns whether the emitter runs on the GPU.
    pub(crate) fn has_emitter(&self, emitter_index: usize) -> bool {
        self.emitters[emitter_index].is_some()
    }

    /// Returns the estimated particle count of all emitters on the GPU.
    pub(crate) fn count_particles(&self) -> usize {
        self.emitters.iter().flatten().map(|emitter| emitter.total_count).sum()
    }

    /// Returns an upper bound on the emitter's particle count for the instance in `slot`.
    pub(crate) fn get_particle_count(&self, emitter_index: usize, slot: u32) -> u32 {
        let emitter = self.emitters[emitter_index].as_ref();
        emitter.map_or(0, |emitter| emitter.particle_counts[slot as usize])
    }

    pub(crate) fn offset_particles(&mut self, offsets: &[glam::Vec3]) {
        if let Some(pools) = &mut self.pools.0 {
            pools.offset_particles(bytemuck::cast_slice(offsets));
        }
    }

    /// Grows the per-slot vectors to at least `slot_count` entries.
    pub(crate) fn reserve_slots(&mut self, slot_count: usize) {
        let slot_count = slot_count.max(self.first_serials.len());
        self.first_serials.resize(slot_count, 0);
        self.event_sources.resize(slot_count, EventSource::default());
        for emitter in self.emitters.iter_mut().flatten() {
            emitter.particle_counts.resize(slot_count, 0);
        }
    }

    pub(crate) fn trim_memory(&mut self) {
        if let Some(pools) = &mut self.pools.0 {
            pools.trim_memory();
        }
    }

    /// Returns the batch `id` of `effect`, if its emitter runs on the GPU and may have draw data.
    pub(crate) fn get_batch<'a>(&'a self, id: BatchId, effect: &'a Effect) -> Option<Batch<'a>> {
        let BatchId { emitter_index, renderer_index, material_index } = id;
        let emitter = self.emitters[emitter_index].as_ref()?;
        let pools = self.pools.0.as_deref()?;
        let renderer = &effect.emitters()[emitter_index].renderers[renderer_index];
        let material = &renderer.materials[material_index];
        let has_draw_data = self.count_particles() > 0
            && pools.has_draw_data(emitter_index)
            && !matches!(material.geometry, Geometry::Nothing);
        has_draw_data.then_some(Batch {
            sprites: &[],
            forms: &[],
            links: &[],
            extras: &[],
            anchors: &[],
            material,
            layer: material.settings.layer as i32,
            mask: 1,
            bounds: emitter.bounds,
            on_device: Some(GpuDrawData { pools, id }),
            stateless: None,
        })
    }

    /// Overwrites the counts in `stats`, if the emitter runs on the GPU.
    pub(crate) fn fill_stats(&self, emitter_index: usize, stats: &mut EmitterStats) {
        let Some(emitter) = &self.emitters[emitter_index] else { return };
        let pools = self.pools.0.as_ref();
        let memory = pools.map(|pools| pools.get_memory_usage(emitter_index)).unwrap_or_default();
        stats.state_bytes = memory.state_bytes;
        stats.draw_bytes = memory.draw_bytes;
        stats.live = emitter.total_count;
        stats.is_on_gpu = true;
    }

    /// Marks the particles of killed instances for removal in the next step.
    pub(crate) fn remove_killed(&mut self, instances: &mut Instances) {
        for slot in 0..instances.rows.slot_count() {
            if instances.rows.contains(slot) && instances.records[slot].phase == Phase::Killed {
                self.killed_slots.resize(instances.rows.slot_count().div_ceil(32), 0);
                self.killed_slots[slot / 32] |= 1 << (slot % 32);
                self.first_serials[slot] = self.next_serial;
                for emitter in self.emitters.iter_mut().flatten() {
                    emitter.set_particle_count(slot, 0, instances);
                }
            }
        }
        // An instance can be killed after its spawns for the next step have been queued.
        let is_live = |slot: u32| instances.records[slot as usize].phase != Phase::Killed;
        for inputs in &mut self.emitter_inputs {
            inputs.spawn_batches.retain(|batch| is_live(batch.slot));
        }
        for emitter in self.emitters.iter_mut().flatten() {
            emitter
                .pending_spawns
                .retain(|spawns| spawns.serial < self.next_serial || is_live(spawns.slot));
        }
    }

    /// Moves the spawn batches that `emitter` has scheduled into the inputs of the next step.
    pub(crate) fn queue_spawn_batches(
        &mut self,
        emitter_index: usize,
        emitter: &mut Emitter,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
    ) {
        let Some(gpu_emitter) = &mut self.emitters[emitter_index] else { return };
        let batches = &mut emitter.schedule.batches;
        // Only the GPU knows how much of `max_particles` an instance has left, so it caps the rest.
        let max_particles = compiled.max_particles.unwrap_or(limits::PARTICLES);
        let free_capacity = match self.pools.0 {
            Some(_) => limits::PARTICLES.saturating_sub(gpu_emitter.total_count as u32),
            None => 0,
        };
        let over_instance_cap: u64 = batches
            .chunk_by_mut(|a, b| a.slot == b.slot)
            .map(|instance_batches| apply_particle_limit(instance_batches, max_particles))
            .sum();
        let over_capacity = scale_spawn_counts(batches, free_capacity.into());
        emitter.dropped_count =
            emitter.dropped_count.saturating_add(over_instance_cap).saturating_add(over_capacity);

        for batch in batches.drain(..).filter(|batch| batch.kept_count > 0) {
            let batch = convert_spawn_batch(batch, compiled.strand_count);
            let GpuSpawnBatch { slot, count, .. } = batch;
            self.emitter_inputs[emitter_index].spawn_batches.push(batch);
            let serial = self.next_serial;
            gpu_emitter.pending_spawns.push_back(PendingSpawns { serial, slot, count });
            let new_count = (gpu_emitter.particle_counts[slot as usize] + count).min(max_particles);
            gpu_emitter.set_particle_count(slot as usize, new_count, instances);
        }
    }

    /// Moves the instance in `source_slot` of `source` to `slot`, and adds its particle count in each
    /// emitter to `migrated_counts`.
    pub(crate) fn migrate_instance(
        &mut self,
        slot: usize,
        source: &mut Self,
        source_slot: usize,
        migrated_counts: &mut Vec<u32>,
    ) {
        migrated_counts.resize(self.emitters.len(), 0);
        self.first_serials[slot] = self.next_serial;
        source.first_serials[source_slot] = source.next_serial;
        self.event_sources[slot] = source.event_sources[source_slot];
        for (index, emitter) in self.emitters.iter_mut().enumerate() {
            let Some(emitter) = emitter else { continue };
            let Some(source_emitter) = &mut source.emitters[index] else { continue };
            let count = std::mem::take(&mut source_emitter.particle_counts[source_slot]);
            source_emitter.total_count -= count as usize;
            emitter.particle_counts[slot] = count;
            emitter.total_count += count as usize;
            migrated_counts[index] += count;
        }
    }

    /// Calls [`ParticlePools::migrate_particles`], unless every count in `migrated_counts` is zero.
    pub(crate) fn migrate_particles(
        &mut self,
        destination: &mut Self,
        slot_map: &[Option<u32>],
        migrated_counts: &[u32],
    ) {
        if let Some(pools) = &mut self.pools.0
            && let Some(destination_pools) = destination.pools.0.as_deref_mut()
            && migrated_counts.iter().any(|&count| count > 0)
        {
            let serial = destination.next_serial;
            pools.migrate_particles(destination_pools, serial, slot_map, migrated_counts);
        }
    }

    /// Takes the latest readback. After a device loss, that is one with no particles in any step.
    pub(super) fn take_readback(&mut self) -> Option<StepReadback> {
        self.pools.0.take_if(|pools| pools.is_lost());
        match &mut self.pools.0 {
            Some(pools) => pools.take_readback(),
            None => Some(StepReadback { serial: u64::MAX, emitters: Vec::new() }),
        }
    }

    /// Replaces the estimated counts and bounds with those of `readback`, plus the later spawns.
    pub(super) fn apply_readback(
        &mut self,
        readback: StepReadback,
        emitters: &mut [Emitter],
        compiled_emitters: &[CompiledEmitter],
        instances: &mut Instances,
    ) {
        let first_serials = &self.first_serials;
        let slot_count = instances.rows.slot_count().min(first_serials.len());
        let mut emitter_readbacks = readback.emitters.into_iter();
        for (index, gpu_emitter) in self.emitters.iter_mut().enumerate() {
            let emitter_readback = emitter_readbacks.next();
            let Some(gpu_emitter) = gpu_emitter else { continue };
            let mut counts = Vec::new();
            if let Some(state) = emitter_readback {
                let emitter = &mut emitters[index];
                emitter.schedule.total_due_count =
                    emitter.schedule.total_due_count.saturating_add(state.requested_spawns);
                emitter.dropped_count = emitter.dropped_count.saturating_add(state.dropped_spawns);
                gpu_emitter.bounds = state.bounds;
                counts = state.particle_counts;
            }
            counts.resize(first_serials.len(), 0);
            gpu_emitter.pending_spawns.retain(|spawns| {
                spawns.serial > readback.serial
                    && spawns.serial >= first_serials[spawns.slot as usize]
            });
            for spawns in &gpu_emitter.pending_spawns {
                counts[spawns.slot as usize] += spawns.count;
            }
            let max_particles = compiled_emitters[index].max_particles.unwrap_or(u32::MAX);
            for slot in (0..slot_count).filter(|&slot| first_serials[slot] <= readback.serial) {
                gpu_emitter.set_particle_count(slot, counts[slot].min(max_particles), instances);
            }
        }
    }
}
