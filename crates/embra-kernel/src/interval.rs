//! Closed intervals and their arithmetic.

use serde::{Deserialize, Serialize};

/// The closed interval from `min` to `max`. As a bound on a value, an interval holds up to rounding
/// error, and does not rule out NaN.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The lower bound, which may be infinite.
    pub min: f32,
    /// The upper bound, which may be infinite.
    pub max: f32,
}

impl Interval {
    /// The interval from -∞ to ∞.
    pub const ALL: Self = Self::new(f32::NEG_INFINITY, f32::INFINITY);
    /// The interval from 0 to 1.
    pub const UNIT: Self = Self::new(0.0, 1.0);

    /// Creates the interval from `min` to `max`.
    pub const fn new(min: f32, max: f32) -> Self {
        Self { min, max }
    }

    /// Creates the interval that contains only `value`.
    pub const fn point(value: f32) -> Self {
        Self::new(value, value)
    }

    /// The smallest interval that contains `self` and `other`.
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The maximum absolute value in the interval.
    pub fn magnitude(self) -> f32 {
        self.min.abs().max(self.max.abs())
    }

    pub(crate) fn add(self, other: Self) -> Self {
        Self::new(self.min + other.min, self.max + other.max)
    }

    pub(crate) fn mul(self, other: Self) -> Self {
        // An infinite bound stands for large finite values, so 0 × ∞ is 0.
        let multiply = |a: f32, b: f32| Self::point(if a == 0.0 || b == 0.0 { 0.0 } else { a * b });
        let scale_other = |factor| multiply(factor, other.min).union(multiply(factor, other.max));
        scale_other(self.min).union(scale_other(self.max))
    }

    pub(crate) fn abs(self) -> Self {
        Self::new(self.min.max(-self.max).max(0.0), self.magnitude())
    }
}
