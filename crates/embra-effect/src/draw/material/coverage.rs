//! Detects an image that has no alpha, and shows its shape by brightness instead.

use std::ops::RangeInclusive;

use embra_asset::{Pixels, Texture};

/// The brightest sRGB value that counts as dark.
const MAX_DARK: u8 = 64;
/// The fraction of dark pixels from which they are the background.
const MIN_DARK_FRACTION: f32 = 0.2;
/// The brightest sRGB value that counts as black. JPEG files have noise below it.
const MAX_BLACK: u8 = 24;
/// The lowest alpha that counts as opaque.
const MIN_OPAQUE: u8 = 250;
/// Resizing can leave the edges of an opaque image slightly translucent: at most this fraction of its pixels.
const MAX_TRANSLUCENT_FRACTION: f32 = 0.1;
/// The lowest alpha of those edges.
const MIN_EDGE_ALPHA: u8 = 192;
/// The smallest difference in brightness that makes a shape.
const MIN_CONTRAST: u8 = 48;
/// The darkest sRGB value that counts as white.
const MIN_WHITE: u8 = 224;
/// The fraction of the edges that must have a color for it to be the background. A shape can touch one edge.
const MIN_EDGE_FRACTION: f32 = 0.7;
/// The most pixels that are examined along each axis.
const MAX_SAMPLES_PER_AXIS: usize = 256;

/// How certain it is that the dark parts of an image are meant to be transparent.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Background {
    /// The image has alpha, or no dark background.
    None,
    /// Much of the image is dark, as in a pattern that tiles.
    Dark,
    /// The edges are black, as around a single shape.
    Black,
}

fn get_brightness(&[r, g, b, _]: &[u8; 4]) -> u8 {
    r.max(g).max(b)
}

/// Returns the background of `texture`.
pub(super) fn classify_background(texture: &Texture) -> Background {
    let Pixels::Rgba8(pixels) = texture.pixels() else { return Background::None };
    let [width, height] = texture.size().map(|side| side as usize);
    // An odd stride does not skip the same columns of each frame in a sheet.
    let get_stride = |side: usize| (side / MAX_SAMPLES_PER_AXIS) | 1;
    let rows = pixels.chunks(width).step_by(get_stride(height));
    let samples = rows.flat_map(|row| row.iter().step_by(get_stride(width)));
    let sample_count = samples.clone().count() as f32;
    let translucent_count = samples.clone().filter(|&&[.., alpha]| alpha < MIN_OPAQUE).count();
    if translucent_count as f32 > MAX_TRANSLUCENT_FRACTION * sample_count
        || samples.clone().any(|&[.., alpha]| alpha < MIN_EDGE_ALPHA)
    {
        return Background::None;
    }
    let brightness = samples.map(get_brightness);
    let contrast =
        brightness.clone().max().zip(brightness.clone().min()).map_or(0, |(max, min)| max - min);
    let dark_fraction = brightness.filter(|&value| value <= MAX_DARK).count() as f32 / sample_count;
    let side_pixels = pixels.chunks(width).flat_map(|row| [&row[0], &row[width - 1]]);
    let edge_pixels =
        pixels[..width].iter().chain(&pixels[pixels.len() - width..]).chain(side_pixels);
    let get_edge_fraction = |range: RangeInclusive<u8>| {
        let count =
            edge_pixels.clone().filter(|pixel| range.contains(&get_brightness(pixel))).count();
        count as f32 / (2 * (width + height)) as f32
    };
    if contrast < MIN_CONTRAST || get_edge_fraction(MIN_WHITE..=u8::MAX) >= MIN_EDGE_FRACTION {
        Background::None
    } else if get_edge_fraction(0..=MAX_BLACK) >= MIN_EDGE_FRACTION {
        Background::Black
    } else if dark_fraction >= MIN_DARK_FRACTION {
        Background::Dark
    } else {
        Background::None
    }
}
