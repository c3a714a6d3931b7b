//! The time interval of one run of a particle program.

use embra_kernel::Float;

/// The part of an instance's step that a particle covers in one run of a program.
#[derive(Clone, Copy)]
pub(super) struct StepTime<'t> {
    pub(super) seconds: Float<'t>,
    /// The seconds from the end of this interval to the end of the instance's step.
    pub(super) remaining: Float<'t>,
    /// Whether the clock and the pose change within the interval. False for a step-independent emitter.
    pub(super) follows_clock: bool,
}

impl<'t> StepTime<'t> {
    /// The last `seconds` of the step, with a fixed clock.
    pub(super) fn until_end(seconds: Float<'t>) -> Self {
        Self { seconds, remaining: seconds.tracer().constant(0.0), follows_clock: false }
    }
}
