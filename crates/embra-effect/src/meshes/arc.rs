use glam::Vec2;

use super::surface::{Frame, count_arc_segments, iter_fractions, sample_evenly};
use super::{MeshCommon, MeshGenerator, Resolution, Surface};
use crate::values::Profile;
use crate::{Diagnostic, settings};

settings! {
    /// A band that runs counterclockwise around Y, centered on -Z, as for a swing. Its outer edge is a circle.
    pub struct Arc as "arc" {
        /// The radius of the outer edge.
        radius: f32 = 0.5, unit "m", from 0.0, to 1e6;
        /// The width, from the outer edge inward.
        width: f32 = 0.2, unit "m", from 0.0, to 1e6;
        /// Multiplies the width along U.
        width_along: Profile = Profile::default(), from 0.0, to 100.0;
        /// The angle between the two ends.
        angle: f32 = 180.0, unit "degrees", from 0.0, to 360.0;
        /// How far the inner edge is turned up about the outer edge: 0 lies flat, and 90 stands upright.
        tilt: f32 = 0.0, unit "degrees", from -180.0, to 180.0;
    }
}

impl Arc {
    /// Builds the band with `get_width_factors` in place of `width_along`. That takes the number of segments along U.
    pub(super) fn build_band(
        &self,
        common: &MeshCommon,
        get_width_factors: impl FnOnce(u32) -> Vec<f32>,
    ) -> Surface {
        let resolution = common
            .resolve_resolution(Resolution { u: count_arc_segments(self.angle).max(48), v: 8 });
        let create_frame =
            |fraction: f32| Frame::on_circle(self.angle * (fraction - 0.5), self.radius, 0.0);
        let frames: Vec<_> = iter_fractions(resolution.u).map(create_frame).collect();
        let factors = get_width_factors(resolution.u);
        Surface::sweep(common, resolution, &frames, -self.tilt, |point| {
            Vec2::X * (point.uv.y - 1.0) * self.width * factors[point.column]
        })
    }
}

impl MeshGenerator for Arc {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        Ok(self
            .build_band(common, |segment_count| sample_evenly(&self.width_along.0, segment_count)))
    }
}
