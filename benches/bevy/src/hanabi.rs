//! The battle and the fountain with bevy_hanabi, which needs an entity for each emitter.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_hanabi::prelude::*;

use crate::{COLOR_KEYS, EMITTERS, PLAYS_PER_FRAME, PositionGenerator, SIZE_KEYS};

/// The values that differ between the emitters of the battle and the fountain.
struct EmitterSettings {
    capacity: u32,
    spawner: SpawnerSettings,
    /// The longest lifetime is twice this.
    min_lifetime: f32,
    size: f32,
    color_keys: [(f32, [f32; 4]); 4],
}

fn create_effect(app: &mut App, settings: EmitterSettings) -> Handle<EffectAsset> {
    let EmitterSettings { capacity, spawner, min_lifetime, size, color_keys } = settings;
    let writer = ExprWriter::new();
    let velocity =
        writer.lit(Vec3::new(-2.5, 4.0, -2.5)).uniform(writer.lit(Vec3::new(2.5, 8.0, 2.5)));
    let initializers = [
        (Attribute::POSITION, writer.lit(Vec3::ZERO)),
        (Attribute::VELOCITY, velocity),
        (Attribute::AGE, writer.lit(0.0)),
        (Attribute::LIFETIME, writer.lit(min_lifetime).uniform(writer.lit(2.0 * min_lifetime))),
    ];
    let initializers =
        initializers.map(|(attribute, value)| SetAttributeModifier::new(attribute, value.expr()));
    let gravity = AccelModifier::new(writer.lit(Vec3::NEG_Y * 9.81).expr());
    let drag = LinearDragModifier::new(writer.lit(0.5).expr());
    let colors =
        bevy_hanabi::Gradient::from_keys(color_keys.map(|(age, color)| (age, Vec4::from(color))));
    let sizes = bevy_hanabi::Gradient::from_keys(
        SIZE_KEYS.map(|(age, scale)| (age, Vec3::splat(scale * size))),
    );
    let effect = EffectAsset::new(capacity, spawner, writer.finish())
        .with_alpha_mode(bevy_hanabi::AlphaMode::Add)
        .update(gravity)
        .update(drag)
        .render(ColorOverLifetimeModifier::new(colors))
        .render(SizeOverLifetimeModifier { gradient: sizes, screen_space_size: false });
    app.world_mut().add_asset(initializers.into_iter().fold(effect, EffectAsset::init))
}

/// Creates an effect for each emitter of the battle, with capacity for `burst_count` bursts.
fn create_effects(app: &mut App, burst_count: u32) -> [Handle<EffectAsset>; 3] {
    app.add_plugins(HanabiPlugin);
    EMITTERS.map(|(count, size)| {
        let settings = EmitterSettings {
            capacity: count * burst_count,
            spawner: SpawnerSettings::once((count as f32).into()),
            min_lifetime: 0.5,
            size,
            color_keys: COLOR_KEYS,
        };
        create_effect(app, settings)
    })
}

/// Plays the equivalent of `fountain.fx.toml` with `rate` spawns per second.
pub(crate) fn add_fountain(app: &mut App, rate: f32) {
    app.add_plugins(HanabiPlugin);
    let settings = EmitterSettings {
        // The mean lifetime is 1.5 s.
        capacity: (rate * 1.6) as u32,
        spawner: SpawnerSettings::rate(rate.into()),
        min_lifetime: 1.0,
        size: 0.035,
        color_keys: [
            (0.0, [1.0, 1.0, 1.0, 0.0]),
            (0.1, [0.52, 0.79, 1.0, 1.0]),
            (0.6, [0.05, 0.27, 1.0, 0.8]),
            (1.0, [0.005, 0.014, 0.05, 0.0]),
        ],
    };
    let effect = create_effect(app, settings);
    app.world_mut().spawn(ParticleEffect::new(effect));
}

/// Resets spawners on demand, as bevy_hanabi's documentation recommends. A spawner bursts at one position
/// per frame, so each play of a frame needs its own. Individual plays have no identity.
pub(crate) fn add_pooled_spawners(app: &mut App) {
    for effect in create_effects(app, 61).iter().cycle().take(3 * PLAYS_PER_FRAME) {
        app.world_mut().spawn(ParticleEffect::new(effect.clone()));
    }
    app.add_systems(
        Update,
        |mut spawners: Query<(&mut Transform, &mut EffectSpawner)>,
         mut positions: Local<PositionGenerator>| {
            for (mut transform, mut spawner) in &mut spawners {
                transform.translation = positions.generate();
                spawner.reset();
            }
        },
    );
}

/// Spawns entities for each play, and despawns them after one second.
pub(crate) fn add_one_shots(app: &mut App) {
    let effects = create_effects(app, 1);
    app.add_systems(
        Update,
        move |mut commands: Commands,
              mut positions: Local<PositionGenerator>,
              mut alive: Local<VecDeque<Entity>>| {
            for _ in 0..PLAYS_PER_FRAME {
                let transform = Transform::from_translation(positions.generate());
                alive.extend(effects.iter().map(|effect| {
                    commands.spawn((ParticleEffect::new(effect.clone()), transform)).id()
                }));
            }
            let expired_count = alive.len().saturating_sub(60 * 3 * PLAYS_PER_FRAME);
            alive.drain(..expired_count).for_each(|entity| commands.entity(entity).despawn());
        },
    );
}
