//! The order of the update, spawn and draw passes within one emitter's step.

use embra_asset::{CompiledEmitter, limits};
use embra_kernel::StoreMode;

use super::spawning::SpawnTarget;
use super::{Emitter, Renderer, Threading};
use crate::instances::Instances;
use crate::spawn_batch::count_spawns;
use crate::step_context::StepContext;
use crate::workspace::with_workspace;

/// From this block count on, each block is drawn right after its update, while it is in the cache. A
/// smaller pool is drawn after spawning, which saves a separate draw kernel run for the new particles.
const MIN_FUSED_BLOCK_COUNT: usize = 3;

impl Emitter {
    /// Updates the existing particles and spawns the scheduled ones. Leaves the draw data empty.
    pub(crate) fn step_without_drawing(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
        threading: Threading,
    ) {
        if self.prepare_step(compiled, instances, context) > 0 {
            threading.install(|| self.update_and_spawn(compiled, instances, context, threading));
        }
    }

    /// Updates the existing particles, spawns the scheduled ones, and generates the draw records.
    pub(crate) fn step_and_draw(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
        threading: Threading,
    ) {
        let max_particle_count = self.prepare_step(compiled, instances, context);
        if max_particle_count == 0 {
            return;
        }
        self.renderers.first.prepare_drawing(instances, context, max_particle_count);
        if self.can_fuse_passes(context, threading) {
            self.run_fused_passes(compiled, instances, context);
        } else {
            threading.install(|| {
                self.update_and_spawn(compiled, instances, context, threading);
                self.renderers.first.draw_pool(&mut self.pool, instances, threading);
            });
        }
        for renderer in &mut self.renderers.others {
            renderer.prepare_drawing(instances, context, max_particle_count);
            renderer.draw_pool(&mut self.pool, instances, threading);
        }
    }

    /// Clears the outputs of the previous step, and binds the update and substep kernels. Returns an
    /// upper bound on the particle count during the step. If that is 0, the step is complete.
    #[inline]
    fn prepare_step(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
    ) -> usize {
        self.renderers.iter_mut().for_each(Renderer::clear_records);
        self.event_records.clear();
        let live_count = self.pool.len;
        let total_count = count_spawns(&self.schedule.batches).saturating_add(live_count as u64);
        let max_count = (total_count.min(limits::PARTICLES.into()) as usize).max(live_count);
        self.peak_particle_count = self.peak_particle_count.max(max_count);
        if max_count == 0 {
            self.pool.compact_blocks();
            self.schedule.batches.clear();
            return 0;
        }
        let needs_update = self.needs_update(context);
        if needs_update && self.is_interpolated() {
            self.store_previous_positions(compiled);
        }
        with_workspace(|workspace| {
            let rows = &mut instances.rows;
            let scratch = &mut workspace.scratch;
            if needs_update {
                context.bind_kernel(&mut self.update_kernel, rows, live_count, scratch);
            }
            if let Some(kernel) = &mut self.substep_kernel
                && context.may_need_substeps(compiled)
            {
                context.bind_kernel(kernel, rows, max_count, scratch);
            }
        });
        max_count
    }

    /// Returns whether there are particles to update, and a duration to update them by.
    #[inline]
    fn needs_update(&self, context: &StepContext) -> bool {
        context.update_seconds.is_some() && self.pool.len > 0
    }

    /// Threads cannot fuse the passes, since a block's offset in the draw records depends on the
    /// deaths in all earlier blocks.
    #[inline]
    fn can_fuse_passes(&self, context: &StepContext, threading: Threading) -> bool {
        self.pool.blocks.len() >= MIN_FUSED_BLOCK_COUNT
            && threading == Threading::Serial
            && self.needs_update(context)
            && !self.is_interpolated()
    }

    #[inline]
    fn update_and_spawn(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
        threading: Threading,
    ) {
        match threading {
            _ if !self.needs_update(context) => {}
            Threading::Serial => self.update_pool(compiled, instances, context),
            Threading::Parallel => self.update_pool_in_parallel(compiled, instances, context),
        }
        self.pool.compact_blocks();
        self.spawn_scheduled_particles(compiled, instances, context, SpawnTarget::Pool(None));
    }

    /// Draws each block right after it is updated or spawned, with the first renderer.
    fn run_fused_passes(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
    ) {
        let mut records = std::mem::take(&mut self.renderers.first.records);
        let mut writer = records.create_writer(self.renderers.first.select_store_mode(&self.pool));
        self.update_and_draw_pool(compiled, instances, context, &mut writer);
        self.pool.compact_blocks();
        writer.store_mode = StoreMode::Cached;
        self.spawn_scheduled_particles(
            compiled,
            instances,
            context,
            SpawnTarget::Pool(Some(&mut writer)),
        );
        let extent = writer.extent;
        let record_count = writer.len;
        self.renderers.first.records = records;
        self.renderers.first.finish_drawing(record_count, extent);
    }
}
