use super::Module;
use crate::solids::{ColliderEntry, ColliderSet, Plane};
use crate::{Particle, Space, choice, limits, settings};

choice! {
    /// A side of a collider's surface.
    pub enum Side {
        /// Inside the collider.
        Inside as "inside",
        /// Outside the collider.
        Outside as "outside",
    }
}

settings! {
    /// Kills particles that enter or leave a volume.
    pub struct KillVolume as "kill_volume" {
        /// The colliders whose union is the volume.
        solids: Vec<ColliderEntry> = vec![Plane::new().into()], to limits::SOLIDS as f32;
        /// Whether the colliders are in emitter space or world space.
        space: Space = Space::World;
        /// The side of the volume on which particles die.
        side: Side = Side::Inside;
    }
}

impl Module for KillVolume {
    fn update(&self, p: &mut Particle) {
        let colliders = ColliderSet::new(p, &self.solids, self.space);
        let path = colliders.get_particle_path(p);
        let death = match self.side {
            Side::Inside => {
                let hit = colliders.sweep_nearby(&path);
                p.event_at(hit.occurs(), hit.fraction)
            }
            Side::Outside => {
                let last_inside = colliders.sweep(&path.reversed());
                p.event_at(!colliders.contains(path.to), 1.0 - last_inside.fraction)
            }
        };
        p.kill_at(death);
    }
}
