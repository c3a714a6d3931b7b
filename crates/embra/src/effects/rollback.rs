//! What a restore preserves beyond the snapshot: the instances and owners that snapshots leave out, the
//! handles of keyed plays, and the knowledge of which events the game has received.

use super::Effects;
use super::scopes::ScopeEnding;
use crate::error::Outcome;
use crate::event::{EndReason, Event, SignalEvent};
use crate::event_history::Moment;
use crate::handle_table::{create_stable_handle, get_handle_bits, is_stable_handle};
use crate::handles::{Handle, Owner};
use crate::ids::{CueId, mix_hashes};
use crate::instance::{
    Attachment, DEFAULT_FADE_SECONDS, DirtyFlags, Instance, InstanceFlags, InstanceStore,
};
use crate::owners::OwnerStore;
use crate::update_groups::{DEFAULT_GROUP_INDEX, GroupKind};

/// A resimulation has caught up when it is this close to its end, which allows for rounding.
pub(super) const RESIMULATION_TOLERANCE_SECONDS: f64 = 1e-4;

/// Keeps the hashes of keys, of unsaved handles and of journaled plays apart.
#[derive(Clone, Copy)]
enum HashDomain {
    Key = 1,
    UnsavedHandle,
    UnsavedPlay,
}

/// Returns the fingerprint in the journal of a play with a key, whose handle is `handle`.
fn get_key_fingerprint(handle: Handle) -> u64 {
    mix_hashes(get_handle_bits(handle), HashDomain::UnsavedPlay as u64)
}

/// Returns the fingerprint in the journal of a play of a cue without a key.
fn get_cue_fingerprint(cue_id: CueId) -> u64 {
    mix_hashes(cue_id.0.into(), HashDomain::UnsavedPlay as u64)
}

/// The result of giving a new instance a stable handle.
pub(super) enum StableAssignment {
    /// The instance now has this handle.
    Assigned(Handle),
    /// The play has been made before, and had this handle. The new instance has been removed.
    Duplicate(Handle),
}

impl Effects {
    /// Like [`add_group`](Self::add_group), for a group that snapshots leave out, such as that of the UI. Its
    /// instances keep playing through a [`restore`](Self::restore), are not stepped again by a resimulation,
    /// and can run on the GPU.
    pub fn add_group_outside_snapshots(&mut self, name: &str, order: i32) -> Outcome {
        self.run_command(|fx| {
            fx.groups.set_order(fx.names.intern(name), order, GroupKind::Unsaved, &fx.names)?;
            fx.gpu.enable_for_unsaved_groups();
            Ok(())
        })
    }

    /// Like [`add_owner`](Self::add_owner), for an owner that a [`restore`](Self::restore) neither removes nor
    /// moves, such as a widget of the UI.
    pub fn add_owner_outside_snapshots(&mut self, sockets: &[&str]) -> Owner {
        let owner = create_stable_handle(self.create_unsaved_hash());
        self.owners.insert_unsaved(owner);
        self.add_sockets(owner, sockets);
        owner
    }

    /// Returns whether updates are repeating time that a [`restore`](Self::restore) has undone.
    pub fn is_resimulating(&self) -> bool {
        self.history.is_resimulating()
    }

    /// Returns whether the game has received the event at `index` in [`events`](Self::events) before, in time
    /// that a rollback has undone.
    pub fn is_repeated_event(&self, index: usize) -> bool {
        self.history.is_repeat(index)
    }

    /// Returns the [`events`](Self::events) that are not [repeats](Self::is_repeated_event). A game with
    /// rollback plays its sounds from these. Any state that it rolls back must follow all events instead.
    pub fn iter_new_events(&self) -> impl Iterator<Item = &Event> {
        let events = self.events().iter().enumerate();
        events.filter(|&(index, _)| !self.is_repeated_event(index)).map(|(_, event)| event)
    }

    /// Returns the frame number and the unscaled time, both of which a restore sets back.
    pub(super) fn get_moment(&self) -> Moment {
        Moment { frame_number: self.frame.number, time: self.groups.get_time(DEFAULT_GROUP_INDEX) }
    }

