//! Decodes the first image of a TIFF file.

use std::borrow::Cow;
use std::io::Cursor;

use image::DynamicImage;
use image::metadata::Orientation;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ExtraSamples, PhotometricInterpretation as Photometric, Tag};

use super::error::DecodeError;
use super::samples::{Channels, Sample, create_image, remove_matte};
use super::stored::{AlphaMode, StoredImage};
use super::{DecodedFile, SizeCheck};

const PIXEL_HELP: &str = "save it as RGB or grayscale, with 8, 16 or 32 bits a channel";

/// The maximum number of channels, which bounds the size of the decoded image.
const MAX_CHANNELS: usize = 8;

/// Returns a copy of `bytes` whose image, in the directory at `directory_offset`, is declared as gray.
/// The decoder then returns every sample. Otherwise it rejects a palette, and drops an extra sample of
/// unspecified meaning, which is how Photoshop saves an alpha channel.
fn declare_as_gray(bytes: &[u8], directory_offset: usize) -> Option<Vec<u8>> {
    let encode = if bytes[0] == b'I' { u16::to_le_bytes } else { u16::to_be_bytes };
    let is_big_tiff = bytes[2..4] == encode(43);
    let word_length = if is_big_tiff { 8 } else { 4 };
    let count_length = if is_big_tiff { 8 } else { 2 };
    let mut copy = bytes.to_vec();
    // An entry has a tag and a type of 2 bytes each, and then a count and a value of one word each.
    let entry = (copy.get_mut(directory_offset.checked_add(count_length)?..)?)
        .chunks_exact_mut(4 + 2 * word_length)
        .find(|entry| entry[..2] == encode(Tag::PhotometricInterpretation.to_u16()))?;
    entry[4 + word_length..][..2].copy_from_slice(&encode(Photometric::BlackIsZero.to_u16()));
    Some(copy)
}

/// The order of an image's samples.
struct SampleLayout {
    size: [u32; 2],
    channels: Channels,
    is_planar: bool,
}

impl SampleLayout {
    fn gather_pixels<T: Sample>(&self, samples: &[T]) -> Result<Vec<[T; 4]>, DecodeError> {
        let pixel_count = self.size[0] as usize * self.size[1] as usize;
        if samples.len() / self.channels.count != pixel_count {
            return Err(DecodeError::Damaged(
                "the sample count does not match the image size".into(),
            ));
        }
        let pixel_stride = if self.is_planar { 1 } else { self.channels.count };
        let channel_stride = if self.is_planar { pixel_count } else { 1 };
        let gather_pixel = |index: usize| {
            self.channels
                .gather_pixel(|channel| samples[index * pixel_stride + channel * channel_stride])
        };
        Ok((0..pixel_count).map(gather_pixel).collect())
    }

    /// Returns the image of integer `samples`, which are premultiplied in their own encoding if at all.
    fn create_straight_image<T: Sample>(
        &self,
        samples: &[T],
        alpha_mode: AlphaMode,
    ) -> Result<DynamicImage, DecodeError> {
        let mut pixels = self.gather_pixels(samples)?;
        if alpha_mode == AlphaMode::Premultiplied {
            pixels.iter_mut().for_each(|pixel| *pixel = remove_matte(*pixel, 0.0));
        }
        Ok(create_image(self.size, pixels))
    }

    /// Returns the image of 8-bit `indices` into `palette`, which has all reds, greens and blues in turn.
    fn apply_palette(&self, indices: &[u8], palette: &[u16]) -> Result<DynamicImage, DecodeError> {
        let ([reds, greens, blues], []) = palette.as_chunks::<256>() else {
            return Err(DecodeError::Damaged("the palette does not have 256 colors".into()));
        };
        let pixels = self.gather_pixels(indices)?.into_iter().map(|[index, .., alpha]| {
            let [r, g, b] =
                [reds, greens, blues].map(|values| (values[usize::from(index)] >> 8) as u8);
            [r, g, b, alpha]
        });
        Ok(create_image(self.size, pixels.collect()))
    }
}

