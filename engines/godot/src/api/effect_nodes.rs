//! The nodes that play an effect. A Godot class has one base, so a macro declares their common interface twice.

use embra::asset::Diagnostic;
use godot::classes::Engine;
use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::node_player::{ExitMode, NodePlayer, PARAMETER_PREFIX, PlayerSettings, find_effect};
use crate::dynamic::get_singleton;
use crate::main_loop::with_runtime;
use crate::resources::EmbraEffect;

macro_rules! define_effect_node {
    (
        $(#[$($class_attribute:tt)*])*
        struct $class:ident { $($fields:tt)* }
        base = $base:ident, interface = $interface:ident, notification = $notification:ident, vector = $vector:ident;
        $($methods:tt)*
    ) => {
        $(#[$($class_attribute)*])*
        #[derive(GodotClass)]
        #[class(tool, init, base = $base)]
        pub(crate) struct $class {
            /// The effect to play. Its parameters are the node's properties under `parameters/`.
            #[export]
            #[var(set)]
            effect: Option<Gd<EmbraEffect>>,
            /// If `true`, the effect is emitting, or will when the node enters the tree. It becomes `false` when a one-shot has
            /// spawned its last particle. Setting it again then starts another instance, and the earlier particles live on.
            #[export]
            #[var(get = is_emitting, set)]
            #[init(val = true)]
            emitting: bool,
            /// Opens the effect in Embra's editor.
            #[export_tool_button(fn = Self::open_in_editor, name = "Edit in Embra", icon = "Edit")]
            edit_button: PhantomVar<Callable>,
            /// Multiplies the color of every particle.
            #[export]
            #[var(set)]
            #[init(val = Color::WHITE)]
            tint: Color,
            /// Multiplies the number of particles that are spawned.
            #[export(range = (0.0, 1.0, 0.001, or_greater))]
            #[var(set)]
            #[init(val = 1.0)]
            amount_ratio: f32,
            /// The node to which the effect's Y axis is stretched, as for a beam.
            #[export]
            #[var(set)]
            target: NodePath,
            $($fields)*
            /// Multiplies the effect's time. At 0, it is frozen.
            #[export_group(name = "Playback")]
            #[export(range = (0.0, 4.0, 0.001, or_greater))]
            #[var(set)]
            #[init(val = 1.0)]
            speed_scale: f32,
            /// The seconds that are simulated before the first frame, so that a loop starts full.
            #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "s"))]
            preprocess: f32,
            /// The seconds over which the effect fades when it is stopped. At 0, its particles complete their lifetimes.
            #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "s"))]
            #[var(set)]
            fade_out: f32,
            /// What happens when the node leaves the tree. It is one of the `EXIT_MODE_` constants.
            #[export]
            #[var(set)]
            exit_mode: ExitMode,
            /// If `true`, every play uses [member seed], and so looks the same.
            #[export]
            use_fixed_seed: bool,
            /// The random seed, if [member use_fixed_seed] is `true`.
            #[export]
            seed: u32,
            player: NodePlayer,
            base: Base<$base>,
        }

        #[godot_api]
        impl $class {
            /// When the node leaves the tree, a one-shot plays to its end, and a loop stops emitting.
            #[constant]
            const EXIT_MODE_FINISH: i32 = ExitMode::Finish as i32;
            /// The particles vanish with the node.
            #[constant]
            const EXIT_MODE_KILL: i32 = ExitMode::Kill as i32;

            /// Emitted when an instance has ended, and its last particle is gone.
            #[signal]
            fn finished();

            /// Emitted for each of the events that the effect's emitters declare, such as a collision.
            #[signal]
            fn particle_event(event_name: StringName, position: $vector, velocity: $vector, normal: $vector);

            /// Starts another instance of the effect. Those that are playing continue.
            #[func]
            fn play(&mut self) {
                self.emitting = true;
                self.player.play(&self.get_settings());
            }

            /// Stops emission. The particles complete their lifetimes, or fade over [member fade_out].
            #[func]
            fn stop(&mut self) {
                self.emitting = false;
                self.player.stop();
            }

            /// Removes all particles, and plays the effect from the beginning.
            #[func]
            fn restart(&mut self) {
                self.player.kill();
                self.play();
            }

            /// Restarts the newest instance at the age of `seconds`.
            #[func]
            fn seek(&self, seconds: f32) {
                self.player.seek(seconds);
            }

            /// Sets the effect's parameter `name` to a number, a vector or a [Color]. `null` restores its default.
            #[func]
            fn set_parameter(&mut self, name: String, value: Variant) {
                let effect = find_effect(self.effect.as_ref());
                let slot = effect.as_ref().map(|effect| effect.param(&name));
                match slot.map_or(Ok(&name), |slot| slot.map(|slot| &slot.name)) {
                    Ok::<_, Diagnostic>(name) => self.player.set_parameter(self.effect.as_ref(), name, value),
                    Err(diagnostic) => godot_error!("Embra: in {}: {diagnostic}", self.base().get_name()),
                }
            }

            /// Returns the value of the effect's parameter `name`, or `null` if there is none.
            #[func]
            fn get_parameter(&self, name: String) -> Variant {
                self.player.get_parameter(self.effect.as_ref(), &name).unwrap_or_default()
            }

            #[func]
            fn set_effect(&mut self, effect: Option<Gd<EmbraEffect>>) {
                let callback = self.base().callable("_handle_effect_change");
                if let Some(mut previous_effect) = std::mem::replace(&mut self.effect, effect) {
                    previous_effect.disconnect("changed", &callback);
                }
                if let Some(effect) = &mut self.effect {
                    effect.connect_flags("changed", &callback, godot::classes::object::ConnectFlags::DEFERRED);
                }
                self._handle_effect_change();
            }

            #[func]
            fn is_emitting(&self) -> bool {
                self.emitting && (!self.player.has_played() || Engine::singleton().is_editor_hint() || self.player.is_emitting())
            }

            #[func]
            fn set_emitting(&mut self, emitting: bool) {
                match emitting {
                    true if self.player.is_emitting() => {}
                    true => self.play(),
                    false => self.stop(),
                }
            }

            #[func]
            fn set_tint(&mut self, tint: Color) {
                self.tint = tint;
                self.player.apply_settings(&self.get_settings());
            }

            #[func]
            fn set_amount_ratio(&mut self, amount_ratio: f32) {
                self.amount_ratio = amount_ratio;
                self.player.apply_settings(&self.get_settings());
            }

            #[func]
            fn set_speed_scale(&mut self, speed_scale: f32) {
                self.speed_scale = speed_scale;
                self.player.apply_settings(&self.get_settings());
            }

            #[func]
            fn set_fade_out(&mut self, fade_out: f32) {
                self.fade_out = fade_out;
                self.player.apply_settings(&self.get_settings());
            }

            #[func]
            fn set_exit_mode(&mut self, exit_mode: ExitMode) {
                self.exit_mode = exit_mode;
                self.player.apply_settings(&self.get_settings());
            }

            #[func]
            fn set_target(&mut self, target: NodePath) {
                self.target = target;
                self.replace_playback();
            }

            #[func]
            fn _handle_effect_change(&mut self) {
                self.replace_playback();
                self.refresh_inspector();
            }

            #[func]
            fn _handle_effect_load(&mut self, source: GString) {
                if self.effect.as_ref().is_some_and(|effect| effect.get("source") == source.to_variant()) {
                    self.emitting = self.is_emitting();
                    self.start_playback();
                    self.refresh_inspector();
                }
            }

            $($methods)*
        }

        impl $class {
            fn get_settings(&self) -> PlayerSettings {
                let has_target = !self.target.is_empty() && self.base().is_inside_tree();
                PlayerSettings {
                    node: self.to_gd().upcast(),
                    effect: self.effect.clone(),
                    target: has_target.then(|| self.base().get_node_or_null(&self.target)).flatten(),
                    tint: self.tint,
                    amount_ratio: self.amount_ratio,
                    speed_scale: self.speed_scale,
                    preprocess: self.preprocess,
                    fade_out: self.fade_out,
                    seed: self.use_fixed_seed.then_some(self.seed),
                    exit_mode: self.exit_mode,
                    layers: self.get_render_layers(),
                }
            }

            /// Starts playing if the node is emitting and has no instance.
            fn start_playback(&mut self) {
                if !self.base().is_inside_tree() {
                    return;
                }
                let settings = self.get_settings();
                NodePlayer::prepare_canvas_shaders(&settings);
                // A reload changes the inspector, and starts an effect that has had an error.
                if Engine::singleton().is_editor_hint() || self.effect.is_some() && find_effect(self.effect.as_ref()).is_none() {
                    let callback = self.base().callable("_handle_effect_load");
                    let mut singleton = get_singleton("Embra");
                    if !singleton.is_connected("effect_loaded", &callback) {
                        singleton.connect("effect_loaded", &callback);
                    }
                }
                self.player.forget_detached_instances();
                if self.emitting && !self.player.has_played() {
                    self.player.play(&settings);
                }
            }

            fn refresh_inspector(&mut self) {
                self.base_mut().notify_property_list_changed();
                self.base_mut().update_configuration_warnings();
            }

            fn replace_playback(&mut self) {
                self.emitting = self.is_emitting();
                self.player.kill();
                self.start_playback();
            }

            fn open_in_editor(&mut self) {
                if let Some(effect) = &mut self.effect {
                    effect.bind_mut().open_in_editor();
                }
            }
        }

        #[godot_api]
        impl $interface for $class {
            fn exit_tree(&mut self) {
                self.emitting = self.is_emitting();
            }

            fn on_notification(&mut self, notification: $notification) {
                match notification {
                    // By now the node's target has entered the tree too.
                    $notification::POST_ENTER_TREE => self.start_playback(),
                    $notification::RESET_PHYSICS_INTERPOLATION => {
                        with_runtime(|runtime| runtime.owners.mark_teleport(self.base().instance_id()));
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                let warning = match &self.effect {
                    None => Some("Nothing is drawn, because no effect is set."),
                    Some(effect) => find_effect(Some(effect))
                        .is_none()
                        .then_some("The effect has no source, or has an error. See the Output panel."),
                };
                warning.into_iter().map(GString::from).collect()
            }

            fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
                let group = PropertyInfo::new_group("Parameters", PARAMETER_PREFIX);
                [group].into_iter().chain(self.player.list_properties(self.effect.as_ref())).collect()
            }

            fn on_get(&self, property: StringName) -> Option<Variant> {
                self.player.get_parameter(self.effect.as_ref(), property.to_string().strip_prefix(PARAMETER_PREFIX)?)
            }

            fn on_set(&mut self, property: StringName, value: Variant) -> bool {
                let property = property.to_string();
                let name = property.strip_prefix(PARAMETER_PREFIX);
                name.map(|name| self.player.set_parameter(self.effect.as_ref(), name, value)).is_some()
            }

            fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
                NodePlayer::get_default_parameter(self.effect.as_ref(), property.to_string().strip_prefix(PARAMETER_PREFIX)?)
            }
        }
    };
}

define_effect_node! {
    /// Plays an [EmbraEffect] in a 3D scene.
    ///
    /// The effect follows the node's transform, visibility and process mode, and plays in the editor too. For a one-shot
    /// that needs no node, see [method Embra.play].
    struct EmbraEffect3D {
        /// The render layers that the effect is drawn on.
        #[export(flags_3d_render)]
        #[var(set)]
        #[init(val = 1)]
        layers: u32,
    }
    base = Node3D, interface = INode3D, notification = Node3DNotification, vector = Vector3;

    #[func]
    fn set_layers(&mut self, layers: u32) {
        self.layers = layers;
        self.player.apply_settings(&self.get_settings());
    }

    fn get_render_layers(&self) -> u32 {
        self.layers
    }
}

define_effect_node! {
    /// Plays an [EmbraEffect] on a 2D canvas, also as the child of a [Control].
    ///
    /// The effect is drawn in the node's position in the canvas order, with its modulation and clipping. One meter is
    /// `embra/2d/pixels_per_meter` pixels, which is a project setting.
    struct EmbraEffect2D {}
    base = Node2D, interface = INode2D, notification = CanvasItemNotification, vector = Vector2;

    /// A canvas item has its own visibility layers.
    fn get_render_layers(&self) -> u32 {
        0
    }
}
