//! Diagnoses why an instance is or is not visible.

use glam::Vec3;

use super::Effects;
use crate::handles::Handle;
use crate::instance::{BucketSlot, CullReason, Instance, InstanceFlags, Lifecycle, WaitReasons};
use crate::registry::LoadState;
use crate::status::InstanceStatus;

/// Dropped spawns are reported for this many frames, because not every frame has spawns.
const THROTTLE_REPORT_FRAME_COUNT: u64 = 30;

impl Effects {
    /// Returns the status of the instance as of the last update, which says why it is not visible. The end
    /// reasons of the last 4,096 instances are retained.
    pub fn explain(&self, handle: Handle) -> InstanceStatus {
        let Some(instance) = self.instances.get(handle) else {
            return self
                .events
                .find_end_reason(handle)
                .cloned()
                .map_or(InstanceStatus::Unknown, InstanceStatus::Ended);
        };
        let age = self.groups.get_age(instance);
        match instance.lifecycle {
            Lifecycle::Inactive => InstanceStatus::Inactive(
                instance.stop_state.as_ref().map(|state| state.reason.clone()),
            ),
            Lifecycle::Waiting(reasons) => match self.registry[instance.effect_index].get_state() {
                LoadState::Loading | LoadState::Unloaded => InstanceStatus::Loading,
                _ if age < 0.0 => InstanceStatus::Delayed(-age as f32),
                _ if reasons.contains(WaitReasons::POSE) => InstanceStatus::WaitingForPose,
                _ => InstanceStatus::Starting,
            },
            Lifecycle::Logical if instance.clock.scale == 0.0 => {
                InstanceStatus::Paused { particles: 0 }
            }
            Lifecycle::Logical => InstanceStatus::Playing { particles: 0, lod: 0 },
            Lifecycle::Running { slot, .. } => self.get_running_status(instance, slot),
        }
    }

    fn get_running_status(&self, instance: &Instance, slot: BucketSlot) -> InstanceStatus {
        let bucket = &self.buckets[slot.bucket_index];
        let particles = bucket.simulation.get_instance_particle_count(slot.id).unwrap_or(0);
        let tag_state = self.tags.get_state(instance, &self.registry);
        let lod = instance.visibility.lod;
        let quality = self.settings.quality;
        let effect = &bucket.loaded.effect;
        let mut enabled_emitters =
            effect.emitters().iter().filter(|emitter| emitter.quality.at(quality) > 0.0).peekable();
        let [.., tint_alpha] = instance.tint.0;
        let has_zero_area = instance.world_pose.scale.cmpeq(Vec3::ZERO).bitmask().count_ones() >= 2;
        let is_throttled = instance.throttled_frame.is_some_and(|frame| {
            self.frame.number.wrapping_sub(frame) < THROTTLE_REPORT_FRAME_COUNT
        });
        match instance.visibility.cull_reason.filter(|_| !bucket.is_drawn()) {
            _ if instance.flags.contains(InstanceFlags::HIDDEN) => InstanceStatus::Hidden,
            _ if tag_state.is_hidden => InstanceStatus::HiddenTag,
            _ if self.owners.is_owner_hidden(instance) => InstanceStatus::HiddenOwner,
            Some(CullReason::Frustum | CullReason::MeasuredBounds) => InstanceStatus::OutOfView,
            Some(CullReason::Distance) => InstanceStatus::TooFar,
            _ if tint_alpha * tag_state.opacity == 0.0 || has_zero_area => {
                InstanceStatus::Transparent
            }
            _ if is_throttled => InstanceStatus::OverBudget { particles },
            _ if instance.clock.scale == 0.0 => InstanceStatus::Paused { particles },
            _ if particles > 0 => {
                let reserved_count = self.registry[instance.effect_index].get_reserved_count();
                let policy =
                    self.gpu.get_policy(reserved_count, &self.settings, !instance.is_unsaved());
                match self.gpu.find_cpu_fallback_reason(effect, policy) {
                    Some(reason) => InstanceStatus::OnCpu { particles, reason },
                    None => InstanceStatus::Playing { particles, lod },
                }
            }
            _ if enabled_emitters.peek().is_none() => InstanceStatus::OffAtQuality(quality),
            _ if enabled_emitters.all(|emitter| {
                emitter.lod.at(lod.into()) * instance.visibility.lod_rate * instance.spawn_rate
                    == 0.0
            }) =>
            {
                InstanceStatus::OffAtLod(lod)
            }
            _ => InstanceStatus::Playing { particles, lod },
        }
    }
}
