//! Infers the features of a custom shader from the names of its properties and keywords.

use glam::Vec2;

use super::curves::read_curve;
use super::material_converter::MaterialConverter;
use super::properties::Property;
use super::shader::ShaderFamily;
use super::texture_nodes::TextureRole;
use crate::material_graph::format_constant;
use crate::min_max_curve::MinMaxCurve;
use crate::to_toml::set_keys;

/// Embra's `flow` moves coordinates by this fraction of the texture at a strength of 1.
const FLOW_SCALE: f32 = 0.1;
const STRENGTH_WORDS: [&str; 4] = ["strength", "intensity", "amount", "power"];
const SCROLL_WORDS: [&str; 3] = ["scroll", "speed", "panner"];

fn contains_any(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.contains(word))
}

/// Returns the part of the name of `slot` that related properties share: `mask` for `_MaskTex`.
fn get_slot_stem(slot: Property) -> String {
    let name = slot.name.to_lowercase().replace('_', "");
    let suffixes = ["texture", "tex", "map"];
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name).into()
}

impl<'a> MaterialConverter<'a> {
    pub(super) fn convert_unknown_shader(&mut self) {
        self.convert_main_texture();
        self.convert_tint();
        let inferred = [
            ("ramp", self.infer_ramp()),
            ("channel", self.infer_channel()),
            ("polar coordinates", self.infer_polar_coordinates()),
            ("mask", self.infer_mask()),
            ("flow", self.infer_flow()),
            ("dissolve", self.infer_dissolve()),
            ("displacement", self.infer_displacement()),
        ];
        self.convert_standard_features();
        let names = inferred.iter().filter(|(_, is_used)| *is_used).map(|(name, _)| *name);
        let features = String::from_iter(names.map(|name| format!(", {name}")));
        let name = self.shader.custom_name.as_deref().unwrap_or_default();
        let detail = format!(
            "`{name}` is a custom shader: the texture, tint{features} and blend mode were inferred \
             from its properties"
        );
        self.imported.note_approximation("Shader", detail);
    }

