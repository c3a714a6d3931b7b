//! Runtime options of a simulation.

use embra_asset::{Quality, limits};
use embra_kernel::SimdLevel;

/// Runtime options of a [`Simulation`](crate::Simulation). `simd` and `threads` change no result.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The instruction set. The default is the widest available.
    pub simd: SimdLevel,
    /// Whether large pools are processed in parallel, on the current rayon pool or on the host's job
    /// system. On by default.
    pub threads: bool,
    /// Selects which of each emitter's `quality` factors scales its spawn count. The default is high.
    pub quality: Quality,
    /// Spawns beyond this count in one step are removed proportionally and counted as dropped. The
    /// default is the maximum particle count of an emitter.
    pub max_spawns_per_step: u64,
    /// Enables render interpolation for fixed timesteps. Particles are drawn as they were this many
    /// seconds before the end of the last nonzero step, clamped to the start of that step.
    pub interpolation_lag_seconds: Option<f32>,
    /// Instances reach their target poses this many seconds after the end of the step, so the step
    /// covers only part of the displacement. Instances are still drawn at their target poses. The
    /// default is 0.
    pub pose_lead_seconds: f32,
    /// The seconds just before this step that no frame has shown, because earlier steps were not
    /// drawn or were drawn with a `lag`. A particle whose whole life lies within those seconds and
    /// this step is drawn once. The default is 0.
    pub undrawn_seconds: f32,
    /// Whether the renderer can draw [stateless batches](crate::Batch::stateless). Emitters that have a closed
    /// form then store each particle once and never step it. This needs the feature `stateless`. Off by default.
    pub allows_stateless: bool,
    /// Whether each emitter's CPU time is measured. Off by default. It has no effect on wasm32,
    /// where the standard library has no clock.
    pub measures_cpu_time: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            simd: SimdLevel::best(),
            threads: true,
            quality: Quality::High,
            max_spawns_per_step: limits::PARTICLES.into(),
            interpolation_lag_seconds: None,
            pose_lead_seconds: 0.0,
            undrawn_seconds: 0.0,
            allows_stateless: false,
            measures_cpu_time: false,
        }
    }
}
