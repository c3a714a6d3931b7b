//! The interface to the data of an image file that 8-bit pixels cannot represent.

use std::panic::RefUnwindSafe;

use super::{MipChain, TexelConversion, Texture, TextureUsage};

/// Builds the mip chain of a texture that has no [`TextureFile`].
pub type MipBuilder<'a> = &'a dyn Fn(&Texture, TextureUsage) -> MipChain;

/// The compressed blocks, mip levels or 16-bit and float channels of an image file. The compiler implements
/// this, so that a game that loads only packs links no codec.
pub trait TextureFile: Send + Sync + RefUnwindSafe {
    /// Returns the bytes of each mip level in the file.
    fn get_levels(&self) -> &[Vec<u8>];

    /// Returns the conversion of the chain for `usage`.
    fn get_conversion(&self, usage: TextureUsage) -> TexelConversion;

    /// Builds the chain for `usage` and the columns and rows of flipbook frames in `grid`. `build_mips`
    /// filters the levels that the file lacks.
    fn build_mip_chain(
        &self,
        usage: TextureUsage,
        grid: [u32; 2],
        build_mips: MipBuilder,
    ) -> MipChain;
}

impl PartialEq for dyn TextureFile {
    fn eq(&self, other: &Self) -> bool {
        self.get_levels() == other.get_levels()
    }
}

impl Eq for dyn TextureFile {}
