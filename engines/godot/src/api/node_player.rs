//! The playback logic of `EmbraEffect2D` and `EmbraEffect3D`.

use std::sync::Arc;

use embra::asset::ParamSlot;
use embra::{Effect, Handle, OwnerPolicy, ParamValue, Property};
use godot::classes::Engine;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};

use super::playback::{find_loaded_id, prepare_skin, set_parameter};
use crate::convert::{param_to_variant, to_linear_color};
use crate::main_loop::{run_command, with_runtime};
use crate::resources::EmbraEffect;
use crate::signals::Listener;

/// The start of the name of each parameter's property.
pub(super) const PARAMETER_PREFIX: &str = "parameters/";

/// What an effect does when its node leaves the tree.
#[derive(GodotConvert, Var, Export, Clone, Copy, Debug, Default)]
#[godot(via = i64)]
pub(super) enum ExitMode {
    #[default]
    Finish,
    Kill,
}

/// The values of a node's properties.
pub(super) struct PlayerSettings {
    pub(super) node: Gd<Node>,
    pub(super) effect: Option<Gd<EmbraEffect>>,
    pub(super) target: Option<Gd<Node>>,
    pub(super) tint: Color,
    pub(super) amount_ratio: f32,
    pub(super) speed_scale: f32,
    pub(super) preprocess: f32,
    pub(super) fade_out: f32,
    pub(super) seed: Option<u32>,
    pub(super) exit_mode: ExitMode,
    pub(super) layers: u32,
}

#[derive(Default)]
pub(super) struct NodePlayer {
    /// The instances that may still be playing, oldest first.
    handles: Vec<Handle>,
    /// The age at which the newest instance stops emitting.
    emission_duration: f32,
    /// The parameters that differ from the effect's defaults.
    overrides: Vec<(String, Variant)>,
}

pub(super) fn find_effect(resource: Option<&Gd<EmbraEffect>>) -> Option<Arc<Effect>> {
    let resource = resource?;
    with_runtime(|runtime| {
        let id = find_loaded_id(runtime, resource)?;
        runtime.effects.effect(id).cloned()
    })?
}

fn create_property_info(slot: &ParamSlot, is_overridden: bool) -> PropertyInfo {
    let name = format!("{PARAMETER_PREFIX}{}", slot.name);
    let mut info = match slot.param.value {
        ParamValue::Number(_) => PropertyInfo::new_export::<f32>(&name),
        ParamValue::Vector(_) => PropertyInfo::new_export::<Vector3>(&name),
        ParamValue::Color(_) => PropertyInfo::new_export::<Color>(&name),
    };
    if let [Some(min), Some(max)] = [slot.param.min, slot.param.max]
        && info.variant_type != VariantType::COLOR
    {
        info.hint_info = PropertyHintInfo {
            hint: PropertyHint::RANGE,
            hint_string: GString::from(&format!("{min},{max},0.001")),
        };
    }
    // A scene stores only overrides, so that it follows later changes to the file's defaults.
    info.usage =
        if is_overridden { PropertyUsageFlags::DEFAULT } else { PropertyUsageFlags::EDITOR };
    info
}

impl NodePlayer {
    /// Starts an instance beside those that are playing. Does nothing outside the tree.
    pub(super) fn play(&mut self, settings: &PlayerSettings) {
        let Some(resource) = settings.effect.as_ref().filter(|_| settings.node.is_inside_tree())
        else {
            return;
        };
        let is_editor = Engine::singleton().is_editor_hint();
        if is_editor {
            resource.clone().bind_mut().follow_moved_file();
            self.kill();
        }
        run_command(|runtime| {
            let Some(id) = find_loaded_id(runtime, resource) else { return Ok(()) };
            let owner = runtime.get_or_add_owner(&settings.node)?;
            prepare_skin(runtime, owner, id);
            let target = settings
                .target
                .as_ref()
                .map(|target| runtime.get_or_add_owner(target))
                .transpose()?;
            let mut play =
                runtime.effects.play(id).on(owner, "").warm_up(settings.preprocess).rules(
                    |rules| {
                        // The editor repeats a one-shot.
                        rules.natural_end = !is_editor;
                    },
                );
            if let Some(target) = target {
                play = play.to(target, "");
            }
            if let Some(seed) = settings.seed {
                play = play.seed(seed);
            }
            let handle = play.start();
            let is_canvas = runtime.owners.is_on_canvas(owner);
            runtime.signals.listeners.insert(
                handle,
                Listener { id: settings.node.instance_id(), reference: None, is_canvas },
            );
            self.handles.retain(|&handle| runtime.effects.is_alive(handle));
            self.handles.push(handle);

            let Some(effect) = runtime.effects.effect(id).cloned() else { return Ok(()) };
            self.emission_duration = if effect.is_looping() || is_editor {
                f32::INFINITY
            } else {
                effect.emission_duration()
            };
            // A scene can keep the override of a parameter that the effect no longer has.
            let mut overrides =
                self.overrides.iter().filter(|(name, _)| effect.find_param(name).is_some());
            overrides.try_for_each(|(name, value)| set_parameter(runtime, handle, name, value))
        });
        self.apply_settings(settings);
    }

