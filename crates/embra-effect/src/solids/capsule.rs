use embra_kernel::{Bool, Float, Vec3};

use super::{NO_HIT, Solid, may_hit_sphere, sphere_signed_distance, sweep_sphere};
use crate::{Particle, Value, settings};

settings! {
    /// A vertical cylinder with hemispherical caps.
    pub struct Capsule as "capsule" {
        /// The radius.
        radius: Value = 0.5, unit "m", from 0.0;
        /// The distance between the centers of the two caps.
        length: Value = 1.0, unit "m", from 0.0;
    }
}

impl Solid for Capsule {
    fn sweep<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Float<'t> {
        let radius = p.number(&self.radius) + margin;
        let half_length = p.number(&self.length) * 0.5;
        let project_to_xz = |vector| Vec3 { y: p.tracer().constant(0.0), ..vector };
        let side = sweep_sphere(project_to_xz(from), project_to_xz(displacement), radius);
        let side = (from.y + displacement.y * side).abs().le(half_length).select(side, NO_HIT);
        let sweep_cap =
            |height| sweep_sphere(Vec3 { y: from.y - height, ..from }, displacement, radius);
        side.min(sweep_cap(half_length)).min(sweep_cap(-half_length))
    }

    fn may_hit<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Bool<'t> {
        let radius = p.number(&self.radius) + margin;
        may_hit_sphere(from, displacement, radius.abs() + p.number(&self.length) * 0.5)
    }

    fn signed_distance<'t>(&self, p: &Particle<'t>, point: Vec3<'t>) -> (Float<'t>, Vec3<'t>) {
        let half_length = p.number(&self.length) * 0.5;
        let from_axis = Vec3 { y: point.y - point.y.clamp(-half_length, half_length), ..point };
        sphere_signed_distance(from_axis, p.number(&self.radius))
    }
}
