//! Solves the pressure's Poisson equation by conjugate gradients, with a multigrid V-cycle as the preconditioner.

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use crate::layout::Layout;

/// The solver stops when the residual's norm is this fraction of the right-hand side's.
pub(crate) const TOLERANCE: f32 = 1e-3;
const MAX_ITERATION_COUNT: usize = 60;
/// The optimal weight of Jacobi smoothing in three dimensions.
const JACOBI_WEIGHT: f32 = 6.0 / 7.0;

/// The terms of one cell's equation.
struct Equation {
    value: f32,
    /// The operator applied to the values, at this cell.
    product: f32,
    right_side: f32,
    diagonal: f32,
}

/// The negative Laplacian on one grid. Its value is 0 in ghost cells and in solids.
struct Operator {
    layout: Layout,
    /// For each axis, the conductance of the face between a cell and its lower neighbor.
    conductances: [Vec<f32>; 3],
    diagonal: Vec<f32>,
}

/// Returns the offsets of the eight cells that a coarse cell covers.
fn iter_child_offsets() -> impl Iterator<Item = UVec3> {
    (0..8).map(|index| UVec3::new(index, index >> 1, index >> 2) & 1)
}

impl Operator {
    fn new(layout: Layout, conductances: [Vec<f32>; 3]) -> Self {
        let mut diagonal = layout.create_field(0.0);
        layout.update_cells(&mut diagonal, |site, sum| {
            for (faces, stride) in conductances.iter().zip(layout.strides) {
                *sum += faces[site.index] + faces[site.index + stride];
            }
        });
        Self { layout, conductances, diagonal }
    }

    /// Returns the operator on cells of twice the size. A face has four times the area, at twice the distance.
    fn coarsen(&self) -> Self {
        let layout = Layout::new((self.layout.counts + 1) / 2);
        let conductances = std::array::from_fn(|axis| {
            let mut faces = layout.create_field(0.0);
            layout.update_range(&mut faces, layout.counts + UVec3::AXES[axis], |site, sum| {
                for offset in iter_child_offsets().filter(|offset| offset[axis] == 0) {
                    let child = (2 * site.coordinates - 1 + offset).min(self.layout.counts + 1);
                    *sum += 0.5 * self.conductances[axis][self.layout.get_index(child)];
                }
            });
            faces
        });
        Self::new(layout, conductances)
    }

    /// Writes `combine` of each cell's equation to `output`. Whole slabs are processed, so that the loop is vectorized.
    fn evaluate(
        &self,
        values: &[f32],
        right_side: &[f32],
        output: &mut [f32],
        combine: impl Fn(Equation) -> f32 + Sync,
    ) {
        let length = self.layout.strides[2];
        let slabs = output.par_chunks_exact_mut(length).enumerate();
        slabs.skip(1).take(self.layout.counts.z as usize).for_each(|(z, output)| {
            let start = z * length;
            let output = &mut output[..length];
            output.fill(0.0);
            for (faces, stride) in self.conductances.iter().zip(self.layout.strides) {
                let lower = faces[start..].iter().zip(&values[start - stride..]);
                let upper = faces[start + stride..].iter().zip(&values[start + stride..]);
                for (sum, (lower, upper)) in output.iter_mut().zip(lower.zip(upper)) {
                    *sum += lower.0 * lower.1 + upper.0 * upper.1;
                }
            }
            let terms =
                values[start..].iter().zip(&right_side[start..]).zip(&self.diagonal[start..]);
            for (result, ((&value, &right_side), &diagonal)) in output.iter_mut().zip(terms) {
                let product = diagonal * value - *result;
                let combined = combine(Equation { value, product, right_side, diagonal });
                *result = if diagonal > 0.0 { combined } else { 0.0 };
            }
        });
    }

    fn write_residual(&self, values: &[f32], right_side: &[f32], output: &mut [f32]) {
        self.evaluate(values, right_side, output, |cell| cell.right_side - cell.product);
    }

    fn smooth(&self, values: &[f32], right_side: &[f32], output: &mut [f32]) {
        self.evaluate(values, right_side, output, |cell| {
            cell.value + JACOBI_WEIGHT * (cell.right_side - cell.product) / cell.diagonal
        });
    }
}

/// One grid of the hierarchy, with the fields of a V-cycle.
struct Level {
    operator: Operator,
    right_side: Vec<f32>,
    solution: Vec<f32>,
    scratch: Vec<f32>,
}

