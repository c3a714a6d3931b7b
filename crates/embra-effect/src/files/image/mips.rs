//! Builds the mip chains of a texture whose file has compressed blocks, mip levels or wide channels.

use std::sync::LazyLock;

use dds::{Format, Precision};
use embra_asset::{
    BlockFormat, Blocks, Color, MipBuilder, MipChain, Pixels, TexelConversion, Texture,
    TextureFile, TextureFormat, TextureUsage,
};
use glam::{DVec4, Vec4};
use half::f16;

use super::bleed::bleed_colors;
use super::blocks::{encode_blocks, find_block_format, remove_fringes};
use super::exr::to_finite_half;
use super::samples::{Sample, remove_matte};
use super::srgb::encode_srgb;
use super::stored::{AlphaMode, StoredImage, count_levels, decode_pixels, get_level_size};

/// The least alpha that BC7 encoders give an opaque pixel.
const MIN_OPAQUE_BC7_ALPHA: u8 = 252;

/// The relative error in a level's mean color above which the level was filtered without regard to alpha.
const MAX_MEAN_COLOR_ERROR: f64 = 0.04;

/// The linear value of each 16-bit sRGB value.
static LINEAR_VALUES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    (0..=u16::MAX)
        .map(|value| Color::from_srgb([value.to_fraction(), 0.0, 0.0, 0.0]).0[0])
        .collect()
});

struct ImageFile {
    image: StoredImage,
    /// Whether the first level stores a pixel that is not opaque, even if `image` ignores alpha.
    stores_transparency: bool,
}

/// Returns the texture of `image`, with an approximation of its first level in 8 bits.
pub(super) fn create_texture(mut image: StoredImage) -> Texture {
    let mut pixels = match image.format.precision() {
        Precision::F32 => {
            let pixels = image.decode_level::<f32>(0).into_iter();
            let is_premultiplied = image.alpha_mode == AlphaMode::Premultiplied;
            pixels
                .map(|pixel| {
                    encode_srgb(if is_premultiplied { remove_matte(pixel, 0.0) } else { pixel })
                })
                .collect()
        }
        _ => decode_pixels::<u8>(&image.levels[0], image.format, image.size),
    };
    let min_opaque_alpha =
        if image.format == Format::BC7_UNORM { MIN_OPAQUE_BC7_ALPHA } else { u8::MAX };
    let stores_transparency = pixels.iter().any(|pixel| pixel[3] < min_opaque_alpha);
    if !stores_transparency && image.format == Format::BC7_UNORM {
        image.alpha_mode = AlphaMode::Opaque;
    }
    match image.alpha_mode {
        AlphaMode::Opaque => pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX),
        AlphaMode::Premultiplied if image.format.precision() != Precision::F32 => {
            for pixel @ &mut [r, g, b, a] in &mut pixels {
                *pixel = encode_srgb(remove_matte(Color::srgba(r, g, b, a).0, 0.0));
            }
        }
        _ => {}
    }
    Texture::new(image.size, 1, Pixels::Rgba8(pixels))
        .with_file(ImageFile { image, stores_transparency })
}

/// Returns the bytes of each level of `chain`.
fn collect_levels(chain: &MipChain) -> Vec<Vec<u8>> {
    let mut levels = vec![Vec::new(); count_levels(chain.size)];
    chain.for_each_band(|band| levels[band.level as usize].extend_from_slice(band.bytes));
    levels
}

impl ImageFile {
    /// Returns `usage`, without the multiplication by alpha if the file is premultiplied.
    fn adapt_usage(&self, usage: TextureUsage) -> TextureUsage {
        match (self.image.alpha_mode, usage) {
            (AlphaMode::Premultiplied, TextureUsage::Color) => TextureUsage::Premultiplied,
            (AlphaMode::Premultiplied, TextureUsage::Data) => TextureUsage::Packed,
            _ => usage,
        }
    }

    fn needs_premultiplying(&self, usage: TextureUsage) -> bool {
        self.stores_transparency
            && self.image.alpha_mode == AlphaMode::Straight
            && usage.premultiplies()
    }

