use glam::Vec2;

use super::surface::{iter_fractions, sample_evenly};
use super::{MeshCommon, MeshGenerator, Surface};
use crate::values::Profile;
use crate::{Diagnostic, settings};

settings! {
    /// An open wall around Y, from the origin up, as for a pillar of light or a tornado.
    pub struct Cylinder as "cylinder" {
        /// The radius at the origin.
        bottom_radius: f32 = 0.5, unit "m", from 0.0, to 1e6;
        /// The radius at the top.
        top_radius: f32 = 0.5, unit "m", from 0.0, to 1e6;
        /// The height.
        height: f32 = 1.0, unit "m", from 0.0, to 1e6;
        /// Multiplies the radius, from the bottom to the top.
        profile: Profile = Profile::default(), from 0.0, to 100.0;
        /// The part of the full turn, centered on -Z.
        angle: f32 = 360.0, unit "degrees", from 0.0, to 360.0;
    }
}

impl MeshGenerator for Cylinder {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        Ok(Surface::revolve(common, self.angle, 16, |row_count| {
            let factors = sample_evenly(&self.profile.0, row_count);
            let get_point = |(fraction, factor): (f32, f32)| {
                let radius = self.bottom_radius * (1.0 - fraction) + self.top_radius * fraction;
                Vec2::new(radius * factor, self.height * fraction)
            };
            let mut points: Vec<_> =
                iter_fractions(row_count).zip(factors).map(get_point).collect();
            points.reverse();
            points
        }))
    }
}
