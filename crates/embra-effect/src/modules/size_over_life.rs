use super::Module;
use crate::{Curve, Particle, Value, VectorValue, settings};

settings! {
    /// Scales particles over their life.
    pub struct SizeOverLife as "size_over_life" {
        /// Multiplies the particle's size.
        scale: Value = Curve::new([(0.0, 1.0), (1.0, 0.0)]), from 0.0;
        /// Multiplies the size along each local axis.
        scale_3d: VectorValue = [1.0; 3], from 0.0;
    }
}

impl Module for SizeOverLife {
    fn draw(&self, p: &mut Particle) {
        p.size *= p.number(&self.scale);
        p.size_3d *= p.vector(&self.scale_3d);
    }
}
