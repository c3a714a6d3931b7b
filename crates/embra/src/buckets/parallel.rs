//! Steps buckets on several threads.

use std::sync::{Mutex, PoisonError};

use embra_sim::{PARALLEL_WORK_THRESHOLD, Scheduler};

use super::bucket::SimulationBucket;
use super::set::{BucketSet, step_with_prefetch};

const TASKS_PER_THREAD: usize = 8;
const MAX_BUCKETS_PER_TASK: usize = 8;
const MAX_LARGE_BUCKET_COUNT: usize = 8;

impl BucketSet {
    /// Calls `step` on each bucket that is stepping, on several threads if there is enough work.
    pub(crate) fn par_for_each_stepping(&mut self, step: impl Fn(&mut SimulationBucket) + Sync) {
        let iter_costs = || {
            self.iter()
                .filter(|bucket| bucket.is_stepping())
                .map(|bucket| bucket.simulation.estimated_work())
        };
        let total_cost = iter_costs().sum::<u64>();
        // The largest simulation uses the threads by itself.
        if total_cost - iter_costs().max().unwrap_or(0) < PARALLEL_WORK_THRESHOLD / 2 {
            return self.for_each_stepping(step);
        }
        let scheduler = Scheduler::get_current();
        let thread_count = scheduler.get_thread_count();
        if thread_count == 1 {
            return self.for_each_stepping(step);
        }

        // A host's task runs no nested loop, so a bucket that exceeds one thread's share of the work is
        // stepped from the calling thread, where its pools are split into tasks.
        let max_task_cost = match scheduler {
            Scheduler::Host(_) => PARALLEL_WORK_THRESHOLD.max(total_cost / thread_count as u64),
            Scheduler::Rayon | Scheduler::CallingThread => u64::MAX,
        };
        let mut bucket_count = iter_costs().count();
        // A step changes the estimate, so these buckets are identified by their positions.
        let mut stepped_positions = [usize::MAX; MAX_LARGE_BUCKET_COUNT];
        let large_buckets = self.iter_mut().enumerate().filter(|(_, bucket)| {
            bucket.is_stepping() && bucket.simulation.estimated_work() > max_task_cost
        });
        for (stepped_position, (position, bucket)) in
            stepped_positions.iter_mut().zip(large_buckets)
        {
            step(bucket);
            *stepped_position = position;
            bucket_count -= 1;
        }
        if bucket_count == 0 {
            return;
        }

        let chunk_size = bucket_count
            .div_ceil(TASKS_PER_THREAD.saturating_mul(thread_count))
            .min(MAX_BUCKETS_PER_TASK);
        // A slab has no parallel iterator, and `par_bridge` would allocate in every frame.
        let queue = Mutex::new(self.iter_mut().enumerate().filter_map(|(position, bucket)| {
            (bucket.is_stepping() && !stepped_positions.contains(&position)).then_some(bucket)
        }));
        scheduler.run_tasks(bucket_count.div_ceil(chunk_size), &|| {
            let chunk: [_; MAX_BUCKETS_PER_TASK] = {
                let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
                let mut buckets = queue.by_ref().take(chunk_size);
                std::array::from_fn(|_| buckets.next())
            };
            step_with_prefetch(chunk.into_iter().flatten(), &step);
        });
    }
}
