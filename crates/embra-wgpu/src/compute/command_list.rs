//! Orders a submission's commands into few compute passes.
//!
//! A copy ends a compute pass. So each operation on a simulation's pools, such as a step, is recorded into one
//! **stage**: its clears and copies, then its dispatches, then its readbacks. Simulations share no range that is written, so the
//! first operations of all of them share the first stage, their second operations the second, and so on.

use wgpu::{BindGroup, Buffer, CommandEncoder};

use super::buffers::BufferRange;
use super::commands::{BufferCopy, Dispatch};
use super::kernels::SharedKernels;
use super::params::ParamsBuffer;
use super::readback_layout::{ReadbackLayout, ReadbackRequest};
use super::step_dispatches::{PoolStep, merge_steps};
use super::timer::Timer;

#[derive(Default)]
pub(super) struct Stage {
    pub(super) clears: Vec<BufferRange>,
    pub(super) copies: Vec<BufferCopy>,
    /// Become the first of `dispatches`.
    pub(super) steps: Vec<PoolStep>,
    pub(super) dispatches: Vec<Dispatch>,
    /// Become `readbacks`.
    pub(super) readback_requests: Vec<ReadbackRequest>,
    readbacks: Vec<BufferCopy>,
}

/// Identifies a stage of a submission. A later stage compares greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StageId {
    submission_serial: u64,
    index: usize,
}

#[derive(Default)]
pub(super) struct CommandList {
    stages: Vec<Stage>,
    current: StageId,
}

impl CommandList {
    /// Records into the first stage of this submission that is not before `earliest`. Returns the stage after it.
    pub(super) fn select_stage(&mut self, earliest: StageId) -> StageId {
        self.current = earliest.max(StageId { index: 0, ..self.current });
        StageId { index: self.current.index + 1, ..self.current }
    }

    /// Records into the last stage, so that new dispatches follow all others.
    pub(super) fn select_last_stage(&mut self) {
        self.current.index = self.stages.len().saturating_sub(1);
    }

    pub(super) fn get_current_stage(&mut self) -> &mut Stage {
        let index = self.current.index;
        self.stages.resize_with(self.stages.len().max(index + 1), Stage::default);
        &mut self.stages[index]
    }

    pub(super) fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// Turns the recorded steps into dispatches, and the readback requests into copies. Call this before encoding.
    pub(super) fn merge_commands(
        &mut self,
        kernels: &SharedKernels,
        params: &mut ParamsBuffer,
        readback_layout: &mut ReadbackLayout,
    ) {
        for stage in &mut self.stages {
            stage.dispatches.splice(..0, merge_steps(&mut stage.steps, kernels, params));
            let requests = std::mem::take(&mut stage.readback_requests);
            stage.readbacks = readback_layout.assign_requests(requests);
        }
    }

    pub(super) fn count_dispatches(&self) -> usize {
        self.stages.iter().map(|stage| stage.dispatches.len()).sum()
    }

    pub(super) fn count_passes(&self) -> usize {
        let has_pass = |stage: &&Stage| !stage.steps.is_empty() || !stage.dispatches.is_empty();
        self.stages.iter().filter(has_pass).count()
    }

    /// Encodes the commands, and starts the next submission. `timer` is resolved after the last pass.
    pub(super) fn encode_and_clear(
        &mut self,
        encoder: &mut CommandEncoder,
        shared_group: &BindGroup,
        readback_buffer: Option<&Buffer>,
        timer: Option<&Timer>,
    ) {
        let pass_count = self.count_passes();
        let mut pass_index = 0;
        for stage in self.stages.drain(..) {
            for range in &stage.clears {
                let size = Some(range.get_byte_count());
                encoder.clear_buffer(&range.buffer, range.get_byte_offset(0), size);
            }
            stage.copies.iter().for_each(|copy| copy.encode(encoder, readback_buffer));
            if !stage.dispatches.is_empty() {
                let timestamp_writes =
                    timer.and_then(|timer| timer.get_writes(pass_index, pass_count));
                pass_index += 1;
                let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                    label: Some("embra"),
                    timestamp_writes,
                });
                for dispatch in &stage.dispatches {
                    pass.set_pipeline(&dispatch.pipeline);
                    pass.set_bind_group(0, shared_group, &dispatch.params_offsets);
                    pass.set_bind_group(1, &dispatch.buffers, &[]);
                    let [x, y] = dispatch.workgroup_counts;
                    pass.dispatch_workgroups(x, y, 1);
                }
                drop(pass);
                if let Some(timer) = timer.filter(|_| pass_index == pass_count) {
                    timer.resolve_timestamps(encoder);
                }
            }
            stage.readbacks.iter().for_each(|copy| copy.encode(encoder, readback_buffer));
        }
        self.current = StageId { submission_serial: self.current.submission_serial + 1, index: 0 };
    }
}
