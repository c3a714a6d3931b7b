//! Converts particle lights to Bevy point lights, and Bevy's lights to the lighting of `lit`
//! particles.

use std::f32::consts::PI;

use bevy::camera::Exposure;
use bevy::camera::visibility::RenderLayers;
use bevy::light::GlobalAmbientLight;
use bevy::prelude::*;
use embra_wgpu::Lighting;

use crate::fx::Embra;

/// Marks the point lights that represent particle lights. These entities are pooled, and have an
/// intensity of 0 while unused.
#[derive(Component)]
pub struct ParticleLight;

type LightComponents<'a> =
    (&'a mut PointLight, &'a mut Transform, &'a mut GlobalTransform, &'a mut RenderLayers);

/// Returns the render layers that are set in `mask`.
fn to_render_layers(mask: u32) -> RenderLayers {
    (0..u32::BITS as usize).filter(|&layer| mask >> layer & 1 == 1).collect()
}

pub(crate) fn sync_particle_lights(
    embra: Res<Embra>,
    mut light_entities: Query<LightComponents, With<ParticleLight>>,
    cameras: Query<(&Camera, Option<&Exposure>), With<Camera3d>>,
    mut commands: Commands,
) {
    let Some((_, exposure)) = cameras.iter().find(|(camera, _)| camera.is_active) else { return };
    // Embra's light color is the exposed color of a white surface 1 m away.
    let lumens = 4.0 * PI * PI / exposure.copied().unwrap_or_default().exposure();
    let mut new_lights =
        embra.lights().iter().zip(embra.get_light_masks()).map(|(light, &mask)| {
            let strength = Vec3::from(light.color).max_element().max(f32::MIN_POSITIVE);
            let color = LinearRgba::from_vec3(Vec3::from(light.color) / strength).into();
            let point = PointLight {
                color,
                intensity: strength * lumens,
                range: light.range,
                radius: 0.25,
                ..default()
            };
            (point, Transform::from_translation(light.position.into()), to_render_layers(mask))
        });
    for (mut light, mut transform, mut global, mut layers) in &mut light_entities {
        if let Some((point, new_transform, new_layers)) = new_lights.next() {
            *light = point;
            *transform = new_transform;
            *global = new_transform.into();
            layers.set_if_neq(new_layers);
        } else if light.intensity > 0.0 {
            light.intensity = 0.0;
            light.range = 0.01;
        }
    }
    for (point, new_transform, layers) in new_lights {
        commands.spawn((
            ParticleLight,
            point,
            new_transform,
            layers,
            GlobalTransform::from(new_transform),
            InheritedVisibility::VISIBLE,
        ));
    }
}

#[derive(bevy::ecs::query::QueryData)]
pub(crate) struct SunQuery {
    pub(crate) entity: Entity,
    pub(crate) light: &'static DirectionalLight,
    transform: &'static GlobalTransform,
    visibility: &'static InheritedVisibility,
}

#[derive(bevy::ecs::system::SystemParam)]
pub(crate) struct SceneLights<'w, 's> {
    directional_lights: Query<'w, 's, SunQuery>,
    ambient: Option<Res<'w, GlobalAmbientLight>>,
}

impl SceneLights<'_, '_> {
    /// Returns the brightest directional light.
    pub(crate) fn find_sun(&self) -> Option<SunQueryItem<'_, '_>> {
        let visible = self.directional_lights.iter().filter(|item| item.visibility.get());
        visible.max_by(|a, b| a.light.illuminance.total_cmp(&b.light.illuminance))
    }

    /// Writes the brightest directional light and the ambient light to `lighting`, scaled by
    /// `exposure`. `camera_ambient` overrides the global ambient light.
    pub(crate) fn write_lighting(
        &self,
        lighting: &mut Lighting,
        camera_ambient: Option<&AmbientLight>,
        exposure: Exposure,
    ) {
        let apply_exposure = |color: Color, strength: f32| {
            color.to_linear().to_vec3() * strength * exposure.exposure()
        };
        let sun = self.find_sun();
        lighting.to_sun = sun.as_ref().map_or(Vec3::Y, |sun| *sun.transform.back());
        lighting.sun = sun
            .map_or(Vec3::ZERO, |sun| apply_exposure(sun.light.color, sun.light.illuminance / PI));
        let global =
            self.ambient.as_ref().map(|light| apply_exposure(light.color, light.brightness));
        lighting.ambient = camera_ambient
            .map(|light| apply_exposure(light.color, light.brightness))
            .or(global)
            .unwrap_or_default();
    }
}
