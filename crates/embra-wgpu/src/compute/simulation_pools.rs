//! Implements the interface through which a simulation drives its pools.

use std::any::Any;
use std::sync::{Arc, Mutex};

use embra_sim::gpu::{MemoryUsage, ParticlePools, PreparedEffect, StepInputs, StepReadback};

use super::migration::{Migration, record_migration};
use super::origin_shift::record_particle_offsets;
use super::plan::EffectPlan;
use super::pool::Pool;
use super::pool_set::PoolSet;
use super::step::{count_input_words, record_step};
use super::step_readback::{ReadbackResult, StepReadbackRequest};
use crate::sync::lock;

pub(super) struct SimulationPools {
    pub(super) pools: PoolSet,
    /// The latest readback that the simulation has not taken yet.
    latest_readback: Arc<Mutex<Option<ReadbackResult>>>,
}

impl PreparedEffect for EffectPlan {
    fn get_emitter_mask(&self) -> &[bool] {
        &self.emitter_mask
    }

    fn create_pools(self: Arc<Self>) -> Box<dyn ParticlePools> {
        Box::new(SimulationPools { pools: PoolSet::new(self), latest_readback: Arc::default() })
    }
}

impl ParticlePools for SimulationPools {
    fn record_step(&mut self, inputs: &StepInputs) {
        let context = self.pools.plan.context.clone();
        let Some(mut recorder) = context.lock_recorder(count_input_words(inputs)) else { return };
        let dropped_counts = record_step(&mut self.pools, inputs, &mut recorder);
        let request =
            StepReadbackRequest::record(&self.pools, inputs, dropped_counts, &mut recorder);
        let latest_readback = self.latest_readback.clone();
        recorder.add_readback_callback(move |data, events| {
            let mut result = request.decode(data, events);
            let mut latest = lock(&latest_readback);
            if let Some(previous) = latest.take() {
                result.add_spawn_counts(&previous);
            }
            *latest = Some(result);
        });
    }

    fn migrate_particles(
        &mut self,
        destination: &mut dyn ParticlePools,
        destination_serial: u64,
        slot_map: &[Option<u32>],
        particle_counts: &[u32],
    ) {
        let context = self.pools.plan.context.clone();
        if let Some(destination) = (destination as &mut dyn Any).downcast_mut::<Self>()
            && let Some(mut recorder) = context.lock_recorder(slot_map.len())
        {
            let migration = Migration { destination_serial, slot_map, particle_counts };
            record_migration(&mut self.pools, &mut destination.pools, migration, &mut recorder);
        }
    }

    fn offset_particles(&mut self, offsets: &[[f32; 3]]) {
        record_particle_offsets(&mut self.pools, offsets);
    }

    fn discard_scene(&mut self) {
        lock(&self.pools.plan.context.scene).camera_floats.clear();
    }

    fn take_readback(&mut self) -> Option<StepReadback> {
        let ReadbackResult { step, pool_lengths } = lock(&self.latest_readback).take()?;
        for (shard_index, shard) in self.pools.shards.iter_mut().enumerate() {
            for (emitter_index, pool) in shard.iter_mut().enumerate() {
                let length =
                    pool_lengths.get(shard_index).map_or(0, |lengths| lengths[emitter_index]);
                pool.apply_readback(step.serial, length);
            }
        }
        Some(step)
    }

    fn is_lost(&self) -> bool {
        self.pools.plan.context.failure.get().is_some()
    }

    fn has_draw_data(&self, emitter_index: usize) -> bool {
        self.pools.list_pools(emitter_index).any(Pool::has_draw_data)
    }

    fn get_memory_usage(&self, emitter_index: usize) -> MemoryUsage {
        // GPU memory can exceed the address space of a 32-bit target.
        let sum_bytes = |count_bytes: fn(&Pool) -> u64| {
            let byte_count: u64 = self.pools.list_pools(emitter_index).map(count_bytes).sum();
            usize::try_from(byte_count).unwrap_or(usize::MAX)
        };
        MemoryUsage {
            state_bytes: sum_bytes(Pool::count_state_bytes),
            draw_bytes: sum_bytes(Pool::count_draw_bytes),
        }
    }

    fn trim_memory(&mut self) {
        self.pools.trim_memory();
    }
}
