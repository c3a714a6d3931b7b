//! The toolbar button that replaces the selected particle node by an effect node.

use godot::classes::{ClassDb, EditorPlugin, FileAccess, IEditorPlugin};
use godot::prelude::*;

use super::converter::{EmbraParticleConverter, is_particle_node};
use crate::dynamic::{DynamicObject, get_singleton};

const LABEL: &str = "Convert to Embra Effect";
/// `CONTAINER_SPATIAL_EDITOR_MENU` and `CONTAINER_CANVAS_EDITOR_MENU`.
const TOOLBARS: [i32; 2] = [1, 5];

fn get_selection() -> Gd<Object> {
    get_singleton("EditorInterface").invoke("get_selection", &[])
}

/// Returns the selected node, if it is the only one, is a particle node, and belongs to the edited scene itself.
fn find_selected_particles() -> Option<Gd<Node>> {
    let nodes: Array<Gd<Node>> = get_selection().invoke("get_selected_nodes", &[]);
    let root: Option<Gd<Node>> =
        get_singleton("EditorInterface").invoke("get_edited_scene_root", &[]);
    let is_editable = |node: &Gd<Node>| {
        Some(node) == root.as_ref()
            || node.get_owner() == root && node.get_scene_file_path().is_empty()
    };
    nodes.front().filter(|node| nodes.len() == 1 && is_particle_node(node) && is_editable(node))
}

/// Returns an unused path for the effect of `particles`, beside the file of its scene.
fn choose_effect_path(particles: &Gd<Node>) -> GString {
    let scene_path =
        particles.get_owner().unwrap_or_else(|| particles.clone()).get_scene_file_path();
    let directory = if scene_path.is_empty() { "res://".into() } else { scene_path.get_base_dir() };
    let stem = GString::from(&particles.get_name()).to_snake_case().validate_filename();
    let file_names = std::iter::once(format!("{stem}.fx.toml"))
        .chain((2..).map(|number| format!("{stem}_{number}.fx.toml")));
    file_names
        .map(|name| directory.path_join(&name))
        .find(|path| !FileAccess::file_exists(path))
        .unwrap_or_default()
}

/// An extension cannot replace the root of an edited scene, so `effect_node` becomes a child of `root`, which stops emitting.
fn record_addition_under_root(
    history: &mut Gd<Object>,
    root: &Gd<Node>,
    mut effect_node: Gd<Node>,
) {
    // A child inherits these.
    for property in ["transform", "top_level", "modulate", "z_index"] {
        let class = effect_node.get_class();
        let default = ClassDb::singleton()
            .class_get_property_default_value(&StringName::from(&class), property);
        if !default.is_nil() {
            effect_node.set(property, &default);
        }
    }
    history.call("add_do_method", vslice![*root, "add_child", effect_node, true]);
    history.call("add_do_property", vslice![effect_node, "owner", *root]);
    history.call("add_do_property", vslice![*root, "emitting", false]);
    history.call("add_undo_method", vslice![*root, "remove_child", effect_node]);
    history.call("add_undo_property", vslice![*root, "emitting", root.get("emitting")]);
    godot_print!(
        "Embra: the new node is a child of the root. Choose Make Scene Root on it, and then delete the particle node."
    );
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct EmbraConversionPlugin {
    /// One button for each of `TOOLBARS`.
    buttons: Vec<Gd<Node>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for EmbraConversionPlugin {
    fn enter_tree(&mut self) {
        let plugin = self.to_gd();
        for toolbar in TOOLBARS {
            let mut button: Gd<Node> = ClassDb::singleton().instantiate("Button").to();
            button.set("text", &LABEL.to_variant());
            button.set("theme_type_variation", &"FlatButton".to_variant());
            button.set("visible", &false.to_variant());
            button.connect("pressed", &plugin.callable("convert_selection"));
            self.base_mut().call("add_control_to_container", vslice![toolbar, button]);
            self.buttons.push(button);
        }
        get_selection().connect("selection_changed", &plugin.callable("update_buttons"));
    }

    fn exit_tree(&mut self) {
        get_selection().disconnect("selection_changed", &self.to_gd().callable("update_buttons"));
        self.buttons.drain(..).for_each(Gd::free);
    }
}

#[godot_api]
impl EmbraConversionPlugin {
    #[func]
    fn update_buttons(&mut self) {
        let is_visible = find_selected_particles().is_some().to_variant();
        self.buttons.iter_mut().for_each(|button| button.set("visible", &is_visible));
    }

    #[func]
    fn replace_node(mut old_node: Gd<Node>, new_node: Gd<Node>) {
        old_node.replace_by_ex(&new_node).keep_groups(true).done();
        let mut selection = get_selection();
        selection.call("clear", &[]);
        selection.call("add_node", vslice![new_node]);
    }

    #[func(gd_self)]
    fn convert_selection(plugin: Gd<Self>) {
        let Some(particles) = find_selected_particles() else { return };
        let Some(effect_node) =
            EmbraParticleConverter::convert(particles.clone(), choose_effect_path(&particles))
        else {
            return;
        };
        let editor = get_singleton("EditorInterface");
        let mut history: Gd<Object> = editor.invoke("get_editor_undo_redo", &[]);
        // The last argument selects the history of the node's scene.
        history.call("create_action", vslice![LABEL, 0, particles]);
        // A sub-emitter that has lost its parent would emit by itself.
        if let Ok(path) = particles.get("sub_emitter").try_to::<NodePath>()
            && let Some(sub_emitter) = particles.get_node_or_null(&path)
        {
            history.call("add_do_property", vslice![sub_emitter, "emitting", false]);
            history.call(
                "add_undo_property",
                vslice![sub_emitter, "emitting", sub_emitter.get("emitting")],
            );
        }
        history.call("force_fixed_history", &[]);
        history.call("add_do_reference", vslice![effect_node]);
        if particles.get_owner().is_some() {
            history.call("add_do_method", vslice![plugin, "replace_node", particles, effect_node]);
            history
                .call("add_undo_method", vslice![plugin, "replace_node", effect_node, particles]);
            history.call("add_undo_reference", vslice![particles]);
        } else {
            record_addition_under_root(&mut history, &particles, effect_node);
        }
        history.call("commit_action", &[]);
        editor.invoke::<Gd<Object>>("get_resource_filesystem", &[]).call("scan", &[]);
    }
}
