use super::{Module, falloff};
use crate::{Particle, Space, Value, VectorValue, settings};

settings! {
    /// Accelerates particles toward a point.
    pub struct Attractor as "attractor" {
        /// The position of the attractor.
        center: VectorValue = [0.0; 3], unit "m";
        /// Whether `center` is in emitter space or world space.
        space: Space = Space::Local;
        /// The acceleration toward `center`. A negative value repels.
        strength: Value = 5.0, unit "m/s²";
        /// The distance at which the strength falls linearly to zero. If unset, there is no
        /// falloff.
        range: Option<Value> = None, unit "m", from 0.0;
    }
}

impl Module for Attractor {
    fn forces(&self, p: &mut Particle) {
        let offset = p.vector(&self.center) - p.position_in(self.space);
        let strength = p.number(&self.strength) * falloff(p, offset, &self.range);
        p.accelerate(p.vector_from(self.space, p.direction(offset) * strength));
    }
}
