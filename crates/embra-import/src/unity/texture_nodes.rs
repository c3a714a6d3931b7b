//! Samples a material's textures in its graph. Coordinates are Unity's, in which V points up.

use super::material_converter::MaterialConverter;
use super::project::{ProjectColorSpace, is_built_in};
use super::properties::{ParticleGeometry, Property};
use super::textures::UvTransform;
use crate::images::{FrameGrid, ImageEdits};
use crate::material_graph::format_constant;
use crate::to_toml::table;

/// What a shader uses a texture for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextureRole {
    Color,
    /// Channels that are read separately, as in a mask.
    Data,
}

/// A texture that nodes can sample.
pub(super) struct NodeTexture {
    /// The name of the nodes that sample the texture.
    node_name: &'static str,
    /// The path relative to the effect file, or the name of a built-in texture.
    path: String,
    /// The value of a node's `contents`.
    contents: &'static str,
    /// Whether the graph must decode the color channels from sRGB.
    needs_decoding: bool,
    pub(super) wrap_modes: [&'static str; 2],
    /// The layout of the slices, if the texture is a 2D array or a 3D texture.
    pub(super) slice_grid: FrameGrid,
    /// Whether the texture has the frames of the Texture Sheet Animation module.
    pub(super) has_frames: bool,
}

impl MaterialConverter<'_> {
    /// Adds the texture in `slot` to the import, or else selects a built-in texture for its `role`.
    pub(super) fn load_node_texture(
        &mut self,
        slot: Property,
        node_name: &'static str,
        role: TextureRole,
    ) -> NodeTexture {
        let is_color = role == TextureRole::Color;
        let fallback = NodeTexture {
            node_name,
            path: if is_color { self.usage.get_default_texture() } else { "builtin:noise" }.into(),
            contents: if is_color { "color" } else { "data" },
            needs_decoding: false,
            wrap_modes: ["auto"; 2],
            slice_grid: FrameGrid { columns: 1, rows: 1 },
            has_frames: false,
        };
        if is_built_in(&slot.value["m_Texture"]) {
            return fallback;
        }
        let Some(texture) = self.load_slot(slot, slot.name) else { return fallback };
        let is_srgb = match self.project.color_space {
            ProjectColorSpace::Gamma => is_color,
            _ => texture.is_srgb(),
        };
        // A color texture is premultiplied, which loses the channels of transparent texels.
        let is_decoded = is_srgb && (is_color || texture.is_opaque());
        let edits = ImageEdits { alpha_source: texture.get_alpha_source(), ..Default::default() };
        let has_frames = UvTransform::from_slot(slot) == UvTransform::IDENTITY;
        self.has_frames |= has_frames;
        NodeTexture {
            node_name,
            path: texture.image.add_to(self.imported, &texture.name, edits),
            contents: if is_decoded { "color" } else { "data" },
            needs_decoding: is_srgb && !is_decoded,
            wrap_modes: texture.get_wrap_modes(),
            slice_grid: texture.get_slice_grid(),
            has_frames,
        }
    }

    /// Adds a node with the texture coordinates that the geometry has in Unity, and returns its name.
    pub(super) fn add_unity_uv(&mut self) -> String {
        let is_stretched = self.usage.geometry == ParticleGeometry::Stretched;
        let expression = if is_stretched { "uv.yx" } else { "vec2(uv.x, 1 - uv.y)" };
        self.graph.add_expression("unity_uv", expression.into())
    }

    /// Returns an expression that applies the tiling and the offset of `slot` to the expression `uv`.
    pub(super) fn format_slot_uv(&self, slot: Property, uv: &str) -> String {
        let UvTransform { mut tiling, offset } = UvTransform::from_slot(slot);
        tiling *= self.usage.uv_scale;
        let mut expression = uv.to_owned();
        if tiling != UvTransform::IDENTITY.tiling {
            expression += &format!(" * {}", format_constant(&tiling.to_array()));
        }
        if offset != UvTransform::IDENTITY.offset {
            expression += &format!(" + {}", format_constant(&offset.to_array()));
        }
        expression
    }

    /// Adds a node that samples `texture` at the expression `uv`, and returns the node's name.
    pub(super) fn add_sample(&mut self, texture: &NodeTexture, uv: &str) -> String {
        let is_untransformed = uv == "unity_uv";
        let [wrap_u, wrap_v] = texture.wrap_modes.map(|mode| {
            // The edges of a quad must not bleed together, and a mesh's coordinates can leave 0..1.
            let is_quad = self.usage.is_quad();
            if mode == "auto" && is_untransformed && is_quad { "clamp" } else { mode }
        });
        let node = table!(
            "type" = "texture",
            "texture" = texture.path.as_str(),
            "uv" = format!("({uv}) * vec2(1, -1) + vec2(0, 1)"),
            "contents" = texture.contents,
            "wrap_u" = wrap_u,
            "wrap_v" = wrap_v,
            "flipbook" = texture.has_frames
        );
        let texel = self.graph.add_node(texture.node_name, node);
        if !texture.needs_decoding {
            return texel;
        }
        let name = format!("{}_linear", texture.node_name);
        self.graph.add_expression(&name, format!("vec4({texel}.rgb ^ 2.2, {texel}.a)"))
    }

    /// Adds a node that samples the texture in `slot` at the geometry's coordinates, and returns its name.
    pub(super) fn add_slot_sample(
        &mut self,
        slot: Property,
        node_name: &'static str,
        role: TextureRole,
    ) -> String {
        let texture = self.load_node_texture(slot, node_name, role);
        let uv = self.add_unity_uv();
        self.add_sample(&texture, &self.format_slot_uv(slot, &uv))
    }

    /// Returns an expression for the color of the ramp in `slot`, at the expression `position`.
    pub(super) fn add_ramp_sample(&mut self, slot: Property, position: &str) -> String {
        let mut ramp = self.load_node_texture(slot, "ramp", TextureRole::Color);
        ramp.wrap_modes = ["clamp"; 2];
        ramp.has_frames = false;
        self.add_sample(&ramp, &format!("vec2({position}, 0.5)")) + ".rgb"
    }

    /// Moves each vertex along its normal by the expression `distance`, which is in meters.
    pub(super) fn displace_vertices(&mut self, distance: &str) {
        let longest_axis = "size * max(max(abs(size_3d.x), abs(size_3d.y)), abs(size_3d.z))";
        let size = table!("type" = "attribute", "value" = longest_axis);
        let size = self.graph.add_node("particle_size", size);
        self.graph.offset = Some(format!("normal * {distance} / {size}"));
    }
}