pub(super) fn decode_tiff(bytes: &[u8], check_size: SizeCheck) -> Result<DecodedFile, DecodeError> {
    let mut tags = Decoder::new(Cursor::new(bytes))?;
    let size: [u32; 2] = tags.dimensions()?.into();
    check_size(size)?;
    let photometric = Photometric::from_u16(tags.get_tag_unsigned(Tag::PhotometricInterpretation)?);
    let is_gray = match photometric {
        Some(Photometric::RGB) => false,
        Some(Photometric::BlackIsZero | Photometric::WhiteIsZero | Photometric::RGBPalette) => true,
        Some(other) => {
            return Err(DecodeError::unsupported(format!("{other:?} color"), PIXEL_HELP));
        }
        None => return Err(DecodeError::Damaged("the color model is unknown".into())),
    };
    let channel_count = tags.find_tag_unsigned::<u16>(Tag::SamplesPerPixel)?.unwrap_or(1);
    let channels = Channels { is_gray, count: channel_count.into() };
    let bit_depths = tags.find_tag_unsigned_vec::<u16>(Tag::BitsPerSample)?.unwrap_or_default();
    let bit_depth = bit_depths.first().copied().unwrap_or(1);
    let create_pixel_error = || {
        DecodeError::unsupported(
            format!("a pixel of {channel_count} × {bit_depth} bits in this sample format"),
            PIXEL_HELP,
        )
    };
    if !(channels.count_color_channels()..=MAX_CHANNELS).contains(&channels.count)
        || !matches!(bit_depth, 8 | 16 | 32)
    {
        return Err(create_pixel_error());
    }
    let extra_samples = tags.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.unwrap_or_default();
    let alpha_mode = match extra_samples.first().copied().and_then(ExtraSamples::from_u16) {
        Some(ExtraSamples::AssociatedAlpha) => AlphaMode::Premultiplied,
        _ => AlphaMode::Straight,
    };
    let has_palette = photometric == Some(Photometric::RGBPalette);
    let bytes = if has_palette || (!is_gray && channels.count > 3) {
        let offset = tags.ifd_pointer().and_then(|pointer| usize::try_from(pointer.0).ok());
        Cow::Owned(
            offset
                .and_then(|offset| declare_as_gray(bytes, offset))
                .ok_or(DecodeError::Truncated)?,
        )
    } else {
        Cow::Borrowed(bytes)
    };

    let mut limits = Limits::default();
    // The default limits would reject textures that are within `limits::TEXTURE_SIDE`.
    limits.decoding_buffer_size = (size[0] as usize * size[1] as usize)
        .saturating_mul(channels.count * size_of::<f32>())
        .max(limits.decoding_buffer_size);
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    let mut samples = DecodingResult::U8(Vec::new());
    let plane_count = Decoder::new(Cursor::new(&*bytes))?
        .with_limits(limits)
        .read_image_to_buffer(&mut samples)?
        .planes;
    let layout = SampleLayout { size, channels, is_planar: plane_count > 1 };
    let mut image = match samples {
        DecodingResult::U8(indices) if has_palette => {
            layout.apply_palette(&indices, &tags.get_tag_u16_vec(Tag::ColorMap)?)?
        }
        _ if has_palette => return Err(create_pixel_error()),
        DecodingResult::U8(samples) => layout.create_straight_image(&samples, alpha_mode)?,
        DecodingResult::U16(samples) => layout.create_straight_image(&samples, alpha_mode)?,
        DecodingResult::F16(samples) => {
            let samples: Vec<_> = samples.into_iter().map(f32::from).collect();
            create_image(size, layout.gather_pixels(&samples)?)
        }
        DecodingResult::F32(samples) => create_image(size, layout.gather_pixels(&samples)?),
        _ => return Err(create_pixel_error()),
    };
    if let Some(orientation) =
        tags.find_tag_unsigned(Tag::Orientation)?.and_then(Orientation::from_exif)
    {
        image.apply_orientation(orientation);
    }
    Ok(match &image {
        DynamicImage::ImageRgba32F(pixels) => {
            let level = bytemuck::cast_slice(pixels).to_vec();
            let size = pixels.dimensions().into();
            DecodedFile::Stored(StoredImage::new(
                size,
                dds::Format::R32G32B32A32_FLOAT,
                alpha_mode,
                vec![level],
            ))
        }
        _ => DecodedFile::Raster(image),
    })
}
