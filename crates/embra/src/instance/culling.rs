//! Selects the LOD, cull state, draw mode and update mode of an instance.

use std::slice::from_ref;

use embra_asset::{ConservativeBounds, Cull, Lod, Priority};
use embra_kernel::prefetch;
use embra_sim::Bounds;

use super::lifecycle::DirtyFlags;
use super::state::Instance;
use super::visibility::{CullReason, PoseHistory};
use crate::bucket_key::{DrawMode, UpdateMode};
use crate::event::EndReason;
use crate::frame::FrameState;
use crate::loaded_effect::LoadedEffect;
use crate::names::NameInterner;
use crate::settings::Settings;

/// An instance returns to a finer LOD only within this fraction of the distance at which it left.
const LOD_HYSTERESIS: f32 = 0.9;
const MAX_UPDATE_INTERVAL: i64 = 16;
/// An interval of the pose history lasts at least the particle lifetime plus this margin.
const HISTORY_MARGIN_SECONDS: f64 = 1.0;

impl Instance {
    #[inline]
    pub(crate) fn get_priority(&self, loaded: &LoadedEffect) -> Priority {
        self.rules.priority.unwrap_or(loaded.effect.scalability().priority)
    }

    #[inline]
    pub(crate) fn get_cull_policy(&self, loaded: &LoadedEffect) -> Cull {
        self.rules.cull.unwrap_or(loaded.effect.scalability().cull)
    }

    /// Returns whether the cull policy sleeps even if catching up is not exact.
    #[inline]
    pub(crate) fn has_sleep_policy(&self, loaded: &LoadedEffect) -> bool {
        matches!(self.get_cull_policy(loaded), Cull::CatchUp | Cull::Pause)
    }

