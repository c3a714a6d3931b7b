use embra_kernel::Float;

use super::{Shape, ShapeSample, with_upward_direction};
use crate::{Particle, Value, settings};

settings! {
    /// A line along X. Particles move upward.
    pub struct Line as "line" {
        /// The length.
        length: Value = 1.0, unit "m", from 0.0;
    }
}

impl Shape for Line {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        with_upward_direction(
            p.tracer().vector([1.0, 0.0, 0.0]) * ((fraction - 0.5) * p.number(&self.length)),
        )
    }
}
