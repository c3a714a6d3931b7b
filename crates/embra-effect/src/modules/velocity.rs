use embra_kernel::Float;

use super::Module;
use crate::{Particle, Space, Value, VectorValue, settings};

settings! {
    /// Adds a drift velocity, which moves particles without changing their stored velocity.
    pub struct Velocity as "velocity" {
        /// The linear velocity.
        linear: VectorValue = [0.0; 3], unit "m/s";
        /// Whether `linear` is in emitter space or world space.
        space: Space = Space::Local;
        /// The orbital velocity about each of the emitter's axes, counterclockwise as seen from the
        /// axis's tip.
        orbital: VectorValue = [0.0; 3], unit "degrees/s";
        /// The speed away from `center`.
        radial: Value = 0.0, unit "m/s";
        /// The center of `orbital` and `radial`, in emitter space.
        center: VectorValue = [0.0; 3], unit "m";
        /// Multiplies all of a particle's motion.
        factor: Value = 1.0;
    }
}

/// `sin x / x`.
fn sinc(x: Float) -> Float {
    let x = x.max(1e-4);
    x.sin() / x
}

impl Module for Velocity {
    fn forces(&self, p: &mut Particle) {
        let linear = p.vector_from(self.space, p.vector(&self.linear));
        // The position at the midpoint of the step, including the linear drift.
        let midpoint = p.position + linear * (p.step() * 0.5);
        let offset =
            p.get_space_transform(Space::Local).to_space.point(midpoint) - p.vector(&self.center);
        let from_space = p.direction(offset);
        let radial = p.number(&self.radial);
        // The drift follows the chord of the step's arc, because the tangent would spiral outward.
        let angular_velocity = p.vector(&self.orbital).map(Float::to_radians);
        let angle = angular_velocity.length() * p.step();
        let tangent = angular_velocity.cross(offset + from_space * (radial * p.step()));
        let centripetal_gain = sinc(angle * 0.5) * sinc(angle * 0.5) * p.step() * 0.5;
        let orbital = tangent * sinc(angle) + angular_velocity.cross(tangent) * centripetal_gain;
        p.add_drift(p.vector_from(Space::Local, orbital + from_space * radial));
        p.add_drift(linear);
        p.scale_displacement(p.number(&self.factor));
    }
}
