use embra_kernel::{Float, Vec3};

use super::{Shape, ShapeSample, sample_box};
use crate::{Particle, Value, settings};

settings! {
    /// A horizontal rectangle. Particles move upward.
    pub struct Rectangle as "rectangle" {
        /// The extent along X.
        width: Value = 1.0, unit "m", from 0.0;
        /// The extent along Z.
        depth: Value = 1.0, unit "m", from 0.0;
    }
}

impl Shape for Rectangle {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        sample_box(
            p,
            fraction,
            Vec3::new(p.number(&self.width), p.tracer().constant(0.0), p.number(&self.depth)),
        )
    }
}
