//! The file syntax of parameters.

use embra_asset::{Color, Param, ParamValue};
use serde_json::json;

use super::color::{read_color, write_color};
use super::named::check_names;
use crate::settings::{
    Data, FieldType, Key, Schema, Setting, StructInfo, check_number, create_type_error,
    number_schema, number_to_toml, read_list, read_number, read_table,
};
use crate::{Diagnostic, limits};

impl Setting for ParamValue {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        *self = match data {
            Data::Integer(_) | Data::Float(_) => read_number(data)?.into(),
            Data::Array(axes) if axes.len() == 3 => {
                let axes = read_list(axes, read_number)?;
                [axes[0], axes[1], axes[2]].into()
            }
            Data::String(_) | Data::Array(_) => read_color(data)?.into(),
            _ => {
                return Err(create_type_error(
                    "a number, vector or color",
                    data,
                    "write 1.5, [1, 0, 0] or \"#ff8800\"",
                ));
            }
        };
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        Some(match *self {
            Self::Number(number) => number_to_toml(number),
            Self::Vector(vector) => Data::Array(vector.map(number_to_toml).into()),
            Self::Color(color) => write_color(color),
        })
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        match self {
            Self::Color(color) => color.check(key),
            _ => self.components().iter().try_for_each(|&number| check_number(number, key)),
        }
    }

    fn schema(&self, key: &Key) -> Schema {
        let vector =
            json!({ "type": "array", "items": number_schema(key), "minItems": 3, "maxItems": 3 });
        json!({ "anyOf": [number_schema(key), vector, Color::WHITE.schema(key)] })
    }

    fn field_type(&self) -> FieldType {
        FieldType::ConstantAny
    }

    fn format_type_name(&self) -> String {
        "constant number, vector or color".into()
    }
}

/// An effect's parameters, in order. Names are case-insensitive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params(pub Vec<(String, Param)>);

impl Setting for Params {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        let read = |(name, data): (&String, &Data)| {
            let mut param = Param::new();
            let result = if data.is_table() { param.read(data) } else { param.value.read(data) };
            result
                .map(|()| (name.clone(), param))
                .map_err(|diagnostic| diagnostic.with_parent_key(name.as_str()))
        };
        self.0 = read_table(data)?.iter().map(read).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        let write = |(name, param): &(String, Param)| {
            let has_only_default = *param == Param::from(param.value);
            Some((
                name.clone(),
                if has_only_default { param.value.write() } else { param.write() }?,
            ))
        };
        (!self.0.is_empty()).then(|| Data::Table(self.0.iter().filter_map(write).collect()))
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        check_names("parameter", &self.0)?;
        for (name, param) in &self.0 {
            let check_declared_limits =
                || param.value.check(&Key { limits: param.limits(), ..*key });
            param
                .check(key)
                .and_then(|()| check_declared_limits())
                .map_err(|diagnostic| diagnostic.with_parent_key(name.as_str()))?;
        }
        Ok(())
    }

    fn schema(&self, key: &Key) -> Schema {
        let param =
            json!({ "anyOf": [ParamValue::default().schema(key), Param::new().schema(key)] });
        json!({ "type": "object", "additionalProperties": param, "maxProperties": limits::LIST })
    }

    fn field_type(&self) -> FieldType {
        FieldType::Named(
            FieldType::Table(StructInfo::from_defaults(&Param::new()).with_shorthand("default"))
                .into(),
            1.into(),
        )
    }

    fn format_type_name(&self) -> String {
        "table of param".into()
    }
}
