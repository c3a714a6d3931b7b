//! Conversions between simulation space and the space of a module's keys.

use embra_kernel::{Float, Input, Tracer, Vec3};

use super::{Affine3, Particle, read_instance_anchor, read_origin_shift};
use crate::Space;
use crate::layout::row;

/// The transforms between a particle's simulation space and a target space.
#[derive(Clone, Copy)]
pub struct SpaceTransform<'t> {
    /// From simulation space to the target space.
    pub to_space: Affine3<'t>,
    /// From the target space to simulation space.
    pub from_space: Affine3<'t>,
}

impl<'t> SpaceTransform<'t> {
    pub(crate) fn identity(t: &'t Tracer) -> Self {
        Self { to_space: Affine3::identity(t), from_space: Affine3::identity(t) }
    }

    /// Transforms `normal` to the target space with the inverse transpose, which accounts for
    /// nonuniform scale.
    pub fn transform_normal(&self, normal: Vec3<'t>) -> Vec3<'t> {
        Vec3::from(self.from_space.axes.map(|axis| axis.dot(normal))).normalize_or_zero()
    }

    /// Returns the pair with the two spaces swapped.
    pub fn reversed(self) -> Self {
        Self { to_space: self.from_space, from_space: self.to_space }
    }
}

impl<'t> Particle<'t> {
    /// The transform to emitter space, or to world space as it was before any origin shift.
    pub fn get_space_transform(&self, space: Space) -> SpaceTransform<'t> {
        let anchored = self.get_anchored_transform(space);
        let identity = Affine3::identity(self.tracer());
        let to_anchored = Affine3 { origin: self.to_anchored(space, identity.origin), ..identity };
        SpaceTransform {
            to_space: to_anchored.rigid_inverse().compose(&anchored.to_space),
            from_space: anchored.from_space.compose(&to_anchored),
        }
    }

    /// Like [`get_space_transform`](Self::get_space_transform), but world coordinates are relative
    /// to the particle's anchor. A round trip through this transform preserves precision anywhere
    /// in the world.
    pub fn get_anchored_transform(&self, space: Space) -> SpaceTransform<'t> {
        match space {
            Space::Local => self.emitter_transform,
            Space::World => self.world_transform,
        }
    }

    /// Converts `point` in `space` to the coordinates of
    /// [`get_anchored_transform`](Self::get_anchored_transform).
    pub fn to_anchored(&self, space: Space, point: Vec3<'t>) -> Vec3<'t> {
        let t = self.tracer();
        match space {
            Space::Local => point,
            Space::World => {
                point - read_origin_shift(t) - read_instance_anchor(t) - self.anchor_offset
            }
        }
    }

    /// Converts the anchored `point` to current world coordinates.
    pub(crate) fn anchored_to_world(&self, point: Vec3<'t>) -> Vec3<'t> {
        let t = self.tracer();
        let point = point + self.anchor_offset;
        // While every instance is near the origin, the addition is skipped.
        t.float(Input::Row(row::HAS_ANCHOR))
            .gt(0.0)
            .select_vector(point + read_instance_anchor(t), point)
    }

    /// The particle's position in `space`.
    pub fn position_in(&self, space: Space) -> Vec3<'t> {
        self.get_space_transform(space).to_space.point(self.position)
    }

    /// Converts the velocity or acceleration `vector` from the axes of `space` to simulation space.
    /// The result is multiplied by the effect's scale, so that a scaled effect keeps its shape.
    pub fn vector_from(&self, space: Space, vector: Vec3<'t>) -> Vec3<'t> {
        match space {
            Space::Local => self.emitter_transform.from_space.vector(vector),
            Space::World => self.world_to_simulation.vector(vector),
        }
    }

    /// The factor that converts the particle's `size` to `space`.
    pub fn size_scale_in(&self, space: Space) -> Float<'t> {
        if space == Space::World { self.world_unit_scale } else { self.tracer().constant(1.0) }
    }

    /// The position before any origin shift. Use this for values that depend on the world position.
    pub fn absolute_position(&self) -> Vec3<'t> {
        self.position + self.origin
    }

    /// Returns `vector` normalized, or zero. Unlike [`Vec3::normalize_or_zero`], this method keeps
    /// the effect's computed bounds finite.
    pub fn direction(&self, vector: Vec3<'t>) -> Vec3<'t> {
        (self.operations.normalize)(vector)
    }

    /// The instance's velocity in simulation space. Zero for a local-space emitter.
    pub fn emitter_velocity(&self) -> Vec3<'t> {
        self.world_transform.from_space.vector(self.pose_velocity)
    }
}
