//! Mip chains, which can store the channels that are equal in every pixel only once.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::blocks::{BlockFormat, Blocks, TexelConversion};

/// The size that a [`MipBand`] of expanded pixels stays within, so that its buffer stays in the L2 cache.
const MAX_BAND_BYTES: usize = 256 << 10;

/// An RGBA pixel format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureFormat {
    /// 8-bit unsigned normalized channels.
    Rgba8Unorm,
    /// 8-bit unsigned normalized channels, with sRGB-encoded color.
    Rgba8UnormSrgb,
    /// 16-bit float channels.
    Rgba16Float,
}

impl TextureFormat {
    fn count_channel_bytes(self) -> usize {
        if self == Self::Rgba16Float { 2 } else { 1 }
    }
}

/// The channels that are stored for each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ChannelLayout {
    /// One value for red, green, blue and alpha, as in premultiplied white.
    Intensity,
    /// One value for red, green and blue, and then alpha.
    GrayAlpha,
    Rgba,
}

impl ChannelLayout {
    /// Returns the index in RGBA of each stored channel.
    fn get_channel_indices(self) -> &'static [usize] {
        match self {
            Self::Intensity => &[0],
            Self::GrayAlpha => &[0, 3],
            Self::Rgba => &[0, 1, 2, 3],
        }
    }
}

/// All mip levels of a texture, from largest to smallest. After `conversion`, alpha is premultiplied in
/// linear space.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MipChain {
    /// The pixel format.
    pub format: TextureFormat,
    /// The width and height of the first level. Each side halves, rounding down, until both are 1.
    pub size: [u32; 2],
    /// The operation that a shader applies to each sample.
    pub conversion: TexelConversion,
    pub(crate) channel_layout: ChannelLayout,
    /// The stored channels of each pixel, top row first, with no row padding.
    pub(crate) bytes: Bytes,
    pub(crate) blocks: Option<Blocks>,
}

/// Consecutive rows of one level of a [`MipChain`].
pub struct MipBand<'a> {
    /// The mip level, from 0 for the largest.
    pub level: u32,
    /// The index of the band's top row in the level.
    pub first_row: u32,
    /// The level's width, and the band's row count.
    pub size: [u32; 2],
    /// The RGBA pixels in the chain's format, or the compressed blocks, with no row padding.
    pub bytes: &'a [u8],
}

impl MipChain {
    /// Creates a chain from the concatenated levels in `rgba_bytes`, each with its top row first.
    ///
    /// # Panics
    /// If the length of `rgba_bytes` does not match `format` and `size`.
    pub fn from_rgba(format: TextureFormat, size: [u32; 2], rgba_bytes: Vec<u8>) -> Self {
        let chain = Self {
            format,
            size,
            conversion: TexelConversion::None,
            channel_layout: ChannelLayout::Rgba,
            bytes: rgba_bytes.into(),
            blocks: None,
        };
        assert!(chain.has_valid_lengths());
        chain
    }

    /// Returns this chain with `blocks` as its compressed copy.
    ///
    /// # Panics
    /// If the first level is not whole blocks, or the length of `blocks` does not match the size.
    pub fn with_blocks(self, blocks: Blocks) -> Self {
        let chain = Self { blocks: Some(blocks), ..self };
        assert!(chain.has_valid_lengths());
        chain
    }

    /// The same levels in a compressed format, for a device that supports it.
    pub fn blocks(&self) -> Option<&Blocks> {
        self.blocks.as_ref()
    }

    /// Returns the size of the level after one of `size` pixels.
    pub fn halve_size(size: [u32; 2]) -> [u32; 2] {
        size.map(|side| (side / 2).max(1))
    }

    /// Returns the chain without the levels that are wider or taller than `max_size`. No pixel is copied.
    /// The result has no compressed copy unless its first level is whole blocks.
    pub fn limit_size(&self, max_size: u32) -> Self {
        let mut chain = self.clone();
        while chain.size[0].max(chain.size[1]) > max_size.max(1) {
            chain.bytes = chain.bytes.slice(chain.count_level_bytes(chain.size) as usize..);
            if let Some(Blocks { format, bytes }) = &mut chain.blocks {
                *bytes = bytes.slice(format.count_bytes(chain.size) as usize..);
            }
            chain.size = Self::halve_size(chain.size);
        }
        if !BlockFormat::supports_size(chain.size) {
            chain.blocks = None;
        }
        chain
    }

