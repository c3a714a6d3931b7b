//! The host's job system, which replaces rayon in parallel steps.

use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};

/// A host's thread pool. Install it with [`set_job_system`]. It changes no result.
pub trait JobSystem: Send + Sync {
    /// Returns the number of threads that run tasks, including the calling thread if it takes part.
    /// With 1, [`run_tasks`](Self::run_tasks) is never called.
    fn get_thread_count(&self) -> usize;

    /// Calls `task` `task_count` times, concurrently on any threads, and returns when all calls have
    /// returned. A task never waits for another task, and never calls `run_tasks`.
    fn run_tasks(&self, task_count: usize, task: &(dyn Fn() + Sync));
}

static JOB_SYSTEM: Mutex<Option<Arc<dyn JobSystem>>> = Mutex::new(None);

thread_local! {
    static IS_IN_HOST_TASK: Cell<bool> = const { Cell::new(false) };
}

/// Makes all later parallel steps of this process use `job_system`, or the current rayon pool if it is
/// `None`. A parallel loop that has already begun keeps its job system.
pub fn set_job_system(job_system: Option<Arc<dyn JobSystem>>) {
    let mut current = JOB_SYSTEM.lock().unwrap_or_else(PoisonError::into_inner);
    *current = job_system;
}

/// The executor of a parallel loop.
pub enum Scheduler {
    /// The calling thread. Loops inside a [`JobSystem`] task use it, because many job systems
    /// cannot wait inside a task.
    CallingThread,
    /// The current rayon pool, which supports nested loops.
    Rayon,
    /// The host's job system.
    Host(Arc<dyn JobSystem>),
}

impl Scheduler {
    /// Returns the scheduler for a loop that begins on this thread.
    pub fn get_current() -> Self {
        if IS_IN_HOST_TASK.get() {
            return Self::CallingThread;
        }
        let job_system = JOB_SYSTEM.lock().unwrap_or_else(PoisonError::into_inner);
        job_system.clone().map_or(Self::Rayon, Self::Host)
    }

    /// Returns the number of threads that run tasks. This starts rayon's threads if they are used.
    pub fn get_thread_count(&self) -> usize {
        match self {
            Self::CallingThread => 1,
            Self::Rayon => rayon::current_num_threads(),
            Self::Host(job_system) => job_system.get_thread_count().max(1),
        }
    }

    /// Calls `task` `task_count` times, and returns when all calls have returned.
    pub fn run_tasks(&self, task_count: usize, task: &(dyn Fn() + Sync)) {
        match self {
            Self::CallingThread => (0..task_count).for_each(|_| task()),
            Self::Rayon => run_on_rayon(task_count, task),
            Self::Host(job_system) => job_system.run_tasks(task_count, &|| {
                let _guard = HostTaskGuard { was_in_task: IS_IN_HOST_TASK.replace(true) };
                task();
            }),
        }
    }
}

/// Calls `task` `task_count` times on the current rayon pool.
fn run_on_rayon(task_count: usize, task: &(dyn Fn() + Sync)) {
    match task_count {
        0 => {}
        1 => task(),
        _ => join_tasks(&mut || run_on_rayon(task_count / 2, task), &mut || {
            run_on_rayon(task_count.div_ceil(2), task)
        }),
    }
}

/// Calls `rayon::join`. Not generic, since each instantiation of that takes several KB of code.
#[inline(never)]
fn join_tasks(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

/// Like [`join_tasks`], and returns the tasks' results.
pub(crate) fn join_results<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let mut first = Some(first);
    let mut second = Some(second);
    let mut first_result = None;
    let mut second_result = None;
    join_tasks(&mut || first_result = first.take().map(|task| task()), &mut || {
        second_result = second.take().map(|task| task())
    });
    first_result.zip(second_result).expect("both tasks have run")
}

/// Restores `IS_IN_HOST_TASK` on drop, also after a panic.
struct HostTaskGuard {
    was_in_task: bool,
}

impl Drop for HostTaskGuard {
    fn drop(&mut self) {
        IS_IN_HOST_TASK.set(self.was_in_task);
    }
}
