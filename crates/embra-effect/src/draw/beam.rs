use embra_kernel::Vec3;

use super::{
    Across, BoundsPadding, Draw, Geometry, Profile, Ramp, Strip, StripData, StripProfile, Wrap,
    trace_width_axes,
};
use crate::files::Files;
use crate::particle::read_origin_shift;
use crate::shapes::ShapeEntry;
use crate::{Diagnostic, Particle, Space, Value, VectorValue, settings};

settings! {
    /// A strip from each particle to a target. The particle's `size` is the width.
    pub struct Beam as "beam" {
        /// The end point. The default is where `Play::to` puts the target.
        target: VectorValue = [0.0, 1.0, 0.0], unit "m";
        /// Whether `target` is in emitter space or world space.
        space: Space = Space::Local;
        /// The number of straight segments.
        segments: i64 = 24, from 1.0, to 256.0;
        /// The amplitude of the sideways noise. The two ends stay fixed.
        noise: Value = 0.0, unit "m", from 0.0;
        /// The noise frequency: the approximate number of large bends.
        bends: f32 = 4.0, from 0.0, to 256.0;
        /// The rate at which the noise changes.
        noise_rate: Value = 10.0, unit "1/s", from 0.0;
        /// Whether the noise has sharp corners and changes in jumps, as lightning does.
        jagged: bool = true;
        /// The shape of the cross-section.
        profile: StripProfile = StripProfile::Flat;
        /// The number of sides of a tube.
        sides: i64 = 8, from 3.0, to 32.0;
        /// How the texture is mapped along the beam. `tiling` multiplies the result.
        wrap: Wrap = Wrap::Stretch;
        /// Multiplies the width, from the source to the target.
        width_along: Profile = Profile::default(), from 0.0;
        /// Multiplies the color, from the source to the target.
        color_along: Ramp = Ramp::default();
    }
}

impl Draw for Beam {
    fn build_geometry(&self, _: &ShapeEntry, _: Files) -> Result<Geometry, Diagnostic> {
        Ok(Geometry::Beams {
            strip: Strip {
                across: Across::Camera,
                profile: self.profile,
                side_count: self.sides as u32,
                wrap: self.wrap,
                widths: self.width_along.to_lookup_table().into(),
                colors: self.color_along.to_lookup_table().into(),
            },
            segments: self.segments as u32,
            bends: self.bends,
            is_jagged: self.jagged,
        })
    }

    fn needs_axes(&self, _: &Particle) -> bool {
        false
    }

    fn trace_axes<'t>(&self, p: &Particle<'t>) -> Option<[Vec3<'t>; 3]> {
        Some(trace_width_axes(p))
    }

    /// The target, the noise amplitude and the noise phase.
    fn trace_strip_data<'t>(&self, p: &Particle<'t>) -> Option<StripData<'t>> {
        let target = p.get_space_transform(self.space).from_space.point(p.vector(&self.target));
        let target = p.get_space_transform(Space::World).to_space.point(target)
            - read_origin_shift(p.tracer());
        let phase =
            p.random("noise", 0.0, 4096.0).floor() + p.phase(p.number(&self.noise_rate), 4096.0);
        let amplitude = p.number(&self.noise) * p.size_scale_in(Space::World);
        Some(StripData { vector: target, scalars: [amplitude, phase] })
    }

    fn get_bounds_padding<'t>(&self, p: &Particle<'t>) -> BoundsPadding<'t> {
        let unbounded = p.tracer().constant(f32::INFINITY);
        let length =
            if self.space == Space::Local { p.vector(&self.target).length() } else { unbounded };
        BoundsPadding { distance: length + p.number(&self.noise) * 3.0, ..BoundsPadding::zero(p) }
    }
}
