use super::Module;
use crate::{Particle, Space, Value, VectorValue, settings};

settings! {
    /// Drags particles with moving air.
    pub struct Wind as "wind" {
        /// The air's velocity, along the world's axes.
        velocity: VectorValue = [2.0, 0.0, 0.0], unit "m/s";
        /// The drag coefficient toward the air's velocity.
        grip: Value = 1.0, unit "1/s", from 0.0;
        /// The amplitude of gusts, as a fraction of `velocity`.
        gusts: Value = 0.0, from 0.0;
        /// The approximate number of gusts per second.
        gust_rate: Value = 1.0, unit "1/s", from 0.0;
    }
}

impl Module for Wind {
    fn forces(&self, p: &mut Particle) {
        let noise_position =
            p.tracer().vector([1.0, 0.0, 0.0]) * p.get_scroll_offset(p.number(&self.gust_rate));
        let strength = 1.0 + noise_position.noise(p.salt("gusts")) * p.number(&self.gusts);
        let flow = p.vector_from(Space::World, p.vector(&self.velocity) * strength);
        p.add_flow(flow, p.number(&self.grip));
    }
}
