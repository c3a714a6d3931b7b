use glam::Vec2;

use super::surface::iter_fractions;
use super::{MeshCommon, MeshGenerator, Surface};
use crate::{Diagnostic, settings};

settings! {
    /// A flat ring or a disc around Y, as for a shock wave.
    pub struct Ring as "ring" {
        /// The radius of the hole.
        inner_radius: f32 = 0.25, unit "m", from 0.0, to 1e6;
        /// The radius of the outer edge.
        outer_radius: f32 = 0.5, unit "m", from 0.0, to 1e6;
        /// The height of the outer edge above the inner edge.
        height: f32 = 0.0, unit "m", from -1e6, to 1e6;
        /// The part of the full turn, centered on -Z.
        angle: f32 = 360.0, unit "degrees", from 0.0, to 360.0;
    }
}

impl MeshGenerator for Ring {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        let inner = Vec2::new(self.inner_radius, 0.0);
        let outer = Vec2::new(self.outer_radius, self.height);
        Ok(Surface::revolve(common, self.angle, 8, |row_count| {
            iter_fractions(row_count).map(|fraction| inner.lerp(outer, fraction)).collect()
        }))
    }
}
