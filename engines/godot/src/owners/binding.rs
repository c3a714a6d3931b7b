//! Copies the state of one node, and the poses of its sockets, to its owner.

use embra::asset::{Diagnostic, is_same_name};
use embra::{Effects, Owner, Pose};
use godot::prelude::*;

use super::anchor::Anchor;
use super::skins::{SkinBinding, SkinCache};
use super::socket::SocketSource;
use crate::convert::CanvasSpace;
use crate::dynamic::DynamicObject;
use crate::mask::Destination;
use crate::scene::spaces::Spaces;

/// A socket or a skeleton that is missing is searched for once in this many frames.
const SEARCH_PERIOD_FRAME_COUNT: u32 = 30;

struct Socket {
    name: String,
    source: Option<SocketSource>,
}

#[derive(Default)]
enum SkinState {
    #[default]
    Unused,
    Missing,
    Invalid,
    Bound(SkinBinding),
}

pub(super) struct OwnerBinding {
    pub(super) node: Gd<Node>,
    pub(super) owner: Owner,
    pub(super) destination: Destination,
    /// The number of updates since the owner was added.
    pub(super) frame_count: u32,
    anchor: Anchor,
    /// Whether the node has render layers of its own.
    is_visual_instance: bool,
    sockets: Vec<Socket>,
    skin: SkinState,
    /// The pose that was last written, or `None` if the next is a teleport.
    pose: Option<Pose>,
    is_paused: bool,
}

impl OwnerBinding {
    /// Adds an owner for `node`, which is inside the tree.
    pub(super) fn new(effects: &mut Effects, spaces: &mut Spaces, node: Gd<Node>) -> Self {
        let anchor = Anchor::find(&node);
        let destination = match anchor.is_canvas() {
            true => Destination::Canvas { target_id: spaces.canvas_targets.add_target(&node) },
            false => Destination::World { world_index: spaces.get_world_index(&node), layers: 1 },
        };
        let mut binding = Self {
            owner: effects.add_open_owner(),
            destination,
            frame_count: 0,
            anchor,
            is_visual_instance: node.is_class("VisualInstance3D"),
            sockets: Vec::new(),
            skin: SkinState::Unused,
            pose: None,
            is_paused: false,
            node,
        };
        binding.sync_pose(effects, spaces.canvas_space);
        // A node is often moved right after it is added.
        binding.mark_teleport();
        binding
    }

    pub(super) fn is_in_tree(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }

    /// Follows a node that has entered the tree again, possibly in another world or on another canvas.
    pub(super) fn rebind_node(&mut self, spaces: &mut Spaces) {
        self.anchor = Anchor::find(&self.node);
        match &mut self.destination {
            Destination::World { world_index, .. } => {
                *world_index = spaces.get_world_index(&self.node)
            }
            Destination::Canvas { target_id } => {
                spaces.canvas_targets.move_target(*target_id, &self.node)
            }
        }
    }

    pub(super) fn set_layers(&mut self, new_layers: u32) {
        if let Destination::World { layers, .. } = &mut self.destination {
            *layers = new_layers;
        }
    }

    fn for_each_anchor(&mut self, mut visit: impl FnMut(&mut Anchor)) {
        visit(&mut self.anchor);
        for socket in &mut self.sockets {
            if let Some(SocketSource::Node(anchor)) = &mut socket.source {
                visit(anchor);
            }
        }
    }

    pub(super) fn mark_teleport(&mut self) {
        self.pose = None;
        self.for_each_anchor(Anchor::reset_interpolation);
    }

    pub(super) fn begin_physics_tick(&mut self) {
        if self.destination.is_canvas() && self.pose.is_some() {
            self.for_each_anchor(Anchor::begin_physics_tick);
        }
    }

    pub(super) fn request_skin(&mut self, cache: &mut SkinCache) {
        if matches!(self.skin, SkinState::Unused | SkinState::Missing) {
            self.skin = match SkinBinding::find(&self.node, cache) {
                None => SkinState::Missing,
                Some(Ok(skin)) => SkinState::Bound(skin),
                Some(Err(error)) => {
                    godot_error!("Embra: the skin of {} is invalid: {error}", self.node.get_path());
                    SkinState::Invalid
                }
            };
        }
    }

