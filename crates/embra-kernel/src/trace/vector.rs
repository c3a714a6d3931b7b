//! Traced vectors and rotations. Both consist of scalars, so unused components cost nothing.

use std::ops;

use super::scalar::{Bool, Float, IntoFloat};
use super::tracer::Tracer;
use crate::op::Op;

/// A traced vector.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the field names are the axes")]
pub struct Vec3<'t> {
    pub x: Float<'t>,
    pub y: Float<'t>,
    pub z: Float<'t>,
}

impl<'t> Vec3<'t> {
    /// Creates a vector from its components.
    pub fn new(x: Float<'t>, y: Float<'t>, z: Float<'t>) -> Self {
        Self { x, y, z }
    }

    /// The components.
    pub fn to_array(self) -> [Float<'t>; 3] {
        [self.x, self.y, self.z]
    }

    /// Applies `f` to each component.
    pub fn map(self, f: impl FnMut(Float<'t>) -> Float<'t>) -> Self {
        self.to_array().map(f).into()
    }

    /// Applies `f` to each component of `self` and the same component of `other`.
    pub fn zip(self, other: Self, f: impl Fn(Float<'t>, Float<'t>) -> Float<'t>) -> Self {
        Self::new(f(self.x, other.x), f(self.y, other.y), f(self.z, other.z))
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> Float<'t> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The length.
    pub fn length(self) -> Float<'t> {
        self.dot(self).sqrt()
    }

    /// The unit vector in the same direction, or zero if `self` is zero.
    pub fn normalize_or_zero(self) -> Self {
        self * self.length().recip_or_zero()
    }

    /// Interpolates linearly from `self` at `t = 0` to `other` at `t = 1`.
    pub fn lerp(self, other: Self, t: Float<'t>) -> Self {
        self.zip(other, |a, b| a.lerp(b, t))
    }

    /// Whether the sum of the components is finite, which implies that each component is finite.
    pub fn is_finite(self) -> Bool<'t> {
        Bool(self.x.0.apply(Op::SumIsFinite, [self.y.0, self.z.0]))
    }

    /// Value noise at this point, from -1 to 1, with features about 1 apart. Each `salt` gives
    /// another pattern.
    pub fn noise(self, salt: u32) -> Float<'t> {
        Float(self.x.0.apply(Op::Noise { salt }, [self.y.0, self.z.0]))
    }

    /// The gradient of [`noise`](Self::noise).
    pub fn noise_gradient(self, salt: u32) -> Self {
        let components = self.to_array();
        Self::from([0, 1, 2].map(|axis| {
            let [a, b, c] = [0, 1, 2].map(|offset| components[(axis + offset) % 3].0);
            Float(a.apply(Op::NoiseSlope { salt, axis: axis as u8 }, [b, c]))
        }))
    }
}

impl Tracer {
    /// Returns a constant vector.
    pub fn vector(&self, value: [f32; 3]) -> Vec3<'_> {
        value.map(|component| self.constant(component)).into()
    }
}

impl<'t> Bool<'t> {
    /// [`select`](Self::select) between vectors.
    pub fn select_vector(self, if_true: Vec3<'t>, if_false: Vec3<'t>) -> Vec3<'t> {
        if_true.zip(if_false, |if_true, if_false| self.select(if_true, if_false))
    }
}

impl<'t> From<[Float<'t>; 3]> for Vec3<'t> {
    fn from([x, y, z]: [Float<'t>; 3]) -> Self {
        Self { x, y, z }
    }
}

macro_rules! impl_componentwise {
    ($($trait:ident $method:ident $assign_trait:ident $assign:ident;)+) => {$(
        impl ops::$trait for Vec3<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.zip(other, ops::$trait::$method)
            }
        }

        impl ops::$assign_trait for Vec3<'_> {
            fn $assign(&mut self, other: Self) {
                *self = self.zip(other, ops::$trait::$method);
            }
        }
    )+};
}

impl_componentwise! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
    Mul mul MulAssign mul_assign;
}

impl<'t, T: IntoFloat<'t>> ops::Mul<T> for Vec3<'t> {
    type Output = Self;
    fn mul(self, factor: T) -> Self {
        self.map(|component| component * factor)
    }
}

/// A traced rotation, as a unit quaternion.
#[derive(Clone, Copy)]
pub struct Quat<'t> {
    /// The axis times the sine of half the angle.
    pub xyz: Vec3<'t>,
    /// The cosine of half the angle.
    pub w: Float<'t>,
}

impl<'t> Quat<'t> {
    /// Creates a rotation about Z, then X, then Y, by `angles` in radians.
    pub fn from_euler(angles: Vec3<'t>) -> Self {
        let s = (angles * 0.5).map(Float::sin);
        let c = (angles * 0.5).map(Float::cos);
        let xyz = Vec3::new(
            c.y * s.x * c.z + s.y * c.x * s.z,
            s.y * c.x * c.z - c.y * s.x * s.z,
            c.y * c.x * s.z - s.y * s.x * c.z,
        );
        Self { xyz, w: c.y * c.x * c.z + s.y * s.x * s.z }
    }

    /// The rotated X, Y and Z axes.
    pub fn axes(self) -> [Vec3<'t>; 3] {
        let Vec3 { x, y, .. } = self.xyz;
        let doubled = self.xyz * 2.0;
        let square = self.xyz * doubled;
        let w = doubled * self.w;
        let xy = x * doubled.y;
        let xz = x * doubled.z;
        let yz = y * doubled.z;
        [
            Vec3::new(1.0 - (square.y + square.z), xy + w.z, xz - w.y),
            Vec3::new(xy - w.z, 1.0 - (square.x + square.z), yz + w.x),
            Vec3::new(xz + w.y, yz - w.x, 1.0 - (square.x + square.y)),
        ]
    }

    /// Interpolates spherically along the shortest arc, from `self` at `t = 0` to `other` at `t = 1`.
    pub fn slerp(self, other: Self, t: Float<'t>) -> Self {
        let dot = self.xyz.dot(other.xyz) + self.w * other.w;
        // The minimum angle keeps the weights from vanishing between equal rotations.
        let angle = (1.0 - dot * dot).sqrt().atan2(dot.abs()).max(1e-3);
        let self_weight = (angle - angle * t).sin();
        let other_weight = (angle * t).sin() * dot.lt(0.0).select(-1.0, 1.0);
        let xyz = self.xyz * self_weight + other.xyz * other_weight;
        let w = self.w * self_weight + other.w * other_weight;
        let inverse_length = 1.0 / (xyz.dot(xyz) + w * w).sqrt();
        Self { xyz: xyz * inverse_length, w: w * inverse_length }
    }
}
