//! The stages of a frame. Each step of an update group runs timers, culls, synchronizes dirty instances
//! with their simulations, and then steps the buckets.

mod links;
mod start;
mod step;
mod sync;
mod timers;

use super::Effects;
use crate::bucket_key::BucketKey;
use crate::error::{Error, Outcome, check_non_negative};
use crate::handles::Handle;
use crate::instance::DirtyFlags;
use crate::update_groups::GroupKind;
use embra_render::{Camera, Frustum};
use embra_sim::gpu::LoadBudget;

impl Effects {
    /// Advances time by `seconds` and generates the draw data. `cameras` determine culling and levels of
    /// detail: with none, everything is drawn at full detail. A negative or non-finite `seconds` is an error.
    pub fn update(&mut self, seconds: f32, cameras: &[Camera]) -> Outcome {
        let outcome = self.begin_update(seconds);
        if outcome.is_ok() { self.finish_update(cameras) } else { outcome }
    }

    /// Sets the `cameras` that the host renders shadow maps from, until the next call or restore. An effect with
    /// opaque or cutout meshes is then not culled where one of them sees it. They do not affect levels of detail.
    pub fn set_shadow_cameras(&mut self, cameras: &[Camera]) {
        self.frame.shadow_frusta.clear();
        self.frame.shadow_frusta.extend(cameras.iter().map(Frustum::new));
    }

    /// Begins a frame whose update groups are stepped separately. End it with
    /// [`finish_update`](Self::finish_update).
    pub fn begin_update(&mut self, seconds: f32) -> Outcome {
        self.run_command(|fx| {
            let seconds = check_non_negative("the time step", seconds)?;
            fx.frame.check_between_updates()?;
            fx.frame.timestep.accumulate(seconds, fx.settings.fixed_step)?;
            fx.frame.is_updating = true;
            fx.frame.number += 1;
            fx.groups.begin_frame();
            fx.events.begin_frame();
            let time = fx.get_moment().time;
            fx.history.begin_frame(time);
            let middle_time = time + 0.5 * fx.frame.timestep.sum_seconds();
            if fx.history.get_resimulation_end_time().is_some_and(|end_time| middle_time < end_time)
            {
                fx.groups.skip_unsaved_groups();
            }
            fx.owners.sweep_removed(time, |scope| fx.scopes.contains(scope));
            fx.observe_table_sizes();
            fx.events.begin_publishing();
            fx.poll_gpu_readback();
            #[cfg(feature = "compiler")]
            fx.poll_asset_loads();
            fx.poll_staged_loads(None, LoadBudget::for_frame(fx.settings.threads));
            fx.sweep_unused();
            fx.end_publishing();
            Ok(())
        })
    }

    /// Steps `group`, after any group of a lower order that this frame has not stepped yet. Call this when
    /// the poses that the group follows are final, such as after animation or after the camera has moved.
    pub fn update_group(&mut self, group: &str, cameras: &[Camera]) -> Outcome {
        self.run_command(|fx| {
            let group_index = fx.find_group_index(group)?;
            fx.step_groups(Some(group_index), cameras)
        })
    }

    /// Steps the remaining groups, and ends the frame.
    pub fn finish_update(&mut self, cameras: &[Camera]) -> Outcome {
        self.run_command(|fx| {
            fx.step_groups(None, cameras)?;
            fx.events.begin_publishing();
            fx.poll_resimulation_end();
            fx.end_publishing();
            fx.frame.is_updating = false;
            let seconds = fx.frame.timestep.sum_seconds();
            fx.frame.game_time += seconds * f64::from(fx.frame.time_scale);
            fx.registry.advance_time(seconds);
            fx.lights.select(
                &fx.buckets,
                &fx.frame.frusta,
                fx.settings.max_lights,
                &mut fx.scratch.lights,
            );
            fx.observe_table_sizes();
            Ok(())
        })
    }

    /// Adds the update group `name`, or changes its `order`. Groups are stepped in ascending order, and the
    /// group `default` has order 0. See [`update_group`](Self::update_group).
    pub fn add_group(&mut self, name: &str, order: i32) -> Outcome {
        self.run_command(|fx| {
            fx.groups.set_order(fx.names.intern(name), order, GroupKind::Saved, &fx.names)
        })
    }

