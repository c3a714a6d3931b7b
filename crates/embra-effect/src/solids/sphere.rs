use embra_kernel::{Bool, Float, Vec3};

use super::{Solid, may_hit_sphere, sphere_signed_distance, sweep_sphere};
use crate::{Particle, Value, settings};

settings! {
    /// A sphere.
    pub struct Sphere as "sphere" {
        /// The radius.
        radius: Value = 0.5, unit "m", from 0.0;
    }
}

impl Solid for Sphere {
    fn sweep<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Float<'t> {
        sweep_sphere(from, displacement, p.number(&self.radius) + margin)
    }

    fn may_hit<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Bool<'t> {
        may_hit_sphere(from, displacement, p.number(&self.radius) + margin)
    }

    fn signed_distance<'t>(&self, p: &Particle<'t>, point: Vec3<'t>) -> (Float<'t>, Vec3<'t>) {
        sphere_signed_distance(point, p.number(&self.radius))
    }
}
