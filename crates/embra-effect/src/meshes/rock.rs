use glam::Vec3;

use super::finish::get_random_number;
use super::polyhedron::{Plane, build_polyhedron};
use super::surface::get_heading;
use super::{MeshCommon, MeshGenerator, Surface};
use crate::{Diagnostic, settings};

/// Successive multiples of this angle spread evenly around a circle.
const GOLDEN_ANGLE_DEGREES: f32 = 137.507_77;

settings! {
    /// A faceted lump around the origin, whose shape follows from `seed`.
    pub struct Rock as "rock" {
        /// The size along X and Z.
        width: f32 = 1.0, unit "m", from 0.0, to 1e6;
        /// The size along Y.
        height: f32 = 0.7, unit "m", from 0.0, to 1e6;
        /// The number of cuts. A cut that misses the rock leaves no facet.
        facets: i64 = 18, from 8.0, to 128.0;
        /// How much the facets differ in direction and depth.
        irregularity: f32 = 0.6, from 0.0, to 1.0;
    }
}

impl MeshGenerator for Rock {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        let facet_count = self.facets as u32;
        // About half the angle between neighboring facets, in radians.
        let max_jitter = self.irregularity * 1.2 / (facet_count as f32).sqrt();
        let create_plane = |index: u32| {
            let [x, y, z, depth] =
                [0, 1, 2, 3].map(|draw| get_random_number(common.seed as u32, 4 * index + draw));
            let height = 1.0 - (2 * index + 1) as f32 / facet_count as f32;
            let heading = get_heading(GOLDEN_ANGLE_DEGREES * index as f32);
            let direction = heading * (1.0 - height * height).sqrt() + Vec3::Y * height;
            let normal = (direction + Vec3::new(x, y, z) * max_jitter).normalize();
            Plane { normal, distance: 1.0 + 0.5 * max_jitter * depth }
        };
        let size = Vec3::new(self.width, self.height, self.width);
        Ok(build_polyhedron((0..facet_count).map(create_plane), size, common))
    }
}
