//! Iterates over a pool's blocks, on one thread or on several.

#[cfg(feature = "threads")]
use std::sync::{Mutex, PoisonError};

use embra_kernel::Column;

use super::Emitter;
use super::records::RecordWriter;
use crate::bounds::SpriteExtent;
#[cfg(feature = "threads")]
use crate::event_record::EventRecordBuffers;
#[cfg(feature = "threads")]
use crate::jobs::{Scheduler, join_results};
use crate::options::Options;
use crate::pool::Block;
use crate::workspace::{Workspace, with_workspace};

/// The minimum [work estimate](crate::Simulation::estimated_work) at which parallel execution saves more time
/// than waking the threads costs.
pub const PARALLEL_WORK_THRESHOLD: u64 = 12_000_000;
#[cfg(feature = "threads")]
pub(super) const MAX_BLOCKS_PER_TASK: usize = 8;

/// Whether an emitter's blocks are processed on one thread or on several.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Threading {
    Serial,
    Parallel,
}

impl Threading {
    /// Selects parallel execution if `options` allow threads and the pool of `emitter` is large enough.
    #[inline]
    pub(crate) fn select(emitter: &Emitter, options: &Options) -> Self {
        // The thread count is checked last: querying rayon starts its threads, which a small scene
        // does not need.
        let is_parallel = options.threads
            && emitter.estimate_work() >= PARALLEL_WORK_THRESHOLD
            && count_threads() > 1;
        if is_parallel { Self::Parallel } else { Self::Serial }
    }

    /// Runs `task`. In parallel mode on rayon, `task` runs on a worker, so that consecutive parallel
    /// loops wake the threads only once.
    #[inline]
    pub(super) fn install<R: Send>(self, task: impl FnOnce() -> R + Send) -> R {
        match self {
            #[cfg(feature = "threads")]
            Self::Parallel if matches!(Scheduler::get_current(), Scheduler::Rayon) => {
                join_results(task, || ()).0
            }
            _ => task(),
        }
    }
}

fn count_threads() -> usize {
    #[cfg(feature = "threads")]
    return Scheduler::get_current().get_thread_count();
    #[cfg(not(feature = "threads"))]
    1
}

/// Calls `visit` with each block, the columns of the following block, and the thread's workspace.
#[inline]
pub(super) fn for_each_block(
    mut blocks: &mut [Block],
    mut visit: impl FnMut(&mut Block, &[Column], &mut Workspace),
) {
    with_workspace(|workspace| {
        while let Some((block, later_blocks)) = std::mem::take(&mut blocks).split_first_mut() {
            visit(block, later_blocks.first().map_or(&[], |next| &next.columns), workspace);
            blocks = later_blocks;
        }
    });
}

/// Processes some blocks, writes their draw records, and returns the extent of those records.
type BlockTask<'a> = dyn Fn(&mut [Block], RecordWriter) -> SpriteExtent + Sync + 'a;

/// Splits `blocks` across parallel tasks. Each `task` writes a disjoint range of `writer`. Returns the
/// union of the extents that the tasks return.
pub(super) fn run_block_tasks(
    blocks: &mut [Block],
    writer: RecordWriter,
    task: &BlockTask,
) -> SpriteExtent {
    #[cfg(feature = "threads")]
    return match Scheduler::get_current() {
        Scheduler::Rayon => run_by_bisection(blocks, writer, task),
        scheduler => run_from_queue(&scheduler, blocks, writer, task),
    };
    #[cfg(not(feature = "threads"))]
    task(blocks, writer)
}

#[cfg(feature = "threads")]
fn count_particles(blocks: &[Block]) -> usize {
    blocks.iter().map(|block| block.len).sum()
}

/// Halves `blocks` recursively, so that each rayon thread processes a contiguous range.
#[cfg(feature = "threads")]
fn run_by_bisection(blocks: &mut [Block], writer: RecordWriter, task: &BlockTask) -> SpriteExtent {
    if blocks.len() <= MAX_BLOCKS_PER_TASK {
        return task(blocks, writer);
    }
    let (front, back) = blocks.split_at_mut(blocks.len() / 2);
    let (front_writer, back_writer) = writer.split_at(count_particles(front));
    let (front_extent, back_extent) = join_results(
        || run_by_bisection(front, front_writer, task),
        || run_by_bisection(back, back_writer, task),
    );
    front_extent.union(back_extent)
}

/// Runs one flat loop on `scheduler`, in which each task takes the next chunk of `blocks`.
#[cfg(feature = "threads")]
fn run_from_queue(
    scheduler: &Scheduler,
    blocks: &mut [Block],
    mut writer: RecordWriter,
    task: &BlockTask,
) -> SpriteExtent {
    let chunks = blocks.chunks_mut(MAX_BLOCKS_PER_TASK).map(|chunk| {
        let remaining_writer = std::mem::replace(&mut writer, RecordWriter::empty());
        let (chunk_writer, back_writer) = remaining_writer.split_at(count_particles(chunk));
        writer = back_writer;
        (chunk, chunk_writer)
    });
    let task_count = chunks.len();
    let queue = Mutex::new(chunks);
    let total_extent = Mutex::new(SpriteExtent::EMPTY);
    scheduler.run_tasks(task_count, &|| {
        let next = queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        if let Some((chunk, chunk_writer)) = next {
            let extent = task(chunk, chunk_writer);
            let mut total_extent = total_extent.lock().unwrap_or_else(PoisonError::into_inner);
            *total_extent = total_extent.union(extent);
        }
    });
    total_extent.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Splits `blocks` across parallel tasks of [`MAX_BLOCKS_PER_TASK`] blocks. The tasks receive the items of
/// `task_records` in the order of their blocks.
#[cfg(feature = "threads")]
pub(super) fn run_event_tasks(
    blocks: &mut [Block],
    task_records: &mut [EventRecordBuffers],
    task: &(dyn Fn(&mut [Block], &mut EventRecordBuffers) + Sync),
) {
    let chunks = blocks.chunks_mut(MAX_BLOCKS_PER_TASK).zip(task_records);
    let task_count = chunks.len();
    let queue = Mutex::new(chunks);
    Scheduler::get_current().run_tasks(task_count, &|| {
        let next = queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        if let Some((chunk, event_records)) = next {
            task(chunk, event_records);
        }
    });
}
