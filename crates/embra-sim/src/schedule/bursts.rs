//! Schedules the bursts that occur within a step.

use embra_kernel::hash;

use super::timing_program::{TimingInputs, TimingProgram};
use super::{
    MAX_INTERVALS_PER_STEP, SYNCHRONIZED_SECONDS, Schedule, SpawnWindow, Tick, scale_burst_count,
};
use crate::spawn_batch::{CycleClock, SpawnBatch};

/// Random burst counts repeat after this many cycles, so that any number of cycles sums quickly.
const COUNT_PERIOD: u64 = 256;

impl Schedule {
    /// Appends one batch for each cycle of each burst within `window`.
    pub(super) fn schedule_bursts(
        &mut self,
        tick: Tick,
        window: SpawnWindow,
        inputs: TimingInputs,
    ) {
        let duration = window.cycle_duration;
        let burst_times = &self.burst_times[tick.slot * self.bursts.len()..];
        for (burst_index, (burst, &burst_time)) in
            self.bursts.iter_mut().zip(burst_times).enumerate()
        {
            let count_cycles_before = |time: f64| match tick.is_looping {
                true => ((time - burst_time) / duration).ceil() as u64,
                false => u64::from(time > burst_time),
            };
            let get_age = |cycle: u64| window.step_end - burst_time - cycle as f64 * duration;
            let first_cycle = count_cycles_before(window.start);
            let end_cycle = count_cycles_before(window.end);
            if self.is_synchronized {
                let timeline = &mut self.timelines[tick.slot];
                if first_cycle < end_cycle {
                    timeline.record_past_spawn(get_age(end_cycle - 1));
                }
                if count_cycles_before(window.end + SYNCHRONIZED_SECONDS) > end_cycle {
                    timeline.record_imminent_spawn();
                }
            }
            if first_cycle == end_cycle {
                continue;
            }
            let burst_seed =
                hash(hash(inputs.seed ^ self.salt).wrapping_add(burst_index as u32 + 1));
            let is_constant =
                matches!(burst.count, TimingProgram::Constant(_)) && tick.rate_scale == 1.0;
            let period = if is_constant { 1 } else { COUNT_PERIOD };
            let mut evaluate_count = |cycle: u64| {
                let seed = hash(burst_seed ^ (cycle % period) as u32);
                let progress = CycleClock::new(burst_time, duration, false).progress;
                let inputs = TimingInputs {
                    seed,
                    start_progress: progress,
                    end_progress: progress,
                    ..inputs
                };
                scale_burst_count(burst.count.evaluate(inputs), tick.rate_scale, seed)
            };

            let first_relevant_cycle = count_cycles_before(window.earliest_relevant_time)
                .max(end_cycle.saturating_sub(MAX_INTERVALS_PER_STEP as u64))
                .clamp(first_cycle, end_cycle);
            let skipped_cycle_count = first_relevant_cycle - first_cycle;
            for offset in 0..skipped_cycle_count.min(period) {
                let repeat_count = (skipped_cycle_count - offset).div_ceil(period);
                let skipped_count =
                    evaluate_count(first_cycle + offset).saturating_mul(repeat_count);
                self.total_due_count = self.total_due_count.saturating_add(skipped_count);
            }
            for cycle in first_relevant_cycle..end_cycle {
                let due_count = evaluate_count(cycle);
                let key = hash(burst_seed.wrapping_add(cycle as u32));
                let age = get_age(cycle);
                self.batches.push(SpawnBatch {
                    slot: tick.slot as u32,
                    due_count,
                    kept_count: due_count,
                    key,
                    age,
                    interval: 0.0,
                    step_seconds: tick.step_seconds,
                    cycle_time: burst_time,
                    cycle_duration: duration,
                    is_looping: false,
                    parent_index: 0,
                    first_strand: key,
                    first_index: 0,
                    expired_count: if age > window.max_lifetime { due_count } else { 0 },
                });
                self.total_due_count = self.total_due_count.saturating_add(due_count);
            }
        }
    }
}