    #[inline]
    fn select_compiled_bounds<'a>(&self, loaded: &'a LoadedEffect) -> &'a ConservativeBounds {
        if self.visibility.uses_worst_case_bounds {
            &loaded.worst_case_bounds
        } else {
            &loaded.default_bounds
        }
    }

    /// Switches to the effect's maximum reach if a parameter that affects the bounds is set.
    #[inline]
    pub(crate) fn update_conservative_bounds(
        &mut self,
        loaded: &LoadedEffect,
        names: &NameInterner,
    ) {
        self.visibility.uses_worst_case_bounds |= self.params.iter().any(|&(name, _)| {
            loaded.effect.param(names.resolve(name)).is_ok_and(|slot| slot.affects_bounds)
        });
    }

    /// Returns bounds that contain every vertex of every particle, until the instance next moves.
    #[inline]
    pub(crate) fn get_conservative_bounds(&self, loaded: &LoadedEffect) -> Bounds {
        let history = &self.visibility.pose_history;
        let radius = self.select_compiled_bounds(loaded).radius * history.max_scale;
        // In local space, a displacement along a short axis grows when that axis is scaled up.
        let radius = if loaded.has_local_space { radius * history.max_scale_ratio } else { radius };
        let Bounds { min, max } = history.get_position_bounds();
        Bounds { min: min - radius, max: max + radius }
    }

    /// Returns bounds that contain only the instance's position.
    pub(crate) fn get_origin_bounds(&self) -> Bounds {
        Bounds { min: self.world_pose.position, max: self.world_pose.position }
    }

    #[inline]
    pub(crate) fn needs_measured_bounds(&self, loaded: &LoadedEffect) -> bool {
        loaded.needs_measured_bounds(self.select_compiled_bounds(loaded))
    }

    /// Records that the measured `bounds` are out of view from `age` on.
    pub(crate) fn begin_measured_culling(
        &mut self,
        loaded: &LoadedEffect,
        bounds: Bounds,
        age: f64,
    ) {
        self.visibility.measured_bounds = Some(bounds);
        self.visibility.awake_until_age = Some(age + loaded.get_settling_seconds());
    }

    /// Initializes the bounds for a playback that starts at `age`.
    #[inline]
    pub(crate) fn reset_bounds(&mut self, loaded: &LoadedEffect, names: &NameInterner, age: f64) {
        let visibility = &mut self.visibility;
        visibility.pose_history = PoseHistory::new(age + self.simulation_age_offset);
        visibility.pose_history.add_pose(&self.world_pose);
        visibility.uses_worst_case_bounds = false;
        visibility.sleep_start_age = None;
        visibility.awake_until_age = None;
        visibility.measured_bounds = None;
        self.update_conservative_bounds(loaded, names);
        if self.needs_measured_bounds(loaded) {
            self.begin_measured_culling(loaded, self.get_origin_bounds(), age);
        }
    }

    /// Discards the positions at which no live particle can have spawned, as of `group_time`.
    #[inline]
    pub(crate) fn expire_pose_history(&mut self, loaded: &LoadedEffect, group_time: f64) {
        // With the `Pause` policy, particles survive any duration of sleep.
        if self.visibility.sleep_start_age.is_none() {
            let age = self.clock.get_age_at(group_time) + self.simulation_age_offset;
            let min_seconds =
                f64::from(self.select_compiled_bounds(loaded).lifetime) + HISTORY_MARGIN_SECONDS;
            self.visibility.pose_history.advance_interval(
                age,
                min_seconds,
                self.world_pose.position,
            );
        }
    }

    /// Starts to load the fields that culling reads in each frame.
    #[inline]
    pub(crate) fn prefetch_visibility_inputs(&self) {
        prefetch(from_ref(&self.visibility));
        prefetch(from_ref(&self.world_pose.position));
        prefetch(from_ref(&self.clock));
        prefetch(from_ref(&self.rules.priority));
        prefetch(from_ref(&self.dirty));
    }

    /// Updates the LOD and the cull reason from the frusta of `frame` that share a bit with `mask`. Returns the
    /// flags of the state that changed.
    #[inline]
    pub(crate) fn update_visibility(
        &mut self,
        loaded: &LoadedEffect,
        settings: &Settings,
        frame: &FrameState,
        mask: u32,
    ) -> DirtyFlags {
        let scalability = loaded.effect.scalability();
        let lods = if scalability.levels.is_empty() {
            &settings.default_lods
        } else {
            &scalability.levels
        };
        let mut lod = 0;
        let mut cull_reason = None;
        if frame.frusta.is_empty() {
            self.visibility.measured_bounds = None;
        } else {
            cull_reason = self.test_frusta(loaded, frame, mask);
            if self.get_priority(loaded) != Priority::Critical {
                lod = self.select_lod(lods, settings.detail);
                let cull_distance = scalability.cull_distance.or(settings.cull_distance);
                if cull_distance.is_some_and(|limit| self.visibility.camera_distance > limit) {
                    cull_reason = Some(CullReason::Distance);
                }
            }
        }

        let visibility = &mut self.visibility;
        let lod =
            visibility.forced_lod.map_or(lod, usize::from).min(lods.len()).min(u8::MAX.into());
        // LOD 0 is full detail, and has no entry in `lods`.
        let level = lod.checked_sub(1).map(|index| &lods[index]);
        let lod_rate = level.map_or(1.0, |level| level.rate);
        let update_interval =
            level.map_or(1, |level| level.update_every.clamp(1, MAX_UPDATE_INTERVAL) as u8);
        let mut dirty = DirtyFlags::empty();
        dirty.set(DirtyFlags::RATE, lod as u8 != visibility.lod || lod_rate != visibility.lod_rate);
        dirty.set(
            DirtyFlags::BUCKET,
            cull_reason != visibility.cull_reason || update_interval != visibility.update_interval,
        );
        visibility.lod = lod as u8;
        visibility.lod_rate = lod_rate;
        visibility.cull_reason = cull_reason;
        visibility.update_interval = update_interval;
        dirty
    }

    /// Updates the camera distance, and returns the reason if the instance is outside every frustum.
    #[inline]
    fn test_frusta(
        &mut self,
        loaded: &LoadedEffect,
        frame: &FrameState,
        mask: u32,
    ) -> Option<CullReason> {
        let bounds = self.get_conservative_bounds(loaded);
        let mut is_in_any_frustum = false;
        let mut distance_squared = f32::INFINITY;
        for frustum in frame.frusta.iter().filter(|frustum| frustum.mask & mask != 0) {
            let is_in_frustum = frustum.may_see(bounds, loaded.screen_margin);
            is_in_any_frustum |= is_in_frustum;
            distance_squared = distance_squared
                .min(frustum.get_distance_squared(self.world_pose.position, is_in_frustum));
        }
        let visibility = &mut self.visibility;
        visibility.camera_distance =
            if distance_squared.is_finite() { distance_squared.sqrt() } else { 0.0 };
        visibility.measured_bounds.take_if(|bounds| frame.may_show(loaded, mask, *bounds));
        match is_in_any_frustum || frame.may_cast_shadow(loaded, mask, bounds) {
            true => visibility.measured_bounds.map(|_| CullReason::MeasuredBounds),
            false => Some(CullReason::Frustum),
        }
    }

    /// Returns the number of `lods` whose distance, times `distance_scale`, the instance has reached.
    #[inline]
    fn select_lod(&self, lods: &[Lod], distance_scale: f32) -> usize {
        let reached_lods = lods.iter().enumerate().take_while(|&(index, lod)| {
            let hysteresis = if index < self.visibility.lod.into() { LOD_HYSTERESIS } else { 1.0 };
            self.visibility.camera_distance >= lod.distance * distance_scale * hysteresis
        });
        reached_lods.count()
    }

    /// Returns the draw mode of an instance that is not explicitly hidden.
    #[inline]
    pub(crate) fn select_draw_mode(&self, loaded: &LoadedEffect) -> DrawMode {
        match self.visibility.cull_reason {
            None => DrawMode::Drawn,
            Some(CullReason::MeasuredBounds)
                if self.is_paused() || !self.has_settled_out_of_view(loaded) =>
            {
                DrawMode::Measured
            }
            Some(_) => DrawMode::Hidden,
        }
    }

    /// Returns the update mode for `draw_mode`, or the end reason if the cull policy ends the instance.
    #[inline]
    pub(crate) fn select_update_mode(
        &self,
        loaded: &LoadedEffect,
        draw_mode: DrawMode,
    ) -> Result<UpdateMode, EndReason> {
        Ok(match draw_mode {
            _ if self.is_paused() => UpdateMode::Paused,
            DrawMode::Hidden => self.select_hidden_update_mode(loaded)?,
            // A new instance is drawn in its first frame, even if its interval's step is not due.
            _ if self.visibility.full_rate_since.is_some() => UpdateMode::EVERY_FRAME,
            _ => UpdateMode::Interval(self.visibility.update_interval),
        })
    }

    #[inline]
    fn select_hidden_update_mode(&self, loaded: &LoadedEffect) -> Result<UpdateMode, EndReason> {
        let is_settled = self.visibility.awake_until_age.is_none();
        let is_culled = match self.visibility.cull_reason {
            Some(CullReason::MeasuredBounds) => is_settled,
            reason => reason.is_some(),
        };
        if is_culled && self.ends_when_culled(loaded) {
            return Err(EndReason::Culled);
        }
        let sleeps = match self.get_cull_policy(loaded) {
            Cull::Simulate => false,
            Cull::Auto | Cull::Kill => loaded.can_catch_up_exactly && is_settled,
            Cull::CatchUp | Cull::Pause => true,
        };
        Ok(if sleeps && self.can_sleep(loaded) {
            UpdateMode::Sleeping
        } else {
            UpdateMode::EVERY_FRAME
        })
    }

    /// Returns whether the cull policy now ends an instance that measured bounds have culled, or makes
    /// it sleep. The default policy does neither, because the particles can still enter the view.
    fn has_settled_out_of_view(&self, loaded: &LoadedEffect) -> bool {
        let sleeps = self.has_sleep_policy(loaded) && self.can_sleep(loaded);
        self.visibility.awake_until_age.is_none() && (sleeps || self.ends_when_culled(loaded))
    }

    #[inline]
    fn ends_when_culled(&self, loaded: &LoadedEffect) -> bool {
        self.get_cull_policy(loaded) == Cull::Kill
            && self.get_priority(loaded) != Priority::Critical
    }

    #[inline]
    fn can_sleep(&self, loaded: &LoadedEffect) -> bool {
        loaded.is_looping && !self.is_stopping()
    }
}
