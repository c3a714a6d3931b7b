//! The resources that a set of instances uses in one step.

use crate::buckets::SimulationBucket;
use crate::settings::Budget;

/// Returns `limit` as a number, where `None` is unlimited.
pub(super) fn get_limit(limit: Option<u32>) -> u64 {
    limit.map_or(u64::MAX, u64::from)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub(super) instance_count: u64,
    pub(super) live_particle_count: u64,
    pub(super) spawn_count: u64,
}

impl Usage {
    pub(super) fn from_bucket(bucket: &SimulationBucket) -> Self {
        Self {
            instance_count: bucket.simulation.instance_count() as u64,
            live_particle_count: bucket.simulation.particle_count() as u64,
            spawn_count: bucket.count_pending_spawns(),
        }
    }

    /// Returns the live particles plus the pending spawns.
    pub(super) fn count_particles(self) -> u64 {
        self.spawn_count.saturating_add(self.live_particle_count)
    }

    /// Returns whether the usage is within the instance and particle limits of `budget`, and spawns
    /// at most `max_spawn_count` particles.
    pub(super) fn is_within(self, budget: Budget, max_spawn_count: u64) -> bool {
        self.instance_count <= get_limit(budget.instances)
            && self.count_particles() <= get_limit(budget.particles)
            && self.spawn_count <= max_spawn_count
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), |sum, usage| Self {
            instance_count: sum.instance_count + usage.instance_count,
            live_particle_count: sum.live_particle_count + usage.live_particle_count,
            spawn_count: sum.spawn_count.saturating_add(usage.spawn_count),
        })
    }
}
