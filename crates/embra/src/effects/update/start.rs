//! Adds a waiting instance to a simulation, once its effect, its pose and its start time are ready.

use std::sync::Arc;

use embra_sim::Pose;

use crate::bucket_key::UpdateMode;
use crate::effects::Effects;
use crate::event::{EndReason, Event};
use crate::handles::Handle;
use crate::instance::{
    BucketSlot, CullReason, DirtyFlags, Instance, InstanceFlags, Lifecycle, LoopMode, StopState,
    WaitReasons,
};
use crate::loaded_effect::LoadedEffect;
use crate::registry::LoadState;
use crate::rules::LateLoadPolicy;

/// The maximum time limit of a one-shot effect with long-lived particles that nothing is left to stop.
const MAX_SINGLE_CYCLE_SECONDS: f32 = 30.0;

/// After waiting at most this long for a pose, an instance still starts from the beginning.
const POSE_GRACE_SECONDS: f64 = 0.25;

/// Returns whether `instance` has waited too long for a pose to start at `age`.
fn has_pose_timed_out(instance: &Instance, loaded: &LoadedEffect, age: f64) -> bool {
    let waited_seconds = age - f64::from(instance.start_age);
    match instance.rules.max_wait {
        Some(max_wait) => waited_seconds > max_wait.into(),
        None => {
            waited_seconds > POSE_GRACE_SECONDS
                && instance.get_end_age(loaded).is_some_and(|end_age| age > end_age)
        }
    }
}

impl Effects {
    /// Starts an instance that has waited for `reasons`, or leaves it waiting. Returns the end reason if it
    /// must end instead.
    #[inline]
    pub(super) fn try_start_instance(
        &mut self,
        handle: Handle,
        reasons: WaitReasons,
    ) -> Result<(), EndReason> {
        let mut loaded = self.poll_readiness(handle, reasons)?;
        if loaded.is_none() && self.instances[handle].cue.is_some() {
            self.leave_missing_sockets(handle);
            loaded = self.poll_readiness(handle, reasons)?;
        }
        let Some(loaded) = loaded else { return Ok(()) };
        if !reasons.is_empty() {
            self.apply_late_policy(handle, reasons, &loaded)?;
        }
        let instance = &self.instances[handle];
        if instance.projectile.is_some() || instance.parent.is_some() && instance.cue.is_some() {
            self.scratch.launched.push(handle);
        }
        if instance.is_logical() {
            self.start_logical_instance(handle);
            return Ok(());
        }
        if instance.rules.time_limit.is_none()
            && (instance.loop_mode != LoopMode::Repeat || instance.loop_time_limit.is_some())
        {
            self.limit_endless_instance(handle, &loaded);
        }
        if loaded.timeline.is_empty() {
            return self.add_to_simulation(handle, &loaded);
        }
        self.begin_timeline(handle);
        self.add_to_simulation(handle, &loaded)?;
        self.advance_timeline(handle);
        Ok(())
    }

    /// Returns the effect if the instance can start in this step, and updates its pose. Otherwise records
    /// what the instance is waiting for, in addition to `reasons`.
    #[inline]
    fn poll_readiness(
        &mut self,
        handle: Handle,
        mut reasons: WaitReasons,
    ) -> Result<Option<Arc<LoadedEffect>>, EndReason> {
        let instance = &mut self.instances[handle];
        let age = self.groups.get_age(instance);
        let is_due =
            age >= 0.0 || self.groups.get_age_after_step(instance, self.frame.step_seconds) > 0.0;
        let waited_seconds = age - f64::from(instance.start_age);
        if reasons.contains(WaitReasons::LOAD)
            && instance.rules.max_wait.is_some_and(|max_wait| waited_seconds > max_wait.into())
        {
            return Err(EndReason::Expired);
        }
        let pending_aim_owner = instance.get_pending_aim_owner();
        if pending_aim_owner.is_some_and(|owner| !self.owners.contains(owner)) {
            return Err(EndReason::OwnerGone);
        }
        let reason = match self.registry[instance.effect_index].get_state() {
            LoadState::Failed(error) => return Err(EndReason::Failed(error.clone())),
            LoadState::Unloaded | LoadState::Loading => WaitReasons::LOAD,
            LoadState::Loaded(loaded) => {
                if reasons.contains(WaitReasons::POSE) && has_pose_timed_out(instance, loaded, age)
                {
                    return Err(EndReason::Expired);
                }
                instance.forward = loaded.effect.forward();
                if is_due
                    && pending_aim_owner.is_none()
                    && self.owners.update_instance_pose(instance)
                {
                    let variant = loaded.unsaved_variant.as_ref().filter(|_| instance.is_unsaved());
                    return Ok(Some(variant.unwrap_or(loaded).clone()));
                }
                WaitReasons::POSE
            }
        };
        if is_due {
            reasons |= reason;
        }
        instance.lifecycle = Lifecycle::Waiting(reasons);
        self.groups.start_polling(handle, instance);
        instance.stop_state.as_ref().map_or(Ok(None), |stop_state| Err(stop_state.reason.clone()))
    }

