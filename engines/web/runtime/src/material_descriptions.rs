//! Gives a renderer all that it needs to create a material's pipeline and resources.

use std::sync::Arc;

use bytemuck::cast_slice;
use embra::Material;
use embra::asset::material::Geometry;
use embra::asset::pack::MipBand;
use embra_shader::{
    Attribute, Blending, BufferContents, PipelineLayout, ScalarType, TextureFormat, TextureSlot,
    VertexBuffer, WebMaterial, encode_material_uniforms, get_texture_slots, get_vertex_count,
};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::materials::MaterialId;
use crate::runtime::Runtime;
use crate::values::to_json;

/// `MaterialLayout` and its parts in `material.ts` document these structs.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MaterialLayout {
    buffers: Vec<BufferLayout>,
    textures: Vec<TextureLayout>,
    blending: &'static str,
    vertex_count: u32,
    is_triangle_strip: bool,
    culls_front: bool,
    writes_depth: bool,
    reads_scene_color: bool,
}

#[derive(Serialize)]
struct BufferLayout {
    stream: Option<usize>,
    offset: u32,
    stride: u32,
    attributes: Vec<AttributeLayout>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AttributeLayout {
    location: u32,
    offset: u32,
    scalar_type: &'static str,
    component_count: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TextureLayout {
    key: usize,
    format: &'static str,
    size: [u32; 2],
    repeats: [bool; 2],
    is_linear: bool,
}

impl From<&Attribute> for AttributeLayout {
    fn from(&Attribute { location, offset, scalar_type, component_count }: &Attribute) -> Self {
        let scalar_type = match scalar_type {
            ScalarType::Float32 => "float32",
            ScalarType::Float16 => "float16",
            ScalarType::Uint32 => "uint32",
        };
        Self { location, offset, scalar_type, component_count }
    }
}

impl From<&VertexBuffer> for BufferLayout {
    fn from(buffer: &VertexBuffer) -> Self {
        let attributes = buffer.attributes.iter().map(AttributeLayout::from).collect();
        let layout = Self { stream: None, offset: 0, stride: buffer.stride, attributes };
        match buffer.contents {
            BufferContents::Records { stream_index, record_offset } => {
                Self { stream: Some(stream_index), offset: record_offset * buffer.stride, ..layout }
            }
            BufferContents::ModelVertices => layout,
        }
    }
}

impl TextureLayout {
    fn new(slot: &TextureSlot, material: &Material) -> Option<Self> {
        let chain = slot.texture.get_cooked_chain()?;
        Some(Self {
            key: Arc::as_ptr(slot.texture).addr(),
            format: match chain.format {
                TextureFormat::Rgba8Unorm => "rgba8unorm",
                TextureFormat::Rgba8UnormSrgb => "rgba8unorm-srgb",
                TextureFormat::Rgba16Float => "rgba16float",
            },
            size: chain.size,
            repeats: slot.repeats,
            is_linear: !material.settings.pixelated,
        })
    }
}

#[wasm_bindgen]
extern "C" {
    /// Receives the texels of a mip chain.
    #[wasm_bindgen(typescript_type = "TexelSink")]
    pub type TexelSink;

    #[wasm_bindgen(method, js_name = writeRows)]
    fn write_rows(this: &TexelSink, level: u32, y: u32, width: u32, height: u32, bytes: &[u8]);
}

#[wasm_bindgen(typescript_custom_section)]
const TEXEL_SINK: &str = "export interface TexelSink {
    /** `bytes` is valid only during the call. */
    writeRows(level: number, y: number, width: number, height: number, bytes: Uint8Array): void;
}";

/// A material and one of its shaders.
#[wasm_bindgen]
pub struct MaterialDescription {
    entry: WebMaterial,
    material: Arc<Material>,
}

#[wasm_bindgen]
impl MaterialDescription {
    /// Returns the `MaterialLayout` as JSON.
    pub fn get_layout(&self) -> String {
        let material = &self.material;
        let mut layout = PipelineLayout::from_material(material);
        if let Some(stateless) = &self.entry.stateless {
            layout = layout.with_spawn_records(stateless.attribute_count);
        }
        let slots = get_texture_slots(material);
        to_json(&MaterialLayout {
            buffers: layout.buffers.iter().map(BufferLayout::from).collect(),
            textures: slots.iter().filter_map(|slot| TextureLayout::new(slot, material)).collect(),
            blending: match layout.blending {
                Blending::None => "none",
                Blending::PremultipliedAlpha => "premultiplied",
                Blending::Multiply => "multiply",
            },
            vertex_count: get_vertex_count(&material.geometry),
            is_triangle_strip: layout.is_triangle_strip,
            culls_front: layout.culls_front,
            writes_depth: layout.writes_depth,
            reads_scene_color: material.settings.reads_scene_color,
        })
    }

    /// Returns the WGSL module.
    pub fn get_wgsl(&self) -> String {
        self.entry.shader.wgsl.clone()
    }

    /// Returns the vertex shader in GLSL ES 3.00.
    pub fn get_vertex_glsl(&self) -> String {
        self.entry.shader.vertex_glsl.clone()
    }

    /// Returns the fragment shader in GLSL ES 3.00, without the definitions of its output functions.
    pub fn get_fragment_glsl(&self) -> String {
        self.entry.shader.fragment_glsl.clone()
    }

    /// Returns the material's uniform block.
    pub fn get_uniforms(&self) -> Vec<u8> {
        cast_slice(&encode_material_uniforms(&self.material)).into()
    }

    /// Returns the uniform block of a stateless shader's draw program.
    pub fn get_program_uniforms(&self) -> Option<Vec<u8>> {
        Some(cast_slice(&self.entry.stateless.as_ref()?.program_words).into())
    }

    /// Returns the vertices of a mesh.
    pub fn get_vertices(&self) -> Option<Vec<u8>> {
        let Geometry::Meshes { model, .. } = &self.material.geometry else { return None };
        Some(cast_slice(&model.vertices).into())
    }

    /// Returns the 32-bit indices of a mesh.
    pub fn get_indices(&self) -> Option<Vec<u8>> {
        let Geometry::Meshes { model, .. } = &self.material.geometry else { return None };
        Some(cast_slice(&model.triangles).into())
    }

    /// Passes every mip level of the texture in `slot_index` to `sink`.
    pub fn write_texture(&self, slot_index: usize, sink: &TexelSink) {
        let slots = get_texture_slots(&self.material);
        let chain = slots.get(slot_index).and_then(|slot| slot.texture.get_cooked_chain());
        let write_band = |MipBand { level, first_row, size: [width, height], bytes }: MipBand| {
            sink.write_rows(level, first_row, width, height, bytes);
        };
        chain.into_iter().for_each(|chain| chain.for_each_band(write_band));
    }
}

#[wasm_bindgen]
impl Runtime {
    /// Returns a number that changes whenever [`list_material_ids`](Self::list_material_ids) does.
    pub fn get_material_revision(&self) -> u32 {
        self.materials.get_revision()
    }

    /// Returns the ids of all materials that can be drawn.
    pub fn list_material_ids(&self) -> Vec<u32> {
        self.materials.list_ids()
    }

    /// Returns the material `id`, unless it has been unloaded.
    pub fn describe_material(&self, id: MaterialId) -> Option<MaterialDescription> {
        let entry = self.materials.get(id)?.clone();
        Some(MaterialDescription { material: entry.material.upgrade()?, entry })
    }
}
