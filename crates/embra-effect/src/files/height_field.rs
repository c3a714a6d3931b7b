//! Converts an image to a grid of heights from 0 to 1.

use glam::Vec3;

use super::image::decode_image;
use super::{Files, Grid};
use crate::Diagnostic;

pub(crate) fn load_height_field(files: Files, path: &str) -> Result<Grid, Diagnostic> {
    files.get_or_build(path, "heights", || decode_heights(&files.read(path)?, path))
}

fn decode_heights(bytes: &[u8], path: &str) -> Result<Grid, Diagnostic> {
    let counts = |width: u32, height: u32| [width as usize, 1, height as usize];
    let image =
        decode_image(bytes, path, |width, height| Grid::check_counts(counts(width, height)))?;
    let counts = counts(image.width(), image.height());
    let pixels = image.into_luma16();
    let records: Vec<_> = pixels.iter().map(|&pixel| [f32::from(pixel) / 65_535.0]).collect();
    Ok(Grid::new(&records, counts, [Vec3::ZERO, Vec3::ONE]))
}