    /// Resets the clock of an instance that has waited for `reasons`, or lets it skip the time waited.
    fn apply_late_policy(
        &mut self,
        handle: Handle,
        reasons: WaitReasons,
        loaded: &LoadedEffect,
    ) -> Result<(), EndReason> {
        let instance = &mut self.instances[handle];
        let age = self.groups.get_age(instance);
        let waited_seconds = age - f64::from(instance.start_age);
        let waited_for_pose = reasons.contains(WaitReasons::POSE);
        let is_late_for_pose = waited_for_pose
            && waited_seconds > POSE_GRACE_SECONDS
            && instance.get_end_age(loaded).is_some();
        let caught_up = instance.rules.when_late == LateLoadPolicy::CatchUp
            && (!waited_for_pose || is_late_for_pose);
        if !caught_up {
            instance.clock.base_age = instance.start_age.into();
            instance.clock.base_time = self.groups.get_time(instance.group_index);
        } else if !loaded.is_looping && instance.rules.natural_end && !instance.is_logical() {
            // Parameters can lengthen an effect, so an instance with any must be simulated to find its end.
            if instance.params.is_empty()
                && age + instance.simulation_age_offset > loaded.effect.max_duration().into()
            {
                return Err(EndReason::Expired);
            }
            instance.caught_up_frame = Some(self.frame.number);
        }
        let is_late = reasons.contains(WaitReasons::LOAD) || is_late_for_pose;
        if is_late && !instance.flags.contains(InstanceFlags::ANONYMOUS) {
            self.events.push_from(
                instance,
                Event::StartedLate { handle, waited: waited_seconds as f32, caught_up },
            );
        }
        Ok(())
    }

    /// Gives an endless instance without a time limit the default limit of its cue, or else the limit of one
    /// cycle if it must not repeat.
    fn limit_endless_instance(&mut self, handle: Handle, loaded: &LoadedEffect) {
        let instance = &mut self.instances[handle];
        let cue_limit = instance.loop_time_limit;
        if cue_limit.is_none() && instance.loop_mode == LoopMode::Repeat
            || !instance.is_endless(Some(loaded), &self.names)
        {
            return;
        }
        let limit = cue_limit.unwrap_or_else(|| {
            instance.loop_mode = LoopMode::OnceWithTimeLimit;
            match loaded.is_looping {
                true => loaded.effect.emission_duration(),
                false => loaded.effect.max_duration().min(MAX_SINGLE_CYCLE_SECONDS),
            }
        });
        instance.rules.time_limit = Some(limit);
        self.groups.start_polling(handle, instance);
        // The timers of the current step have already run.
        let age_after_step = self.groups.get_age(instance)
            + f64::from(self.frame.step_seconds * instance.clock.scale);
        if age_after_step >= limit.into() && !instance.is_stopping() {
            let fade_seconds = instance.get_fade_seconds(Some(loaded), &self.names);
            instance.stop_state =
                Some(StopState::new(EndReason::TimeUp, limit.into(), fade_seconds));
        }
    }

    #[inline]
    fn add_to_simulation(
        &mut self,
        handle: Handle,
        loaded: &Arc<LoadedEffect>,
    ) -> Result<(), EndReason> {
        let instance = &mut self.instances[handle];
        let age = self.groups.get_age(instance);
        instance.reset_bounds(loaded, &self.names, age);
        let mask = self.owners.get_instance_mask(instance);
        instance.update_visibility(loaded, &self.settings, &self.frame, mask);
        let visibility = &mut instance.visibility;
        let starts_at_full_rate = visibility.update_interval > 1
            && matches!(visibility.cull_reason, None | Some(CullReason::MeasuredBounds));
        visibility.full_rate_since =
            starts_at_full_rate.then(|| self.groups.get_time(instance.group_index));
        if starts_at_full_rate {
            self.groups.start_polling(handle, instance);
        }

        let key = self.select_bucket_key(&self.instances[handle], loaded)?;
        let bucket_index = self.buckets.find_or_insert(key, loaded, self.registry.get_time());
        let bucket = &mut self.buckets[bucket_index];
        let instance = &mut self.instances[handle];
        let moves = instance.flags.contains(InstanceFlags::HAS_START_POSITION);
        instance.flags.remove(InstanceFlags::HAS_START_POSITION);
        if !moves {
            instance.start_position = instance.world_pose.position;
        }
        let start_pose = Pose { position: instance.start_position, ..instance.world_pose };
        let id = bucket
            .simulation
            .play(start_pose, instance.seed)
            .map_err(|error| EndReason::Failed(error.into()))?;
        bucket.bind_slot(id, handle, instance.rules.layer);
        if instance.loop_mode == LoopMode::OnceWithTimeLimit {
            let _ = bucket.simulation.play_once(id);
        }
        instance.lifecycle =
            Lifecycle::Running { slot: BucketSlot { bucket_index, id }, has_pose: true };
        instance.visibility.sleep_start_age =
            (key.update_mode == UpdateMode::Sleeping).then_some(age);
        let simulation_age = age + instance.simulation_age_offset;
        instance.skipped_until = simulation_age;
        // The bucket's next step includes its pending seconds, which precede the start.
        let skipped_seconds =
            simulation_age as f32 - bucket.get_pending_seconds() * instance.clock.scale;
        if skipped_seconds != 0.0 {
            let _ = bucket.simulation.skip_ahead(id, skipped_seconds);
        }
        self.sync_to_simulation(handle, DirtyFlags::all() - DirtyFlags::POSE);
        if moves {
            self.instances[handle].visibility.pose_history.add_pose(&start_pose);
            self.mark_dirty(handle, DirtyFlags::POSE);
        }
        Ok(())
    }
}
