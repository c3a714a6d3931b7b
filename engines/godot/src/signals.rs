//! Converts the manager's events to Godot signals and log messages.

use embra::glam::Vec3;
use embra::{EffectId, Effects, Event, Handle, Owner, ProjectileEvent, Signal, SignalEvent};
use foldhash::HashMap;
use godot::prelude::*;

use crate::assets::AssetStore;
use crate::convert::{CanvasSpace, param_to_variant, to_srgb_color, to_vector3};
use crate::log::{log_error, log_warning};
use crate::mask::Destination;
use crate::owners::Owners;

/// The object that emits the signals of one instance.
pub(crate) struct Listener {
    pub(crate) id: InstanceId,
    /// Keeps a reference-counted listener alive until its instance has ended, so that `await` returns.
    pub(crate) reference: Option<Gd<RefCounted>>,
    pub(crate) is_canvas: bool,
}

/// A signal that is emitted once the runtime is no longer borrowed.
pub(crate) struct PendingSignal {
    emitter_id: InstanceId,
    name: &'static str,
    arguments: Vec<Variant>,
    _reference: Option<Gd<RefCounted>>,
}

impl PendingSignal {
    pub(crate) fn emit(self) {
        // An earlier signal's handler may have freed the emitter.
        if let Ok(mut emitter) = Gd::<Object>::try_from_instance_id(self.emitter_id) {
            emitter.emit_signal(self.name, &self.arguments);
        }
    }
}

/// What the conversion of events reads.
pub(crate) struct EventContext<'a> {
    pub(crate) effects: &'a Effects,
    pub(crate) owners: &'a Owners,
    pub(crate) assets: &'a AssetStore,
    pub(crate) canvas_space: CanvasSpace,
}

impl EventContext<'_> {
    fn to_vector(&self, vector: Vec3, is_canvas: bool) -> Variant {
        if is_canvas {
            self.canvas_space.to_pixels(vector).to_variant()
        } else {
            to_vector3(vector).to_variant()
        }
    }

    fn find_node(&self, owner: Option<Owner>) -> Variant {
        owner.and_then(|owner| self.owners.find_node(owner)).to_variant()
    }

    fn describe_signal(&self, event: &SignalEvent) -> VarDictionary {
        let mut description: VarDictionary = match &*event.signal {
            Signal::Sound(sound) => {
                vdict! { "type" => "sound", "name" => sound.name.as_str(), "volume" => sound.volume, "pitch" => sound.pitch }
            }
            Signal::CameraShake(shake) => vdict! {
                "type" => "camera_shake",
                "amplitude" => shake.amplitude,
                "frequency" => shake.frequency,
                "radius" => shake.radius.unwrap_or(f32::INFINITY),
            },
            Signal::HitStop(hit_stop) => {
                vdict! { "type" => "hit_stop", "time_scale" => hit_stop.time_scale }
            }
            Signal::Flash(flash) => {
                vdict! { "type" => "flash", "color" => to_srgb_color(flash.color) }
            }
            Signal::Rumble(rumble) => {
                vdict! { "type" => "rumble", "low" => rumble.low, "high" => rumble.high }
            }
            Signal::Custom(custom) => {
                let mut values = VarDictionary::new();
                for (name, value) in &custom.values.0 {
                    values.set(name.as_str(), &param_to_variant(*value));
                }
                vdict! { "type" => "custom", "name" => custom.name.as_str(), "text" => custom.text.as_str(), "values" => &values }
            }
        };
        description.set("id", event.id.cast_signed());
        description.set(
            "position",
            &self.to_vector(event.pose.position, Destination::from_mask(event.mask).is_canvas()),
        );
        description.set("owner", &self.find_node(event.owner));
        description.set("caster", &self.find_node(event.caster));
        description.set("target", &self.find_node(event.target));
        description.set("duration", event.duration.unwrap_or(f32::INFINITY));
        description.set("fade_out", event.fade_out);
        description.set("sustained", event.is_sustained);
        description
    }

    fn describe_projectile(&self, event: &ProjectileEvent) -> Vec<Variant> {
        let is_canvas = event.caster.is_some_and(|caster| self.owners.is_on_canvas(caster));
        vec![
            self.find_node(event.caster),
            self.find_node(event.target),
            self.to_vector(event.position, is_canvas),
        ]
    }
}

