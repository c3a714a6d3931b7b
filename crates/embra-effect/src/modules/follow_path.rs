use super::Module;
use crate::{Particle, Path, Space, Value, settings};

settings! {
    /// Moves each particle along a path over its life, starting from its spawn position.
    pub struct FollowPath as "follow_path" {
        /// The control points, in emitter space.
        points: Path = [[0.0; 3], [0.0, 1.0, 0.0]], unit "m";
        /// Whether corners are rounded.
        smooth: bool = true;
        /// Scales the path.
        scale: Value = 1.0;
    }
}

impl Module for FollowPath {
    fn forces(&self, p: &mut Particle) {
        let sample_path = self.points.create_sampler(self.smooth);
        let lifetime = p.lifetime.max(1e-6);
        // Using the chord over the step keeps a particle on the path at any frame rate.
        let middle = p.life();
        let half_step = p.step().gt(0.0).select((p.step() * 0.5 / lifetime).max(1e-9), 1e-3);
        let chord =
            sample_path((middle + half_step).min(1.0)) - sample_path((middle - half_step).max(0.0));
        let velocity = chord * (p.number(&self.scale) * 0.5 / (half_step * lifetime));
        p.add_drift(p.vector_from(Space::Local, velocity));
    }
}
