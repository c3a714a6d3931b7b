//! Converts the features of Unity's built-in and URP shaders, which many custom shaders copy.

use glam::Vec4;

use super::material_converter::{AlphaUsage, MaterialConverter};
use super::project::{ProjectColorSpace, is_built_in};
use super::texture_nodes::TextureRole;
use super::textures::Texture;
use crate::images::AlphaSource;
use crate::material_graph::format_constant;
use crate::min_max_gradient::srgb_to_linear;
use crate::to_toml::set_keys;

// The values of the particle shaders' Color Mode that share one keyword.
const COLOR_MODE_SUBTRACTIVE: i64 = 2;
const COLOR_MODE_DIFFERENCE: i64 = 5;
/// The value of Unity's `BlendOp` that subtracts the particle from the background.
const BLEND_OP_REVERSE_SUBTRACT: i64 = 2;
/// The offset of the background at a Distortion Strength of 1, as a fraction of the view.
const DISTORTION_SCALE: f32 = 0.1;
/// The sRGB encoding of `base.rgb`, which restores the texels of a texture that holds linear values.
const ENCODED_BASE_COLOR: &str =
    "base.rgb < 0.0031308 ? base.rgb * 12.92 : 1.055 * base.rgb ^ (1 / 2.4) - 0.055";

