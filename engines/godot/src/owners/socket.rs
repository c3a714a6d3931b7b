//! Finds a socket by name, and reads its pose.

use embra::Pose;
use embra::asset::{Diagnostic, is_same_name};
use godot::prelude::*;

use super::anchor::Anchor;
use super::skeleton::{BoneTracker, list_bone_names, list_subtree};
use crate::convert::{CanvasSpace, to_pose};

pub(super) enum SocketSource {
    Node(Anchor),
    Bone(BoneTracker),
}

impl SocketSource {
    /// Returns the descendant of `root`, or the bone, that has `name` in any letter case. The nearest is chosen.
    pub(super) fn find(root: &Gd<Node>, name: &str) -> Result<Self, Diagnostic> {
        let mut known_names = Vec::new();
        for node in list_subtree(root) {
            let node_name = node.get_name().to_string();
            if is_same_name(&node_name, name) {
                return Ok(Self::Node(Anchor::find(&node)));
            }
            let bone_names = list_bone_names(&node);
            if let Some(index) =
                bone_names.iter().position(|bone_name| is_same_name(bone_name, name))
            {
                return Ok(Self::Bone(BoneTracker::new(node.cast(), vec![index as i32])));
            }
            known_names.push(node_name);
            known_names.extend(bone_names);
        }
        Err(Diagnostic::unknown("socket", name, known_names.iter().map(String::as_str)))
    }

    pub(super) fn is_in_tree(&self) -> bool {
        match self {
            Self::Node(anchor) => anchor.is_in_tree(),
            Self::Bone(tracker) => tracker.is_in_tree(),
        }
    }

    pub(super) fn get_pose(&mut self, space: CanvasSpace) -> Pose {
        match self {
            Self::Node(anchor) => anchor.get_pose(space),
            Self::Bone(tracker) => {
                let mut pose = Pose::IDENTITY;
                tracker.for_each_transform(|transform| pose = to_pose(transform));
                pose
            }
        }
    }
}
