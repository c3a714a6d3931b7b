//! The structs that describe a material to a renderer.

use bytemuck::CheckedBitPattern;
use embra_asset::{BlockFormat, TextureFormat};

use crate::types::impl_enum_conversions;

/// The vertex buffer that an attribute is read from.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Stream {
    /// A draw's `sprites`, per instance.
    Sprites,
    /// A draw's `forms`, per instance.
    Forms,
    /// A draw's `extras`, per instance.
    Extras,
    /// The material's `vertices`, per vertex.
    Vertices,
}

/// One vertex attribute.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct VertexInput {
    /// The shader location. The HLSL semantic is `LOC` followed by this number.
    pub location: u32,
    /// The vertex buffer.
    pub stream: Stream,
    /// The stride of the buffer, in bytes.
    pub stride: u32,
    /// The byte offset of the first value. For the end point of a strip segment, the offset is at
    /// least `stride`.
    pub offset: u32,
    /// The number of components.
    pub parts: u32,
    /// Whether the components are 16-bit floats. Otherwise they are 32-bit floats.
    pub is_half: bool,
}

/// A blend state. With blending enabled, the destination factor is one minus the source alpha.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Blending {
    /// Blending is disabled.
    None,
    /// Premultiplied alpha: the source factor is one.
    Over,
    /// The source factor is the destination color for RGB, and one for alpha.
    Multiply,
}

impl_enum_conversions!(Blending <=> embra_shader::Blending {
    None <=> [embra_shader::Blending::None],
    Over <=> [embra_shader::Blending::PremultipliedAlpha],
    Multiply <=> [embra_shader::Blending::Multiply],
});

/// A material's vertex layout, uniforms and pipeline state. The pointers are valid until the next
/// call of `embra_material`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Material {
    /// Materials with the same key have the same shaders. `embra shaders` names its output files by
    /// this key.
    pub shader_key: u64,
    /// The vertex attributes.
    pub inputs: *const VertexInput,
    /// The contents of uniform block 1.
    pub uniforms: *const f32,
    /// For a mesh, the vertex data. Otherwise null: the shader generates vertices from the vertex
    /// index.
    pub vertices: *const u8,
    /// For a mesh, `elements` indices. Otherwise null.
    pub indices: *const u32,
    /// The length of `inputs`.
    pub input_count: u32,
    /// The size of `uniforms`, in bytes.
    pub uniform_bytes: u32,
    /// The size of `vertices`, in bytes.
    pub vertex_bytes: u32,
    /// The number of vertices to draw for each instance, or of indices for a mesh.
    pub elements: u32,
    /// The blend state.
    pub blending: Blending,
    /// Whether the topology is a triangle strip. Otherwise it is a triangle list.
    pub is_triangle_strip: bool,
    /// Whether counterclockwise triangles are culled. Clockwise triangles are never culled.
    pub culls_front: bool,
    /// Whether depth writes are enabled. The depth test is always enabled, and passes at equal
    /// depth.
    pub writes_depth: bool,
    /// Whether the shader uses the scene depth.
    pub reads_depth: bool,
    /// The number of textures that the shader samples, from 1 to 12.
    pub texture_count: u32,
}

/// A pixel format. Only `embra_compressed_texture` gives the BC formats.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Format {
    /// RGBA8, unsigned normalized.
    Bytes,
    /// RGBA8, with sRGB-encoded color.
    Srgb,
    /// RGBA16F.
    Halves,
    /// BC1 with 1-bit alpha, unsigned normalized.
    Bc1,
    /// BC1 with 1-bit alpha and sRGB-encoded color.
    Bc1Srgb,
    /// BC2, unsigned normalized.
    Bc2,
    /// BC2, with sRGB-encoded color.
    Bc2Srgb,
    /// BC3, unsigned normalized.
    Bc3,
    /// BC3, with sRGB-encoded color.
    Bc3Srgb,
    /// BC4, unsigned normalized.
    Bc4,
    /// BC5, unsigned normalized.
    Bc5,
    /// BC6H, unsigned float.
    Bc6hUnsigned,
    /// BC6H, signed float.
    Bc6hSigned,
    /// BC7, unsigned normalized.
    Bc7,
    /// BC7, with sRGB-encoded color.
    Bc7Srgb,
}

impl Format {
    /// Returns the format of a chain in `format`, or of its compressed copy if `block_format` is set.
    pub(crate) fn select(format: TextureFormat, block_format: Option<BlockFormat>) -> Self {
        use TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float};
        match (block_format, format) {
            (None, Rgba8Unorm) => Self::Bytes,
            (None, Rgba8UnormSrgb) => Self::Srgb,
            (None, Rgba16Float) => Self::Halves,
            (Some(BlockFormat::Bc1), Rgba8UnormSrgb) => Self::Bc1Srgb,
            (Some(BlockFormat::Bc1), _) => Self::Bc1,
            (Some(BlockFormat::Bc2), Rgba8UnormSrgb) => Self::Bc2Srgb,
            (Some(BlockFormat::Bc2), _) => Self::Bc2,
            (Some(BlockFormat::Bc3), Rgba8UnormSrgb) => Self::Bc3Srgb,
            (Some(BlockFormat::Bc3), _) => Self::Bc3,
            (Some(BlockFormat::Bc4), _) => Self::Bc4,
            (Some(BlockFormat::Bc5), _) => Self::Bc5,
            (Some(BlockFormat::Bc6hUnsigned), _) => Self::Bc6hUnsigned,
            (Some(BlockFormat::Bc6hSigned), _) => Self::Bc6hSigned,
            (Some(BlockFormat::Bc7), Rgba8UnormSrgb) => Self::Bc7Srgb,
            (Some(BlockFormat::Bc7), _) => Self::Bc7,
        }
    }
}

/// One of a material's texture images, ready to upload. `pixels` is valid until the next call
/// of `embra_texture` or `embra_compressed_texture`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Texture {
    /// Textures of live materials that have the same key have the same pixels.
    pub key: u64,
    /// All mip levels, largest first, with no padding. Null if `largest_side` was 0. In a BC
    /// format, each level is rounded up to whole blocks of 4 × 4 pixels.
    pub pixels: *const u8,
    /// The width of the first level. Each level halves both sides, rounding down, until both are 1.
    pub width: u32,
    /// The height of the first level.
    pub height: u32,
    /// The pixel format.
    pub format: Format,
    /// Whether the horizontal address mode is repeat. Otherwise it is clamp to edge.
    pub repeats_x: bool,
    /// Whether the vertical address mode is repeat. Otherwise it is clamp to edge.
    pub repeats_y: bool,
    /// Whether filtering is linear. Otherwise it is nearest-neighbor.
    pub is_smooth: bool,
    /// Whether the material's shader multiplies the color by alpha, because the pixels are not
    /// premultiplied. This can be true only for a block-compressed DDS or KTX2 file.
    pub has_straight_alpha: bool,
}

/// A shading language.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Language {
    /// WGSL, for WebGPU.
    Wgsl,
    /// GLSL 4.20.
    Glsl,
    /// GLSL ES 3.10.
    GlslEs,
    /// HLSL for shader model 5, with the entry points `vertex_main` and `fragment_main`.
    Hlsl,
    /// Metal 2, with the entry points `vertex_main` and `fragment_main`.
    Msl,
    /// GLSL ES 3.00, for WebGL2. It has no binding qualifiers, so blocks and samplers are found by name.
    Webgl2,
}
