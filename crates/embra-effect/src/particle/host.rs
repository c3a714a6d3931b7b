//! The data that a particle requests from the host: ray results, parameter history and force
//! fields.

use embra_asset::{FieldSlots, SweptParam};
use embra_kernel::{Float, Tracer, Vec3};

use super::Particle;
use crate::layout::{force_field, probe, row};

/// The results of a particle's ray casts into the game's physics scene.
#[derive(Clone, Copy)]
pub(crate) struct RayContacts<'t> {
    /// The normal and offset of the plane ahead of the particle, and of the supporting plane.
    pub(crate) planes: [(Vec3<'t>, Float<'t>); 2],
    /// The particle's position at the last ray cast.
    pub(crate) ray_origin: Vec3<'t>,
    pub(crate) radius: Float<'t>,
}

impl<'t> RayContacts<'t> {
    pub(crate) fn none(t: &'t Tracer) -> Self {
        let zero = t.vector([0.0; 3]);
        let [.., offset] = probe::NO_PLANE;
        Self { planes: [(zero, t.constant(offset)); 2], ray_origin: zero, radius: zero.x }
    }
}

impl Particle<'_> {
    /// Allocates or finds [`SweptParam::first`] for the row field `field`. Returns `None` if
    /// `field` is not part of a parameter.
    pub(super) fn allocate_swept_param(&self, field: usize) -> Option<usize> {
        let last = self.context.params.last()?;
        if !(row::PARAMS..last.field + last.param.value.components().len()).contains(&field) {
            return None;
        }
        let mut requirements = self.context.requirements.borrow_mut();
        if let Some(param) = requirements.swept_params.iter().find(|param| param.field == field) {
            return Some(param.first);
        }
        let first = requirements.row_end;
        requirements.swept_params.push(SweptParam { field, first });
        requirements.row_end += 2;
        Some(first)
    }

    /// Allocates or finds the row fields for `count` force fields in `layers`, and returns the
    /// first index.
    pub(crate) fn allocate_force_fields(&self, count: usize, layers: u16) -> usize {
        let mut requirements = self.context.requirements.borrow_mut();
        let is_same = |slots: &&FieldSlots| (slots.count, slots.layers) == (count, layers);
        if let Some(slots) = requirements.force_fields.iter().find(is_same) {
            return slots.first;
        }
        let first = requirements.row_end.next_multiple_of(4);
        requirements.force_fields.push(FieldSlots { first, count, layers });
        requirements.row_end = first + count * force_field::LEN;
        first
    }
}
