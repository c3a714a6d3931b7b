use super::Module;
use crate::{Particle, Space, Value, VectorValue, settings};

settings! {
    /// Accelerates particles in a world direction, regardless of the effect's rotation.
    pub struct Gravity as "gravity" {
        /// The gravitational acceleration.
        acceleration: VectorValue = [0.0, -9.81, 0.0], unit "m/s²";
        /// Multiplies `acceleration`. With a negative value, particles rise.
        scale: Value = 1.0;
    }
}

impl Module for Gravity {
    fn forces(&self, p: &mut Particle) {
        let acceleration = p.vector(&self.acceleration) * p.number(&self.scale);
        p.accelerate(p.vector_from(Space::World, acceleration));
    }
}
