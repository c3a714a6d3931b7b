use super::Module;
use crate::{ColorValue, Particle, Value, VectorValue, settings};

settings! {
    /// Tints, scales and spins particles by their speed. Curves and gradients run from `slow` to
    /// `fast`.
    pub struct BySpeed as "by_speed" {
        /// The minimum speed, at which curves start.
        slow: Value = 0.0, unit "m/s", from 0.0;
        /// The maximum speed, at which curves end.
        fast: Value = 5.0, unit "m/s", from 0.0;
        /// Multiplies the particle's color.
        color: ColorValue = [1.0; 4];
        /// Multiplies the particle's size.
        size: Value = 1.0, from 0.0;
        /// Multiplies the size along each local axis.
        size_3d: VectorValue = [1.0; 3], from 0.0;
        /// Adds to the particle's `spin`.
        spin: Value = 0.0, unit "degrees/s";
        /// Adds to the particle's `spin_3d`.
        spin_3d: VectorValue = [0.0; 3], unit "degrees/s";
    }
}

impl BySpeed {
    fn with_curves_at_speed<'t>(&self, p: &Particle<'t>) -> Particle<'t> {
        let slow = p.number(&self.slow);
        let fast = p.number(&self.fast);
        p.with_curves_at(
            ((p.own_length(p.apparent_velocity()) - slow) / (fast - slow)).clamp(0.0, 1.0),
        )
    }
}

impl Module for BySpeed {
    fn update(&self, p: &mut Particle) {
        p.rotation += self.with_curves_at_speed(p).number(&self.spin) * p.step();
        p.rotation_3d += self.with_curves_at_speed(p).vector(&self.spin_3d) * p.step();
    }

    fn draw(&self, p: &mut Particle) {
        let by_speed = self.with_curves_at_speed(p);
        p.color = p.color * by_speed.rgba(&self.color);
        p.size *= by_speed.number(&self.size);
        p.size_3d *= by_speed.vector(&self.size_3d);
    }
}
