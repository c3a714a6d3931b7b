//! The poses from which stateless particles are bounded.

use embra_asset::layout::row;
use glam::Vec3;

use crate::bounds::Bounds;
use crate::pose::read_position;

/// The bounds of the positions of some instances, and their largest scale.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OriginBounds {
    pub(crate) positions: Bounds,
    pub(crate) max_scale: f32,
}

impl OriginBounds {
    pub(crate) const EMPTY: Self = Self { positions: Bounds::EMPTY, max_scale: 0.0 };

    /// Returns the bounds of the poses at both ends of the step of the instance with `row`.
    #[inline]
    pub(crate) fn from_row(row: &[u32]) -> Self {
        let [_, _, scale_offset] = row::POSE_OFFSETS;
        let [end, start] = [row::POSE, row::PREVIOUS_POSE].map(|pose| read_position(row, pose));
        let [end_scale, start_scale] = [row::POSE, row::PREVIOUS_POSE]
            .map(|pose| read_position(row, pose + scale_offset).abs());
        Self {
            positions: Bounds { min: start.min(end), max: start.max(end) },
            max_scale: start_scale.max(end_scale).max_element(),
        }
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            positions: self.positions.union(other.positions),
            max_scale: self.max_scale.max(other.max_scale),
        }
    }

    /// Returns the bounds of all points within `radius`, at a scale of 1, of an instance.
    pub(crate) fn expand(self, radius: f32) -> Bounds {
        let radius = radius * self.max_scale;
        let radius = if radius.is_nan() { Vec3::INFINITY } else { Vec3::splat(radius) };
        Bounds { min: self.positions.min - radius, max: self.positions.max + radius }
    }
}
