//! Saves and restores the state of the manager, for rollback.

use std::sync::Arc;

use embra_sim::ForceField;
use slotmap::SlotMap;

use super::Effects;
use super::rollback::RESIMULATION_TOLERANCE_SECONDS;
use crate::buckets::{BucketSet, SimulationBucket};
use crate::budgets::Budgets;
use crate::error::{Error, Outcome};
use crate::event_history::{MAX_ROLLBACK_SECONDS, Moment};
use crate::event_queue::{EventList, EventQueue};
use crate::frame::FrameState;
use crate::handles::{FieldId, Handle, Owner};
use crate::instance::{DirtyFlags, Instance, InstanceStore, Lifecycle};
use crate::lights::LightList;
use crate::owners::{OwnerStore, UnsavedOwner};
use crate::registry::RegistrySnapshot;
use crate::replication::ReplicationTable;
use crate::scopes::ScopeStore;
use crate::tags::TagStore;
use crate::update_groups::UpdateGroups;

/// Defines `SavedStores` from one list of the manager's fields that are copied whole.
macro_rules! define_saved_stores {
    ($($field:ident: $type:ty,)+) => {
        #[derive(Clone)]
        struct SavedStores {
            $($field: $type,)+
        }

        impl SavedStores {
            fn new(fx: &Effects) -> Self {
                Self { $($field: fx.$field.clone(),)+ }
            }

            fn copy_from(&mut self, fx: &Effects) {
                $(self.$field.clone_from(&fx.$field);)+
            }

            fn copy_to(&self, fx: &mut Effects) {
                $(fx.$field.clone_from(&self.$field);)+
            }
        }
    };
}

define_saved_stores! {
    instances: InstanceStore,
    owners: OwnerStore,
    scopes: ScopeStore,
    tags: TagStore,
    buckets: BucketSet,
    force_fields: SlotMap<FieldId, ForceField>,
    replication: ReplicationTable,
    events: EventQueue,
    lights: LightList,
    frame: FrameState,
}

/// A copy of every instance, particle, owner and scope of a manager. It cannot be serialized.
#[derive(Clone)]
pub struct Snapshot {
    manager_identity: Arc<()>,
    moment: Moment,
    groups: UpdateGroups,
    registry: RegistrySnapshot,
    budgets: Budgets,
    stores: SavedStores,
}

/// What snapshots leave out, while a restore replaces the stores. Empty otherwise.
#[derive(Default)]
pub(super) struct UnsavedState {
    instances: Vec<(Handle, Instance)>,
    buckets: Vec<SimulationBucket>,
    owners: Vec<UnsavedOwner>,
    removed_owners: Vec<Owner>,
    events: EventList,
}

