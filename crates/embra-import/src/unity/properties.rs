//! Reads the properties of a material.

use glam::Vec2;

use super::shader_source::ShaderSource;
use super::textures::Texture;
use super::yaml::Node;
use crate::images::FrameGrid;

// The values of Unity's `ParticleSystemCustomDataMode`.
const CUSTOM_DATA_VECTOR: i64 = 1;
const CUSTOM_DATA_COLOR: i64 = 2;

/// The geometry that a material is drawn on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ParticleGeometry {
    Billboard,
    Stretched,
    Mesh,
    /// A trail or a line.
    Strip,
}

/// The settings of the renderer that uses a material.
pub(super) struct MaterialUsage<'a> {
    pub(super) geometry: ParticleGeometry,
    /// The layout of the flipbook's frames.
    pub(super) frame_grid: FrameGrid,
    /// The sprites that replace the main texture.
    pub(super) sprite_sheet: Option<&'a Texture>,
    /// The Custom Data module, or an absent node.
    pub(super) custom_data: &'a Node,
    /// The typical number of particles that overlap.
    pub(super) layer_count: f32,
    pub(super) has_min_screen_size: bool,
    /// Multiplies the tiling of every texture.
    pub(super) uv_scale: Vec2,
}

impl<'a> MaterialUsage<'a> {
    /// Describes a single layer of `geometry`, with no flipbook and no custom data.
    pub(super) fn from_geometry(geometry: ParticleGeometry) -> Self {
        Self {
            geometry,
            frame_grid: FrameGrid { columns: 1, rows: 1 },
            sprite_sheet: None,
            custom_data: &Node::Absent,
            layer_count: 1.0,
            has_min_screen_size: false,
            uv_scale: Vec2::ONE,
        }
    }

    pub(super) fn is_quad(&self) -> bool {
        matches!(self.geometry, ParticleGeometry::Billboard | ParticleGeometry::Stretched)
    }

    /// Returns the frame grid of a stretched billboard. Unity's texture has the particle's head on the
    /// left, and Embra's has it at the top, so each frame is rotated.
    pub(super) fn get_rotated_frames(&self) -> Option<FrameGrid> {
        (self.geometry == ParticleGeometry::Stretched).then_some(self.frame_grid)
    }

    /// Returns the built-in texture that Embra draws on the geometry by default.
    pub(super) fn get_default_texture(&self) -> &'static str {
        match self.geometry {
            ParticleGeometry::Billboard | ParticleGeometry::Stretched => "builtin:dot",
            ParticleGeometry::Mesh => "builtin:square",
            ParticleGeometry::Strip => "builtin:line",
        }
    }

    /// Returns the curve of component `index` of the custom data `stream`, or an absent node.
    pub(super) fn get_custom_component(&self, stream: i64, index: i64) -> &'a Node {
        let data = self.custom_data;
        let is_used = data[&format!("mode{stream}")].to_i64() == CUSTOM_DATA_VECTOR
            && (index as f32) < data[&format!("vectorComponentCount{stream}")].to_f32_or(4.0);
        if is_used { &data[&format!("vector{stream}_{index}")] } else { &Node::Absent }
    }

    /// Returns the gradient of the custom data `stream`, or an absent node.
    pub(super) fn get_custom_color(&self, stream: i64) -> &'a Node {
        let is_used = self.custom_data[&format!("mode{stream}")].to_i64() == CUSTOM_DATA_COLOR;
        if is_used { &self.custom_data[&format!("color{stream}")] } else { &Node::Absent }
    }
}

/// A named property of a material.
#[derive(Clone, Copy)]
pub(super) struct Property<'a> {
    pub(super) name: &'a str,
    pub(super) value: &'a Node,
}

#[derive(Clone, Copy)]
pub(super) struct MaterialProperties<'a> {
    /// The fields of the `Material` object.
    pub(super) fields: &'a Node,
    pub(super) source: &'a ShaderSource,
}

impl<'a> MaterialProperties<'a> {
    /// Iterates over the properties in the list `list_key`, in any of Unity's three formats. Those
    /// that the shader does not use are skipped.
    pub(super) fn list_properties(
        &self,
        list_key: &str,
    ) -> impl Iterator<Item = Property<'a>> + use<'a> {
        let source = self.source;
        self.list_saved_properties(list_key)
            .filter(|property| source.may_use_property(property.name))
    }

    fn list_saved_properties(
        &self,
        list_key: &str,
    ) -> impl Iterator<Item = Property<'a>> + use<'a> {
        let list = &self.fields["m_SavedProperties"][list_key];
        list.items().iter().chain(list.values()).filter_map(|item| match item.entries() {
            [(name, value)] => Some(Property { name, value }),
            _ => item["second"]
                .is_present()
                .then(|| Property { name: item["first"]["name"].as_str(), value: &item["second"] }),
        })
    }

    fn get_value(&self, list_key: &str, name: &str) -> &'a Node {
        let property = self.list_saved_properties(list_key).find(|property| property.name == name);
        property
            .filter(|_| self.source.may_use_property(name))
            .map_or(&Node::Absent, |property| property.value)
    }

    pub(super) fn get_float(&self, name: &str) -> &'a Node {
        self.get_value("m_Floats", name)
    }

    pub(super) fn get_color(&self, name: &str) -> &'a Node {
        self.get_value("m_Colors", name)
    }

    /// Finds the first assigned texture whose property name, in lower case, satisfies `predicate`.
    pub(super) fn find_texture(&self, predicate: impl Fn(&str) -> bool) -> Option<Property<'a>> {
        self.list_properties("m_TexEnvs").find(|property| {
            !property.value["m_Texture"].is_null_reference()
                && predicate(&property.name.to_lowercase())
        })
    }

    /// Finds the texture property `name`, if a texture is assigned to it.
    pub(super) fn find_named_texture(&self, name: &str) -> Option<Property<'a>> {
        self.find_texture(|other| other.eq_ignore_ascii_case(name))
    }

    pub(super) fn list_keywords(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let legacy_keywords = self.fields["m_ShaderKeywords"].as_str().split(' ');
        legacy_keywords.chain(self.fields["m_ValidKeywords"].items().iter().map(Node::as_str))
    }

    pub(super) fn has_keyword(&self, keyword: &str) -> bool {
        self.list_keywords().any(|other| other == keyword)
    }
}
