//! The owner of each node that has played something.

use std::collections::VecDeque;

use embra::asset::Diagnostic;
use embra::{Effects, Owner};
use foldhash::HashMap;
use godot::prelude::*;

use super::binding::OwnerBinding;
use super::skins::SkinCache;
use crate::mask::Destination;
use crate::scene::spaces::Spaces;

/// Events can name the node of a removed owner for this many frames, which exceeds a projectile's flight.
const RETENTION_FRAME_COUNT: u64 = 3000;

/// What events need to know of an owner.
struct OwnerRecord {
    node_id: InstanceId,
    is_canvas: bool,
}

struct RemovedOwner {
    owner: Owner,
    frame_number: u64,
}

#[derive(Default)]
pub(crate) struct Owners {
    bindings: HashMap<InstanceId, OwnerBinding>,
    /// Has each bound owner, and each in `removed_owners`.
    records: HashMap<Owner, OwnerRecord>,
    removed_owners: VecDeque<RemovedOwner>,
    skin_cache: SkinCache,
    frame_number: u64,
}

impl Owners {
    /// Returns the owner of `node`, or an error if that is outside the tree.
    pub(crate) fn get_or_add_owner(
        &mut self,
        effects: &mut Effects,
        spaces: &mut Spaces,
        node: &Gd<Node>,
    ) -> Result<Owner, String> {
        if !node.is_inside_tree() {
            return Err(format!("{node} is not inside the scene tree: add it first"));
        }
        let binding = self
            .bindings
            .entry(node.instance_id())
            .or_insert_with(|| OwnerBinding::new(effects, spaces, node.clone()));
        let is_canvas = binding.destination.is_canvas();
        self.records.insert(binding.owner, OwnerRecord { node_id: node.instance_id(), is_canvas });
        Ok(binding.owner)
    }

    fn find_binding(&mut self, owner: Owner) -> Option<&mut OwnerBinding> {
        self.bindings
            .get_mut(&self.records.get(&owner)?.node_id)
            .filter(|binding| binding.owner == owner && binding.is_in_tree())
    }

    /// Returns the node of `owner`, unless that has been freed.
    pub(crate) fn find_node(&self, owner: Owner) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.records.get(&owner)?.node_id).ok()
    }

    pub(crate) fn is_on_canvas(&self, owner: Owner) -> bool {
        self.records.get(&owner).is_some_and(|record| record.is_canvas)
    }

    pub(crate) fn set_layers(&mut self, owner: Owner, layers: u32) {
        if let Some(binding) = self.find_binding(owner) {
            binding.set_layers(layers);
        }
    }

    /// Makes the next update move the owner of the node `id` with no spawns along the path.
    pub(crate) fn mark_teleport(&mut self, id: InstanceId) {
        if let Some(binding) = self.bindings.get_mut(&id) {
            binding.mark_teleport();
        }
    }

    /// Makes `owner` follow its skeleton, for `skin` shapes.
    pub(crate) fn request_skin(&mut self, owner: Owner) {
        if let Some(binding) =
            self.records.get(&owner).and_then(|record| self.bindings.get_mut(&record.node_id))
        {
            binding.request_skin(&mut self.skin_cache);
        }
    }

    /// Finds the socket `name` of `owner`. The socket `""` is the owner itself.
    pub(crate) fn add_socket(
        &mut self,
        effects: &mut Effects,
        spaces: &Spaces,
        owner: Owner,
        name: &str,
    ) -> Result<(), Diagnostic> {
        match self.find_binding(owner).filter(|_| !name.is_empty()) {
            Some(binding) => binding.add_socket(effects, spaces.canvas_space, name),
            None => Ok(()),
        }
    }

    /// Finds the sockets of `owner` that cues have named, while its node still exists.
    pub(crate) fn add_requested_sockets(
        &mut self,
        effects: &mut Effects,
        spaces: &Spaces,
        owner: Owner,
    ) {
        if let Some(binding) = self.find_binding(owner) {
            binding.add_requested_sockets(effects, spaces.canvas_space);
        }
    }

    pub(crate) fn handle_added_node(&mut self, spaces: &mut Spaces, node: &Gd<Node>) {
        if let Some(binding) = self.bindings.get_mut(&node.instance_id()) {
            binding.rebind_node(spaces);
        }
    }

    pub(crate) fn begin_physics_tick(&mut self) {
        self.bindings.values_mut().for_each(OwnerBinding::begin_physics_tick);
    }

    /// Removes the owners for which `is_removed` is true.
    fn remove_owners(
        &mut self,
        effects: &mut Effects,
        spaces: &mut Spaces,
        is_removed: impl Fn(&OwnerBinding) -> bool,
    ) {
        for (_, binding) in self.bindings.extract_if(|_, binding| is_removed(binding)) {
            binding.place_unknown_sockets(effects);
            effects.remove_owner(binding.owner);
            if let Destination::Canvas { target_id } = binding.destination {
                spaces.canvas_targets.release_target(target_id);
            }
            self.removed_owners
                .push_back(RemovedOwner { owner: binding.owner, frame_number: self.frame_number });
        }
    }

    /// Removes the owners of `scene`, which is leaving the tree, and of all nodes that have left.
    pub(crate) fn remove_scene_owners(
        &mut self,
        effects: &mut Effects,
        spaces: &mut Spaces,
        scene: InstanceId,
    ) {
        self.remove_owners(effects, spaces, |binding| {
            !binding.is_in_tree() || binding.node.instance_id() == scene
        });
    }

    /// Removes the owners whose nodes have left the tree. Call this after an update, so that an effect that was played
    /// on a node in its last frame has started.
    pub(crate) fn remove_absent_owners(&mut self, effects: &mut Effects, spaces: &mut Spaces) {
        self.remove_owners(effects, spaces, |binding| !binding.is_in_tree());
        self.frame_number += 1;
        let is_expired = |removed: &mut RemovedOwner| {
            removed.frame_number + RETENTION_FRAME_COUNT < self.frame_number
        };
        while let Some(removed) = self.removed_owners.pop_front_if(is_expired) {
            self.records.remove(&removed.owner);
        }
    }

    /// Copies the state of each node to its owner.
    pub(crate) fn sync_with_scene(&mut self, effects: &mut Effects, spaces: &Spaces) {
        for binding in self.bindings.values_mut().filter(|binding| binding.is_in_tree()) {
            binding.frame_count = binding.frame_count.wrapping_add(1);
            binding.sync_with_node(effects, spaces.canvas_space, &mut self.skin_cache);
        }
    }

    pub(crate) fn count_owners(&self) -> usize {
        self.bindings.len()
    }
}
