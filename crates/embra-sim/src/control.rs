//! Commands that change instances and their environment. Each takes effect in the next step.

use std::sync::Arc;

use embra_asset::layout::{motion, row};
use embra_asset::{Color, ParamValue, limits};
use glam::Mat4;

use crate::error::Error;
use crate::force_fields::ForceField;
use crate::instances::{Instance, Phase};
use crate::pose::Pose;
use crate::simulation::Simulation;
use crate::skin::Skin;

impl Simulation {
    /// Starts an instance at `pose`. Instances with the same `seed` get the same random values.
    #[inline]
    pub fn play(&mut self, pose: impl Into<Pose>, seed: u32) -> Result<Instance, Error> {
        Ok(self.instances.insert(pose.into().checked()?, seed))
    }

    /// Returns whether `instance` has not ended.
    #[inline]
    pub fn is_alive(&self, instance: Instance) -> bool {
        self.instances.resolve_slot(instance).is_ok()
    }

    /// Returns the number of live particles of `instance`.
    #[inline]
    pub fn get_instance_particle_count(&self, instance: Instance) -> Result<u32, Error> {
        Ok(self.instances.records[self.instances.resolve_slot(instance)?].particle_count)
    }

    /// Moves `instance` to `pose` over the next step, so that spawns are spread along the path.
    #[inline(always)]
    pub fn set_pose(&mut self, instance: Instance, pose: impl Into<Pose>) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        self.instances.set_pose(slot, pose.into().checked()?.to_fields());
        Ok(())
    }

    /// Moves `instance` to `pose` immediately, with no spawns along the path and no velocity. Ribbons
    /// are split, and colliders that parameters move are not swept in the next step.
    pub fn teleport(&mut self, instance: Instance, pose: impl Into<Pose>) -> Result<(), Error> {
        self.set_pose(instance, pose)?;
        let slot = instance.slot();
        self.instances.commit_pose(slot);
        let rows = &mut self.instances.rows;
        let teleport_count = rows.get(slot)[row::TELEPORT_COUNT].wrapping_add(1);
        rows.set(slot, row::TELEPORT_COUNT, &[teleport_count]);
        for first_field in self.effect.emitters().iter().filter_map(|emitter| emitter.motion) {
            rows.set(slot, first_field, &[0; motion::LEN]);
        }
        for param in
            self.effect.emitters().iter().flat_map(|emitter| &emitter.requirements.swept_params)
        {
            rows.set(slot, param.first, &[f32::NAN.to_bits(); 2]);
        }
        Ok(())
    }

    /// Sets the parameter `name` of `instance` to `value`, clamped to the parameter's range.
    pub fn set_param(
        &mut self,
        instance: Instance,
        name: &str,
        value: impl Into<ParamValue>,
    ) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        let param = self.effect.param(name)?;
        let value = param.coerce_value(value.into())?;
        self.instances.rows.set(slot, param.field, bytemuck::cast_slice(value.components()));
        Ok(())
    }

    /// Multiplies the color of every particle of `instance` by `tint`.
    #[inline]
    pub fn set_tint(&mut self, instance: Instance, tint: impl Into<Color>) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        let mut channels = tint.into().0;
        for channel in &mut channels {
            *channel = Error::check_non_negative("each channel of `tint`", *channel)?
                .min(Color::LIMITS.max);
        }
        self.instances.rows.set(slot, row::TINT, &channels.map(f32::to_bits));
        Ok(())
    }

    /// Multiplies the spawn rates and burst counts of `instance` by `factor`. A burst always keeps one
    /// particle, and the rest of the reduction then applies to that particle's sub-emitters.
    #[inline]
    pub fn set_rate(&mut self, instance: Instance, factor: f32) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        self.instances.records[slot].rate_scale =
            Error::check_non_negative("the rate factor", factor)?;
        Ok(())
    }

    /// Multiplies the step durations of `instance` by `time_scale`. Zero freezes the instance.
    #[inline]
    pub fn set_time_scale(&mut self, instance: Instance, time_scale: f32) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        let time_scale = Error::check_non_negative("`time_scale`", time_scale)?;
        self.instances.rows.set(slot, row::TIME_SCALE, &[time_scale.to_bits()]);
        Ok(())
    }

    /// Returns the multiplier of the step durations of `instance`.
    #[inline]
    pub fn time_scale(&self, instance: Instance) -> Result<f32, Error> {
        Ok(self.instances.read_f32(self.instances.resolve_slot(instance)?, row::TIME_SCALE))
    }

    /// Selects which of each emitter's `lod` factors scales the spawn counts of `instance`.
    pub fn set_lod(&mut self, instance: Instance, level: u8) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        self.instances.records[slot].lod = level;
        Ok(())
    }

    /// Adds `seconds` to the next step of `instance`, to warm it up or to catch up. A negative value
    /// shortens that step.
    pub fn skip_ahead(&mut self, instance: Instance, seconds: f32) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        let seconds =
            Error::check_non_negative("the duration to skip", seconds.abs())?.copysign(seconds);
        let previous_seconds = self.instances.read_f32(slot, row::EXTRA_TIME);
        if previous_seconds == 0.0 && seconds != 0.0 {
            self.instances.catch_up_slots.push(slot as u32);
        }
        let extra_seconds = (previous_seconds + seconds).min(limits::NUMBER);
        self.instances.rows.set(slot, row::EXTRA_TIME, &[extra_seconds.to_bits()]);
        Ok(())
    }

    /// Stops the emission of `instance`, which then ends when its last particle dies.
    pub fn stop(&mut self, instance: Instance) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        if self.instances.records[slot].has_pending_spawns() {
            self.instances.records[slot].phase = Phase::Draining;
            self.instances.retire_candidates.push(slot as u32);
        }
        Ok(())
    }

    /// Stops the emission of `instance` exactly `age` seconds after its start, even within a step.
    pub fn stop_at(&mut self, instance: Instance, age: f64) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        self.instances.records[slot].stop_age = age.max(0.0);
        Ok(())
    }

    /// Makes each looping emitter of `instance` play only its first cycle.
    pub fn play_once(&mut self, instance: Instance) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        self.instances.records[slot].plays_once = true;
        Ok(())
    }

    /// Ends `instance` and removes its particles.
    pub fn kill(&mut self, instance: Instance) -> Result<(), Error> {
        self.stop(instance)?;
        let record = &mut self.instances.records[instance.slot()];
        record.phase = Phase::Killed;
        self.instances.has_pending_kills |=
            record.particle_count > 0 || self.pending_step_seconds.is_some();
        Ok(())
    }

    /// Sets the skin that the `skin` shapes of `instance` sample. Each matrix in `bones` transforms a
    /// point from the bind pose to the current pose. `pose` transforms the result to the instance's
    /// space.
    pub fn set_skin(
        &mut self,
        instance: Instance,
        skin: &Arc<Skin>,
        bones: &[Mat4],
        pose: Pose,
    ) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)?;
        let pose = pose.checked()?;
        skin.check_bones(bones)?;
        if self.effect.emitters().iter().any(|emitter| emitter.requirements.skin.is_some()) {
            self.instances.get_skin_mut(slot).assign(skin, bones, pose);
        }
        Ok(())
    }

    /// Replaces all force fields. If any of `fields` is invalid, the current fields remain.
    pub fn set_force_fields(
        &mut self,
        fields: impl IntoIterator<Item = ForceField, IntoIter: Clone>,
    ) -> Result<(), Error> {
        let fields = fields.into_iter();
        fields.clone().try_for_each(|field| field.checked().map(drop))?;
        self.force_fields.clear();
        self.force_fields.extend(fields);
        Ok(())
    }
}
