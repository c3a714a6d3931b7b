//! The textures of materials.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use embra::asset::{Texture, limits};
use embra_shader::godot::Target;
use embra_shader::{TextureFormat, TextureSlot};
use half::f16;

use super::images::{ImageData, ImageFormat};
use super::rid::OwnedRid;
use super::weak_cache::WeakCache;

pub(super) struct SlotTexture {
    pub(super) rid: Rc<OwnedRid>,
    pub(super) is_srgb: bool,
    /// Keeps the address in the slot's key from being reused.
    _source: Arc<Texture>,
}

#[derive(PartialEq, Eq, Hash)]
struct SlotKey {
    slot_key: u64,
    has_srgb_sampling: bool,
}

#[derive(Default)]
pub(super) struct TextureCache {
    by_slot: WeakCache<SlotKey, SlotTexture>,
    /// Keyed by a hash of the pixels, since a built-in effect has its own copy of a cooked texture.
    by_contents: WeakCache<u64, OwnedRid>,
    hasher: foldhash::quality::RandomState,
}

fn decode_srgb_to_halves(bytes: &[u8]) -> Vec<u8> {
    let table: [[f16; 4]; 256] = std::array::from_fn(|byte| {
        embra::Color::srgba(byte as u8, byte as u8, byte as u8, byte as u8).0.map(f16::from_f32)
    });
    let channels =
        bytes.iter().enumerate().map(|(index, &byte)| table[usize::from(byte)][index % 4]);
    channels.flat_map(f16::to_ne_bytes).collect()
}

impl TextureCache {
    pub(super) fn get_or_create(&mut self, slot: &TextureSlot, target: Target) -> Rc<SlotTexture> {
        // The other targets cannot decode sRGB before they filter, which would leave dark fringes.
        let has_srgb_sampling = !matches!(target, Target::SpatialCompatibility | Target::Canvas);
        self.by_slot.get_or_insert_with(
            SlotKey { slot_key: slot.get_key(), has_srgb_sampling },
            || {
                let chain = slot.get_mip_chain(limits::TEXTURE_SIDE);
                let mut bytes = Vec::new();
                chain.for_each_band(|band| bytes.extend_from_slice(band.bytes));
                let format = match chain.format {
                    TextureFormat::Rgba16Float => ImageFormat::RgbaHalf,
                    TextureFormat::Rgba8UnormSrgb if !has_srgb_sampling => {
                        bytes = decode_srgb_to_halves(&bytes);
                        ImageFormat::RgbaHalf
                    }
                    TextureFormat::Rgba8Unorm | TextureFormat::Rgba8UnormSrgb => ImageFormat::Rgba8,
                };
                let image =
                    ImageData { size: chain.size, format, has_mipmaps: true, bytes: &bytes };
                SlotTexture {
                    rid: self.by_contents.get_or_insert_with(self.hasher.hash_one(&image), || {
                        image.create_texture()
                    }),
                    is_srgb: has_srgb_sampling && chain.format == TextureFormat::Rgba8UnormSrgb,
                    _source: slot.texture.clone(),
                }
            },
        )
    }
}
