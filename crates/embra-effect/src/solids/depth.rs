use embra_kernel::{Float, Vec3};

use super::{Physics, Solid};
use crate::{Particle, settings};

settings! {
    /// The scene's depth buffer, for an emitter on the GPU. On the CPU this collider equals
    /// `physics`. Requires `space = "world"`, and accepts no `offset` or `orientation`.
    pub struct Depth as "depth" {
        /// A particle that is further than this distance behind a surface does not collide.
        thickness: f32 = 0.3, unit "m", from 1e-3;
    }
}

/// Casts the same rays as [`Physics`]. The depth buffer supplies the results.
impl Solid for Depth {
    fn sweep<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Float<'t> {
        Physics::new().sweep(p, from, displacement, margin)
    }

    fn signed_distance<'t>(&self, p: &Particle<'t>, point: Vec3<'t>) -> (Float<'t>, Vec3<'t>) {
        Physics::new().signed_distance(p, point)
    }

    fn is_convex(&self) -> bool {
        false
    }
}
