//! Encodes the compressed blocks that a file lacks, or that would show a fringe.

use dds::{ColorFormat, CompressionQuality, Format, ImageView, Size};
use embra_asset::BlockFormat;

use super::bleed::bleed_colors;
use super::stored::decode_pixels;

/// Returns the GPU format with the memory layout of `format`, if that is block-compressed.
pub(super) fn find_block_format(format: Format) -> Option<BlockFormat> {
    Some(match format {
        Format::BC1_UNORM => BlockFormat::Bc1,
        Format::BC2_UNORM => BlockFormat::Bc2,
        Format::BC3_UNORM => BlockFormat::Bc3,
        Format::BC4_UNORM => BlockFormat::Bc4,
        Format::BC5_UNORM => BlockFormat::Bc5,
        Format::BC6H_UF16 => BlockFormat::Bc6hUnsigned,
        Format::BC6H_SF16 => BlockFormat::Bc6hSigned,
        Format::BC7_UNORM => BlockFormat::Bc7,
        _ => return None,
    })
}

/// Encodes `width` × `height` `pixels` in `format`, which is a BC format other than BC6H.
pub(super) fn encode_blocks(
    pixels: &[[u8; 4]],
    format: Format,
    [width, height]: [u32; 2],
) -> Vec<u8> {
    let view =
        ImageView::new(pixels.as_flattened(), Size::new(width, height), ColorFormat::RGBA_U8);
    let mut options = dds::EncodeOptions::default();
    options.quality = CompressionQuality::Fast;
    let mut bytes = Vec::new();
    dds::encode(&mut bytes, view.expect("`pixels` has the level's size"), format, None, &options)
        .expect("`format` has an encoder");
    bytes
}

/// Encodes again the blocks of `level` whose transparent pixels would show as a fringe. `format` is BC2, BC3 or
/// BC7, whose blocks have 16 bytes.
pub(super) fn remove_fringes(level: &mut [u8], format: Format, size: [u32; 2]) {
    const SIDE: usize = BlockFormat::BLOCK_SIDE as usize;
    let mut pixels = decode_pixels(level, format, size);
    let [width, height] = size.map(|side| side as usize);
    let column_count = width.div_ceil(SIDE);
    // BC2 and BC3 store alpha separately, in the first half of a block.
    let color_start = if format == Format::BC7_UNORM { 0 } else { 8 };
    for block in bleed_colors(&mut pixels, size) {
        let block_pixels: [_; SIDE * SIDE] = std::array::from_fn(|index| {
            let x = (block % column_count * SIDE + index % SIDE).min(width - 1);
            let y = (block / column_count * SIDE + index / SIDE).min(height - 1);
            pixels[y * width + x]
        });
        let encoded = encode_blocks(&block_pixels, format, [BlockFormat::BLOCK_SIDE; 2]);
        level.as_chunks_mut::<16>().0[block][color_start..]
            .copy_from_slice(&encoded[color_start..]);
    }
}
