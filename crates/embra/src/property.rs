//! The properties of an instance, and their tweens.

use embra_asset::{ParamValue, limits};
use glam::{EulerRot, Quat, Vec3};

use crate::error::Error;
use crate::names::{Name, NameInterner};

/// A property of an instance. A string converts to [`Param`](Self::Param).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property<'a> {
    /// A parameter of the effect.
    Param(&'a str),
    /// A color that multiplies the color of every particle.
    Tint,
    /// A number that multiplies spawn counts.
    Rate,
    /// A number that multiplies the instance's time.
    TimeScale,
    /// A vector: the position of the offset.
    Position,
    /// A vector: the rotation of the offset, in degrees about Z, then X, then Y.
    Rotation,
    /// A number or a vector: the scale of the offset.
    Scale,
    /// A number: [`time_limit`](crate::Rules::time_limit).
    TimeLimit,
    /// A number: [`max_distance`](crate::Rules::max_distance).
    MaxDistance,
    /// A number: [`fade_out`](crate::Rules::fade_out).
    FadeOut,
}

impl<'a> From<&'a str> for Property<'a> {
    fn from(name: &'a str) -> Self {
        Self::Param(name)
    }
}

/// The name in a record of each property that is not a parameter. No parameter's name has a dot.
const RECORDED_NAMES: [(&str, Property, PropertyKey); 9] = [
    (".tint", Property::Tint, PropertyKey::Tint),
    (".rate", Property::Rate, PropertyKey::Rate),
    (".time_scale", Property::TimeScale, PropertyKey::TimeScale),
    (".position", Property::Position, PropertyKey::Position),
    (".rotation", Property::Rotation, PropertyKey::Rotation),
    (".scale", Property::Scale, PropertyKey::Scale),
    (".time_limit", Property::TimeLimit, PropertyKey::TimeLimit),
    (".max_distance", Property::MaxDistance, PropertyKey::MaxDistance),
    (".fade_out", Property::FadeOut, PropertyKey::FadeOut),
];

impl<'a> Property<'a> {
    /// Returns the property that a [record](crate::PlayRecord) calls `name`: `.tint`, `.time_scale` and so on, or
    /// else a parameter.
    pub fn from_recorded_name(name: &'a str) -> Self {
        let entry = RECORDED_NAMES.iter().find(|(other, ..)| *other == name);
        entry.map_or(Self::Param(name), |&(_, property, _)| property)
    }

    #[inline]
    pub(crate) fn intern(self, names: &mut NameInterner) -> PropertyKey {
        match self {
            Self::Param(name) => PropertyKey::Param(names.intern(name)),
            Self::Tint => PropertyKey::Tint,
            Self::Rate => PropertyKey::Rate,
            Self::TimeScale => PropertyKey::TimeScale,
            Self::Position => PropertyKey::Position,
            Self::Rotation => PropertyKey::Rotation,
            Self::Scale => PropertyKey::Scale,
            Self::TimeLimit => PropertyKey::TimeLimit,
            Self::MaxDistance => PropertyKey::MaxDistance,
            Self::FadeOut => PropertyKey::FadeOut,
        }
    }
}

/// A [`Property`] whose parameter name is interned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PropertyKey {
    Param(Name),
    Tint,
    Rate,
    TimeScale,
    Position,
    Rotation,
    Scale,
    TimeLimit,
    MaxDistance,
    FadeOut,
}

impl PropertyKey {
    /// Returns the property's name in a record.
    pub(crate) fn format_name(self, names: &NameInterner) -> String {
        match self {
            Self::Param(name) => names.resolve(name).into(),
            _ => RECORDED_NAMES
                .iter()
                .filter(|(.., key)| *key == self)
                .map(|(name, ..)| *name)
                .collect(),
        }
    }
}

/// Fails if a component of `value` is not finite, or exceeds the format's maximum.
#[inline]
pub(crate) fn check_property_value(value: ParamValue) -> Result<(), Error> {
    let valid_range = -limits::NUMBER..=limits::NUMBER;
    match value.components().iter().find(|component| !valid_range.contains(*component)) {
        Some(component) => Err(Error::invalid(format!(
            "a property value cannot be {component}: the range is {valid_range:?}"
        ))),
        None => Ok(()),
    }
}

/// A linear interpolation of one property over time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tween {
    pub(crate) key: PropertyKey,
    /// `None` while the start value is a parameter default of an effect that is still loading.
    pub(crate) from: Option<ParamValue>,
    pub(crate) to: ParamValue,
    pub(crate) elapsed_seconds: f32,
    pub(crate) duration_seconds: f32,
}

impl Tween {
    pub(crate) fn evaluate(&self) -> ParamValue {
        let progress = self.elapsed_seconds / self.duration_seconds;
        if progress >= 1.0 {
            return self.to;
        }
        let from = self.from.unwrap_or(self.to);
        if self.key == PropertyKey::Rotation
            && let ParamValue::Vector(from) = from
            && let ParamValue::Vector(to) = self.to
        {
            let rotation = degrees_to_quat(from.into()).slerp(degrees_to_quat(to.into()), progress);
            return quat_to_degrees(rotation).into();
        }
        let mut value = self.to;
        for (to, from) in value.components_mut().iter_mut().zip(from.components()) {
            *to = from * (1.0 - progress) + *to * progress;
        }
        value
    }
}

/// Converts Euler angles in degrees, applied about Z, then X, then Y.
pub(crate) fn degrees_to_quat(degrees: Vec3) -> Quat {
    Quat::from_euler(
        EulerRot::YXZ,
        degrees.y.to_radians(),
        degrees.x.to_radians(),
        degrees.z.to_radians(),
    )
}

/// The inverse of [`degrees_to_quat`].
pub(crate) fn quat_to_degrees(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    Vec3::new(x, y, z).map(f32::to_degrees)
}
