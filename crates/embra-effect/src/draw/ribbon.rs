use embra_kernel::Vec3;

use super::{
    Across, Draw, Geometry, Profile, Ramp, Strip, StripData, StripProfile, Wrap, trace_width_axes,
};
use crate::files::Files;
use crate::settings::{Family, Settings};
use crate::shapes::{Point, ShapeEntry};
use crate::{Diagnostic, Particle, Space, settings};

settings! {
    /// A strip through an instance's particles in spawn order. The particles' `size` is the width.
    /// Each burst forms a separate strip, as does each parent particle of a sub-emitter.
    pub struct Ribbon as "ribbon" {
        /// The alignment of the ribbon's width.
        across: Across = Across::Camera;
        /// The shape of the cross-section.
        profile: StripProfile = StripProfile::Flat;
        /// The number of sides of a tube.
        sides: i64 = 8, from 3.0, to 32.0;
        /// How the texture is mapped along the ribbon. `tiling` multiplies the result.
        wrap: Wrap = Wrap::Stretch;
        /// Multiplies the width, from the head to the tail.
        width_along: Profile = Profile::default(), from 0.0;
        /// Multiplies the color, from the head to the tail.
        color_along: Ramp = Ramp::default();
        /// Whether the head of a continuous ribbon is attached to the emitter or parent particle.
        /// If unset, the head is attached when the shape is a point.
        attach: Option<bool> = None;
        /// The number of strips. Spawned particles are assigned to the strips in turn.
        strands: i64 = 1, from 1.0, to 256.0;
    }
}

impl Draw for Ribbon {
    fn build_geometry(&self, shape: &ShapeEntry, _: Files) -> Result<Geometry, Diagnostic> {
        let is_point = shape.member.settings().type_name() == Point::new().type_name();
        Ok(Geometry::Ribbons {
            strip: Strip {
                across: self.across,
                profile: self.profile,
                side_count: self.sides as u32,
                wrap: self.wrap,
                widths: self.width_along.to_lookup_table().into(),
                colors: self.color_along.to_lookup_table().into(),
            },
            is_attached: self.attach.unwrap_or(is_point),
            strands: self.strands as u32,
        })
    }

    fn needs_axes(&self, _: &Particle) -> bool {
        self.across == Across::Emitter
    }

    fn trace_axes<'t>(&self, p: &Particle<'t>) -> Option<[Vec3<'t>; 3]> {
        if self.across != Across::Emitter {
            return Some(trace_width_axes(p));
        }
        let up = p.tracer().vector([0.0, 1.0, 0.0]) * p.size;
        let zero = p.tracer().vector([0.0; 3]);
        Some([zero, p.local_to_world(up), zero])
    }

    /// The emitter's current Y axis, the particle's age, and its remaining lifetime.
    fn trace_strip_data<'t>(&self, p: &Particle<'t>) -> Option<StripData<'t>> {
        let up = p.get_space_transform(Space::Local).from_space.axes[1];
        let vector = p.get_space_transform(Space::World).to_space.vector(up);
        Some(StripData { vector, scalars: [p.age, p.lifetime - p.age] })
    }
}
