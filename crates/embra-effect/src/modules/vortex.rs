use super::{Module, falloff};
use crate::{Particle, Space, Value, VectorValue, settings};

settings! {
    /// Drags particles with air that rotates around an axis.
    pub struct Vortex as "vortex" {
        /// The air's speed around the axis, counterclockwise as seen from the axis's tip.
        speed: Value = 2.0, unit "m/s";
        /// The air's speed toward the axis.
        inflow: Value = 0.5, unit "m/s";
        /// The air's speed along the axis.
        lift: Value = 0.0, unit "m/s";
        /// The drag coefficient toward the air's velocity.
        grip: Value = 4.0, unit "1/s", from 0.0;
        /// The distance from the axis at which `grip` falls linearly to zero. If unset, there is no
        /// falloff.
        range: Option<Value> = None, unit "m", from 0.0;
        /// A point on the axis.
        center: VectorValue = [0.0; 3], unit "m";
        /// The direction of the axis.
        axis: VectorValue = [0.0, 1.0, 0.0];
        /// Whether `center` and `axis` are in emitter space or world space.
        space: Space = Space::Local;
    }
}

impl Module for Vortex {
    fn forces(&self, p: &mut Particle) {
        let axis = p.direction(p.vector(&self.axis));
        let offset = p.position_in(self.space) - p.vector(&self.center);
        let offset = offset - axis * offset.dot(axis);
        let from_space = p.direction(offset);
        let flow = axis.cross(from_space) * p.number(&self.speed)
            - from_space * p.number(&self.inflow)
            + axis * p.number(&self.lift);
        let drag = p.number(&self.grip) * falloff(p, offset, &self.range);
        p.add_flow(p.vector_from(self.space, flow), drag);
    }
}
