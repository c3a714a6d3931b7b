//! Converts the materials of NOVA Shader to graphs.

use glam::{Vec2, Vec4};

use super::material_converter::{AlphaUsage, MaterialConverter};
use super::nova_inputs::{MapMode, NovaMap};
use super::texture_nodes::TextureRole;
use crate::material_graph::format_constant;
use crate::notes::Loss;
use crate::to_toml::{set_keys, table};

// The flags of `_FlowMapTarget`.
const FLOW_BASE: i64 = 1;
const FLOW_TINT: i64 = 2;
const FLOW_TRANSITION: i64 = 4;
const FLOW_EMISSION: i64 = 8;

const TINT_AREA_RIM: i64 = 2;
const CORRECTION_GRAYSCALE: i64 = 1;
const CORRECTION_GRADIENT_MAP: i64 = 2;
const TRANSITION_FADE: i64 = 1;
const SECOND_TRANSITION_AVERAGE: i64 = 1;
const EMISSION_AREA_MAP: i64 = 2;
const EMISSION_AREA_EDGE: i64 = 3;
const EMISSION_COLOR_BASE: i64 = 1;
const EMISSION_COLOR_RAMP: i64 = 2;

/// A channel below this value counts as 0, since texture compression changes it by up to 1/256.
const ZERO_THRESHOLD: f32 = 0.004;

fn format_luminance(color: &str) -> String {
    format!("dot({color}, vec3(0.2989, 0.5866, 0.1145))")
}

