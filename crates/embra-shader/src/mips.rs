//! Builds a texture's mip chain, with alpha premultiplied in linear space.
//!
//! Filtering straight alpha would bleed the color of transparent pixels into visible pixels.

use std::ops::Range;
use std::sync::LazyLock;

use embra_asset::{Color, MipChain, Pixels, Texture, TextureFormat, TextureUsage};
use glam::Vec4;
use half::f16;

use crate::texture_slots::TextureSlot;

type LinearRgba = [f32; 4];

/// Converts between 8-bit sRGB and linear light.
struct SrgbTables {
    linear: [f32; 256],
    /// For each 16-bit linear value, the darkest byte that is at least as bright.
    bytes: Vec<u8>,
}

static SRGB_TABLES: LazyLock<SrgbTables> = LazyLock::new(|| {
    let linear: [f32; 256] = std::array::from_fn(|byte| Color::srgba(byte as u8, 0, 0, 0).0[0]);
    let find_byte =
        |level| linear.partition_point(|&value| value < level as f32 / 65535.0).min(255) as u8;
    SrgbTables { linear, bytes: (0..=u16::MAX).map(find_byte).collect() }
});

impl SrgbTables {
    fn decode(&self, [r, g, b, a]: [u8; 4]) -> LinearRgba {
        let [r, g, b] = [r, g, b].map(|byte| self.linear[usize::from(byte)]);
        [r, g, b, f32::from(a) / 255.0]
    }

    /// Rounds color up and alpha down, so that rounding never leaves a dark edge.
    fn encode(&self, [r, g, b, a]: LinearRgba) -> [u8; 4] {
        let [r, g, b] = [r, g, b].map(|linear| self.bytes[usize::from((linear * 65535.0) as u16)]);
        [r, g, b, (a * 255.0 + 0.01) as u8]
    }
}

impl TextureSlot<'_> {
    /// Returns the mip chain of the texture, omitting levels wider or taller than `max_size`.
    /// The chain is built in this call, unless the texture is from a pack.
    pub fn get_mip_chain(&self, max_size: u32) -> MipChain {
        let TextureSlot { texture, usage, grid, .. } = *self;
        match texture.file() {
            Some(file) => {
                let build_mips =
                    |level: &Texture, usage| filter_pixels(level, usage, grid, u32::MAX);
                file.build_mip_chain(usage, grid, &build_mips).limit_size(max_size)
            }
            None => filter_pixels(texture, usage, grid, max_size),
        }
    }
}

/// Returns the mip chain of the pixels of `texture`, which has the columns and rows of frames in `grid`.
fn filter_pixels(
    texture: &Texture,
    usage: TextureUsage,
    grid: [u32; 2],
    max_size: u32,
) -> MipChain {
    use TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float};
    let chain_size = MipChainSize { size: texture.size(), grid, max_size };
    let premultiply = |[r, g, b, a]: LinearRgba| [r * a, g * a, b * a, a];
    match (texture.pixels(), usage) {
        (Pixels::Cooked(chain), _) => chain.limit_size(max_size),
        (Pixels::Rgba16Float(pixels), _) => {
            let decode = |pixel: [u16; 4]| pixel.map(|bits| f16::from_bits(bits).to_f32());
            build_mip_chain(Rgba16Float, pixels.clone(), chain_size, decode, |linear| {
                linear.map(|channel| f16::from_f32(channel).to_bits())
            })
        }
        (Pixels::Rgba8(pixels), TextureUsage::Data | TextureUsage::Packed) => {
            let decode = |pixel: [u8; 4]| pixel.map(|byte| f32::from(byte) / 255.0);
            let encode =
                |channels: LinearRgba| channels.map(|channel| (channel * 255.0 + 0.5) as u8);
            let first_level = pixels.iter().map(|&pixel| {
                if usage == TextureUsage::Data { encode(premultiply(decode(pixel))) } else { pixel }
            });
            build_mip_chain(Rgba8Unorm, first_level.collect(), chain_size, decode, encode)
        }
        (Pixels::Rgba8(pixels), _) => {
            let srgb = &*SRGB_TABLES;
            let decode = |pixel| srgb.decode(pixel);
            let encode = |linear| srgb.encode(linear);
            let first_level = pixels.iter().map(|&pixel| {
                if usage == TextureUsage::Color {
                    encode(premultiply(decode(pixel)))
                } else {
                    pixel
                }
            });
            build_mip_chain(Rgba8UnormSrgb, first_level.collect(), chain_size, decode, encode)
        }
    }
}