pub(crate) struct SignalQueue {
    singleton_id: InstanceId,
    pub(crate) listeners: HashMap<Handle, Listener>,
    pub(crate) pending_signals: Vec<PendingSignal>,
}

impl SignalQueue {
    pub(crate) fn new(singleton_id: InstanceId) -> Self {
        Self { singleton_id, listeners: HashMap::default(), pending_signals: Vec::new() }
    }

    fn push_signal(&mut self, emitter_id: InstanceId, name: &'static str, arguments: Vec<Variant>) {
        self.pending_signals.push(PendingSignal { emitter_id, name, arguments, _reference: None });
    }

    pub(crate) fn push_finished(&mut self, listener: Listener) {
        let Listener { id, reference, .. } = listener;
        self.pending_signals.push(PendingSignal {
            emitter_id: id,
            name: "finished",
            arguments: Vec::new(),
            _reference: reference,
        });
    }

    /// Queues the signals of the last update's events, and logs its errors.
    pub(crate) fn push_events(&mut self, context: &EventContext) {
        // An instance's particle events can follow its end in the same update.
        for event in context.effects.events() {
            self.push_event(context, event);
        }
        for event in context.effects.events() {
            if let Event::Ended { handle, .. } = event
                && let Some(listener) = self.listeners.remove(handle)
            {
                self.push_finished(listener);
            }
        }
    }

    fn push_event(&mut self, context: &EventContext, event: &Event) {
        let singleton_id = self.singleton_id;
        match event {
            Event::Particle { handle, event } => {
                let listener = self.listeners.get(handle);
                let is_canvas = listener.map_or_else(
                    || {
                        context
                            .effects
                            .get_owner(*handle)
                            .is_some_and(|owner| context.owners.is_on_canvas(owner))
                    },
                    |listener| listener.is_canvas,
                );
                let normal = if is_canvas {
                    event.normal / context.canvas_space.pixels_per_meter
                } else {
                    event.normal
                };
                let mut arguments = vec![StringName::from(&*event.name).to_variant()];
                arguments.extend(
                    [event.position, event.velocity, normal]
                        .map(|vector| context.to_vector(vector, is_canvas)),
                );
                if let Some(id) = listener.map(|listener| listener.id) {
                    self.push_signal(id, "particle_event", arguments.clone());
                }
                self.push_signal(singleton_id, "particle_event", arguments);
            }
            Event::SignalStarted(event) => {
                let description = context.describe_signal(event);
                if let Signal::Sound(sound) = &*event.signal
                    && !event.is_sustained
                {
                    let name = StringName::from(&sound.name).to_variant();
                    let arguments = vec![
                        name,
                        description.at("position"),
                        sound.volume.to_variant(),
                        sound.pitch.to_variant(),
                    ];
                    self.push_signal(singleton_id, "sound_requested", arguments);
                }
                self.push_signal(
                    singleton_id,
                    "cue_signal_started",
                    vec![description.to_variant()],
                );
            }
            Event::SignalStopped(event) => {
                self.push_signal(
                    singleton_id,
                    "cue_signal_stopped",
                    vec![context.describe_signal(event).to_variant()],
                );
            }
            Event::Launched(event) => self.push_signal(
                singleton_id,
                "projectile_launched",
                context.describe_projectile(event),
            ),
            Event::Arrived(event) => self.push_signal(
                singleton_id,
                "projectile_arrived",
                context.describe_projectile(event),
            ),
            Event::Loaded(id) => self.report_load(context, *id),
            Event::Warning(warning) => log_warning(warning),
            Event::Error(error) => log_error(error),
            _ => {}
        }
    }

    fn report_load(&mut self, context: &EventContext, id: EffectId) {
        if let Some(effect) = context.effects.effect(id) {
            effect.warnings().iter().for_each(|warning| log_warning(&warning.clone().into()));
            embra_shader::check_shaders(effect)
                .into_iter()
                .for_each(|error| log_error(&error.into()));
        }
        if let Some(path) = context.assets.find_source_path(id) {
            self.push_signal(self.singleton_id, "effect_loaded", vec![path.to_variant()]);
        }
    }
}