/// Approximates the solution of the first of `levels`. The smoothing is symmetric, as conjugate gradients require.
fn run_v_cycle(levels: &mut [Level]) {
    let [Level { operator, right_side, solution, scratch }, coarser_levels @ ..] = levels else {
        return;
    };
    // One Jacobi step from zero.
    update_values(scratch, right_side, &operator.diagonal, |_, right_side, diagonal| {
        if diagonal > 0.0 { JACOBI_WEIGHT * right_side / diagonal } else { 0.0 }
    });
    operator.smooth(scratch, right_side, solution);
    if let Some(coarse) = coarser_levels.first_mut() {
        operator.write_residual(solution, right_side, scratch);
        coarse.operator.layout.update_cells(&mut coarse.right_side, |site, sum| {
            let children = iter_child_offsets().map(|offset| 2 * site.coordinates - 1 + offset);
            *sum = children.map(|child| scratch[operator.layout.get_index(child)]).sum();
        });
        run_v_cycle(coarser_levels);
        let coarse = &coarser_levels[0];
        operator.layout.update_cells(solution, |site, value| {
            *value += coarse.solution[coarse.operator.layout.get_index((site.coordinates + 1) / 2)];
        });
    }
    operator.smooth(solution, right_side, scratch);
    operator.smooth(scratch, right_side, solution);
}

/// The number of values in one parallel task. Sums are formed for each such chunk, so they do not depend on the threads.
const CHUNK_LENGTH: usize = 1 << 14;

/// Replaces each of `values` with `combine` of it and the values of `first` and `second` at its index.
fn update_values(
    values: &mut [f32],
    first: &[f32],
    second: &[f32],
    combine: impl Fn(f32, f32, f32) -> f32 + Sync,
) {
    values.par_chunks_mut(CHUNK_LENGTH).enumerate().for_each(|(index, chunk)| {
        let start = index * CHUNK_LENGTH;
        for (value, (&a, &b)) in chunk.iter_mut().zip(first[start..].iter().zip(&second[start..])) {
            *value = combine(*value, a, b);
        }
    });
}

fn compute_dot_product(first: &[f32], second: &[f32]) -> f32 {
    let sum_chunk = |(first, second): (&[f32], &[f32])| {
        // Several sums let the loop be vectorized.
        let mut sums = [0.0; 8];
        for (first, second) in first.chunks(8).zip(second.chunks(8)) {
            sums.iter_mut().zip(first.iter().zip(second)).for_each(|(sum, (a, b))| *sum += a * b);
        }
        sums.iter().sum::<f32>()
    };
    let chunks = first.par_chunks(CHUNK_LENGTH).zip(second.par_chunks(CHUNK_LENGTH));
    chunks.map(sum_chunk).collect::<Vec<_>>().iter().sum()
}

/// Solves for the pressure on one grid with fixed solids.
pub(crate) struct PoissonSolver {
    levels: Vec<Level>,
    direction: Vec<f32>,
    product: Vec<f32>,
}

impl PoissonSolver {
    /// `conductances` is 1 for each open lower face of a cell, and 0 for each closed one.
    pub(crate) fn new(layout: Layout, conductances: [Vec<f32>; 3]) -> Self {
        let coarsen = |operator: &Operator| {
            (operator.layout.counts.max_element() > 1).then(|| operator.coarsen())
        };
        let operators = std::iter::successors(Some(Operator::new(layout, conductances)), coarsen);
        let levels = operators.map(|operator| {
            let zeros = operator.layout.create_field(0.0);
            Level { operator, right_side: zeros.clone(), solution: zeros.clone(), scratch: zeros }
        });
        let zeros = layout.create_field(0.0);
        Self { levels: levels.collect(), direction: zeros.clone(), product: zeros }
    }

    /// Returns the conductances of the three lower faces of the cell at `index`.
    #[inline(always)]
    pub(crate) fn get_conductances(&self, index: usize) -> Vec3 {
        let [x, y, z] = &self.levels[0].operator.conductances;
        Vec3::new(x[index], y[index], z[index])
    }

    /// Improves the estimate in `pressure` until its negative Laplacian is `right_side`.
    pub(crate) fn solve(&mut self, right_side: &[f32], pressure: &mut [f32]) {
        let Self { levels, direction, product } = self;
        let max_squared_norm = TOLERANCE * TOLERANCE * compute_dot_product(right_side, right_side);
        let Level { operator, right_side: residual, .. } = &mut levels[0];
        operator.write_residual(pressure, right_side, residual);
        let mut previous_alignment = f32::INFINITY;
        for _ in 0..MAX_ITERATION_COUNT {
            let residual = &levels[0].right_side;
            if compute_dot_product(residual, residual) <= max_squared_norm {
                return;
            }
            run_v_cycle(levels);
            let Level { operator, right_side: residual, solution: correction, .. } = &mut levels[0];
            let alignment = compute_dot_product(residual, correction);
            let retention = alignment / previous_alignment;
            previous_alignment = alignment;
            update_values(direction, correction, correction, |old, new, _| new + retention * old);
            operator.evaluate(direction, direction, product, |cell| cell.product);
            let step = alignment / compute_dot_product(direction, product);
            // Gas that expands in a sealed pocket has no solution.
            if !step.is_normal() || step.abs() > 1e3 {
                direction.fill(0.0);
                return;
            }
            update_values(pressure, direction, direction, |value, change, _| value + step * change);
            update_values(residual, product, product, |value, change, _| value - step * change);
        }
    }
}
