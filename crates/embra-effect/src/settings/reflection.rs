//! Describes the type of each key, so that an editor can build its controls.

use super::{Data, Key, Settings};

/// The type of a key's value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum FieldType {
    /// `true` or `false`.
    Bool,
    /// A constant `f32`.
    Number,
    /// An integer.
    Integer,
    /// An array of this many constants. One number sets all of them.
    NumberArray(usize),
    /// A string.
    String,
    /// One of a set of strings. Each pair is a string and its help text.
    StringEnum(&'static [(&'static str, &'static str)]),
    /// A [`Value`](crate::Value).
    Value,
    /// A [`NodeInput`](crate::draw::nodes::NodeInput).
    NodeInput,
    /// A [`PairValue`](crate::PairValue).
    Pair,
    /// A [`VectorValue`](crate::VectorValue).
    Vector,
    /// A [`ColorValue`](crate::ColorValue).
    Color,
    /// A constant color.
    ConstantColor,
    /// A number or a curve.
    Profile,
    /// A color or a gradient.
    Ramp,
    /// A [`ParamValue`](crate::ParamValue).
    ConstantAny,
    /// An [`AnyValue`](crate::AnyValue).
    Any,
    /// An optional value: the value's type, and its initial data.
    Optional(Box<FieldType>, Data),
    /// A list: the item type, and the initial data of a new item.
    List(Box<FieldType>, Data),
    /// A table with arbitrary names: the value type, and the initial data of a new entry.
    Named(Box<FieldType>, Data),
    /// A table with a fixed set of keys.
    Table(StructInfo),
    /// A table whose `type` selects one of the groups. The fields are the keys that all groups
    /// share.
    Member(Vec<StructInfo>, Vec<FieldInfo>),
    /// A value that can be edited only as TOML text.
    Other,
}

/// The description of a struct's keys.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StructInfo {
    /// The struct's name in a file.
    pub name: &'static str,
    /// The struct's help text.
    pub help: &'static str,
    /// The keys, in declaration order.
    pub fields: Vec<FieldInfo>,
    /// The key that is set when a file gives a single value instead of a table.
    pub shorthand: Option<&'static str>,
}

/// One key of a [`StructInfo`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FieldInfo {
    /// The key's name, help text, unit and limits.
    pub key: Key,
    /// The type of the value.
    pub field_type: FieldType,
    /// The default value, or `None` if the key is absent by default.
    pub default: Option<Data>,
}

impl StructInfo {
    /// Describes the keys of `defaults`, whose values become the defaults.
    pub fn from_defaults(defaults: &dyn Settings) -> Self {
        let fields = defaults.keys().iter().zip(defaults.fields());
        let fields = fields.map(|(&key, field)| FieldInfo {
            key,
            field_type: field.field_type(),
            default: field.write(),
        });
        Self {
            name: defaults.type_name(),
            help: defaults.help(),
            fields: fields.collect(),
            shorthand: None,
        }
    }

    /// Sets the [`shorthand`](Self::shorthand) to `key`.
    pub fn with_shorthand(self, key: &'static str) -> Self {
        Self { shorthand: Some(key), ..self }
    }

    /// Finds the key called `name`.
    pub fn field(&self, name: &str) -> Option<&FieldInfo> {
        self.fields.iter().find(|field| field.key.name == name)
    }
}

impl FieldType {
    /// The shortest data that a file can write for the `default` value.
    pub(crate) fn get_minimal_data(&self, default: Option<Data>) -> Data {
        match (self, default) {
            (Self::Table(StructInfo { shorthand: None, .. }), _) => toml::Table::new().into(),
            (Self::Member(types, _), _) => types[0].name.into(),
            (Self::List(..), None) => Data::Array(Vec::new()),
            (_, default) => default.unwrap_or_else(|| "".into()),
        }
    }
}
