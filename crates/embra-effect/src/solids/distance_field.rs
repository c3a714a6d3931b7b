use std::rc::Rc;

use embra_kernel::{Bool, Float, Vec3};

use super::{BOUNDS_FACTOR, Solid, marching};
use crate::files::{Grid, build_distance_field};
use crate::{Particle, Value, settings};

settings! {
    /// A model of any shape, converted to a signed distance field when the effect loads. The model
    /// should be closed, or be open terrain. Features thinner than a cell are lost.
    pub struct DistanceField as "distance_field" {
        /// The path of a glTF, FBX or OBJ file, relative to the effect file. If empty, nothing
        /// collides.
        file: String = "";
        /// The number of cells along the model's longest axis.
        resolution: i64 = 32, from 2.0, to 128.0;
        /// Multiplies the model's size.
        scale: Value = 1.0, from 1e-6;
        /// The number of points tested along a particle's path in a step. Samples are denser near
        /// the model.
        samples: i64 = 3, from 1.0, to 16.0;
    }
}

impl DistanceField {
    fn load_grid(&self, p: &Particle) -> Option<Rc<Grid>> {
        p.asset(&self.file, |files| {
            files.get_or_build(&self.file, &format!("{} distances", self.resolution), || {
                build_distance_field(&files.read_triangles(&self.file)?, self.resolution as usize)
            })
        })
    }
}

impl Solid for DistanceField {
    fn sweep<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Float<'t> {
        marching::sweep(self.samples, displacement.length(), |fraction| {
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
        let t = p.tracer();
        let Some(grid) = self.load_grid(p) else { return t.boolean(false) };
        let scale = p.number(&self.scale);
        let [min, max] = grid.corners;
        // Outside the grid, the distance is at least that to the grid's box.
        let offset = from + displacement * 0.5 - t.vector(((min + max) * 0.5).into()) * scale;
        let half_size = t.vector(((max - min) * 0.5).into()) * scale;
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let max_offset = displacement.to_array()[axis].abs() * (0.5 * BOUNDS_FACTOR)
                + (half_size.to_array()[axis] + margin.max(0.0)) * BOUNDS_FACTOR;
            offset.to_array()[axis].abs().le(max_offset)
        });
        x & y & z
    }

    fn signed_distance<'t>(&self, p: &Particle<'t>, point: Vec3<'t>) -> (Float<'t>, Vec3<'t>) {
        let t = p.tracer();
        let Some(grid) = self.load_grid(p) else {
            return (t.constant(1e9), t.vector([0.0, 1.0, 0.0]));
        };
        let scale = p.number(&self.scale);
        let [min, max] = grid.corners;
        let extent = t.vector((max - min).into());
        let inverse_extent = t.vector((max - min).recip().into());
        let fraction = (point * (1.0 / scale) - t.vector(min.into())) * inverse_extent;
        let cell = grid.find_cell(fraction);
        let outside_offset =
            fraction.map(|component| component - component.clamp(0.0, 1.0)) * extent;
        // Outside the grid the distance is a lower bound, so that ray marching never overshoots.
        let grid_distance = cell.sample(0);
        let outside_squared = outside_offset.dot(outside_offset);
        let distance = outside_squared
            .gt(0.0)
            .select((grid_distance * grid_distance + outside_squared).sqrt(), grid_distance);
        let slope = cell.sample_gradient(0) * inverse_extent;
        (distance * scale, Vec3 { y: slope.y + 1e-9, ..slope }.normalize_or_zero())
    }

    fn is_convex(&self) -> bool {
        false
    }
}
