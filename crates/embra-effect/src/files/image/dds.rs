//! Reads the levels of a DDS file.

use dds::Format;
use dds::header::{self, Header, ParseOptions};

use super::SizeCheck;
use super::error::DecodeError;
use super::stored::{AlphaMode, StoredImage, count_level_bytes, count_levels, get_level_size};

/// The shape of a DDS or KTX2 texture.
pub(super) struct Shape {
    pub(super) is_cube_map: bool,
    pub(super) is_volume: bool,
    pub(super) is_array: bool,
}

impl Shape {
    /// Rejects every shape but one 2D image.
    pub(super) fn require_2d(self) -> Result<(), DecodeError> {
        let contents = match self {
            Self { is_cube_map: true, .. } => "a cube map",
            Self { is_volume: true, .. } => "a volume texture",
            Self { is_array: true, .. } => "a texture array",
            _ => return Ok(()),
        };
        Err(DecodeError::unsupported(
            contents,
            "save one 2D image, with any frames as a flipbook grid",
        ))
    }
}

pub(super) const PIXEL_FORMAT_HELP: &str =
    "save it in a format from BC1 to BC7, or as uncompressed RGBA";

pub(super) fn read_dds(
    mut bytes: &[u8],
    check_size: SizeCheck,
) -> Result<StoredImage, DecodeError> {
    // Exporters often write invalid flags. Given the file's length, the parser would also take a truncated
    // file for one with fewer levels.
    let header = Header::read(&mut bytes, &ParseOptions::new_permissive(None))?;
    let shape = Shape {
        is_cube_map: header.is_cube_map(),
        is_volume: header.is_volume() && header.depth().is_some_and(|depth| depth > 1),
        is_array: header.array_size() > 1,
    };
    shape.require_2d()?;
    let size = [header.width(), header.height()];
    check_size(size)?;
    let format = Format::from_header(&header).map_err(|_| {
        let contents = match &header {
            Header::Dx9(header) => format!("the pixel format {:?}", header.pixel_format),
            Header::Dx10(header) => format!("the pixel format {:?}", header.dxgi_format),
        };
        DecodeError::unsupported(contents, PIXEL_FORMAT_HELP)
    })?;
    let level_count = count_levels(size).min(header.mipmap_count().get() as usize);
    let levels = (0..level_count).map(|level| {
        let byte_count = count_level_bytes(format, get_level_size(size, level));
        bytes.split_off(..byte_count).map(<[u8]>::to_vec).ok_or(DecodeError::Truncated)
    });
    let alpha_mode = match header.alpha_mode() {
        header::AlphaMode::Premultiplied => AlphaMode::Premultiplied,
        header::AlphaMode::Opaque => AlphaMode::Opaque,
        _ => AlphaMode::Straight,
    };
    Ok(StoredImage::new(size, format, alpha_mode, levels.collect::<Result<_, _>>()?))
}
