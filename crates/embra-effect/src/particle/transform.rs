//! Traced affine transforms and poses.

use embra_kernel::{Float, Input, Quat, Tracer, Vec3};

use crate::layout::{row, uniform};

/// Reads the total shift of the world origin.
pub(crate) fn read_origin_shift(t: &Tracer) -> Vec3<'_> {
    Vec3::from([0, 1, 2].map(|axis| t.float(Input::Uniform(uniform::ORIGIN + axis))))
}

/// Reads the instance's [anchor](row::ANCHOR).
pub(crate) fn read_instance_anchor(t: &Tracer) -> Vec3<'_> {
    Vec3::from([0, 1, 2].map(|axis| t.float(Input::Row(row::ANCHOR + axis))))
}

/// A traced affine transform.
#[derive(Clone, Copy)]
pub struct Affine3<'t> {
    /// The images of the X, Y and Z axes.
    pub axes: [Vec3<'t>; 3],
    /// The translation.
    pub origin: Vec3<'t>,
}

impl<'t> Affine3<'t> {
    /// The identity transform.
    pub fn identity(t: &'t Tracer) -> Self {
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| t.vector(axis));
        Self { axes, origin: t.vector([0.0; 3]) }
    }

    /// A rotation by `degrees` about Z, then X, then Y, followed by a translation by `offset`.
    pub fn from_offset_and_euler(offset: Vec3<'t>, degrees: Vec3<'t>) -> Self {
        Self { axes: Quat::from_euler(degrees.map(Float::to_radians)).axes(), origin: offset }
    }

    /// A rotation that aligns Z with the unit vector `direction`, with Y as close to up as
    /// possible.
    pub fn facing(direction: Vec3<'t>) -> Self {
        let t = direction.x.tracer();
        let horizontal = Vec3::new(direction.z, t.constant(0.0), -direction.x);
        let x = horizontal
            .dot(horizontal)
            .gt(1e-10)
            .select_vector(horizontal.normalize_or_zero(), t.vector([1.0, 0.0, 0.0]));
        let clamp_axis = |axis: Vec3<'t>| axis.map(|component| component.clamp(-1.0, 1.0));
        Self { axes: [x, direction.cross(x), direction].map(clamp_axis), ..Self::identity(t) }
    }

    /// The shortest rotation from the unit vector `from` to the unit vector `to`. A zero `to` gives
    /// the identity.
    pub fn rotation_between(from: Vec3<'t>, to: Vec3<'t>) -> Self {
        let t = from.x.tracer();
        // The rotation is a reflection across `from`, followed by a reflection across the bisector.
        let bisector = from + to;
        let is_opposite = bisector.dot(bisector).lt(1e-8);
        let mirror =
            is_opposite.select_vector(Self::facing(from).axes[0], bisector.normalize_or_zero());
        let reflect =
            |vector: Vec3<'t>, normal: Vec3<'t>| vector - normal * (vector.dot(normal) * 2.0);
        let identity = Self::identity(t);
        Self { axes: identity.axes.map(|axis| reflect(reflect(axis, from), mirror)), ..identity }
    }

    /// Transforms a direction or a velocity.
    pub fn vector(&self, vector: Vec3<'t>) -> Vec3<'t> {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }

    /// Transforms a position.
    pub fn point(&self, point: Vec3<'t>) -> Vec3<'t> {
        self.origin + self.axes[0] * point.x + self.axes[1] * point.y + self.axes[2] * point.z
    }

    /// The transform that applies `inner`, then `self`.
    pub fn compose(&self, inner: &Self) -> Self {
        Self { axes: inner.axes.map(|axis| self.vector(axis)), origin: self.point(inner.origin) }
    }

    /// The inverse of a transform that has only rotation and translation.
    pub fn rigid_inverse(&self) -> Self {
        let [a, b, c] = self.axes;
        let axes = [Vec3::new(a.x, b.x, c.x), Vec3::new(a.y, b.y, c.y), Vec3::new(a.z, b.z, c.z)];
        let rotated = Self { axes, origin: self.origin };
        Self { axes, origin: rotated.vector(self.origin) * -1.0 }
    }

    /// The transform that applies `self`, then `scale` along each axis.
    pub fn with_scale(&self, scale: Vec3<'t>) -> Self {
        Self { axes: self.axes.map(|axis| axis * scale), origin: self.origin * scale }
    }
}

/// An instance's pose.
#[derive(Clone, Copy)]
pub(crate) struct Pose<'t> {
    position: Vec3<'t>,
    rotation: Quat<'t>,
    scale: Vec3<'t>,
}

impl<'t> Pose<'t> {
    pub(crate) fn read(t: &'t Tracer, first_field: usize) -> Self {
        let field = |offset| t.float(Input::Row(first_field + offset));
        let [position, xyz, scale] = row::POSE_OFFSETS
            .map(|component| Vec3::from([0, 1, 2].map(|axis| field(component + axis))));
        let [_, rotation_field, _] = row::POSE_OFFSETS;
        Self { position, rotation: Quat { xyz, w: field(rotation_field + 3) }, scale }
    }

    /// The pose at `fraction` of the step, relative to the instance's anchor.
    pub(crate) fn interpolate_in_step(t: &'t Tracer, fraction: Float<'t>) -> Self {
        let [from, to] = [row::PREVIOUS_POSE, row::POSE].map(|first_field| {
            let pose = Self::read(t, first_field);
            Self { position: pose.position - read_instance_anchor(t), ..pose }
        });
        if fraction.as_constant() == Some(1.0) {
            return to;
        }
        // While no instance rotates, this branch saves a third of the cost of a spawn.
        let is_rotating = t.float(Input::Row(row::IS_BASIS_CHANGED)).gt(0.0);
        let rotated = from.rotation.slerp(to.rotation, fraction);
        Self {
            position: from.position.lerp(to.position, fraction),
            rotation: Quat {
                xyz: is_rotating.select_vector(rotated.xyz, to.rotation.xyz),
                w: is_rotating.select(rotated.w, to.rotation.w),
            },
            scale: is_rotating.select_vector(from.scale.lerp(to.scale, fraction), to.scale),
        }
    }

    pub(crate) fn translated(self, offset: Vec3<'t>) -> Self {
        Self { position: self.position + offset, ..self }
    }

    pub(crate) fn to_affine(self) -> Affine3<'t> {
        let [x, y, z] = self.rotation.axes();
        Affine3 {
            axes: [x * self.scale.x, y * self.scale.y, z * self.scale.z],
            origin: self.position,
        }
    }

    /// The inverse of [`to_affine`](Self::to_affine). An axis with zero scale maps to zero.
    pub(crate) fn to_inverse_affine(self) -> Affine3<'t> {
        let rigid = Affine3 { axes: self.rotation.axes(), origin: self.position };
        rigid.rigid_inverse().with_scale(self.scale.map(Float::recip_or_zero))
    }

    /// The scalar that scales sizes and forces: the median of the three axes, so that scaling a
    /// single axis changes neither.
    pub(crate) fn get_uniform_scale(&self) -> Float<'t> {
        let Vec3 { x, y, z } = self.scale.map(Float::abs);
        x.min(y).max(x.max(y).min(z))
    }
}
