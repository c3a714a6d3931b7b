//! The transform of an instance, with arithmetic that gives the same bits on every machine.

use embra_asset::layout::row;
use embra_asset::limits;
use glam::{Quat, Vec3};

use crate::error::Error;

/// A transform, which applies scale first, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The translation, in meters.
    pub position: Vec3,
    /// The rotation, which need not be normalized.
    pub rotation: Quat,
    /// The scale. Negative components mirror. Particle sizes and forces scale by the median of the
    /// absolute components.
    pub scale: Vec3,
}

impl Pose {
    /// The pose at the origin, with no rotation and a scale of 1.
    pub const IDENTITY: Self =
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Creates a pose at `position`, with no rotation and a scale of 1.
    #[inline]
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..Self::IDENTITY }
    }

    /// Returns the pose with its rotation replaced by `rotation`.
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Returns the pose with its scale replaced by `scale`.
    pub fn scaled(self, scale: impl Into<Vec3>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Transforms `local` from this pose's space to world space. A pose cannot represent shear, so a
    /// nonuniform scale applies along the axes of `local`.
    #[inline]
    pub fn transform_pose(&self, local: &Self) -> Self {
        Self {
            position: self.transform_point(local.position),
            rotation: multiply_rotations(
                self.rotation,
                mirror_rotation(local.rotation, self.scale),
            ),
            scale: self.scale * local.scale,
        }
    }

    /// Transforms the point `local` from this pose's space to world space.
    #[inline]
    pub fn transform_point(&self, local: Vec3) -> Vec3 {
        self.position + rotate_vector(self.rotation, self.scale * local)
    }

    /// Transforms `world` from world space to this pose's space. An axis with a scale of zero maps to
    /// zero.
    pub fn inverse_transform_pose(&self, world: &Self) -> Self {
        let inverse_rotation = self.rotation.conjugate();
        let inverse_scale = self.scale.map(|scale| if scale == 0.0 { 0.0 } else { 1.0 / scale });
        Self {
            position: inverse_scale
                * rotate_vector(inverse_rotation, world.position - self.position),
            rotation: mirror_rotation(
                multiply_rotations(inverse_rotation, world.rotation),
                self.scale,
            ),
            scale: inverse_scale * world.scale,
        }
    }

    /// Returns the pose with a normalized rotation, or an error if a component is out of range.
    #[inline(always)]
    pub fn checked(self) -> Result<Self, Error> {
        if self.is_valid_and_normalized() { Ok(self) } else { self.validate_and_normalize() }
    }

    #[inline(always)]
    fn is_valid_and_normalized(&self) -> bool {
        is_within_limit(self.position)
            & is_within_limit(self.scale)
            & ((compute_length_squared(self.rotation) - 1.0).abs() <= 1e-6)
    }

    #[cold]
    fn validate_and_normalize(self) -> Result<Self, Error> {
        let length_squared = compute_length_squared(self.rotation);
        if !is_within_limit(self.position) {
            Err(Error::InvalidPosition)
        } else if !is_within_limit(self.scale) {
            Err(Error::InvalidScale)
        } else if !length_squared.is_normal() {
            Err(Error::InvalidRotation)
        } else {
            Ok(self.rotated(self.rotation / length_squared.sqrt()))
        }
    }

    /// Interpolates linearly from this pose to `target` by `fraction`, along the shorter arc.
    pub(crate) fn lerp(&self, target: &Self, fraction: f32) -> Self {
        let lerp_vector = |start: Vec3, end: Vec3| start + (end - start) * fraction;
        let start = self.rotation;
        let end = target.rotation;
        let end = if start.xyz().dot(end.xyz()) + start.w * end.w < 0.0 { -end } else { end };
        let pose = Self {
            position: lerp_vector(self.position, target.position),
            rotation: start + (end - start) * fraction,
            scale: lerp_vector(self.scale, target.scale),
        };
        pose.checked().unwrap_or(*target)
    }

    /// Reads the pose at the start of `fields`, which are in the [row layout](row::POSE_OFFSETS).
    pub(crate) fn from_fields(fields: &[u32]) -> Self {
        let [position, rotation, scale]: [[f32; 4]; 3] =
            bytemuck::cast_slice(&fields[..row::POSE_LEN])[0];
        Self {
            position: Vec3::from_slice(&position),
            rotation: Quat::from_array(rotation),
            scale: Vec3::from_slice(&scale),
        }
    }

    #[inline]
    pub(crate) fn to_fields(self) -> [u32; row::POSE_LEN] {
        bytemuck::cast([
            self.position.extend(0.0).to_array(),
            self.rotation.to_array(),
            self.scale.extend(0.0).to_array(),
        ])
    }
}

/// Reads the position that starts at `first_field` of an instance's `row`.
pub(crate) fn read_position(row: &[u32], first_field: usize) -> Vec3 {
    Vec3::from_slice(bytemuck::cast_slice(&row[first_field..]))
}

/// Returns the displacement in the current step of the instance with this `row`.
#[inline(always)]
pub(crate) fn read_displacement(row: &[u32]) -> Vec3 {
    read_position(row, row::POSE) - read_position(row, row::PREVIOUS_POSE)
}

/// Returns whether each component's magnitude is at most [`limits::NUMBER`], which excludes NaN.
#[inline(always)]
pub(crate) fn is_within_limit(Vec3 { x, y, z }: Vec3) -> bool {
    (x.abs() <= limits::NUMBER) & (y.abs() <= limits::NUMBER) & (z.abs() <= limits::NUMBER)
}

// The next three functions replace glam's quaternion operations, which round differently on
// different architectures.

#[inline(always)]
fn compute_length_squared(rotation: Quat) -> f32 {
    let [x, y, z, w] = rotation.to_array();
    (x * x + y * y) + (z * z + w * w)
}

#[inline]
fn rotate_vector(rotation: Quat, vector: Vec3) -> Vec3 {
    let doubled_cross = rotation.xyz().cross(vector) * 2.0;
    vector + doubled_cross * rotation.w + rotation.xyz().cross(doubled_cross)
}

#[inline]
fn multiply_rotations(a: Quat, b: Quat) -> Quat {
    let xyz = b.xyz() * a.w + a.xyz() * b.w + a.xyz().cross(b.xyz());
    Quat::from_xyzw(xyz.x, xyz.y, xyz.z, a.w * b.w - a.xyz().dot(b.xyz()))
}

/// Reflects `rotation` along each axis on which `scale` is negative.
#[inline]
fn mirror_rotation(rotation: Quat, scale: Vec3) -> Quat {
    let Vec3 { x, y, z } = Vec3::ONE.copysign(scale);
    Quat::from_xyzw(rotation.x * y * z, rotation.y * x * z, rotation.z * x * y, rotation.w)
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Vec3> for Pose {
    #[inline]
    fn from(position: Vec3) -> Self {
        Self::at(position)
    }
}

impl From<[f32; 3]> for Pose {
    #[inline]
    fn from(position: [f32; 3]) -> Self {
        Self::at(position)
    }
}
