//! Creates the plans of emitters in jobs, and keeps them while their effect is alive.

use std::sync::Arc;

use embra::LoadBudget;
use embra_asset::Effect;

use super::context::ComputeContext;
use super::plan::{EffectPlan, EmitterPlan};
use crate::asset_cache::AssetCache;
use crate::jobs::{Deferred, JobQueue};

/// The estimated cost of writing an emitter's WGSL and uploading its constants.
const PLAN_MICROSECONDS: u32 = 300;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PlanKey {
    emitter_index: usize,
    is_interpolated: bool,
}

pub(super) struct PlanCache {
    plans: AssetCache<Effect, Arc<Deferred<Arc<EmitterPlan>>>, PlanKey>,
    /// Declared last, so that it skips the jobs whose results have been dropped.
    jobs: JobQueue,
}

impl PlanCache {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self { plans: AssetCache::default(), jobs: JobQueue::new(device) }
    }

    /// Polls the jobs for the emitters of `effect` in `emitter_mask`. Returns their plan once every kernel is ready.
    pub(super) fn poll_effect_plan(
        &mut self,
        context: &Arc<ComputeContext>,
        effect: &Arc<Effect>,
        emitter_mask: &[bool],
        is_interpolated: bool,
        budget: &mut LoadBudget,
    ) -> Option<EffectPlan> {
        let mut is_ready = context.kernels.poll_pipelines(&self.jobs, budget);
        let mut emitters = vec![None; emitter_mask.len()];
        for emitter_index in (0..emitters.len()).filter(|&index| emitter_mask[index]) {
            let key = PlanKey { emitter_index, is_interpolated };
            emitters[emitter_index] = self.poll_emitter_plan(context, effect, key, budget);
            is_ready &= emitters[emitter_index].is_some();
        }
        is_ready.then(|| EffectPlan::new(context, effect, emitters))
    }

    fn poll_emitter_plan(
        &mut self,
        context: &ComputeContext,
        effect: &Arc<Effect>,
        key: PlanKey,
        budget: &mut LoadBudget,
    ) -> Option<Arc<EmitterPlan>> {
        let plan = self.plans.get_or_create(effect, key, Arc::default);
        let device = context.device.clone();
        let queue = context.queue.clone();
        let compiler = context.compiler.clone();
        let allocators = context.allocators.clone();
        let effect = effect.clone();
        let create_plan = move || {
            let emitter = &effect.emitters()[key.emitter_index];
            let PlanKey { is_interpolated, .. } = key;
            EmitterPlan::new(&device, &queue, &compiler, &allocators, emitter, is_interpolated)
                .into()
        };
        let plan = self.jobs.poll_job(plan, budget, PLAN_MICROSECONDS, create_plan)?;
        plan.kernels.poll_pipelines(&self.jobs, budget).then(|| plan.clone())
    }

    /// Frees the plans of the effects that have been dropped.
    pub(super) fn remove_unused(&mut self) {
        self.plans.remove_unused();
    }
}
