//! Finds the scene's transparent objects, between which particles are sorted.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use godot::classes::Mesh;
use godot::prelude::*;

use crate::dynamic::{DynamicObject, find_node_in_tree};

/// The most new nodes that one frame examines.
const MAX_NEW_NODE_COUNT: usize = 128;
/// Godot does not report changes of materials, so each frame examines this many known nodes again.
const RECHECKED_NODE_COUNT: usize = 4;

/// A `GeometryInstance3D` that Godot draws in its transparent pass.
pub(crate) struct TransparentObject {
    pub(crate) node: Gd<Node3D>,
    pub(crate) world_id: InstanceId,
    /// The bounds in the node's space.
    pub(crate) bounds: Aabb,
    pub(crate) sorting_offset: f32,
    pub(crate) is_sorted_by_bounds: bool,
}

#[derive(Default)]
pub(crate) struct TransparentObjects {
    objects: HashMap<InstanceId, TransparentObject>,
    new_ids: VecDeque<InstanceId>,
    /// The nodes that have been examined, least recently first.
    known_ids: VecDeque<InstanceId>,
    known_id_set: HashSet<InstanceId>,
}

fn is_transparent_material(material: &Gd<Object>) -> bool {
    if material.is_instance_of("BaseMaterial3D") {
        // TRANSPARENCY_ALPHA and TRANSPARENCY_ALPHA_DEPTH_PRE_PASS, and any blend mode but BLEND_MODE_MIX.
        return matches!(material.read::<i64>("transparency"), 1 | 4)
            || material.read::<i64>("blend_mode") != 0
            || material.read("refraction_enabled")
            || material.read("proximity_fade_enabled");
    }
    let Ok(shader) = material.get("shader").try_to::<Gd<Object>>() else { return false };
    let code: String = shader.invoke("get_code", &[]);
    code.contains("ALPHA") && !code.contains("ALPHA_SCISSOR_THRESHOLD")
        || ["blend_add", "blend_sub", "blend_mul", "hint_screen_texture", "hint_depth_texture"]
            .iter()
            .any(|word| code.contains(word))
}

/// Returns the mesh of any class that has one.
fn find_mesh(node: &Gd<Node3D>) -> Option<Gd<Mesh>> {
    let multimesh = node.get("multimesh").try_to::<Gd<Object>>();
    let mesh = multimesh.map_or_else(|_| node.get("mesh"), |multimesh| multimesh.get("mesh"));
    mesh.try_to().or_else(|_| node.get("draw_pass_1").try_to()).ok()
}

fn is_transparent_node(node: &Gd<Node3D>) -> bool {
    let is_transparent = |material: Variant| {
        material.try_to().is_ok_and(|material| is_transparent_material(&material))
    };
    if node.read_float("transparency") > 0.0 {
        return true;
    }
    if let Some(material) = node.read("material_override") {
        return is_transparent_material(&material);
    }
    // Sprites and labels are blended unless they have an alpha cut.
    if let Ok(alpha_cut) = node.get("alpha_cut").try_to::<i64>() {
        return alpha_cut == 0;
    }
    let Some(mesh) = find_mesh(node) else { return is_transparent(node.get("material")) };
    (0..mesh.get_surface_count()).any(|surface| match node.is_class("MeshInstance3D") {
        true => is_transparent(node.invoke("get_active_material", vslice![surface])),
        false => is_transparent(mesh.invoke("surface_get_material", vslice![surface])),
    })
}

impl TransparentObjects {
    pub(crate) fn add_candidate(&mut self, node: &Gd<Node3D>) {
        self.new_ids.push_back(node.instance_id());
    }

    /// Examines some of the nodes, and removes the objects that have left the tree.
    pub(crate) fn refresh(&mut self) {
        let new_count = self.new_ids.len().min(MAX_NEW_NODE_COUNT);
        for _ in 0..new_count {
            if let Some(id) = self.new_ids.pop_front()
                && self.examine_node(id)
                && self.known_id_set.insert(id)
            {
                self.known_ids.push_back(id);
            }
        }
        // Freed nodes must leave the queue at least as fast as nodes are added.
        for _ in 0..self.known_ids.len().min(RECHECKED_NODE_COUNT + new_count) {
            let Some(id) = self.known_ids.pop_front() else { break };
            if self.examine_node(id) {
                self.known_ids.push_back(id);
            } else {
                self.known_id_set.remove(&id);
            }
        }
        self.objects
            .retain(|_, object| object.node.is_instance_valid() && object.node.is_inside_tree());
    }

    /// Returns whether the node `id` is in the tree.
    fn examine_node(&mut self, id: InstanceId) -> bool {
        self.objects.remove(&id);
        let Some(node) = find_node_in_tree(id).map(Gd::cast::<Node3D>) else { return false };
        if is_transparent_node(&node)
            && let Some(world) = node.find_object("get_world_3d")
        {
            let object = TransparentObject {
                world_id: world.instance_id(),
                bounds: node.invoke("get_aabb", &[]),
                sorting_offset: node.read_float("sorting_offset"),
                is_sorted_by_bounds: node.read("sorting_use_aabb_center"),
                node,
            };
            self.objects.insert(id, object);
        }
        true
    }

    pub(crate) fn iter_visible(
        &self,
        world_id: InstanceId,
    ) -> impl Iterator<Item = &TransparentObject> {
        self.objects
            .values()
            .filter(move |object| object.world_id == world_id && object.node.is_visible_in_tree())
    }
}