    /// Finds the first property in `list_key` whose name, in lower case and without underscores,
    /// satisfies `predicate`.
    fn find_property(
        &self,
        list_key: &str,
        predicate: impl Fn(&str) -> bool,
    ) -> Option<Property<'a>> {
        let mut properties = self.properties.list_properties(list_key);
        properties.find(|property| predicate(&property.name.to_lowercase().replace('_', "")))
    }

    /// Finds an assigned texture, other than the main one, whose name contains one of `words`.
    fn find_secondary_texture(&self, words: &[&str]) -> Option<Property<'a>> {
        let main_name = self.shader.find_main_texture(&self.properties).map(|slot| slot.name);
        self.properties.find_texture(|name| {
            contains_any(name, words)
                && !main_name.is_some_and(|main| main.eq_ignore_ascii_case(name))
        })
    }

    /// Returns the float that scales the effect of the texture whose name contains one of `words`.
    fn find_strength(&self, words: &[&str]) -> Option<f32> {
        let is_strength =
            |name: &str| contains_any(name, words) && contains_any(name, &STRENGTH_WORDS);
        self.find_property("m_Floats", is_strength).map(|property| property.value.to_f32())
    }

    /// Whether a keyword or a nonzero float has a name that satisfies `predicate`, in lower case and
    /// without underscores.
    fn has_option(&self, predicate: impl Fn(&str) -> bool) -> bool {
        let mut keywords = self.properties.list_keywords();
        keywords.any(|keyword| predicate(&keyword.to_lowercase().replace('_', "")))
            || self
                .find_property("m_Floats", predicate)
                .is_some_and(|option| option.value.is_true())
    }

    /// Returns the speed in 1/s at which the shader's coordinates for `slot` increase.
    pub(super) fn find_scroll_speed(&self, slot: Property) -> Vec2 {
        if self.shader.family != ShaderFamily::Unknown {
            return Vec2::ZERO;
        }
        let stem = get_slot_stem(slot);
        let main_slot = self.shader.find_main_texture(&self.properties);
        let is_main = main_slot.is_some_and(|main| main.name == slot.name);
        let is_speed = |name: &str| {
            contains_any(name, &SCROLL_WORDS) && name.starts_with(&stem)
                || is_main && (name.starts_with("scroll") || name.starts_with("uvspeed"))
        };
        if let Some(vector) = self.find_property("m_Colors", is_speed) {
            return ["r", "g"].map(|channel| vector.value[channel].to_f32()).into();
        }
        let get_component = |suffixes: [char; 2]| {
            self.find_property("m_Floats", |name| is_speed(name) && name.ends_with(suffixes))
                .map_or(0.0, |property| property.value.to_f32())
        };
        Vec2::new(get_component(['x', 'u']), get_component(['y', 'v']))
    }

    /// Infers a texture that maps the main texture's brightness to a color.
    fn infer_ramp(&mut self) -> bool {
        let Some(slot) = self.find_secondary_texture(&["ramp", "gradientmap", "lut"]) else {
            return false;
        };
        let brightness = "max(max(base.r, base.g), base.b) * base.a";
        self.graph.color = self.add_ramp_sample(slot, brightness);
        true
    }

    /// Infers that one channel of the main texture is the alpha.
    fn infer_channel(&mut self) -> bool {
        let channel = ["red", "green", "blue"]
            .into_iter()
            .find(|channel| self.has_option(|name| name.contains(&format!("{channel}asalpha"))));
        let Some(channel) = channel.filter(|_| self.has_frames) else { return false };
        set_keys!(self.draw, "channel" = channel);
        true
    }

    fn infer_polar_coordinates(&mut self) -> bool {
        let names = ["polar", "polaruv", "polarcoordinates", "usepolar", "usepolarcoordinates"];
        let is_polar = self.has_frames && self.has_option(|name| names.contains(&name));
        if is_polar {
            set_keys!(self.draw, "polar" = true);
        }
        is_polar
    }

    fn infer_mask(&mut self) -> bool {
        let slot = self.find_secondary_texture(&["mask"]);
        let Some(slot) =
            slot.filter(|&slot| ["mask", "alphamask"].contains(&&*get_slot_stem(slot)))
        else {
            return false;
        };
        set_keys!(self.draw, "mask" = self.convert_map(slot));
        true
    }

    fn infer_flow(&mut self) -> bool {
        let words = ["flow", "distort"];
        let Some(slot) = self.find_secondary_texture(&words) else { return false };
        let mut flow = self.convert_map(slot);
        let strength = self.find_strength(&words).map_or(1.0, |offset| offset.abs() / FLOW_SCALE);
        set_keys!(flow, "strength" = strength);
        set_keys!(self.draw, "flow" = flow);
        true
    }

    /// Infers a dissolve. Its progress is a property, plus the first curve of the Custom Data module.
    fn infer_dissolve(&mut self) -> bool {
        let words = ["dissol", "erosion"];
        // A shader that is named after a dissolve can use its only texture as the pattern.
        let shader_name = self.shader.custom_name.as_deref().unwrap_or_default().to_lowercase();
        let main_slot = self
            .shader
            .find_main_texture(&self.properties)
            .filter(|_| contains_any(&shader_name, &words));
        let Some(slot) = self.find_secondary_texture(&words).or(main_slot) else { return false };
        let is_progress = |name: &str| {
            contains_any(name, &words)
                && ["progress", "amount", "dissolve", "erosion"]
                    .iter()
                    .any(|end| name.ends_with(end))
        };
        let constant =
            self.find_property("m_Floats", is_progress).map(|amount| amount.value.to_f32());
        let mut curves = (0..4).map(|index| read_curve(self.usage.get_custom_component(0, index)));
        let progress = match (curves.find(MinMaxCurve::has_curve), constant) {
            (Some(curve), _) => curve + constant.unwrap_or(0.0),
            (None, Some(constant)) => MinMaxCurve::Constant(constant),
            (None, None) => MinMaxCurve::from_points(&[[0.0, 0.0], [1.0, 1.0]]),
        };
        set_keys!(self.draw, "dissolve" = progress, "dissolve_map" = self.convert_map(slot));
        true
    }

    fn infer_displacement(&mut self) -> bool {
        let words = ["displace", "vertexoffset", "deform"];
        let Some(slot) = self.find_secondary_texture(&words) else { return false };
        let Some(distance) = self.find_strength(&words) else { return false };
        let height = self.add_slot_sample(slot, "height_map", TextureRole::Data);
        self.displace_vertices(&format!("{height}.r * {}", format_constant(&[distance])));
        true
    }
}
