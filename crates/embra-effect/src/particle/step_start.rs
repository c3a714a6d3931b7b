//! The state at the start of a step, from which modules compute the motion of colliders.

use std::rc::Rc;

use embra_kernel::{Float, Input, Vec3};

use super::{Affine3, Clock, Particle, SpaceTransform};
use crate::Space;
use crate::expression::ExpressionValue;

/// The values that differ between the start and the end of a step.
#[derive(Clone)]
pub(crate) struct StepStart<'t> {
    pub(crate) velocity: Vec3<'t>,
    clock: Clock<'t>,
    tracks: Rc<[(String, ExpressionValue<'t>)]>,
    emitter_transform: SpaceTransform<'t>,
    world_transform: SpaceTransform<'t>,
    /// The start and end of the substep, as fractions of the instance's step.
    fractions: [Float<'t>; 2],
}

impl<'t> StepStart<'t> {
    /// Captures the state of `p`, which must have the clock and pose of the start of the step.
    pub(crate) fn capture(p: &Particle<'t>, fractions: [Float<'t>; 2]) -> Self {
        Self {
            velocity: p.velocity,
            clock: p.clock,
            tracks: p.tracks.clone(),
            emitter_transform: p.emitter_transform,
            world_transform: p.world_transform,
            fractions,
        }
    }
}

impl<'t> Particle<'t> {
    /// The velocity at the start of the step.
    pub fn start_velocity(&self) -> Vec3<'t> {
        self.step_start.as_ref().map_or(self.velocity, |start| start.velocity)
    }

    /// Copies the clock and the transforms of `other`.
    pub(crate) fn set_context_from(&mut self, other: &Self) {
        self.clock = other.clock;
        self.tracks = other.tracks.clone();
        self.emitter_transform = other.emitter_transform;
        self.world_transform = other.world_transform;
        self.world_to_simulation = other.world_to_simulation;
        self.unit_scale = other.unit_scale;
        self.world_unit_scale = other.world_unit_scale;
    }

    /// Returns the particle with the clock and transforms of the start of the step.
    pub(crate) fn with_start_context(&self) -> Self {
        let Some(start) = self.step_start.clone() else { return self.clone() };
        Self {
            clock: start.clock,
            tracks: start.tracks,
            emitter_transform: start.emitter_transform,
            world_transform: start.world_transform,
            ..self.clone()
        }
    }

    /// [`get_anchored_transform`](Self::get_anchored_transform) at the start of the step.
    pub fn get_start_transform(&self, space: Space) -> SpaceTransform<'t> {
        self.with_start_context().get_anchored_transform(space)
    }

    /// Returns the result of `trace` at the start and at the end of the step. Parameters that
    /// `trace` reads are interpolated linearly over the instance's step, as the pose is.
    pub fn trace_moving_transform(&self, trace: impl Fn(&Self) -> Affine3<'t>) -> [Affine3<'t>; 2] {
        let end = trace(self);
        let Some(start) = &self.step_start else { return [end; 2] };
        let [start_fraction, end_fraction] = start.fractions;
        [
            self.with_swept_params(trace(&self.with_start_context()), start_fraction),
            self.with_swept_params(end, end_fraction),
        ]
    }

    fn with_swept_params(&self, transform: Affine3<'t>, fraction: Float<'t>) -> Affine3<'t> {
        let t = self.tracer();
        let mut replace = |input| {
            let Input::Row(field) = input else { return None };
            let first = self.allocate_swept_param(field)?;
            Some(t.float(Input::Row(first)).lerp(t.float(Input::Row(first + 1)), fraction))
        };
        let mut interpolate =
            |vector: Vec3<'t>| Vec3::from(t.substitute(vector.to_array(), &mut replace));
        Affine3 {
            axes: transform.axes.map(&mut interpolate),
            origin: interpolate(transform.origin),
        }
    }
}
