use embra_kernel::Float;

use super::{Shape, ShapeSample, sample_box};
use crate::{Particle, VectorValue, settings};

settings! {
    /// A solid box. Particles move upward.
    pub struct Cuboid as "box" {
        /// The extent along each axis.
        size: VectorValue = [1.0; 3], unit "m", from 0.0;
    }
}

impl Shape for Cuboid {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        sample_box(p, fraction, p.vector(&self.size))
    }
}
