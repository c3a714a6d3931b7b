//! Texture images. An image is copied if Embra can read it unchanged, and is otherwise converted to PNG.

use std::io::Cursor;

use embra_effect::assets::{Pixels, decode_texture};
use embra_effect::{Diagnostic, limits};
use glam::{Vec2, Vec4};
use image::{DynamicImage, ImageFormat, ImageReader, RgbaImage, imageops};

use crate::imported::Imported;

/// The layout of the frames in a flipbook texture.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FrameGrid {
    pub(crate) columns: u32,
    pub(crate) rows: u32,
}

/// The edits to apply to an image.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ImageEdits {
    pub(crate) alpha_source: AlphaSource,
    /// Whether to multiply the color by the alpha from `alpha_source`.
    pub(crate) premultiply: bool,
    /// If set, each frame of this grid is rotated 90° clockwise.
    pub(crate) rotated_frames: Option<FrameGrid>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum AlphaSource {
    #[default]
    AlphaChannel,
    Opaque,
    Brightness,
}

/// An image file and its decoded pixels.
pub(crate) struct SourceImage {
    bytes: Vec<u8>,
    /// The extension under which `bytes` can be copied, or `None` if the image is converted to PNG.
    extension: Option<&'static str>,
    pixels: RgbaImage,
}

/// Decodes a GIF file, or a TIFF file of a kind that effects cannot load.
fn decode_other_format(bytes: &[u8]) -> Option<RgbaImage> {
    let format = image::guess_format(bytes)
        .ok()
        .filter(|format| matches!(format, ImageFormat::Gif | ImageFormat::Tiff))?;
    let mut size_limits = image::Limits::default();
    size_limits.max_image_width = Some(limits::TEXTURE_SIDE);
    size_limits.max_image_height = Some(limits::TEXTURE_SIDE);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(size_limits);
    Some(reader.decode().ok()?.into_rgba8()).filter(|pixels| !pixels.is_empty())
}

/// Rotates each frame of `pixels` 90° clockwise, and keeps the order of the frames.
fn rotate_frames(pixels: &RgbaImage, FrameGrid { columns, rows }: FrameGrid) -> RgbaImage {
    let width = pixels.width() / columns;
    let height = pixels.height() / rows;
    let mut sheet = RgbaImage::new((height * columns).max(1), (width * rows).max(1));
    for column in 0..columns {
        for row in 0..rows {
            let frame = imageops::crop_imm(pixels, column * width, row * height, width, height);
            let rotated = imageops::rotate90(&*frame);
            imageops::replace(&mut sheet, &rotated, (column * height).into(), (row * width).into());
        }
    }
    sheet
}

impl SourceImage {
    /// Decodes `bytes`. The extension of `file_name` identifies TGA, which has no signature.
    pub(crate) fn decode(bytes: Vec<u8>, file_name: &str) -> Result<Self, Diagnostic> {
        let texture = match decode_texture(&bytes, file_name) {
            Ok(texture) => texture,
            Err(error) => {
                let pixels = decode_other_format(&bytes).ok_or(error)?;
                return Ok(Self { bytes, extension: None, pixels });
            }
        };
        let Pixels::Rgba8(pixels) = texture.pixels() else {
            unreachable!("a file has 8-bit pixels")
        };
        let [width, height] = texture.size();
        let pixels =
            RgbaImage::from_fn(width, height, |x, y| pixels[(y * width + x) as usize].into());
        // A PSD file is converted, since most of it is layers.
        let format = image::guess_format(&bytes).or_else(|_| ImageFormat::from_path(file_name));
        let extension = match format {
            Ok(format) => Some(format.extensions_str()[0]),
            Err(_) => file_name.to_lowercase().ends_with(".ktx2").then_some("ktx2"),
        };
        Ok(Self { bytes, extension, pixels })
    }

    /// Creates an image that is saved as a PNG file.
    pub(crate) fn from_pixels(pixels: RgbaImage) -> Self {
        Self { bytes: Vec::new(), extension: None, pixels }
    }

    pub(crate) fn get_pixels(&self) -> &RgbaImage {
        &self.pixels
    }

    pub(crate) fn get_size(&self) -> Vec2 {
        Vec2::new(self.pixels.width() as f32, self.pixels.height() as f32)
    }

    /// Returns the pixels in `region`, which has the left, top, width and height, or `None` if there are none.
    pub(crate) fn crop(&self, region: Vec4) -> Option<Self> {
        let [left, top, width, height] = region.to_array().map(|number| number as u32);
        let pixels = imageops::crop_imm(&self.pixels, left, top, width, height).to_image();
        (!pixels.is_empty()).then(|| Self::from_pixels(pixels))
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.pixels.pixels().all(|&image::Rgba([.., alpha])| alpha == 255)
    }

    /// Applies `edits`, adds the image to `imported` with the file stem `name`, and returns the image's
    /// path relative to the effect file.
    pub(crate) fn add_to(&self, imported: &mut Imported, name: &str, edits: ImageEdits) -> String {
        if let Some(extension) = self.extension
            && edits == ImageEdits::default()
        {
            return imported.add_asset("textures", name, extension, self.bytes.clone());
        }
        let mut pixels = edits
            .rotated_frames
            .map_or_else(|| self.pixels.clone(), |grid| rotate_frames(&self.pixels, grid));
        for image::Rgba([r, g, b, a]) in pixels.pixels_mut() {
            *a = match edits.alpha_source {
                AlphaSource::AlphaChannel => *a,
                AlphaSource::Opaque => 255,
                AlphaSource::Brightness => {
                    let channel_sum = u32::from(*r) + u32::from(*g) + u32::from(*b);
                    (channel_sum * u32::from(*a) / (3 * 255)) as u8
                }
            };
            if edits.premultiply {
                for channel in [r, g, b] {
                    *channel = (u32::from(*channel) * u32::from(*a) / 255) as u8;
                }
            }
        }
        let mut png = Cursor::new(Vec::new());
        DynamicImage::from(pixels)
            .write_to(&mut png, ImageFormat::Png)
            .expect("encoding a PNG to memory cannot fail");
        let suffix = if edits.rotated_frames.is_some() { "_upright" } else { "" };
        imported.add_asset("textures", &format!("{name}{suffix}"), "png", png.into_inner())
    }
}
