//! Follows what an instance depends on besides its owner: its bindings, its parent, its caster and its flight.

use glam::Quat;

use crate::effects::Effects;
use crate::event::EndReason;
use crate::handles::{Handle, Owner};
use crate::instance::{DirtyFlags, InstanceFlags, Lifecycle};
use crate::rules::Facing;

impl Effects {
    /// Follows the bindings, the parent and the flight of a live instance, and reacts to the removal of any of
    /// those or of its `range_caster`. Returns whether the instance is still alive.
    pub(super) fn follow_links(&mut self, handle: Handle, range_caster: Option<Owner>) -> bool {
        if !self.instances[handle].bindings.is_empty() {
            self.evaluate_bindings(handle);
            self.remove_dead_bindings(handle);
        }
        if let Some(parent) = self.instances.get(handle).and_then(|instance| instance.parent) {
            self.follow_parent(handle, parent);
        }
        if range_caster.is_some_and(|caster| !self.owners.contains(caster))
            && self.instances.contains(handle)
        {
            self.remove_distance_limit(handle);
        }
        if self
            .instances
            .get(handle)
            .is_some_and(|instance| instance.lifecycle == Lifecycle::Logical)
        {
            self.poll_logical_instance(handle);
        }
        self.instances.contains(handle)
    }

    /// Moves the projectiles that were launched in this step, and their cues, from the launch pose to the end of
    /// the step.
    pub(super) fn move_launched_instances(&mut self) {
        let mut handles = std::mem::take(&mut self.scratch.launched);
        for handle in handles.drain(..) {
            let Some(instance) = self.instances.get(handle) else { continue };
            match instance.parent {
                Some(parent) => self.follow_parent(handle, parent),
                None if instance.projectile.is_some() && !instance.is_stopping() => {
                    self.advance_projectile(handle)
                }
                None => {}
            }
        }
        self.scratch.launched = handles;
    }

    /// Copies the pose of `parent` to an instance that has no owner, and releases the instance once `parent`
    /// has stopped.
    fn follow_parent(&mut self, handle: Handle, parent: Handle) {
        let mut parent = self.instances.get_mut(parent).ok().filter(|parent| !parent.is_inactive());
        if let Some(parent) =
            parent.as_mut().filter(|parent| parent.dirty.contains(DirtyFlags::POSE))
        {
            self.owners.update_instance_pose(parent);
        }
        let has_stopped = parent.as_ref().is_none_or(|parent| parent.is_stopping());
        let parent_pose = parent.map(|parent| parent.world_pose);
        let instance = &mut self.instances[handle];
        if let Some(pose) = parent_pose.filter(|_| instance.attachment.is_none()) {
            let keeps_rotation = instance.rules.facing == Facing::World;
            instance.base_pose = if keeps_rotation { pose.rotated(Quat::IDENTITY) } else { pose };
            self.groups.mark_dirty(handle, instance, DirtyFlags::POSE);
        }
        if has_stopped {
            instance.parent = None;
            // A signal from a timeline keeps its time, and a carried cue that is still delayed does not play.
            if instance.is_waiting()
                && self.groups.get_age(instance) < 0.0
                && instance.cue.is_some()
            {
                return self.end_playback(handle, EndReason::OwnerGone);
            }
            // Emission continues along the last segment of the parent's path.
            let stop_age = self.groups.get_age_after_step(instance, self.frame.step_seconds);
            self.apply_owner_policy(handle, Some(stop_age));
        }
    }

    /// Handles an instance with a `max_distance` whose caster has been removed: stops the instance if it has no
    /// other end, and otherwise removes the limit.
    fn remove_distance_limit(&mut self, handle: Handle) {
        let instance = &self.instances[handle];
        let has_other_end = instance.rules.time_limit.is_some()
            || instance.projectile.is_some()
            || instance.parent.is_some()
            || instance.scope.is_some() && instance.rules.ends_with_scope != Some(false);
        if !has_other_end && self.is_endless(handle) {
            self.force_resume(handle);
            self.stop_by_rules(handle, EndReason::OutOfRange, None);
        // An effect that is still loading can turn out to loop.
        } else if has_other_end || instance.has_started() {
            let instance = &mut self.instances[handle];
            instance.rules.max_distance = None;
            instance.unfreeze();
            self.mark_dirty(handle, DirtyFlags::PAUSE);
        }
    }

    /// Moves a projectile, or ends a signal that is instantaneous or has been stopped.
    fn poll_logical_instance(&mut self, handle: Handle) {
        let instance = &mut self.instances[handle];
        if instance.is_stopping() {
            self.groups.mark_dirty(handle, instance, DirtyFlags::STOP);
        } else if instance.projectile.is_some() {
            self.advance_projectile(handle);
        // An instantaneous signal lasts until the next update, however many steps its own has.
        } else if !instance.flags.contains(InstanceFlags::SIGNAL_OPEN) && self.frame.is_first_step()
        {
            self.end_playback(handle, EndReason::Finished);
        }
    }
}