    /// Returns the format of the file's blocks, if a GPU can sample them for `usage`.
    fn find_usable_block_format(&self, usage: TextureUsage) -> Option<BlockFormat> {
        let format = find_block_format(self.image.format)?;
        // GPUs have no sRGB variant of these.
        let lacks_srgb = usage.is_srgb() && matches!(format, BlockFormat::Bc4 | BlockFormat::Bc5);
        let has_ignored_alpha =
            self.stores_transparency && self.image.alpha_mode == AlphaMode::Opaque;
        (BlockFormat::supports_size(self.image.size) && !lacks_srgb && !has_ignored_alpha)
            .then_some(format)
    }

    /// Returns the linear pixels of `level`, premultiplied if `usage` asks for that.
    fn iter_linear_pixels(
        &self,
        level: usize,
        usage: TextureUsage,
    ) -> Box<dyn Iterator<Item = [f32; 4]>> {
        let usage = self.adapt_usage(usage);
        let premultiply = move |pixel @ [r, g, b, a]: [f32; 4]| {
            if usage.premultiplies() { [r * a, g * a, b * a, a] } else { pixel }
        };
        if self.image.format.precision() == Precision::F32 {
            return Box::new(self.image.decode_level(level).into_iter().map(premultiply));
        }
        Box::new(self.image.decode_level::<u16>(level).into_iter().map(
            move |pixel @ [r, g, b, a]| {
                let [r, g, b] = [r, g, b].map(|value| LINEAR_VALUES[usize::from(value)]);
                premultiply(if usage.is_srgb() {
                    [r, g, b, a.to_fraction()]
                } else {
                    pixel.map(u16::to_fraction)
                })
            },
        ))
    }

    /// Returns the chain of linear half floats that starts with `level`.
    fn build_half_chain(
        &self,
        level: usize,
        usage: TextureUsage,
        build_mips: MipBuilder,
    ) -> MipChain {
        let pixels = self.iter_linear_pixels(level, usage).map(|pixel| pixel.map(to_finite_half));
        let size = get_level_size(self.image.size, level);
        build_mips(&Texture::new(size, 1, Pixels::Rgba16Float(pixels.collect())), usage)
    }

    /// Returns the number of the file's levels that can be used, from the first.
    fn count_usable_levels(&self, usage: TextureUsage, grid: [u32; 2]) -> usize {
        let level_count = self.image.levels.len();
        // An exporter's filter crosses from one frame of a flipbook to another.
        if grid != [1; 2] || level_count == 1 {
            return 1;
        }
        if !self.needs_premultiplying(usage) || self.image.format == Format::BC1_UNORM {
            return level_count;
        }
        // A filter that ignores alpha mixes the color of transparent pixels into the visible ones.
        let compute_mean_color = |level| {
            let sum: DVec4 = self
                .iter_linear_pixels(level, usage)
                .map(|pixel| Vec4::from(pixel).as_dvec4())
                .sum();
            sum.truncate() / sum.w
        };
        let expected_color = compute_mean_color(0);
        let tolerance = MAX_MEAN_COLOR_ERROR * expected_color.max_element();
        let is_usable =
            |&level: &usize| compute_mean_color(level).abs_diff_eq(expected_color, tolerance);
        1 + (1..level_count).take_while(is_usable).count()
    }

    /// Returns the uncompressed chain that starts with the file's first `usable_count` levels.
    fn build_decoded_chain(
        &self,
        usable_count: usize,
        usage: TextureUsage,
        build_mips: MipBuilder,
    ) -> MipChain {
        let build_chain = |level| match self.image.format.precision() {
            Precision::U8 => {
                let pixels = Pixels::Rgba8(self.image.decode_level(level));
                build_mips(
                    &Texture::new(get_level_size(self.image.size, level), 1, pixels),
                    self.adapt_usage(usage),
                )
            }
            _ => self.build_half_chain(level, usage, build_mips),
        };
        let last_level = usable_count - 1;
        let tail = build_chain(last_level);
        let head = (0..last_level).map(|level| collect_levels(&build_chain(level)).swap_remove(0));
        let levels: Vec<_> = head.chain(collect_levels(&tail)).collect();
        MipChain::from_rgba(tail.format, self.image.size, levels.concat())
    }

