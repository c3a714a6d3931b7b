//! Updates the manager with Bevy's time, entities and cameras.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

use crate::fx::Embra;
use crate::owners::{Scene, mask};
use crate::replay::{ReplayQuery, advance_replays};

pub(crate) fn convert_camera(
    camera: &Camera,
    transform: &GlobalTransform,
    layers: Option<&RenderLayers>,
) -> embra::Camera {
    embra::Camera::new(transform.affine().inverse().into(), camera.clip_from_view())
        .with_mask(layers.map_or(1, mask))
}

pub(crate) fn sync_owners(mut embra: ResMut<Embra>, scene: Scene) {
    let Embra { effects, owners, .. } = &mut *embra;
    owners.sync_with_scene(effects, &scene);
}

pub(crate) fn update_effects(
    mut embra: ResMut<Embra>,
    real_time: Res<Time<Real>>,
    virtual_time: Res<Time<Virtual>>,
    cameras: Query<(&Camera, &GlobalTransform, Option<&RenderLayers>)>,
    mut replays: Query<ReplayQuery>,
    mut commands: Commands,
    mut last_speed: Local<Option<f32>>,
) {
    // The time scale is set separately from the timestep, so that `unscaled` instances run in a pause.
    let speed = virtual_time.effective_speed();
    // `release_all` resets the scale to 1.
    if last_speed.replace(speed) != Some(speed) || embra.get_time_scale() == 1.0 {
        embra.set_time_scale(speed);
    }
    let seconds = if speed > 0.0 {
        virtual_time.delta_secs() / speed
    } else {
        real_time.delta().min(virtual_time.max_delta()).as_secs_f32()
    };
    let active = cameras.iter().filter(|(camera, ..)| camera.is_active);
    let cameras: Vec<_> = active
        .map(|(camera, transform, layers)| convert_camera(camera, transform, layers))
        .collect();
    advance_replays(&mut embra, &mut replays, &mut commands, seconds);
    embra.update(seconds, &cameras);
}