struct MipChainSize {
    /// The texture's width and height.
    size: [u32; 2],
    /// The columns and rows of flipbook frames.
    grid: [u32; 2],
    /// The maximum width and height of a level.
    max_size: u32,
}

fn build_mip_chain<P: bytemuck::Pod>(
    format: TextureFormat,
    mut level: Vec<P>,
    MipChainSize { mut size, grid, max_size }: MipChainSize,
    decode: impl Fn(P) -> LinearRgba + Copy,
    encode: impl Fn(LinearRgba) -> P + Copy,
) -> MipChain {
    while size[0].max(size[1]) > max_size {
        (level, size) = downsample_level(&level, size, grid, decode, encode);
    }
    let first_size = size;
    let mut bytes: Vec<u8> = bytemuck::cast_slice(&level).to_vec();
    while size != [1, 1] {
        (level, size) = downsample_level(&level, size, grid, decode, encode);
        bytes.extend_from_slice(bytemuck::cast_slice(&level));
    }
    MipChain::from_rgba(format, first_size, bytes)
}

/// Returns the texels of `frame`, along an axis of `size` texels and `frame_count` frames: those whose
/// centers are in it. `get_frame_start` in `flipbook.wgsl` must agree.
fn get_frame_texels(frame: u32, size: u32, frame_count: u32) -> Range<u32> {
    let get_start = |frame: u32| (2 * frame * size + frame_count - 1) / (2 * frame_count);
    get_start(frame)..get_start(frame + 1)
}

/// A source texel's weight in a texel of the next level, along one axis.
struct Tap {
    index: usize,
    weight: f32,
}

/// Returns the box filter of each texel along an axis that shrinks from `size` to `half_size`
/// texels. No filter crosses from one frame to another, unless the frames are smaller than a texel.
fn build_filters(size: u32, half_size: u32, frame_count: u32) -> Vec<Vec<Tap>> {
    let frame_count = if frame_count <= half_size { frame_count } else { 1 };
    let mut filters = Vec::new();
    for frame in 0..frame_count {
        let source = get_frame_texels(frame, size, frame_count);
        let source_count = source.len();
        let target_count = get_frame_texels(frame, half_size, frame_count).len();
        // In these units, a source texel is `target_count` wide, and a target `source_count`.
        for start in (0..target_count).map(|target| target * source_count) {
            let end = start + source_count;
            let taps = (start / target_count..end.div_ceil(target_count)).map(|index| {
                let overlap = end.min((index + 1) * target_count) - start.max(index * target_count);
                let weight = overlap as f32 / source_count as f32;
                Tap { index: source.start as usize + index, weight }
            });
            filters.push(taps.collect());
        }
    }
    filters
}

/// Returns the next level and its size. Each frame of `grid` is filtered separately.
fn downsample_level<P: Copy>(
    level: &[P],
    size: [u32; 2],
    grid: [u32; 2],
    decode: impl Fn(P) -> LinearRgba,
    encode: impl Fn(LinearRgba) -> P,
) -> (Vec<P>, [u32; 2]) {
    let half_size = MipChain::halve_size(size);
    let [columns, rows] = [0, 1].map(|axis| build_filters(size[axis], half_size[axis], grid[axis]));
    let mut pixels = Vec::with_capacity(columns.len() * rows.len());
    for row_taps in &rows {
        pixels.extend(columns.iter().map(|column_taps| {
            let mut sum = Vec4::ZERO;
            for y in row_taps {
                let row = &level[y.index * size[0] as usize..];
                for x in column_taps {
                    sum += Vec4::from(decode(row[x.index])) * (x.weight * y.weight);
                }
            }
            encode(sum.into())
        }));
    }
    (pixels, half_size)
}
