//! Indexes the cells of a grid, and visits them in parallel.

use glam::{UVec3, Vec3A};
use rayon::prelude::*;

/// The order of a field's values: X first, then Y, then Z. A layer of ghost cells surrounds the interior, whose
/// coordinates start at 1. So every interior cell has six neighbors.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// The number of interior cells along each axis.
    pub(crate) counts: UVec3,
    /// The difference between the indices of neighbors along each axis.
    pub(crate) strides: [usize; 3],
}

/// One cell of a [`Layout`].
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) index: usize,
    pub(crate) coordinates: UVec3,
}

/// The eight cells around a point, and the point's position between them.
pub(crate) struct Stencil {
    indices: [usize; 8],
    fraction: Vec3A,
}

impl Stencil {
    /// Returns `read` of each cell's index.
    #[inline(always)]
    pub(crate) fn gather<T>(&self, read: impl Fn(usize) -> T) -> [T; 8] {
        std::array::from_fn(|corner| read(self.indices[corner]))
    }

    /// Interpolates `read` of each cell's index.
    #[inline(always)]
    pub(crate) fn interpolate(&self, read: impl Fn(usize) -> glam::Vec4) -> glam::Vec4 {
        interpolate_corners(self.gather(read), self.fraction)
    }
}

/// Interpolates between the `corners` of a cube, which are ordered as a [`Layout`]'s cells.
#[inline(always)]
pub(crate) fn interpolate_corners(corners: [glam::Vec4; 8], fraction: Vec3A) -> glam::Vec4 {
    let along_x = |first: usize| corners[first].lerp(corners[first + 1], fraction.x);
    let along_y = |first: usize| along_x(first).lerp(along_x(first + 2), fraction.y);
    along_y(0).lerp(along_y(4), fraction.z)
}

impl Layout {
    pub(crate) fn new(counts: UVec3) -> Self {
        let row_length = counts.x as usize + 2;
        Self { counts, strides: [1, row_length, row_length * (counts.y as usize + 2)] }
    }

    /// Creates a field with `value` in every cell.
    pub(crate) fn create_field<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.strides[2] * (self.counts.z as usize + 2)]
    }

    #[inline(always)]
    pub(crate) fn get_index(&self, coordinates: UVec3) -> usize {
        let [x, y, z] = coordinates.to_array();
        x as usize + y as usize * self.strides[1] + z as usize * self.strides[2]
    }

    /// Returns the cells around `point`, in which a cell's center has its coordinates. A point outside is clamped.
    #[inline(always)]
    pub(crate) fn find_stencil(&self, point: Vec3A) -> Stencil {
        let point = point.max(Vec3A::ZERO).min(self.counts.as_vec3a() + 0.999);
        let corner = point.as_ivec3();
        let first = self.get_index(corner.as_uvec3());
        let [_, row, slab] = self.strides;
        let offsets = [0, 1, row, row + 1, slab, slab + 1, slab + row, slab + row + 1];
        let indices = std::array::from_fn(|corner| first + offsets[corner]);
        Stencil { indices, fraction: point - corner.as_vec3a() }
    }

    /// Calls `update` for each interior cell of `field`.
    pub(crate) fn update_cells<T: Send>(
        &self,
        field: &mut [T],
        update: impl Fn(Site, &mut T) + Sync,
    ) {
        self.update_range(field, self.counts, update);
    }

    /// Calls `update` for each cell of `field` whose coordinates are from 1 to `last`.
    pub(crate) fn update_range<T: Send>(
        &self,
        field: &mut [T],
        last: UVec3,
        update: impl Fn(Site, &mut T) + Sync,
    ) {
        let slabs = field.par_chunks_mut(self.strides[2]).enumerate();
        slabs.skip(1).take(last.z as usize).for_each(|(z, slab)| {
            for y in 1..last.y + 1 {
                let row = &mut slab[y as usize * self.strides[1] + 1..][..last.x as usize];
                for (value, x) in row.iter_mut().zip(1..) {
                    let coordinates = UVec3::new(x, y, z as u32);
                    update(Site { index: self.get_index(coordinates), coordinates }, value);
                }
            }
        });
    }
}
