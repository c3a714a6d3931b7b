//! Tables whose keys are user-defined names.

use serde_json::json;

use super::{Color, ColorValue, Value, VectorValue};
use crate::error::quote_text;
use crate::expression::is_name;
use crate::settings::{Data, FieldType, Key, Schema, Setting, is_same_name, read_table};
use crate::{Diagnostic, limits};

/// A scalar, vector or color value. The syntax determines the type.
#[derive(Clone, Debug, PartialEq)]
pub enum AnyValue {
    /// A number, a range or a curve.
    Number(Value),
    /// A list of three values.
    Vector(VectorValue),
    /// A hex color, a list of four, a range of colors or a gradient.
    Color(ColorValue),
    /// An expression of any type.
    Expression(String),
}

impl From<f32> for AnyValue {
    fn from(number: f32) -> Self {
        Self::Number(number.into())
    }
}

/// A hex color or an expression.
impl From<&str> for AnyValue {
    fn from(text: &str) -> Self {
        Color::hex(text)
            .map_or_else(|_| Self::Expression(text.into()), |color| Self::Color(color.into()))
    }
}

fn is_color(data: &Data) -> bool {
    match data {
        Data::String(text) => Color::hex(text).is_ok(),
        Data::Array(_) => true,
        Data::Table(table) => table.iter().any(|(key, data)| {
            is_same_name(key, "gradient") || !is_same_name(key, "curve") && is_color(data)
        }),
        _ => false,
    }
}

impl AnyValue {
    fn from_data(data: &Data) -> Result<Self, Diagnostic> {
        match data {
            Data::String(text) => Ok(text.as_str().into()),
            Data::Array(components) if components.len() != 4 => {
                let mut vector = VectorValue::default();
                vector.read(data).map(|()| Self::Vector(vector))
            }
            _ if is_color(data) => ColorValue::from_data(data).map(Self::Color),
            _ => Value::from_data(data).map(Self::Number),
        }
    }

    /// Whether any part of the value is sampled at random from a range.
    pub(crate) fn has_range(&self) -> bool {
        let is_range = |value: &Value| matches!(value, Value::Range(..) | Value::Between(_));
        match self {
            Self::Number(number) => is_range(number),
            Self::Vector(VectorValue::Axes(axes)) => axes.iter().any(is_range),
            Self::Color(color) => matches!(color, ColorValue::Range(..) | ColorValue::Between(_)),
            _ => false,
        }
    }

    fn as_setting(&self) -> &dyn Setting {
        match self {
            Self::Number(number) => number,
            Self::Vector(vector) => vector,
            Self::Color(color) => color,
            Self::Expression(text) => text,
        }
    }
}

/// Named values that expressions can read. Names are case-insensitive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Named(pub Vec<(String, AnyValue)>);

impl<V: Into<AnyValue>, const N: usize> From<[(&str, V); N]> for Named {
    fn from(entries: [(&str, V); N]) -> Self {
        Self(entries.map(|(name, value)| (name.into(), value.into())).into())
    }
}

/// Checks that the names of `entries` are valid identifiers and unique. `noun` names an entry in
/// errors.
pub(super) fn check_names<T>(noun: &str, entries: &[(String, T)]) -> Result<(), Diagnostic> {
    if entries.len() > limits::LIST {
        let count = entries.len();
        let max = limits::LIST;
        let diagnostic =
            Diagnostic::new(format!("there are {count} {noun}s, and the limit is {max}"));
        return Err(diagnostic.help("remove some entries, or split the effect"));
    }
    for (index, (name, _)) in entries.iter().enumerate() {
        let at_name =
            |diagnostic: Diagnostic| Err(diagnostic.with_parent_key(name.as_str()).with_key_span());
        if !is_name(name) {
            let message = format!("an expression could not use the name {}", quote_text(name));
            let help = "use letters, digits and `_`, and start with a letter";
            return at_name(Diagnostic::new(message).help(help));
        }
        if let Some((duplicate, _)) =
            entries[..index].iter().find(|(other, _)| is_same_name(other, name))
        {
            let message =
                format!("{} and {} are the same {noun}", quote_text(duplicate), quote_text(name));
            return at_name(Diagnostic::new(message).help("rename one of them"));
        }
    }
    Ok(())
}

impl Setting for Named {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        let read = |(name, data): (&String, &Data)| {
            let value = AnyValue::from_data(data)
                .map_err(|diagnostic| diagnostic.with_parent_key(name.as_str()));
            Ok((name.clone(), value?))
        };
        self.0 = read_table(data)?.iter().map(read).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        let entries = self.0.iter().map(|(name, value)| {
            (name.clone(), value.as_setting().write().unwrap_or_else(|| "".into()))
        });
        (!self.0.is_empty()).then(|| Data::Table(entries.collect()))
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        check_names("name", &self.0)?;
        self.0.iter().try_for_each(|(name, value)| {
            value
                .as_setting()
                .check(key)
                .map_err(|diagnostic| diagnostic.with_parent_key(name.as_str()))
        })
    }

    fn schema(&self, key: &Key) -> Schema {
        let forms: [&dyn Setting; 3] =
            [&Value::default(), &VectorValue::default(), &ColorValue::default()];
        let any = json!({ "anyOf": forms.map(|field_type| field_type.schema(key)) });
        json!({ "type": "object", "additionalProperties": any, "maxProperties": limits::LIST })
    }

    fn field_type(&self) -> FieldType {
        FieldType::Named(FieldType::Any.into(), 1.into())
    }

    fn format_type_name(&self) -> String {
        "table of number, vector or color".into()
    }
}
