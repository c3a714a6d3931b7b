use super::Module;
use crate::{Particle, Value, choice, settings};

choice! {
    /// When particles inherit the effect's velocity.
    pub enum Inheritance {
        /// Once, at the spawn.
        Birth as "birth",
        /// Continuously, from the effect's current velocity.
        Always as "always",
    }
}

settings! {
    /// Adds the velocity of a moving effect to world-space particles.
    pub struct InheritVelocity as "inherit_velocity" {
        /// The fraction of the effect's velocity that is inherited.
        amount: Value = 1.0;
        /// Whether particles keep the velocity from their spawn, or drift with the current
        /// velocity.
        when: Inheritance = Inheritance::Birth;
    }
}

impl Module for InheritVelocity {
    fn spawn(&self, p: &mut Particle) {
        if self.when == Inheritance::Birth {
            p.velocity += p.emitter_velocity() * p.number(&self.amount);
        }
    }

    fn forces(&self, p: &mut Particle) {
        if self.when == Inheritance::Always {
            p.add_drift(p.emitter_velocity() * p.number(&self.amount));
        }
    }
}
