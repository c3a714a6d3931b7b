use super::Module;
use crate::{Particle, Space, Value, VectorValue, settings};

settings! {
    /// Accelerates particles away from a point, and around an axis through the point.
    pub struct RadialForce as "radial_force" {
        /// The acceleration away from `center`. A negative value attracts.
        radial: Value = 1.0, unit "m/s²";
        /// The acceleration around `axis`, counterclockwise as seen from its tip.
        tangential: Value = 0.0, unit "m/s²";
        /// The center of the force.
        center: VectorValue = [0.0; 3], unit "m";
        /// The axis of the tangential acceleration.
        axis: VectorValue = [0.0, 1.0, 0.0];
        /// Whether `center` and `axis` are in emitter space or world space.
        space: Space = Space::Local;
    }
}

impl Module for RadialForce {
    fn forces(&self, p: &mut Particle) {
        let offset = p.position_in(self.space) - p.vector(&self.center);
        let tangent = p.direction(p.vector(&self.axis).cross(offset));
        let acceleration =
            p.direction(offset) * p.number(&self.radial) + tangent * p.number(&self.tangential);
        p.accelerate(p.vector_from(self.space, acceleration));
    }
}