    /// Passes each level of [`Self::blocks`] to `visit` as one band, with its size rounded up to whole blocks.
    pub fn for_each_block_level(&self, mut visit: impl FnMut(MipBand)) {
        let Some(Blocks { format, bytes }) = &self.blocks else { return };
        let mut remaining_bytes = &bytes[..];
        for (level, size) in (0..).zip(self.iter_level_sizes()) {
            let bytes = remaining_bytes.split_off(..format.count_bytes(size) as usize);
            let bytes = bytes.expect("the length of `blocks` matches `size`");
            let size = size.map(|side| side.next_multiple_of(BlockFormat::BLOCK_SIDE));
            visit(MipBand { level, first_row: 0, size, bytes });
        }
    }

    /// Passes all RGBA pixels to `visit`, in order. Where fewer than four channels are stored, the bands are
    /// expanded into one small buffer, which is faster than allocating whole levels.
    pub fn for_each_band(&self, mut visit: impl FnMut(MipBand)) {
        let mut remaining_bytes = &self.bytes[..];
        let mut buffer = Vec::new();
        for (level, [width, height]) in (0..).zip(self.iter_level_sizes()) {
            let rgba_row_bytes = width as usize * 4 * self.format.count_channel_bytes();
            let rows_per_band = match self.channel_layout {
                ChannelLayout::Rgba => height,
                _ => (MAX_BAND_BYTES / rgba_row_bytes).max(1) as u32,
            };
            for first_row in (0..height).step_by(rows_per_band as usize) {
                let size = [width, rows_per_band.min(height - first_row)];
                let stored = remaining_bytes.split_off(..self.count_level_bytes(size) as usize);
                let stored = stored.expect("the length of `bytes` matches `size`");
                let bytes = match self.format.count_channel_bytes() {
                    1 => expand_channels::<1>(stored, self.channel_layout, &mut buffer),
                    _ => expand_channels::<2>(stored, self.channel_layout, &mut buffer),
                };
                visit(MipBand { level, first_row, size, bytes });
            }
        }
    }

    /// Returns an equal chain that stores the fewest channels. A gray texture shrinks to a half or a quarter.
    pub(crate) fn merge_equal_channels(&self) -> Self {
        if self.channel_layout != ChannelLayout::Rgba {
            return self.clone();
        }
        let channel_bytes = self.format.count_channel_bytes();
        let pixels = self.bytes.chunks_exact(4 * channel_bytes);
        // The first channels are all equal if shifting them by one channel changes nothing.
        let are_channels_equal = |channel_count: usize| {
            let byte_count = (channel_count - 1) * channel_bytes;
            pixels.clone().all(|pixel| pixel[..byte_count] == pixel[channel_bytes..][..byte_count])
        };
        let channel_layout = if are_channels_equal(4) {
            ChannelLayout::Intensity
        } else if are_channels_equal(3) {
            ChannelLayout::GrayAlpha
        } else {
            return self.clone();
        };
        let mut bytes = Vec::new();
        for pixel in pixels {
            for index in channel_layout.get_channel_indices() {
                bytes.extend_from_slice(&pixel[index * channel_bytes..][..channel_bytes]);
            }
        }
        Self { channel_layout, bytes: bytes.into(), ..self.clone() }
    }

    /// Returns whether the lengths of `bytes` and `blocks` match the other fields.
    pub(crate) fn has_valid_lengths(&self) -> bool {
        let byte_count: u64 =
            self.iter_level_sizes().map(|size| self.count_level_bytes(size)).sum();
        self.bytes.len() as u64 == byte_count
            && self.blocks.as_ref().is_none_or(|Blocks { format, bytes }| {
                let byte_count: u64 =
                    self.iter_level_sizes().map(|size| format.count_bytes(size)).sum();
                BlockFormat::supports_size(self.size) && bytes.len() as u64 == byte_count
            })
    }

