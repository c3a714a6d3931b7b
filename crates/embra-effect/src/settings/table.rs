//! Reads, validates, writes and describes the keys of a table.

use serde_json::json;

use super::{Data, Schema, Settings, create_type_error, is_same_name};
use crate::error::{Diagnostic, quote_text};

/// Returns `data` as a table, or a type error.
pub fn read_table(data: &Data) -> Result<&toml::Table, Diagnostic> {
    data.as_table()
        .ok_or_else(|| create_type_error("a table", data, "write it as `{ key = value }`"))
}

/// Looks up each of `names` in `table`, ignoring case. Any other key in `table` is an error.
pub(crate) fn find_keys<'a>(
    table: &'a toml::Table,
    names: &[&str],
) -> Result<Vec<Option<&'a Data>>, Diagnostic> {
    let mut found: Vec<Option<(&str, &Data)>> = vec![None; names.len()];
    for (key, data) in table {
        let at_key =
            |diagnostic: Diagnostic| diagnostic.with_parent_key(key.as_str()).with_key_span();
        let index = names.iter().position(|name| is_same_name(name, key));
        let index =
            index.ok_or_else(|| at_key(Diagnostic::unknown("key", key, names.iter().copied())))?;
        if let Some((duplicate, _)) = found[index].replace((key, data)) {
            let message =
                format!("{} and {} are the same key", quote_text(duplicate), quote_text(key));
            return Err(at_key(Diagnostic::new(message).help("remove one of them")));
        }
    }
    Ok(found.into_iter().map(|entry| entry.map(|(_, data)| data)).collect())
}

/// Reads `table` into `targets`, each of which has some of the keys. The caller reads the
/// `ignored_keys`.
pub fn read_keys(
    targets: &mut [&mut dyn Settings],
    table: &toml::Table,
    ignored_keys: &[&str],
) -> Result<(), Diagnostic> {
    let keys = targets.iter().flat_map(|target| target.keys());
    let names: Vec<_> = keys.map(|key| key.name).chain(ignored_keys.iter().copied()).collect();
    let values = find_keys(table, &names)?;
    let fields = targets.iter_mut().flat_map(|target| target.fields_mut());
    for ((field, data), name) in fields.zip(values).zip(names) {
        if let Some(data) = data {
            field.read(data).map_err(|diagnostic| diagnostic.with_parent_key(name))?;
        }
    }
    Ok(())
}

/// Validates every field of `settings` against its key.
pub fn check_keys(settings: &dyn Settings) -> Result<(), Diagnostic> {
    let mut fields = settings.keys().iter().zip(settings.fields());
    fields.try_for_each(|(key, field)| {
        field.check(key).map_err(|diagnostic| diagnostic.with_parent_key(key.name))
    })
}

/// Writes every field of `settings` that has a value.
pub fn write_keys(settings: &dyn Settings) -> toml::Table {
    let fields = settings.keys().iter().zip(settings.fields());
    fields.filter_map(|(key, field)| Some((key.name.into(), field.write()?))).collect()
}

/// The schema of each key, with its value in `defaults` as the default.
pub(crate) fn keys_schema(defaults: &dyn Settings) -> serde_json::Map<String, Schema> {
    let describe = |(key, field): (&super::Key, &dyn super::Setting)| {
        let mut schema = field.schema(key);
        let unit = if key.unit.is_empty() { String::new() } else { format!(" In {}.", key.unit) };
        schema["description"] = format!("{}{unit}", key.help()).into();
        if let Some(default) = field.write().filter(|default| !default.is_table()) {
            schema["default"] = json!(default);
        }
        (key.name.into(), schema)
    };
    defaults.keys().iter().zip(defaults.fields()).map(describe).collect()
}

/// The schema of a table that has only the keys of `defaults`.
pub fn table_schema(defaults: &dyn Settings) -> Schema {
    json!({
        "type": "object",
        "description": defaults.help(),
        "properties": keys_schema(defaults),
        "additionalProperties": false,
    })
}

/// Extends the `schema` of a table to also accept the value of its `key` alone.
pub fn allow_shorthand(schema: Schema, key: &str) -> Schema {
    json!({ "anyOf": [schema["properties"][key], schema] })
}
