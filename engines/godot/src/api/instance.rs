//! A script's reference to one playback of an effect.

use embra::{Effects, Handle, Property};
use godot::prelude::*;

use super::playback::set_parameter;
use crate::convert::{param_to_variant, to_linear_color};
use crate::main_loop::run_command;
use crate::runtime::Runtime;
use crate::signals::Listener;

/// One playback of an effect, as returned by [method Embra.play].
///
/// There is no need to keep or free it. Once the instance has ended, its methods do nothing. The setters return the
/// instance, so that calls can be chained: `Embra.play(HIT, position).set_tint(Color.RED).set_scale(2.0)`.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub(crate) struct EmbraInstance {
    handle: Handle,
    base: Base<RefCounted>,
}

impl EmbraInstance {
    /// Returns an object that emits the signals of `handle`.
    pub(super) fn listen(runtime: &mut Runtime, handle: Handle, is_canvas: bool) -> Gd<Self> {
        let instance = Gd::from_init_fn(|base| Self { handle, base });
        let listener = Listener {
            id: instance.instance_id(),
            reference: Some(instance.clone().upcast()),
            is_canvas,
        };
        runtime.signals.listeners.insert(handle, listener);
        instance
    }

    /// Returns the result of a play that has failed. It emits `finished`, so that an `await` returns.
    pub(super) fn create_ended() -> Gd<Self> {
        let instance = Gd::from_init_fn(|base| Self { handle: Handle::default(), base });
        let listener = Listener {
            id: instance.instance_id(),
            reference: Some(instance.clone().upcast()),
            is_canvas: false,
        };
        crate::main_loop::with_runtime(|runtime| runtime.signals.push_finished(listener));
        instance
    }

    fn run<R>(&self, command: impl FnOnce(&mut Effects, Handle) -> R) -> Option<R> {
        run_command(|runtime| Ok(command(&mut runtime.effects, self.handle)))
    }

    fn set_property(&self, property: Property, value: impl Into<embra::ParamValue>) -> Gd<Self> {
        self.run(|effects, handle| effects.set(handle, property, value));
        self.to_gd()
    }
}

#[godot_api]
impl EmbraInstance {
    /// Emitted when the instance has ended, for any reason, and its last particle is gone.
    #[signal]
    fn finished();

    /// Emitted for each of the events that the effect's emitters declare, such as a collision. The vectors are [Vector3]
    /// in 3D, and [Vector2] in pixels in 2D.
    #[signal]
    fn particle_event(
        event_name: StringName,
        position: Variant,
        velocity: Variant,
        normal: Variant,
    );

    /// Returns `true` until the instance has ended.
    #[func]
    fn is_playing(&self) -> bool {
        self.run(|effects, handle| effects.is_alive(handle)).unwrap_or(false)
    }

    /// Returns a description of the instance's state, which says why it is not visible.
    #[func]
    fn get_status(&self) -> String {
        self.run(|effects, handle| effects.explain(handle).to_string()).unwrap_or_default()
    }

    /// Stops emission. The instance ends when its particles have died.
    #[func]
    fn stop(&self) {
        self.run(Effects::stop);
    }

    /// Stops emission, and fades the instance out over `seconds`.
    #[func]
    fn fade_out(&self, seconds: f32) {
        self.run(|effects, handle| effects.fade_out(handle, seconds));
    }

    /// Removes the instance and its particles immediately.
    #[func]
    fn kill(&self) {
        self.run(Effects::kill);
    }

    /// Moves the instance to `to`, which is a position or a transform. Spawns are spread along the path.
    #[func]
    fn move_to(&self, to: Variant) {
        run_command(|runtime| {
            Ok(runtime
                .effects
                .move_to(self.handle, runtime.spaces.canvas_space.to_placement(&to)?.pose))
        });
    }

    /// Sets the effect's parameter `name` to a number, a vector or a [Color].
    #[func]
    fn set_parameter(&self, name: String, value: Variant) -> Gd<Self> {
        run_command(|runtime| set_parameter(runtime, self.handle, &name, &value));
        self.to_gd()
    }

    /// Returns the value of the effect's parameter `name`, or `null` once the instance has ended.
    #[func]
    fn get_parameter(&self, name: String) -> Variant {
        self.run(|effects, handle| effects.get(handle, name.as_str()))
            .flatten()
            .map(param_to_variant)
            .unwrap_or_default()
    }

    /// Multiplies the color of every particle by `tint`.
    #[func]
    fn set_tint(&self, tint: Color) -> Gd<Self> {
        self.set_property(Property::Tint, to_linear_color(tint))
    }

    /// Scales the effect uniformly.
    #[func]
    fn set_scale(&self, scale: f32) -> Gd<Self> {
        self.set_property(Property::Scale, scale)
    }

    /// Multiplies the instance's time by `scale`. At 0, it is frozen.
    #[func]
    fn set_speed_scale(&self, scale: f32) -> Gd<Self> {
        self.set_property(Property::TimeScale, scale)
    }

    /// Stops the instance when it is `seconds` old.
    #[func]
    fn set_duration(&self, seconds: f32) -> Gd<Self> {
        self.set_property(Property::TimeLimit, seconds)
    }
}
