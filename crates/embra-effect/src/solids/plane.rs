use embra_kernel::{Float, Vec3};

use super::{NO_HIT, Solid};
use crate::{Particle, settings};

settings! {
    /// The half-space below a horizontal plane: a floor, unless rotated.
    pub struct Plane as "plane" {}
}

/// [`Solid::sweep`] for a point at `height` above a plane, whose height changes by `rise`.
pub(super) fn sweep_plane<'t>(height: Float<'t>, rise: Float<'t>) -> Float<'t> {
    height.lt(0.0).select(0.0, rise.lt(0.0).select((height / -rise).min(NO_HIT), NO_HIT))
}

impl Solid for Plane {
    fn sweep<'t>(
        &self,
        _: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Float<'t> {
        sweep_plane(from.y - margin, displacement.y)
    }

    fn signed_distance<'t>(&self, p: &Particle<'t>, point: Vec3<'t>) -> (Float<'t>, Vec3<'t>) {
        (point.y, p.tracer().vector([0.0, 1.0, 0.0]))
    }

    /// A plane in a moving emitter represents the ground, which does not move with the emitter.
    fn carries_particles(&self) -> bool {
        false
    }
}
