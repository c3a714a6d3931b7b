//! The value of a scalar key.

use std::ops::{Range, RangeInclusive};

use serde_json::json;

use super::{
    Curve, check_endpoints, create_table, expression_schema, range_schema, read_endpoints,
    write_endpoints,
};
use crate::settings::{
    Data, FieldType, Key, Schema, Setting, check_number, create_type_error, find_keys,
    number_schema, number_to_toml, read_number,
};
use crate::{Diagnostic, limits};

/// The value of a scalar key.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `0.2`
    Constant(f32),
    /// `{ min = 0.1, max = 0.3 }`: a random value, sampled once for each particle, or once for each
    /// instance for emitter-level keys.
    Range(f32, f32),
    /// `{ min = { curve = … }, max = { curve = … } }`: a range whose endpoints are not both
    /// constants.
    Between(Box<[Value; 2]>),
    /// `{ curve = [[0, 0], [1, 1]] }`: sampled over the particle's life in a module, and over the
    /// emitter's cycle elsewhere.
    Curve(Curve),
    /// `"mix(0.1, 0.3, rand()) * power"`
    Expression(String),
}

const SYNTAX_HELP: &str = "write a number, `{ min = 1, max = 2 }`, `{ curve = [[0, 0], [1, 1]] }` or an expression in quotes";

impl Default for Value {
    fn default() -> Self {
        Self::Constant(0.0)
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Constant(number)
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Constant(number as f32)
    }
}

impl From<Range<f32>> for Value {
    fn from(range: Range<f32>) -> Self {
        Self::Range(range.start, range.end)
    }
}

impl From<RangeInclusive<f32>> for Value {
    fn from(range: RangeInclusive<f32>) -> Self {
        Self::Range(*range.start(), *range.end())
    }
}

impl From<Curve> for Value {
    fn from(curve: Curve) -> Self {
        Self::Curve(curve)
    }
}

impl From<&str> for Value {
    fn from(expression: &str) -> Self {
        Self::Expression(expression.into())
    }
}

impl Value {
    /// A random blend of `min` and `max`, sampled once as a range is.
    pub fn between(min: impl Into<Self>, max: impl Into<Self>) -> Self {
        match [min.into(), max.into()] {
            [Self::Constant(min), Self::Constant(max)] => Self::Range(min, max),
            endpoints => Self::Between(endpoints.into()),
        }
    }

    /// The maximum of the value, or `None` if the value contains an expression.
    pub(crate) fn get_max(&self) -> Option<f32> {
        match self {
            Self::Constant(number) => Some(*number),
            Self::Range(a, b) => Some(a.max(*b)),
            Self::Curve(curve) => Some(curve.spline().bounds().max),
            Self::Between(endpoints) => Some(endpoints[0].get_max()?.max(endpoints[1].get_max()?)),
            Self::Expression(_) => None,
        }
    }

    /// The largest absolute value, or `None` if the value contains an expression.
    pub(crate) fn get_max_magnitude(&self) -> Option<f32> {
        match self {
            Self::Constant(number) => Some(number.abs()),
            Self::Range(a, b) => Some(a.abs().max(b.abs())),
            Self::Curve(curve) => Some(curve.spline().bounds().magnitude()),
            Self::Between(endpoints) => {
                Some(endpoints[0].get_max_magnitude()?.max(endpoints[1].get_max_magnitude()?))
            }
            Self::Expression(_) => None,
        }
    }

    pub(crate) fn has_expression(&self) -> bool {
        match self {
            Self::Between(endpoints) => endpoints.iter().any(Self::has_expression),
            _ => matches!(self, Self::Expression(_)),
        }
    }

    pub(super) fn from_data(data: &Data) -> Result<Self, Diagnostic> {
        let table = match data {
            Data::Integer(_) | Data::Float(_) => return read_number(data).map(Self::Constant),
            Data::String(text) => return Ok(text.as_str().into()),
            Data::Table(table) => table,
            _ => {
                return Err(create_type_error(
                    "a number, range, curve or expression",
                    data,
                    SYNTAX_HELP,
                ));
            }
        };
        match find_keys(table, &["min", "max", "curve", "smooth"])?[..] {
            [None, None, Some(keys), smooth] => {
                let keys = Curve::read_keys(keys)
                    .map_err(|diagnostic| diagnostic.with_parent_key("curve"))?;
                let mut curve = Curve { keys, smooth: false };
                if let Some(smooth) = smooth {
                    curve
                        .smooth
                        .read(smooth)
                        .map_err(|diagnostic| diagnostic.with_parent_key("smooth"))?;
                }
                Ok(curve.into())
            }
            [min, max, None, None] => {
                read_endpoints(min, max, Self::from_data).map(|(min, max)| Self::between(min, max))
            }
            _ => Err(Diagnostic::new("the value is neither a range nor a curve").help(SYNTAX_HELP)),
        }
    }
}

impl Setting for Value {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        Self::from_data(data).map(|value| *self = value)
    }

    fn write(&self) -> Option<Data> {
        Some(match self {
            Self::Constant(number) => number_to_toml(*number),
            Self::Range(min, max) => write_endpoints(&[*min, *max])?,
            Self::Between(endpoints) => write_endpoints(endpoints)?,
            Self::Curve(curve) if curve.smooth => {
                create_table([("curve", curve.write_keys()), ("smooth", true.into())])
            }
            Self::Curve(curve) => create_table([("curve", curve.write_keys())]),
            Self::Expression(text) => text.as_str().into(),
        })
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        match self {
            Self::Constant(number) => check_number(*number, key),
            Self::Range(min, max) => check_endpoints(&[*min, *max], key),
            Self::Curve(curve) => {
                curve.check(key).map_err(|diagnostic| diagnostic.with_parent_key("curve"))
            }
            Self::Between(endpoints) => check_endpoints(endpoints, key),
            Self::Expression(_) => Ok(()),
        }
    }

    fn schema(&self, key: &Key) -> Schema {
        let number = number_schema(key);
        let curve_key =
            json!({ "type": "array", "items": { "type": "number" }, "minItems": 2, "maxItems": 4 });
        let curve = json!({
            "type": "object",
            "description": "Keys of [time, value], with times from 0 to 1. A key may add its slope, or its slopes in and out.",
            "properties": {
                "curve": { "type": "array", "items": curve_key, "minItems": 1, "maxItems": limits::KEYS },
                "smooth": { "type": "boolean" },
            },
            "required": ["curve"],
            "additionalProperties": false,
        });
        let endpoint = json!({ "anyOf": [number, curve, expression_schema()] });
        json!({ "anyOf": [number, range_schema(&endpoint), curve, expression_schema()] })
    }

    fn field_type(&self) -> FieldType {
        FieldType::Value
    }

    fn format_type_name(&self) -> String {
        "number".into()
    }
}
