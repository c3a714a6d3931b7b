//! Carries the owners that snapshots leave out across a restore. Those owners have stable handles.

use embra_kernel::heapsort_by_key;

use glam::Vec3;

use super::{OwnerDependents, OwnerState, OwnerStore, PosedSkin};
use crate::handles::{Handle, Owner};
use crate::instance::InstanceStore;

/// An owner that has been taken out of the store for the duration of a restore.
pub(crate) struct UnsavedOwner {
    owner: Owner,
    state: OwnerState,
    skin: Option<PosedSkin>,
}

impl OwnerStore {
    /// Adds an owner that snapshots leave out, under the stable handle `owner`.
    pub(crate) fn insert_unsaved(&mut self, owner: Owner) {
        self.owners.insert_stable(owner, OwnerState::new());
    }

    /// Appends to `handles` the active instances of the owners that snapshots leave out.
    pub(crate) fn collect_attached_to_unsaved(
        &self,
        instances: &mut InstanceStore,
        handles: &mut Vec<Handle>,
    ) {
        self.owners
            .iter_stable()
            .for_each(|(owner, _)| self.collect_attached(owner, instances, handles));
    }

    /// Moves the owners that snapshots leave out into `unsaved`.
    pub(crate) fn extract_unsaved(&mut self, unsaved: &mut Vec<UnsavedOwner>) {
        for (owner, state) in self.owners.extract_stable(|_| true) {
            unsaved.push(UnsavedOwner { owner, state, skin: self.skins.remove(&owner) });
        }
    }

    /// Puts `unsaved` back into a restored store, moved by `translation` and with the dependents that the
    /// snapshot has for each. Appends to `removed` the owners that the snapshot has, and that the game has removed since.
    pub(crate) fn reinsert_unsaved(
        &mut self,
        unsaved: &mut Vec<UnsavedOwner>,
        translation: Vec3,
        removed: &mut Vec<Owner>,
    ) {
        heapsort_by_key(unsaved, |entry| entry.owner);
        let saved_owners = self.owners.iter_stable().map(|(owner, _)| owner);
        let is_removed =
            |owner: &Owner| unsaved.binary_search_by_key(owner, |entry| entry.owner).is_err();
        removed.extend(saved_owners.filter(is_removed));
        for UnsavedOwner { owner, mut state, skin } in unsaved.drain(..) {
            let saved = self.owners.remove(owner);
            if let Some(network_id) = saved.as_ref().and_then(|saved| saved.network_id) {
                self.by_network_id.remove(&network_id);
            }
            state.dependents =
                saved.map_or_else(OwnerDependents::default, |saved| saved.dependents);
            state.has_moved_sockets = false;
            state.pose.iter_mut().for_each(|pose| pose.position += translation);
            let network_id = state.network_id.take();
            self.owners.insert_stable(owner, state);
            self.index_sockets(owner);
            self.skins.extend(skin.map(|skin| (owner, skin)));
            if let Some(network_id) = network_id {
                let _ = self.set_network_id(owner, network_id);
            }
        }
    }
}
