//! Runs the update kernel, and with it the first draw kernel, over a pool's blocks.

use embra_asset::CompiledEmitter;
use embra_asset::layout::{ALIVE, column};
use embra_kernel::{Column, Kernel, Runner, StoreMode};

use super::Emitter;
use super::records::RecordWriter;
use super::substeps::{Substepper, find_rejected_lanes};
#[cfg(feature = "threads")]
use super::threading::{MAX_BLOCKS_PER_TASK, run_event_tasks};
use super::threading::{for_each_block, run_block_tasks};
use crate::bounds::SpriteExtent;
use crate::event_record::EventRecordBuffers;
use crate::instances::Instances;
use crate::pool::Block;
use crate::step_context::StepContext;
use crate::workspace::Workspace;

impl Emitter {
    /// Borrows the parts of the emitter that a pass over its pool uses.
    #[inline]
    fn begin_update_pass<'a>(
        &'a mut self,
        compiled: &CompiledEmitter,
        instances: &'a Instances,
        context: &'a StepContext,
    ) -> UpdatePass<'a> {
        let substep_kernel = self.substep_kernel.as_deref();
        UpdatePass {
            updater: Updater {
                update_kernel: &self.update_kernel,
                substep_kernel: substep_kernel.filter(|_| context.may_need_substeps(compiled)),
                instances,
                stored_column_count: compiled.columns,
                needs_prefetching: self.pool.needs_prefetching(),
                context,
            },
            blocks: &mut self.pool.blocks,
            event_records: &mut self.event_records,
            draw_kernel: &self.renderers.first.kernel,
        }
    }

    /// Updates every particle on the current thread, and removes the dead ones.
    pub(super) fn update_pool(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
    ) {
        let UpdatePass { updater, blocks, event_records, .. } =
            self.begin_update_pass(compiled, instances, context);
        updater.update_blocks(blocks, Some(event_records));
        self.count_removed_particles(instances);
    }

    /// Like [`update_pool`](Self::update_pool), but on several threads.
    pub(super) fn update_pool_in_parallel(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
    ) {
        #[cfg(feature = "threads")]
        if self.event_records.has_consumers() {
            return self.update_pool_with_events_in_parallel(compiled, instances, context);
        }
        let UpdatePass { updater, blocks, .. } =
            self.begin_update_pass(compiled, instances, context);
        run_block_tasks(blocks, RecordWriter::empty(), &|blocks, _| {
            updater.update_blocks(blocks, None);
            SpriteExtent::EMPTY
        });
        self.count_removed_particles(instances);
    }

    /// Each task collects its own event records, which are then joined in the order of the blocks.
    #[cfg(feature = "threads")]
    fn update_pool_with_events_in_parallel(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
    ) {
        let task_count = self.pool.blocks.len().div_ceil(MAX_BLOCKS_PER_TASK);
        let mut task_records = std::mem::take(&mut self.task_event_records);
        while task_records.len() < task_count {
            task_records.push(EventRecordBuffers::new(compiled));
        }
        let UpdatePass { updater, blocks, event_records, .. } =
            self.begin_update_pass(compiled, instances, context);
        run_event_tasks(blocks, &mut task_records, &|blocks, event_records| {
            updater.update_blocks(blocks, Some(event_records));
        });
        task_records[..task_count].iter_mut().for_each(|records| event_records.append(records));
        self.task_event_records = task_records;
        self.count_removed_particles(instances);
    }

    /// Like [`update_pool`](Self::update_pool), but also draws each block to `writer`.
    pub(super) fn update_and_draw_pool(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
        writer: &mut RecordWriter,
    ) {
        let UpdatePass { updater, blocks, event_records, draw_kernel } =
            self.begin_update_pass(compiled, instances, context);
        for_each_block(blocks, |block, mut next_columns, workspace| {
            let particle_count = block.len;
            // The update kernel prefetches the output records or, where those bypass the cache, the
            // first half of the next block. The draw kernel prefetches the rest of the next block.
            updater.update_block(block, workspace, Some(event_records), |runner| {
                match writer.store_mode {
                    _ if !updater.needs_prefetching => {}
                    StoreMode::Cached => writer.prefetch(runner, particle_count),
                    StoreMode::Streamed => {
                        let first_half = next_columns.split_off(..next_columns.len() / 2);
                        runner.prefetch(first_half.unwrap_or_default());
                    }
                }
            });
            let mut runner = draw_kernel.runner(&instances.rows, &mut workspace.scratch);
            if updater.needs_prefetching {
                runner.prefetch(next_columns);
            }
            writer.draw_block(runner, &mut block.columns, block.len);
        });
        self.count_removed_particles(instances);
    }

    /// Subtracts the particles that were just removed from the pool's and the instances' counts.
    pub(super) fn count_removed_particles(&mut self, instances: &mut Instances) {
        for block in &mut self.pool.blocks {
            let slots = block.take_removed_slots();
            self.particle_counts.decrement(slots, instances);
            self.pool.len -= slots.len();
        }
    }
}

