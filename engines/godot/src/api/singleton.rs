//! The `Embra` singleton.

use std::cell::RefCell;

use embra::asset::BUILT_IN;
use embra::cues::{Context, Label};
use embra::{EffectId, Follow, Quality};
use foldhash::HashMap;
use godot::prelude::*;

use super::cast::EmbraCast;
use super::cast_inputs::{CastInputs, convert_owner};
use super::instance::EmbraInstance;
use super::playback::{find_loaded_id, prepare_skin, prepare_socket};
use crate::main_loop::{run_command, with_runtime};
use crate::resources::EmbraEffect;
use crate::runtime::Runtime;

thread_local! {
    /// The effects that have been named by a string, which stay loaded.
    static NAMED_EFFECTS: RefCell<HashMap<GString, Gd<EmbraEffect>>> = RefCell::default();
}

pub(crate) fn release_named_effects() {
    NAMED_EFFECTS.take();
}

fn load_named_effect(name: &GString) -> Result<Gd<EmbraEffect>, String> {
    if name.begins_with(BUILT_IN) {
        let mut effect = EmbraEffect::new_gd();
        effect.bind_mut().set_source(name.clone());
        return Ok(effect);
    }
    let exists = godot::classes::ResourceLoader::singleton().exists(name);
    exists.then(|| try_load(name).ok()).flatten().ok_or_else(|| {
        format!("there is no effect file `{name}`\nhelp: pass the `res://` path of an `.fx.toml` file, or a name such as `{BUILT_IN}fire`")
    })
}

/// Returns the id of `effect`, which is a resource or a string, or `None` if its file has an error.
fn convert_effect(runtime: &mut Runtime, effect: &Variant) -> Result<Option<EffectId>, String> {
    if !matches!(effect.get_type(), VariantType::STRING | VariantType::STRING_NAME) {
        let resource = effect
            .try_to()
            .map_err(|_| format!("an effect must be an EmbraEffect or a String, got {effect:?}"))?;
        return Ok(find_loaded_id(runtime, &resource));
    }
    NAMED_EFFECTS.with_borrow_mut(|effects| {
        let name = effect.stringify();
        if !effects.contains_key(&name) {
            effects.insert(name.clone(), load_named_effect(&name)?);
        }
        Ok(find_loaded_id(runtime, &effects[&name]))
    })
}

/// Calls `start` with the id of `effect`. After an error, returns an instance that has ended.
fn play_effect(
    effect: &Variant,
    start: impl FnOnce(&mut Runtime, EffectId) -> Result<Gd<EmbraInstance>, String>,
) -> Gd<EmbraInstance> {
    let instance = run_command(|runtime| {
        convert_effect(runtime, effect)?.map(|id| start(runtime, id)).transpose()
    });
    instance.flatten().unwrap_or_else(EmbraInstance::create_ended)
}

/// Plays effects and casts skills, with nothing to pool or free.
///
/// An effect is an [EmbraEffect], the `res://` path of an `.fx.toml` file, or a built-in name such as `"builtin:hit"`.
/// A position is a [Vector3] or a [Transform3D] in 3D, and a [Vector2] or a [Transform2D] in 2D.
///
/// ```gdscript
/// Embra.play("builtin:explosion", global_position)
/// Embra.play_on("builtin:fire", $Hero, "hand").set_duration(3.0)
/// Embra.cast_at("fireball", $Hero, $Goblin).execute().end()
/// ```
#[derive(GodotClass)]
#[class(init, singleton)]
pub(crate) struct Embra {
    base: Base<Object>,
}

#[godot_api]
impl Embra {
    /// For low-end hardware.
    #[constant]
    const QUALITY_LOW: i32 = 0;
    /// For phones.
    #[constant]
    const QUALITY_MEDIUM: i32 = 1;
    /// The level at which effects are authored, and the default.
    #[constant]
    const QUALITY_HIGH: i32 = 2;
    /// For high-end hardware.
    #[constant]
    const QUALITY_ULTRA: i32 = 3;

    /// Emitted for each event of any instance, such as a collision. See [signal EmbraInstance.particle_event].
    #[signal]
    fn particle_event(
        event_name: StringName,
        position: Variant,
        velocity: Variant,
        normal: Variant,
    );

    /// Emitted when a cue or an effect's timeline asks for a sound that plays to its own end. `volume` is a linear gain.
    #[signal]
    fn sound_requested(sound_name: StringName, position: Variant, volume: f32, pitch: f32);

    /// Emitted when a sound, a camera shake, a hit-stop, a flash, a rumble or a custom signal starts. `details` has its `type`
    /// and the keys of that type, and `id`, `position`, `owner`, `caster`, `target`, `duration`, `fade_out` and `sustained`.
    #[signal]
    fn cue_signal_started(details: VarDictionary);

