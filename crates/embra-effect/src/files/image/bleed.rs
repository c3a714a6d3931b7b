//! Gives transparent pixels the color of the visible pixels near them.
//!
//! A GPU filters a compressed texture before the shader multiplies it by alpha, so the color of a
//! transparent pixel would otherwise show as a fringe.

use embra_asset::BlockFormat;
use glam::{Vec3, Vec4};

const BLOCK_SIDE: usize = BlockFormat::BLOCK_SIDE as usize;

/// The greatest alpha of a transparent pixel. BC7 cannot always store 0 exactly.
const MAX_TRANSPARENT_ALPHA: u8 = 4;

/// The distance in pixels that a color spreads: the reach of trilinear filtering from the next level.
const RADIUS: isize = 3;

/// The greatest fringe that is not visible, in 8-bit steps.
const MAX_FRINGE: f32 = 2.0;

fn is_visible(pixel: [u8; 4]) -> bool {
    pixel[3] > MAX_TRANSPARENT_ALPHA
}

/// Returns the index of the cell at an offset from `x` and `y`, in a grid that repeats as a texture can.
fn get_wrapped_index(
    [width, height]: [usize; 2],
    [x, y]: [usize; 2],
    [dx, dy]: [isize; 2],
) -> usize {
    let wrap = |start: usize, offset: isize, side: usize| {
        (start as isize + offset).rem_euclid(side as isize) as usize
    };
    wrap(y, dy, height) * width + wrap(x, dx, width)
}

fn iter_offsets(radius: isize) -> impl Iterator<Item = [isize; 2]> {
    (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| [dx, dy]))
}

/// Recolors the transparent pixel at `position`, and returns the fringe that it had, in 8-bit steps.
fn bleed_into_pixel(pixels: &mut [[u8; 4]], size: [usize; 2], position: [usize; 2]) -> f32 {
    let mut weighted_sum = Vec4::ZERO;
    let mut max_alpha = 0;
    for offset @ [dx, dy] in iter_offsets(RADIUS) {
        let neighbor @ [r, g, b, a] = pixels[get_wrapped_index(size, position, offset)];
        if is_visible(neighbor) {
            let weight = f32::from(a) / (dx * dx + dy * dy).pow(3) as f32;
            weighted_sum += Vec4::from([r, g, b, 1].map(f32::from)) * weight;
            max_alpha = max_alpha.max(a);
        }
    }
    if max_alpha == 0 {
        return 0.0;
    }
    let color = weighted_sum.truncate() / weighted_sum.w;
    let [r, g, b, _] = &mut pixels[position[1] * size[0] + position[0]];
    let change = (color - Vec3::from([*r, *g, *b].map(f32::from))).abs().max_element();
    [*r, *g, *b] = color.to_array().map(|channel| (channel + 0.5) as u8);
    // Halfway between two pixels, half of the color difference shows at half of the alpha.
    change * f32::from(max_alpha) / 255.0 / 4.0
}

/// Recolors the transparent `pixels` of an image of `size`. Returns the index of each block of 4 × 4 pixels
/// that had a visible fringe.
pub(super) fn bleed_colors(pixels: &mut [[u8; 4]], size: [u32; 2]) -> Vec<usize> {
    let size @ [width, height] = size.map(|side| side as usize);
    let grid @ [column_count, row_count] = size.map(|side| side.div_ceil(BLOCK_SIDE));
    let get_block_position = |block: usize| [block % column_count, block / column_count];
    let iter_positions = |block: usize| {
        let [left, top] = get_block_position(block).map(|index| index * BLOCK_SIDE);
        (top..height.min(top + BLOCK_SIDE))
            .flat_map(move |y| (left..width.min(left + BLOCK_SIDE)).map(move |x| [x, y]))
    };
    let blocks = 0..column_count * row_count;
    let is_block_visible: Vec<_> = (blocks.clone())
        .map(|block| iter_positions(block).any(|[x, y]| is_visible(pixels[y * width + x])))
        .collect();
    let is_near_visible_block = |&block: &usize| {
        iter_offsets(1).any(|offset| {
            is_block_visible[get_wrapped_index(grid, get_block_position(block), offset)]
        })
    };
    let mut fringed_blocks = Vec::new();
    for block in blocks.filter(is_near_visible_block) {
        let mut max_fringe = 0.0;
        for position @ [x, y] in iter_positions(block) {
            if !is_visible(pixels[y * width + x]) {
                max_fringe = bleed_into_pixel(pixels, size, position).max(max_fringe);
            }
        }
        if max_fringe > MAX_FRINGE {
            fringed_blocks.push(block);
        }
    }
    fringed_blocks
}
