//! Decodes PNG, JPEG, TGA, BMP and WebP.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage, RgbaImage};

use super::SizeCheck;
use super::error::DecodeError;

/// Decodes `bytes` in a `format` that the `image` crate reads.
pub(super) fn decode_raster(
    bytes: &[u8],
    format: ImageFormat,
    check_size: SizeCheck,
) -> Result<DynamicImage, DecodeError> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // The default limits would reject textures that are within `limits::TEXTURE_SIDE`.
    reader.no_limits();
    let mut decoder = reader.into_decoder()?;
    check_size(decoder.dimensions().into())?;
    if format == ImageFormat::Jpeg && !has_jpeg_end_marker(bytes) {
        return Err(DecodeError::Damaged("the JPEG data is truncated".into()));
    }
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

pub(super) fn decode_webp(
    bytes: &[u8],
    check_size: SizeCheck,
) -> Result<DynamicImage, DecodeError> {
    // The decoder fills in the missing end of a lossy image, and reports no error.
    let riff_length = bytes.get(4..8).map_or(0, bytemuck::pod_read_unaligned::<u32>);
    if (bytes.len() as u64) < u64::from(u32::from_le(riff_length)) + 8 {
        return Err(DecodeError::Truncated);
    }
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes))?;
    if decoder.is_animated() {
        return Err(DecodeError::unsupported(
            "an animation",
            "save the frames as one flipbook image",
        ));
    }
    let (width, height) = decoder.dimensions();
    check_size([width, height])?;
    decoder.set_memory_limit(bytes.len());
    let mut samples = vec![0; decoder.output_buffer_size().unwrap_or_default()];
    decoder.read_image(&mut samples)?;
    let image: Option<DynamicImage> = match decoder.has_alpha() {
        true => RgbaImage::from_vec(width, height, samples).map(Into::into),
        false => RgbImage::from_vec(width, height, samples).map(Into::into),
    };
    let mut image = image.ok_or(DecodeError::Truncated)?;
    if let Some(orientation) =
        decoder.exif_metadata()?.and_then(|exif| Orientation::from_exif_chunk(&exif))
    {
        image.apply_orientation(orientation);
    }
    Ok(image)
}

/// Whether the segments of a JPEG file lead to an end-of-image marker. The decoder fills whatever
/// is missing with grey, and reports no error.
fn has_jpeg_end_marker(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match bytes {
            [] => return false,
            [0xff, 0xd9, ..] => return true,
            // A segment with a length. Its payload can hold a thumbnail with its own end marker.
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                let length = usize::from(u16::from_be_bytes([*high, *low]));
                bytes.get(2 + length..).unwrap_or_default()
            }
            // Entropy-coded data, padding, or a marker without a payload.
            [_, rest @ ..] => rest,
        };
    }
}
