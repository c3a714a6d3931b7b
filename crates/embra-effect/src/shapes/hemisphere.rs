use embra_kernel::Float;

use super::{Shape, ShapeSample, get_arc_direction, sample_sphere};
use crate::{Particle, Value, settings};

settings! {
    /// The upper half of a sphere. Particles move away from the center.
    pub struct Hemisphere as "hemisphere" {
        /// The radius.
        radius: Value = 0.5, unit "m", from 0.0;
        /// The fraction of the radius that emits, from the surface inward. 0 emits only from the
        /// surface.
        thickness: Value = 1.0, from 0.0, to 1.0;
        /// The angle of the arc that emits, counterclockwise from X as seen from above.
        arc: Value = 360.0, unit "degrees", from 0.0, to 360.0;
    }
}

impl Shape for Hemisphere {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        sample_sphere(
            p,
            get_arc_direction(fraction, p.number(&self.arc)),
            0.0,
            p.number(&self.radius),
            p.number(&self.thickness),
        )
    }
}
