//! The index of a pack.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::texture::{BlockFormat, ChannelLayout, TexelConversion, TextureFormat};

/// A range of bytes, from the start of the pack.
pub(super) type ByteRange = Range<usize>;

/// Everything in a pack but its bulk data. `Data` is an [`EffectData`](crate::EffectData), or a reference to one.
#[derive(Serialize, Deserialize)]
pub(super) struct Index<'a, Data> {
    pub(super) textures: Vec<TextureEntry>,
    pub(super) models: Vec<ModelEntry>,
    pub(super) effects: Vec<EffectEntry<Data>>,
    /// The shaders for browsers, in the encoding of `embra-shader`. Empty unless the pack was cooked for the web.
    pub(super) web_shaders: ByteRange,
    /// The cue files, encoded separately so that decoding the index is not generic over their type.
    #[serde(with = "serde_bytes")]
    pub(super) cues: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub(super) struct TextureEntry {
    pub(super) format: TextureFormat,
    pub(super) size: [u32; 2],
    pub(super) channel_layout: ChannelLayout,
    pub(super) conversion: TexelConversion,
    pub(super) mip_levels: ByteRange,
    /// The format of `blocks`, or `None` if the texture has no compressed copy.
    pub(super) block_format: Option<BlockFormat>,
    pub(super) blocks: ByteRange,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ModelEntry {
    pub(super) vertices: ByteRange,
    pub(super) triangles: ByteRange,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EffectEntry<Data> {
    pub(super) name: String,
    pub(super) data: Data,
    /// One item for each material of each renderer, in the order of the emitters.
    pub(super) references: Vec<MaterialReferences>,
}

/// The shared assets of a material.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MaterialReferences {
    /// Indices into [`Index::textures`], one for each slot.
    pub(super) textures: Vec<usize>,
    /// An index into [`Index::models`], for a mesh renderer.
    pub(super) model: Option<usize>,
}
