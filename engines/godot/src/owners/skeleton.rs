//! Reads the final poses of a skeleton's bones.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;

use crate::connection::Connection;
use crate::dynamic::DynamicObject;

/// Modifiers such as IK apply only while this signal is emitted. Godot then restores the poses.
const UPDATE_SIGNAL: &str = "skeleton_updated";

/// Tracks some bones of a `Skeleton3D`.
pub(super) struct BoneTracker {
    skeleton: Gd<Node3D>,
    /// In the skeleton's space.
    poses: Rc<RefCell<Vec<Transform3D>>>,
    _connection: Connection,
}

impl BoneTracker {
    pub(super) fn new(skeleton: Gd<Node3D>, bone_indices: Vec<i32>) -> Self {
        let poses = Rc::new(RefCell::new(Vec::new()));
        let shared_poses = poses.clone();
        let mut source = skeleton.to_object();
        let method = StringName::from("get_bone_global_pose");
        let mut read_poses = move || {
            let bone_count: i32 = source.invoke("get_bone_count", &[]);
            let read_pose = |&index: &i32| match index < bone_count {
                true => source.call(&method, vslice![index]).to(),
                false => Transform3D::IDENTITY,
            };
            let mut poses = shared_poses.borrow_mut();
            poses.clear();
            poses.extend(bone_indices.iter().map(read_pose));
        };
        read_poses();
        let connection =
            Connection::new(skeleton.to_object(), UPDATE_SIGNAL, move |_| read_poses());
        Self { skeleton, poses, _connection: connection }
    }

    pub(super) fn is_in_tree(&self) -> bool {
        self.skeleton.is_instance_valid() && self.skeleton.is_inside_tree()
    }

    /// Calls `visit` with the global transform of each tracked bone.
    pub(super) fn for_each_transform(&mut self, mut visit: impl FnMut(Transform3D)) {
        let skeleton_transform = self.skeleton.get_global_transform_interpolated();
        self.poses.borrow().iter().for_each(|&pose| visit(skeleton_transform * pose));
    }
}

/// Returns `root` and its descendants, nearest first.
pub(super) fn list_subtree(root: &Gd<Node>) -> Vec<Gd<Node>> {
    let mut nodes = vec![root.clone()];
    let mut index = 0;
    while let Some(children) = nodes.get(index).map(|node| node.get_children()) {
        nodes.extend(children.iter_shared());
        index += 1;
    }
    nodes
}

/// Returns the names of the bones of `node`, which are none unless it is a `Skeleton3D`.
pub(super) fn list_bone_names(node: &Gd<Node>) -> Vec<String> {
    let bone_count: i32 =
        if node.is_class("Skeleton3D") { node.invoke("get_bone_count", &[]) } else { 0 };
    (0..bone_count).map(|index| node.invoke("get_bone_name", vslice![index])).collect()
}
