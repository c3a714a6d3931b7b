//! Converts a view's lights and fog, for the materials that apply those themselves.

use embra::Light;
use embra::glam::Vec3;
use embra_shader::{Fog, FogFalloff, Lighting};
use godot::classes::RenderingServer;
use godot::prelude::*;

use super::index::SceneIndex;
use super::views::View;
use crate::convert::{to_linear_color, to_vec3};
use crate::dynamic::DynamicObject;

/// The scene's omni lights take at most half of a view's point lights. The rest is for particle lights.
const MAX_OMNI_LIGHT_COUNT: usize = 8;
/// The light of a sky whose colors cannot be read.
const UNKNOWN_SKY_LIGHT: Vec3 = Vec3::splat(0.3);

// The values of `Environment.BGMode`, `Environment.AmbientSource` and `Environment.FogMode`.
const BACKGROUND_COLOR: i64 = 1;
const BACKGROUND_SKY: i64 = 2;
const AMBIENT_SOURCE_DISABLED: i64 = 1;
const AMBIENT_SOURCE_COLOR: i64 = 2;
const AMBIENT_SOURCE_SKY: i64 = 3;
const FOG_MODE_DEPTH: i64 = 1;

fn to_linear_rgb(color: Color) -> Vec3 {
    Vec3::from_slice(&to_linear_color(color).0)
}

fn get_light_color(light: &Gd<Node3D>) -> Vec3 {
    to_linear_rgb(light.read("light_color")) * light.read_float("light_energy")
}

fn estimate_sky_light(environment: &Gd<Object>) -> Vec3 {
    let material =
        environment.find_object("get_sky").and_then(|sky| sky.find_object("get_material"));
    let Some(material) = material.filter(|material| material.is_class("ProceduralSkyMaterial"))
    else {
        return UNKNOWN_SKY_LIGHT;
    };
    let colors = ["sky_top_color", "sky_horizon_color", "ground_bottom_color"];
    colors.iter().map(|name| to_linear_rgb(material.read(name))).sum::<Vec3>() / colors.len() as f32
}

fn get_ambient_light(environment: Option<&Gd<Object>>) -> Vec3 {
    let get_clear_color = || to_linear_rgb(RenderingServer::singleton().get_default_clear_color());
    let Some(environment) = environment else { return get_clear_color() };
    let color = to_linear_rgb(environment.read("ambient_light_color"))
        * environment.read_float("ambient_light_energy");
    let background_energy = environment.read_float("background_energy_multiplier");
    match [environment.read::<i64>("ambient_light_source"), environment.read("background_mode")] {
        [AMBIENT_SOURCE_DISABLED, _] => Vec3::ZERO,
        [AMBIENT_SOURCE_COLOR, _] => color,
        [AMBIENT_SOURCE_SKY, _] | [_, BACKGROUND_SKY] => {
            let sky_weight = environment.read_float("ambient_light_sky_contribution");
            color.lerp(estimate_sky_light(environment) * background_energy, sky_weight)
        }
        [_, BACKGROUND_COLOR] => {
            to_linear_rgb(environment.read("background_color")) * background_energy
        }
        _ => get_clear_color() * background_energy,
    }
}

fn is_lighting_view(light: &Gd<Node3D>, view: &View) -> bool {
    light.is_visible_in_tree() && light.find_object("get_world_3d").as_ref() == Some(&view.world)
}

/// Returns the brightest directional light, the ambient light, the nearest omni lights and `particle_lights`.
pub(crate) fn create_lighting(
    view: &View,
    index: &SceneIndex,
    particle_lights: impl Iterator<Item = Light>,
) -> Lighting {
    let mut lighting = Lighting {
        to_sun: Vec3::Y,
        sun: Vec3::ZERO,
        ambient: get_ambient_light(view.environment.as_ref()),
        lights: Vec::new(),
    };
    for sun in index.suns.iter().filter(|sun| is_lighting_view(sun, view)) {
        let color = get_light_color(sun);
        if color.element_sum() > lighting.sun.element_sum() {
            lighting.sun = color;
            lighting.to_sun = to_vec3(sun.get_global_basis().col_c());
        }
    }
    let eye = view.world_from_camera.w_axis.truncate();
    let mut omni_lights: Vec<_> = index.omni_lights.iter().collect();
    // The bits of a float that is not negative have its order.
    omni_lights
        .sort_by_cached_key(|light| to_vec3(light.get_global_position()).distance(eye).to_bits());
    let omni_lights = omni_lights.into_iter().filter(|light| is_lighting_view(light, view));
    lighting.lights.extend(omni_lights.take(MAX_OMNI_LIGHT_COUNT).map(|light| Light {
        position: light.get_global_position().to_array(),
        range: light.read_float("omni_range"),
        color: get_light_color(light).into(),
        importance: 0.0,
    }));
    lighting.lights.extend(particle_lights);
    lighting
}

/// Returns the distance fog of `view`.
pub(crate) fn create_fog(view: &View) -> Fog {
    let Some(environment) =
        view.environment.as_ref().filter(|environment| environment.read("fog_enabled"))
    else {
        return Fog::default();
    };
    let color = to_linear_rgb(environment.read("fog_light_color"))
        * environment.read_float("fog_light_energy");
    let density = environment.read_float("fog_density");
    if environment.read::<i64>("fog_mode") != FOG_MODE_DEPTH {
        return Fog { color, falloff: FogFalloff::Exponential { density }, ..Fog::default() };
    }
    let start = environment.read_float("fog_depth_begin");
    let end = environment.read_float("fog_depth_end");
    Fog {
        color,
        opacity: density.min(1.0),
        falloff: FogFalloff::Linear { start, end },
        ..Fog::default()
    }
}
