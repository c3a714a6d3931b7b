//! The parts of an emitter's step that concern its stateless particles.

use embra_asset::{CompiledEmitter, StatelessPrograms};

use super::Emitter;
use super::lazy_stateless_pool::HAS_STATELESS;
use super::spawning::SpawnTarget;
use crate::instances::Instances;
use crate::options::Options;
use crate::stateless::OriginBounds;
use crate::step_context::{DrawMode, StepContext};

/// Returns the programs of `compiled`, if its new particles can be stateless in a step with `options` and `draw_mode`.
#[inline]
fn select_programs<'a>(
    compiled: &'a CompiledEmitter,
    options: &Options,
    draw_mode: DrawMode,
) -> Option<&'a StatelessPrograms> {
    let programs = (HAS_STATELESS && options.allows_stateless)
        .then_some(&compiled.stateless)?
        .as_deref()
        .ok()?;
    // Only the update program keeps a particle that expires in a later step of the same frame.
    let has_undrawn_steps =
        draw_mode == DrawMode::Skip || options.interpolation_lag_seconds.is_some();
    (!(programs.keeps_undrawn && has_undrawn_steps)).then_some(programs)
}

impl Emitter {
    /// Returns the number of live particles, simulated or stateless.
    #[inline]
    pub(crate) fn count_particles(&self) -> usize {
        self.pool.len + self.count_stateless_particles()
    }

    #[inline]
    pub(crate) fn count_stateless_particles(&self) -> usize {
        self.stateless.get().map_or(0, |stateless| stateless.ring.live_count)
    }

    /// Preallocates stateless storage, if `options` allow stateless particles.
    pub(crate) fn reserve_stateless(
        &mut self,
        compiled: &CompiledEmitter,
        options: &Options,
        instance_count: usize,
        particle_count: usize,
    ) {
        if let Some(programs) = select_programs(compiled, options, DrawMode::Draw) {
            let stateless = self.stateless.get_or_create(compiled, programs);
            stateless.reserve(programs, instance_count, particle_count);
            stateless.batches.reserve(self.schedule.batches.capacity());
        }
    }

    /// Precedes the step of the simulated particles. Converts and expires stateless particles, and sets aside the spawn
    /// batches that will be stateless.
    #[inline]
    pub(crate) fn begin_stateless_step(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
        options: &Options,
        draw_mode: DrawMode,
    ) {
        let Some(programs) = select_programs(compiled, options, draw_mode) else {
            return self.convert_stateless_particles(compiled, &|_| true, instances, context);
        };
        let stateless = self.stateless.get_or_create(compiled, programs);
        if stateless.ring.live_count > 0 {
            stateless.convert_changed_instances(programs, instances, context, &mut self.pool);
        }
        if let Some(seconds) = context.update_seconds {
            stateless.expire_particles(
                seconds,
                compiled,
                instances,
                context,
                &mut self.particle_counts,
            );
        }
        stateless.take_batches(&mut self.schedule.batches, instances);
    }

    /// Follows the step of the simulated particles, whose deaths free capacity. Spawns the stateless particles.
    #[inline]
    pub(crate) fn finish_stateless_step(
        &mut self,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
        draw_mode: DrawMode,
    ) {
        let (Some(stateless), Ok(programs)) = (self.stateless.get_mut(), &compiled.stateless)
        else {
            return;
        };
        let origins = stateless
            .batches
            .iter()
            .map(|batch| OriginBounds::from_row(instances.rows.get(batch.slot as usize)));
        let origins = origins.fold(OriginBounds::EMPTY, OriginBounds::union);
        self.schedule.batches.append(&mut stateless.batches);
        self.spawn_scheduled_particles(
            compiled,
            instances,
            context,
            SpawnTarget::Stateless(origins),
        );
        self.peak_particle_count = self.peak_particle_count.max(self.count_particles());
        if let Some(stateless) = self.stateless.get_mut() {
            stateless.capture_draw_state(
                compiled,
                programs,
                &mut instances.rows,
                context,
                draw_mode,
            );
        }
    }

    /// Moves the stateless particles whose instance's slot passes `is_selected` to the simulated pool.
    #[inline]
    pub(crate) fn convert_stateless_particles(
        &mut self,
        compiled: &CompiledEmitter,
        is_selected: &dyn Fn(u32) -> bool,
        instances: &mut Instances,
        context: &StepContext,
    ) {
        if let Some(stateless) =
            self.stateless.get_mut().filter(|stateless| stateless.ring.live_count > 0)
            && let Ok(programs) = &compiled.stateless
        {
            stateless.convert_particles(
                programs,
                is_selected,
                &mut instances.rows,
                context,
                &mut self.pool,
            );
        }
    }

    pub(super) fn remove_killed_stateless_particles(&mut self, instances: &mut Instances) {
        let Some(stateless) = self.stateless.get_mut() else { return };
        let totals = std::cell::RefCell::new(instances.split_particle_counts().1);
        stateless.ring.remove_particles(&|slot| totals.borrow().is_killed(slot), &mut |slot| {
            self.particle_counts.subtract(slot, 1, &mut totals.borrow_mut())
        });
    }
}
