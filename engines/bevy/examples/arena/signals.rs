//! Presents signals, whichever cue or effect they come from: hit-stop, camera shake and flash.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_embra::embra::signal::CameraShake;
use bevy_embra::embra::{Event, Signal, SignalEvent};
use bevy_embra::prelude::*;

/// The material that a flash on this entity makes emissive.
#[derive(Component)]
pub(crate) struct FlashMaterial(pub(crate) Handle<StandardMaterial>);

/// The transform of a camera while it does not shake.
#[derive(Component)]
pub(crate) struct RestTransform(pub(crate) Transform);

/// A signal that has started, and has not stopped.
struct ActiveSignal {
    event: SignalEvent,
    caster: Option<Entity>,
    target: Option<Entity>,
    /// The seconds since the start.
    age: f32,
}

impl ActiveSignal {
    /// Returns a weight that falls from 1 at the start to 0 at the stop.
    fn get_envelope(&self) -> f32 {
        self.event.duration.map_or(1.0, |duration| (1.0 - self.age / duration).max(0.0))
    }

    /// Returns the displacement by `shake` of a camera at `position`, in the camera's space.
    fn get_shake_offset(&self, shake: &CameraShake, position: Vec3) -> Vec3 {
        let distance = position.distance(self.event.pose.position);
        let falloff = shake.radius.map_or(1.0, |radius| (1.0 - distance / radius).max(0.0));
        let phase = self.age * shake.frequency * TAU;
        let direction = Vec3::new((phase * 0.7).sin(), phase.cos(), 0.0);
        direction * shake.amplitude * falloff * self.get_envelope()
    }
}

#[derive(Resource, Default)]
struct ActiveSignals(Vec<ActiveSignal>);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ActiveSignals>()
        .add_systems(PreUpdate, (track_signals, apply_signals).chain());
}

fn track_signals(
    mut messages: MessageReader<EffectMessage>,
    mut signals: ResMut<ActiveSignals>,
    time: Res<Time<Real>>,
) {
    signals.0.iter_mut().for_each(|signal| signal.age += time.delta_secs());
    for message in messages.read() {
        match &message.event {
            Event::SignalStarted(event) if event.is_sustained => signals.0.push(ActiveSignal {
                event: event.clone(),
                caster: message.caster,
                target: message.target,
                age: event.age,
            }),
            Event::SignalStopped(event) => signals.0.retain(|signal| signal.event.id != event.id),
            _ => {}
        }
    }
}

fn apply_signals(
    signals: Res<ActiveSignals>,
    mut figures: Query<(Entity, &mut EffectTime, &mut AnimationPlayer, &FlashMaterial)>,
    mut cameras: Query<(&mut Transform, &RestTransform)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (entity, mut time, mut animation, FlashMaterial(material)) in &mut figures {
        let mut time_scale = 1.0_f32;
        let mut emissive = LinearRgba::BLACK;
        for signal in &signals.0 {
            let is_target = signal.target == Some(entity);
            match &*signal.event.signal {
                Signal::HitStop(hit_stop) if is_target || signal.caster == Some(entity) => {
                    time_scale = time_scale.min(hit_stop.time_scale);
                }
                Signal::Flash(flash) if is_target => {
                    let color = LinearRgba::from_f32_array(flash.color.0);
                    emissive += (color * color.alpha * signal.get_envelope()).with_alpha(0.0);
                }
                _ => {}
            }
        }
        time.scale = time_scale;
        for (_, clip) in animation.playing_animations_mut() {
            clip.set_speed(time_scale);
        }
        // Mutable access uploads the material again.
        if materials.get(material).is_some_and(|material| material.emissive != emissive)
            && let Some(mut material) = materials.get_mut(material)
        {
            material.emissive = emissive;
        }
    }
    for (mut transform, RestTransform(rest)) in &mut cameras {
        let get_offset = |signal: &ActiveSignal| match &*signal.event.signal {
            Signal::CameraShake(shake) => signal.get_shake_offset(shake, rest.translation),
            _ => Vec3::ZERO,
        };
        transform.translation = rest.transform_point(signals.0.iter().map(get_offset).sum());
    }
}