    /// Emitted when a signal whose `sustained` is `true` stops. `details` has the `id` of its start.
    #[signal]
    fn cue_signal_stopped(details: VarDictionary);

    /// Emitted when a skill launches a projectile. A node that has been freed is `null`.
    #[signal]
    fn projectile_launched(caster: Option<Gd<Node>>, target: Option<Gd<Node>>, position: Variant);

    /// Emitted when a projectile arrives, and its impact cues play. A node that has been freed is `null`.
    #[signal]
    fn projectile_arrived(caster: Option<Gd<Node>>, target: Option<Gd<Node>>, position: Variant);

    /// Emitted when the effect with this [member EmbraEffect.source] has been loaded or reloaded.
    #[signal]
    fn effect_loaded(source: GString);

    /// Loads `effect` and compiles its shaders, so that its first play does not. A resource needs no such call.
    #[func]
    fn load_effect(&self, effect: Variant) {
        run_command(|runtime| convert_effect(runtime, &effect));
    }

    /// Plays `effect` at the global position or transform `at`, in the root viewport. It ends with the current scene.
    #[func]
    fn play(&self, effect: Variant, at: Variant) -> Gd<EmbraInstance> {
        play_effect(&effect, |runtime, id| {
            let placement = runtime.spaces.canvas_space.to_placement(&at)?;
            let mask = runtime.get_root_destination(placement.is_canvas).to_mask();
            let handle = runtime.effects.play(id).at(placement.pose).mask(mask).start();
            Ok(EmbraInstance::listen(runtime, handle, placement.is_canvas))
        })
    }

    /// Like [method play], but with the viewport, canvas order, layers, visibility and process mode of `parent`. The effect
    /// does not move with `parent`.
    #[func]
    fn play_in(&self, effect: Variant, at: Variant, parent: Gd<Node>) -> Gd<EmbraInstance> {
        play_effect(&effect, |runtime, id| {
            let placement = runtime.spaces.canvas_space.to_placement(&at)?;
            let owner = runtime.get_or_add_owner(&parent)?;
            if runtime.owners.is_on_canvas(owner) != placement.is_canvas {
                return Err(format!(
                    "`at` and `parent` must both be 2D or both be 3D, got {at} and {parent}"
                ));
            }
            let handle = runtime
                .effects
                .play(id)
                .at(placement.pose)
                .attached_in_place(owner, "")
                .follow(Follow::NOTHING)
                .start();
            Ok(EmbraInstance::listen(runtime, handle, placement.is_canvas))
        })
    }

    /// Plays `effect` attached to `node`, or to its descendant or bone called `socket`. When `node` leaves the tree, a
    /// one-shot plays to its end, and a loop stops emitting.
    #[func]
    fn play_on(
        &self,
        effect: Variant,
        node: Gd<Node>,
        #[opt(default = "")] socket: GString,
    ) -> Gd<EmbraInstance> {
        play_effect(&effect, |runtime, id| {
            let socket = socket.to_string();
            let owner = prepare_socket(runtime, &node, &socket)?;
            prepare_skin(runtime, owner, id);
            let handle = runtime.effects.play(id).on(owner, &socket).start();
            Ok(EmbraInstance::listen(runtime, handle, runtime.owners.is_on_canvas(owner)))
        })
    }

    /// Plays `effect` with its Y axis stretched from `node` to `target`, or between their sockets, as for a beam.
    #[func]
    fn play_between(
        &self,
        effect: Variant,
        node: Gd<Node>,
        target: Gd<Node>,
        #[opt(default = "")] socket: GString,
        #[opt(default = "")] target_socket: GString,
    ) -> Gd<EmbraInstance> {
        play_effect(&effect, |runtime, id| {
            let [socket, target_socket] = [socket, target_socket].map(|name| name.to_string());
            let owner = prepare_socket(runtime, &node, &socket)?;
            let target = prepare_socket(runtime, &target, &target_socket)?;
            let handle =
                runtime.effects.play(id).on(owner, &socket).to(target, &target_socket).start();
            Ok(EmbraInstance::listen(runtime, handle, runtime.owners.is_on_canvas(owner)))
        })
    }

    /// Plays one cue of a loaded [EmbraCues], outside any skill. `inputs` is as for [method cast_with].
    #[func]
    fn play_cue(&self, cue: String, caster: Gd<Node>, inputs: VarDictionary) -> Gd<EmbraInstance> {
        let instance = run_command(|runtime| {
            runtime.assets.load_leased_files(&mut runtime.effects);
            let caster = convert_owner(runtime, &caster.to_variant())?;
            let CastInputs { context, parameters } =
                CastInputs::parse(runtime, Context::by(caster), &inputs)?;
            let play = runtime.effects.play_cue(cue.as_str(), context);
            let handle = parameters
                .iter()
                .fold(play, |play, (name, value)| play.set(name.as_str(), *value))
                .start();
            CastInputs::find_sockets(runtime, context.target.into_iter().chain([caster]));
            Ok(EmbraInstance::listen(runtime, handle, runtime.owners.is_on_canvas(caster)))
        });
        instance.unwrap_or_else(EmbraInstance::create_ended)
    }

