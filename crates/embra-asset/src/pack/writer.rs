//! Writes a pack.

use std::collections::HashMap;
use std::sync::Arc;

use embra_kernel::SharedTables;
use serde::Serialize;

use super::header::Header;
use super::index::{ByteRange, EffectEntry, Index, MaterialReferences, ModelEntry, TextureEntry};
use crate::effect::Effect;
use crate::material::{Geometry, Material};
use crate::model::Model;
use crate::texture::MipChain;

const BULK_ALIGNMENT: usize = 16;

/// Builds a pack. Textures, models and lookup tables with equal contents are stored once.
pub struct PackWriter {
    /// The space for the header, and the bulk data so far.
    bytes: Vec<u8>,
    textures: Vec<TextureEntry>,
    texture_indices: HashMap<MipChain, usize>,
    models: Vec<ModelEntry>,
    effects: Vec<EffectEntry<Arc<Effect>>>,
    web_shaders: ByteRange,
}

impl Default for PackWriter {
    fn default() -> Self {
        Self {
            bytes: vec![0; size_of::<Header>()],
            textures: Vec::new(),
            texture_indices: HashMap::new(),
            models: Vec::new(),
            effects: Vec::new(),
            web_shaders: 0..0,
        }
    }
}

impl PackWriter {
    /// Adds `effect` under `name`. `build_mip_chain` returns the mip chain for a material's texture, given its
    /// slot.
    pub fn add_effect(
        &mut self,
        name: &str,
        effect: Arc<Effect>,
        mut build_mip_chain: impl FnMut(&Material, usize) -> MipChain,
    ) {
        let mut references = Vec::new();
        let renderers = effect.emitters().iter().flat_map(|emitter| &emitter.renderers);
        for material in renderers.flat_map(|renderer| &renderer.materials) {
            references.push(MaterialReferences {
                textures: (0..material.sampling.len())
                    .map(|slot| self.add_texture(build_mip_chain(material, slot)))
                    .collect(),
                model: match &material.geometry {
                    Geometry::Meshes { model, .. } => Some(self.add_model(model)),
                    _ => None,
                },
            });
        }
        self.effects.push(EffectEntry { name: name.into(), data: effect, references });
    }

    /// Returns the effects so far, in the order of the pack.
    pub fn list_effects(&self) -> Vec<Arc<Effect>> {
        self.effects.iter().map(|entry| entry.data.clone()).collect()
    }

    /// Stores the shaders for browsers.
    pub fn set_web_shaders(&mut self, bytes: &[u8]) {
        self.web_shaders = append_aligned(&mut self.bytes, bytes);
    }

    /// Returns the number of distinct textures so far.
    pub fn count_textures(&self) -> usize {
        self.textures.len()
    }

    /// Returns the number of distinct models so far.
    pub fn count_models(&self) -> usize {
        self.models.len()
    }

    /// Adds `cues`, and returns the bytes of the pack.
    ///
    /// # Panics
    /// If postcard cannot serialize `cues`.
    pub fn finish(self, cues: impl Serialize) -> Vec<u8> {
        let effects = self.effects.iter().map(|entry| EffectEntry {
            name: entry.name.clone(),
            data: &entry.data.0,
            references: entry.references.clone(),
        });
        let index = Index {
            textures: self.textures,
            models: self.models,
            effects: effects.collect(),
            web_shaders: self.web_shaders,
            cues: &postcard::to_vec(&cues).expect("the cues are plain data"),
        };
        let mut bytes = self.bytes;
        let index_offset = bytes.len();
        bytes.extend(postcard::to_vec(&SharedTables(&index)).expect("the index is plain data"));
        Header::write(&mut bytes, index_offset);
        bytes
    }

    fn add_texture(&mut self, chain: MipChain) -> usize {
        *self.texture_indices.entry(chain).or_insert_with_key(|chain| {
            let MipChain { format, size, conversion, channel_layout, bytes, blocks } =
                chain.merge_equal_channels();
            self.textures.push(TextureEntry {
                format,
                size,
                channel_layout,
                conversion,
                mip_levels: append_aligned(&mut self.bytes, &bytes),
                block_format: blocks.as_ref().map(|blocks| blocks.format),
                blocks: blocks
                    .map_or(0..0, |blocks| append_aligned(&mut self.bytes, &blocks.bytes)),
            });
            self.textures.len() - 1
        })
    }

    fn add_model(&mut self, model: &Model) -> usize {
        let vertices: &[u8] = bytemuck::cast_slice(&model.vertices);
        let triangles: &[u8] = bytemuck::cast_slice(&model.triangles);
        let stored_index = self.models.iter().position(|entry| {
            self.bytes[entry.vertices.clone()] == *vertices
                && self.bytes[entry.triangles.clone()] == *triangles
        });
        stored_index.unwrap_or_else(|| {
            self.models.push(ModelEntry {
                vertices: append_aligned(&mut self.bytes, vertices),
                triangles: append_aligned(&mut self.bytes, triangles),
            });
            self.models.len() - 1
        })
    }
}

fn append_aligned(pack: &mut Vec<u8>, data: &[u8]) -> ByteRange {
    let start = pack.len().next_multiple_of(BULK_ALIGNMENT);
    pack.resize(start, 0);
    pack.extend_from_slice(data);
    start..pack.len()
}
