//! The battle with bevy_enoki, which needs a spawner for each emitter.

use bevy::prelude::*;
use bevy_enoki::prelude::*;

use crate::{COLOR_KEYS, EMITTERS, PLAYS_PER_FRAME, PositionGenerator, SIZE_KEYS, TIMESTEP};

fn create_effects(app: &mut App) -> [Handle<Particle2dEffect>; 3] {
    app.add_plugins(EnokiPlugin);
    EMITTERS.map(|(count, size)| {
        let colors = COLOR_KEYS.iter().fold(MultiCurve::new(), |curve, &(age, color)| {
            curve.with_point(LinearRgba::from_f32_array(color), age, None)
        });
        let sizes = SIZE_KEYS.iter().fold(MultiCurve::new(), |curve, &(age, scale)| {
            curve.with_point(scale * size, age, None)
        });
        app.world_mut().add_asset(Particle2dEffect {
            spawn_rate: TIMESTEP * 0.99,
            spawn_amount: count,
            emission_shape: EmissionShape::Circle(0.1),
            lifetime: Rval(0.75, 1.0 / 3.0),
            linear_speed: Some(Rval(6.0, 1.0 / 3.0)),
            direction: Some(Rval(Vec2::Y, 25.0 / 180.0)),
            angular_speed: Some(Rval(1.5, 1.0)),
            gravity_direction: Some(Rval(Vec2::NEG_Y, 0.0)),
            gravity_speed: Some(Rval(9.81, 0.0)),
            linear_damp: Some(Rval(0.5, 0.0)),
            scale_curve: Some(sizes),
            color_curve: Some(colors),
            ..default()
        })
    })
}

/// Spawns entities for each play, as bevy_enoki's README recommends for a burst.
pub(crate) fn add_one_shots(app: &mut App) {
    let effects = create_effects(app);
    app.add_systems(
        PreUpdate,
        move |mut commands: Commands, mut positions: Local<PositionGenerator>| {
            for _ in 0..PLAYS_PER_FRAME {
                let transform = Transform::from_translation(positions.generate());
                for effect in &effects {
                    commands.spawn((
                        ParticleSpawner::default(),
                        ParticleEffectHandle(effect.clone()),
                        OneShot::Despawn,
                        transform,
                        GlobalTransform::from(transform),
                    ));
                }
            }
        },
    );
}

/// Adds spawners that burst in every frame. Individual plays have no identity.
pub(crate) fn add_pooled_spawners(app: &mut App) {
    for effect in create_effects(app).iter().cycle().take(3 * PLAYS_PER_FRAME) {
        app.world_mut().spawn((
            ParticleSpawner::default(),
            ParticleEffectHandle(effect.clone()),
            Transform::default(),
        ));
    }
    app.add_systems(
        PreUpdate,
        |mut spawners: Query<&mut Transform, With<ParticleEffectHandle>>,
         mut positions: Local<PositionGenerator>| {
            spawners
                .iter_mut()
                .for_each(|mut transform| transform.translation = positions.generate());
        },
    );
}
