//! Copies the transforms of the host's objects to their owners.

use embra::Owner;
use wasm_bindgen::prelude::*;

use crate::runtime::Runtime;
use crate::values::{key_from_bits, key_to_bits, pose_from_matrix};

/// A rejected transform raises an error event, and the owner keeps its last one.
#[wasm_bindgen]
impl Runtime {
    /// Adds an owner at `matrix`, which gains any socket that a play names.
    pub fn add_owner(&mut self, matrix: &[f32]) -> u64 {
        let owner = self.fx.add_open_owner();
        self.fx.teleport_owner(owner, pose_from_matrix(matrix));
        key_to_bits(owner)
    }

    /// Removes `owner`, which ends its instances and casts.
    pub fn remove_owner(&mut self, owner: u64) {
        self.fx.remove_owner(key_from_bits(owner));
    }

    /// Sets the transform and the visibility of `owner`. Returns its number of sockets.
    pub fn update_owner(&mut self, owner: u64, matrix: &[f32], is_visible: bool) -> usize {
        let owner: Owner = key_from_bits(owner);
        self.fx.move_owner(owner, pose_from_matrix(matrix));
        self.fx.set_owner_visible(owner, is_visible);
        self.fx.sockets(owner).len()
    }

    /// Returns the name of the socket at `index`.
    pub fn get_socket_name(&self, owner: u64, index: usize) -> Option<String> {
        self.fx.sockets(key_from_bits(owner)).nth(index).map(String::from)
    }

    /// Moves the socket `name`. Both matrices are in world space.
    pub fn set_socket(&mut self, owner: u64, name: &str, owner_matrix: &[f32], matrix: &[f32]) {
        let pose = pose_from_matrix(owner_matrix).inverse_transform_pose(&pose_from_matrix(matrix));
        self.fx.set_socket(key_from_bits(owner), name, pose);
    }

    /// Makes cues at the socket `name` play at the root of `owner`.
    pub fn mark_socket_missing(&mut self, owner: u64, name: &str) {
        self.fx.mark_socket_missing(key_from_bits(owner), name);
    }
}
