//! The nodes below which 2D instances are drawn.

use foldhash::HashMap;
use godot::classes::{CanvasItem, Viewport};
use godot::prelude::*;

use crate::dynamic::{DynamicObject, find_node_in_tree};
use crate::mask::CANVAS_BIT;

/// The target of a node that has left the tree is removed after this many frames without a draw.
const MAX_IDLE_FRAME_COUNT: u32 = 600;

struct CanvasTarget {
    /// The node and then its ancestors. Particles that outlive the node are drawn below the nearest that is left.
    ancestors: Vec<InstanceId>,
    /// The frames since the last draw, once the node has left the tree.
    idle_frame_count: Option<u32>,
}

/// The position of a target in Godot's canvas hierarchy.
pub(crate) struct CanvasParent {
    /// A canvas item or a canvas.
    pub(crate) rid: Rid,
    /// The transform from `rid` to its canvas.
    pub(crate) transform: Transform2D,
    /// Whether `rid` is the item of the target's own node.
    pub(crate) is_own_item: bool,
    pub(crate) viewport: Gd<Viewport>,
}

fn find_canvas_parent(node: Gd<Node>, is_own_node: bool) -> Option<CanvasParent> {
    let viewport = node.get_viewport()?;
    let canvas: Rid = match node.try_cast::<CanvasItem>() {
        Ok(item) => {
            let rid = item.get_canvas_item();
            return Some(CanvasParent {
                rid,
                transform: item.get_global_transform(),
                is_own_item: is_own_node,
                viewport,
            });
        }
        Err(node) if node.is_instance_of("CanvasLayer") => node.invoke("get_canvas", &[]),
        Err(node) if node.is_instance_of("Viewport") => {
            node.find_object("find_world_2d")?.read("canvas")
        }
        Err(_) => return None,
    };
    Some(CanvasParent {
        rid: canvas,
        transform: Transform2D::IDENTITY,
        is_own_item: false,
        viewport,
    })
}

#[derive(Default)]
pub(crate) struct CanvasTargets {
    targets: HashMap<u32, CanvasTarget>,
    next_id: u32,
}

impl CanvasTargets {
    /// Returns the id of a new target for `node`.
    pub(crate) fn add_target(&mut self, node: &Gd<Node>) -> u32 {
        let id = self.next_id;
        self.next_id = (id + 1) % CANVAS_BIT;
        self.move_target(id, node);
        id
    }

    /// Records the current ancestors of the target's `node`.
    pub(crate) fn move_target(&mut self, id: u32, node: &Gd<Node>) {
        let ancestors = std::iter::successors(Some(node.clone()), |node| node.get_parent());
        let ancestors = ancestors.map(|node| node.instance_id()).collect();
        self.targets.insert(id, CanvasTarget { ancestors, idle_frame_count: None });
    }

    /// Lets the target be removed once its particles have died.
    pub(crate) fn release_target(&mut self, id: u32) {
        if let Some(target) = self.targets.get_mut(&id) {
            target.idle_frame_count = Some(0);
        }
    }

    /// Returns the parent of the target's draws, and records that it is in use.
    pub(crate) fn use_target(&mut self, id: u32) -> Option<CanvasParent> {
        let target = self.targets.get_mut(&id)?;
        target.idle_frame_count = target.idle_frame_count.and(Some(0));
        let mut ancestors = target.ancestors.iter().enumerate();
        ancestors.find_map(|(depth, &id)| find_canvas_parent(find_node_in_tree(id)?, depth == 0))
    }

    pub(crate) fn remove_idle_targets(&mut self) {
        self.targets.retain(|_, target| {
            target.idle_frame_count = target.idle_frame_count.map(|count| count + 1);
            target.idle_frame_count.is_none_or(|count| count < MAX_IDLE_FRAME_COUNT)
        });
    }

    pub(crate) fn count_targets(&self) -> usize {
        self.targets.len()
    }
}
