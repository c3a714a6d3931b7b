//! The textures that a material binds.

use std::sync::Arc;

use embra_asset::Material;
use embra_asset::{Pixels, Texture, TextureUsage};

/// The grid of a texture that is not a flipbook.
const SINGLE_FRAME: [u32; 2] = [1; 2];

/// One of a material's texture bindings.
pub struct TextureSlot<'a> {
    /// The image.
    pub texture: &'a Arc<Texture>,
    /// How the mip chain is built.
    pub usage: TextureUsage,
    /// The columns and rows of flipbook frames. Mip levels filter each frame separately.
    pub grid: [u32; 2],
    /// For each axis, whether the address mode is repeat. Otherwise it is clamp to edge.
    pub repeats: [bool; 2],
}

impl TextureSlot<'_> {
    /// Returns a key that is equal for slots with the same mip chain, while `texture` lives.
    pub fn get_key(&self) -> u64 {
        // A grid has at most 256 frames a side, and addresses do not differ above bit 47.
        let [columns, rows] = self.grid.map(|count| u64::from(count - 1));
        (Arc::as_ptr(self.texture).addr() as u64 + self.usage as u64) ^ (columns << 48 | rows << 56)
    }
}

/// Returns the textures of `material`, in the order of their slots. The first is the main texture.
pub fn get_texture_slots(material: &Material) -> Vec<TextureSlot<'_>> {
    let [columns, rows, _] = material.flipbook_grid;
    let slots = material.textures.iter().zip(&material.sampling).map(|(texture, sampling)| {
        // A built-in or cooked texture has the same mips for every usage.
        let depends_on_usage = matches!(texture.pixels(), Pixels::Rgba8(_));
        TextureSlot {
            texture,
            usage: if depends_on_usage { sampling.usage } else { TextureUsage::Data },
            grid: if sampling.is_sheet { [columns, rows] } else { SINGLE_FRAME },
            repeats: sampling.repeats,
        }
    });
    slots.collect()
}
