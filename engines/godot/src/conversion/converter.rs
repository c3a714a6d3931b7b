//! Writes a particle node as an effect file, and creates the node that plays it.

use std::path::Path;

use embra_import::Imported;
use godot::classes::{ClassDb, ResourceSaver};
use godot::prelude::*;

use crate::dynamic::DynamicObject;
use crate::resources::EmbraEffect;
use crate::settings::globalize_path;

/// A copy of the scene with its unsaved changes. The directory is in the project, and Godot does not scan it.
const TEMPORARY_SCENE_PATH: &str = "res://.godot/embra_conversion.tscn";

/// The properties that an effect node shares with a particle node, in 2D or in 3D.
const COPIED_PROPERTIES: [&str; 12] = [
    "name",
    "emitting",
    "transform",
    "top_level",
    "visible",
    "modulate",
    "z_index",
    "z_as_relative",
    "show_behind_parent",
    "layers",
    "process_mode",
    "editor_description",
];

pub(super) fn is_particle_node(node: &Gd<Node>) -> bool {
    ["CPUParticles2D", "CPUParticles3D", "GPUParticles2D", "GPUParticles3D"]
        .iter()
        .any(|class| node.is_instance_of(class))
}

fn import_node(particles: &Gd<Node>, effect_path: &str) -> Result<Imported, String> {
    if !is_particle_node(particles) {
        return Err("it is not a GPUParticles or CPUParticles node".into());
    }
    let root = particles.get_owner().unwrap_or_else(|| particles.clone());
    let mut scene = PackedScene::new_gd();
    let status = match scene.pack(&root) {
        godot::global::Error::OK => {
            ResourceSaver::singleton().save_ex(&scene).path(TEMPORARY_SCENE_PATH).done()
        }
        error => error,
    };
    if status != godot::global::Error::OK {
        return Err(format!("cannot write `{TEMPORARY_SCENE_PATH}`: {status:?}"));
    }
    let [scene_path, effect_path] = [TEMPORARY_SCENE_PATH, effect_path].map(globalize_path);
    let node_path = root.get_path_to(particles).to_string();
    let result = embra_import::import_godot_node(
        Path::new(&scene_path),
        &node_path,
        Path::new(&effect_path),
    );
    std::fs::remove_file(&scene_path)
        .map_err(|error| format!("cannot remove `{scene_path}`: {error}"))?;
    result
        .and_then(|imported| imported.save(false).map(|()| imported))
        .map_err(|error| error.to_string())
}

/// Converts [GPUParticles2D], [GPUParticles3D], [CPUParticles2D] and [CPUParticles3D] nodes to effects.
///
/// The toolbar's [b]Convert to Embra Effect[/b] button uses this class. An exported game does not have it.
#[derive(GodotClass)]
#[class(tool, no_init, base = Object)]
pub(super) struct EmbraParticleConverter;

#[godot_api]
impl EmbraParticleConverter {
    /// Writes [param particles] and its sub-emitters to the new `.fx.toml` file [param effect_path], and prints what did not
    /// convert exactly. Returns an [EmbraEffect2D] or an [EmbraEffect3D] that can replace [param particles], or `null` after an error.
    #[func]
    pub(super) fn convert(particles: Gd<Node>, effect_path: GString) -> Option<Gd<Node>> {
        let name = particles.get_name();
        let imported = import_node(&particles, &effect_path.to_string());
        let imported = imported
            .inspect_err(|error| godot_error!("Embra: cannot convert `{name}`: {error}"))
            .ok()?;
        godot_print!("Embra: converted `{name}` to {effect_path}");
        imported.notes.iter().for_each(|note| godot_print!("  {note}"));

        let class =
            if particles.is_instance_of("Node2D") { "EmbraEffect2D" } else { "EmbraEffect3D" };
        let mut node: Gd<Node> = ClassDb::singleton().instantiate(class).to();
        for property in COPIED_PROPERTIES {
            let value = particles.get(property);
            if !value.is_nil() {
                node.set(property, &value);
            }
        }
        node.set("effect", &try_load::<EmbraEffect>(&effect_path).ok().to_variant());
        Some(node)
    }
}
