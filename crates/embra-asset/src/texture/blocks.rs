//! Block-compressed mip levels, and the conversion that a shader applies to their samples.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// A format that stores each block of 4 × 4 pixels in 8 or 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BlockFormat {
    /// RGB with 1-bit alpha.
    Bc1,
    /// RGB with 4-bit alpha.
    Bc2,
    /// RGB with interpolated alpha.
    Bc3,
    /// One unsigned normalized channel.
    Bc4,
    /// Two unsigned normalized channels.
    Bc5,
    /// Unsigned float RGB.
    Bc6hUnsigned,
    /// Signed float RGB.
    Bc6hSigned,
    /// High-quality RGBA.
    Bc7,
}

impl BlockFormat {
    /// The width and height of a block, in pixels.
    pub const BLOCK_SIDE: u32 = 4;

    /// Returns whether a GPU accepts a first level of `size` pixels, which must be whole blocks.
    pub fn supports_size([width, height]: [u32; 2]) -> bool {
        width.is_multiple_of(Self::BLOCK_SIDE) && height.is_multiple_of(Self::BLOCK_SIDE)
    }

    /// Returns the number of bytes in the blocks that cover `size` pixels.
    pub fn count_bytes(self, size: [u32; 2]) -> u64 {
        let [columns, rows] = size.map(|side| u64::from(side.div_ceil(Self::BLOCK_SIDE)));
        columns * rows * if matches!(self, Self::Bc1 | Self::Bc4) { 8 } else { 16 }
    }
}

/// The block-compressed copy of a [`MipChain`](super::MipChain).
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Blocks {
    /// The block format. The color is sRGB-encoded if that of the chain is.
    pub format: BlockFormat,
    /// The blocks of all levels, largest level first and top row first, with no padding.
    pub bytes: Bytes,
}

/// The operation that a shader applies to each sample of a texture, before it mixes samples. It is the same
/// for the compressed and the uncompressed levels of a chain, so that one shader serves every device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TexelConversion {
    /// The sample is used unchanged.
    #[default]
    None,
    /// Multiplies the color by alpha.
    Premultiply,
    /// Copies red to green and blue.
    ReplicateRed,
    /// Sets blue to the Z of the unit normal whose X and Y are in red and green.
    ReconstructZ,
}
