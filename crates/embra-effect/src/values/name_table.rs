//! Tables whose keys are user-defined names, and whose values have one type.

use serde_json::json;

use super::named::check_names;
use crate::settings::{Data, FieldType, Key, Schema, Setting, is_same_name, read_table};
use crate::{Diagnostic, limits};

/// Values of type `T`, with names that an expression could use. Names are case-insensitive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NameTable<T>(pub Vec<(String, T)>);

impl<T> NameTable<T> {
    /// Returns the value called `name`.
    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.iter().find(|(other, _)| is_same_name(other, name)).map(|(_, value)| value)
    }
}

impl<T, V: Into<T>, const N: usize> From<[(&str, V); N]> for NameTable<T> {
    fn from(entries: [(&str, V); N]) -> Self {
        Self(entries.map(|(name, value)| (name.into(), value.into())).into())
    }
}

impl<T: Setting + Default> Setting for NameTable<T> {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        let read_entry = |(name, data): (&String, &Data)| {
            let mut value = T::default();
            value.read(data).map_err(|diagnostic| diagnostic.with_parent_key(name.as_str()))?;
            Ok((name.clone(), value))
        };
        self.0 = read_table(data)?.iter().map(read_entry).collect::<Result<_, Diagnostic>>()?;
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        let entries = self
            .0
            .iter()
            .map(|(name, value)| (name.clone(), value.write().unwrap_or_else(|| "".into())));
        (!self.0.is_empty()).then(|| Data::Table(entries.collect()))
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        check_names("name", &self.0)?;
        self.0.iter().try_for_each(|(name, value)| {
            value.check(key).map_err(|diagnostic| diagnostic.with_parent_key(name.as_str()))
        })
    }

    fn schema(&self, key: &Key) -> Schema {
        json!({ "type": "object", "additionalProperties": T::default().schema(key), "maxProperties": limits::LIST })
    }

    fn field_type(&self) -> FieldType {
        let field_type = T::default().field_type();
        let initial_data = field_type.get_minimal_data(T::default().write());
        FieldType::Named(field_type.into(), initial_data)
    }

    fn format_type_name(&self) -> String {
        format!("table of {}", T::default().format_type_name())
    }
}
