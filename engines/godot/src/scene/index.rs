//! Lists of the nodes that affect drawing, kept current as nodes enter the tree.

use godot::classes::Viewport;
use godot::prelude::*;

use super::transparency::TransparentObjects;

#[derive(Default)]
pub(crate) struct SceneIndex {
    pub(crate) viewports: Vec<Gd<Viewport>>,
    pub(crate) suns: Vec<Gd<Node3D>>,
    pub(crate) omni_lights: Vec<Gd<Node3D>>,
    pub(crate) transparent_objects: TransparentObjects,
}

fn insert_node<T: GodotClass>(nodes: &mut Vec<Gd<T>>, node: Gd<T>) {
    nodes.retain(|other| other.is_instance_valid() && *other != node);
    nodes.push(node);
}

fn is_in_tree<T: Inherits<Node>>(node: &Gd<T>) -> bool {
    node.is_instance_valid() && node.upcast_ref().is_inside_tree()
}

impl SceneIndex {
    pub(crate) fn add_node(&mut self, node: Gd<Node>) {
        match node.try_cast::<Node3D>() {
            Ok(node) if node.is_class("GeometryInstance3D") => {
                self.transparent_objects.add_candidate(&node)
            }
            Ok(node) if node.is_class("DirectionalLight3D") => insert_node(&mut self.suns, node),
            Ok(node) if node.is_class("OmniLight3D") => insert_node(&mut self.omni_lights, node),
            Err(node) if let Ok(viewport) = node.clone().try_cast() => {
                insert_node(&mut self.viewports, viewport)
            }
            _ => {}
        }
    }

    /// Adds `node` and all its descendants.
    pub(crate) fn add_subtree(&mut self, node: Gd<Node>) {
        for child in node.get_children_ex().include_internal(true).done().iter_shared() {
            self.add_subtree(child);
        }
        self.add_node(node);
    }

    /// Removes the nodes that have left the tree. The lists are valid until scripts run again.
    pub(crate) fn remove_absent_nodes(&mut self) {
        self.viewports.retain(is_in_tree);
        self.suns.retain(is_in_tree);
        self.omni_lights.retain(is_in_tree);
        self.transparent_objects.refresh();
    }
}
