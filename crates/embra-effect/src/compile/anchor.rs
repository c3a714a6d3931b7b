//! Detects emitters that can spawn far from their instance.

use embra_kernel::{Input, Vec3};

use crate::layout::row;
use crate::particle::{Clock, Context, EvaluationStage, KeyScope};
use crate::{Emitter, Particle};

/// Beyond this distance in meters from the instance, each particle stores a separate anchor.
const MAX_NEAR_OFFSET: f32 = 128.0;

/// Whether the offset of `emitter`, its shape or an enclosing include can exceed
/// [`MAX_NEAR_OFFSET`]. Errors in these keys are reported later, when the emitter is compiled.
pub(super) fn may_spawn_far<'t>(context: &'t Context<'t>, emitter: &'t Emitter) -> bool {
    let t = context.tracer;
    let clock = Clock::read(t, Input::Uniform(0), Input::Uniform(1));
    let scope = KeyScope::new(emitter, Vec::new(), 0);
    let mut p =
        Particle::new(context, scope, t.uint(Input::Row(row::SEED)), clock, EvaluationStage::Clock);
    p.tracks = p.evaluate_table(&emitter.tracks).into();
    [
        context.trace_include_transform().origin,
        p.vector(&emitter.offset),
        p.vector(&emitter.shape.common.offset),
    ]
    .into_iter()
    .flat_map(Vec3::to_array)
    .any(|component| component.bounds().magnitude() > MAX_NEAR_OFFSET)
}
