use embra_kernel::Float;

use super::{Shape, ShapeSample, get_arc_direction, with_upward_direction};
use crate::{Particle, Value, settings};

settings! {
    /// A horizontal ring. Particles move upward.
    pub struct Ring as "ring" {
        /// The outer radius.
        radius: Value = 0.5, unit "m", from 0.0;
        /// The inner radius.
        inner_radius: Value = 0.4, unit "m", from 0.0;
        /// The angle of the arc that emits, counterclockwise from X as seen from above.
        arc: Value = 360.0, unit "degrees", from 0.0, to 360.0;
    }
}

impl Shape for Ring {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        let inner = p.number(&self.inner_radius);
        let outer = p.number(&self.radius);
        let distance = p.random("depth", inner * inner, outer * outer).sqrt();
        with_upward_direction(get_arc_direction(fraction, p.number(&self.arc)) * distance)
    }
}
