//! Estimates the time of a frame on each back end, for `backend = "auto"`. Times are in nanoseconds.

use embra_asset::material::Sort;
use embra_asset::{CompiledEmitter, CompiledRenderer};

use crate::emitter::estimate_work_per_particle;

/// The CPU's costs for each particle, from the tables in `docs/performance.md`.
const WORK_UNIT_COST: f32 = 0.033;
const RECORD_UPLOAD_COST: f32 = 4.0;
const SORT_COST: f32 = 3.7;
const RIBBON_POINT_COST: f32 = 14.0;

/// The GPU's costs, which are assumed: of a submission with its readback, and of one dispatch. Near the break-even
/// point, its cost for each particle is negligible.
const SUBMISSION_COST: f32 = 100_000.0;
const DISPATCH_COST: f32 = 8000.0;
const STEP_DISPATCH_COUNT: f32 = 3.0;
const ADMISSION_DISPATCH_COUNT: f32 = 2.0;
const SORT_DISPATCH_COUNT: f32 = 11.0;
const RIBBON_DISPATCH_COUNT: f32 = 15.0;

/// The GPU reports counts and end events late, so it must be cheaper by this factor.
const MIN_GPU_SPEEDUP: f32 = 2.0;

/// Stateless particles cost far less than this fraction of simulated ones. It is higher, since a change of their
/// instance's motion makes them simulated for a while.
const STATELESS_COST_FRACTION: f32 = 0.25;

struct FrameCost {
    cpu: f32,
    gpu: f32,
}

impl FrameCost {
    fn add_renderer(&mut self, renderer: &CompiledRenderer, particle_count: f32) {
        let material = renderer.get_material();
        self.cpu += particle_count * RECORD_UPLOAD_COST * renderer.streams.len() as f32;
        if material.settings.sort != Sort::None {
            self.cpu += particle_count * SORT_COST;
            self.gpu += SORT_DISPATCH_COUNT * DISPATCH_COST;
        }
        if material.geometry.strip().is_some() {
            self.cpu += particle_count * RIBBON_POINT_COST;
            self.gpu += RIBBON_DISPATCH_COUNT * DISPATCH_COST;
        }
    }

    fn add_emitter(&mut self, emitter: &CompiledEmitter, instance_count: usize) {
        let particle_count = emitter.capacity as f32 * instance_count as f32;
        self.cpu += particle_count * WORK_UNIT_COST * estimate_work_per_particle(emitter) as f32;
        self.gpu += STEP_DISPATCH_COUNT * DISPATCH_COST;
        if emitter.parent.is_some() || emitter.max_particles.is_some() {
            self.gpu += ADMISSION_DISPATCH_COUNT * DISPATCH_COST;
        }
        emitter.renderers.iter().for_each(|renderer| self.add_renderer(renderer, particle_count));
    }
}

/// Returns whether `instance_count` instances of `emitters` cost enough on the CPU to be moved to a GPU.
pub(super) fn is_gpu_cheaper(
    emitters: &[&CompiledEmitter],
    instance_count: usize,
    is_stateless: bool,
) -> bool {
    let mut cost = FrameCost { cpu: 0.0, gpu: SUBMISSION_COST };
    emitters.iter().for_each(|emitter| cost.add_emitter(emitter, instance_count));
    cost.cpu * if is_stateless { STATELESS_COST_FRACTION } else { 1.0 }
        >= MIN_GPU_SPEEDUP * cost.gpu
}
