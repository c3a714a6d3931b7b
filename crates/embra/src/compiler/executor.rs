//! Runs a [`LoadWorker`] on a background thread, or inside updates if threads are off or unavailable.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::worker::{LoadJob, LoadResult, LoadWorker};

/// The interval at which watched files are polled for changes.
const POLL_INTERVAL_SECONDS: f64 = 0.25;
const HAS_THREADS: bool = cfg!(all(feature = "threads", not(target_family = "wasm")));

/// Without a thread, the executor runs jobs when it is asked for a result, and reads no clock.
pub(super) struct Executor {
    /// `None` while `thread` owns the worker.
    worker: Option<LoadWorker>,
    thread: Option<WorkerThread>,
    /// The jobs that wait for execution on the calling thread.
    jobs: VecDeque<LoadJob>,
    /// The completed results that precede those of `jobs` and of `thread`.
    results: VecDeque<LoadResult>,
    /// The manager's time of the next poll on the calling thread.
    next_poll_time: f64,
}

impl Executor {
    pub(super) fn new(worker: LoadWorker) -> Self {
        Self {
            worker: Some(worker),
            thread: None,
            jobs: VecDeque::new(),
            results: VecDeque::new(),
            next_poll_time: 0.0,
        }
    }

    /// Starts or joins the background thread. Joining waits for the submitted jobs.
    pub(super) fn set_threaded(&mut self, is_threaded: bool) {
        if is_threaded && HAS_THREADS {
            if let Some(worker) = self.worker.take() {
                let thread = self.thread.insert(WorkerThread::spawn(worker));
                self.jobs.drain(..).for_each(|job| _ = thread.jobs.send(job));
            }
        } else if let Some(WorkerThread { jobs, results, mut handle }) = self.thread.take() {
            drop(jobs);
            self.worker = handle.join();
            self.results.extend(results.into_inner().unwrap_or_else(PoisonError::into_inner));
        }
    }

    pub(super) fn submit(&mut self, job: LoadJob) {
        match &self.thread {
            // If the thread has exited, `wait_for_result` reports that.
            Some(thread) => _ = thread.jobs.send(job),
            None => self.jobs.push_back(job),
        }
    }

    /// Returns a result if one is ready. Without a thread, this executes jobs, and polls the watched
    /// files if that is due at the manager's `time`.
    pub(super) fn poll_result(&mut self, time: f64) -> Option<LoadResult> {
        if let Some(thread) = &mut self.thread {
            return self.results.pop_front().or_else(|| thread.get_results().try_recv().ok());
        }
        if self.jobs.is_empty() && time >= self.next_poll_time {
            self.next_poll_time = time + POLL_INTERVAL_SECONDS;
            self.worker.as_mut()?.reload_changed_files(|result| self.results.push_back(result));
        }
        self.wait_for_result()
    }

    /// Blocks until the next result. Returns `None` if no result can arrive.
    pub(super) fn wait_for_result(&mut self) -> Option<LoadResult> {
        self.results.pop_front().or_else(|| match &mut self.thread {
            Some(thread) => thread.get_results().recv().ok(),
            None => {
                let worker = self.worker.as_mut()?;
                std::iter::from_fn(|| self.jobs.pop_front()).find_map(|job| worker.execute(job))
            }
        })
    }
}

/// Dropping the thread waits for the current load, so the source is not called afterward.
struct WorkerThread {
    jobs: Sender<LoadJob>,
    /// Never locked. The mutex only makes the manager `Sync`.
    results: Mutex<Receiver<LoadResult>>,
    /// Declared last, so that the thread is joined after both channels have closed.
    handle: JoinOnDrop,
}

impl WorkerThread {
    fn spawn(mut worker: LoadWorker) -> Self {
        let (job_sender, job_receiver) = channel();
        let (result_sender, result_receiver) = channel();
        let handle = std::thread::Builder::new()
            .name("embra loader".into())
            .spawn(move || {
                run_worker(&mut worker, &job_receiver, &result_sender);
                worker
            })
            .expect("failed to spawn the loader thread");
        Self {
            jobs: job_sender,
            results: Mutex::new(result_receiver),
            handle: JoinOnDrop(Some(handle)),
        }
    }

    fn get_results(&mut self) -> &Receiver<LoadResult> {
        self.results.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

struct JoinOnDrop(Option<JoinHandle<LoadWorker>>);

impl JoinOnDrop {
    /// Returns the worker, or `None` if the thread has panicked.
    fn join(&mut self) -> Option<LoadWorker> {
        self.0.take()?.join().ok()
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        self.join();
    }
}

/// Returns when either channel is closed.
fn run_worker(worker: &mut LoadWorker, jobs: &Receiver<LoadJob>, results: &Sender<LoadResult>) {
    let poll_interval = Duration::from_secs_f64(POLL_INTERVAL_SECONDS);
    let mut next_poll_time = Instant::now() + poll_interval;
    loop {
        match jobs.recv_timeout(next_poll_time.saturating_duration_since(Instant::now())) {
            Ok(job) => {
                if worker.execute(job).is_some_and(|result| results.send(result).is_err()) {
                    return;
                }
            }
            Err(RecvTimeoutError::Timeout) => {
                worker.reload_changed_files(|result| _ = results.send(result));
                next_poll_time = Instant::now() + poll_interval;
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
