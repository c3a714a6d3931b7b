//! Merges the steps of pools into shared dispatches.
//!
//! The Y index of a workgroup selects its pool's [`StepParams`]. So pools with the same bind group share
//! `begin_step`, and those whose emitters also have the same structure share every dispatch.

use std::sync::Arc;

use wgpu::ComputePipeline;

use super::bind_groups::StepGroup;
use super::commands::Dispatch;
use super::kernels::{EmitterKernels, SharedKernels};
use super::layout::{MAX_POOLS_PER_DISPATCH, WORKGROUP_SIZE};
use super::params::{ParamsBuffer, StepParams};

/// Steps with equal values are independent, and a greater value depends on the lesser ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StepOrder {
    /// A sub-emitter reads the events of its parent's step.
    pub(super) generation: usize,
    /// An emitter's shards share its instance counts.
    pub(super) shard_index: usize,
}

/// The step of one pool.
pub(super) struct PoolStep {
    pub(super) order: StepOrder,
    pub(super) group: Arc<StepGroup>,
    pub(super) kernels: Arc<EmitterKernels>,
    pub(super) params: StepParams,
}

/// Consecutive steps whose parameters have been written.
struct WrittenSteps<'a> {
    steps: &'a [PoolStep],
    params_offset: u32,
}

impl WrittenSteps<'_> {
    /// Returns the dispatch of `pipeline` for all steps, each of which has `count_invocations` invocations.
    fn create_dispatch(
        &self,
        pipeline: &ComputePipeline,
        count_invocations: fn(&StepParams) -> u32,
    ) -> Dispatch {
        let counts = self.steps.iter().map(|step| count_invocations(&step.params));
        Dispatch {
            pipeline: pipeline.clone(),
            buffers: self.steps[0].group.bind_group.clone(),
            params_offsets: [0, self.params_offset],
            workgroup_counts: [
                counts.fold(1, u32::max).div_ceil(WORKGROUP_SIZE),
                self.steps.len() as u32,
            ],
        }
    }

    /// Appends the dispatches that follow `begin_step`. All steps must have the same kernels.
    fn append_emitter_dispatches(&self, shared: &SharedKernels, dispatches: &mut Vec<Dispatch>) {
        let kernels = &self.steps[0].kernels;
        let update = kernels.update_particles.get_pipeline();
        dispatches.push(self.create_dispatch(update, |params| params.update.max_count));
        if let Some(admit) = &kernels.admit_batches
            && self.steps.iter().any(|step| step.params.batches.capacity > 0)
        {
            let admit = admit.get_pipeline();
            dispatches.push(self.create_dispatch(admit, |params| params.batches.capacity));
            dispatches.push(self.create_dispatch(shared.scan_batches.get_pipeline(), |_| 1));
        }
        let spawn = kernels.spawn_particles.get_pipeline();
        dispatches.push(self.create_dispatch(spawn, |params| params.spawn.max_count));
    }
}

/// Returns the dispatches of `steps`, and writes their parameters to `params`.
pub(super) fn merge_steps(
    steps: &mut [PoolStep],
    shared: &SharedKernels,
    params: &mut ParamsBuffer,
) -> Vec<Dispatch> {
    let get_group_key = |step: &PoolStep| (step.order, Arc::as_ptr(&step.group));
    steps.sort_by_cached_key(|step| (get_group_key(step), Arc::as_ptr(&step.kernels)));
    let mut dispatches = Vec::new();
    let groups = steps.chunk_by(|a, b| get_group_key(a) == get_group_key(b));
    for steps in groups.flat_map(|group| group.chunks(MAX_POOLS_PER_DISPATCH as usize)) {
        let offsets: Vec<_> = steps.iter().map(|step| params.write_params(&step.params)).collect();
        let begin_step = shared.begin_step.get_pipeline();
        let count_blocks = |params: &StepParams| params.update.max_count.div_ceil(WORKGROUP_SIZE);
        let all_steps = WrittenSteps { steps, params_offset: offsets[0] };
        dispatches.push(all_steps.create_dispatch(begin_step, count_blocks));

        let mut first_index = 0;
        for steps in steps.chunk_by(|a, b| Arc::ptr_eq(&a.kernels, &b.kernels)) {
            let written = WrittenSteps { steps, params_offset: offsets[first_index] };
            written.append_emitter_dispatches(shared, &mut dispatches);
            first_index += steps.len();
        }
    }
    dispatches
}
