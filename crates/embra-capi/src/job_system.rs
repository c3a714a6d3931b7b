//! Runs parallel steps on the host's job system.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use crate::boundary::{Status, create_argument_error, read_argument, run_guarded};

/// The callback of a host's thread pool. Managers that update concurrently call it concurrently.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JobSystem {
    /// User data, passed to the callback.
    pub user: *mut c_void,
    /// Calls `task(context)` `task_count` times, concurrently on any threads, and returns when all
    /// those calls have returned. A task never waits for another task, and never calls `run_tasks`. The
    /// threads must not flush subnormal numbers to zero, or results can differ.
    pub run_tasks: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            task: unsafe extern "C" fn(context: *mut c_void),
            context: *mut c_void,
            task_count: u32,
        ),
    >,
    /// The number of threads that run tasks, including the calling thread if it takes part.
    pub thread_count: u32,
}

struct HostJobSystem(JobSystem);

// SAFETY: `JobSystem` documents that the callback is called from multiple threads.
unsafe impl Send for HostJobSystem {}
// SAFETY: `JobSystem` documents that the callback is called concurrently.
unsafe impl Sync for HostJobSystem {}

struct TaskContext<'a> {
    task: &'a (dyn Fn() + Sync),
    /// The payload of a task's panic, which must not unwind through the host's code.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

unsafe extern "C" fn run_task(context: *mut c_void) {
    // SAFETY: the host passes on the `TaskContext` of `run_tasks`, which has not returned.
    let context = unsafe { &*context.cast::<TaskContext>() };
    if let Err(panic) = catch_unwind(AssertUnwindSafe(context.task)) {
        *context.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
    }
}

impl embra::JobSystem for HostJobSystem {
    fn get_thread_count(&self) -> usize {
        self.0.thread_count as usize
    }

    fn run_tasks(&self, task_count: usize, task: &(dyn Fn() + Sync)) {
        let run_tasks = self.0.run_tasks.expect("`embra_set_job_system` rejects a null callback");
        let mut context = TaskContext { task, panic: Mutex::new(None) };
        // SAFETY: `context` outlives the callback, which returns after all tasks have returned.
        unsafe { run_tasks(self.0.user, run_task, (&raw mut context).cast(), task_count as u32) };
        if let Some(panic) = context.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
            resume_unwind(panic);
        }
    }
}

/// Makes every manager whose `threads` setting is on run its parallel steps on `job_system`, or on Embra's
/// own thread pool if `job_system` is null. Results do not change. An update that is in progress can still
/// call the previous job system. Returns `INVALID` if `run_tasks` is null or `thread_count` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_job_system(job_system: *const JobSystem) -> Status {
    run_guarded(|| {
        embra::set_job_system(match read_argument!(get_optional_reference(job_system)) {
            None => None,
            Some(JobSystem { run_tasks: None, .. }) => {
                return Err(create_argument_error("`job_system.run_tasks` is null"));
            }
            Some(JobSystem { thread_count: 0, .. }) => {
                return Err(create_argument_error("`job_system.thread_count` must be >= 1, got 0"));
            }
            Some(&job_system) => Some(Arc::new(HostJobSystem(job_system))),
        });
        Ok(())
    })
}

#[test]
fn task_panic_resumes_on_calling_thread() {
    use embra::JobSystem as _;

    unsafe extern "C" fn run_serially(
        _: *mut c_void,
        task: unsafe extern "C" fn(*mut c_void),
        context: *mut c_void,
        task_count: u32,
    ) {
        // SAFETY: `context` is the argument that `task` expects.
        (0..task_count).for_each(|_| unsafe { task(context) });
    }
    let job_system = HostJobSystem(JobSystem {
        user: std::ptr::null_mut(),
        run_tasks: Some(run_serially),
        thread_count: 2,
    });
    let panic = catch_unwind(|| job_system.run_tasks(2, &|| panic!("intentional"))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"intentional"));
}
