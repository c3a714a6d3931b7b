//! Writes an edit within the items of a root list, such as emitters, and parses only those items.

use std::ops::Range;
use std::sync::Arc;

use embra_effect::settings::Data;
use toml::Table;

use super::merge::{merge_into_text, parse_text};
use super::tree::{are_equivalent, are_tables_equivalent};

/// Returns the range of each section of `text`: from a `[[key]]` header to the next one, or to the end.
fn find_sections(text: &str, key: &str) -> Vec<Range<usize>> {
    let header = format!("[[{key}]]");
    let starts = text.match_indices(&header).map(|(start, _)| start);
    let starts: Vec<_> =
        starts.filter(|&start| start == 0 || text[..start].ends_with('\n')).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}

/// Returns the only root key whose value differs between `old` and `new`.
fn find_changed_key<'a>(old: &Table, new: &'a Table) -> Option<&'a str> {
    let is_changed =
        |key: &&String| old.get(*key).is_none_or(|old| !are_equivalent(old, &new[*key]));
    let mut keys = new.keys().filter(is_changed);
    Some(keys.next().filter(|_| keys.next().is_none() && old.len() == new.len())?)
}

/// Returns the indices at which `old` and `new` differ, unless an item was added, removed or moved.
fn list_modified_items(old: &[Data], new: &[Data]) -> Option<Vec<usize>> {
    if old.len() != new.len() {
        return None;
    }
    let indices: Vec<_> =
        (0..new.len()).filter(|&index| !are_equivalent(&old[index], &new[index])).collect();
    let is_moved =
        |&index: &usize| indices.iter().any(|&other| are_equivalent(&old[other], &new[index]));
    (!indices.iter().any(is_moved)).then_some(indices)
}

/// Returns the item of the list `key`, if that list has exactly one.
fn get_only_item<'a>(section: &'a mut Table, key: &str) -> Option<&'a mut Data> {
    let [item] = &mut section.get_mut(key)?.as_array_mut()?[..] else { return None };
    Some(item)
}

/// Changes `data`, which is parsed from `text`, to `new`, and returns the changed text. A modified
/// item has the formatting that it has in `start_text`. Changes nothing and returns `None` for any
/// other kind of edit, or if a modified item is not contained in its own section.
pub(super) fn merge_items(
    text: &str,
    start_text: &str,
    data: &mut Arc<Table>,
    new: &Table,
) -> Option<String> {
    let key = find_changed_key(data, new)?;
    let old_items = data.get(key)?.as_array()?;
    let new_items = new[key].as_array()?;
    let [sections, start_sections] = [text, start_text].map(|text| find_sections(text, key));
    if sections.len() != new_items.len() || start_sections.len() != new_items.len() {
        return None;
    }
    let indices = list_modified_items(old_items, new_items)?;
    let mut merged_text = String::with_capacity(text.len());
    let mut merged_items = Vec::new();
    let mut copied_length = 0;
    for &index in &indices {
        let section = sections[index].clone();
        let mut section_data = parse_text(&text[section.clone()])?;
        let item = get_only_item(&mut section_data, key)?;
        if !are_equivalent(&std::mem::replace(item, new_items[index].clone()), &old_items[index]) {
            return None;
        }
        let section_text =
            merge_into_text(&start_text[start_sections[index].clone()], &section_data)?;
        let mut parsed = parse_text(&section_text)
            .filter(|parsed| are_tables_equivalent(parsed, &section_data))?;
        merged_items.push(get_only_item(&mut parsed, key)?.clone());
        merged_text.extend([&text[copied_length..section.start], &section_text]);
        copied_length = section.end;
    }
    merged_text.push_str(&text[copied_length..]);
    let items = Arc::make_mut(data).get_mut(key)?;
    indices.into_iter().zip(merged_items).for_each(|(index, item)| items[index] = item);
    Some(merged_text)
}
