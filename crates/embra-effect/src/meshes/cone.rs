use super::{Cylinder, MeshCommon, MeshGenerator, Surface};
use crate::values::Profile;
use crate::{Diagnostic, settings};

settings! {
    /// A cylinder that by default opens upward from a point at the origin, as for a blast or a spotlight.
    pub struct Cone as "cone" {
        /// The radius at the origin.
        bottom_radius: f32 = 0.0, unit "m", from 0.0, to 1e6;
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

impl MeshGenerator for Cone {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        let Self { bottom_radius, top_radius, height, profile, angle } = self.clone();
        Cylinder { bottom_radius, top_radius, height, profile, angle }.build_surface(common)
    }
}
