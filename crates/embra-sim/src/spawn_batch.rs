//! The spawns of one step, as batches of evenly timed spawns.

use std::ops::Range;

use embra_asset::limits;

/// The increment between consecutive spawn keys. It is odd, so keys take every `u32` value before
/// any repeats.
pub const SPAWN_KEY_INCREMENT: u32 = 0x9e37_79b9;

/// Returns the key of the spawn that comes `spawn_count` spawns after the one with `key`.
#[inline]
pub(crate) fn advance_key(key: u32, spawn_count: u32) -> u32 {
    key.wrapping_add(spawn_count.wrapping_mul(SPAWN_KEY_INCREMENT))
}

/// Spawns of one instance at a constant interval. A burst is a batch with an interval of zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SpawnBatch {
    pub(crate) slot: u32,
    /// The number of spawns that the emitter's timing requests.
    pub(crate) due_count: u64,
    /// The number of spawns left after limits and budgets, spread over the same time range.
    pub(crate) kept_count: u64,
    /// The key of the first spawn. A particle's seed is a hash of its key.
    pub(crate) key: u32,
    /// Seconds from the first spawn to the end of the step.
    pub(crate) age: f64,
    /// Seconds between consecutive due spawns.
    pub(crate) interval: f64,
    /// The duration of the instance's step.
    pub(crate) step_seconds: f64,
    /// The time of the first spawn within its cycle.
    pub(crate) cycle_time: f64,
    pub(crate) cycle_duration: f64,
    /// Whether the batch can continue into later cycles.
    pub(crate) is_looping: bool,
    /// The index of the first spawn within its burst or stream.
    pub(crate) first_index: u64,
    /// In a sub-emitter, the index of the parent's event record that caused the batch.
    pub(crate) parent_index: u32,
    /// For ribbons, the first of the strands that the spawns are assigned to, round-robin.
    pub(crate) first_strand: u32,
    /// How many of the kept spawns are known to expire within the step. These do not count against
    /// `max_particles`.
    pub(crate) expired_count: u64,
}

impl SpawnBatch {
    /// Returns whether any of the batch's particles may outlive the step.
    #[inline]
    pub(crate) fn has_survivors(&self) -> bool {
        self.kept_count > self.expired_count
    }

    /// Returns the batch of the kept spawns at `indices`.
    pub(crate) fn slice(&self, indices: Range<u64>) -> Self {
        let interval = self.get_kept_interval();
        let delay = interval * indices.start as f64;
        Self {
            due_count: indices.end - indices.start,
            kept_count: indices.end - indices.start,
            key: advance_key(self.key, indices.start as u32),
            age: self.age - delay,
            interval,
            cycle_time: self.cycle_time + delay,
            first_index: self.first_index.wrapping_add(indices.start),
            ..*self
        }
    }

    /// Returns the seconds between consecutive kept spawns.
    #[inline]
    pub(crate) fn get_kept_interval(&self) -> f64 {
        let stride = match self.kept_count == self.due_count {
            true => 1.0,
            false => self.due_count as f64 / self.kept_count as f64,
        };
        self.interval * stride
    }
}

/// A point in time within an emitter's cycle.
#[derive(Clone, Copy)]
pub(crate) struct CycleClock {
    /// Seconds since the start of the cycle.
    pub(crate) time: f32,
    /// `time` as a fraction of the cycle's duration, from 0 to 1.
    pub(crate) progress: f32,
}

impl CycleClock {
    /// Creates the clock `time` seconds after the start of a first cycle of `duration` seconds.
    pub(crate) fn new(time: f64, duration: f64, is_looping: bool) -> Self {
        let time = if is_looping && time >= duration { time % duration } else { time.max(0.0) };
        Self {
            time: time.min(limits::NUMBER.into()) as f32,
            progress: if time < duration { (time / duration) as f32 } else { 1.0 },
        }
    }
}

/// Returns the total `kept_count` of `batches`.
pub(crate) fn count_spawns(batches: &[SpawnBatch]) -> u64 {
    batches.iter().fold(0, |sum, batch| sum.saturating_add(batch.kept_count))
}

/// Scales a sequence of counts by one ratio. Remainders carry over, so the scaled sum is exact.
#[derive(Clone, Copy, Debug)]
pub struct SpawnRatio {
    numerator: u128,
    denominator: u128,
    remainder: u128,
}

impl SpawnRatio {
    /// Creates the ratio that scales counts with a sum of `total_count` to a sum of at most `max_count`.
    pub fn new(max_count: u64, total_count: u64) -> Self {
        Self {
            numerator: max_count.min(total_count).into(),
            denominator: total_count.max(1).into(),
            remainder: 0,
        }
    }

    /// Scales the next `count` of the sequence.
    pub fn scale_count(&mut self, count: u64) -> u64 {
        let scaled = self.remainder + u128::from(count) * self.numerator;
        self.remainder = scaled % self.denominator;
        (scaled / self.denominator) as u64
    }
}

/// Scales `batches` proportionally to at most `max_count` spawns. Returns the number removed.
pub(crate) fn scale_spawn_counts(batches: &mut [SpawnBatch], max_count: u64) -> u64 {
    let spawn_count = count_spawns(batches);
    if spawn_count > max_count {
        let mut ratio = SpawnRatio::new(max_count, spawn_count);
        batches.iter_mut().for_each(|batch| batch.kept_count = ratio.scale_count(batch.kept_count));
    }
    spawn_count.saturating_sub(max_count)
}

/// Scales one instance's `batches` to `free_capacity` spawns, if more particles than that may outlive
/// the step. Returns the number of spawns removed.
pub(crate) fn apply_particle_limit(batches: &mut [SpawnBatch], free_capacity: u32) -> u64 {
    let survivor_counts =
        batches.iter().map(|batch| batch.kept_count.saturating_sub(batch.expired_count));
    if survivor_counts.fold(0, u64::saturating_add) <= free_capacity.into() {
        return 0;
    }
    let counts = batches.iter().filter(|batch| batch.has_survivors()).map(|batch| batch.kept_count);
    let spawn_count = counts.fold(0, u64::saturating_add);
    let mut ratio = SpawnRatio::new(free_capacity.into(), spawn_count);
    for batch in batches.iter_mut().filter(|batch| batch.has_survivors()) {
        batch.kept_count = ratio.scale_count(batch.kept_count);
        batch.expired_count = 0;
    }
    spawn_count - u64::from(free_capacity)
}