    /// Stops publishing events, and marks the repeats among those that were published.
    pub(super) fn end_publishing(&mut self) {
        self.events.end_publishing();
        if self.gpu.has_taken_snapshot() {
            self.history.examine_events(&self.events, self.get_moment());
        }
    }

    pub(super) fn create_unsaved_hash(&mut self) -> u64 {
        self.unsaved_handle_count += 1;
        mix_hashes(self.unsaved_handle_count, HashDomain::UnsavedHandle as u64)
    }

    /// Gives the instance that is staged at `handle`, and has a `key` or is in an unsaved group, its stable handle.
    pub(super) fn assign_stable_handle(
        &mut self,
        handle: Handle,
        key: Option<u64>,
    ) -> StableAssignment {
        let instance = &mut self.instances[handle];
        let is_unsaved = !self.groups.is_saved(instance.group_index);
        instance.flags.set(InstanceFlags::UNSAVED, is_unsaved);
        let cue_id = instance.cue.as_ref().map(|cue| cue.id);
        let hash = match key {
            Some(key) => mix_hashes(key, HashDomain::Key as u64),
            None => self.create_unsaved_hash(),
        };
        let stable_handle = create_stable_handle(hash);
        let fingerprint =
            key.map(|_| get_key_fingerprint(stable_handle)).or(cue_id.map(get_cue_fingerprint));
        let is_repeat = is_unsaved
            && fingerprint.is_some_and(|fingerprint| self.record_unsaved_play(fingerprint));
        // A rollback has ended the existing instance, or is about to.
        let is_undone = |existing: &Instance| existing.flags.contains(InstanceFlags::UNDONE);
        if !is_repeat && self.instances.get(stable_handle).is_some_and(is_undone) {
            self.discard_instance(stable_handle);
        }
        if is_repeat || self.instances.contains(stable_handle) {
            self.instances.remove(handle);
            return StableAssignment::Duplicate(stable_handle);
        }
        self.instances.commit_stable(stable_handle);
        StableAssignment::Assigned(stable_handle)
    }

    /// Records a play in an unsaved group. Returns whether a resimulation is repeating a play that the rollback
    /// did not undo.
    fn record_unsaved_play(&mut self, fingerprint: u64) -> bool {
        if !self.gpu.has_taken_snapshot() {
            return false;
        }
        let mut moment = self.get_moment();
        // A command between two updates belongs to the second.
        moment.frame_number += u64::from(!self.frame.is_updating);
        self.history.record(fingerprint, moment) && self.is_resimulating()
    }

    /// Separates the unsaved instances from the owners that `saved_owners` lack, since a restore frees their
    /// handles for other owners. A resimulation can play those instances again.
    pub(super) fn release_undone_owners(&mut self, saved_owners: &OwnerStore) {
        let is_undone = |attachment: &Attachment| {
            !is_stable_handle(attachment.owner) && !saved_owners.contains(attachment.owner)
        };
        let has_undone_owner = |_: &Self, instance: &Instance| {
            let sources = instance.bindings.iter().map(|binding| &binding.source);
            instance.is_unsaved() && instance.attachment.iter().chain(sources).any(is_undone)
        };
        self.for_each_instance(has_undone_owner, |fx, handle| {
            let instance = &mut fx.instances[handle];
            let is_attached = instance.attachment.as_ref().is_some_and(is_undone);
            let has_lost_beam = instance.remove_bindings_if(is_undone);
            if !is_attached && !has_lost_beam {
                return;
            }
            instance.flags.insert(InstanceFlags::UNDONE);
            instance.scope = None;
            if !fx.history.forget_last(get_key_fingerprint(handle))
                && let Some(cue) = &instance.cue
            {
                fx.history.forget_last(get_cue_fingerprint(cue.id));
            }
            if is_attached { fx.orphan_instance(handle) } else { fx.end_beam(handle) }
        });
    }

    /// Removes an instance without raising any event.
    pub(super) fn discard_instance(&mut self, handle: Handle) {
        let flags = &mut self.instances[handle].flags;
        flags.insert(InstanceFlags::ANONYMOUS);
        flags.remove(InstanceFlags::SIGNAL_OPEN);
        self.destroy_instance(handle, EndReason::Released);
    }

