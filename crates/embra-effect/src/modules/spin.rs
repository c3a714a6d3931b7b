use super::Module;
use crate::{Particle, Value, VectorValue, settings};

settings! {
    /// Rotates particles at a rate that can change over their life. Adds to the emitter's `spin`.
    pub struct Spin as "spin" {
        /// The angular velocity, counterclockwise on the screen.
        speed: Value = 90.0, unit "degrees/s";
        /// An additional angular velocity about each of the particle's local axes.
        speed_3d: VectorValue = [0.0; 3], unit "degrees/s";
    }
}

impl Module for Spin {
    fn forces(&self, p: &mut Particle) {
        if p.integrate_over_age(&self.speed).is_none() {
            p.rotation += p.number(&self.speed) * p.step();
        }
        if p.integrate_vector_over_age(&self.speed_3d).is_none() {
            p.rotation_3d += p.vector(&self.speed_3d) * p.step();
        }
    }

    fn draw(&self, p: &mut Particle) {
        let is_constant_over_life =
            |value: &Value| matches!(value, Value::Constant(_) | Value::Range(..));
        if is_constant_over_life(&self.speed) {
            p.rotation += p.phase(p.number(&self.speed), 360.0);
        } else if let Some(angle) = p.integrate_over_age(&self.speed) {
            p.rotation += angle;
        }
        if matches!(&self.speed_3d, VectorValue::Axes(axes) if axes.iter().all(is_constant_over_life))
        {
            p.rotation_3d += p.vector(&self.speed_3d).map(|speed| p.phase(speed, 360.0));
        } else if let Some(angle) = p.integrate_vector_over_age(&self.speed_3d) {
            p.rotation_3d += angle;
        }
    }
}