    /// Returns the blocks of every level: the file's first `usable_count`, and then filtered and encoded ones.
    fn build_block_levels(
        &self,
        usable_count: usize,
        usage: TextureUsage,
        build_mips: MipBuilder,
    ) -> Vec<Vec<u8>> {
        let StoredImage { size, format, .. } = self.image;
        let has_straight_alpha = self.get_conversion(usage) == TexelConversion::Premultiply;
        let mut levels = self.image.levels[..usable_count].to_vec();
        if has_straight_alpha {
            for (level, bytes) in levels.iter_mut().enumerate() {
                remove_fringes(bytes, format, get_level_size(size, level));
            }
        }
        let encode_pixel = |halves: &[u8; 8]| {
            let pixel = bytemuck::cast::<_, [f16; 4]>(*halves).map(f32::from);
            let pixel = if has_straight_alpha { remove_matte(pixel, 0.0) } else { pixel };
            if usage.is_srgb() { encode_srgb(pixel) } else { pixel.map(u8::from_fraction) }
        };
        for halves in
            &collect_levels(&self.build_half_chain(usable_count - 1, usage, build_mips))[1..]
        {
            let level_size = get_level_size(size, levels.len());
            let mut pixels: Vec<_> = halves.as_chunks().0.iter().map(encode_pixel).collect();
            if has_straight_alpha {
                bleed_colors(&mut pixels, level_size);
            }
            levels.push(encode_blocks(&pixels, format, level_size));
        }
        levels
    }
}

impl TextureFile for ImageFile {
    fn get_levels(&self) -> &[Vec<u8>] {
        &self.image.levels
    }

    fn get_conversion(&self, usage: TextureUsage) -> TexelConversion {
        use BlockFormat::{Bc2, Bc3, Bc4, Bc5, Bc7};
        match self.find_usable_block_format(usage) {
            // A transparent pixel of BC1 is black, so that format is premultiplied.
            Some(Bc2 | Bc3 | Bc7) if self.needs_premultiplying(usage) => {
                TexelConversion::Premultiply
            }
            Some(Bc4) => TexelConversion::ReplicateRed,
            Some(Bc5) => TexelConversion::ReconstructZ,
            _ => TexelConversion::None,
        }
    }

    fn build_mip_chain(
        &self,
        usage: TextureUsage,
        grid: [u32; 2],
        build_mips: MipBuilder,
    ) -> MipChain {
        let StoredImage { size, format, .. } = self.image;
        let usable_count = self.count_usable_levels(usage, grid);
        let is_float = format.precision() == Precision::F32;
        // BC6H has no encoder, and the 1-bit alpha of BC1 cannot store a filtered edge.
        let can_encode = !(is_float || (format == Format::BC1_UNORM && self.stores_transparency));
        let block_format = self
            .find_usable_block_format(usage)
            .filter(|_| can_encode || usable_count == count_levels(size));
        let Some(block_format) = block_format else {
            return self.build_decoded_chain(usable_count, usage, build_mips);
        };
        let levels = self.build_block_levels(usable_count, usage, build_mips);
        let mut chain = if is_float {
            self.build_decoded_chain(usable_count, usage, build_mips)
        } else {
            let decode = |(level, bytes): (usize, &Vec<u8>)| {
                decode_pixels::<u8>(bytes, format, get_level_size(size, level))
            };
            let pixels: Vec<_> = levels.iter().enumerate().flat_map(decode).collect();
            let rgba_format = if usage.is_srgb() {
                TextureFormat::Rgba8UnormSrgb
            } else {
                TextureFormat::Rgba8Unorm
            };
            MipChain::from_rgba(rgba_format, size, pixels.into_flattened())
        };
        chain.conversion = self.get_conversion(usage);
        chain.with_blocks(Blocks { format: block_format, bytes: levels.concat().into() })
    }
}
