//! Decodes OpenEXR, whose values are linear and premultiplied by alpha.

use std::io::Cursor;

use exr::meta::attribute::IntegerBounds;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2};
use half::f16;

use super::SizeCheck;
use super::error::DecodeError;
use super::stored::{AlphaMode, StoredImage};

fn get_size(window: IntegerBounds) -> [u32; 2] {
    [window.size.0, window.size.1].map(|side| side.try_into().unwrap_or(u32::MAX))
}

/// Returns the half float nearest to `value`, with infinities clamped and NaN as 0.
pub(super) fn to_finite_half(value: f32) -> u16 {
    let max = f16::MAX.to_f32();
    f16::from_f32(if value.is_nan() { 0.0 } else { value.clamp(-max, max) }).to_bits()
}

/// Decodes the first part of the file. Its display window is the image.
pub(super) fn decode_exr(bytes: &[u8], check_size: SizeCheck) -> Result<StoredImage, DecodeError> {
    let reader = exr::block::read(Cursor::new(bytes), false)?;
    let header = &reader.headers()[0];
    if header.deep {
        return Err(DecodeError::unsupported("deep data", "save a flat RGBA image"));
    }
    let display_window = header.shared_attributes.display_window;
    let size = get_size(display_window);
    check_size(size)?;
    check_size(get_size(header.data_window()))?;
    let data_position = header.own_attributes.layer_position;

    // Renderers name the channels `R` or, in a layer, `ViewLayer.Combined.R`.
    let names: Vec<_> =
        header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let find_name = |suffix: &str| names.iter().find(|name| name.ends_with(suffix));
    let first_name = (names.iter().find(|name| *name == "R" || *name == "Y"))
        .or_else(|| find_name(".Combined.R"))
        .or_else(|| find_name(".R"))
        .ok_or_else(|| {
            DecodeError::unsupported("an image without an R or Y channel", "save a flat RGBA image")
        })?;
    let is_gray = first_name == "Y";
    let prefix = &first_name[..first_name.len() - 1];
    let get_name =
        |channel: &str| exr::meta::attribute::Text::new_or_panic(format!("{prefix}{channel}"));

    let [width, height] = size.map(i64::from);
    let image = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .required(get_name(if is_gray { "Y" } else { "R" }))
        .optional(get_name("G"), 0.0)
        .optional(get_name("B"), 0.0)
        .optional(get_name("A"), 1.0)
        .collect_pixels(
            move |_, _| vec![[0_u16; 4]; display_window.size.area()],
            move |pixels, position: Vec2<usize>, (r, g, b, a): (f32, f32, f32, f32)| {
                let x = position.0 as i64 + i64::from(data_position.0)
                    - i64::from(display_window.position.0);
                let y = position.1 as i64 + i64::from(data_position.1)
                    - i64::from(display_window.position.1);
                if (0..width).contains(&x) && (0..height).contains(&y) {
                    let pixel = if is_gray { [r, r, r, a] } else { [r, g, b, a] };
                    pixels[(y * width + x) as usize] = pixel.map(to_finite_half);
                }
            },
        )
        .first_valid_layer()
        .all_attributes()
        .from_chunks(reader)?;
    let level = bytemuck::cast_slice(&image.layer_data.channel_data.pixels).to_vec();
    Ok(StoredImage::new(
        size,
        dds::Format::R16G16B16A16_FLOAT,
        AlphaMode::Premultiplied,
        vec![level],
    ))
}
