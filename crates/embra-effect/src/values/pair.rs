//! The value of a key that has two components.

use serde_json::json;

use super::Value;
use crate::Diagnostic;
use crate::settings::{Data, FieldType, Key, Schema, Setting, create_type_error, read_list};

/// The value of a key that has two components, such as U and V.
#[derive(Clone, Debug, PartialEq)]
pub enum PairValue {
    /// `2` or `{ min = 1, max = 2 }`: one value, which both components have.
    Both(Value),
    /// `[2, { min = 1, max = 2 }]`
    Each([Value; 2]),
}

impl PairValue {
    /// The value of the component at `index`.
    pub fn get(&self, index: usize) -> &Value {
        match self {
            Self::Both(value) => value,
            Self::Each(values) => &values[index],
        }
    }
}

impl<T: Into<Value>> From<[T; 2]> for PairValue {
    fn from(components: [T; 2]) -> Self {
        Self::Each(components.map(T::into))
    }
}

impl From<Value> for PairValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Constant(number) => [number; 2].into(),
            _ => Self::Both(value),
        }
    }
}

impl Setting for PairValue {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        *self = match data {
            Data::Array(items) => {
                Self::Each(read_list(items, Value::from_data)?.try_into().map_err(|_| {
                    create_type_error("two numbers", data, "write `[1, 2]`, or one number for both")
                })?)
            }
            _ => Value::from_data(data)?.into(),
        };
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        match self {
            Self::Both(value) => value.write(),
            Self::Each(values) => {
                Some(Data::Array(values.iter().filter_map(Value::write).collect()))
            }
        }
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        (0..2).try_for_each(|index| {
            self.get(index).check(key).map_err(|diagnostic| match self {
                Self::Both(_) => diagnostic,
                Self::Each(_) => diagnostic.with_parent_key(index),
            })
        })
    }

    fn schema(&self, key: &Key) -> Schema {
        let value = Value::default().schema(key);
        json!({ "anyOf": [value, { "type": "array", "items": value, "minItems": 2, "maxItems": 2 }] })
    }

    fn field_type(&self) -> FieldType {
        FieldType::Pair
    }

    fn format_type_name(&self) -> String {
        "two numbers".into()
    }
}
