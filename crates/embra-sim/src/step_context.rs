//! The inputs that all emitters share within one step.

use embra_asset::CompiledEmitter;
use embra_asset::layout::uniform;
use embra_kernel::{Kernel, Rows, Scratch, SimdLevel};

/// Whether a step generates draw data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DrawMode {
    Draw,
    Skip,
}

impl DrawMode {
    pub(crate) fn from_flag(draws: bool) -> Self {
        if draws { Self::Draw } else { Self::Skip }
    }
}

/// The kernel inputs and the duration of one step.
#[derive(Clone, Copy)]
pub(crate) struct StepContext {
    pub(crate) simd: SimdLevel,
    pub(crate) uniforms: [u32; uniform::COUNT],
    /// The seconds to advance existing particles by, before each instance's time scale. `None` if
    /// no step is pending, or if the existing particles have already been updated.
    pub(crate) update_seconds: Option<f32>,
    /// Whether any instance's step may exceed [`MAX_STEP_SECONDS`](embra_asset::layout::MAX_STEP_SECONDS).
    pub(crate) has_long_steps: bool,
}

impl StepContext {
    /// Returns whether the programs of `compiled` can reject the step, which requires the substep
    /// program.
    #[inline]
    pub(crate) fn may_need_substeps(&self, compiled: &CompiledEmitter) -> bool {
        self.has_long_steps || compiled.may_split_steps
    }

    /// Binds `kernel` to this step's uniforms and to `rows`, for about `lane_count` particles.
    #[inline]
    pub(crate) fn bind_kernel(
        &self,
        kernel: &mut Kernel,
        rows: &mut Rows,
        lane_count: usize,
        scratch: &mut Scratch,
    ) {
        kernel.bind(self.simd, &self.uniforms, rows, lane_count, scratch);
    }
}