impl Effects {
    /// Copies the state of the manager, between two updates. GPU particles cannot be copied, so from the
    /// first snapshot on, all emitters run on the CPU, except in a group that snapshots
    /// [leave out](Self::add_group_outside_snapshots). Restoring that first snapshot restarts the instances that
    /// were on the GPU, at their saved age.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        self.begin_snapshot()?;
        Ok(Snapshot {
            manager_identity: self.identity.clone(),
            moment: self.get_moment(),
            groups: self.groups.clone(),
            registry: self.registry.create_snapshot(),
            budgets: self.budgets.clone(),
            stores: SavedStores::new(self),
        })
    }

    /// Like [`snapshot`](Self::snapshot), but reuses the allocations of `snapshot`, which is much faster.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) -> Result<(), Error> {
        self.begin_snapshot()?;
        self.registry.write_snapshot(&mut snapshot.registry);
        snapshot.manager_identity.clone_from(&self.identity);
        snapshot.moment = self.get_moment();
        snapshot.groups.clone_from(&self.groups);
        snapshot.budgets.clone_from(&self.budgets);
        snapshot.stores.copy_from(self);
        Ok(())
    }

    fn begin_snapshot(&self) -> Result<(), Error> {
        self.frame.check_between_updates()?;
        self.gpu.disable_for_snapshots();
        Ok(())
    }

    /// Restores a `snapshot` of this manager. The same calls then give the same handles, events and particles
    /// as before, so discard the handles that were created after the snapshot without a [key](crate::Play::key).
    /// [`settings`](Self::settings) and the loaded effects are not restored: instances of a reloaded effect continue
    /// in its new version.
    ///
    /// A restore that undoes at most 1 s is a rollback, and the updates that repeat that time are its
    /// [resimulation](Self::is_resimulating).
    pub fn restore(&mut self, snapshot: &Snapshot) -> Outcome {
        self.run_command(|fx| {
            fx.frame.check_between_updates()?;
            if !Arc::ptr_eq(&fx.identity, &snapshot.manager_identity) {
                return Err(Error::ForeignSnapshot);
            }
            let present_time =
                fx.history.get_resimulation_end_time().unwrap_or(fx.get_moment().time);
            let undone_seconds = present_time - snapshot.moment.time;
            let is_rollback = (0.0..=MAX_ROLLBACK_SECONDS + RESIMULATION_TOLERANCE_SECONDS)
                .contains(&undone_seconds);
            fx.begin_tracking_signals();
            if is_rollback {
                fx.set_aside_keyed_instances(&snapshot.stores.instances);
            } else {
                fx.history.forget_occurrences();
            }
            fx.replace_stores(snapshot)?;
            let end_time = if is_rollback { present_time } else { snapshot.moment.time };
            fx.history.roll_back(snapshot.moment, end_time, fx.events.get_published().len());
            fx.poll_resimulation_end();
            Ok(())
        })
    }

    /// Copies the stores of `snapshot`, around the state that snapshots leave out.
    fn replace_stores(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.release_undone_owners(&snapshot.stores.owners);
        self.registry.restore(&snapshot.registry)?;
        let previous_origin = self.buckets.get_origin();
        let mut unsaved = std::mem::take(&mut self.scratch.unsaved);
        unsaved.instances.extend(self.instances.extract_unsaved());
        self.buckets.extract_unsaved(&mut unsaved.buckets);
        self.owners.extract_unsaved(&mut unsaved.owners);
        self.events.extract_unsaved(&mut unsaved.events);

        self.budgets.restore(&snapshot.budgets, snapshot.registry.get_effect_count());
        self.groups.restore(&snapshot.groups);
        snapshot.stores.copy_to(self);
        for (_, outdated) in self.instances.extract_unsaved() {
            self.registry.remove_instance(outdated.effect_index);
        }
        self.dispatch_file_requests();
        self.restart_outdated_instances(&snapshot.registry);

        let origin_shift = (self.buckets.get_origin() - previous_origin).as_vec3();
        self.reinsert_unsaved(&mut unsaved, origin_shift);
        self.scratch.unsaved = unsaved;
        Ok(())
    }

    /// Empties `unsaved` into the restored stores, whose origin is `origin_shift` from the previous one.
    fn reinsert_unsaved(&mut self, unsaved: &mut UnsavedState, origin_shift: glam::Vec3) {
        self.events.reinsert_unsaved(&mut unsaved.events);
        self.owners.reinsert_unsaved(
            &mut unsaved.owners,
            -origin_shift,
            &mut unsaved.removed_owners,
        );
        for (handle, mut instance) in unsaved.instances.drain(..) {
            // A later snapshot can have the play that an earlier rollback undid.
            if self.instances.contains(handle) {
                let bucket = unsaved
                    .buckets
                    .iter_mut()
                    .find(|bucket| bucket.get_handles().contains(&handle));
                bucket
                    .zip(instance.get_slot())
                    .into_iter()
                    .for_each(|(bucket, slot)| bucket.kill(slot.id));
                continue;
            }
            instance.translate(-origin_shift);
            self.registry.add_instance(instance.effect_index);
            if let Some(id) = instance.replication_id {
                self.replication.set_handle(id, handle);
            }
            self.instances.insert_unsaved(handle, instance);
            self.owners.relink(handle, &mut self.instances);
            self.mark_dirty(handle, DirtyFlags::POSE | DirtyFlags::PAUSE | DirtyFlags::TINT);
        }
        self.buckets.reinsert_unsaved(&mut unsaved.buckets, origin_shift, &mut self.instances);
        let mut handles = std::mem::take(&mut self.scratch.members);
        self.owners.collect_attached_to_unsaved(&mut self.instances, &mut handles);
        handles
            .drain(..)
            .for_each(|handle| self.mark_dirty(handle, DirtyFlags::POSE | DirtyFlags::PAUSE));
        self.scratch.members = handles;
        for owner in unsaved.removed_owners.drain(..) {
            self.remove_owner(owner);
        }
    }

    /// Restarts each restored instance whose particles were on the GPU, or whose effect has another version
    /// than in `saved_registry`.
    fn restart_outdated_instances(&mut self, saved_registry: &RegistrySnapshot) {
        let is_reloaded = |fx: &Self, effect_index: u32| {
            saved_registry.get_version(effect_index) != fx.registry[effect_index].get_version()
        };
        let is_outdated = |fx: &Self, instance: &Instance| match instance.lifecycle {
            Lifecycle::Inactive => false,
            Lifecycle::Running { slot, .. }
                if fx.buckets[slot.bucket_index].simulation.uses_gpu() =>
            {
                true
            }
            _ => is_reloaded(fx, instance.effect_index),
        };
        let has_reloaded_instances = self
            .registry
            .get_indices()
            .any(|index| self.registry[index].get_instance_count() > 0 && is_reloaded(self, index));
        if has_reloaded_instances || self.buckets.iter().any(|bucket| bucket.simulation.uses_gpu())
        {
            self.for_each_instance(is_outdated, Self::restart_at_current_age);
        }
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot")
            .field("instances", &self.stores.instances.len())
            .finish_non_exhaustive()
    }
}
