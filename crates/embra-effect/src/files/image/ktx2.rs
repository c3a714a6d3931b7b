//! Reads the levels of a KTX2 file.

use std::io::Read;

use dds::Format;
use ktx2::{
    ColorModel, Format as Vk, Header, KeyValueDataIterator, LevelIndex, SupercompressionScheme,
};

use super::SizeCheck;
use super::dds::{PIXEL_FORMAT_HELP, Shape};
use super::error::DecodeError;
use super::stored::{AlphaMode, StoredImage, count_level_bytes, count_levels, get_level_size};
use crate::error::quote_text;

/// Returns the format with the memory layout of `format`.
fn find_format(format: Vk) -> Option<Format> {
    Some(match format {
        Vk::R8_UNORM | Vk::R8_SRGB => Format::R8_UNORM,
        Vk::R8G8_UNORM => Format::R8G8_UNORM,
        Vk::R8G8_SNORM => Format::R8G8_SNORM,
        Vk::R8G8B8_UNORM | Vk::R8G8B8_SRGB => Format::R8G8B8_UNORM,
        Vk::B8G8R8_UNORM | Vk::B8G8R8_SRGB => Format::B8G8R8_UNORM,
        Vk::R8G8B8A8_UNORM | Vk::R8G8B8A8_SRGB => Format::R8G8B8A8_UNORM,
        Vk::B8G8R8A8_UNORM | Vk::B8G8R8A8_SRGB => Format::B8G8R8A8_UNORM,
        Vk::A2B10G10R10_UNORM_PACK32 => Format::R10G10B10A2_UNORM,
        Vk::R16_UNORM => Format::R16_UNORM,
        Vk::R16G16_UNORM => Format::R16G16_UNORM,
        Vk::R16G16B16A16_UNORM => Format::R16G16B16A16_UNORM,
        Vk::R16_SFLOAT => Format::R16_FLOAT,
        Vk::R16G16_SFLOAT => Format::R16G16_FLOAT,
        Vk::R16G16B16A16_SFLOAT => Format::R16G16B16A16_FLOAT,
        Vk::R32_SFLOAT => Format::R32_FLOAT,
        Vk::R32G32_SFLOAT => Format::R32G32_FLOAT,
        Vk::R32G32B32_SFLOAT => Format::R32G32B32_FLOAT,
        Vk::R32G32B32A32_SFLOAT => Format::R32G32B32A32_FLOAT,
        Vk::B10G11R11_UFLOAT_PACK32 => Format::R11G11B10_FLOAT,
        Vk::E5B9G9R9_UFLOAT_PACK32 => Format::R9G9B9E5_SHAREDEXP,
        Vk::BC1_RGB_UNORM_BLOCK
        | Vk::BC1_RGB_SRGB_BLOCK
        | Vk::BC1_RGBA_UNORM_BLOCK
        | Vk::BC1_RGBA_SRGB_BLOCK => Format::BC1_UNORM,
        Vk::BC2_UNORM_BLOCK | Vk::BC2_SRGB_BLOCK => Format::BC2_UNORM,
        Vk::BC3_UNORM_BLOCK | Vk::BC3_SRGB_BLOCK => Format::BC3_UNORM,
        Vk::BC4_UNORM_BLOCK => Format::BC4_UNORM,
        Vk::BC4_SNORM_BLOCK => Format::BC4_SNORM,
        Vk::BC5_UNORM_BLOCK => Format::BC5_UNORM,
        Vk::BC5_SNORM_BLOCK => Format::BC5_SNORM,
        Vk::BC6H_UFLOAT_BLOCK => Format::BC6H_UF16,
        Vk::BC6H_SFLOAT_BLOCK => Format::BC6H_SF16,
        Vk::BC7_UNORM_BLOCK | Vk::BC7_SRGB_BLOCK => Format::BC7_UNORM,
        _ => return None,
    })
}

/// Returns the `length` bytes of the file at `offset`.
fn get_section(
    bytes: &[u8],
    offset: impl Into<u64>,
    length: impl Into<u64>,
) -> Result<&[u8], DecodeError> {
    let [offset, length] =
        [offset.into(), length.into()].map(|value| value.try_into().unwrap_or(usize::MAX));
    bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or(DecodeError::Truncated)
}

