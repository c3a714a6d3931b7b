//! Creates GPU resources on a background thread, or on the calling thread within a budget.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use embra::LoadBudget;

/// The estimated cost of a job that compiles a shader and creates its pipeline.
pub(crate) const PIPELINE_MICROSECONDS: u32 = 2000;

/// The result of a job.
pub(crate) struct Deferred<T> {
    value: OnceLock<T>,
    is_queued: AtomicBool,
    /// The next poll repeats such a job on its own thread, where the host sees the panic.
    has_panicked: AtomicBool,
}

impl<T> Default for Deferred<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), is_queued: false.into(), has_panicked: false.into() }
    }
}

impl<T> Deferred<T> {
    /// Returns `None` until the job has completed.
    pub(crate) fn get_value(&self) -> Option<&T> {
        self.value.get()
    }
}

type Job = Box<dyn FnOnce() + Send>;

struct Worker {
    jobs: Sender<Job>,
    thread: JoinHandle<()>,
}

impl Worker {
    /// Returns `None` if the system cannot start a thread.
    fn spawn() -> Option<Self> {
        let (jobs, receiver) = channel::<Job>();
        let builder = std::thread::Builder::new().name("embra pipelines".into());
        let thread = builder.spawn(move || receiver.into_iter().for_each(|job| job())).ok()?;
        Some(Self { jobs, thread })
    }
}

/// Runs jobs in the order of their first polls. Its thread starts with the first job that may use one.
pub(crate) struct JobQueue {
    worker: OnceLock<Option<Worker>>,
}

impl JobQueue {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        // OpenGL has one context, which a background thread would lock while it compiles.
        let has_threads =
            !cfg!(target_family = "wasm") && device.adapter_info().backend != wgpu::Backend::Gl;
        Self { worker: if has_threads { OnceLock::new() } else { OnceLock::from(None) } }
    }

    /// Returns the value of `result` if it is ready. Otherwise queues `create` once, or runs it now if `budget`
    /// has time left and allows no thread. `microseconds` is its estimated cost.
    pub(crate) fn poll_job<'a, T: Send + Sync + 'static>(
        &self,
        result: &'a Arc<Deferred<T>>,
        budget: &mut LoadBudget,
        microseconds: u32,
        create: impl FnOnce() -> T + Send + 'static,
    ) -> Option<&'a T> {
        if let Some(value) = result.get_value() {
            return Some(value);
        }
        if budget.may_use_threads()
            && !result.has_panicked.load(Ordering::Relaxed)
            && let Some(worker) = self.worker.get_or_init(Worker::spawn)
        {
            if !result.is_queued.swap(true, Ordering::Relaxed) {
                let result = Arc::downgrade(result);
                let _ = worker.jobs.send(Box::new(move || {
                    let Some(result) = result.upgrade() else { return };
                    let run_job = AssertUnwindSafe(|| _ = result.value.get_or_init(create));
                    result.has_panicked.store(catch_unwind(run_job).is_err(), Ordering::Relaxed);
                }));
            }
            return None;
        }
        // If the worker is running this job, `get_or_init` waits for it.
        budget.try_spend(microseconds).then(|| result.value.get_or_init(create))
    }
}

impl Drop for JobQueue {
    /// Waits for the jobs whose results are still alive, since a driver can crash if the process exits in one.
    fn drop(&mut self) {
        if let Some(Some(Worker { jobs, thread })) = self.worker.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread::current;

    use super::*;

    fn create_queue() -> JobQueue {
        JobQueue { worker: OnceLock::new() }
    }

    #[test]
    fn job_runs_once_on_the_worker_thread() {
        let queue = create_queue();
        let result = Arc::default();
        let mut budget = LoadBudget::for_frame(true);
        assert_eq!(queue.poll_job(&result, &mut budget, 1, || current().id()), None);
        queue.poll_job(&result, &mut budget, 1, || unreachable!("the job is already queued"));
        drop(queue);
        assert!(result.get_value().is_some_and(|&thread_id| thread_id != current().id()));
    }

    #[test]
    fn budget_limits_jobs_without_threads() {
        let queue = create_queue();
        let results: [Arc<Deferred<()>>; 3] = Default::default();
        for expected_count in 1..=3 {
            let mut budget = LoadBudget::for_frame(false);
            let values = results
                .iter()
                .filter_map(|result| queue.poll_job(result, &mut budget, u32::MAX, || ()));
            assert_eq!(values.count(), expected_count);
        }
        assert!(queue.worker.get().is_none());
    }

    #[test]
    fn job_that_panics_on_the_worker_is_repeated_by_the_caller() {
        let queue = create_queue();
        let result = Arc::default();
        let mut budget = LoadBudget::for_frame(true);
        queue.poll_job(&result, &mut budget, 1, || panic!("this panic is intentional"));
        drop(queue);
        let thread_id = create_queue().poll_job(&result, &mut budget, 1, || current().id());
        assert_eq!(thread_id, Some(&current().id()));
    }
}
