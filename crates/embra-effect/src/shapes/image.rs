use embra_kernel::{Float, Table, Vec3};

use super::{Shape, ShapeSample, alias_table, with_upward_direction};
use crate::files::{Pixels, Texture};
use crate::{Diagnostic, Particle, Value, settings};

settings! {
    /// A horizontal image whose top faces -Z. Brighter and more opaque pixels emit more. Particles
    /// move upward.
    pub struct Image as "image" {
        /// The path of an image, relative to the effect file. If empty, particles
        /// spawn at the origin.
        file: String = "";
        /// The extent along X. The extent along Z follows from the image's aspect ratio.
        width: Value = 1.0, unit "m", from 0.0;
    }
}

/// A larger image is downsampled to this many cells along its longer side.
const MAX_CELLS: u32 = 512;

/// The field of a record that follows the cell's X and Z.
const CELL_SIZE_FIELD: usize = 2;

/// Builds the alias table of `texture`. Each record has a cell's X, Z and size, as fractions of the
/// image's width.
fn build_cell_table(texture: &Texture) -> Result<Table, Diagnostic> {
    let [width, height] = texture.size();
    let cell_size = width.max(height).div_ceil(MAX_CELLS);
    let columns = width.div_ceil(cell_size);
    let mut weights = vec![0.0; (columns * height.div_ceil(cell_size)) as usize];
    for index in 0..width * height {
        let cell = index / width / cell_size * columns + index % width / cell_size;
        weights[cell as usize] += get_pixel_weight(texture, index as usize);
    }
    let create_record = |cell: u32| {
        let corner = |index: u32, extent: u32| {
            ((index * cell_size) as f32 - extent as f32 / 2.0) / width as f32
        };
        let x = corner(cell % columns, width);
        let z = corner(cell / columns, height);
        [0.0, 0.0, x, z, cell_size as f32 / width as f32]
    };
    alias_table::build(weights.into_iter().zip((0..).map(create_record)).collect())
}

impl Shape for Image {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        let origin = p.tracer().vector([0.0; 3]);
        let table = p.asset(&self.file, |files| {
            files.get_or_build(&self.file, "cells", || {
                build_cell_table(&*files.read_texture(&self.file)?)
            })
        });
        with_upward_direction(table.map_or(origin, |table| {
            let field = alias_table::sample(p, &table, fraction);
            let cell_size = field(CELL_SIZE_FIELD);
            let [x, z] = [(0, "x"), (1, "z")]
                .map(|(axis, name)| field(axis) + p.random(name, 0.0, cell_size));
            Vec3 { x, z, ..origin } * p.number(&self.width)
        }))
    }
}

/// The brightness times the alpha of the pixel at `index`, from 0 to 1.
fn get_pixel_weight(texture: &Texture, index: usize) -> f32 {
    match texture.pixels() {
        Pixels::Rgba8(pixels) => {
            let [r, g, b, a] = pixels[index];
            f32::from(r.max(g).max(b)) * f32::from(a) / 65_025.0
        }
        Pixels::Rgba16Float(pixels) => half::f16::from_bits(pixels[index][0]).to_f32(),
        Pixels::Cooked(_) => unreachable!("the compiler reads no packs"),
    }
}