    /// Begins `skill`, from a loaded [EmbraCues], and plays its `start` cues.
    #[func]
    fn cast(&self, skill: String, caster: Gd<Node>) -> Gd<EmbraCast> {
        EmbraCast::begin(&skill, &caster, &VarDictionary::new())
    }

    /// Like [method cast], with a `target` that is a [Node] or a position.
    #[func]
    fn cast_at(&self, skill: String, caster: Gd<Node>, target: Variant) -> Gd<EmbraCast> {
        let key = if target.get_type() == VariantType::OBJECT { "target" } else { "aim" };
        EmbraCast::begin(&skill, &caster, &vdict! { key => &target })
    }

    /// Like [method cast], with any of these `inputs`: the nodes `target` and `projectile`, the vectors `aim` and `normal`, the
    /// strings `surface`, `relation` and `label`, a `tint`, a `seed`, and a dictionary of `parameters`.
    #[func]
    fn cast_with(&self, skill: String, caster: Gd<Node>, inputs: VarDictionary) -> Gd<EmbraCast> {
        EmbraCast::begin(&skill, &caster, &inputs)
    }

    /// Multiplies the time of the effects that are attached to `node`, now or later, as for a hit-stop.
    #[func]
    fn set_node_time_scale(&self, node: Gd<Node>, scale: f32) {
        run_command(|runtime| {
            runtime
                .get_or_add_owner(&node)
                .map(|owner| runtime.effects.set_owner_time_scale(owner, scale))
        });
    }

    /// Sets the `surface` that selects variants for the cues that hit `node`.
    #[func]
    fn set_node_surface(&self, node: Gd<Node>, surface: String) {
        let surface = (!surface.is_empty()).then(|| Label::of(&surface));
        run_command(|runtime| {
            runtime
                .get_or_add_owner(&node)
                .map(|owner| runtime.effects.set_owner_surface(owner, surface))
        });
    }

    /// Makes the casts of `node` use the override sets with these `names`, as for a cosmetic.
    #[func]
    fn set_node_override_sets(&self, node: Gd<Node>, names: PackedStringArray) {
        let names: Vec<_> = names.as_slice().iter().map(GString::to_string).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        run_command(|runtime| {
            runtime.assets.load_leased_files(&mut runtime.effects);
            runtime
                .get_or_add_owner(&node)
                .map(|owner| runtime.effects.set_override_sets(owner, &names))
        });
    }

    /// Declares that `node` has been teleported in this frame, so that its effects leave no streak.
    #[func]
    fn cut_trails(&self, node: Gd<Node>) {
        with_runtime(|runtime| runtime.owners.mark_teleport(node.instance_id()));
    }

    /// Selects each emitter's `quality` factor. `quality` is one of the `QUALITY_` constants.
    #[func]
    fn set_quality(&self, quality: i32) {
        run_command(|runtime| {
            let level = usize::try_from(quality).ok().and_then(|index| Quality::ALL.get(index));
            runtime.effects.settings.quality =
                *level.ok_or(format!("`quality` must be from 0 to 3, got {quality}"))?;
            Ok(())
        });
    }

    /// Limits all effects together. At a limit, the least important give way. A limit of 0 is no limit.
    #[func]
    fn set_budget(&self, max_instances: u32, max_particles: u32) {
        run_command(|runtime| {
            runtime.effects.settings.budget.instances =
                (max_instances > 0).then_some(max_instances);
            runtime.effects.settings.budget.particles =
                (max_particles > 0).then_some(max_particles);
            Ok(())
        });
    }

    /// Returns the current counts of `instances`, `particles`, `owners`, `canvas_targets`, `draw_calls` and `multimeshes`, and
    /// the `bytes` that the simulation has allocated.
    #[func]
    fn get_statistics(&self) -> VarDictionary {
        let statistics = run_command(|runtime| {
            let stats = runtime.effects.stats();
            let renderer = runtime.renderer.as_ref();
            Ok(vdict! {
                "instances" => stats.instances as i64,
                "particles" => stats.particles as i64,
                "bytes" => stats.bytes as i64,
                "owners" => runtime.owners.count_owners() as i64,
                "canvas_targets" => runtime.spaces.canvas_targets.count_targets() as i64,
                "draw_calls" => renderer.map_or(0, |renderer| renderer.get_draw_count() as i64),
                "multimeshes" => renderer.map_or(0, |renderer| renderer.count_draw_slots() as i64),
            })
        });
        statistics.unwrap_or_default()
    }
}
