//! Removes the divergence of the velocity, apart from the gas's expansion.
//!
//! Velocities are stored at the cells' centers. Their means on the faces are projected exactly, and each cell then gets
//! the mean of its faces' corrections.

use glam::{UVec3, Vec3, Vec4};

use crate::cell::Cell;
use crate::description::{Fluid, Obstacle, ObstacleShape};
use crate::domain::Domain;
use crate::layout::Layout;
use crate::multigrid::PoissonSolver;

/// Keeps a simulation with extreme settings finite, in meters per second.
const MAX_SPEED: f32 = 1e4;

impl Obstacle {
    fn contains(&self, position: Vec3) -> bool {
        let offset = 2.0 * (position - Vec3::from(self.position)) / Vec3::from(self.size);
        match self.shape {
            ObstacleShape::Sphere => offset.length_squared() < 1.0,
            ObstacleShape::Box => offset.abs().max_element() < 1.0,
        }
    }
}

/// The solids of a grid, and the fields with which its pressure is found.
pub(crate) struct Projection {
    layout: Layout,
    solver: PoissonSolver,
    is_solid: Vec<bool>,
    right_side: Vec<f32>,
}

impl Projection {
    pub(crate) fn new(fluid: &Fluid, domain: &Domain) -> Self {
        let layout = domain.layout;
        let mut is_solid = layout.create_field(false);
        layout.update_cells(&mut is_solid, |site, is_solid| {
            let position = domain.get_position(site).into();
            *is_solid = fluid.obstacles.iter().any(|obstacle| obstacle.contains(position));
        });
        let conductances = std::array::from_fn(|axis| {
            let mut faces = layout.create_field(0.0);
            layout.update_range(&mut faces, layout.counts + UVec3::AXES[axis], |site, face| {
                let is_ground = fluid.grid.ground && axis == 1 && site.coordinates.y == 1;
                let lower_index = site.index - layout.strides[axis];
                *face = f32::from(!(is_ground || is_solid[site.index] || is_solid[lower_index]));
            });
            faces
        });
        let solver = PoissonSolver::new(layout, conductances);
        Self { layout, solver, is_solid, right_side: layout.create_field(0.0) }
    }

    /// Returns, for each axis, `get_flux` of the cell's lower face and of its upper face, or 0 for a closed face.
    #[inline(always)]
    fn map_faces(&self, index: usize, get_flux: impl Fn(usize, usize, usize) -> f32) -> [Vec3; 2] {
        let mut lower = self.solver.get_conductances(index);
        let mut upper = Vec3::ZERO;
        for (axis, stride) in self.layout.strides.into_iter().enumerate() {
            lower[axis] *= get_flux(axis, index - stride, index);
            upper[axis] = self.solver.get_conductances(index + stride)[axis]
                * get_flux(axis, index, index + stride);
        }
        [lower, upper]
    }

    /// Returns the sum of the velocities out of the cell at `index`, after the correction by `pressure`.
    #[inline(always)]
    pub(crate) fn compute_outflow(
        &self,
        cells: &[Cell],
        pressure: Option<&[f32]>,
        index: usize,
    ) -> f32 {
        let [lower, upper] = self.map_faces(index, |axis, lower, upper| {
            let mean = 0.5 * (cells[lower].velocity[axis] + cells[upper].velocity[axis]);
            mean - pressure.map_or(0.0, |pressure| pressure[upper] - pressure[lower])
        });
        (upper - lower).element_sum()
    }

    /// Updates `pressure`, so that the outflow of each of `cells` is that of its expansion.
    pub(crate) fn solve_pressure(&mut self, cells: &[Cell], pressure: &mut [f32]) {
        let mut right_side = std::mem::take(&mut self.right_side);
        self.layout.update_cells(&mut right_side, |site, value| {
            let expansion = f32::from(!self.is_solid[site.index]) * cells[site.index].get_outflow();
            *value = expansion - self.compute_outflow(cells, None, site.index);
        });
        self.solver.solve(&right_side, pressure);
        self.right_side = right_side;
    }

    /// Subtracts the gradient of `pressure` from the velocities of `cells`, and empties the solid ones.
    pub(crate) fn apply_pressure(&self, cells: &mut [Cell], pressure: &[f32]) {
        self.layout.update_cells(cells, |site, cell| {
            let [lower, upper] =
                self.map_faces(site.index, |_, lower, upper| pressure[upper] - pressure[lower]);
            let velocity = cell.velocity - (0.5 * (lower + upper)).extend(0.0);
            cell.velocity = velocity.max(Vec4::splat(-MAX_SPEED)).min(Vec4::splat(MAX_SPEED));
            if self.is_solid[site.index] {
                *cell = Cell::default();
            }
        });
    }
}
