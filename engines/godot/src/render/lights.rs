//! Particle lights, as omni lights.

use embra::Light;
use embra::glam::Vec3;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{LightBakeMode, LightParam};
use godot::prelude::*;

use super::rid::OwnedRid;
use crate::convert::to_srgb_color;

/// Godot's light falls with this power of the distance. Embra's has the inverse square, but stays finite at the light,
/// which a lower power approximates.
const ATTENUATION: f32 = 1.4;

struct OmniLight {
    instance: OwnedRid,
    light: OwnedRid,
    scenario: Rid,
}

impl OmniLight {
    fn new(server: &mut Gd<RenderingServer>) -> Self {
        let light = OwnedRid(server.omni_light_create());
        server.light_set_param(light.0, LightParam::ATTENUATION, ATTENUATION);
        server.light_set_bake_mode(light.0, LightBakeMode::DISABLED);
        let instance = OwnedRid(server.instance_create());
        server.instance_set_base(instance.0, light.0);
        Self { instance, light, scenario: Rid::Invalid }
    }

    fn set_scenario(&mut self, server: &mut Gd<RenderingServer>, scenario: Rid) {
        if std::mem::replace(&mut self.scenario, scenario) != scenario {
            server.instance_set_scenario(self.instance.0, scenario);
        }
    }
}

#[derive(Default)]
pub(super) struct LightPool {
    lights: Vec<OmniLight>,
    used_count: usize,
}

impl LightPool {
    /// Shows `light` for this frame, to the cameras that see `layers` of `scenario`.
    pub(super) fn submit_light(&mut self, light: &Light, scenario: Rid, layers: u32) {
        let mut server = RenderingServer::singleton();
        if self.used_count == self.lights.len() {
            self.lights.push(OmniLight::new(&mut server));
        }
        let omni_light = &mut self.lights[self.used_count];
        self.used_count += 1;
        let energy = Vec3::from(light.color).max_element().max(f32::MIN_POSITIVE);
        let color = to_srgb_color((Vec3::from(light.color) / energy).to_array().into());
        server.light_set_color(omni_light.light.0, color);
        server.light_set_param(omni_light.light.0, LightParam::ENERGY, energy);
        server.light_set_param(omni_light.light.0, LightParam::RANGE, light.range.max(1e-3));
        let transform = Transform3D::IDENTITY.translated(Vector3::from_array(light.position));
        server.instance_set_transform(omni_light.instance.0, transform);
        server.instance_set_layer_mask(omni_light.instance.0, layers);
        omni_light.set_scenario(&mut server, scenario);
    }

    /// Hides the lights that this frame has not used.
    pub(super) fn finish_frame(&mut self) {
        let mut server = RenderingServer::singleton();
        for light in &mut self.lights[std::mem::take(&mut self.used_count)..] {
            light.set_scenario(&mut server, Rid::Invalid);
        }
    }
}
