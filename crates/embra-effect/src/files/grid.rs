//! A regular 3D grid of values, with trilinear interpolation.

use embra_kernel::{Float, Table, Vec3};

use crate::{Diagnostic, limits};

/// One record for each grid point. X varies fastest and Z slowest.
#[derive(Clone)]
pub(crate) struct Grid {
    table: Table,
    counts: [usize; 3],
    /// The positions of the first and the last point.
    pub(crate) corners: [glam::Vec3; 2],
}

impl Grid {
    pub(crate) fn check_counts(counts: [usize; 3]) -> Result<(), Diagnostic> {
        let point_count = counts.into_iter().fold(1, usize::saturating_mul);
        let message = || {
            let [x, y, z] = counts;
            format!(
                "the grid has {x} × {y} × {z} points, and must have 1 to {}",
                limits::GRID_POINTS
            )
        };
        match (1..=limits::GRID_POINTS).contains(&point_count) {
            true => Ok(()),
            false => {
                Err(Diagnostic::new(message()).help("export the file at a different resolution"))
            }
        }
    }

    pub(crate) fn new<const N: usize>(
        records: &[[f32; N]],
        counts: [usize; 3],
        corners: [glam::Vec3; 2],
    ) -> Self {
        Self { table: Table::new(records), counts, corners }
    }

    /// Finds the cell that contains a point. `fractions` are the point's normalized coordinates,
    /// and are clamped to the grid.
    pub(crate) fn find_cell<'t>(&self, fractions: Vec3<'t>) -> Cell<'_, 't> {
        let mut first_record = fractions.x.tracer().constant(0.0);
        let mut weights = fractions.to_array();
        for axis in (0..3).rev() {
            let last = (self.counts[axis] - 1) as f32;
            let coordinate = weights[axis].clamp(0.0, 1.0) * last;
            let low = coordinate.floor().min((last - 1.0).max(0.0));
            first_record = first_record * self.counts[axis] as f32 + low;
            weights[axis] = coordinate - low;
        }
        Cell { grid: self, first_record, weights }
    }
}

pub(crate) struct Cell<'a, 't> {
    grid: &'a Grid,
    first_record: Float<'t>,
    weights: [Float<'t>; 3],
}

impl<'t> Cell<'_, 't> {
    /// Interpolates `field` of the records at the cell's corners.
    pub(crate) fn sample(&self, field: usize) -> Float<'t> {
        self.interpolate(field, 3, None)
    }

    /// The gradient of `field` with respect to the normalized coordinates.
    pub(crate) fn sample_gradient(&self, field: usize) -> Vec3<'t> {
        let differentiate = |axis: usize| {
            self.interpolate(field, 3, Some(axis)) * (self.grid.counts[axis] - 1) as f32
        };
        [0, 1, 2].map(differentiate).into()
    }

    /// Interpolates `field` over the first `axis_count` axes, but takes the difference along
    /// `gradient_axis`.
    fn interpolate(
        &self,
        field: usize,
        axis_count: usize,
        gradient_axis: Option<usize>,
    ) -> Float<'t> {
        let Some(axis) = axis_count.checked_sub(1) else {
            return self.first_record.look_up(&self.grid.table, field);
        };
        let low = self.interpolate(field, axis, gradient_axis);
        if self.grid.counts[axis] == 1 {
            return low;
        }
        let stride =
            self.grid.counts[..axis].iter().product::<usize>() * self.grid.table.field_count();
        let high = self.interpolate(field + stride, axis, gradient_axis);
        if gradient_axis == Some(axis) { high - low } else { low.lerp(high, self.weights[axis]) }
    }
}
