use super::Module;
use crate::solids::{ColliderEntry, ColliderSet, Sphere};
use crate::{Particle, ParticleEvent, Space, limits, settings};

settings! {
    /// A trigger volume, which particles pass through. Produces `enter` and `exit` events for the
    /// game and for sub-emitters.
    pub struct Trigger as "trigger" {
        /// The colliders whose union is the volume.
        solids: Vec<ColliderEntry> = vec![Sphere::new().into()], to limits::SOLIDS as f32;
        /// Whether the colliders are in emitter space or world space.
        space: Space = Space::World;
    }
}

/// The state index of a flag that is 1 while the particle is inside. Storing the flag pairs each
/// entry with one exit, even if the volume moves.
const INSIDE: usize = 0;

impl Module for Trigger {
    fn state(&self) -> usize {
        1
    }

    fn update(&self, p: &mut Particle) {
        let colliders = ColliderSet::new(p, &self.solids, self.space);
        let path = colliders.get_particle_path(p);
        let entry = colliders.sweep(&path);
        // The exit is the entry of the reversed path.
        let exit = colliders.sweep(&path.reversed());
        let was_inside = p.state(INSIDE).gt(0.5);
        let is_inside = colliders.contains(path.to);
        let enters = !was_inside & (entry.occurs() | is_inside);
        let exits = (was_inside | enters) & !is_inside;
        let crossing = |occurs, fraction, normal| ParticleEvent {
            normal: p.get_anchored_transform(self.space).reversed().transform_normal(normal),
            ..p.event_at(occurs, fraction)
        };
        let entering = crossing(enters, entry.fraction, entry.normal);
        let leaving = crossing(exits, 1.0 - exit.fraction, exit.normal);
        p.report_crossings(entering, leaving);
        let has_duration = p.step().gt(0.0);
        *p.state(INSIDE) = has_duration.select(is_inside.select(1.0, 0.0), *p.state(INSIDE));
    }
}
