//! Getting a material's shaders, pipeline state, uniforms and textures.

use std::ffi::{CString, c_char};

use embra_asset::TexelConversion;
use embra_asset::material::Geometry;
use embra_shader::{
    BufferContents, PipelineLayout, ScalarType, Source, TEXTURE_SLOT_COUNT, Variant,
};

use crate::boundary::{Result, Status, create_argument_error, parse_enum, read_argument};
use crate::material_types::{Format, Language, Material, Stream, Texture, VertexInput};
use crate::state::{ManagerState, with_state};
use crate::types::{Manager, MaterialId};

/// Gets the ids of all `count` `materials` that can be drawn. Use the list to create resources for
/// new materials before their first draw, and to free those of removed materials. The array is
/// valid until the next call of this function. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_materials(
    manager: Manager,
    materials: *mut *const MaterialId,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, materials: registry, outputs, .. }| {
        for material in fx.loaded_effects().flat_map(|effect| effect.iter_materials()) {
            registry.get_or_assign_id(material);
        }
        registry.remove_unused();
        let ids = &mut outputs.material_ids;
        ids.clear();
        ids.extend(registry.iter_ids());
        embra_kernel::heapsort_by_key(ids, |id| id.bits);
        read_argument!(get_output(materials)).write(ids.as_ptr());
        read_argument!(get_output(count)).write(ids.len() as u32);
        Ok(())
    })
}

/// Writes the description of the material `id` to `material`, whose pointers are valid until the
/// next call of this function. Returns `STALE` if the effect was unloaded or reloaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_material(
    manager: Manager,
    id: MaterialId,
    material: *mut Material,
) -> Status {
    with_state(manager, |ManagerState { materials, outputs, .. }| {
        let output = read_argument!(get_output(material));
        let material = materials.get_material(id)?;
        let layout = PipelineLayout::from_material(&material);
        outputs.vertex_inputs.clear();
        for buffer in &layout.buffers {
            let (stream, record_offset) = match buffer.contents {
                BufferContents::Records { stream_index, record_offset } => {
                    (parse_enum("stream", stream_index as u32)?, record_offset)
                }
                BufferContents::ModelVertices => (Stream::Vertices, 0),
            };
            outputs.vertex_inputs.extend(buffer.attributes.iter().map(|attribute| VertexInput {
                location: attribute.location,
                stream,
                stride: buffer.stride,
                offset: attribute.offset + record_offset * buffer.stride,
                parts: attribute.component_count,
                is_half: attribute.scalar_type == ScalarType::Float16,
            }));
        }
        outputs.material_uniforms = embra_shader::encode_material_uniforms(&material);
        let model = if let Geometry::Meshes { model, .. } = &material.geometry {
            Some(model)
        } else {
            None
        };
        let (source, _) = Source::from_material(&material);
        output.write(Material {
            shader_key: source.get_key(),
            inputs: outputs.vertex_inputs.as_ptr(),
            uniforms: outputs.material_uniforms.as_ptr(),
            vertices: model.map_or(std::ptr::null(), |model| model.vertices.as_ptr().cast()),
            indices: model.map_or(std::ptr::null(), |model| model.triangles.as_ptr().cast()),
            input_count: outputs.vertex_inputs.len() as u32,
            uniform_bytes: size_of_val(&outputs.material_uniforms[..]) as u32,
            vertex_bytes: model.map_or(0, |model| size_of_val(&model.vertices[..]) as u32),
            elements: embra_shader::get_vertex_count(&material.geometry),
            texture_count: material.sampling.len() as u32,
            blending: layout.blending.into(),
            is_triangle_strip: layout.is_triangle_strip,
            culls_front: layout.culls_front,
            writes_depth: layout.writes_depth,
            reads_depth: material.settings.reads_scene_depth,
        });
        Ok(())
    })
}

/// Writes to `texture` the image in `slot`, from 0 to 11, of the material `id`. A slot from the
/// material's `texture_count` on has its first image. The pixels are valid
/// until the next call of this function. The width and height are at most `largest_side`. If that
/// is 0, no pixels are generated: use that to check whether `key` is already uploaded. Returns
/// `STALE` if the effect was unloaded or reloaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_texture(
    manager: Manager,
    id: MaterialId,
    slot: u32,
    largest_side: u32,
    texture: *mut Texture,
) -> Status {
    // SAFETY: the caller upholds the same contract.
    unsafe { write_texture(manager, id, slot, largest_side, texture, Compression::None) }
}

/// Writes to `texture` the image in `slot` of the material `id`, as `embra_texture` does, but in a
/// BC format if the image has one whose first level within `largest_side` is whole blocks. Call it
/// if the device supports BC textures. Returns `STALE` if the effect was unloaded or reloaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_compressed_texture(
    manager: Manager,
    id: MaterialId,
    slot: u32,
    largest_side: u32,
    texture: *mut Texture,
) -> Status {
    // SAFETY: the caller upholds the same contract.
    unsafe { write_texture(manager, id, slot, largest_side, texture, Compression::Blocks) }
}

