//! The rules for when an instance times out, loops and ends.

use embra_asset::{ParamSlot, is_same_name};

use super::lifecycle::{InstanceFlags, LoopMode, PauseState, StopState};
use super::state::Instance;
use crate::loaded_effect::LoadedEffect;
use crate::names::NameInterner;
use crate::property::PropertyKey;

/// The fade duration of an instance that must fade and whose `fade_out` is 0.
pub(crate) const DEFAULT_FADE_SECONDS: f32 = 0.3;
/// A stopped instance whose particles can live longer than this fades instead of waiting for them.
const MAX_UNFADED_LIFETIME_SECONDS: f32 = 30.0;

impl Instance {
    fn has_long_lived_particles(&self, loaded: &LoadedEffect, names: &NameInterner) -> bool {
        if self.params.is_empty()
            || loaded.worst_case_bounds.lifetime <= MAX_UNFADED_LIFETIME_SECONDS
        {
            return loaded.default_bounds.lifetime > MAX_UNFADED_LIFETIME_SECONDS;
        }
        let get_value = |slot: &ParamSlot| {
            let param =
                self.params.iter().find(|(name, _)| is_same_name(names.resolve(*name), &slot.name));
            param.and_then(|&(_, value)| slot.coerce_value(value).ok()).unwrap_or(slot.param.value)
        };
        embra_sim::compute_max_effect_lifetime(&loaded.effect, get_value)
            > MAX_UNFADED_LIFETIME_SECONDS.into()
    }

    /// Returns the fade duration for a stop: `rules.fade_out`, or the default fade if that is 0 and the
    /// particles are long-lived. `loaded` is `None` while the effect is loading.
    pub(crate) fn get_fade_seconds(
        &self,
        loaded: Option<&LoadedEffect>,
        names: &NameInterner,
    ) -> f32 {
        let needs_default = self.rules.fade_out == 0.0
            && loaded.is_some_and(|loaded| self.has_long_lived_particles(loaded, names));
        if needs_default { DEFAULT_FADE_SECONDS } else { self.rules.fade_out }
    }

    /// Returns whether the instance is known to play indefinitely unless it is stopped. `loaded` is
    /// `None` while the effect is loading.
    pub(crate) fn is_endless(&self, loaded: Option<&LoadedEffect>, names: &NameInterner) -> bool {
        !self.rules.natural_end
            || loaded.is_some_and(|loaded| {
                loaded.is_looping || self.has_long_lived_particles(loaded, names)
            })
    }

    /// Returns the age at which playback ends, or `None` if only a command would end it.
    pub(crate) fn get_end_age(&self, loaded: &LoadedEffect) -> Option<f64> {
        let is_one_shot =
            self.loop_mode != LoopMode::Repeat || !loaded.is_looping && self.rules.natural_end;
        let completion_age = is_one_shot
            .then(|| f64::from(loaded.effect.max_duration()) - self.simulation_age_offset);
        completion_age.into_iter().chain(self.rules.time_limit.map(f64::from)).reduce(f64::min)
    }

    /// Limits a looping effect to one cycle.
    pub(crate) fn disable_looping(&mut self) {
        if self.loop_mode == LoopMode::Repeat {
            self.loop_mode = LoopMode::Once;
        }
    }

    /// Returns whether time has been stopped through the instance's handle, or is about to be.
    #[inline]
    pub(crate) fn is_frozen_by_handle(&self) -> bool {
        self.pause_state == PauseState::Paused
            || self.time_scale == 0.0
            || self.tweens.iter().any(|tween| tween.key == PropertyKey::TimeScale)
    }

    /// Reverts a pause or a zero time scale that was set through the handle. The caller must mark the time
    /// and the bucket as dirty.
    pub(crate) fn unfreeze(&mut self) {
        self.pause_state = PauseState::Playing;
        self.tweens.retain(|tween| tween.key != PropertyKey::TimeScale);
        if self.time_scale == 0.0 {
            self.time_scale = 1.0;
        }
    }

    /// Returns whether a tween, binding, parent, timeline, fade or end condition must be evaluated in every step.
    #[inline]
    pub(crate) fn has_timers(&self) -> bool {
        let has_limits = || {
            self.rules.time_limit.is_some()
                || self.rules.max_distance.is_some()
                || self.flags.contains(InstanceFlags::HAS_TIMELINE)
        };
        !self.is_inactive()
            && (!self.tweens.is_empty()
                || !self.bindings.is_empty()
                || self.parent.is_some()
                || self.stop_state.as_ref().map_or_else(has_limits, StopState::is_fading))
    }
}
