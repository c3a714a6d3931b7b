use embra_kernel::{Input, Interval, Vec3};

use super::Module;
use crate::layout::force_field;
use crate::{Particle, Space, Value, limits, settings};

settings! {
    /// Applies the force fields that the game creates to particles.
    pub struct ForceFields as "force_fields" {
        /// Multiplies the effect of every field.
        strength: Value = 1.0, from 0.0;
        /// A layer mask. A field acts if its layers share a bit with this mask.
        layers: i64 = 0xffff, from 0.0, to 65_535.0;
        /// The maximum number of fields that act on an instance. The nearest fields are chosen.
        /// Each slot costs time, even when empty.
        most: i64 = 4, from 1.0, to 16.0;
    }
}

impl Module for ForceFields {
    fn forces(&self, p: &mut Particle) {
        let first = p.allocate_force_fields(self.most as usize, self.layers as u16);
        let t = p.tracer();
        let transform = p.get_space_transform(Space::World);
        let position = transform.to_space.point(p.position);
        let strength = p.number(&self.strength);
        for first in (first..).step_by(force_field::LEN).take(self.most as usize) {
            let bounds = Interval::new(-limits::NUMBER, limits::NUMBER);
            let read_scalar = |field| t.float(Input::Row(first + field)).assume(bounds);
            let read_vector = |field| Vec3::from([0, 1, 2].map(|axis| read_scalar(field + axis)));
            let offset = read_vector(force_field::CENTER) - position;
            let distance = offset.length();
            let vortex = offset.cross(read_vector(force_field::VORTEX));
            let fade =
                (1.0 - distance * read_scalar(force_field::INVERSE_RANGE)).max(0.0) * strength;
            let radial_and_vortex = (offset * read_scalar(force_field::ATTRACTION) + vortex)
                * (1.0 / distance.max(1e-3));
            p.accelerate(
                transform
                    .from_space
                    .vector((read_vector(force_field::ACCELERATION) + radial_and_vortex) * fade),
            );
            p.add_drag(read_scalar(force_field::DRAG) * fade);
        }
    }
}
