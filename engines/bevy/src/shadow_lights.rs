//! Tells the manager which volumes the shadow maps cover, so that it draws meshes outside the view there.

use bevy::camera::visibility::RenderLayers;
use bevy::light::Cascades;
use bevy::prelude::*;

use crate::fx::Embra;
use crate::owners::mask;

type LightQuery<'a> = (
    AnyOf<((&'a DirectionalLight, &'a Cascades), &'a PointLight, &'a SpotLight)>,
    &'a GlobalTransform,
    &'a InheritedVisibility,
    Option<&'a RenderLayers>,
);

/// Returns an orthographic camera that sees at least the sphere of `range` around `position`.
fn create_range_camera(position: Vec3, range: f32) -> embra::Camera {
    embra::Camera::new(
        Mat4::from_translation(-position),
        Mat4::from_scale(Vec3::splat(range.recip())),
    )
}

pub(crate) fn sync_shadow_cameras(
    mut embra: ResMut<Embra>,
    lights: Query<LightQuery>,
    mut cameras: Local<Vec<embra::Camera>>,
) {
    cameras.clear();
    let visible_lights = lights.iter().filter(|(_, _, visibility, _)| visibility.get());
    for ((directional, point, spot), transform, _, layers) in visible_lights {
        let cascades = directional
            .filter(|(light, _)| light.shadow_maps_enabled)
            .into_iter()
            .flat_map(|(_, cascades)| cascades.cascades.values().flatten())
            .map(|cascade| {
                embra::Camera::new(cascade.world_from_cascade.inverse(), cascade.clip_from_cascade)
            });
        let point_range = point.filter(|light| light.shadow_maps_enabled).map(|light| light.range);
        let spot_range = spot.filter(|light| light.shadow_maps_enabled).map(|light| light.range);
        let range_camera = point_range
            .or(spot_range)
            .map(|range| create_range_camera(transform.translation(), range));
        cameras.extend(
            cascades.chain(range_camera).map(|camera| camera.with_mask(layers.map_or(1, mask))),
        );
    }
    embra.set_shadow_cameras(&cameras);
}
