//! Decodes the flattened image of a Photoshop file. Layers are not composited.

use image::DynamicImage;

use super::SizeCheck;
use super::error::DecodeError;
use super::samples::{Channels, Sample, create_image, remove_matte};

const MODE_HELP: &str = "save it in RGB or grayscale mode";

/// The unread part of a file, whose numbers are big-endian.
#[derive(Clone, Copy)]
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn read_bytes(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        self.0.split_off(..count).ok_or(DecodeError::Truncated)
    }

    /// Reads an unsigned integer of `byte_count` bytes, at most 4.
    fn read_number(&mut self, byte_count: usize) -> Result<u32, DecodeError> {
        Ok(self
            .read_bytes(byte_count)?
            .iter()
            .fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    /// Reads a length of `length_bytes` bytes, and that many bytes.
    fn read_section(&mut self, length_bytes: usize) -> Result<Self, DecodeError> {
        let length = self.read_number(length_bytes)?;
        self.read_bytes(length as usize).map(Self)
    }
}

/// Returns whether the image `resources` say that the file was saved without a flattened image.
fn lacks_flattened_image(mut resources: Reader) -> Result<bool, DecodeError> {
    const VERSION_INFO_ID: u32 = 1057;
    while !resources.0.is_empty() {
        let _signature = resources.read_bytes(4)?;
        let id = resources.read_number(2)?;
        // The name with its length, and the data, are each padded to an even length.
        let name = resources.read_section(1)?;
        resources.read_bytes((name.0.len() + 1) % 2)?;
        let data = resources.read_section(4)?;
        if id == VERSION_INFO_ID {
            return Ok(data.0.get(4) == Some(&0));
        }
        resources.read_bytes(data.0.len() % 2)?;
    }
    Ok(false)
}

/// Returns whether the first extra channel is the transparency of the `layers`, and not a painted alpha
/// channel. Photoshop then composites the flattened color over white.
fn has_layer_transparency(mut layers: Reader) -> Result<bool, DecodeError> {
    // A negative layer count marks this.
    let is_count_negative =
        |layer_info: Reader| layer_info.0.first().is_some_and(|&byte| byte >= 0x80);
    if is_count_negative(layers.read_section(4)?) {
        return Ok(true);
    }
    let _global_mask = layers.read_section(4)?;
    // A 16-bit or 32-bit file has its layers in a tagged block.
    loop {
        let key = &layers.read_bytes(8)?[4..];
        let data = layers.read_section(4)?;
        match key {
            b"Mtrn" | b"Mt16" | b"Mt32" => return Ok(true),
            b"Layr" | b"Lr16" | b"Lr32" => return Ok(is_count_negative(data)),
            _ => layers.read_bytes(data.0.len().next_multiple_of(4) - data.0.len())?,
        };
    }
}

/// Appends the PackBits-encoded `row` to `samples`.
fn unpack_row(mut row: Reader, samples: &mut Vec<u8>) -> Result<(), DecodeError> {
    while !row.0.is_empty() {
        match row.read_number(1)? as usize {
            count @ ..128 => samples.extend_from_slice(row.read_bytes(count + 1)?),
            128 => {}
            count => samples.extend(std::iter::repeat_n(row.read_number(1)? as u8, 257 - count)),
        }
    }
    Ok(())
}

/// The samples of an image, one whole channel after another.
struct Planes<'a> {
    bytes: &'a [u8],
    size: [u32; 2],
    channels: Channels,
    has_layer_transparency: bool,
}

impl Planes<'_> {
    fn interleave<T: Sample, const BYTES: usize>(
        &self,
        decode: impl Fn([u8; BYTES]) -> T,
    ) -> DynamicImage {
        let (samples, _) = self.bytes.as_chunks::<BYTES>();
        let pixel_count = samples.len() / self.channels.count;
        let gather_pixel = |index: usize| {
            self.channels.gather_pixel(|channel| decode(samples[channel * pixel_count + index]))
        };
        let mut pixels: Vec<_> = (0..pixel_count).map(gather_pixel).collect();
        // Some other programs write straight color, which can be darker than any blend over white.
        let may_be_over_white = |pixel: &[T; 4]| {
            let [r, g, b, a] = pixel.map(T::to_fraction);
            r.min(g).min(b) + a > 0.99
        };
        if self.has_layer_transparency && pixels.iter().all(may_be_over_white) {
            pixels.iter_mut().for_each(|pixel| *pixel = remove_matte(*pixel, 1.0));
        }
        create_image(self.size, pixels)
    }
}

pub(super) fn decode_psd(bytes: &[u8], check_size: SizeCheck) -> Result<DynamicImage, DecodeError> {
    let mut reader = Reader(bytes);
    let _signature = reader.read_bytes(4)?;
    if reader.read_number(2)? != 1 {
        return Err(DecodeError::unsupported("the large document format, PSB,", "save it as PSD"));
    }
    let _reserved = reader.read_bytes(6)?;
    let file_channel_count = reader.read_number(2)? as usize;
    let height = reader.read_number(4)?;
    let width = reader.read_number(4)?;
    check_size([width, height])?;
    let bit_depth = reader.read_number(2)?;
    let is_gray = match reader.read_number(2)? {
        1 => true,
        3 => false,
        2 => return Err(DecodeError::unsupported("indexed color", MODE_HELP)),
        4 => return Err(DecodeError::unsupported("CMYK color", MODE_HELP)),
        mode => return Err(DecodeError::unsupported(format!("the color mode {mode}"), MODE_HELP)),
    };
    let channels = Channels { is_gray, count: file_channel_count.min(if is_gray { 2 } else { 4 }) };
    if channels.count < channels.count_color_channels() || !matches!(bit_depth, 8 | 16 | 32) {
        let cause = format!("the header has {file_channel_count} channels of {bit_depth} bits");
        return Err(DecodeError::Damaged(cause));
    }
    let _palette = reader.read_section(4)?;
    // These two sections may end before the part that is searched for.
    if lacks_flattened_image(reader.read_section(4)?).unwrap_or(false) {
        let help = "save it with Maximize Compatibility";
        return Err(DecodeError::unsupported("a file without a flattened image", help));
    }
    let has_layer_transparency = has_layer_transparency(reader.read_section(4)?).unwrap_or(false);

    let row_length = (width * bit_depth / 8) as usize;
    let row_count = height as usize * channels.count;
    let mut unpacked = Vec::new();
    let bytes = match reader.read_number(2)? {
        0 => reader.read_bytes(row_count.saturating_mul(row_length))?,
        1 => {
            let mut lengths = Reader(reader.read_bytes(2 * height as usize * file_channel_count)?);
            for row in 0..row_count {
                let length = lengths.read_number(2)? as usize;
                unpack_row(Reader(reader.read_bytes(length)?), &mut unpacked)?;
                if unpacked.len() != (row + 1) * row_length {
                    return Err(DecodeError::Damaged(format!(
                        "row {row} does not have {row_length} bytes"
                    )));
                }
            }
            &unpacked
        }
        method => {
            let contents = format!("the compression method {method}");
            return Err(DecodeError::unsupported(
                contents,
                "save it with RLE compression, or none",
            ));
        }
    };
    let planes = Planes { bytes, size: [width, height], channels, has_layer_transparency };
    Ok(match bit_depth {
        8 => planes.interleave(u8::from_be_bytes),
        16 => planes.interleave(u16::from_be_bytes),
        _ => planes.interleave(f32::from_be_bytes),
    })
}
