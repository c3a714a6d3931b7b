//! The value of a node's input.

use serde_json::json;

use crate::Diagnostic;
use crate::expression::list_variables;
use crate::settings::{
    Data, FieldType, Key, Schema, Setting, check_number, create_type_error, number_to_toml,
    read_list, read_number,
};

/// The value of a node's input, or of a graph's output.
#[derive(Clone, Debug, PartialEq)]
pub enum NodeInput {
    /// `0.5`
    Number(f32),
    /// `"swirl.r * 2"`: an expression of nodes, parameters and the graph's variables.
    Expression(String),
    /// `["speed", 0]`: the components of a vector.
    Vector(Vec<NodeInput>),
}

impl Default for NodeInput {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

impl From<f32> for NodeInput {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for NodeInput {
    fn from(expression: &str) -> Self {
        Self::Expression(expression.into())
    }
}

impl<T: Into<NodeInput>, const N: usize> From<[T; N]> for NodeInput {
    fn from(components: [T; N]) -> Self {
        Self::Vector(components.map(T::into).into())
    }
}

impl NodeInput {
    /// Returns the names that the input refers to.
    pub fn list_references(&self) -> Vec<&str> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Expression(text) => list_variables(text),
            Self::Vector(components) => components.iter().flat_map(Self::list_references).collect(),
        }
    }

    fn read_component(data: &Data) -> Result<Self, Diagnostic> {
        match data {
            Data::String(text) => Ok(text.as_str().into()),
            Data::Integer(_) | Data::Float(_) => read_number(data).map(Self::Number),
            _ => Err(create_type_error(
                "a number, an expression or a list of two to four",
                data,
                "for a range, a curve or a gradient over life, declare a parameter and use its name",
            )),
        }
    }
}

impl Setting for NodeInput {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        *self = match data {
            Data::Array(items) if (2..=4).contains(&items.len()) => {
                Self::Vector(read_list(items, Self::read_component)?)
            }
            _ => Self::read_component(data)?,
        };
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        Some(match self {
            Self::Number(number) => number_to_toml(*number),
            Self::Expression(text) => text.as_str().into(),
            Self::Vector(components) => {
                Data::Array(components.iter().filter_map(Self::write).collect())
            }
        })
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        match self {
            Self::Number(number) => check_number(*number, key),
            Self::Expression(_) => Ok(()),
            Self::Vector(components) => {
                components.iter().try_for_each(|component| component.check(key))
            }
        }
    }

    fn schema(&self, _: &Key) -> Schema {
        let component = json!({ "type": ["number", "string"] });
        json!({ "anyOf": [component, { "type": "array", "items": component, "minItems": 2, "maxItems": 4 }] })
    }

    fn field_type(&self) -> FieldType {
        FieldType::NodeInput
    }

    fn format_type_name(&self) -> String {
        "input".into()
    }
}
