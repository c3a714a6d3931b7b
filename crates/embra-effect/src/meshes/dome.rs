use glam::Vec2;

use super::surface::iter_fractions;
use super::{MeshCommon, MeshGenerator, Surface};
use crate::{Diagnostic, settings};

settings! {
    /// The top of a sphere or an ellipsoid around the origin, as for a shield or a blast.
    pub struct Dome as "dome" {
        /// The horizontal radius.
        radius: f32 = 0.5, unit "m", from 0.0, to 1e6;
        /// The height of the pole. Defaults to the radius.
        height: Option<f32> = None, unit "m", from 0.0, to 1e6;
        /// How far the surface reaches from the pole: 90 for a hemisphere, and 180 for a sphere.
        coverage: f32 = 90.0, unit "degrees", from 0.0, to 180.0;
        /// The part of the full turn, centered on -Z.
        angle: f32 = 360.0, unit "degrees", from 0.0, to 360.0;
    }
}

impl MeshGenerator for Dome {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        let get_point = |fraction: f32| {
            let direction = Vec2::from_angle((self.coverage * fraction).to_radians());
            // The sine of 180 degrees is rounded to just below 0.
            Vec2::new(
                self.radius * direction.y.max(0.0),
                self.height.unwrap_or(self.radius) * direction.x,
            )
        };
        Ok(Surface::revolve(common, self.angle, 24, |row_count| {
            iter_fractions(row_count).map(get_point).collect()
        }))
    }
}
