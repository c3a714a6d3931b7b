//! Converts Unity prefabs that are serialized as text.

mod appearance;
mod collision;
mod curves;
mod emission;
mod emitters;
mod force_fields;
mod gradients;
mod lights;
mod main_module;
mod material;
mod material_converter;
mod mesh;
mod mesh_primitives;
mod motion;
mod noise;
mod nova_inputs;
mod nova_shaders;
mod prefab;
mod prefab_converter;
mod project;
mod properties;
mod renderer;
mod renderer_settings;
mod rotation;
mod scene;
mod scene_objects;
mod shader;
mod shader_source;
mod shape;
mod shape_texture;
mod sorting;
mod sprite_sheet;
mod standard_shaders;
mod strip_renderers;
mod sub_emitter_timing;
mod sub_emitters;
mod system_converter;
mod texture_nodes;
mod texture_sheet;
mod textures;
mod trails;
mod unknown_shaders;
mod unread_settings;
mod yaml;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use embra_effect::{Diagnostic, limits};
use toml::Table;

pub(crate) use project::ProjectCache;

use crate::files::get_stem;
use crate::imported::Imported;
use crate::notes::Loss;
use crate::to_toml::{set_keys, table};
use prefab::{PrefabLoader, REMOVED_CLASS};
use prefab_converter::PrefabConverter;
use scene::Scene;
use sub_emitters::read_sub_emitter_links;
use yaml::FileId;

/// A component that becomes one or more emitters.
struct Component<'a> {
    id: FileId,
    class_name: &'a str,
    hierarchy_order: usize,
}

/// Lists the components to convert, in conversion order, and reports the unsupported components.
fn list_components<'a>(scene: &'a Scene, imported: &mut Imported) -> Vec<Component<'a>> {
    let mut components = Vec::new();
    let mut sub_emitter_ids = HashSet::new();
    let mut unsupported_counts = BTreeMap::<&str, u32>::new();
    for (&id, object) in &scene.objects {
        let class_name = object.class_name.as_str();
        let game_object = scene.get_game_object(id);
        if class_name == "ParticleSystem" && game_object.is_some() {
            let links = read_sub_emitter_links(&object.fields);
            sub_emitter_ids
                .extend(links.iter().map(|link| link.child_id).filter(|&child_id| child_id != id));
        }
        match class_name {
            "ParticleSystem" | "TrailRenderer" | "LineRenderer"
                if let Some(game_object) = game_object =>
            {
                let hierarchy_order = game_object.hierarchy_order;
                components.push(Component { id, class_name, hierarchy_order });
            }
            "GameObject"
            | REMOVED_CLASS
            | "Transform"
            | "RectTransform"
            | "MeshFilter"
            | "MeshRenderer"
            | "LODGroup"
            | "Light"
            | "ParticleSystemForceField"
            | "ParticleSystem"
            | "ParticleSystemRenderer" => {}
            _ => *unsupported_counts.entry(class_name).or_default() += 1,
        }
    }
    for (class_name, count) in unsupported_counts {
        let detail = format!("the component type is not supported ({count} in the prefab)");
        imported.add_note(Loss::Dropped, class_name, detail);
    }
    // Sub-emitters come last, so that each is converted through its parent unless it is in a cycle.
    components.sort_unstable_by_key(|component| {
        (sub_emitter_ids.contains(&component.id), component.hierarchy_order, component.id)
    });
    components
}

/// Converts the prefab at `source` to an effect.
pub(crate) fn convert_prefab(
    source: &Path,
    projects: &mut ProjectCache,
    imported: &mut Imported,
) -> Result<Table, Diagnostic> {
    let source = &source
        .canonicalize()
        .map_err(|error| Diagnostic::new(format!("cannot read the file: {error}")))?;
    let project = projects.get_or_index(source);
    imported.current_emitter = get_stem(source);
    let scene = Scene::new(PrefabLoader::new(project, imported).load_prefab(source)?);

    let components = list_components(&scene, imported);
    let mut converter = PrefabConverter::new(project, &scene, imported);
    for Component { id, class_name, .. } in components {
        match class_name {
            _ if converter.exceeds_emitter_limit() => break,
            _ if converter.visited_systems.contains(&id) => {}
            "ParticleSystem" => converter.add_particle_system(id, None, &mut Vec::new()),
            _ => converter.add_strip_renderer(id, class_name),
        }
    }
    if converter.exceeds_emitter_limit() {
        let message = format!("the prefab converts to more than {} emitters", limits::EMITTERS);
        return Err(Diagnostic::new(message).help("import its child prefabs separately"));
    }
    let is_disabled = |emitter: &Table| emitter.get("enabled") == Some(&false.into());
    let emitters = converter.emitters.as_mut_slice();
    if !emitters.is_empty()
        && emitters.iter().filter(|emitter| !emitter.contains_key("parent")).all(is_disabled)
    {
        emitters.iter_mut().for_each(|emitter| set_keys!(emitter, "enabled" = true));
        converter.imported.current_emitter = get_stem(source);
        converter.imported.note_approximation(
            "Active",
            "every emitter is disabled until a script enables it, so all were enabled",
        );
    }
    if !emitters.is_empty() {
        converter.add_scene_objects();
    }
    let mut preview = table!("ground" = false);
    if converter.needs_motion {
        set_keys!(preview, "movement" = "circle");
    }
    Ok(table!("preview" = preview, "emitter" = converter.emitters.into_tables()))
}
