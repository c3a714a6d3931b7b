//! The keys that every shape has.

use embra_kernel::{Float, Vec3};

use super::{ShapeSample, sample_direction};
use crate::{Affine3, Particle, Value, VectorValue, choice, settings};

choice! {
    /// How spawns are distributed along a shape.
    pub enum Order {
        /// At random positions.
        Random as "random",
        /// At a position that moves along the shape and then restarts.
        Loop as "loop",
        /// At a position that moves back and forth.
        PingPong as "ping_pong",
        /// Evenly spaced: within each burst, or over the cycle for a `rate`.
        Spread as "spread",
        /// Each spawn at the next of the `steps`.
        Sequence as "sequence",
    }
}

settings! {
    /// The keys that every shape has.
    pub struct ShapeCommon as "shape" {
        /// The shape's position within the emitter.
        offset: VectorValue = [0.0; 3], unit "m";
        /// The shape's rotation about Z, then X, then Y.
        orientation: VectorValue = [0.0; 3], unit "degrees";
        /// Scales the spawn positions along each axis of the shape.
        scale: VectorValue = [1.0; 3];
        /// How spawns are distributed around a round shape, along a line, a spline or a box's X
        /// axis, or through a grid. `spread` spaces a burst evenly. `sequence` visits the `steps`
        /// in turn, or if `steps` is 0, a grid's points or 16 positions. Each burst starts at the first
        /// position.
        order: Order = Order::Random;
        /// For `loop` and `ping_pong`, the number of passes along the shape per second of the
        /// cycle.
        order_rate: Value = 1.0, unit "1/s";
        /// Restricts spawns to this many evenly spaced positions along the shape. 0 means no
        /// restriction.
        steps: i64 = 0, from 0.0, to 65_536.0;
        /// Position jitter: the maximum random offset of each spawn, in any direction.
        scatter: Value = 0.0, unit "m", from 0.0;
        /// Blends the direction toward a random direction.
        random_direction: Value = 0.0, from 0.0, to 1.0;
        /// Blends the direction toward the direction away from the shape's center.
        outward_direction: Value = 0.0, from 0.0, to 1.0;
        /// Aligns each particle's local Z with its direction. Affects meshes and sprites with
        /// `facing = "free"`.
        align: bool = false;
    }
}

impl ShapeCommon {
    /// The position along the shape, from 0 to 1, of the spawn with `index` and `spread_fraction`.
    /// `point_count` is the shape's default step count.
    pub(crate) fn trace_fraction<'t>(
        &self,
        p: &Particle<'t>,
        index: Float<'t>,
        spread_fraction: Float<'t>,
        point_count: Float<'t>,
    ) -> Float<'t> {
        let pass_count = p.clock.time * p.number(&self.order_rate);
        let steps = self.steps.max(1) as f32;
        let fraction = match self.order {
            Order::Random => p.random("along", 0.0, 1.0),
            Order::Loop => pass_count - pass_count.floor(),
            Order::PingPong => (pass_count - 2.0 * (pass_count * 0.5 + 0.5).floor()).abs(),
            Order::Spread => spread_fraction,
            Order::Sequence => {
                let steps = if self.steps == 0 { point_count } else { p.tracer().constant(steps) };
                (index + 0.5 - steps * ((index + 0.5) / steps).floor()) / steps
            }
        };
        // Clamping also keeps the shape's bounds finite.
        let fraction =
            if self.order == Order::Random { fraction } else { fraction.clamp(0.0, 1.0) };
        if self.steps == 0 {
            fraction
        } else {
            ((fraction * steps).floor().min(steps - 1.0) + 0.5) / steps
        }
    }

    /// Applies the transform, direction blends and jitter to `sample`.
    pub(crate) fn transform_sample<'t>(
        &self,
        p: &Particle<'t>,
        sample: ShapeSample<'t>,
    ) -> ShapeSample<'t> {
        let position = sample.position * p.vector(&self.scale);
        let mut direction = sample.direction;
        let blends: [(Vec3, _); 2] = [
            (p.direction(position), &self.outward_direction),
            (sample_direction(p, "direction"), &self.random_direction),
        ];
        for (target, amount) in blends.map(|(target, amount)| (target, p.number(amount))) {
            if amount.as_constant() != Some(0.0) {
                direction = p.direction(direction.lerp(target, amount));
            }
        }
        let distance = p.number(&self.scatter) * super::cube_root(p.random("scatter", 0.0, 1.0));
        let transform =
            Affine3::from_offset_and_euler(p.vector(&self.offset), p.vector(&self.orientation));
        ShapeSample {
            position: transform.point(position) + sample_direction(p, "scatter") * distance,
            direction: transform.vector(direction),
        }
    }
}
