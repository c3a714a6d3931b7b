//! Reads a pack.

use std::sync::Arc;

use bytemuck::Pod;
use bytes::Bytes;
use embra_kernel::SharedTables;
use serde::de::DeserializeOwned;

use super::decoder::decode_postcard;
use super::error::PackError;
use super::header::Header;
use super::index::{ByteRange, EffectEntry, Index, MaterialReferences, ModelEntry, TextureEntry};
use super::validate::{require, validate_effect};
use crate::effect::{Effect, EffectData};
use crate::error::quote_text;
use crate::limits;
use crate::material::{Geometry, Material, Textures};
use crate::model::Model;
use crate::texture::{Blocks, MipChain, Pixels, Texture};

/// The contents of a pack. The manager defines the type `Cues`.
pub struct PackContents<Cues> {
    /// The effects, in the order that they were added.
    pub effects: Vec<PackedEffect>,
    /// The compiled cue files.
    pub cues: Cues,
    /// The shaders for browsers, which are empty unless the pack was cooked for the web.
    pub web_shaders: Bytes,
}

/// An effect in a pack.
#[derive(Clone, Debug)]
pub struct PackedEffect {
    /// The name that the game plays the effect by.
    pub name: String,
    /// The effect.
    pub effect: Arc<Effect>,
}

/// Checks and decodes `pack`. The textures refer to `pack` and keep it alive.
pub fn read_pack<Cues: DeserializeOwned>(pack: &Bytes) -> Result<PackContents<Cues>, PackError> {
    let index = Header::find_index(pack)?;
    let PackContents { effects, cues, web_shaders } =
        decode_index(pack, index).map_err(PackError::InvalidContents)?;
    let cues = decode_postcard(cues)
        .map_err(|error| PackError::InvalidContents(format!("in the cues: {error}")))?;
    Ok(PackContents { effects, cues, web_shaders })
}

/// Decodes the effects, and leaves the cues encoded. Not inlined, so that it is optimized for size as this crate is.
#[inline(never)]
fn decode_index<'a>(pack: &Bytes, index: &'a [u8]) -> Result<PackContents<&'a [u8]>, String> {
    let SharedTables::<Index<EffectData>>(index) =
        decode_postcard(index).map_err(|error| format!("in the index: {error}"))?;
    let textures = index.textures.iter().map(|entry| read_texture(pack, entry));
    let mut unread_byte_count = pack.len();
    let models = index.models.iter().map(|entry| {
        // Models are copied, so overlapping ranges could take any amount of memory.
        let byte_count = entry.vertices.len().saturating_add(entry.triangles.len());
        unread_byte_count = unread_byte_count.checked_sub(byte_count).ok_or("models overlap")?;
        read_model(pack, entry)
    });
    let shared = SharedAssets {
        textures: textures.collect::<Result<_, _>>()?,
        models: models.collect::<Result<_, _>>()?,
    };
    let effects = index.effects.into_iter().map(|EffectEntry { name, data, references }| {
        let effect = shared.link_effect(data, &references);
        let effect = effect.map_err(|cause| format!("in {}: {cause}", quote_text(&name)))?;
        Ok(PackedEffect { name, effect: effect.into() })
    });
    Ok(PackContents {
        effects: effects.collect::<Result<_, String>>()?,
        cues: index.cues,
        web_shaders: pack.slice_ref(get_range(pack, &index.web_shaders)?),
    })
}

fn get_range<'a>(pack: &'a [u8], range: &ByteRange) -> Result<&'a [u8], String> {
    pack.get(range.clone()).ok_or_else(|| format!("the byte range {range:?} is out of bounds"))
}

fn read_texture(pack: &Bytes, entry: &TextureEntry) -> Result<Arc<Texture>, String> {
    let TextureEntry { format, size, channel_layout, conversion, .. } = *entry;
    require!(size.iter().all(|side| (1..=limits::TEXTURE_SIDE).contains(side)));
    let bytes = pack.slice_ref(get_range(pack, &entry.mip_levels)?);
    let block_bytes = pack.slice_ref(get_range(pack, &entry.blocks)?);
    let blocks = entry.block_format.map(|format| Blocks { format, bytes: block_bytes });
    let chain = MipChain { format, size, conversion, channel_layout, bytes, blocks };
    require!(chain.has_valid_lengths());
    Ok(Texture::new(size, 1, Pixels::Cooked(chain)).into())
}

fn read_array<T: Pod>(pack: &[u8], range: &ByteRange) -> Result<Vec<T>, String> {
    require!(range.len().is_multiple_of(size_of::<T>()));
    get_range(pack, range).map(bytemuck::pod_collect_to_vec)
}

fn read_model(pack: &[u8], entry: &ModelEntry) -> Result<Arc<Model>, String> {
    let model = Model {
        vertices: read_array(pack, &entry.vertices)?,
        triangles: read_array(pack, &entry.triangles)?,
    };
    require!((1..=limits::TRIANGLES).contains(&model.triangles.len()));
    let max_vertex_index = model.triangles.as_flattened().iter().max();
    require!(max_vertex_index.is_some_and(|&index| (index as usize) < model.vertices.len()));
    Ok(model.into())
}

/// The assets that materials refer to by index.
struct SharedAssets {
    textures: Vec<Arc<Texture>>,
    models: Vec<Arc<Model>>,
}

impl SharedAssets {
    fn link_effect(
        &self,
        mut data: EffectData,
        references: &[MaterialReferences],
    ) -> Result<Effect, String> {
        let mut references = references.iter();
        for renderer in data.emitters.iter_mut().flat_map(|emitter| &mut emitter.renderers) {
            for material in &mut renderer.materials {
                let references = references.next().ok_or("a material has no references")?;
                self.link_material(Arc::make_mut(material), references)?;
            }
        }
        require!(references.next().is_none());
        validate_effect(&data)?;
        Ok(data.into())
    }

    fn link_material(
        &self,
        material: &mut Material,
        references: &MaterialReferences,
    ) -> Result<(), String> {
        require!(references.textures.iter().all(|&index| index < self.textures.len()));
        let mut textures = references.textures.iter().map(|&index| self.textures[index].clone());
        let texture = textures.next().ok_or("a material has no texture")?;
        material.textures = Textures { texture, others: textures.collect() };
        if let Geometry::Meshes { model, .. } = &mut material.geometry {
            let shared = references.model.and_then(|index| self.models.get(index));
            *model = shared.ok_or("a mesh renderer has no model")?.clone();
        }
        Ok(())
    }
}
