//! The worlds and canvases that instances play in.

use godot::prelude::*;

use super::canvas_targets::CanvasTargets;
use super::worlds::Worlds;
use crate::convert::CanvasSpace;
use crate::dynamic::DynamicObject;

pub(crate) struct Spaces {
    pub(crate) worlds: Worlds,
    pub(crate) canvas_targets: CanvasTargets,
    pub(crate) canvas_space: CanvasSpace,
}

impl Spaces {
    /// Returns the index of the 3D world of `node`, which is inside the tree.
    pub(crate) fn get_world_index(&mut self, node: &Gd<Node>) -> u32 {
        let world = node.get_viewport().and_then(|viewport| viewport.find_object("find_world_3d"));
        world.map_or(0, |world| self.worlds.get_or_assign_index(&world))
    }
}
