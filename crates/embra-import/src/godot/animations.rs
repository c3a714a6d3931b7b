//! Reports the animation tracks that change a particle node, which an effect does not play.

use std::collections::{BTreeSet, HashSet};

use super::project::Project;
use super::scene::{ROOT_INDEX, Scene};
use super::value::{Object, Value};
use crate::imported::Imported;
use crate::notes::Loss;

/// Iterates over the values of a dictionary, or else over `value` alone.
fn iter_entries(value: &Value) -> impl Iterator<Item = &Value> {
    let entries =
        if let Value::Dictionary(entries) = value { Some(entries.values()) } else { None };
    entries.into_iter().flatten().chain([value])
}

/// Lists the target of each track of the `AnimationPlayer` `player`, such as `Sparks:emitting`.
fn list_track_paths(project: &Project, player: &Object) -> BTreeSet<String> {
    let load = |reference| project.load_object(reference).ok().flatten();
    let library_properties =
        player.iter_properties().filter(|(name, _)| name.starts_with("libraries"));
    let mut paths = BTreeSet::new();
    for library in library_properties.flat_map(|(_, value)| iter_entries(value)).filter_map(load) {
        let animations = iter_entries(library.get("_data"))
            .filter_map(|reference| project.load_object(reference).ok()?);
        for animation in animations {
            let targets = animation.iter_properties().filter(|(name, _)| name.ends_with("/path"));
            paths.extend(targets.filter_map(|(_, path)| path.as_str().map(str::to_owned)));
        }
    }
    paths
}

/// Adds a note for each track whose target is one of `node_indices`, or an ancestor of one below the root.
pub(super) fn report_animated_nodes(
    project: &Project,
    scene: &Scene,
    node_indices: &[usize],
    imported: &mut Imported,
) {
    let ancestors = node_indices
        .iter()
        .flat_map(|&index| scene.iter_ancestors(index))
        .filter(|&index| index != ROOT_INDEX);
    let targets: HashSet<_> = ancestors.chain(node_indices.iter().copied()).collect();
    for player_index in scene.iter_class("AnimationPlayer") {
        let player = &scene.nodes[player_index];
        let Some(base_index) =
            scene.find_node(player_index, player.object.get("root_node").as_str().unwrap_or(".."))
        else {
            continue;
        };
        for path in list_track_paths(project, &player.object) {
            let (node_path, property) = path.split_once(':').unwrap_or((&path, "tracks"));
            if let Some(index) =
                scene.find_node(base_index, node_path).filter(|index| targets.contains(index))
            {
                imported.current_emitter.clone_from(&scene.nodes[index].name);
                imported.add_note(
                    Loss::Dropped,
                    property,
                    format!("the animation by `{}` is not converted", player.name),
                );
            }
        }
    }
}
