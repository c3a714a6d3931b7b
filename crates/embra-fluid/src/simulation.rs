//! The state of the gas, and its step.

use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use crate::advection::Advection;
use crate::cell::Cell;
use crate::description::Fluid;
use crate::domain::{Domain, TimeStep};
use crate::forces::apply_forces;
use crate::layout::Layout;
use crate::projection::Projection;
use crate::sources::update_gas;

/// All that changes during a simulation.
#[derive(Clone)]
pub(crate) struct State {
    /// The ghost cells hold the surrounding air.
    pub(crate) cells: Vec<Cell>,
    /// The last step's, from which the next solve starts.
    pub(crate) pressure: Vec<f32>,
    step_count: u32,
}

impl State {
    /// Creates still or evenly moving air.
    pub(crate) fn new(fluid: &Fluid, layout: Layout) -> Self {
        let air = Cell { velocity: Vec3A::from(fluid.air.wind).extend(0.0), gas: Vec4::ZERO };
        Self { cells: layout.create_field(air), pressure: layout.create_field(0.0), step_count: 0 }
    }

    /// Moves each cell by `weight` towards that of `other`.
    pub(crate) fn blend_toward(&mut self, other: &Self, weight: f32) {
        self.cells.par_iter_mut().zip(&other.cells).for_each(|(cell, other)| {
            cell.velocity = cell.velocity.lerp(other.velocity, weight);
            cell.gas = cell.gas.lerp(other.gas, weight);
        });
    }
}

/// Steps the states of one fluid.
pub(crate) struct Stepper<'a> {
    fluid: &'a Fluid,
    pub(crate) domain: Domain,
    step_seconds: f32,
    advection: Advection,
    pub(crate) projection: Projection,
    curls: Vec<Vec4>,
}

impl<'a> Stepper<'a> {
    pub(crate) fn new(fluid: &'a Fluid, step_seconds: f32) -> Self {
        let domain = Domain::new(fluid);
        let layout = domain.layout;
        Self {
            fluid,
            step_seconds,
            advection: Advection::new(layout, &State::new(fluid, layout).cells),
            projection: Projection::new(fluid, &domain),
            curls: layout.create_field(Vec4::ZERO),
            domain,
        }
    }

    /// Advances `state` by one step.
    pub(crate) fn step_state(&mut self, state: &mut State) {
        let State { cells, pressure, step_count } = state;
        let seconds = self.step_seconds;
        let step = TimeStep { start_time: *step_count as f32 * seconds, seconds };
        *step_count += 1;
        update_gas(self.fluid, &self.domain, step, cells);
        apply_forces(self.fluid, &self.domain, step, cells, &mut self.curls);
        self.projection.solve_pressure(cells, pressure);
        self.projection.apply_pressure(cells, pressure);
        self.advection.advect_cells(cells, seconds / self.domain.cell_size);
    }
}
