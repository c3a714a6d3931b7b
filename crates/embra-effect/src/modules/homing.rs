use super::Module;
use crate::solids::sweep_sphere;
use crate::{Affine3, Particle, Space, Value, VectorValue, settings};

settings! {
    /// Steers particles toward a target, where they die.
    pub struct Homing as "homing" {
        /// The target position. Use a parameter here so that the game can move the target.
        target: VectorValue = [0.0, 5.0, 0.0], unit "m";
        /// Whether `target` is in emitter space or world space.
        space: Space = Space::World;
        /// The speed that particles converge to.
        speed: Value = 4.0, unit "m/s", from 0.0;
        /// The turn rate, as a drag coefficient toward the desired velocity.
        agility: Value = 5.0, unit "1/s", from 0.0;
        /// The distance from the target at which particles die. At 0, particles orbit the target.
        radius: Value = 0.2, unit "m", from 0.0;
    }
}

impl Module for Homing {
    fn forces(&self, p: &mut Particle) {
        let direction = p.direction(p.vector(&self.target) - p.position_in(self.space));
        p.add_flow(
            p.vector_from(self.space, direction * p.number(&self.speed)),
            p.number(&self.agility),
        );
    }

    fn update(&self, p: &mut Particle) {
        let start_transform = p.get_start_transform(self.space);
        let transform = p.get_anchored_transform(self.space);
        let [start_target, target] = p.trace_moving_transform(|p| Affine3 {
            origin: p.to_anchored(self.space, p.vector(&self.target)),
            ..Affine3::identity(p.tracer())
        });
        let from = start_transform.to_space.point(p.start()) - start_target.origin;
        let to = transform.to_space.point(p.position) - target.origin;
        let arrival = sweep_sphere(from, to - from, p.number(&self.radius));
        p.kill_at(p.event_at(arrival.le(1.0), arrival));
    }
}