    /// Moves the instance to the update group `group`. An instance cannot move between a group that snapshots
    /// include and one that they [leave out](Self::add_group_outside_snapshots).
    pub fn set_group(&mut self, handle: Handle, group: &str) -> Outcome {
        self.run_command(|fx| {
            let previous_index = fx.instances.get_mut(handle)?.group_index;
            let group_index = fx.find_group_index(group)?;
            if fx.groups.is_saved(group_index) != fx.groups.is_saved(previous_index) {
                return Err(Error::invalid(format!(
                    "the instance cannot move to the group `{group}`, because snapshots include only one of the two groups"
                )));
            }
            fx.queue_group_move(handle, group_index);
            // If the particles moved only in the new group's step, both groups could step them.
            fx.buckets.apply_moves(&mut fx.scratch.moves, &mut fx.instances);
            Ok(())
        })
    }

    /// Moves the instance to the group at `group_index`, and queues the move of its particles.
    pub(super) fn queue_group_move(&mut self, handle: Handle, group_index: u8) {
        let dirty = self.groups.move_instance(&mut self.instances[handle], group_index);
        self.mark_dirty(handle, dirty | DirtyFlags::PAUSE);
        if let Some(slot) = self.instances[handle].get_slot() {
            let is_saved = self.groups.is_saved(group_index);
            let key = BucketKey { group_index, is_saved, ..self.buckets[slot.bucket_index].key };
            self.queue_move(handle, key);
        }
    }

    pub(super) fn find_group_index(&mut self, name: &str) -> Result<u8, Error> {
        let name = self.names.intern(name);
        self.groups.find_index(name, &self.names)
    }

    /// Steps the groups that this frame has not stepped, up to `last_group_index` if that is given.
    fn step_groups(
        &mut self,
        last_group_index: Option<u8>,
        cameras: &[Camera],
    ) -> Result<(), Error> {
        if !self.frame.is_updating {
            return Err(Error::NoUpdateInProgress);
        }
        self.frame.frusta.clear();
        self.frame.frusta.extend(cameras.iter().map(Frustum::new));
        self.owners.mark_instances_on_moved_sockets(&mut self.instances, &mut self.groups);
        self.events.begin_publishing();
        while let Some(group_index) = self.groups.take_next_unstepped(last_group_index) {
            self.step_group(group_index);
        }
        self.gpu.submit();
        self.end_publishing();
        Ok(())
    }

    fn step_group(&mut self, group_index: u8) {
        profiling::scope!("embra: group");
        let timestep = self.frame.timestep;
        for (step_index, seconds) in timestep.iter_steps().enumerate() {
            self.frame.step_seconds = seconds;
            self.frame.remaining_step_count = timestep.get_extra_step_count() - step_index;
            self.run_timers(group_index);
            self.cull_instances(group_index);
            self.sync_instances(group_index);
            self.step_buckets(group_index);
            self.groups.advance_time(group_index, seconds);
        }
        self.measure_instances(group_index);
    }

    fn cull_instances(&mut self, group_index: u8) {
        profiling::scope!("embra: culling");
        let has_cameras = !self.frame.frusta.is_empty();
        // One more pass after the last camera is removed makes the culled instances visible.
        if self.groups.replace_had_cameras(group_index, has_cameras) || has_cameras {
            for bucket in self.buckets.iter_group_mut(group_index) {
                bucket.cull_instances(
                    &mut self.instances,
                    &mut self.groups,
                    &self.frame,
                    &self.settings,
                );
            }
        }
    }

    fn measure_instances(&mut self, group_index: u8) {
        profiling::scope!("embra: measured bounds");
        if !self.frame.frusta.is_empty() {
            for bucket in self.buckets.iter_group_mut(group_index) {
                bucket.measure_instances(
                    &mut self.instances,
                    &mut self.groups,
                    &self.frame,
                    &mut self.scratch.extents,
                );
            }
        }
    }
}
