//! Encodes frames as PNG, APNG or GIF files.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use embra_effect::{limits, save};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, GenericImage, RgbaImage};
use png::ColorType;

/// The speed of palette quantization, from 1 (best quality) to 30 (fastest).
const GIF_SPEED: i32 = 10;
/// GIF stores delays in hundredths of a second, so this rate divides 100.
const GIF_FPS: u16 = 25;
const APNG_FPS: u16 = 30;
const MAX_ATLAS_FRAMES: u32 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ImageFormat {
    Png,
    Apng,
    Gif,
}

impl ImageFormat {
    pub(crate) fn from_path(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("png") => Ok(Self::Png),
            Some("apng") => Ok(Self::Apng),
            Some("gif") => Ok(Self::Gif),
            _ => bail!(
                "unknown output format for `{}`: the file extension must be .png, .gif or .apng",
                path.display()
            ),
        }
    }

    /// Frames per second, or `None` for a still image.
    pub(crate) fn frame_rate(self) -> Option<u16> {
        match self {
            Self::Png => None,
            Self::Apng => Some(APNG_FPS),
            Self::Gif => Some(GIF_FPS),
        }
    }
}

/// One image that holds a grid of frames in row-major order.
pub(crate) struct Atlas {
    image: RgbaImage,
    frame_size: [u32; 2],
}

impl Atlas {
    pub(crate) fn new([column_count, row_count]: [u32; 2], frame_size: [u32; 2]) -> Result<Self> {
        let [frame_width, frame_height] = frame_size;
        let width = column_count * frame_width;
        let height = row_count * frame_height;
        ensure!(
            width.max(height) <= limits::TEXTURE_SIDE,
            "a sheet must be at most {} pixels wide and high, got {width} × {height}",
            limits::TEXTURE_SIDE
        );
        let frame_count = column_count * row_count;
        ensure!(
            frame_count <= MAX_ATLAS_FRAMES,
            "a sheet must have at most {MAX_ATLAS_FRAMES} frames, got {frame_count}"
        );
        Ok(Self { image: RgbaImage::new(width, height), frame_size })
    }

    /// Fills the grid with the RGBA pixels of `frames`, and writes a PNG file to `path`.
    pub(crate) fn write_frames(
        mut self,
        path: &Path,
        color_type: ColorType,
        frames: impl Iterator<Item = Result<Vec<u8>>>,
    ) -> Result<()> {
        let [frame_width, frame_height] = self.frame_size;
        let column_count = self.image.width() / frame_width;
        for (pixels, index) in frames.zip(0..) {
            let x = index % column_count * frame_width;
            let y = index / column_count * frame_height;
            self.image.copy_from(&create_image(self.frame_size, pixels?)?, x, y)?;
        }
        let size = self.image.dimensions().into();
        let frames = std::iter::once(Ok(self.image.into_raw()));
        write_frames(path, ImageFormat::Png, color_type, size, frames)
    }
}

/// Writes the RGBA bytes `pixels` of an image of `size` to `path`, atomically.
pub fn write_png(path: &Path, size: [u32; 2], pixels: Vec<u8>) -> Result<()> {
    write_frames(path, ImageFormat::Png, ColorType::Rgba, size, std::iter::once(Ok(pixels)))
}

/// Writes the RGBA pixels of `frames` to `path`. A `color_type` of `Rgb` discards their alpha.
pub(crate) fn write_frames(
    path: &Path,
    format: ImageFormat,
    color_type: ColorType,
    size: [u32; 2],
    frames: impl ExactSizeIterator<Item = Result<Vec<u8>>>,
) -> Result<()> {
    write_atomically(path, |file| match format {
        ImageFormat::Gif => encode_gif(file, size, frames),
        _ => encode_png(file, format.frame_rate(), color_type, size, frames),
    })
}

/// Creates or replaces the file at `path`, but only after `write` has succeeded.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    save::replace(path, write).with_context(|| format!("cannot write `{}`", path.display()))
}

fn create_image([width, height]: [u32; 2], pixels: Vec<u8>) -> Result<RgbaImage> {
    RgbaImage::from_raw(width, height, pixels)
        .with_context(|| format!("a frame has fewer than {width} × {height} pixels"))
}

/// Encodes an APNG if `frame_rate` is `Some`.
fn encode_png(
    file: impl Write,
    frame_rate: Option<u16>,
    color_type: ColorType,
    [width, height]: [u32; 2],
    frames: impl ExactSizeIterator<Item = Result<Vec<u8>>>,
) -> Result<()> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(color_type);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    if let Some(fps) = frame_rate {
        encoder.set_animated(frames.len() as u32, 0)?;
        encoder.set_frame_delay(1, fps)?;
    }
    let mut writer = encoder.write_header()?;
    for pixels in frames {
        let pixels = pixels?;
        let samples = pixels.chunks(4).flat_map(|pixel| &pixel[..color_type.samples()]);
        writer.write_image_data(&samples.copied().collect::<Vec<_>>())?;
    }
    Ok(writer.finish()?)
}

fn encode_gif(
    file: impl Write,
    size: [u32; 2],
    frames: impl Iterator<Item = Result<Vec<u8>>>,
) -> Result<()> {
    let delay = Delay::from_numer_denom_ms(1000, GIF_FPS.into());
    let mut encoder = GifEncoder::new_with_speed(file, GIF_SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    for pixels in frames {
        encoder.encode_frame(Frame::from_parts(create_image(size, pixels?)?, 0, 0, delay))?;
    }
    Ok(())
}
