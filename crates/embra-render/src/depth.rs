//! View depths, and the integer sort keys derived from them.

use embra_sim::{Batch, Bounds};
use glam::{Mat4, Vec3};

/// A key keeps a depth's sign, exponent and top 12 mantissa bits, which resolves 2 mm at 10 m. A key
/// depends only on the depth, and equal keys keep their spawn order, so static particles never swap.
const DROPPED_BITS: u32 = 11;
pub(crate) const KEY_BITS: u32 = u32::BITS - DROPPED_BITS;
/// The maximum number of depth slices that a batch on a GPU is drawn in.
const MAX_GPU_SLICES: u32 = 32;

/// The plane that sort depths are measured from: `depth = forward.dot(position) + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthPlane {
    /// The view direction, in world space.
    pub forward: Vec3,
    /// The depth of the world origin, including the material's sort bias.
    pub offset: f32,
}

/// The range of depths that a bounding box spans.
pub(crate) struct DepthSpan {
    pub(crate) center: f32,
    pub(crate) half_extent: f32,
}

impl DepthPlane {
    /// Returns the plane by which the camera with `view_matrix` sorts `batch`.
    pub fn new(view_matrix: &Mat4, batch: &Batch) -> Self {
        let plane = -view_matrix.row(2);
        Self { forward: plane.truncate(), offset: plane.w - batch.material.settings.bias }
    }

    /// Returns the sort key of a world position.
    #[inline]
    pub(crate) fn compute_key(self, [x, y, z]: [f32; 3]) -> u32 {
        let Self { forward, offset } = self;
        depth_to_key(forward.x * x + forward.y * y + (forward.z * z + offset))
    }

    pub(crate) fn project_bounds(self, Bounds { min, max }: Bounds) -> DepthSpan {
        DepthSpan {
            center: self.forward.dot(min.midpoint(max)) + self.offset,
            half_extent: self.forward.abs().dot(max - min) * 0.5,
        }
    }

    /// Returns the first key of each depth slice through `bounds`. Slices are aligned to a power of
    /// two, so their boundaries do not move when `bounds` changes slightly.
    pub(crate) fn compute_slice_keys(self, bounds: Bounds) -> impl Iterator<Item = u32> {
        let DepthSpan { center, half_extent } = self.project_bounds(bounds);
        let far = if half_extent.is_finite() { center + half_extent } else { 1.0 };
        // Keys are dense near a depth of zero, so the slices stop at 2% of `far`.
        let near = (center - half_extent).max(far - far.abs() * 0.98);
        let far_key = depth_to_key(far);
        let near_key = depth_to_key(near);
        let shift = (0..KEY_BITS)
            .find(|shift| (near_key >> shift).saturating_sub(far_key >> shift) < MAX_GPU_SLICES)
            .unwrap_or(KEY_BITS);
        (far_key >> shift..=near_key.max(far_key) >> shift).map(move |slice| slice << shift)
    }
}

/// Returns the greatest depth whose sort key is at least `key`, limited to the finite numbers.
pub(crate) fn key_to_depth(key: u32) -> f32 {
    let [min_key, max_key] = [f32::MAX, f32::MIN].map(depth_to_key);
    let ordered_bits = key.clamp(min_key, max_key) << DROPPED_BITS;
    f32::from_bits(ordered_bits ^ (!((ordered_bits as i32) >> 31) as u32 >> 1))
}

/// Returns the sort key of `depth`. A greater depth has a smaller key.
#[inline]
pub(crate) fn depth_to_key(depth: f32) -> u32 {
    let bits = depth.to_bits();
    (bits ^ (!((bits as i32) >> 31) as u32 >> 1)) >> DROPPED_BITS
}
