//! Decodes image files.

mod bleed;
mod blocks;
mod dds;
mod error;
mod exr;
mod ktx2;
mod mips;
mod psd;
mod raster;
mod samples;
mod srgb;
mod stored;
mod tiff;

use embra_asset::{Pixels, Texture};
use image::{DynamicImage, ImageFormat};

use self::error::DecodeError;
use self::stored::StoredImage;
use super::source::reject_lfs_pointer;
use crate::error::quote_text;
use crate::{Diagnostic, limits};

/// The file extensions of the image formats that [`decode_texture`] reads, in lower case.
pub const TEXTURE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "tga", "bmp", "webp", "tif", "tiff", "psd", "exr", "dds", "ktx2"];

const FORMAT_HELP: &str = "save it as PNG, JPEG, TGA, BMP, WebP, TIFF, PSD, EXR, DDS or KTX2";

/// Rejects an image's width and height, before its pixels are allocated.
type SizeCheck<'a> = &'a dyn Fn([u32; 2]) -> Result<(), DecodeError>;

enum DecodedFile {
    /// One level with straight alpha.
    Raster(DynamicImage),
    Stored(StoredImage),
}

/// Decodes an image file in one of the formats of [`TEXTURE_EXTENSIONS`]. `name` is needed because TGA has
/// no signature.
pub fn decode_texture(bytes: &[u8], name: &str) -> Result<Texture, Diagnostic> {
    let stored = match decode_file(bytes, name, |_, _| Ok(()))? {
        DecodedFile::Raster(image) => match StoredImage::from_wide_channels(&image) {
            Some(stored) => stored,
            None => {
                let size = [image.width(), image.height()];
                let pixels =
                    bytemuck::cast_slice_box::<u8, _>(image.into_rgba8().into_raw().into());
                return Ok(Texture::new(size, 1, Pixels::Rgba8(pixels.into())));
            }
        },
        DecodedFile::Stored(stored) => stored,
    };
    Ok(mips::create_texture(stored))
}

/// Decodes the first level of the image `bytes`. `check_size` can reject the width and height before
/// pixels are allocated.
pub(super) fn decode_image(
    bytes: &[u8],
    name: &str,
    check_size: impl Fn(u32, u32) -> Result<(), Diagnostic>,
) -> Result<DynamicImage, Diagnostic> {
    Ok(match decode_file(bytes, name, check_size)? {
        DecodedFile::Raster(image) => image,
        DecodedFile::Stored(stored) => {
            samples::create_image::<u16>(stored.size, stored.decode_level(0))
        }
    })
}

fn decode_file(
    bytes: &[u8],
    name: &str,
    check_size: impl Fn(u32, u32) -> Result<(), Diagnostic>,
) -> Result<DecodedFile, Diagnostic> {
    reject_lfs_pointer(bytes, name)?;
    let check_size = |size @ [width, height]: [u32; 2]| {
        if !size.iter().all(|side| (1..=limits::TEXTURE_SIDE).contains(side)) {
            let message = format!(
                "{} is {width} × {height} pixels, and the limit is {} a side",
                quote_text(name),
                limits::TEXTURE_SIDE
            );
            return Err(DecodeError::Size(Diagnostic::new(message).help("resize the image")));
        }
        check_size(width, height).map_err(DecodeError::Size)
    };
    decode_by_signature(bytes, name, &check_size).map_err(|error| error.into_diagnostic(name))
}

fn decode_by_signature(
    bytes: &[u8],
    name: &str,
    check_size: SizeCheck,
) -> Result<DecodedFile, DecodeError> {
    use DecodedFile::{Raster, Stored};
    use ImageFormat::{Bmp, Jpeg, Png, Tga};
    match bytes {
        [b'8', b'B', b'P', b'S', ..] => psd::decode_psd(bytes, check_size).map(Raster),
        [0xab, b'K', b'T', b'X', b' ', b'2', ..] => ktx2::read_ktx2(bytes, check_size).map(Stored),
        [0xab, b'K', b'T', b'X', ..] => Err(DecodeError::unsupported("KTX version 1", FORMAT_HELP)),
        // BigTIFF, which `guess_format` does not detect.
        [b'I', b'I', 43, 0, ..] | [b'M', b'M', 0, 43, ..] => tiff::decode_tiff(bytes, check_size),
        _ => match image::guess_format(bytes) {
            Ok(format @ (Png | Jpeg | Bmp)) => {
                raster::decode_raster(bytes, format, check_size).map(Raster)
            }
            Ok(ImageFormat::WebP) => raster::decode_webp(bytes, check_size).map(Raster),
            Ok(ImageFormat::Tiff) => tiff::decode_tiff(bytes, check_size),
            Ok(ImageFormat::OpenExr) => exr::decode_exr(bytes, check_size).map(Stored),
            Ok(ImageFormat::Dds) => dds::read_dds(bytes, check_size).map(Stored),
            Ok(format) => {
                let format = format!("{format:?}").to_uppercase();
                Err(DecodeError::unsupported(format!("the {format} format"), FORMAT_HELP))
            }
            Err(_) if ImageFormat::from_path(name).is_ok_and(|format| format == Tga) => {
                raster::decode_raster(bytes, Tga, check_size).map(Raster)
            }
            Err(_) => Err(DecodeError::UnknownFormat),
        },
    }
}
