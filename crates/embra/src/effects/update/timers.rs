//! Evaluates tweens, bindings, fades and end conditions. Instances that have none are not visited.

use crate::bucket_key::is_bucket_due;
use crate::effects::Effects;
use crate::event::EndReason;
use crate::handles::Handle;
use crate::instance::{DirtyFlags, Instance, InstanceFlags, Lifecycle, WaitReasons};
use crate::rules::LateLoadPolicy;

impl Effects {
    pub(super) fn run_timers(&mut self, group_index: u8) {
        profiling::scope!("embra: timers");
        let mut handles = self.groups.take_polled_handles(group_index);
        let poll_number = self.groups.increment_poll_number(group_index);
        handles.retain(|&handle| {
            let Ok(instance) = self.instances.get_mut(handle) else { return false };
            // An entry can be left from another group, or from an earlier instance with the same key.
            if instance.group_index != group_index
                || std::mem::replace(&mut instance.poll_number, poll_number) == poll_number
            {
                return false;
            }
            let needs_polling = self.poll_instance(handle);
            let Ok(instance) = self.instances.get_mut(handle) else { return false };
            instance.flags.set(InstanceFlags::POLLED, needs_polling);
            needs_polling
        });
        self.groups.restore_polled_handles(group_index, handles);
    }

    /// Runs the timers of a live instance, and returns whether it must be polled again.
    fn poll_instance(&mut self, handle: Handle) -> bool {
        let instance = &mut self.instances[handle];
        if instance.is_waiting() {
            self.groups.mark_dirty(handle, instance, DirtyFlags::BUCKET);
        }
        if self.can_leave_full_rate(&self.instances[handle]) {
            self.instances[handle].visibility.full_rate_since = None;
            self.mark_dirty(handle, DirtyFlags::BUCKET);
        }
        let instance = &self.instances[handle];
        let is_starting = instance.is_waiting() || instance.visibility.full_rate_since.is_some();
        // The caster that a distance limit refers to.
        let caster =
            instance.rules.max_distance.and(instance.caster).filter(|_| !instance.is_stopping());
        let has_links = !instance.bindings.is_empty() || instance.parent.is_some();
        let is_logical = instance.lifecycle == Lifecycle::Logical;
        if (has_links || is_logical || caster.is_some()) && !self.follow_links(handle, caster) {
            return false;
        }

        // The removal of whatever an instance depends on ends it even during a pause.
        let instance = &self.instances[handle];
        if instance.is_paused() || !instance.has_timers() {
            return is_starting || has_links || is_logical || caster.is_some();
        }
        if !instance.tweens.is_empty() {
            let seconds = self.frame.step_seconds * self.frame.get_time_scale(&instance.rules);
            let loaded = self.registry[instance.effect_index].get_loaded();
            let dirty = self.instances.advance_tweens(handle, seconds, loaded, &self.names);
            self.mark_dirty(handle, dirty);
        }
        let age = self.groups.get_age_after_step(&self.instances[handle], self.frame.step_seconds);
        self.check_end_conditions(handle, age);
        self.advance_fade(handle, age);
        let has_timeline = |instance: &Instance| {
            instance.flags.contains(InstanceFlags::HAS_TIMELINE) && instance.is_running()
        };
        if self.instances.get(handle).is_some_and(has_timeline) {
            self.advance_timeline(handle);
        }
        true
    }

    /// Returns whether a new instance with an update interval above 1 has been drawn, and its interval's step
    /// is next. Joining the bucket between two of its steps would redraw the whole bucket.
    fn can_leave_full_rate(&self, instance: &Instance) -> bool {
        let Some(start_time) = instance.visibility.full_rate_since else { return false };
        let extra_step_count = self.frame.timestep.get_extra_step_count();
        let next_step_number = self.groups.get_step_count(instance.group_index) + 1;
        let is_due = is_bucket_due(
            next_step_number,
            instance.effect_index,
            instance.visibility.update_interval,
        );
        self.groups.get_time(instance.group_index) > start_time
            && self.frame.is_first_step()
            && (is_due || extra_step_count > 0)
    }

    /// Stops the instance if it reaches its time limit by `age`, or is too far from its caster.
    fn check_end_conditions(&mut self, handle: Handle, age: f64) {
        let instance = &self.instances[handle];
        let will_reset_clock = match instance.lifecycle {
            Lifecycle::Waiting(reasons) => {
                reasons.contains(WaitReasons::POSE)
                    || reasons.contains(WaitReasons::LOAD)
                        && instance.rules.when_late == LateLoadPolicy::Start
            }
            _ => false,
        };
        if instance.is_stopping() || will_reset_clock {
            return;
        }
        if let Some(limit) = instance.rules.time_limit.map(f64::from).filter(|&limit| age >= limit)
        {
            self.stop_by_rules(handle, EndReason::TimeUp, Some(limit));
        } else if self.is_out_of_range(handle) {
            self.stop_by_rules(handle, EndReason::OutOfRange, None);
        }
    }

    /// Returns whether a running instance exceeds its `max_distance`.
    fn is_out_of_range(&mut self, handle: Handle) -> bool {
        let instance = &mut self.instances[handle];
        let Some(max_distance) = instance.rules.max_distance else { return false };
        let Some(caster) = instance.caster.filter(|_| instance.has_started()) else { return false };
        // Both poses must be from the current frame.
        let has_pose = !instance.dirty.contains(DirtyFlags::POSE)
            || self.owners.update_instance_pose(instance);
        has_pose
            && self.owners.get_pose(caster).is_some_and(|pose| {
                pose.position.distance(instance.world_pose.position) > max_distance
            })
    }

    /// Marks the tint of a fading instance, or ends the instance if it has faded out by `age`.
    fn advance_fade(&mut self, handle: Handle, age: f64) {
        let Ok(instance) = self.instances.get_mut(handle) else { return };
        let Some(stop_state) = instance.stop_state.as_ref().filter(|state| state.is_fading())
        else {
            return;
        };
        if stop_state.get_opacity(age) == 0.0 {
            let reason = stop_state.reason.clone();
            self.end_playback(handle, reason);
        } else {
            self.groups.mark_dirty(handle, instance, DirtyFlags::TINT);
        }
    }
}
