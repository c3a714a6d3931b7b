use super::Module;
use crate::{Particle, Value, settings};

settings! {
    /// Slows particles in proportion to their speed.
    pub struct Drag as "drag" {
        /// The linear drag coefficient. With no other forces, the speed after `t` seconds is
        /// multiplied by `e^(-amount × t)`.
        amount: Value = 1.0, unit "1/s", from 0.0;
    }
}

impl Module for Drag {
    fn forces(&self, p: &mut Particle) {
        p.add_drag(p.number(&self.amount));
    }
}
