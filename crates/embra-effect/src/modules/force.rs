use super::Module;
use crate::{Particle, Space, VectorValue, settings};

settings! {
    /// Accelerates particles along the emitter's axes or the world's axes.
    pub struct Force as "force" {
        /// The acceleration.
        acceleration: VectorValue = [1.0, 0.0, 0.0], unit "m/s²";
        /// Whether `acceleration` is in emitter space or world space.
        space: Space = Space::Local;
    }
}

impl Module for Force {
    fn forces(&self, p: &mut Particle) {
        p.accelerate(p.vector_from(self.space, p.vector(&self.acceleration)));
    }
}
