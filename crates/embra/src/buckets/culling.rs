//! Culls the instances of a bucket.
//!
//! If an effect's conservative bounds are too large, its instances are culled by measured bounds. Their
//! particles can move anywhere, so draw data is still generated and is measured after each step. If any
//! of it is in view, the whole bucket is drawn in the same frame, and the instance moves to a drawn
//! bucket in the next frame.

use embra_sim::InstanceExtent;

use super::bucket::SimulationBucket;
use crate::bucket_key::DrawMode;
use crate::frame::FrameState;
use crate::instance::{DirtyFlags, InstanceStore};
use crate::settings::Settings;
use crate::update_groups::UpdateGroups;

/// Drawn instances are measured once per this number of frames.
const DRAWN_MEASUREMENT_INTERVAL: u64 = 8;
/// The number of instances by which prefetching runs ahead of culling.
const PREFETCH_DISTANCE: usize = 6;

impl SimulationBucket {
    /// Updates the visibility of the instances without dirty flags. Dirty instances are updated when
    /// they are synchronized.
    #[inline]
    pub(crate) fn cull_instances(
        &self,
        instances: &mut InstanceStore,
        groups: &mut UpdateGroups,
        frame: &FrameState,
        settings: &Settings,
    ) {
        if self.is_empty() {
            return;
        }
        let group_time = groups.get_time(self.key.group_index);
        let mut later_handles = self.get_handles().iter().skip(PREFETCH_DISTANCE);
        for &handle in self.get_handles() {
            if let Some(later) = later_handles.next().and_then(|&later| instances.get(later)) {
                later.prefetch_visibility_inputs();
            }
            let Ok(instance) = instances.get_mut(handle) else { continue };
            // Spawn positions lie between the poses of two steps, so an interval must start at a step.
            if self.get_pending_seconds() == 0.0 {
                instance.expire_pose_history(&self.loaded, group_time);
            }
            if !instance.dirty.is_empty() {
                continue;
            }
            let mut dirty =
                instance.update_visibility(&self.loaded, settings, frame, self.key.mask);
            let visibility = &mut instance.visibility;
            let expired_deadline = visibility
                .awake_until_age
                .take_if(|age| instance.clock.get_age_at(group_time) >= *age);
            if expired_deadline.is_some() && self.key.draw_mode != DrawMode::Drawn {
                dirty |= DirtyFlags::BUCKET;
                // A hidden instance was not measured, so its bounds do not cover a whole cycle.
                if self.key.draw_mode == DrawMode::Hidden {
                    visibility.measured_bounds = None;
                }
            }
            groups.mark_dirty(handle, instance, dirty);
        }
    }

    fn is_measurement_due(&self, frame_number: u64) -> bool {
        let is_due = match self.key.draw_mode {
            DrawMode::Hidden => false,
            DrawMode::Measured => self.get_last_step_frame() == frame_number,
            DrawMode::Drawn => (frame_number + u64::from(self.key.effect_index))
                .is_multiple_of(DRAWN_MEASUREMENT_INTERVAL),
        };
        is_due
            && !self.needs_redraw()
            && self.loaded.needs_measured_bounds(&self.loaded.worst_case_bounds)
    }

    /// Measures the draw data of the last step, if a measurement is due, and updates the instances'
    /// measured bounds. `extents` is a reusable buffer.
    #[inline]
    pub(crate) fn measure_instances(
        &mut self,
        instances: &mut InstanceStore,
        groups: &mut UpdateGroups,
        frame: &FrameState,
        extents: &mut Vec<InstanceExtent>,
    ) {
        if !self.is_measurement_due(frame.number) {
            return;
        }
        let mask = self.key.mask;
        let is_culled = self.key.draw_mode == DrawMode::Measured;
        let mut has_extents = false;
        for slot_index in 0..self.get_handles().len() {
            let handle = self.get_handles()[slot_index];
            let Ok(instance) = instances.get_mut(handle) else { continue };
            let origin_bounds = instance.get_origin_bounds();
            if !is_culled
                && (!instance.needs_measured_bounds(&self.loaded)
                    || frame.may_show(&self.loaded, mask, origin_bounds))
            {
                continue;
            }
            if !std::mem::replace(&mut has_extents, true) {
                self.simulation.measure_instances(extents);
            }
            let bounds = extents[slot_index].to_bounds().union(origin_bounds);
            if frame.may_show(&self.loaded, mask, bounds) {
                if is_culled {
                    self.reveal();
                    instance.visibility.measured_bounds = None;
                    groups.mark_dirty(handle, instance, DirtyFlags::BUCKET);
                }
            } else if let Some(previous_bounds) = instance.visibility.measured_bounds {
                // A sleeping instance is not measured, so it needs the union of its earlier bounds.
                let may_sleep = instance.has_sleep_policy(&self.loaded);
                instance.visibility.measured_bounds =
                    Some(if may_sleep { bounds.union(previous_bounds) } else { bounds });
            } else {
                instance.begin_measured_culling(&self.loaded, bounds, groups.get_age(instance));
                groups.mark_dirty(handle, instance, DirtyFlags::BUCKET);
            }
        }
    }
}
