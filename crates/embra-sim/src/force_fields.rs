//! Force fields that the game adds to the world.

use embra_asset::layout::{force_field, row};
use embra_asset::{FieldSlots, limits};
use embra_kernel::heapsort_by_key;
use glam::{DVec3, Vec3};

use crate::error::Error;
use crate::instances::Instances;
use crate::pose::{is_within_limit, read_position};

/// The upper limit of [`FieldSlots::count`].
const MAX_FIELDS_PER_INSTANCE: usize = 16;

/// A sphere that accelerates particles with a `force_fields` module. Every force falls off linearly
/// from full strength at the center to zero at `range`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ForceField {
    /// The center, in world space.
    pub position: Vec3,
    /// The radius. An infinite range makes the field uniform.
    pub range: f32,
    /// A directional acceleration.
    pub push: Vec3,
    /// The attraction: a radial acceleration towards the center. A negative value repels.
    pub pull: f32,
    /// The axis of a vortex through the center. Its length is the counterclockwise tangential
    /// acceleration.
    pub swirl: Vec3,
    /// The linear drag towards the velocity `wind`, in 1/s.
    pub drag: f32,
    /// The air velocity within the field.
    pub wind: Vec3,
    /// A layer mask. The field affects the modules whose `layers` share a bit with this mask.
    pub layers: u16,
}

impl Default for ForceField {
    /// Returns a field with an infinite range, all layers and no force.
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            range: f32::INFINITY,
            push: Vec3::ZERO,
            pull: 0.0,
            swirl: Vec3::ZERO,
            drag: 0.0,
            wind: Vec3::ZERO,
            layers: u16::MAX,
        }
    }
}

impl ForceField {
    /// Returns the field unchanged, or an error if any value is out of range.
    pub fn checked(self) -> Result<Self, Error> {
        Error::check_non_negative("`ForceField::drag`", self.drag)?;
        if self.range != f32::INFINITY {
            Error::check_non_negative("`ForceField::range`", self.range)?;
        }
        let vectors = [
            ("position", self.position),
            ("push", self.push),
            ("pull", Vec3::splat(self.pull)),
            ("swirl", self.swirl),
            ("wind * drag", self.wind * self.drag),
        ];
        match vectors.into_iter().find(|&(_, vector)| !is_within_limit(vector)) {
            Some((field, _)) => Err(Error::InvalidForceField { field }),
            None => Ok(self),
        }
    }

    /// Converts the field to its [row layout](force_field). `origin` is the sum of all origin shifts.
    fn to_row_fields(self, origin: DVec3) -> [f32; force_field::LEN] {
        let mut fields = [0.0; force_field::LEN];
        let center = (self.position.as_dvec3() + origin).as_vec3();
        center.write_to_slice(&mut fields[force_field::CENTER..]);
        (self.push + self.wind * self.drag)
            .write_to_slice(&mut fields[force_field::ACCELERATION..]);
        self.swirl.write_to_slice(&mut fields[force_field::VORTEX..]);
        fields[force_field::INVERSE_RANGE] = (1.0 / self.range).min(limits::NUMBER);
        fields[force_field::ATTRACTION] = self.pull;
        fields[force_field::DRAG] = self.drag;
        fields
    }
}

/// A candidate for the force fields that are nearest to an instance.
#[derive(Clone, Copy)]
struct NearbyField {
    /// The signed distance from the instance to the field's boundary.
    distance: f32,
    index: usize,
}

impl NearbyField {
    const NONE: Self = Self { distance: f32::INFINITY, index: usize::MAX };
}

impl Instances {
    /// Writes the `force_fields` that are nearest to the instance in `slot` to `field_slots` of its row.
    pub(crate) fn bind_force_fields(
        &mut self,
        slot: usize,
        field_slots: FieldSlots,
        force_fields: &[ForceField],
        origin: DVec3,
    ) {
        let position = read_position(self.rows.get(slot), row::POSE);
        let nearest = &mut [NearbyField::NONE; MAX_FIELDS_PER_INSTANCE][..field_slots.count];
        for (index, field) in force_fields.iter().enumerate() {
            if field.layers & field_slots.layers == 0 {
                continue;
            }
            let distance = field.position.distance(position) - field.range;
            let rank = nearest.partition_point(|other| other.distance <= distance);
            if rank < field_slots.count {
                nearest[rank..].rotate_right(1);
                nearest[rank] = NearbyField { distance, index };
            }
        }
        // In index order, instances near the same fields get equal values, which kernels treat as uniforms.
        heapsort_by_key(nearest, |field| field.index);
        let first_fields = (field_slots.first..).step_by(force_field::LEN);
        for (nearby, first_field) in nearest.iter().zip(first_fields) {
            let field = force_fields.get(nearby.index);
            let values = field.map(|field| field.to_row_fields(origin)).unwrap_or_default();
            self.rows.set(slot, first_field, &values.map(f32::to_bits));
        }
    }
}