    fn iter_level_sizes(&self) -> impl Iterator<Item = [u32; 2]> {
        std::iter::successors(Some(self.size), |&size| {
            (size != [1; 2]).then(|| Self::halve_size(size))
        })
    }

    /// Returns the number of stored bytes in a level of `width` × `height` pixels.
    fn count_level_bytes(&self, [width, height]: [u32; 2]) -> u64 {
        let channel_count = self.channel_layout.get_channel_indices().len();
        let pixel_bytes = channel_count * self.format.count_channel_bytes();
        u64::from(width) * u64::from(height) * pixel_bytes as u64
    }
}

/// Returns the `stored` pixels of `layout` as RGBA, in `buffer` unless they are RGBA already.
fn expand_channels<'a, const CHANNEL_BYTES: usize>(
    stored: &'a [u8],
    layout: ChannelLayout,
    buffer: &'a mut Vec<u8>,
) -> &'a [u8] {
    if layout == ChannelLayout::Rgba {
        return stored;
    }
    buffer.resize(stored.len() * 4 / layout.get_channel_indices().len(), 0);
    let (pixels, _) = buffer.as_chunks_mut::<CHANNEL_BYTES>().0.as_chunks_mut::<4>();
    let (channels, _) = stored.as_chunks::<CHANNEL_BYTES>();
    if layout == ChannelLayout::Intensity {
        for (pixel, &value) in pixels.iter_mut().zip(channels) {
            *pixel = [value; 4];
        }
    } else {
        for (pixel, &[gray, alpha]) in pixels.iter_mut().zip(channels.as_chunks().0) {
            *pixel = [gray, gray, gray, alpha];
        }
    }
    buffer
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first level has several bands, and the last of them is partial.
    const SIZE: [u32; 2] = [600, 150];

    /// Creates an RGBA chain whose channels are equal, except that `offsets` are added to the last pixel.
    fn create_chain(format: TextureFormat, offsets: [u8; 4]) -> MipChain {
        let pixel_count: u32 =
            (0..10).map(|level| (SIZE[0] >> level) * (SIZE[1] >> level).max(1)).sum();
        let mut bytes = Vec::new();
        for pixel_index in 1..=pixel_count {
            for offset in if pixel_index == pixel_count { offsets } else { [0; 4] } {
                let channel = [(pixel_index % 241) as u8, (pixel_index % 251) as u8 + offset];
                bytes.extend(&channel[2 - format.count_channel_bytes()..]);
            }
        }
        MipChain::from_rgba(format, SIZE, bytes)
    }

    /// Concatenates the bands of `chain`, and checks that they cover each level in order.
    fn collect_bands(chain: &MipChain) -> Vec<u8> {
        let pixel_bytes = 4 * chain.format.count_channel_bytes();
        let mut bytes = Vec::new();
        let mut row_counts = vec![0; chain.iter_level_sizes().count()];
        chain.for_each_band(|band| {
            let [width, row_count] = band.size;
            assert_eq!(width, chain.size[0] >> band.level);
            assert_eq!(band.first_row, row_counts[band.level as usize]);
            assert_eq!(band.bytes.len(), (width * row_count) as usize * pixel_bytes);
            row_counts[band.level as usize] += row_count;
            bytes.extend_from_slice(band.bytes);
        });
        assert!(chain.iter_level_sizes().map(|[_, height]| height).eq(row_counts));
        bytes
    }

    #[test]
    fn merged_channels_expand_to_the_original_pixels() {
        let cases = [([0, 0, 0, 0], 1), ([0, 0, 0, 1], 2), ([0, 0, 1, 0], 4), ([1, 0, 0, 0], 4)];
        for format in [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba16Float] {
            for (offsets, expected_channel_count) in cases {
                let chain = create_chain(format, offsets);
                let merged = chain.merge_equal_channels();
                assert_eq!(merged.bytes.len() * 4, chain.bytes.len() * expected_channel_count);
                assert!(collect_bands(&merged) == chain.bytes, "{format:?} {offsets:?}");

                let limited = merged.limit_size(200);
                assert_eq!(limited.size, [150, 37]);
                assert!(collect_bands(&limited) == chain.limit_size(200).bytes);
            }
        }
    }
}
