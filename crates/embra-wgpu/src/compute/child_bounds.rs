//! Upper bounds on a sub-emitter's spawns. The CPU sizes pools by these, since it reads the true counts
//! back only some steps later.

use embra_asset::kernel::{Input, Interval, Program};
use embra_asset::layout::{MAX_STEP_SECONDS, retry, uniform};
use embra_asset::{CompiledEmitter, ParticleEventKind, limits};
use embra_sim::gpu::{COARSE_SUBSTEPS, FINE_SUBSTEPS, StepInputs};

/// The assumed latency of a readback. A longer latency affects only how pools are sharded.
const TYPICAL_READBACK_SECONDS: f32 = 0.25;
/// A longer child lifetime does not increase the capacity reserved for each parent.
const MAX_RESERVED_LIFETIME: f32 = 6.4;
/// If a step can be split between two collisions, a pool has capacity for this many events for each
/// particle and substep, plus [`EXTRA_EVENT_CAPACITY`].
const EVENTS_PER_SPLIT_SUBSTEP: u32 = 3;
const EXTRA_EVENT_CAPACITY: u32 = 4096;

/// Bounds the spawns that one parent particle causes in a sub-emitter.
#[derive(Clone, Copy, Default)]
pub(super) struct ChildSpawnBound {
    /// The maximum spawns of one event.
    burst_count: f32,
    /// The maximum spawns per second of continuous emission.
    rate: f32,
    /// The maximum seconds for which one parent emits.
    emission_seconds: f32,
    child_lifetime: f32,
}

/// Returns an upper bound on the first output of `program`, over all instances of `step`.
fn get_max_output(program: &Program, step: &StepInputs) -> f32 {
    let get_field_range = |field: usize| {
        let slots = (0..step.rows.slot_count()).filter(|&slot| step.rows.contains(slot));
        let values = slots.map(|slot| Interval::point(f32::from_bits(step.rows.get(slot)[field])));
        values.reduce(Interval::union).unwrap_or(Interval::point(0.0))
    };
    let get_input_range = |input| match input {
        Input::Row(field) => get_field_range(field),
        Input::Uniform(uniform::EVENT_COUNTER) => Interval::new(0.0, limits::BURSTS as f32),
        _ => Interval::UNIT,
    };
    let mut scratch = Vec::new();
    let range = program.bounds(&mut scratch, get_input_range).next();
    range.map_or(0.0, |range| range.max.clamp(0.0, 1e9))
}

impl ChildSpawnBound {
    /// Computes the bound for `child`, which is the emitter at `child_index`, in `step`.
    pub(super) fn new(
        step: &StepInputs,
        child_index: usize,
        child: &CompiledEmitter,
        parent: &CompiledEmitter,
    ) -> Self {
        let max_factor = step.emitters[child_index].slot_values.iter().copied().fold(0.0, f32::max);
        let burst_count = (child.bursts.iter())
            .map(|burst| (get_max_output(&burst.count, step).round() * max_factor).ceil())
            .sum();
        let [min_parent_age, max_parent_age] = child.parent_ages;
        Self {
            burst_count,
            rate: get_max_output(&child.rate, step) * max_factor,
            emission_seconds: match child.parent {
                Some((_, ParticleEventKind::Life)) => {
                    parent.max_particle_lifetime.min(max_parent_age - min_parent_age)
                }
                _ => parent.max_particle_lifetime,
            },
            child_lifetime: child.max_particle_lifetime,
        }
    }

    /// Returns the maximum spawns that `parent_count` particles of `parent` cause through events of
    /// `event_kind`, in steps that last `step_seconds`.
    pub(super) fn get_max_spawns(
        &self,
        parent: &CompiledEmitter,
        parent_count: u32,
        step_seconds: impl Iterator<Item = f32>,
        event_kind: ParticleEventKind,
    ) -> u32 {
        let spawn_count = match event_kind {
            ParticleEventKind::Life => {
                parent_count as f32 * self.get_max_continuous_spawns(step_seconds.sum())
            }
            _ if event_kind.can_recur() => {
                let event_counts = step_seconds
                    .map(|seconds| get_max_events(parent, parent_count, seconds) as f32);
                self.burst_count * event_counts.sum::<f32>()
            }
            _ => parent_count as f32 * self.burst_count,
        };
        // The margin covers the rounding of large products.
        (spawn_count * 1.000_001) as u32
    }

    /// Returns the maximum spawns of one parent's continuous emission within `seconds`.
    fn get_max_continuous_spawns(&self, seconds: f32) -> f32 {
        (self.rate * seconds.min(self.emission_seconds)).ceil() + f32::from(self.rate > 0.0)
    }

    /// Estimates the capacity that the sub-emitter's pool needs for each live parent.
    pub(super) fn estimate_capacity_per_parent(&self, event_kind: ParticleEventKind) -> f32 {
        match event_kind {
            ParticleEventKind::Life => {
                self.get_max_continuous_spawns(self.child_lifetime)
                    + self.get_max_continuous_spawns(TYPICAL_READBACK_SECONDS)
            }
            // A particle bounces on one surface at most once in `MAX_STEP_SECONDS`.
            _ if event_kind.can_recur() => {
                let seconds =
                    self.child_lifetime.min(MAX_RESERVED_LIFETIME) + TYPICAL_READBACK_SECONDS;
                self.burst_count * (seconds / MAX_STEP_SECONDS).ceil()
            }
            _ => 4.0 * self.burst_count,
        }
    }
}

/// Returns the maximum events of one kind from `particle_count` particles of `emitter` in a step of
/// `seconds`.
pub(super) fn get_max_events(emitter: &CompiledEmitter, particle_count: u32, seconds: f32) -> u32 {
    let can_repeat =
        emitter.event_kinds.iter().any(|kind| kind.can_recur() || *kind == ParticleEventKind::Life);
    if emitter.substep.is_none() || !can_repeat {
        return particle_count;
    }
    let substep_count = match seconds > MAX_STEP_SECONDS - 1e-3 {
        // A substep lasts over half of `MAX_STEP_SECONDS`, and a particle can spawn and expire in mid-substep.
        true => (seconds.min(2.0 * emitter.max_particle_lifetime) / MAX_STEP_SECONDS + 2.0) as u32,
        false => 1,
    };
    let total_substeps =
        particle_count.saturating_mul(substep_count.min(FINE_SUBSTEPS + COARSE_SUBSTEPS));
    if !emitter.may_split_steps {
        return total_substeps;
    }
    let typical_count = total_substeps
        .saturating_mul(EVENTS_PER_SPLIT_SUBSTEP)
        .saturating_add(EXTRA_EVENT_CAPACITY);
    typical_count.min(total_substeps.saturating_mul(retry::MAX_COUNT + 1))
}