/// Returns the text that `metadata` has for `key`.
fn find_metadata<'a>(metadata: &'a [u8], key: &str) -> Option<&'a str> {
    let (_, value) = KeyValueDataIterator::new(metadata).find(|entry| entry.0 == key)?;
    Some(str::from_utf8(value).ok()?.trim_end_matches('\0'))
}

/// Returns the `byte_count` bytes of a level, from its `data` in the file.
fn decompress_level(
    data: &[u8],
    scheme: Option<SupercompressionScheme>,
    byte_count: usize,
) -> Result<Vec<u8>, DecodeError> {
    let mut level = Vec::new();
    match scheme {
        None => level.extend_from_slice(data),
        Some(SupercompressionScheme::Zstandard) => {
            let decoder = ruzstd::decoding::StreamingDecoder::new(data)?;
            decoder.take((byte_count as u64).saturating_add(1)).read_to_end(&mut level)?;
        }
        Some(scheme) => {
            let contents = format!("{scheme:?} supercompression");
            return Err(DecodeError::unsupported(
                contents,
                "use Zstandard, or no supercompression",
            ));
        }
    }
    match level.len() == byte_count {
        true => Ok(level),
        false => Err(DecodeError::Damaged(format!(
            "a mip level does not have the expected {byte_count} bytes"
        ))),
    }
}

pub(super) fn read_ktx2(bytes: &[u8], check_size: SizeCheck) -> Result<StoredImage, DecodeError> {
    // `ktx2::Reader` panics on some damaged format descriptors, of which only two bytes are needed.
    let header = Header::from_bytes(bytes.first_chunk().ok_or(DecodeError::Truncated)?)?;
    let descriptor = get_section(bytes, header.index.dfd_byte_offset, 16_u32)?;
    let color_model = ColorModel::new(descriptor[12]);
    let is_premultiplied = descriptor[15] & 1 != 0;
    let metadata = get_section(bytes, header.index.kvd_byte_offset, header.index.kvd_byte_length)?;
    let shape = Shape {
        is_cube_map: header.face_count > 1,
        is_volume: header.pixel_depth > 1,
        is_array: header.layer_count > 1,
    };
    shape.require_2d()?;
    // A 1D texture has a height of 0.
    let size = [header.pixel_width, header.pixel_height.max(1)];
    check_size(size)?;
    if matches!(color_model, Some(ColorModel::ETC1S | ColorModel::UASTC)) {
        let help = "convert it with `ktx transcode --target bc7`";
        return Err(DecodeError::unsupported("Basis Universal compression", help));
    }
    let format = header.format.and_then(find_format).ok_or_else(|| {
        let name = header.format.map_or("UNDEFINED".into(), |format| format!("{format:?}"));
        DecodeError::unsupported(format!("the pixel format {name}"), PIXEL_FORMAT_HELP)
    })?;
    if let Some(orientation) = find_metadata(metadata, "KTXorientation")
        && orientation.contains(['l', 'u'])
    {
        let contents = format!("the orientation {}", quote_text(orientation));
        return Err(DecodeError::unsupported(contents, "save it with the origin at the top left"));
    }
    let has_unused_alpha =
        matches!(header.format, Some(Vk::BC1_RGB_UNORM_BLOCK | Vk::BC1_RGB_SRGB_BLOCK));
    let alpha_mode = match find_metadata(metadata, "KTXswizzle").unwrap_or("rgba") {
        "rgba" if has_unused_alpha => AlphaMode::Opaque,
        "rgba" if is_premultiplied => AlphaMode::Premultiplied,
        "rgba" => AlphaMode::Straight,
        "rgb1" | "rg01" | "r001" | "rrr1" => AlphaMode::Opaque,
        swizzle => {
            let contents = format!("the swizzle {}", quote_text(swizzle));
            return Err(DecodeError::unsupported(contents, "save it as RGBA, without a swizzle"));
        }
    };
    let (level_index, _) = bytes[Header::LENGTH..].as_chunks();
    let level_count = count_levels(size).min(header.level_count.max(1) as usize);
    let levels = (0..level_count).map(|level| {
        let entry = LevelIndex::from_bytes(level_index.get(level).ok_or(DecodeError::Truncated)?);
        let data = get_section(bytes, entry.byte_offset, entry.byte_length)?;
        let byte_count = count_level_bytes(format, get_level_size(size, level));
        decompress_level(data, header.supercompression_scheme, byte_count)
    });
    Ok(StoredImage::new(size, format, alpha_mode, levels.collect::<Result<_, _>>()?))
}
