use embra_kernel::{Float, Vec3};

use super::{Shape, ShapeSample, get_arc_direction, sample_disc_area};
use crate::{Particle, Value, settings};

settings! {
    /// A horizontal torus. Particles move away from the center line of the tube.
    pub struct Torus as "torus" {
        /// The distance from the torus's center to the center line of the tube.
        radius: Value = 0.5, unit "m", from 0.0;
        /// The radius of the tube.
        tube_radius: Value = 0.1, unit "m", from 0.0;
        /// The fraction of the tube's radius that emits, from the surface inward. 0 emits only from
        /// the surface.
        thickness: Value = 1.0, from 0.0, to 1.0;
        /// The angle of the arc that emits, counterclockwise from X as seen from above.
        arc: Value = 360.0, unit "degrees", from 0.0, to 360.0;
    }
}

impl Shape for Torus {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        let radius = p.number(&self.radius);
        let from_space = get_arc_direction(fraction, p.number(&self.arc));
        let depth =
            sample_disc_area(p, p.number(&self.thickness)).sqrt() * p.number(&self.tube_radius);
        let angle = p.random("tube", 0.0, std::f32::consts::TAU);
        // The outer side of the tube has more volume than the inner side, so some samples are
        // mirrored to it.
        let keeps_side = p.random("side", -radius, radius).lt(angle.cos() * depth);
        let direction =
            Vec3 { y: angle.sin(), ..from_space * keeps_side.select(angle.cos(), -angle.cos()) };
        ShapeSample { position: from_space * radius + direction * depth, direction }
    }
}
