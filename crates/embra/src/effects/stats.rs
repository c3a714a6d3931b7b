//! Statistics, for overlays and tests.

use embra_sim::EmitterStats;

use super::Effects;
use crate::ids::EffectId;

/// The statistics of one effect, or of all effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The number of live handles: running, waiting or inactive.
    pub instances: usize,
    /// The number of instances in a simulation.
    pub running: usize,
    /// The number of running instances that are hidden or culled.
    pub unseen: usize,
    /// The number of live particles.
    pub particles: usize,
    /// The number of live particles that the last update processed.
    pub stepped: usize,
    /// The number of live particles in the draw data.
    pub drawn: usize,
    /// The total number of starts and restarts.
    pub plays: u64,
    /// The total number of instances that budgets have ended.
    pub dropped_instances: u64,
    /// The total number of spawns that budgets have dropped.
    pub dropped_births: u64,
    /// The bytes allocated for particles, draw data and instances, including spare capacity. The total over
    /// all effects also includes owners, scopes and events. The loaded effects are not counted.
    pub bytes: usize,
}

/// The statistics of one effect.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EffectStats<'a> {
    /// The effect.
    pub id: EffectId,
    /// The effect's path, or the name under which it was added.
    pub name: &'a str,
    /// Whether the effect is loaded.
    pub is_loaded: bool,
    /// The counts.
    pub stats: Stats,
}

/// The statistics of one pool: one emitter's particles, for instances with equal update and draw state.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PoolStats<'a> {
    /// The effect's path or name.
    pub effect: &'a str,
    /// The number of instances that share the pool.
    pub instances: usize,
    /// The number of frames per step, or `None` if the pool is paused or sleeping.
    pub update_every: Option<u8>,
    /// Whether the pool is drawn.
    pub is_drawn: bool,
    /// The emitter's name, particle counts and memory.
    pub emitter: EmitterStats<'a>,
}

impl Effects {
    /// Returns the statistics of all effects together.
    pub fn stats(&self) -> Stats {
        let table_stats = Stats { bytes: self.count_table_bytes(), ..Stats::default() };
        self.registry
            .get_indices()
            .fold(table_stats, |stats, index| self.add_effect_stats(stats, index))
    }

    /// Returns the statistics of each effect that has been referenced.
    pub fn effect_stats(&self) -> impl Iterator<Item = EffectStats<'_>> {
        self.registry.get_indices().zip(self.registry.iter()).map(|(index, entry)| EffectStats {
            id: entry.get_id(),
            name: entry.get_label(),
            is_loaded: entry.get_loaded().is_some(),
            stats: self.add_effect_stats(Stats::default(), index),
        })
    }

    /// Returns the statistics of each pool.
    pub fn pool_stats(&self) -> impl Iterator<Item = PoolStats<'_>> {
        self.buckets.iter().flat_map(|bucket| {
            bucket.simulation.stats().map(|emitter| PoolStats {
                effect: self.registry[bucket.key.effect_index].get_label(),
                instances: bucket.simulation.instance_count(),
                update_every: bucket.key.update_mode.get_interval(),
                is_drawn: bucket.is_drawn(),
                emitter,
            })
        })
    }

    fn add_effect_stats(&self, mut stats: Stats, effect_index: u32) -> Stats {
        let entry = &self.registry[effect_index];
        let drop_counts = self.budgets.get_drop_counts(effect_index);
        stats.instances += entry.get_instance_count() as usize;
        stats.plays += entry.get_play_count();
        stats.dropped_instances += drop_counts.instance_count;
        stats.dropped_births = stats.dropped_births.saturating_add(drop_counts.spawn_count);
        for &bucket_index in self.buckets.get_effect_indices(effect_index) {
            let bucket = &self.buckets[bucket_index];
            let instance_count = bucket.simulation.instance_count();
            let particle_count = bucket.simulation.particle_count();
            stats.running += instance_count;
            stats.particles += particle_count;
            if bucket.get_last_step_frame() == self.frame.number {
                stats.stepped += particle_count;
            }
            match bucket.is_drawn() {
                true => stats.drawn += particle_count,
                false => stats.unseen += instance_count,
            }
            stats.bytes += bucket.count_bytes();
        }
        stats
    }
}
