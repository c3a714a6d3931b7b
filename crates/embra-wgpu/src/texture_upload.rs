//! Uploads a texture's mip chain, block-compressed if the texture and the device allow that.

use embra_asset::pack::MipBand;
use embra_asset::{BlockFormat, Pixels, Texture, TextureFormat};
use embra_shader::TextureSlot;

use crate::bindings::create_texture_descriptor;

/// A write locks the queue while it copies. This size limits how long a frame can wait for a background upload.
const MAX_WRITE_BYTES: usize = 1 << 18;

/// Returns the estimated cost of [`upload_texture`]. A texture that is not cooked needs its mips filtered too.
pub(crate) fn estimate_upload_microseconds(texture: &Texture) -> u32 {
    let pixels_per_microsecond =
        if matches!(texture.pixels(), Pixels::Cooked(_)) { 500 } else { 50 };
    let [width, height] = texture.size();
    width.saturating_mul(height) / pixels_per_microsecond
}

/// Returns the format of a chain in `format`, or of its compressed copy if `block_format` is set.
fn select_format(format: TextureFormat, block_format: Option<BlockFormat>) -> wgpu::TextureFormat {
    let linear_format = match block_format {
        None if format == TextureFormat::Rgba16Float => wgpu::TextureFormat::Rgba16Float,
        None => wgpu::TextureFormat::Rgba8Unorm,
        Some(BlockFormat::Bc1) => wgpu::TextureFormat::Bc1RgbaUnorm,
        Some(BlockFormat::Bc2) => wgpu::TextureFormat::Bc2RgbaUnorm,
        Some(BlockFormat::Bc3) => wgpu::TextureFormat::Bc3RgbaUnorm,
        Some(BlockFormat::Bc4) => wgpu::TextureFormat::Bc4RUnorm,
        Some(BlockFormat::Bc5) => wgpu::TextureFormat::Bc5RgUnorm,
        Some(BlockFormat::Bc6hUnsigned) => wgpu::TextureFormat::Bc6hRgbUfloat,
        Some(BlockFormat::Bc6hSigned) => wgpu::TextureFormat::Bc6hRgbFloat,
        Some(BlockFormat::Bc7) => wgpu::TextureFormat::Bc7RgbaUnorm,
    };
    match format {
        TextureFormat::Rgba8UnormSrgb => linear_format.add_srgb_suffix(),
        _ => linear_format,
    }
}

/// Builds the mip chain of the texture in `slot`, and uploads it.
pub(crate) fn upload_texture(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    slot: &TextureSlot,
) -> wgpu::TextureView {
    let chain = slot.get_mip_chain(device.limits().max_texture_dimension_2d);
    let supports_blocks = device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
    let block_format = chain.blocks().filter(|_| supports_blocks).map(|blocks| blocks.format);
    let format = select_format(chain.format, block_format);
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let mut descriptor = create_texture_descriptor(chain.size, format, usage);
    descriptor.mip_level_count = descriptor.size.max_mips(descriptor.dimension);
    let texture = device.create_texture(&descriptor);
    let write_band = |band: MipBand| {
        let [width, height] = band.size;
        let (_, block_height) = format.block_dimensions();
        let row_size = band.bytes.len() / (height / block_height) as usize;
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(row_size as u32),
            ..Default::default()
        };
        let mut origin = wgpu::Origin3d { y: band.first_row, ..wgpu::Origin3d::ZERO };
        for bytes in band.bytes.chunks((MAX_WRITE_BYTES / row_size).max(1) * row_size) {
            let destination = wgpu::TexelCopyTextureInfo {
                mip_level: band.level,
                origin,
                ..texture.as_image_copy()
            };
            let height = (bytes.len() / row_size) as u32 * block_height;
            let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
            queue.write_texture(destination, bytes, layout, extent);
            origin.y += height;
        }
    };
    match block_format {
        Some(_) => chain.for_each_block_level(write_band),
        None => chain.for_each_band(write_band),
    }
    texture.create_view(&Default::default())
}