impl MaterialConverter<'_> {
    /// Converts a material of the Uber Unlit or Uber Lit shader.
    pub(super) fn convert_nova_uber_shader(&mut self) {
        let properties = self.properties;
        let blend = properties
            .get_float("_TransparentBlendMode")
            .to_variant(&["alpha", "additive", "multiply"]);
        self.blend = properties.get_float("_RenderType").to_variant(&["opaque", "cutout", blend]);
        if self.blend == "cutout" {
            set_keys!(self.draw, "cutoff" = properties.get_float("_Cutoff").to_f32_or(0.5));
        }
        self.convert_nova_base_color();
        let rim = self.convert_nova_tint();
        self.convert_nova_color_correction();
        self.convert_nova_transition();
        self.convert_nova_emission();
        if properties.get_float("_RimTransparencyEnabled").is_true() {
            let rim = rim.unwrap_or_else(|| self.add_rim());
            let fade = self.add_soft_threshold("RimTransparency", &format!("1 - {rim}"));
            self.graph.multiply_alpha(&fade);
        }
        if properties.get_float("_LuminanceTransparencyEnabled").is_true() {
            let luminance = format_luminance(&self.graph.add_final_color());
            let fade = self.add_soft_threshold("LuminanceTransparency", &luminance);
            self.graph.multiply_alpha(&fade);
        }
        self.convert_nova_distance_fades();
        self.convert_nova_deformation();
        self.convert_nova_lighting();
    }

    /// Converts a material of the Distortion shader, whose base map offsets the background.
    pub(super) fn convert_nova_distortion_shader(&mut self) {
        let texel = self.add_base_sample(TextureRole::Data);
        let texel = texel.unwrap_or_else(|| "vec4(0.5)".into());
        let intensity = self.read_animated_float("_DistortionIntensity");
        self.graph.alpha = "1".into();
        self.convert_nova_transition();
        self.convert_nova_distance_fades();
        let vector = self.format_signed_channels(&texel, "_BaseMap");
        let offset = format!("{vector} * 0.1 * {intensity} * {}", self.graph.alpha);
        let offset = self.graph.add_expression("scene_offset", offset);
        let scene = table!("type" = "scene_color", "offset" = offset.as_str());
        let scene = self.graph.add_node("scene", scene);
        self.graph.replace_final_color(scene);
        // A pixel that is not offset must not cover the offsets of other particles.
        self.graph.alpha = format!("saturate(length({offset}) * 1000)");
        self.alpha_usage = AlphaUsage::GraphOnly;
    }

    /// Returns a vec2 from -1 to 1 with the channels of `texel` that the map `map_name` selects.
    fn format_signed_channels(&self, texel: &str, map_name: &str) -> String {
        let [x, y] =
            ["X", "Y"].map(|axis| self.select_channel(texel, &format!("{map_name}Channels{axis}")));
        format!("(vec2({x}, {y}) * 2 - 1)")
    }

    /// Adds nodes that sample `map` at the geometry's coordinates, offset by the flow map if its
    /// targets include `flow_flag`. Returns `None` if `map` has no texture.
    fn add_flowing_sample(&mut self, map: NovaMap, flow_flag: i64) -> Option<String> {
        self.find_map_slot(map)?;
        let uv = self.add_unity_uv();
        let flow = self.add_flow(flow_flag);
        self.add_map_sample(map, &uv, flow.as_deref())
    }

    /// Adds a node with the offset from the flow map, if the map's targets include `flow_flag`.
    fn add_flow(&mut self, flow_flag: i64) -> Option<String> {
        let targets =
            self.properties.get_float("_FlowMapTarget").to_f32_or(FLOW_BASE as f32) as i64;
        if targets & flow_flag == 0 {
            return None;
        }
        let map = NovaMap {
            name: "_FlowMap",
            node_name: "flow_map",
            mode: MapMode::Single,
            role: TextureRole::Data,
        };
        let texel = self.add_flowing_sample(map, 0)?;
        let intensity = self.read_animated_float("_FlowIntensity");
        let vector = self.format_signed_channels(&texel, map.name);
        Some(self.graph.add_expression("flow", format!("{vector} * {intensity}")))
    }

    fn add_base_sample(&mut self, role: TextureRole) -> Option<String> {
        let map = NovaMap {
            name: "_BaseMap",
            node_name: "base_map",
            mode: self.read_map_mode("_BaseMapMode"),
            role,
        };
        let mut uv = self.add_unity_uv();
        let turns = self.read_animated_float("_BaseMapRotation");
        if turns != "0" {
            let offsets = self.properties.get_color("_BaseMapRotationOffsets");
            let center = 0.5 - Vec2::from(["r", "g"].map(|channel| offsets[channel].to_f32()));
            let center = format_constant(&center.to_array());
            let arm = self.graph.add_expression("centered_uv", format!("{uv} - {center}"));
            let angle = format!("{turns} * 6.2832");
            let rotated =
                format!("{center} + {arm} * cos({angle}) + vec2({arm}.y, -{arm}.x) * sin({angle})");
            uv = self.graph.add_expression("rotated_uv", rotated);
        }
        let flow = self.add_flow(FLOW_BASE);
        self.add_map_sample(map, &uv, flow.as_deref())
    }

    fn convert_nova_base_color(&mut self) {
        let texel = self.add_base_sample(TextureRole::Color).unwrap_or_else(|| "vec4(1)".into());
        // 0 selects the color, and 1 to 4 select a channel as gray.
        let swizzle = self
            .properties
            .get_float("_BaseMapChannel")
            .to_variant(&["rgb", "rrr", "ggg", "bbb", "aaa"]);
        self.graph.color = format!("{texel}.{swizzle}");
        self.graph.alpha = format!("{texel}.a");
        if !self.properties.get_float("_BaseMapTriToneEnabled").is_true() {
            return;
        }
        let tones =
            ["Shadows", "Midtones", "Highlights"].map(|tone| format!("_BaseMapTriTone{tone}"));
        let [dark, middle, bright] = tones.each_ref().map(|name| {
            let color = self.read_linear_color(&format!("{name}Color"), Vec4::ONE);
            format_constant(&color.truncate().to_array())
        });
        let [low, balance, high] =
            tones.map(|name| format!("saturate({})", self.read_animated_float(&name)));
        let high = format!("max({high}, {low} + 0.01)");
        let midpoint =
            self.graph.add_expression("midtone", format!("mix({low}, {high}, {balance})"));
        let gray = format!("{}.r", self.graph.color);
        let lower = format!("mix({dark}, {middle}, smoothstep({low}, {midpoint}, {gray}))");
        let color = format!("mix({lower}, {bright}, smoothstep({midpoint}, {high}, {gray}))");
        self.graph.color = self.graph.add_expression("tri_tone", color);
    }

    /// Adds a node that is 0 where the surface faces the camera, and 1 at its silhouette.
    fn add_rim(&mut self) -> String {
        self.graph.add_node("rim", table!("type" = "fresnel", "power" = 1.0))
    }

    /// Adds a node that thresholds the expression `value`, by the progress, the sharpness and the
    /// inversion of `feature`.
    fn add_soft_threshold(&mut self, feature: &str, value: &str) -> String {
        let is_inverted = self.properties.get_float(&format!("_Inverse{feature}")).is_true();
        let value = if is_inverted { format!("1 - ({value})") } else { value.into() };
        let progress = self.read_animated_float(&format!("_{feature}Progress"));
        let sharpness = self.read_animated_float(&format!("_{feature}Sharpness"));
        let width =
            self.graph.add_expression("threshold_width", format!("max(1 - {sharpness}, 0)"));
        let end = format!("min({progress}, 1) * (1 + {width})");
        self.graph
            .add_expression("threshold", format!("smoothstep({end} - {width}, {end}, {value})"))
    }

    /// Converts the tint. For a rim tint, returns its weight, which rim transparency uses as the rim.
    fn convert_nova_tint(&mut self) -> Option<String> {
        let area = self.properties.get_float("_TintAreaMode").to_i64();
        if area == 0 {
            return None;
        }
        let mode = self.properties.get_float("_TintColorMode").to_variant(&[
            None,
            Some(MapMode::Single),
            Some(MapMode::Volume),
            Some(MapMode::Array),
        ]);
        let mut tint = match mode {
            None => format_constant(&self.read_linear_color("_TintColor", Vec4::ONE).to_array()),
            Some(mode) => {
                let map = NovaMap {
                    name: "_TintMap",
                    node_name: "tint_map",
                    mode,
                    role: TextureRole::Color,
                };
                self.add_flowing_sample(map, FLOW_TINT)?
            }
        };
        let mut weight = self.read_animated_float("_TintBlendRate");
        let rim = (area == TINT_AREA_RIM).then(|| {
            let rim = self.add_rim();
            self.add_soft_threshold("TintRim", &rim)
        });
        if let Some(rim) = &rim {
            let rate = format_constant(&[self.properties.get_float("_TintBlendRate").to_f32()]);
            weight = format!("{weight} * {rate} * {rim}");
        }
        if weight != "1" {
            tint = format!("mix(1, {tint}, saturate({weight}))");
        }
        let tint = self.graph.add_expression("tint", tint);
        self.graph.multiply_color(&format!("{tint}.rgb"));
        self.graph.multiply_alpha(&format!("{tint}.a"));
        rim
    }

    fn convert_nova_color_correction(&mut self) {
        let luminance = format_luminance(&self.graph.color);
        match self.properties.get_float("_ColorCorrectionMode").to_i64() {
            CORRECTION_GRAYSCALE => self.graph.color = format!("vec3({luminance})"),
            CORRECTION_GRADIENT_MAP
                if let Some(slot) = self.properties.find_named_texture("_GradientMap") =>
            {
                self.graph.color = self.add_ramp_sample(slot, &luminance);
            }
            _ => {}
        }
    }

    /// Adds a node with the alpha of the transition map `name`. `suffix` ends the names of the map's
    /// progress and sharpness.
    fn add_transition(&mut self, name: &'static str, suffix: &str) -> Option<String> {
        let mode = self.read_map_mode("_AlphaTransitionMapMode");
        let map = NovaMap { name, node_name: "transition_map", mode, role: TextureRole::Data };
        let texel = self.add_flowing_sample(map, FLOW_TRANSITION)?;
        let pattern = self.select_channel(&texel, &format!("{name}ChannelsX"));
        let mut progress = self.read_float_with_coord(
            &format!("_AlphaTransitionProgress{suffix}"),
            &format!("_AlphaTransitionProgressCoord{suffix}"),
        );
        if self.alpha_usage == AlphaUsage::GraphOnly {
            progress += " + 1 - color.a";
        }
        let progress = format!("min({progress}, 1)");
        let alpha = if self.properties.get_float("_AlphaTransitionMode").to_i64() == TRANSITION_FADE
        {
            format!("saturate({pattern} + 1 - 2 * {progress})")
        } else {
            let sharpness = self.properties.get_float(&format!("_DissolveSharpness{suffix}"));
            let width = format_constant(&[(1.0 - sharpness.to_f32()).max(2e-4)]);
            let end = format!("{progress} * (1 + {width})");
            format!("smoothstep({end} - {width}, {end}, {pattern})")
        };
        Some(self.graph.add_expression("transition", alpha))
    }

    fn convert_nova_transition(&mut self) {
        let properties = self.properties;
        if properties.get_float("_VertexAlphaMode").is_true() {
            self.alpha_usage = AlphaUsage::GraphOnly;
        }
        if !properties.get_float("_AlphaTransitionMode").is_true() {
            return;
        }
        let Some(mut alpha) = self.add_transition("_AlphaTransitionMap", "") else { return };
        let blend_mode = properties.get_float("_AlphaTransitionSecondTextureBlendMode").to_i64();
        if blend_mode != 0
            && let Some(second) =
                self.add_transition("_AlphaTransitionMapSecondTexture", "SecondTexture")
        {
            alpha = match blend_mode {
                SECOND_TRANSITION_AVERAGE => format!("({alpha} + {second}) / 2"),
                _ => format!("{alpha} * {second}"),
            };
        }
        self.graph.multiply_alpha(&alpha);
    }

    fn convert_nova_emission(&mut self) {
        let properties = self.properties;
        let color_type = properties.get_float("_EmissionColorType").to_i64();
        let mut ramp_position = "0".to_owned();
        let mask = match properties.get_float("_EmissionAreaType").to_i64() {
            0 => return,
            EMISSION_AREA_MAP => {
                let mode = self.read_map_mode("_EmissionMapMode");
                let map = NovaMap {
                    name: "_EmissionMap",
                    node_name: "emission_map",
                    mode,
                    role: TextureRole::Data,
                };
                let Some(texel) = self.add_flowing_sample(map, FLOW_EMISSION) else { return };
                ramp_position = self.select_channel(&texel, "_EmissionMapChannelsX");
                match color_type {
                    EMISSION_COLOR_RAMP => format!("step({ZERO_THRESHOLD}, {ramp_position})"),
                    _ => ramp_position.clone(),
                }
            }
            EMISSION_AREA_EDGE => {
                let particle_alpha =
                    if self.alpha_usage == AlphaUsage::GraphOnly { "" } else { " * color.a" };
                let alpha = format!("{}{particle_alpha}", self.graph.alpha);
                ramp_position = self.graph.add_expression("edge_alpha", alpha);
                if properties.get_float("_KeepEdgeTransparency").is_false() {
                    self.graph.alpha = format!("step({ZERO_THRESHOLD}, {ramp_position})");
                    self.alpha_usage = AlphaUsage::GraphOnly;
                }
                format!("step({ZERO_THRESHOLD}, 1 - {ramp_position})")
            }
            _ => "1".into(),
        };
        let intensity = format!("{mask} * {}", self.read_animated_float("_EmissionIntensity"));
        let color = match color_type {
            EMISSION_COLOR_BASE => return self.graph.multiply_color(&format!("(1 + {intensity})")),
            EMISSION_COLOR_RAMP => match properties.find_named_texture("_EmissionColorRamp") {
                Some(slot) => self.add_ramp_sample(slot, &ramp_position),
                None => return,
            },
            _ => format_constant(
                &self.read_linear_color("_EmissionColor", Vec4::ZERO).truncate().to_array(),
            ),
        };
        self.graph.add_emission(format!("{color} * {intensity}"));
    }

    /// Converts soft particles and the depth fade.
    fn convert_nova_distance_fades(&mut self) {
        let properties = self.properties;
        if properties.get_float("_SoftParticlesEnabled").is_true() {
            let distance = properties.get_float("_SoftParticlesIntensity").to_f32();
            let node = table!("type" = "scene_depth", "distance" = distance);
            let fade = self.graph.add_node("soft_fade", node);
            self.graph.multiply_alpha(&fade);
        }
        if properties.get_float("_DepthFadeEnabled").is_true() {
            let [near, far, width] = ["_DepthFadeNear", "_DepthFadeFar", "_DepthFadeWidth"]
                .map(|name| format_constant(&[properties.get_float(name).to_f32()]));
            let fade =
                format!("saturate(min(depth - {near}, {far} - depth) / max({width}, 0.0001))");
            self.graph.multiply_alpha(&fade);
        }
    }

    fn convert_nova_deformation(&mut self) {
        let map = NovaMap {
            name: "_VertexDeformationMap",
            node_name: "height_map",
            mode: MapMode::Single,
            role: TextureRole::Data,
        };
        if !self.properties.get_float("_VertexDeformationEnabled").is_false()
            && let Some(texel) = self.add_flowing_sample(map, 0)
        {
            let height = self.select_channel(&texel, "_VertexDeformationMapChannel");
            let base = format_constant(&[self
                .properties
                .get_float("_VertexDeformationBaseValue")
                .to_f32()]);
            let intensity = self.read_animated_float("_VertexDeformationIntensity");
            self.displace_vertices(&format!("({height} - {base}) * {intensity}"));
        }
    }

    /// Converts the maps that only shade the surface, and reports those that have no equivalent.
    fn convert_nova_lighting(&mut self) {
        let properties = self.properties;
        let mut dropped_prefixes = vec!["_parallaxmap"];
        if self.shader.is_lit {
            set_keys!(self.draw, "lit" = 1.0);
            if let Some(slot) = properties.find_named_texture("_NormalMap") {
                set_keys!(self.draw, "normal_map" = self.convert_map(slot));
            }
            dropped_prefixes.extend([
                "_metallicmap",
                "_specularmap",
                "_smoothnessmap",
                "_normalmap2d",
                "_normalmap3d",
            ]);
        }
        for prefix in dropped_prefixes {
            if let Some(slot) = properties.find_texture(|name| name.starts_with(prefix)) {
                self.imported.add_note(Loss::Dropped, slot.name, "the map has no equivalent");
            }
        }
    }
}
