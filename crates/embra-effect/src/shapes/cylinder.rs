use embra_kernel::{Float, Vec3};

use super::{Placement, Shape, area_in_disc, around};
use crate::{Particle, Value, settings};

settings! {
    /// An upright cylinder about the origin. Particles head away from its axis.
    pub struct Cylinder as "cylinder" {
        /// The radius.
        radius: Value = 0.5, unit "m", from 0.0;
        /// The height.
        height: Value = 1.0, unit "m", from 0.0;
        /// How much of the radius is filled, from the surface inwards: 0 is the surface alone.
        thickness: Value = 1.0, from 0.0, to 1.0;
        /// How far around it goes, anticlockwise from X as seen from above.
        arc: Value = 360.0, unit "degrees", from 0.0, to 360.0;
    }
}

impl Shape for Cylinder {
    fn place<'t>(&self, p: &Particle<'t>, along: Float<'t>) -> Placement<'t> {
        let direction = around(along, p.number(&self.arc));
        let distance = area_in_disc(p, p.number(&self.thickness)).sqrt() * p.number(&self.radius);
        let y = p.random("height", -0.5, 0.5) * p.number(&self.height);
        Placement { position: Vec3 { y, ..direction * distance }, direction }
    }
}
