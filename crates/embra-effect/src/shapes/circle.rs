use embra_kernel::Float;

use super::{Shape, ShapeSample, get_arc_direction, sample_disc_area};
use crate::{Particle, Value, settings};

settings! {
    /// A horizontal disc. Particles move away from the center.
    pub struct Circle as "circle" {
        /// The radius.
        radius: Value = 0.5, unit "m", from 0.0;
        /// The fraction of the radius that emits, from the rim inward. 0 emits only from the rim.
        thickness: Value = 1.0, from 0.0, to 1.0;
        /// The angle of the arc that emits, counterclockwise from X as seen from above.
        arc: Value = 360.0, unit "degrees", from 0.0, to 360.0;
    }
}

impl Shape for Circle {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        let direction = get_arc_direction(fraction, p.number(&self.arc));
        let distance =
            sample_disc_area(p, p.number(&self.thickness)).sqrt() * p.number(&self.radius);
        ShapeSample { position: direction * distance, direction }
    }
}
