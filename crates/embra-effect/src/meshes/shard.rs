use glam::Vec3;

use super::finish::get_random_number;
use super::polyhedron::{Plane, build_polyhedron};
use super::surface::get_heading;
use super::{MeshCommon, MeshGenerator, Surface};
use crate::{Diagnostic, settings};

settings! {
    /// A faceted spike along Y around the origin, with a long tip at the top, whose shape follows from `seed`.
    pub struct Shard as "shard" {
        /// The size along X and Z.
        width: f32 = 0.3, unit "m", from 0.0, to 1e6;
        /// The size along Y.
        height: f32 = 1.0, unit "m", from 0.0, to 1e6;
        /// The number of facets around each of its three bands.
        sides: i64 = 5, from 3.0, to 32.0;
        /// How much the facets differ in direction and depth.
        irregularity: f32 = 0.6, from 0.0, to 1.0;
    }
}

/// A band of facets around a shard, before the shard is scaled to its size.
struct Band {
    /// The distance of each facet from the axis, at the height of the origin.
    radius: f32,
    /// The change of that distance with the height.
    slope: f32,
}

/// The tip, the shaft and the foot.
const BANDS: [Band; 3] = [
    Band { radius: 1.1, slope: -0.5 },
    Band { radius: 0.8, slope: -0.1 },
    Band { radius: 2.4, slope: 1.3 },
];

impl MeshGenerator for Shard {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        let side_count = self.sides as u32;
        let create_plane = |index: u32| {
            let get_jitter = |draw: u32| {
                self.irregularity * get_random_number(common.seed as u32, 2 * index + draw)
            };
            let band = &BANDS[(index / side_count) as usize];
            let heading =
                get_heading(360.0 * (index as f32 + 0.2 * get_jitter(0)) / side_count as f32);
            let normal = heading - Vec3::Y * band.slope;
            Plane {
                normal: normal.normalize(),
                distance: band.radius * (1.0 + 0.2 * get_jitter(1)) / normal.length(),
            }
        };
        let size = Vec3::new(self.width, self.height, self.width);
        Ok(build_polyhedron((0..BANDS.len() as u32 * side_count).map(create_plane), size, common))
    }
}
