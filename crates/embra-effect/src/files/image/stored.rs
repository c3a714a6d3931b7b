//! An image's mip levels, in the pixel format of its file.

use dds::{Format, ImageViewMut, PixelInfo, Size};
use image::DynamicImage;

use super::samples::Sample;

/// The meaning of the fourth channel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AlphaMode {
    Straight,
    Premultiplied,
    /// The channel is ignored.
    Opaque,
}

pub(super) struct StoredImage {
    /// The width and height of the first level.
    pub(super) size: [u32; 2],
    pub(super) format: Format,
    pub(super) alpha_mode: AlphaMode,
    /// At least one level, largest first. Each has the length that [`count_level_bytes`] returns.
    pub(super) levels: Vec<Vec<u8>>,
}

/// Returns the size of `level` in a chain whose first level has `size` pixels.
pub(super) fn get_level_size(size: [u32; 2], level: usize) -> [u32; 2] {
    size.map(|side| (side >> level).max(1))
}

/// Returns the number of levels from `size` pixels down to one pixel.
pub(super) fn count_levels([width, height]: [u32; 2]) -> usize {
    width.max(height).ilog2() as usize + 1
}

/// Returns the length of a level of `width` × `height` pixels in `format`.
pub(super) fn count_level_bytes(format: Format, [width, height]: [u32; 2]) -> usize {
    let byte_count = PixelInfo::from(format).surface_bytes(Size::new(width, height));
    byte_count.and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX)
}

/// Decodes the level `bytes` of `size` pixels. One channel gives gray, and two give a unit normal.
pub(super) fn decode_pixels<T: Sample>(
    bytes: &[u8],
    format: Format,
    [width, height]: [u32; 2],
) -> Vec<[T; 4]> {
    use Format::*;
    let mut pixels = vec![[T::zeroed(); 4]; width as usize * height as usize];
    let view = ImageViewMut::new(
        bytemuck::cast_slice_mut(pixels.as_flattened_mut()),
        Size::new(width, height),
        T::RGBA,
    );
    let mut options = dds::DecodeOptions::default();
    options.memory_limit = usize::MAX;
    dds::decode(&mut &*bytes, view.expect("`pixels` has the level's size"), format, &options)
        .expect("the reader has checked the level's length");
    match format {
        A8_UNORM => pixels.iter_mut().for_each(|pixel| pixel[..3].fill(T::ONE)),
        BC5_UNORM | R8G8_UNORM | R8G8_SNORM | R16G16_UNORM | R16G16_SNORM => {
            for [r, g, b, _] in &mut pixels {
                let [x, y] = [*r, *g].map(|sample| sample.to_fraction() * 2.0 - 1.0);
                *b = T::from_fraction((1.0 - x * x - y * y).max(0.0).sqrt() * 0.5 + 0.5);
            }
        }
        _ => {}
    }
    pixels
}

impl StoredImage {
    /// Creates an image from the `levels` of a file, in a `format` that has a GPU equivalent where there is one.
    pub(super) fn new(
        size: [u32; 2],
        format: Format,
        alpha_mode: AlphaMode,
        mut levels: Vec<Vec<u8>>,
    ) -> Self {
        if matches!(format, Format::BC4_SNORM | Format::BC5_SNORM) {
            // Materials read -1..1 from 0..1. Each channel's block starts with its two endpoints.
            for block in levels.iter_mut().flat_map(|level| level.as_chunks_mut::<8>().0) {
                block[0] ^= 0x80;
                block[1] ^= 0x80;
            }
        }
        let format = match format {
            Format::BC4_SNORM => Format::BC4_UNORM,
            Format::BC5_SNORM => Format::BC5_UNORM,
            // `alpha_mode` records this, and the decoder would divide by alpha.
            Format::BC2_UNORM_PREMULTIPLIED_ALPHA => Format::BC2_UNORM,
            Format::BC3_UNORM_PREMULTIPLIED_ALPHA => Format::BC3_UNORM,
            _ => format,
        };
        Self { size, format, alpha_mode, levels }
    }

    /// Returns `image` with straight alpha, or `None` if its channels have 8 bits.
    pub(super) fn from_wide_channels(image: &DynamicImage) -> Option<Self> {
        let size = [image.width(), image.height()];
        let create =
            |format, bytes: &[u8]| Self::new(size, format, AlphaMode::Straight, vec![bytes.into()]);
        match image.color().bytes_per_pixel() / image.color().channel_count() {
            1 => None,
            2 => Some(create(Format::R16G16B16A16_UNORM, bytemuck::cast_slice(&image.to_rgba16()))),
            _ => {
                Some(create(Format::R32G32B32A32_FLOAT, bytemuck::cast_slice(&image.to_rgba32f())))
            }
        }
    }

    /// Decodes `level`, which must be in `levels`.
    pub(super) fn decode_level<T: Sample>(&self, level: usize) -> Vec<[T; 4]> {
        let mut pixels =
            decode_pixels(&self.levels[level], self.format, get_level_size(self.size, level));
        if self.alpha_mode == AlphaMode::Opaque {
            pixels.iter_mut().for_each(|pixel| pixel[3] = T::ONE);
        }
        pixels
    }
}
