//! Embra's material shaders, and the inputs that a renderer must bind for them: uniforms, textures
//! and vertex layouts. This crate uses no graphics API.

#[cfg(feature = "validate")]
mod check;
pub mod data_texture;
mod fixed_wgsl;
mod fog;
#[cfg(feature = "godot")]
pub mod godot;
mod graph_writer;
mod layout;
mod material;
mod material_variant;
mod mips;
mod shadows;
mod source;
mod stateless;
mod texture_slots;
#[cfg(feature = "translate")]
mod translate;
mod uniform_block;
mod view;
mod web;
#[cfg(feature = "translate")]
mod web_writer;
mod wgsl_writer;

#[cfg(feature = "validate")]
pub use check::{check_material, check_shaders};
pub use embra_asset::material::TEXTURE_SLOT_COUNT;
pub use embra_asset::{MipChain, TextureFormat, TextureUsage};
pub use fixed_wgsl::LIGHTING_WGSL;
pub use fog::{FOG_FLOAT_COUNT, Fog, FogFalloff};
pub use layout::{
    Attribute, Blending, BufferContents, PipelineLayout, RECORD_SIZE, ScalarType, VertexBuffer,
    get_vertex_count,
};
pub use material::encode_material_uniforms;
pub use material_variant::MaterialVariant;
pub use shadows::{SHADOW_FLOAT_COUNT, ShadowCascade, SunShadows, has_shadows};
pub use source::Source;
pub use stateless::{ROW_TEXTURE_WIDTH, STATELESS_WORD_COUNT, StatelessProgram, StatelessUniforms};
pub use texture_slots::{TextureSlot, get_texture_slots};
#[cfg(feature = "translate")]
pub use translate::{Language, translate_source, translate_variant};
pub use view::{Lighting, VIEW_FLOAT_COUNT, VIEW_WGSL, ViewUniforms};
pub use web::{StatelessInputs, WebMaterial, WebShader, WebShaders};
pub use wgsl_writer::Variant;