    /// Moves each keyed instance that `saved_instances` lack to the group of mispredicted instances. There it
    /// waits, with its particles, for the resimulation to play its key again.
    pub(super) fn set_aside_keyed_instances(&mut self, saved_instances: &InstanceStore) {
        let group_index = self.groups.find_or_add_internal_group(GroupKind::Mispredicted);
        let mut handles = std::mem::take(&mut self.scratch.members);
        let keyed = self.instances.iter_stable().filter(|(_, instance)| !instance.is_unsaved());
        handles.extend(keyed.map(|(handle, _)| handle));
        handles
            .retain(|&handle| saved_instances.get(handle).is_none_or(|saved| saved.is_unsaved()));
        for &handle in &handles {
            let instance = &mut self.instances[handle];
            let is_hidden = self.owners.is_owner_hidden(instance);
            instance
                .flags
                .insert(InstanceFlags::UNSAVED | InstanceFlags::UNDONE | InstanceFlags::ORPHANED);
            instance.flags.remove(InstanceFlags::HAS_TIMELINE);
            instance.flags |=
                if is_hidden { InstanceFlags::HIDDEN } else { InstanceFlags::empty() };
            instance.scope = None;
            instance.parent = None;
            instance.replication_id = None;
            instance.bindings.clear();
            instance.skipped_until = f64::INFINITY;
            self.detach_instance(handle);
            self.force_resume(handle);
            self.queue_group_move(handle, group_index);
        }
        self.buckets.apply_moves(&mut self.scratch.moves, &mut self.instances);
        handles.clear();
        self.scratch.members = handles;
    }

    /// Begins to track the sustained signals that the game considers to be playing, unless they are tracked.
    pub(super) fn begin_tracking_signals(&mut self) {
        if self.history.announced_signals.is_none() {
            // The game has not received the stops that commands have caused since the last update.
            let events = self
                .iter_signals(InstanceFlags::empty())
                .chain(self.events.iter_deferred_signal_stops().cloned());
            self.history.announced_signals = Some(events.map(|event| (event.id, event)).collect());
        }
    }

    /// Ends the resimulation if it has caught up.
    pub(super) fn poll_resimulation_end(&mut self) {
        let time = self.get_moment().time + RESIMULATION_TOLERANCE_SECONDS;
        if self.history.get_resimulation_end_time().is_some_and(|end_time| time >= end_time) {
            self.history.end_resimulation();
            self.reconcile_signals();
            self.for_each_instance(
                |_, instance| instance.is_unsaved(),
                Self::reconcile_unsaved_instance,
            );
        }
    }

    /// Raises the events that make the game's sustained signals match the manager's.
    fn reconcile_signals(&mut self) {
        let Some(announced) = &self.history.announced_signals else { return };
        let is_open = |instance: &Instance| instance.flags.contains(InstanceFlags::SIGNAL_OPEN);
        for (handle, instance) in self.instances.iter().filter(|(_, instance)| is_open(instance)) {
            if !announced.contains_key(&instance.play_id)
                && let Some(event) = self.create_signal_event(handle, instance)
            {
                self.events.push(Event::SignalStarted(event));
            }
        }
        let is_playing = |event: &&SignalEvent| {
            self.instances
                .get(event.handle)
                .is_some_and(|instance| is_open(instance) && instance.play_id == event.id)
        };
        for event in announced.values().filter(|event| !is_playing(event)) {
            if !self.events.iter_deferred_signal_stops().any(|stop| stop.id == event.id) {
                self.events.push(Event::SignalStopped(event.clone()));
            }
        }
    }

    /// Fades an instance whose play was not repeated, or rejoins an unsaved instance to its scope.
    fn reconcile_unsaved_instance(&mut self, handle: Handle) {
        let instance = &mut self.instances[handle];
        if self.groups.is_mispredicted(instance.group_index) {
            return self.begin_stop(handle, EndReason::Mispredicted, DEFAULT_FADE_SECONDS, None);
        }
        let Some(scope) = instance.scope else { return };
        match self.scopes.get(scope) {
            Ok(state) if state.get_members().contains(&handle) => {}
            Ok(_) => self.scopes.add_member(scope, handle, &self.instances),
            Err(_) => {
                instance.scope = None;
                self.mark_dirty(handle, DirtyFlags::PAUSE);
                self.release_member(handle, ScopeEnding::Canceled);
            }
        }
    }
}
