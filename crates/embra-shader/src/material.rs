//! A material's uniform block.

use embra_asset::Material;
use embra_asset::material::{Geometry, RAMP_POINTS};
use encase::{ShaderSize, ShaderType};
use glam::{Vec2, Vec4};

use crate::uniform_block::encode_block;

const HEADER_FLOAT_COUNT: usize = MaterialHeader::SHADER_SIZE.get() as usize / size_of::<f32>();

/// The members of `Material` in `particle.wgsl` that precede `values`.
#[derive(ShaderType)]
struct MaterialHeader {
    sheet_grid: Vec2,
    frame_count: f32,
    is_single_row: f32,
    pivot: Vec2,
    min_screen_size: f32,
    max_screen_size: f32,
    outline: [Vec4; 4],
    strip_colors: [Vec4; RAMP_POINTS],
    strip_widths: [Vec4; RAMP_POINTS / 4],
}

/// Returns the contents of the uniform block of `material`. Its length depends on the material's shader.
pub fn encode_material_uniforms(material: &Material) -> Vec<f32> {
    let pivot = match material.geometry {
        Geometry::Sprites { pivot, .. } | Geometry::Meshes { pivot, .. } => pivot.into(),
        _ => Vec2::ZERO,
    };
    let [min_screen_size, max_screen_size] = match material.geometry {
        Geometry::Sprites { screen_size, .. } => screen_size,
        _ => [0.0; 2],
    };
    let outline = match material.geometry {
        Geometry::Sprites { outline: Some(outline), .. } => outline,
        _ => Default::default(),
    };
    let [columns, rows, frame_count] = material.flipbook_grid.map(|count| count as f32);
    let strip = material.geometry.strip();
    let widths = strip.map_or([0.0; RAMP_POINTS], |strip| *strip.widths);
    let header: [f32; HEADER_FLOAT_COUNT] = encode_block(&MaterialHeader {
        sheet_grid: Vec2::new(columns, rows),
        frame_count,
        is_single_row: material.settings.plays_single_row.into(),
        pivot,
        min_screen_size,
        max_screen_size,
        outline: std::array::from_fn(|index| Vec4::from_slice(outline[2 * index..].as_flattened())),
        strip_colors: strip.map_or([[0.0; 4]; RAMP_POINTS], |strip| *strip.colors).map(Vec4::from),
        strip_widths: std::array::from_fn(|index| Vec4::from_slice(&widths[4 * index..])),
    });
    [&header, material.graph.values.as_flattened()].concat()
}
