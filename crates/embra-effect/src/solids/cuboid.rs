use embra_kernel::{Bool, Float, Vec3};

use super::{NO_HIT, Solid, may_hit_sphere};
use crate::{Particle, VectorValue, settings};

settings! {
    /// A box.
    pub struct Cuboid as "box" {
        /// The extent along each axis.
        size: VectorValue = [1.0; 3], unit "m", from 0.0;
    }
}

fn sign(x: Float) -> Float {
    x.lt(0.0).select(-1.0, 1.0)
}

impl Cuboid {
    /// Returns half of the extents of the box, inflated by `margin`.
    fn get_half_size<'t>(&self, p: &Particle<'t>, margin: Float<'t>) -> Vec3<'t> {
        p.vector(&self.size).map(|extent| (extent * 0.5 + margin).max(1e-5))
    }
}

impl Solid for Cuboid {
    fn sweep<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Float<'t> {
        // Slab test: the segment is inside the box where it is between the two faces on every axis.
        let half_size = self.get_half_size(p, margin);
        let inverse_direction =
            displacement.map(|component| sign(component) / component.abs().max(1e-20));
        let slab_center = from * inverse_direction * -1.0;
        let slab_half_width = half_size * inverse_direction.map(Float::abs);
        let entry = slab_center - slab_half_width;
        let exit = slab_center + slab_half_width;
        let entry = entry.x.max(entry.y).max(entry.z).max(0.0);
        let exit = exit.x.min(exit.y).min(exit.z);
        (entry.le(exit) & exit.gt(0.0)).select(entry.min(NO_HIT), NO_HIT)
    }

    fn may_hit<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Bool<'t> {
        may_hit_sphere(from, displacement, self.get_half_size(p, margin).length())
    }

    fn signed_distance<'t>(&self, p: &Particle<'t>, point: Vec3<'t>) -> (Float<'t>, Vec3<'t>) {
        // The minimum thickness keeps the two faces of a flat box distinct.
        let face_distances =
            point.map(Float::abs) - p.vector(&self.size).map(|extent| (extent * 0.5).max(1e-5));
        let distance = face_distances.x.max(face_distances.y).max(face_distances.z);
        let [x, y] = [face_distances.x, face_distances.y].map(|component| component.ge(distance));
        let face = [x & !y, y, !(x | y)].map(|is_nearest| is_nearest.select(1.0, 0.0));
        (distance, Vec3::from(face) * point.map(sign))
    }
}
