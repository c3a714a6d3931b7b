//! The kinds of Godot shader, and how each blends and applies fog.

use embra_asset::Material;
use embra_asset::material::Blend;

use crate::wgsl_writer::Variant;

/// What a shader draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A 3D scene on the Forward+ renderer, or on the Mobile renderer in a viewport with `use_hdr_2d`.
    Spatial,
    /// Any other 3D scene on the Mobile renderer, which halves a shader's output before it blends.
    SpatialHalved,
    /// A 3D scene on the Compatibility renderer, which blends sRGB values.
    SpatialCompatibility,
    /// A 2D canvas that stores sRGB values.
    Canvas,
    /// A 2D canvas that stores linear values, in a viewport with `use_hdr_2d`.
    CanvasHdr,
}

impl Target {
    /// Returns whether the shader is a `canvas_item` shader.
    pub fn is_canvas(self) -> bool {
        matches!(self, Self::Canvas | Self::CanvasHdr)
    }

    /// Returns whether Godot's own fog gives the right result for `material`. It mixes in the fog's color, which
    /// suits a surface that covers the scene. In linear space, a scaled `ALBEDO` extends that to added light.
    pub(super) fn uses_engine_fog(self, material: &Material) -> bool {
        match material.settings.blend {
            _ if self.is_canvas() || material.settings.reads_scene_color => false,
            Blend::Alpha | Blend::Cutout | Blend::Opaque => true,
            Blend::Additive | Blend::Premultiplied => self != Self::SpatialCompatibility,
            Blend::Multiply => false,
        }
    }

    pub(super) fn get_variant(self, material: &Material) -> Variant {
        Variant {
            encodes_srgb: matches!(self, Self::SpatialCompatibility | Self::Canvas),
            has_fog: !self.is_canvas() && !self.uses_engine_fog(material),
            ..Variant::default()
        }
    }
}