    /// Makes Godot compile the 2D shaders of the node's effect, before its first play.
    pub(super) fn prepare_canvas_shaders(settings: &PlayerSettings) {
        if settings.node.is_class("CanvasItem")
            && let Some(effect) = find_effect(settings.effect.as_ref())
        {
            with_runtime(|runtime| {
                runtime.renderer.as_mut().map(|renderer| renderer.request_canvas_shaders(&effect))
            });
        }
    }

    /// Gives the playing instances the settings that can change during playback.
    pub(super) fn apply_settings(&self, settings: &PlayerSettings) {
        let is_killed =
            matches!(settings.exit_mode, ExitMode::Kill) || Engine::singleton().is_editor_hint();
        let owner_policy = if is_killed { OwnerPolicy::Kill } else { OwnerPolicy::Finish };
        self.for_each_handle(|runtime, handle| {
            let effects = &mut runtime.effects;
            effects.configure(handle, |rules| rules.when_owner_ends = owner_policy);
            effects.set(handle, Property::Tint, to_linear_color(settings.tint));
            effects.set(handle, Property::Rate, settings.amount_ratio);
            effects.set(handle, Property::TimeScale, settings.speed_scale);
            effects.set(handle, Property::FadeOut, settings.fade_out);
            if let Some(owner) = effects.get_owner(handle) {
                runtime.owners.set_layers(owner, settings.layers);
            }
        });
    }

    fn for_each_handle(&self, mut visit: impl FnMut(&mut crate::runtime::Runtime, Handle)) {
        // A scene that is loaded on another thread sets properties too, but has no instances.
        if !self.handles.is_empty() {
            run_command(|runtime| {
                self.handles.iter().for_each(|&handle| visit(runtime, handle));
                Ok(())
            });
        }
    }

    pub(super) fn stop(&mut self) {
        self.for_each_handle(|runtime, handle| _ = runtime.effects.stop(handle));
        self.emission_duration = f32::NEG_INFINITY;
    }

    /// Removes all instances, without emitting `finished`.
    pub(super) fn kill(&mut self) {
        self.for_each_handle(|runtime, handle| {
            runtime.signals.listeners.remove(&handle);
            runtime.effects.kill(handle);
        });
        self.handles.clear();
    }

    pub(super) fn seek(&self, seconds: f32) {
        if let Some(&handle) = self.handles.last() {
            run_command(|runtime| Ok(runtime.effects.seek(handle, seconds)));
        }
    }

    pub(super) fn has_played(&self) -> bool {
        !self.handles.is_empty()
    }

    /// Forgets the instances that have ended, or that lost their owner when the node left the tree.
    pub(super) fn forget_detached_instances(&mut self) {
        with_runtime(|runtime| {
            let effects = &runtime.effects;
            self.handles.retain(|&handle| {
                effects.get_owner(handle).is_some_and(|owner| effects.has_owner(owner))
            });
        });
    }

    /// Returns whether the newest instance can still spawn particles.
    pub(super) fn is_emitting(&self) -> bool {
        let age = self
            .handles
            .last()
            .and_then(|&handle| with_runtime(|runtime| runtime.effects.age(handle))?);
        age.is_some_and(|age| age <= self.emission_duration)
    }

    pub(super) fn get_parameter(
        &self,
        resource: Option<&Gd<EmbraEffect>>,
        name: &str,
    ) -> Option<Variant> {
        let value =
            self.overrides.iter().find(|(other, _)| other == name).map(|(_, value)| value.clone());
        value.or_else(|| Self::get_default_parameter(resource, name))
    }

    pub(super) fn get_default_parameter(
        resource: Option<&Gd<EmbraEffect>>,
        name: &str,
    ) -> Option<Variant> {
        Some(param_to_variant(find_effect(resource)?.find_param(name)?.param.value))
    }

    /// Overrides the parameter `name`. A `value` of null restores its default.
    pub(super) fn set_parameter(
        &mut self,
        resource: Option<&Gd<EmbraEffect>>,
        name: &str,
        value: Variant,
    ) {
        let default = Self::get_default_parameter(resource, name);
        let value = Some(value).filter(|value| !value.is_nil() && Some(value) != default.as_ref());
        self.overrides.retain(|(other, _)| other != name);
        self.overrides.extend(value.clone().map(|value| (name.into(), value)));
        if let Some(value) = value.or(default)
            && !self.handles.is_empty()
        {
            run_command(|runtime| {
                self.handles
                    .iter()
                    .try_for_each(|&handle| set_parameter(runtime, handle, name, &value))
            });
        }
    }

    /// Returns a property for each of the effect's parameters.
    pub(super) fn list_properties(&self, resource: Option<&Gd<EmbraEffect>>) -> Vec<PropertyInfo> {
        let Some(effect) = find_effect(resource) else {
            // The overrides are kept while the file has an error.
            let create_info = |(name, value): &(String, Variant)| PropertyInfo {
                variant_type: value.get_type(),
                usage: PropertyUsageFlags::STORAGE,
                ..PropertyInfo::new_export::<f32>(&format!("{PARAMETER_PREFIX}{name}"))
            };
            return self.overrides.iter().map(create_info).collect();
        };
        let is_overridden =
            |slot: &ParamSlot| self.overrides.iter().any(|(name, _)| *name == slot.name);
        effect.params().iter().map(|slot| create_property_info(slot, is_overridden(slot))).collect()
    }
}
