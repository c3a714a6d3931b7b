//! The state that a simulation keeps between the calls that make up one step.

/// How much of the particle phase of a step is complete.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepProgress {
    /// Whether any instance's step may need substeps.
    pub(crate) has_long_steps: bool,
    /// Whether the existing particles have been updated, so that only spawning remains.
    pub(crate) has_updated_particles: bool,
    /// Whether the draw data must be generated after the step is committed.
    pub(crate) needs_redraw: bool,
    /// Whether the results of the previous step have been cleared.
    pub(crate) has_started: bool,
    /// The number of emitters that have been stepped, in the effect's update order.
    pub(crate) stepped_emitter_count: usize,
    /// Whether every generation has been stepped, including the emitters on the GPU.
    pub(crate) is_complete: bool,
}
