//! Moves the gas and its velocity along the flow, by MacCormack's method.

use glam::{Vec3A, Vec4};

use crate::cell::Cell;
use crate::layout::{Layout, Site, Stencil};

/// The fields that a step needs besides the cells.
pub(crate) struct Advection {
    layout: Layout,
    /// The semi-Lagrangian estimate.
    estimate: Vec<Cell>,
    result: Vec<Cell>,
}

#[inline(always)]
fn interpolate_cells(stencil: &Stencil, cells: &[Cell]) -> Cell {
    Cell {
        velocity: stencil.interpolate(|index| cells[index].velocity),
        gas: stencil.interpolate(|index| cells[index].gas),
    }
}

impl Advection {
    /// `cells` has the values of the ghost cells.
    pub(crate) fn new(layout: Layout, cells: &[Cell]) -> Self {
        Self { layout, estimate: cells.to_vec(), result: cells.to_vec() }
    }

    /// Advects `cells`. A velocity times `cells_per_speed` is the step's displacement in cells.
    pub(crate) fn advect_cells(&mut self, cells: &mut Vec<Cell>, cells_per_speed: f32) {
        let Self { layout, estimate, result } = self;
        let trace = |site: Site, direction: f32| {
            let velocity = Vec3A::from_vec4(cells[site.index].velocity);
            layout.find_stencil(
                site.coordinates.as_vec3a() + velocity * (direction * cells_per_speed),
            )
        };
        layout.update_cells(estimate, |site, cell| {
            *cell = interpolate_cells(&trace(site, -1.0), cells)
        });
        layout.update_cells(result, |site, cell| {
            // Advecting the estimate back again doubles its error.
            let returned = interpolate_cells(&trace(site, 1.0), estimate);
            let origin = trace(site, -1.0);
            let correct = |select: fn(&Cell) -> Vec4| {
                let error = 0.5 * (select(&returned) - select(&cells[site.index]));
                // Limiting the result to the values at its origin prevents oscillations.
                let corners = origin.gather(|index| select(&cells[index]));
                let min = corners.into_iter().fold(corners[0], Vec4::min);
                let max = corners.into_iter().fold(corners[0], Vec4::max);
                (select(&estimate[site.index]) - error).max(min).min(max)
            };
            *cell = Cell { velocity: correct(|cell| cell.velocity), gas: correct(|cell| cell.gas) };
        });
        std::mem::swap(cells, result);
    }
}
