//! Converts values to TOML, with floats rounded for readability.

use embra_effect::settings::{Data, number_to_toml};
use glam::{EulerRot, Quat, Vec3};

/// Rounds `value` to four significant digits. The result is within ±1e9, and is 0 if `value` is
/// NaN or is within ±1e-6.
pub(crate) fn round_significant(value: f32) -> f32 {
    let value = if value.abs() >= 1e-6 { value.clamp(-1e9, 1e9) } else { 0.0 };
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// Conversion to a value in an effect file.
pub(crate) trait ToToml {
    fn into_toml(self) -> Data;
}

macro_rules! impl_to_toml {
    ($($ty:ty: $value:ident => $data:expr;)+) => {$(
        impl ToToml for $ty {
            fn into_toml(self) -> Data {
                let $value = self;
                $data
            }
        }
    )+};
}

impl_to_toml! {
    f32: value => number_to_toml(round_significant(value));
    i64: value => value.into();
    bool: value => value.into();
    &str: value => value.into();
    String: value => value.into();
    Data: value => value;
    toml::Table: value => value.into();
    Vec3: value => value.to_array().into_toml();
}

impl ToToml for Quat {
    /// Converts to Euler angles in degrees.
    fn into_toml(self) -> Data {
        const GIMBAL_LOCK_RADIANS: f32 = 1.57;
        let (mut y, x, mut z) = self.to_euler(EulerRot::YXZ);
        // In gimbal lock, Y and Z rotate about the same axis, so Y gets the whole angle.
        if x.abs() > GIMBAL_LOCK_RADIANS {
            (y, _, _) = (self * Quat::from_rotation_x(-x)).to_euler(EulerRot::YXZ);
            z = 0.0;
        }
        [x, y, z].map(|angle| (angle.to_degrees() * 100.0).round() / 100.0).into_toml()
    }
}

impl<T: ToToml, const N: usize> ToToml for [T; N] {
    fn into_toml(self) -> Data {
        Vec::from(self).into_toml()
    }
}

impl<T: ToToml> ToToml for Vec<T> {
    fn into_toml(self) -> Data {
        Data::Array(self.into_iter().map(T::into_toml).collect())
    }
}

/// Builds a table from `"key" = value` pairs. The pairs parse as expressions, so rustfmt formats them.
macro_rules! table {
    ($($pairs:tt)*) => {{
        let mut table = toml::Table::new();
        $crate::to_toml::set_keys!(table, $($pairs)*);
        table
    }};
}

/// Inserts `"key" = value` pairs into a table.
macro_rules! set_keys {
    ($table:expr, $($key:literal = $value:expr),+ $(,)?) => {{$(
        let value = $crate::to_toml::ToToml::into_toml($value);
        $table.insert($key.into(), value);
    )+}};
}

pub(crate) use {set_keys, table};
