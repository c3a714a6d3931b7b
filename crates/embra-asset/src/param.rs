//! The values that a game can set on an instance.

use embra_kernel::Interval;
use serde::{Deserialize, Serialize};

use crate::color::Color;
use crate::error::Diagnostic;
use crate::{keyed_struct, limits};

/// The value of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ParamValue {
    /// `1.5`
    Number(f32),
    /// `[1, 0, 0]`
    Vector([f32; 3]),
    /// `"#ff8800"` or `[4, 2, 0.5, 1]`
    Color(Color),
}

impl ParamValue {
    /// Returns the one, three or four components.
    pub fn components(&self) -> &[f32] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::Vector(vector) => vector,
            Self::Color(color) => &color.0,
        }
    }

    /// Returns the components mutably.
    pub fn components_mut(&mut self) -> &mut [f32] {
        match self {
            Self::Number(number) => std::slice::from_mut(number),
            Self::Vector(vector) => vector,
            Self::Color(color) => &mut color.0,
        }
    }

    /// Returns `number`, `vector` or `color`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Number(_) => "number",
            Self::Vector(_) => "vector",
            Self::Color(_) => "color",
        }
    }
}

impl Default for ParamValue {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

impl From<f32> for ParamValue {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<[f32; 3]> for ParamValue {
    fn from(vector: [f32; 3]) -> Self {
        Self::Vector(vector)
    }
}

impl From<glam::Vec3> for ParamValue {
    fn from(vector: glam::Vec3) -> Self {
        Self::Vector(vector.into())
    }
}

impl From<Color> for ParamValue {
    fn from(color: Color) -> Self {
        Self::Color(color)
    }
}

keyed_struct! {
    /// A value that expressions can read and the game can set. A bare value is shorthand for `default`.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct Param as "param" {
        /// The default value, which also determines the type. Three numbers are a vector, and four are
        /// a color.
        value as "default": ParamValue = 0.0;
        /// The minimum of a number, or of each component of a vector.
        min: Option<f32> = None;
        /// The maximum of a number, or of each component of a vector.
        max: Option<f32> = None;
        /// A description of the parameter.
        help: String = "";
    }
}

impl<T: Into<ParamValue>> From<T> for Param {
    fn from(value: T) -> Self {
        Self::new().value(value)
    }
}

impl Param {
    /// Returns the range that each component is clamped to.
    pub fn limits(&self) -> Interval {
        match self.value {
            ParamValue::Color(_) => Color::LIMITS,
            _ => Interval::new(
                self.min.unwrap_or(-limits::NUMBER),
                self.max.unwrap_or(limits::NUMBER),
            ),
        }
    }
}

/// A parameter and its location in an instance's row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ParamSlot {
    /// The parameter's name.
    pub name: String,
    /// The default value, limits and help text.
    pub param: Param,
    /// The index of the parameter's first field in an instance's row.
    pub field: usize,
    /// Whether the parameter affects the effect's [`ConservativeBounds`](crate::ConservativeBounds).
    pub affects_bounds: bool,
}

impl ParamSlot {
    /// Converts `value` to the parameter's type and clamps it to the limits. Fails if the type is
    /// incompatible or a component is not finite.
    pub fn coerce_value(&self, value: ParamValue) -> Result<ParamValue, Diagnostic> {
        let name = &self.name;
        let expected = self.param.value;
        let limits = self.param.limits();
        let mut value = match (expected, value) {
            (ParamValue::Color(_), ParamValue::Vector(rgb)) => Color::from(rgb).into(),
            _ if expected.components().len() == value.components().len() => value,
            _ => {
                let diagnostic = Diagnostic::new(format!(
                    "`{name}` is a {}, not a {}",
                    expected.type_name(),
                    value.type_name()
                ));
                return Err(diagnostic.help(format!("pass a {}", expected.type_name())));
            }
        };
        for number in value.components_mut() {
            if !number.is_finite() {
                return Err(Diagnostic::new(format!("`{name}` cannot be {number}")));
            }
            *number = number.max(limits.min).min(limits.max);
        }
        Ok(value)
    }
}
