use embra_kernel::{Bool, Float, Vec3};

use super::{BOUNDS_FACTOR, Solid, marching};
use crate::files::{Grid, load_height_field};
use crate::{Particle, VectorValue, settings};

settings! {
    /// The volume below a terrain. Outside the terrain's extent, the edge heights continue.
    pub struct HeightField as "height_field" {
        /// The path of an 8-bit or 16-bit height image, relative to the effect file. The top of the
        /// image faces -Z. If empty, the terrain is flat.
        file: String = "";
        /// The extent along X and Z, and in Y the height of white. Black has height 0.
        size: VectorValue = [10.0, 1.0, 10.0], unit "m", from 0.0;
        /// The number of points tested along a particle's path in a step. A ridge between two
        /// samples is missed.
        samples: i64 = 2, from 1.0, to 16.0;
    }
}

impl HeightField {
    /// Returns the height of `point` above the terrain, and the terrain's gradient.
    fn sample_terrain<'t>(&self, p: &Particle<'t>, point: Vec3<'t>) -> (Float<'t>, Vec3<'t>) {
        let grid = p.asset::<Grid>(&self.file, |files| load_height_field(files, &self.file));
        let Some(grid) = grid else { return (point.y, p.tracer().vector([0.0; 3])) };
        let size = p.vector(&self.size);
        let inverse_size = size.map(|extent| 1.0 / extent.max(1e-9));
        let centered = point * inverse_size;
        let cell = grid.find_cell(centered.map(|component| component + 0.5));
        let slope = cell
            .sample_gradient(0)
            .zip(centered, |slope, fraction| fraction.abs().le(0.5).select(slope, 0.0));
        let slope = Vec3 { y: p.tracer().constant(0.0), ..slope * inverse_size * size.y };
        (point.y - cell.sample(0) * size.y, slope)
    }
}

impl Solid for HeightField {
    fn sweep<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Float<'t> {
        // A height gives no bound on the horizontal distance, so the samples are evenly spaced.
        let max_decrease = p.tracer().constant(f32::MAX);
        marching::sweep(self.samples, max_decrease, |fraction| {
            self.signed_distance(p, from + displacement * fraction).0 - margin
        })
    }

    fn may_hit<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Bool<'t> {
        // The distance on a slope is less than the height, so no height rules out a hit with a margin.
        let max_height = p.vector(&self.size).y * BOUNDS_FACTOR;
        from.y.min(from.y + displacement.y).le(max_height) | margin.gt(0.0)
    }

    fn signed_distance<'t>(&self, p: &Particle<'t>, point: Vec3<'t>) -> (Float<'t>, Vec3<'t>) {
        let (height, slope) = self.sample_terrain(p, point);
        let normal_y = 1.0 / (1.0 + slope.dot(slope)).sqrt();
        (height * normal_y, Vec3 { y: normal_y, ..slope * -normal_y })
    }

    fn is_convex(&self) -> bool {
        false
    }
}
