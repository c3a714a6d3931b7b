//! Reads, writes and validates the properties of an instance.

use embra_asset::{Color, ParamValue};
use glam::{Vec3, Vec4};

use super::binding::{Attachment, BindingTarget};
use super::lifecycle::DirtyFlags;
use super::state::Instance;
use crate::error::{Error, check_non_negative};
use crate::loaded_effect::LoadedEffect;
use crate::names::{Name, NameInterner};
use crate::property::{PropertyKey, check_property_value, degrees_to_quat, quat_to_degrees};
use crate::rules::Facing;
use crate::vec_pool::VecPool;

impl Instance {
    /// Returns the value of `key`, if it has one. `loaded` is `None` while the effect is loading.
    pub(crate) fn read_property(
        &self,
        key: PropertyKey,
        loaded: Option<&LoadedEffect>,
        names: &NameInterner,
    ) -> Option<ParamValue> {
        Some(match key {
            PropertyKey::Param(name) => {
                let slot = loaded.and_then(|loaded| loaded.effect.find_param(names.resolve(name)));
                let param = self.params.iter().find(|(other, _)| *other == name);
                match param {
                    Some(&(_, value)) => {
                        slot.map_or(Ok(value), |slot| slot.coerce_value(value)).ok()?
                    }
                    None => slot?.param.value,
                }
            }
            PropertyKey::Tint => self.tint.into(),
            PropertyKey::Rate => self.spawn_rate.into(),
            PropertyKey::TimeScale => self.time_scale.into(),
            PropertyKey::Position => self.rules.offset.position.into(),
            PropertyKey::Rotation => quat_to_degrees(self.rules.offset.rotation).into(),
            PropertyKey::Scale => self.rules.offset.scale.into(),
            PropertyKey::TimeLimit => self.rules.time_limit?.into(),
            PropertyKey::MaxDistance => self.rules.max_distance?.into(),
            PropertyKey::FadeOut => self.rules.fade_out.into(),
        })
    }

    /// Sets `key` to `value`, and returns the flags that the caller must mark as dirty.
    #[inline]
    pub(super) fn write_property(
        &mut self,
        key: PropertyKey,
        value: ParamValue,
        param_pool: &mut VecPool<(Name, ParamValue)>,
    ) -> Result<DirtyFlags, Error> {
        check_property_value(value)?;
        let rules = &mut self.rules;
        match (key, value) {
            (PropertyKey::Param(name), _) => param_pool.set_entry(&mut self.params, name, value),
            (PropertyKey::Tint, ParamValue::Color(_) | ParamValue::Vector(_)) => {
                let mut tint = Color::WHITE;
                tint.0[..value.components().len()].copy_from_slice(value.components());
                check_non_negative("each tint component", Vec4::from(tint.0).min_element())?;
                self.tint = tint;
            }
            (PropertyKey::Rate, ParamValue::Number(rate)) => {
                self.spawn_rate = check_non_negative("the spawn rate", rate)?;
            }
            (PropertyKey::TimeScale, ParamValue::Number(scale)) => {
                self.time_scale = check_non_negative("the time scale", scale)?;
            }
            (PropertyKey::Position, ParamValue::Vector(position)) => {
                rules.offset.position = position.into();
            }
            (PropertyKey::Rotation, ParamValue::Vector(degrees)) => {
                rules.offset.rotation = degrees_to_quat(degrees.into());
            }
            (PropertyKey::Scale, ParamValue::Number(scale)) => {
                rules.offset.scale = Vec3::splat(scale)
            }
            (PropertyKey::Scale, ParamValue::Vector(scale)) => rules.offset.scale = scale.into(),
            (PropertyKey::TimeLimit, ParamValue::Number(seconds)) => {
                rules.time_limit = Some(check_non_negative("the time limit", seconds)?);
            }
            (PropertyKey::MaxDistance, ParamValue::Number(distance)) => {
                rules.max_distance = Some(check_non_negative("`max_distance`", distance)?);
            }
            (PropertyKey::FadeOut, ParamValue::Number(seconds)) => {
                rules.fade_out = check_non_negative("the fade duration", seconds)?;
            }
            _ => return Err(Error::invalid(format!("{key:?} cannot be a {}", value.type_name()))),
        }
        Ok(match key {
            PropertyKey::Param(_) => DirtyFlags::PARAMS,
            PropertyKey::Tint => DirtyFlags::TINT,
            PropertyKey::Rate => DirtyFlags::RATE,
            PropertyKey::Position | PropertyKey::Rotation | PropertyKey::Scale => DirtyFlags::POSE,
            _ => DirtyFlags::TIME,
        })
    }

    /// Checks the names and types of the set and bound parameters against the effect.
    #[inline]
    pub(crate) fn validate_params(
        &self,
        loaded: &LoadedEffect,
        names: &NameInterner,
    ) -> Result<(), Error> {
        if self.is_logical() {
            return Ok(());
        }
        let bound_params = self.bindings.iter().filter_map(|binding| match binding.target {
            BindingTarget::Param(name) => Some((name, Vec3::ZERO.into())),
            BindingTarget::AimPoint => None,
        });
        for (name, value) in self.params.iter().copied().chain(bound_params) {
            loaded.effect.param(names.resolve(name))?.coerce_value(value)?;
        }
        Ok(())
    }

    pub(crate) fn remove_binding(&mut self, target: BindingTarget) {
        self.bindings.retain(|binding| binding.target != target);
    }

    /// Removes the bindings whose source passes `is_removed`. Returns whether a beam has lost its end.
    pub(crate) fn remove_bindings_if(&mut self, is_removed: impl Fn(&Attachment) -> bool) -> bool {
        let removed = self.bindings.extract_if(.., |binding| is_removed(&binding.source));
        let aim_count = removed.filter(|binding| binding.target == BindingTarget::AimPoint).count();
        aim_count > 0 && self.rules.facing == Facing::Span
    }

    /// Removes the parameters that fail `is_accepted`, with their bindings.
    pub(crate) fn retain_params(&mut self, mut is_accepted: impl FnMut(Name, ParamValue) -> bool) {
        self.params.retain(|&(name, value)| {
            let is_accepted = is_accepted(name, value);
            if !is_accepted {
                self.bindings.retain(|binding| binding.target != BindingTarget::Param(name));
            }
            is_accepted
        });
    }
}
