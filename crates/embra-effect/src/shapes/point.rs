use embra_kernel::Float;

use super::{Shape, ShapeSample, get_arc_direction, sample_sphere};
use crate::{Particle, settings};

settings! {
    /// A single point. Particles move in all directions.
    pub struct Point as "point" {}
}

impl Shape for Point {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        let zero = p.tracer().constant(0.0);
        sample_sphere(p, get_arc_direction(fraction, zero + 360.0), -1.0, zero, zero)
    }
}
