//! Retains the last poses of removed owners, so that the cues of a killing blow still have a position.

use std::sync::Arc;

use embra_sim::Pose;
use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::{OwnerStore, Socket};
use crate::handles::{Owner, Scope};
use crate::ids::{CueId, Label};
use crate::instance::Attachment;

/// A removed owner is retained for at least this long, and for as long as an open scope refers to it.
const RETENTION_SECONDS: f64 = 1.0;

#[derive(Clone)]
pub(super) struct RemovedOwner {
    pub(super) pose: Option<Pose>,
    pub(super) mask: u32,
    pub(super) surface: Option<Label>,
    pub(super) network_id: Option<u64>,
    pub(super) override_sets: Option<Arc<[CueId]>>,
    pub(super) sockets: Vec<Socket>,
    /// The scopes that the owner is the caster or the target of.
    pub(super) scopes: Vec<Scope>,
    pub(super) removal_time: f64,
}

#[derive(Default, educe::Educe)]
#[educe(Clone)]
pub(super) struct RemovedOwners {
    pub(super) owners: IndexMap<Owner, RemovedOwner, FixedState>,
    next_sweep_time: f64,
}

impl OwnerStore {
    /// Returns the world pose of `attachment`, or its last pose if the owner has been removed and is retained.
    /// A socket that a removed owner lacks is at the owner's own pose.
    #[inline]
    pub(crate) fn get_last_pose(&self, attachment: Attachment) -> Option<Pose> {
        if self.contains(attachment.owner) {
            return self.get_attachment_pose(attachment);
        }
        let removed = self.removed.owners.get(&attachment.owner)?;
        let socket = removed.sockets.iter().find(|socket| Some(socket.name) == attachment.socket);
        let pose = removed.pose?;
        Some(
            socket.and_then(|socket| socket.pose).map_or(pose, |local| pose.transform_pose(&local)),
        )
    }

    /// Returns the network id of `owner`, which can have been removed.
    pub(crate) fn get_last_network_id(&self, owner: Owner) -> Option<u64> {
        self.get_network_id(owner).or_else(|| self.removed.owners.get(&owner)?.network_id)
    }

    /// Frees the removed owners that are no longer needed at `time`. `is_open` tests a scope.
    pub(crate) fn sweep_removed(&mut self, time: f64, is_open: impl Fn(Scope) -> bool) {
        if time < self.removed.next_sweep_time {
            return;
        }
        self.removed.next_sweep_time = time + RETENTION_SECONDS;
        self.removed.owners.retain(|_, removed| {
            let is_needed = time - removed.removal_time < RETENTION_SECONDS
                || removed.scopes.iter().any(|&scope| is_open(scope));
            if !is_needed {
                self.socket_pool.recycle(&mut removed.sockets);
                self.scope_pool.recycle(&mut removed.scopes);
            }
            is_needed
        });
    }
}