impl MaterialConverter<'_> {
    pub(super) fn convert_standard_shader(&mut self) {
        self.convert_main_texture();
        self.convert_tint();
        if self.shader.fixed_blend.is_none() {
            self.convert_standard_features();
        }
    }

    /// Sets the `texture` key, and the keys that follow from the import settings of `texture`.
    pub(super) fn set_main_texture(&mut self, texture: &Texture, alpha_source: AlphaSource) {
        set_keys!(
            self.draw,
            "texture" = self.add_image(texture, alpha_source),
            "pixelated" = texture.is_point_filtered()
        );
        self.has_frames = true;
        if !texture.is_srgb() && self.project.color_space != ProjectColorSpace::Gamma {
            self.graph.color = self.graph.add_expression("linear_base", ENCODED_BASE_COLOR.into());
        }
    }

    /// Converts the main texture, and the blend mode, which depends on it.
    pub(super) fn convert_main_texture(&mut self) {
        let shader = self.shader;
        let slot = shader.find_main_texture(&self.properties);
        let sprite_sheet = self.usage.sprite_sheet;
        let loaded = slot
            .filter(|slot| !is_built_in(&slot.value["m_Texture"]) && sprite_sheet.is_none())
            .and_then(|slot| self.load_slot(slot, "Texture"));
        let texture = sprite_sheet.or(loaded.as_ref());
        let is_opaque = texture.is_some_and(Texture::is_opaque);
        self.blend = shader.infer_blend_mode(&self.properties, self.usage, is_opaque);
        set_keys!(self.draw, "lit" = f32::from(shader.is_lit));
        if self.blend == "cutout" {
            set_keys!(self.draw, "cutoff" = self.properties.get_float("_Cutoff").to_f32_or(0.5));
        }
        let Some(texture) = texture else {
            if slot.is_none() && !shader.is_custom() {
                set_keys!(self.draw, "texture" = "builtin:square");
            }
            return;
        };
        if let Some(slot) = slot {
            let keys = self.convert_uv_keys(slot, texture.get_wrap_modes());
            self.draw.extend(keys);
        }
        if is_opaque && !shader.is_custom() {
            set_keys!(self.draw, "alpha_from" = "alpha");
        }
        let uses_brightness = shader.is_custom() && is_opaque && self.blend == "alpha";
        let alpha_source =
            if uses_brightness { AlphaSource::Brightness } else { texture.get_alpha_source() };
        self.set_main_texture(texture, alpha_source);
    }

    pub(super) fn convert_tint(&mut self) {
        let mut names = self.shader.tint_properties.iter();
        let Some(name) = names.find(|name| self.properties.get_color(name).is_present()) else {
            return;
        };
        let gain = self.shader.get_tint_gain(name);
        self.tint = if self.project.color_space == ProjectColorSpace::Linear || gain == 1.0 {
            self.read_linear_color(name, Vec4::ONE) * gain
        } else {
            srgb_to_linear(self.properties.get_color(name).to_color() * gain)
        };
        // A particle's alpha is at most 1, so the graph applies a larger factor.
        if self.tint.w > 1.02 {
            self.graph.multiply_alpha(&format_constant(&[self.tint.w]));
        }
        self.tint.w = self.tint.w.min(1.0);
    }

    /// Converts the options of the Standard and URP particle shaders.
    pub(super) fn convert_standard_features(&mut self) {
        let properties = self.properties;
        let get_float = |name| properties.get_float(name);
        if get_float("_SoftParticlesEnabled").is_true() {
            let distance = get_float("_SoftParticlesFarFadeDistance").to_f32_or(0.2);
            set_keys!(self.draw, "soft" = distance);
        }
        if get_float("_CameraFadingEnabled").is_true() {
            let distances = ["_CameraNearFadeDistance", "_CameraFarFadeDistance"];
            set_keys!(self.draw, "near_fade" = distances.map(|name| get_float(name).to_f32()));
        }
        let has_distortion = get_float("_DistortionEnabled").is_true()
            || self.shader.custom_name.as_ref().is_some_and(|name| name.contains("Distortion"));
        if has_distortion {
            let strength = get_float("_DistortionStrength").to_f32_or(0.2).abs();
            set_keys!(self.draw, "distortion" = strength * DISTORTION_SCALE);
            let detail = "the distorted background replaces the texture's color";
            self.imported.note_approximation("Distortion Blend", detail);
        }
        if (self.shader.is_lit || has_distortion)
            && let Some(slot) = properties.find_texture(|name| name == "_bumpmap")
        {
            let mut map = self.convert_map(slot);
            set_keys!(map, "strength" = get_float("_BumpScale").to_f32_or(1.0));
            set_keys!(self.draw, "normal_map" = map);
        }
        self.convert_color_mode();
        self.convert_emission();
        if get_float("_BlendOp").to_i64() == BLEND_OP_REVERSE_SUBTRACT {
            let color = self.graph.add_final_color();
            self.graph.replace_final_color(format!("1 - saturate({color})"));
            self.blend = "multiply";
            let detail = "the background is multiplied by the inverse of the color";
            self.imported.note_approximation("Subtractive blending", detail);
        }
    }

    /// Converts a Color Mode other than Multiply, which combines the texture with the particle's color.
    fn convert_color_mode(&mut self) {
        let properties = self.properties;
        let formula = if properties.has_keyword("_COLOROVERLAY_ON") {
            "albedo > 0.5 ? 1 - 2 * (1 - albedo) * (1 - color.rgb) : 2 * albedo * color.rgb"
        } else if properties.has_keyword("_COLORCOLOR_ON") {
            // The hue and the saturation are the particle's, and the value is the texture's.
            "(color.rgb + 0.00001) * max(max(albedo.r, albedo.g), albedo.b) \
             / (max(max(color.r, color.g), color.b) + 0.00001)"
        } else if properties.has_keyword("_COLORADDSUBDIFF_ON") {
            match properties.get_float("_ColorMode").to_i64() {
                COLOR_MODE_SUBTRACTIVE => "albedo - color.rgb",
                COLOR_MODE_DIFFERENCE => "abs(albedo - color.rgb)",
                _ => "albedo + color.rgb",
            }
        } else {
            return;
        };
        self.graph.multiply_color(&format_constant(&self.tint.truncate().to_array()));
        self.tint = Vec4::ONE.with_w(self.tint.w);
        self.graph.add_expression("albedo", self.graph.color.clone());
        let color = self.graph.add_expression("color_mode", formula.into());
        self.graph.replace_final_color(color);
        if self.shader.is_lit {
            self.imported.note_approximation("Color Mode", "the particles are not lit");
        }
    }

    fn convert_emission(&mut self) {
        let color = self.read_linear_color("_EmissionColor", Vec4::ZERO).truncate();
        if !self.properties.has_keyword("_EMISSION") || color.max_element() <= 0.0 {
            return;
        }
        let mut emission = format_constant(&color.to_array());
        if let Some(slot) = self.properties.find_texture(|name| name == "_emissionmap") {
            let texel = self.add_slot_sample(slot, "emission_map", TextureRole::Color);
            emission += &format!(" * {texel}.rgb");
        }
        if self.properties.has_keyword("_ALPHAPREMULTIPLY_ON") && self.blend == "alpha" {
            // With premultiplied blending, alpha fades the albedo and not the emission.
            self.graph.multiply_final_color(&format!("saturate({}) * color.a", self.graph.alpha));
            self.blend = "additive";
            self.alpha_usage = AlphaUsage::Neither;
            self.imported.note_approximation("Emission", "premultiplied blending became additive");
        }
        self.graph.add_emission(emission);
    }
}
