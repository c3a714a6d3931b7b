use super::surface::iter_fractions;
use super::{Arc, MeshCommon, MeshGenerator, Surface};
use crate::{Diagnostic, settings};

settings! {
    /// An arc that comes to a point at both ends, as for a slash.
    pub struct Crescent as "crescent" {
        /// The radius of the outer edge.
        radius: f32 = 0.5, unit "m", from 0.0, to 1e6;
        /// The largest width, from the outer edge inward.
        width: f32 = 0.2, unit "m", from 0.0, to 1e6;
        /// The U at which the crescent is widest.
        peak: f32 = 0.5, from 0.01, to 0.99;
        /// The angle between the two points.
        angle: f32 = 180.0, unit "degrees", from 0.0, to 360.0;
        /// How far the inner edge is turned up about the outer edge: 0 lies flat, and 90 stands upright.
        tilt: f32 = 0.0, unit "degrees", from -180.0, to 180.0;
    }
}

impl MeshGenerator for Crescent {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        // A parabola from each point to the peak.
        let get_width_factor = |u: f32| {
            let distance = if u < self.peak {
                1.0 - u / self.peak
            } else {
                (u - self.peak) / (1.0 - self.peak)
            };
            1.0 - distance * distance
        };
        let arc =
            Arc::new().radius(self.radius).width(self.width).angle(self.angle).tilt(self.tilt);
        Ok(arc.build_band(common, |segment_count| {
            iter_fractions(segment_count).map(get_width_factor).collect()
        }))
    }
}
