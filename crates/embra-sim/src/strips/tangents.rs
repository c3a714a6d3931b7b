//! Computes the tangents of a strip, four points at a time.

use glam::{BVec4A, Mat4, Vec4};

use crate::draw::Sprite;

pub(super) const LANES: usize = 4;
/// A segment up to this length has no reliable direction.
const MIN_SEGMENT_LENGTH: f32 = 1e-6;

/// Takes the square root of each lane. `Vec4::sqrt` calls libm for each lane, which is not vectorized.
#[inline(always)]
fn sqrt_lanes(vector: Vec4) -> Vec4 {
    Vec4::new(vector.x.sqrt(), vector.y.sqrt(), vector.z.sqrt(), vector.w.sqrt())
}

/// The segments from each of [`LANES`] consecutive points to the next. This file uses only component-wise vector
/// operations, which round identically on every architecture.
#[derive(Clone, Copy)]
pub(super) struct SegmentBlock {
    pub(super) lengths: Vec4,
    /// The X, Y and Z components of each unit direction, or zeros if there is none.
    directions: [Vec4; 3],
    /// The size of each segment's first point.
    sizes: Vec4,
}

impl SegmentBlock {
    pub(super) const ZERO: Self =
        Self { lengths: Vec4::ZERO, directions: [Vec4::ZERO; 3], sizes: Vec4::ZERO };

    /// Measures the segments between the first `LANES + 1` of `points`.
    #[inline(always)]
    pub(super) fn new(points: &[Sprite]) -> Self {
        let get_position_and_size =
            |index: usize| bytemuck::cast_ref::<_, [Vec4; 2]>(&points[index])[0];
        let a = get_position_and_size(0);
        let b = get_position_and_size(1);
        let c = get_position_and_size(2);
        let d = get_position_and_size(3);
        let e = get_position_and_size(4);
        let deltas = Mat4::from_cols(b - a, c - b, d - c, e - d).transpose();
        let [dx, dy, dz] = [deltas.x_axis, deltas.y_axis, deltas.z_axis];
        let lengths = sqrt_lanes(dx * dx + dy * dy + dz * dz);
        let has_length = lengths.cmpgt(Vec4::splat(MIN_SEGMENT_LENGTH));
        let inverse_lengths = lengths.recip();
        let normalize =
            |deltas: Vec4| Vec4::select(has_length, deltas * inverse_lengths, Vec4::ZERO);
        Self {
            lengths,
            directions: [normalize(dx), normalize(dy), normalize(dz)],
            sizes: Vec4::new(a.w, b.w, c.w, d.w),
        }
    }
}

/// The tangents of the points at which the segments of a [`SegmentBlock`] start.
pub(super) struct TangentBlock {
    /// The X, Y and Z components of each point's unit tangent.
    tangents: [Vec4; 3],
    /// One bit for each point whose tangent is undefined.
    pub(super) undefined_lanes: u32,
    /// The squared difference between each point's incoming and outgoing unit directions.
    direction_changes_squared: Vec4,
}

impl TangentBlock {
    /// Computes the tangents for `segments`, which follow those of `previous`.
    #[inline(always)]
    pub(super) fn new(previous: &SegmentBlock, segments: &SegmentBlock) -> Self {
        let sum_directions = |axis: usize| {
            let outgoing = segments.directions[axis];
            Vec4::new(previous.directions[axis].w, outgoing.x, outgoing.y, outgoing.z) + outgoing
        };
        let x = sum_directions(0);
        let y = sum_directions(1);
        let z = sum_directions(2);
        let sums_squared = x * x + y * y + z * z;
        let scales = sqrt_lanes(sums_squared).recip();
        Self {
            tangents: [x * scales, y * scales, z * scales],
            undefined_lanes: !sums_squared.cmpgt(Vec4::splat(1e-3)).bitmask(),
            direction_changes_squared: 4.0 - sums_squared,
        }
    }

    /// Finds the lanes whose curvature may exceed 2 over `length_scale` times the size. The curvature is
    /// the direction change over the mean length of both segments, which is at least half of the
    /// outgoing segment's length.
    #[inline(always)]
    pub(super) fn find_tight_lanes(&self, segments: &SegmentBlock, length_scale: f32) -> BVec4A {
        let tight_lengths = segments.sizes * length_scale;
        let lengths = segments.lengths;
        let is_tight = (self.direction_changes_squared * tight_lengths * tight_lengths)
            .cmpgt(lengths * lengths);
        is_tight & lengths.cmpgt(Vec4::splat(MIN_SEGMENT_LENGTH))
    }

    /// Returns the tangent of each point, in the X, Y and Z components.
    #[inline(always)]
    pub(super) fn get_tangents(&self) -> [Vec4; LANES] {
        let [x, y, z] = self.tangents;
        let tangents = Mat4::from_cols(x, y, z, Vec4::ZERO).transpose();
        [tangents.x_axis, tangents.y_axis, tangents.z_axis, tangents.w_axis]
    }
}
