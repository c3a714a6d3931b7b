//! The space and the time in which a step takes place.

use glam::Vec3A;

use crate::description::Fluid;
use crate::layout::{Layout, Site};
use crate::noise::Noise;

/// The interval of one step.
#[derive(Clone, Copy)]
pub(crate) struct TimeStep {
    pub(crate) start_time: f32,
    pub(crate) seconds: f32,
}

impl TimeStep {
    /// Returns the fraction that remains of a value that decays at `rate`.
    pub(crate) fn compute_retention(self, rate: f32) -> f32 {
        libm::expf(-rate * self.seconds)
    }
}

/// The grid in space, and its noise.
pub(crate) struct Domain {
    pub(crate) layout: Layout,
    /// In meters.
    pub(crate) cell_size: f32,
    pub(crate) noise: Noise,
}

impl Domain {
    pub(crate) fn new(fluid: &Fluid) -> Self {
        Self {
            layout: Layout::new(fluid.grid.count_cells()),
            cell_size: fluid.grid.get_cell_size(),
            noise: Noise::new(fluid.seed as u64),
        }
    }

    /// Returns the center of the cell at `site`, in meters.
    #[inline(always)]
    pub(crate) fn get_position(&self, site: Site) -> Vec3A {
        let origin = self.layout.counts.as_vec3a() * Vec3A::new(0.5, 0.0, 0.5) + 0.5;
        (site.coordinates.as_vec3a() - origin) * self.cell_size
    }
}
