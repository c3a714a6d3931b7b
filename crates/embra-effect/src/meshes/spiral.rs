use glam::Vec2;

use super::surface::{Frame, count_arc_segments, iter_fractions, sample_evenly};
use super::{MeshCommon, MeshGenerator, Resolution, Surface};
use crate::values::Profile;
use crate::{Diagnostic, settings};

settings! {
    /// A band that winds up around Y from -Z, counterclockwise, as for a swirl of wind.
    pub struct Spiral as "spiral" {
        /// The number of turns.
        turns: f32 = 2.0, from 0.0, to 32.0;
        /// The radius at the start.
        bottom_radius: f32 = 0.5, unit "m", from 0.0, to 1e6;
        /// The radius at the end.
        top_radius: f32 = 0.5, unit "m", from 0.0, to 1e6;
        /// The rise from the start to the end.
        height: f32 = 1.0, unit "m", from -1e6, to 1e6;
        /// The width of the band.
        width: f32 = 0.15, unit "m", from 0.0, to 1e6;
        /// Multiplies the width along U.
        width_along: Profile = Profile::default(), from 0.0, to 100.0;
        /// How far the inner edge is turned up: 0 lies flat, and 90 stands upright.
        tilt: f32 = 90.0, unit "degrees", from -180.0, to 180.0;
    }
}

impl MeshGenerator for Spiral {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        let degrees = 360.0 * self.turns;
        let resolution =
            common.resolve_resolution(Resolution { u: count_arc_segments(degrees), v: 4 });
        let create_frame = |fraction: f32| {
            let radius = self.bottom_radius * (1.0 - fraction) + self.top_radius * fraction;
            Frame::on_circle(degrees * fraction, radius, self.height * fraction)
        };
        let frames: Vec<_> = iter_fractions(resolution.u).map(create_frame).collect();
        let factors = sample_evenly(&self.width_along.0, resolution.u);
        Ok(Surface::sweep(common, resolution, &frames, -self.tilt, |point| {
            Vec2::X * (point.uv.y - 0.5) * self.width * factors[point.column]
        }))
    }
}
