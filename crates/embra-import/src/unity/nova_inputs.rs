//! Builds the inputs of a NOVA Shader material: its animated floats, and samples of its maps.

use super::curves::read_curve;
use super::gradients::{ColorSpace, read_min_max_gradient};
use super::material_converter::MaterialConverter;
use super::properties::Property;
use super::texture_nodes::{NodeTexture, TextureRole};
use crate::images::FrameGrid;
use crate::material_graph::format_constant;

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// How a map stores its frames.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MapMode {
    Single,
    /// A 2D array, of which one slice is shown.
    Array,
    /// A 3D texture, whose slices are interpolated.
    Volume,
}

/// A map of a NOVA Shader material.
#[derive(Clone, Copy)]
pub(super) struct NovaMap {
    /// The name of the texture property, which is also the prefix of the related properties.
    pub(super) name: &'static str,
    pub(super) node_name: &'static str,
    pub(super) mode: MapMode,
    pub(super) role: TextureRole,
}

/// Returns the sum of the `terms` that are not the literal 0.
fn format_sum(terms: [String; 2]) -> String {
    match terms.each_ref().map(|term| term == "0") {
        [_, true] => terms[0].clone(),
        [true, _] => terms[1].clone(),
        _ => format!("({})", terms.join(" + ")),
    }
}

impl<'a> MaterialConverter<'a> {
    /// Returns an expression for the Custom Data component that the property `selector_name` selects.
    pub(super) fn read_custom_coord(&mut self, selector_name: &str) -> String {
        // The units digit is the stream, counted from 1, and the tens digit is the component.
        let selector = self.properties.get_float(selector_name).to_i64();
        let stream = selector % 10 - 1;
        let index = selector / 10;
        if !(0..2).contains(&stream) || !(0..4).contains(&index) {
            return "0".into();
        }
        let name = format!("custom{}", stream + 1);
        let component = COMPONENTS[index as usize];
        let color = self.usage.get_custom_color(stream);
        if color.is_present() {
            let gradient = read_min_max_gradient(color, ColorSpace::Linear);
            return format!("{}.{component}", self.graph.add_param(&name, gradient));
        }
        let curve = read_curve(self.usage.get_custom_component(stream, index));
        self.graph.add_curve(&format!("{name}_{component}"), curve)
    }

    /// Returns an expression for the float `name`, plus the component that `selector_name` selects.
    pub(super) fn read_float_with_coord(&mut self, name: &str, selector_name: &str) -> String {
        let constant = format_constant(&[self.properties.get_float(name).to_f32()]);
        format_sum([constant, self.read_custom_coord(selector_name)])
    }

    /// Returns an expression for the float `name`, plus the component that `{name}Coord` selects.
    pub(super) fn read_animated_float(&mut self, name: &str) -> String {
        self.read_float_with_coord(name, &format!("{name}Coord"))
    }

    /// Returns the component of the node `texel` that the property `channel_name` selects.
    pub(super) fn select_channel(&self, texel: &str, channel_name: &str) -> String {
        format!("{texel}.{}", self.properties.get_float(channel_name).to_variant(&COMPONENTS))
    }

    /// Reads the enum property `name`, which selects a map's mode.
    pub(super) fn read_map_mode(&self, name: &str) -> MapMode {
        self.properties.get_float(name).to_variant(&[
            MapMode::Single,
            MapMode::Array,
            MapMode::Volume,
        ])
    }

    /// Finds the slot of `map`, if it has a texture.
    pub(super) fn find_map_slot(&self, map: NovaMap) -> Option<Property<'a>> {
        let suffix = match map.mode {
            MapMode::Single => "",
            MapMode::Array => "2DArray",
            MapMode::Volume => "3D",
        };
        self.properties.find_named_texture(&format!("{}{suffix}", map.name))
    }

    /// Adds nodes that sample `map`, and returns the name of the result, or `None` if the map has no
    /// texture. The map's transform applies to the expression `uv`, and `flow` is added after it.
    pub(super) fn add_map_sample(
        &mut self,
        map: NovaMap,
        uv: &str,
        flow: Option<&str>,
    ) -> Option<String> {
        let slot = self.find_map_slot(map)?;
        let mut texture = self.load_node_texture(slot, map.node_name, map.role);
        if self.properties.get_float(&format!("{}MirrorSampling", map.name)).is_true() {
            texture.wrap_modes = ["mirror"; 2];
        }
        let mut uv = self.format_slot_uv(slot, uv);
        let offsets = ["X", "Y"]
            .map(|axis| self.read_custom_coord(&format!("{}Offset{axis}Coord", map.name)));
        if offsets != ["0"; 2] {
            uv += &format!(" + vec2({})", offsets.join(", "));
        }
        if let Some(flow) = flow {
            uv += &format!(" + {flow}");
        }
        if map.mode == MapMode::Single {
            return Some(self.add_sample(&texture, &uv));
        }
        Some(self.add_slice_samples(map, texture, &uv))
    }

    /// Samples the slices of `texture`, which are the cells of a grid, at the progress of `map`.
    fn add_slice_samples(&mut self, map: NovaMap, mut texture: NodeTexture, uv: &str) -> String {
        let name = map.name;
        if self.properties.get_float(&format!("{name}RandomRowSelectionEnabled")).is_true() {
            self.imported.note_approximation("Random Row Selection", "all rows play in sequence");
        }
        let FrameGrid { columns, rows } = texture.slice_grid;
        let slice_count = columns * rows;
        let last_slice = slice_count - 1;
        let progress_name = match (name, map.mode) {
            ("_TintMap", MapMode::Volume) => "_TintMap3DProgress".into(),
            _ => format!("{name}Progress"),
        };
        let progress = self.read_animated_float(&progress_name);
        let position = match map.mode {
            MapMode::Volume => format!("saturate({progress}) * {last_slice}"),
            _ => format!("clamp({progress}, 0, 0.999) * {slice_count}"),
        };
        let position = self.graph.add_expression("slice", position);
        let is_repeated = texture.wrap_modes[0] == "auto" && uv != "unity_uv";
        let cell_uv =
            if is_repeated { format!("fract({uv})") } else { format!("clamp({uv}, 0.002, 0.998)") };
        texture.wrap_modes = ["clamp"; 2];
        texture.has_frames = false;
        let mut sample_slice = |rounding: &str| {
            let index = format!("{rounding}({position})");
            let cell = format!(
                "vec2({index} % {columns}, {rows} - 1 - floor(({index} + 0.5) / {columns}))"
            );
            self.add_sample(&texture, &format!("({cell_uv} + {cell}) / vec2({columns}, {rows})"))
        };
        let current = sample_slice("floor");
        if map.mode == MapMode::Array {
            return current;
        }
        let next = sample_slice("ceil");
        self.graph
            .add_expression("slice_blend", format!("mix({current}, {next}, fract({position}))"))
    }
}