/// The compression that the host accepts.
#[derive(PartialEq)]
enum Compression {
    None,
    Blocks,
}

/// Implements `embra_texture` and `embra_compressed_texture`, and has their safety contract.
unsafe fn write_texture(
    manager: Manager,
    id: MaterialId,
    slot: u32,
    largest_side: u32,
    texture: *mut Texture,
    compression: Compression,
) -> Status {
    with_state(manager, |ManagerState { materials, outputs, .. }| {
        let output = read_argument!(get_output(texture));
        let material = materials.get_material(id)?;
        let slots = embra_shader::get_texture_slots(&material);
        if slot as usize >= TEXTURE_SLOT_COUNT {
            let message = format!("`slot` must be < {TEXTURE_SLOT_COUNT}, got {slot}");
            return Err(create_argument_error(message));
        }
        let slot = slots.get(slot as usize).unwrap_or(&slots[0]);
        let [repeats_x, repeats_y] = slot.repeats;
        let description = output.write(Texture {
            key: slot.get_key(),
            pixels: std::ptr::null(),
            width: 0,
            height: 0,
            format: Format::Bytes,
            repeats_x,
            repeats_y,
            is_smooth: !material.settings.pixelated,
            has_straight_alpha: slot.texture.get_conversion(slot.usage)
                == TexelConversion::Premultiply,
        });
        if largest_side > 0 {
            let chain = slot.get_mip_chain(largest_side);
            outputs.pixels.clear();
            let blocks = chain.blocks().filter(|_| compression == Compression::Blocks);
            match blocks {
                Some(blocks) => outputs.pixels.extend_from_slice(&blocks.bytes),
                None => chain.for_each_band(|band| outputs.pixels.extend_from_slice(band.bytes)),
            }
            description.pixels = outputs.pixels.as_ptr();
            description.format = Format::select(chain.format, blocks.map(|blocks| blocks.format));
            [description.width, description.height] = chain.size;
        }
        Ok(())
    })
}

/// Gets the `vertex` and `fragment` shader source of the material `id`, in `language`, an
/// `EmbraLanguage`. The strings are valid until the next call of this function. Returns `STALE` if
/// the effect was unloaded or reloaded, and `INVALID` in a build without the feature `shaders`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_shaders(
    manager: Manager,
    id: MaterialId,
    language: u32,
    vertex: *mut *const c_char,
    fragment: *mut *const c_char,
) -> Status {
    // SAFETY: the caller upholds the same contract.
    unsafe { write_shaders(manager, id, language, vertex, fragment, Variant::default()) }
}

/// Gets the `vertex` and `fragment` shader source of the material `id` in `language`, as
/// `embra_shaders` does, but with the fog of uniform block 2. Returns `STALE` if the effect was
/// unloaded or reloaded, and `INVALID` in a build without the feature `shaders`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_fog_shaders(
    manager: Manager,
    id: MaterialId,
    language: u32,
    vertex: *mut *const c_char,
    fragment: *mut *const c_char,
) -> Status {
    let variant = Variant { has_fog: true, ..Variant::default() };
    // SAFETY: the caller upholds the same contract.
    unsafe { write_shaders(manager, id, language, vertex, fragment, variant) }
}

/// Implements `embra_shaders` and `embra_fog_shaders`, and has their safety contract.
unsafe fn write_shaders(
    manager: Manager,
    id: MaterialId,
    language: u32,
    vertex: *mut *const c_char,
    fragment: *mut *const c_char,
    variant: Variant,
) -> Status {
    with_state(manager, |state| {
        let language = parse_enum("language", language)?;
        let (source, _) = Source::from_material(&*state.materials.get_material(id)?);
        let texts = translate_shaders(&source, language, variant)?;
        state.outputs.shaders =
            texts.map(|text| CString::new(text.replace('\0', " ")).unwrap_or_default());
        let [vertex_shader, fragment_shader] = &state.outputs.shaders;
        read_argument!(get_output(vertex)).write(vertex_shader.as_ptr());
        read_argument!(get_output(fragment)).write(fragment_shader.as_ptr());
        Ok(())
    })
}

#[cfg(feature = "shaders")]
fn translate_shaders(source: &Source, language: Language, variant: Variant) -> Result<[String; 2]> {
    let language = match language {
        Language::Wgsl => embra_shader::Language::Wgsl,
        Language::Glsl => embra_shader::Language::Glsl,
        Language::GlslEs => embra_shader::Language::GlslEs,
        Language::Webgl2 => embra_shader::Language::WebGl2,
        Language::Hlsl => embra_shader::Language::Hlsl,
        Language::Msl => embra_shader::Language::Msl,
    };
    Ok(embra_shader::translate_variant(source, language, variant)?)
}

#[cfg(not(feature = "shaders"))]
fn translate_shaders(_: &Source, _: Language, _: Variant) -> Result<[String; 2]> {
    Err(create_argument_error(
        "this build lacks the feature `shaders`: use the files that `embra shaders` writes",
    ))
}
