//! Converts the keys from `texture` to `ramp`. Each node's color has straight alpha.

use embra_effect::Value;
use embra_effect::draw::nodes::TextureContents;
use embra_effect::draw::{Blend, Channel, OverlayBlend, TextureMap};
use embra_effect::settings::Setting;
use toml::toml;

use super::Converter;
use super::maps::{MapUse, select_channel};
use crate::graph::renderer_path::modify_table;
use crate::graph::schema::BASE_COLOR_KEYS;
use crate::model::tree;

const MAX_CHANNEL: &str = "max(max(texel.r, texel.g), texel.b)";

/// The expressions for a material's color, before the particle's color multiplies it.
pub(super) struct BaseColor {
    pub(super) rgb: String,
    pub(super) alpha: String,
}

impl Converter<'_> {
    /// Returns `texel` with its alpha limited to its brightest channel.
    fn derive_alpha(&mut self, texel: String) -> String {
        let expression = format!("min({MAX_CHANNEL}, 1)");
        let luminance =
            self.writer.add_math("luminance", &expression, [("texel", texel.as_str().into())]);
        let inputs = [("texel", texel.into()), ("luminance", luminance.into())];
        self.writer.add_math(
            "alpha_from_luminance",
            "vec4(texel.rgb / luminance, texel.a * luminance)",
            inputs,
        )
    }

    fn apply_overlay(&mut self, map: &TextureMap, texel: String, uv: &str) -> String {
        let map_use = MapUse {
            contents: TextureContents::Color,
            ..MapUse::new("overlay", map, "builtin:noise")
        };
        let overlay = self.sample_map(map_use, uv);
        let overlay = select_channel(&overlay, map.channel)
            .map_or(overlay, |gray| format!("vec4(vec3({gray}), 1)"));
        let strength = self.writer.add_strength("overlay", map);
        let expression = match self.keys.overlay_blend {
            OverlayBlend::Multiply => {
                let inputs = [("overlay", overlay.into()), ("strength", strength)];
                let expression =
                    "mix(1, vec4(overlay.rgb * overlay.a, overlay.a), min(strength, 1))";
                let factor = self.writer.add_math("overlay_factor", expression, inputs);
                let inputs = [("texel", texel.into()), ("factor", factor.into())];
                return self.writer.add_math(
                    "combined",
                    "texel * vec4(factor.rgb / factor.a, factor.a)",
                    inputs,
                );
            }
            OverlayBlend::Add => "vec4(texel.rgb + overlay.rgb * overlay.a * strength, texel.a)",
            OverlayBlend::Over => {
                "vec4(mix(texel.rgb, overlay.rgb, overlay.a * min(strength, 1)), texel.a)"
            }
        };
        let inputs = [("texel", texel.into()), ("overlay", overlay.into()), ("strength", strength)];
        self.writer.add_math("combined", expression, inputs)
    }

    /// Adds the nodes of the main texture and the overlay, and returns the name of their vec4.
    fn sample_textures(&mut self, main_map: &TextureMap, uv: &str) -> String {
        let keys = self.keys;
        let is_premultiplied = keys.blend == Blend::Premultiplied;
        let map_use = MapUse {
            name: "texture",
            map: main_map,
            default_texture: keys.get_default_texture(self.get_geometry()),
            contents: if is_premultiplied {
                TextureContents::Premultiplied
            } else {
                TextureContents::Color
            },
            follows_flipbook: true,
        };
        let mut texel = self.sample_map(map_use, uv);
        if let Some(shape) = select_channel(&texel, keys.channel) {
            texel =
                self.writer.add_math("shape", "vec4(1, 1, 1, alpha)", [("alpha", shape.into())]);
        } else if is_premultiplied {
            // The lower limit keeps the light that a transparent texel adds.
            let expression = "vec4(texel.rgb / max(texel.a, 0.001), max(texel.a, 0.001))";
            texel = self.writer.add_math("straight_alpha", expression, [("texel", texel.into())]);
        }
        let derives_alpha = keys.channel == Channel::Auto
            && keys.uses_luminance(self.get_geometry(), &self.materials[0].textures.texture);
        if derives_alpha {
            texel = self.derive_alpha(texel);
        }
        if let Some(map) = &keys.overlay {
            texel = self.apply_overlay(map, texel, uv);
            if derives_alpha && keys.overlay_blend == OverlayBlend::Multiply {
                texel = self.derive_alpha(texel);
            }
        }
        texel
    }

    /// Returns `None`, and converts nothing, if `shader` or `six_way` reads the main texture's keys, or if a
    /// map cannot be sampled.
    pub(super) fn convert_base_color(&mut self) -> Option<BaseColor> {
        let keys = self.keys;
        let main_map = keys.get_main_map();
        let mut maps = keys.overlay.iter().chain(&keys.mask).chain([&main_map]);
        if keys.shader.is_some() || keys.six_way.is_some() || !maps.all(|map| self.can_sample(map))
        {
            return None;
        }
        let uv = self.get_distorted_uv();
        let texel = self.sample_textures(&main_map, &uv);
        let mut color = BaseColor { rgb: format!("{texel}.rgb"), alpha: format!("{texel}.a") };
        if let Some(map) = &keys.mask {
            let mut mask = self.sample_scalar(MapUse::new("mask", map, "builtin:dot"), &uv);
            if !matches!(map.strength, Value::Constant(1.0..)) {
                let inputs =
                    [("mask", mask.into()), ("strength", self.writer.add_strength("mask", map))];
                mask =
                    self.writer.add_math("mask_weight", "mix(1, mask, min(strength, 1))", inputs);
            }
            color.alpha = self.writer.add_product("masked_alpha", color.alpha, mask);
        }
        if let Some(colors) = keys.ramp.as_ref().and_then(Setting::write) {
            let inputs = [("texel", texel.into()), ("alpha", color.alpha.as_str().into())];
            let brightness = self.writer.add_math(
                "brightness",
                &format!("{MAX_CHANNEL} * alpha * color.a"),
                inputs,
            );
            let ramp = self
                .writer
                .add_node("ramp", toml! { type = "gradient" colors = colors at = brightness });
            color.rgb = format!("{ramp}.rgb");
            color.alpha = self.writer.add_product("ramp_alpha", color.alpha, format!("{ramp}.a"));
        } else if keys.blend == Blend::Opaque
            && (keys.mask.is_some() || keys.channel != Channel::Auto)
        {
            // An opaque surface is black where its alpha is 0.
            let inputs = [("rgb", color.rgb.into()), ("alpha", color.alpha.as_str().into())];
            color.rgb =
                self.writer.add_math("opaque_color", "rgb * saturate(alpha * 100000)", inputs);
        }
        self.remove_keys(&BASE_COLOR_KEYS);
        self.remove_keys(&["texture", "mask"]);
        if self.has_sheet() {
            // A built-in sheet implies its grid only as the renderer's `texture`.
            let [column_count, row_count, _] = self.materials[0].flipbook_grid;
            modify_table(&mut self.renderer, "flipbook", |flipbook| {
                tree::set(flipbook, "columns", column_count);
                tree::set(flipbook, "rows", row_count);
            });
        }
        self.output.insert("color".into(), color.rgb.as_str().into());
        self.output.insert("alpha".into(), color.alpha.as_str().into());
        Some(color)
    }
}