/// Disjoint borrows of an emitter, for one pass over its pool.
struct UpdatePass<'a> {
    updater: Updater<'a>,
    blocks: &'a mut [Block],
    event_records: &'a mut EventRecordBuffers,
    draw_kernel: &'a Kernel,
}

/// An emitter's bound update and substep kernels.
struct Updater<'a> {
    update_kernel: &'a Kernel,
    /// `None` if the update kernel cannot reject this step.
    substep_kernel: Option<&'a Kernel>,
    instances: &'a Instances,
    stored_column_count: usize,
    needs_prefetching: bool,
    context: &'a StepContext,
}

impl Updater<'_> {
    /// Updates each of `blocks` and removes its dead particles.
    fn update_blocks(
        &self,
        blocks: &mut [Block],
        mut event_records: Option<&mut EventRecordBuffers>,
    ) {
        for_each_block(blocks, |block, next_columns, workspace| {
            self.update_block(block, workspace, event_records.as_deref_mut(), |runner| {
                if self.needs_prefetching {
                    runner.prefetch(next_columns);
                }
            });
        });
    }

    /// Updates `block` and removes its dead particles. `set_prefetch` receives the update kernel's
    /// runner before the run.
    #[inline]
    fn update_block(
        &self,
        block: &mut Block,
        workspace: &mut Workspace,
        mut event_records: Option<&mut EventRecordBuffers>,
        set_prefetch: impl FnOnce(&mut Runner),
    ) {
        let rows = &self.instances.rows;
        let mut runner = self.update_kernel.runner(rows, &mut workspace.scratch);
        set_prefetch(&mut runner);
        let outputs = runner.run(&mut block.columns, block.len);
        if let Some(event_records) = &mut event_records {
            event_records.collect_outputs(&outputs);
        }
        let mut dead_lanes = outputs.false_lanes(ALIVE);
        if let Some(kernel) = self.substep_kernel
            && let rejected_lanes = find_rejected_lanes(&outputs)
            && !rejected_lanes.is_empty()
        {
            let substepper = Substepper {
                kernel,
                simd: self.context.simd,
                rows,
                stored_column_count: self.stored_column_count,
                scratch: &mut workspace.scratch,
                block: &mut workspace.substep_block,
                event_records,
            };
            let get_seconds = |columns: &[Column], lane: usize| {
                let slot = columns[column::INSTANCE].0[lane] as usize;
                self.instances.get_instance_step(slot, self.context.update_seconds.unwrap_or(0.0))
            };
            substepper.step_lanes(&mut block.columns, rejected_lanes, get_seconds, |death| {
                dead_lanes.insert(death.lane)
            });
        }
        block.remove_lanes(&dead_lanes, self.context.simd);
    }
}
