use embra_kernel::Float;

use super::{Placement, Shape, around, in_ball};
use crate::{Particle, Value, settings};

settings! {
    /// A ball. Particles head away from its centre.
    pub struct Sphere as "sphere" {
        /// The radius.
        radius: Value = 0.5, unit "m", from 0.0;
        /// How much of the radius is filled, from the surface inwards: 0 is the surface alone.
        thickness: Value = 1.0, from 0.0, to 1.0;
        /// How far around it goes, anticlockwise from X as seen from above.
        arc: Value = 360.0, unit "degrees", from 0.0, to 360.0;
    }
}

impl Shape for Sphere {
    fn place<'t>(&self, p: &Particle<'t>, along: Float<'t>) -> Placement<'t> {
        in_ball(
            p,
            around(along, p.number(&self.arc)),
            -1.0,
            p.number(&self.radius),
            p.number(&self.thickness),
        )
    }
}
