//! Properties and their values.

use std::ffi::c_char;

use bytemuck::CheckedBitPattern;
use embra::ParamValue;

use crate::boundary::{Result, create_argument_error, parse_enum, read_argument};

/// A property of an instance.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Property {
    /// The effect parameter given by `name`.
    Param,
    /// A color that multiplies every particle's color.
    Tint,
    /// A scalar that multiplies spawn counts.
    Rate,
    /// A scalar that multiplies the instance's time.
    TimeScale,
    /// A vector: the position of the instance's offset.
    Position,
    /// A vector: the rotation of the instance's offset, in degrees about Z, then X, then Y.
    Rotation,
    /// A scalar or a vector: the scale of the instance's offset.
    Scale,
    /// A scalar: `EmbraRules.time_limit`.
    TimeLimit,
    /// A scalar: `EmbraRules.max_distance`.
    MaxDistance,
    /// A scalar: `EmbraRules.fade_out`.
    FadeOut,
}

/// A value for a parameter or another property.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PropertyValue {
    /// The name of the parameter, if `property` is `PARAM`.
    pub name: *const c_char,
    /// The value, in the first `width` elements.
    pub value: [f32; 4],
    /// The number of components: 1 for a scalar, 3 for a vector or 4 for a linear color.
    pub width: u32,
    /// An `EmbraProperty`.
    pub property: u32,
}

impl PropertyValue {
    pub(crate) fn get_property(&self) -> Result<embra::Property<'_>> {
        parse_property(self.property, self.name)
    }

    pub(crate) fn get_value(&self) -> Result<ParamValue> {
        let width = self.width as usize;
        parse_value(self.value.get(..width).ok_or_else(|| create_width_error(width))?)
    }
}

/// Returns at most four `components`, followed by zeros.
pub(crate) fn pad_components(components: &[f32]) -> [f32; 4] {
    std::array::from_fn(|index| components.get(index).copied().unwrap_or(0.0))
}

pub(crate) fn parse_property<'a>(
    property: u32,
    name: *const c_char,
) -> Result<embra::Property<'a>> {
    Ok(match parse_enum("property", property)? {
        Property::Param => embra::Property::Param(read_argument!(get_str(name))),
        Property::Tint => embra::Property::Tint,
        Property::Rate => embra::Property::Rate,
        Property::TimeScale => embra::Property::TimeScale,
        Property::Position => embra::Property::Position,
        Property::Rotation => embra::Property::Rotation,
        Property::Scale => embra::Property::Scale,
        Property::TimeLimit => embra::Property::TimeLimit,
        Property::MaxDistance => embra::Property::MaxDistance,
        Property::FadeOut => embra::Property::FadeOut,
    })
}

#[inline]
pub(crate) fn parse_value(numbers: &[f32]) -> Result<ParamValue> {
    match *numbers {
        [scalar] => Ok(scalar.into()),
        [x, y, z] => Ok([x, y, z].into()),
        [r, g, b, a] => Ok(embra::Color([r, g, b, a]).into()),
        _ => Err(create_width_error(numbers.len())),
    }
}

#[cold]
pub(crate) fn create_width_error(width: usize) -> embra::Error {
    create_argument_error(format!(
        "`width` must be 1 (scalar), 3 (vector) or 4 (linear color), got {width}"
    ))
}
