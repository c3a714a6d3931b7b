//! Access to a document's TOML data, with case-insensitive keys.

use embra_effect::settings::{Data, is_same_name};
use toml::Table;

pub(crate) fn get<'a>(table: &'a Table, key: &str) -> Option<&'a Data> {
    table.get(key).or_else(|| {
        table.iter().find_map(|(stored_key, value)| is_same_name(stored_key, key).then_some(value))
    })
}

/// Returns `key` as `table` spells it, or unchanged if `table` lacks the key.
fn get_stored_key(table: &Table, key: &str) -> String {
    table.keys().find(|stored_key| is_same_name(stored_key, key)).map_or(key, String::as_str).into()
}

pub(crate) fn get_mut<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut Data> {
    table.get_mut(&get_stored_key(table, key))
}

/// Sets `key` to `value`. An existing key keeps its position and its spelling.
pub fn set(table: &mut Table, key: &str, value: impl Into<Data>) {
    table.insert(get_stored_key(table, key), value.into());
}

/// Removes `key`, and preserves the order of the other keys.
pub fn remove(table: &mut Table, key: &str) {
    table.retain(|stored_key, _| !is_same_name(stored_key, key));
}

/// Returns the string at `key`, or `""` if there is none.
pub(crate) fn get_str<'a>(table: &'a Table, key: &str) -> &'a str {
    get(table, key).and_then(Data::as_str).unwrap_or_default()
}

/// Returns the array at `key`, or an empty slice if there is none.
pub(crate) fn get_array<'a>(table: &'a Table, key: &str) -> &'a [Data] {
    get(table, key).and_then(Data::as_array).map_or(&[], Vec::as_slice)
}

/// Returns the items of `data` if it is an array, and otherwise `data` as the only item.
pub(crate) fn get_items(data: &Data) -> &[Data] {
    data.as_array().map_or(std::slice::from_ref(data), Vec::as_slice)
}

/// Calls `modify` on the array at `key`. Creates the key if needed, and removes the key if `modify`
/// empties the array.
pub(crate) fn modify_array<R>(
    table: &mut Table,
    key: &str,
    modify: impl FnOnce(&mut Vec<Data>) -> R,
) -> R {
    let mut items = get_array(table, key).to_vec();
    let was_empty = items.is_empty();
    let result = modify(&mut items);
    if !items.is_empty() {
        set(table, key, items);
    } else if !was_empty {
        remove(table, key);
    }
    result
}

/// Returns the table at `index` in the array at `key`.
pub(crate) fn get_item<'a>(table: &'a Table, key: &str, index: usize) -> Option<&'a Table> {
    get_array(table, key).get(index)?.as_table()
}

/// Returns the table at `index` in the array at `key`.
pub(crate) fn get_item_mut<'a>(
    table: &'a mut Table,
    key: &str,
    index: usize,
) -> Option<&'a mut Table> {
    get_mut(table, key)?.get_mut(index)?.as_table_mut()
}

/// Returns `data` as a table. Any other value is shorthand for `{ shorthand_key = data }`.
pub(crate) fn expand_shorthand(data: &Data, shorthand_key: &str) -> Table {
    let create_table = || Table::from_iter([(shorthand_key.into(), data.clone())]);
    data.as_table().cloned().unwrap_or_else(create_table)
}

/// Calls `modify` on the [expansion](expand_shorthand) of `data`. Shorthand stays shorthand unless
/// `modify` adds a key.
pub(crate) fn modify_expanded<R>(
    data: &mut Data,
    shorthand_key: &str,
    modify: impl FnOnce(&mut Table) -> R,
) -> R {
    let original = expand_shorthand(data, shorthand_key);
    let mut table = original.clone();
    let result = modify(&mut table);
    if !are_tables_equivalent(&original, &table) {
        *data = match get(&table, shorthand_key) {
            Some(value) if !data.is_table() && table.len() == 1 => value.clone(),
            _ => table.into(),
        };
    }
    result
}

/// Returns the `type` of a module, shape or renderer, which can be written as shorthand.
pub(crate) fn get_type_name(data: &Data) -> &str {
    data.as_table().map_or(data.as_str().unwrap_or_default(), |table| get_str(table, "type"))
}

/// Returns the `name` of an item, or `""` if the item has none.
pub(crate) fn get_item_name(data: &Data) -> &str {
    data.as_table().map_or("", |table| get_str(table, "name"))
}

/// Returns the `enabled` key of `data`, which defaults to true.
pub(crate) fn is_enabled(data: &Data) -> bool {
    data.as_table().and_then(|table| get(table, "enabled")).and_then(Data::as_bool).unwrap_or(true)
}

/// Compares `a` and `b`, with `1` equal to `1.0` and NaN equal to NaN.
pub(crate) fn are_equivalent(a: &Data, b: &Data) -> bool {
    match (a, b) {
        (Data::Table(a), Data::Table(b)) => are_tables_equivalent(a, b),
        (Data::Array(a), Data::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equivalent(a, b))
        }
        (Data::Integer(integer), Data::Float(float))
        | (Data::Float(float), Data::Integer(integer)) => *integer as f64 == *float,
        (Data::Float(a), Data::Float(b)) => a == b || a.is_nan() && b.is_nan(),
        _ => a == b,
    }
}

/// Compares `a` and `b`, ignoring the order of keys, with `1` equal to `1.0`.
pub fn are_tables_equivalent(a: &Table, b: &Table) -> bool {
    a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| are_equivalent(a, b)))
}

/// Calls `visit` with each string in `data` and that string's innermost key. `key` is the key of `data`.
pub(crate) fn visit_strings(key: &str, data: &mut Data, visit: &mut impl FnMut(&str, &mut String)) {
    match data {
        Data::String(string) => visit(key, string),
        Data::Array(items) => items.iter_mut().for_each(|item| visit_strings(key, item, visit)),
        Data::Table(table) => {
            table.iter_mut().for_each(|(key, data)| visit_strings(key, data, visit))
        }
        _ => {}
    }
}
