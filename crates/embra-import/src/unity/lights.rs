//! Converts the Lights module, and the settings of a `Light` component.

use toml::Table;

use super::curves::read_curve_or;
use super::system_converter::SystemConverter;
use super::yaml::Node;
use crate::material_graph::format_constant;
use crate::min_max_curve::MinMaxCurve;
use crate::min_max_gradient::srgb_to_linear;
use crate::to_toml::{set_keys, table};

// The values of Unity's `LightType`.
pub(super) const SPOT_LIGHT: i64 = 0;
pub(super) const POINT_LIGHT: i64 = 2;
pub(super) const SPOT_LIGHT_DETAIL: &str = "the spot light became a point light";

pub(super) fn read_light_type(light: &Node) -> i64 {
    light["m_Type"].to_f32_or(POINT_LIGHT as f32) as i64
}

/// Returns the `light` table for the component `light`, with its intensity and range multiplied.
pub(super) fn convert_light(
    light: &Node,
    intensity_factor: MinMaxCurve,
    range_factor: MinMaxCurve,
) -> Table {
    table!(
        "color" = srgb_to_linear(light["m_Color"].to_color()).with_w(1.0),
        "intensity" = intensity_factor * light["m_Intensity"].to_f32_or(1.0),
        "range" = range_factor * read_range(light),
    )
}

fn read_range(light: &Node) -> f32 {
    light["m_Range"].to_f32_or(4.0)
}

impl<'a> SystemConverter<'a, '_> {
    /// Returns the Lights module, if it creates lights.
    pub(super) fn get_lights_module(&self) -> Option<&'a Node> {
        self.get_module("LightsModule")
            .filter(|module| module["ratio"].to_f32() > 0.0 && !module["light"].is_null_reference())
    }

    pub(super) fn convert_lights(&mut self) {
        let Some(module) = self.get_lights_module() else { return };
        let reference = &module["light"];
        // A reference with a GUID points into another file.
        let is_local = !reference["guid"].is_present();
        let light = if is_local {
            self.prefab.scene.get_fields(reference.file_id())
        } else {
            &Node::Absent
        };
        let size_affects_range = module["range"].is_true();
        let range_factor = read_curve_or(&module["rangeCurve"], 1.0);
        let mean_size = if size_affects_range { self.get_start_size().mean() } else { 1.0 };
        let mut keys = convert_light(
            light,
            read_curve_or(&module["intensityCurve"], 1.0),
            range_factor.clone() * mean_size,
        );
        if size_affects_range && !range_factor.has_curve() {
            let range = range_factor * (read_range(light) / self.uniform_scale.max(1e-6));
            set_keys!(keys, "range" = format!("size * {}", range.to_expression()));
        }
        let particle_count = self.estimate_particle_count(&self.read_emission()).max(1.0);
        let max_ratio =
            module["maxLights"].to_f32_or(20.0) / particle_count.min(self.get_max_particles());
        set_keys!(keys, "chance" = module["ratio"].to_f32().min(max_ratio));
        if module["color"].is_false() {
            // The particle's color multiplies the light's.
            let color = srgb_to_linear(light["m_Color"].to_color()).truncate();
            let color = format_constant(&color.to_array());
            set_keys!(keys, "color" = format!("rgba({color} / max(color.rgb, 0.001), 1)"));
        }
        let ignores_alpha = module["intensity"].is_false();
        set_keys!(self.emitter, "light" = keys);
        if ignores_alpha {
            self.note_approximation(
                "Alpha Affects Intensity",
                "the particle's alpha scales the light",
            );
        }
        if !light.is_present() {
            self.note_approximation(
                "Lights",
                "the Light component is in another prefab, so the light is white",
            );
        } else if read_light_type(light) == SPOT_LIGHT {
            self.note_approximation("Lights", SPOT_LIGHT_DETAIL);
        }
    }
}
