//! Commands that make an emitter spawn from the particles of another.

use embra_effect::settings::{Data, is_same_name};
use toml::{Table, toml};

use super::commands::{insert_item, make_name_unique};
use super::{ItemPath, tree};
use crate::presentation::is_key_applicable;

/// The keys of an emitter that are an error for some kinds of sub-emitter.
const SCHEDULE_KEYS: [&str; 6] =
    ["delay", "looping", "prewarm", "rate", "rate_over_distance", "bursts"];

fn find_parent_index(emitters: &[Data], index: usize) -> Option<usize> {
    let parent = tree::get(emitters.get(index)?.as_table()?, "parent")?;
    let parent = tree::expand_shorthand(parent, "emitter");
    let name = tree::get_str(&parent, "emitter");
    emitters
        .iter()
        .position(|other| !name.is_empty() && is_same_name(tree::get_item_name(other), name))
}

/// Whether the emitter at `index` is the one at `ancestor_index`, or descends from that one.
fn is_in_subtree(emitters: &[Data], index: usize, ancestor_index: usize) -> bool {
    let ancestors = std::iter::successors(Some(index), |&index| find_parent_index(emitters, index));
    // The count ends a cycle of parents.
    ancestors.take(emitters.len()).any(|index| index == ancestor_index)
}

/// Returns the indices of the emitters that the one at `index` can have as its parent.
pub(crate) fn list_possible_parents(data: &Table, index: usize) -> Vec<usize> {
    let emitters = tree::get_array(data, "emitter");
    (0..emitters.len()).filter(|&other| !is_in_subtree(emitters, other, index)).collect()
}

/// Returns the indices of the emitters that descend from the one at `index`.
pub(crate) fn list_descendants(data: &Table, index: usize) -> Vec<usize> {
    let emitters = tree::get_array(data, "emitter");
    (0..emitters.len())
        .filter(|&other| other != index && is_in_subtree(emitters, other, index))
        .collect()
}

/// Returns the name of the emitter at `index`. An emitter that has none gets one.
fn get_or_assign_name(data: &mut Table, index: usize) -> Option<String> {
    let emitters = tree::get_array(data, "emitter");
    let name = match tree::get_item_name(emitters.get(index)?) {
        "" => make_name_unique(&format!("emitter {}", index + 1), emitters),
        name => name.into(),
    };
    tree::set(tree::get_item_mut(data, "emitter", index)?, "name", name.as_str());
    Some(name)
}

/// Inserts `child` after the emitter at `parent_index`, and names it after that emitter.
fn insert_child(
    data: &mut Table,
    parent_index: usize,
    suffix: &str,
    mut child: Table,
) -> Option<ItemPath> {
    let parent_name = get_or_assign_name(data, parent_index)?;
    tree::set(&mut child, "name", format!("{parent_name} {suffix}"));
    tree::set(tree::get_mut(&mut child, "parent")?.as_table_mut()?, "emitter", parent_name);
    insert_item(data, ItemPath::new("emitter", parent_index + 1), child.into())
}

/// Adds a ribbon behind each particle of the emitter at `parent_index`.
pub fn add_trail(data: &mut Table, parent_index: usize) -> Option<ItemPath> {
    let trail = toml! {
        name = ""
        parent = { emitter = "", on = "life", color = true, size = true }
        rate = 60
        speed = 0
        lifetime = 0.3
        size = 0.8
        module = ["color_over_life"]
        draw = { type = "ribbon", blend = "additive", width_along = { curve = [[0, 1], [1, 0]] } }
    };
    insert_child(data, parent_index, "trail", trail)
}

/// Adds a burst at the death of each particle of the emitter at `parent_index`.
pub fn add_sub_emitter(data: &mut Table, parent_index: usize) -> Option<ItemPath> {
    let mut child = toml! {
        name = ""
        parent = { emitter = "", on = "death", color = true }
        bursts = [{ count = 8 }]
        speed = { min = 0.5, max = 2 }
        lifetime = { min = 0.3, max = 0.5 }
        size = 0.08
        module = [{ type = "drag", amount = 3 }, "size_over_life"]
        draw = { blend = "additive", intensity = 2 }
    };
    let parent = tree::get_item(data, "emitter", parent_index)?;
    if tree::get(parent, "persistent").and_then(Data::as_bool) == Some(true) {
        child["parent"]["on"] = "birth".into();
    }
    insert_child(data, parent_index, "child", child)
}

/// Makes the emitter at `index` a sub-emitter of the nearest possible parent. Returns `None` if
/// there is no other emitter that it can have as a parent.
pub fn assign_parent(data: &mut Table, index: usize) -> Option<()> {
    let parents = list_possible_parents(data, index).into_iter();
    let parent_index = parents.min_by_key(|&other| (other > index, other.abs_diff(index)))?;
    let mut parent = Table::new();
    tree::set(&mut parent, "emitter", get_or_assign_name(data, parent_index)?);
    let emitter = tree::get_item_mut(data, "emitter", index)?;
    if tree::get_array(emitter, "bursts").is_empty() {
        tree::set(&mut parent, "on", "life");
    }
    tree::set(emitter, "parent", parent);
    adapt_to_parent(emitter);
    Some(())
}

/// Removes the keys that the `parent` of `emitter` excludes, and adds a rate or a burst if the
/// emitter would then spawn nothing.
pub(crate) fn adapt_to_parent(emitter: &mut Table) {
    if let Some(parent) = tree::get_mut(emitter, "parent").and_then(Data::as_table_mut) {
        let original = parent.clone();
        parent.retain(|key, _| is_key_applicable("parent", &key.to_lowercase(), &original));
    }
    for key in SCHEDULE_KEYS {
        if !is_key_applicable("emitter", key, emitter) {
            tree::remove(emitter, key);
        }
    }
    let rate = tree::get(emitter, "rate");
    let has_parent = tree::get(emitter, "parent").is_some();
    let has_curve = has_parent && rate.is_some_and(|rate| rate.get("curve").is_some());
    if has_curve || rate.is_none() && tree::get_array(emitter, "bursts").is_empty() {
        if is_key_applicable("emitter", "rate", emitter) {
            tree::set(emitter, "rate", 20);
        } else {
            tree::set(emitter, "bursts", vec![Data::from(toml! { count = 8 })]);
        }
    }
}

/// Whether `emitter` has a `parent` key.
pub(crate) fn has_parent(emitter: &Data) -> bool {
    emitter.as_table().is_some_and(|emitter| tree::get(emitter, "parent").is_some())
}

/// If the item at `path`, which was `before`, has gained a `parent` that names no emitter yet, gives
/// the item a parent, or else a sub-emitter. Returns whether that was the case.
pub(crate) fn complete_new_parent(data: &mut Table, path: ItemPath, before: &Data) -> bool {
    let is_new =
        path.is_emitter() && !has_parent(before) && path.get_item(data).is_some_and(has_parent);
    if is_new {
        path.modify_item(data, |emitter| *emitter = tree::expand_shorthand(before, ""));
        if assign_parent(data, path.index).is_none() {
            add_sub_emitter(data, path.index);
        }
    }
    is_new
}