    /// Finds the socket `name` now, unless it is already tracked.
    pub(super) fn add_socket(
        &mut self,
        effects: &mut Effects,
        space: CanvasSpace,
        name: &str,
    ) -> Result<(), Diagnostic> {
        if !self
            .sockets
            .iter()
            .any(|socket| socket.source.is_some() && is_same_name(&socket.name, name))
        {
            let mut source = SocketSource::find(&self.node, name)?;
            effects.set_socket(
                self.owner,
                name,
                self.anchor.get_pose(space).inverse_transform_pose(&source.get_pose(space)),
            );
            self.sockets.retain(|socket| !is_same_name(&socket.name, name));
            self.sockets.push(Socket { name: name.into(), source: Some(source) });
        }
        Ok(())
    }

    /// Finds the sockets that cues have named since the last call.
    pub(super) fn add_requested_sockets(&mut self, effects: &mut Effects, space: CanvasSpace) {
        if effects.sockets(self.owner).len() == self.sockets.len() {
            return;
        }
        for name in effects.sockets(self.owner).map(String::from).collect::<Vec<_>>() {
            let is_known = self.sockets.iter().any(|socket| is_same_name(&socket.name, &name));
            if !is_known && self.add_socket(effects, space, &name).is_err() {
                effects.mark_socket_missing(self.owner, &name);
                self.sockets.push(Socket { name, source: None });
            }
        }
    }

    /// Puts the sockets that were never found at the root, so that the cues of a node that has gone do not wait.
    pub(super) fn place_unknown_sockets(&self, effects: &mut Effects) {
        for name in effects.sockets(self.owner).map(String::from).collect::<Vec<_>>() {
            if !self
                .sockets
                .iter()
                .any(|socket| socket.source.is_some() && is_same_name(&socket.name, &name))
            {
                effects.set_socket(self.owner, &name, Pose::IDENTITY);
            }
        }
    }

    fn sync_pose(&mut self, effects: &mut Effects, space: CanvasSpace) -> Pose {
        let pose = self.anchor.get_pose(space);
        match self.pose.replace(pose) {
            None => _ = effects.teleport_owner(self.owner, pose),
            Some(previous_pose) if previous_pose != pose => {
                _ = effects.move_owner(self.owner, pose)
            }
            Some(_) => {}
        }
        if self.is_visual_instance {
            self.set_layers(self.node.read("layers"));
        }
        effects.set_owner_mask(self.owner, self.destination.to_mask());
        pose
    }

    /// Copies the state of the node, which is inside the tree, to the owner.
    pub(super) fn sync_with_node(
        &mut self,
        effects: &mut Effects,
        space: CanvasSpace,
        skin_cache: &mut SkinCache,
    ) {
        let pose = self.sync_pose(effects, space);
        effects.set_owner_visible(self.owner, self.anchor.is_visible());
        let is_paused = !self.node.can_process();
        match std::mem::replace(&mut self.is_paused, is_paused) {
            was_paused if was_paused == is_paused => {}
            true => _ = effects.resume_owner(self.owner),
            false => _ = effects.pause_owner(self.owner),
        }

        self.add_requested_sockets(effects, space);
        let is_search_due = self.frame_count.is_multiple_of(SEARCH_PERIOD_FRAME_COUNT);
        for socket in &mut self.sockets {
            socket.source.take_if(|source| !source.is_in_tree());
            if socket.source.is_none() && is_search_due {
                socket.source = SocketSource::find(&self.node, &socket.name).ok();
            }
            if let Some(source) = &mut socket.source {
                effects.set_socket(
                    self.owner,
                    &socket.name,
                    pose.inverse_transform_pose(&source.get_pose(space)),
                );
            }
        }
        match &mut self.skin {
            SkinState::Bound(skin) if skin.is_in_tree() => {
                skin.apply_pose(effects, self.owner, pose)
            }
            SkinState::Bound(_) => self.skin = SkinState::Missing,
            SkinState::Missing if is_search_due => self.request_skin(skin_cache),
            _ => {}
        }
    }
}
