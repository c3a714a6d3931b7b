use embra_kernel::Vec3;

use super::{BoundsPadding, Draw, Geometry};
use crate::files::Files;
use crate::shapes::ShapeEntry;
use crate::{Diagnostic, Particle, Value, settings};

settings! {
    /// A texture that is projected along the emitter's -Y onto the scene's depth buffer. A view
    /// without a depth buffer draws a flat quad.
    pub struct Decal as "decal" {
        /// The extent of the projection along Y, centered on the particle. The decal fades toward
        /// both ends.
        depth: Value = 1.0, unit "m", from 1e-3;
    }
}

impl Draw for Decal {
    fn build_geometry(&self, _: &ShapeEntry, _: Files) -> Result<Geometry, Diagnostic> {
        Ok(Geometry::Decals)
    }

    fn trace_axes<'t>(&self, p: &Particle<'t>) -> Option<[Vec3<'t>; 3]> {
        let [x, y, _] = p.get_local_axes();
        let up = p.tracer().vector([0.0, 1.0, 0.0]);
        let [x, y] = [x, y].map(|axis| Vec3::new(axis.x, axis.z, -axis.y));
        Some([x, y, up * p.number(&self.depth)].map(|axis| p.local_to_world(axis)))
    }

    fn get_bounds_padding<'t>(&self, p: &Particle<'t>) -> BoundsPadding<'t> {
        BoundsPadding { distance: p.number(&self.depth) * 0.5, ..BoundsPadding::zero(p) }
    }
}
