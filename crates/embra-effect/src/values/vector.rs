//! The value of a vector key.

use serde_json::json;

use super::{Value, expression_schema};
use crate::Diagnostic;
use crate::settings::{Data, FieldType, Key, Schema, Setting, create_type_error, read_list};

/// The value of a vector key.
#[derive(Clone, Debug, PartialEq)]
pub enum VectorValue {
    /// `[0, { min = 1, max = 2 }, 0]`: a [`Value`] for each axis.
    Axes([Value; 3]),
    /// `"wind * 2"`
    Expression(String),
}

impl Default for VectorValue {
    fn default() -> Self {
        [0.0; 3].into()
    }
}

impl<T: Into<Value>> From<[T; 3]> for VectorValue {
    fn from(axes: [T; 3]) -> Self {
        Self::Axes(axes.map(T::into))
    }
}

impl From<glam::Vec3> for VectorValue {
    fn from(vector: glam::Vec3) -> Self {
        vector.to_array().into()
    }
}

impl From<&str> for VectorValue {
    fn from(expression: &str) -> Self {
        Self::Expression(expression.into())
    }
}

impl Setting for VectorValue {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        let create_type_error =
            || create_type_error("a vector", data, "write `[x, y, z]` or an expression in quotes");
        *self = match data {
            Data::String(text) => text.as_str().into(),
            Data::Array(axes) => Self::Axes(
                read_list(axes, Value::from_data)?.try_into().map_err(|_| create_type_error())?,
            ),
            _ => return Err(create_type_error()),
        };
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        Some(match self {
            Self::Axes(axes) => Data::Array(axes.iter().filter_map(Value::write).collect()),
            Self::Expression(text) => text.as_str().into(),
        })
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        let Self::Axes(axes) = self else { return Ok(()) };
        axes.iter().enumerate().try_for_each(|(index, axis)| {
            axis.check(key).map_err(|diagnostic| diagnostic.with_parent_key(index))
        })
    }

    fn schema(&self, key: &Key) -> Schema {
        let axes = json!({ "type": "array", "items": Value::default().schema(key), "minItems": 3, "maxItems": 3 });
        json!({ "anyOf": [axes, expression_schema()] })
    }

    fn field_type(&self) -> FieldType {
        FieldType::Vector
    }

    fn format_type_name(&self) -> String {
        "vector".into()
    }
}
