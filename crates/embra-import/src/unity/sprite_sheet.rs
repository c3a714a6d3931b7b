//! Packs the sprites of a Texture Sheet Animation module into a grid.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use embra_effect::Diagnostic;
use glam::{UVec2, Vec2};
use image::{RgbaImage, imageops};

use super::project::{Project, find_object_name};
use super::textures::{Texture, load_texture};
use super::yaml::{FileId, Node};
use crate::images::{FrameGrid, SourceImage};

const MAX_SPRITES: usize = 1024;
/// The maximum width and height of the packed image.
const MAX_SHEET_SIDE: u32 = 8192;
/// Unity's class id for `Sprite`.
const SPRITE_CLASS_ID: &str = "213";
/// The value of Unity's `SpriteImportMode` with which a texture has several sprites.
const SPRITE_MODE_MULTIPLE: i64 = 2;

pub(super) struct SpriteSheet {
    /// The packed image, with the import settings of the first sprite's texture.
    pub(super) texture: Texture,
    pub(super) grid: FrameGrid,
    pub(super) sprite_count: u32,
    /// The size of a cell, in widths of the first sprite.
    pub(super) quad_scale: Vec2,
}

/// Returns the pixels of sprite `id` of `texture`.
fn crop_sprite(texture: &Texture, id: FileId) -> Result<RgbaImage, Diagnostic> {
    let pixels = texture.image.get_pixels();
    if texture.settings["spriteMode"].to_i64() != SPRITE_MODE_MULTIPLE {
        return Ok(pixels.clone());
    }
    let name = find_object_name(&texture.settings, SPRITE_CLASS_ID, id);
    let sprites = texture.settings["spriteSheet"]["sprites"].items();
    let sprite = sprites
        .iter()
        .find(|sprite| sprite["internalID"].to_i64() == id || sprite["name"].as_str() == name);
    let rect = &sprite.unwrap_or(&Node::Absent)["rect"];
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|key| rect[key].to_f32().round() as u32);
    // The rectangle's origin is the bottom left corner.
    let top = pixels.height().saturating_sub(y.saturating_add(height));
    let cropped = imageops::crop_imm(pixels, x, top, width, height).to_image();
    if cropped.is_empty() {
        return Err(Diagnostic::new(format!("`{}` has no sprite with the id {id}", texture.name)));
    }
    Ok(cropped)
}

/// Packs the sprites in `list`, each in the center of a cell.
pub(super) fn pack_sprites(project: &Project, list: &Node) -> Result<SpriteSheet, Diagnostic> {
    let references = list.items().iter().map(|item| &item["sprite"]);
    let references =
        Vec::from_iter(references.filter(|sprite| !sprite.is_null_reference()).take(MAX_SPRITES));
    let first_reference =
        references.first().ok_or_else(|| Diagnostic::new("no sprite is assigned"))?;
    let sprite_count = references.len() as u32;
    let columns = (sprite_count as f32).sqrt().ceil() as u32;
    let rows = sprite_count.div_ceil(columns);
    let mut textures = HashMap::new();
    let mut sprites = Vec::new();
    let mut cell_size = UVec2::ZERO;
    for reference in &references {
        let texture = match textures.entry(reference["guid"].as_str()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(load_texture(project, reference)?),
        };
        let sprite = crop_sprite(texture, reference.file_id())?;
        cell_size = cell_size.max(sprite.dimensions().into());
        if (cell_size * UVec2::new(columns, rows)).max_element() > MAX_SHEET_SIDE {
            return Err(Diagnostic::new(format!(
                "the sprites need a sheet of more than {MAX_SHEET_SIDE} pixels a side"
            )));
        }
        sprites.push(sprite);
    }
    let mut pixels = RgbaImage::new(cell_size.x * columns, cell_size.y * rows);
    for (index, sprite) in (0..).zip(&sprites) {
        let margin = (cell_size - UVec2::from(sprite.dimensions())) / 2;
        let corner = UVec2::new(index % columns, index / columns) * cell_size + margin;
        imageops::replace(&mut pixels, sprite, corner.x.into(), corner.y.into());
    }
    let first = &textures[first_reference["guid"].as_str()];
    Ok(SpriteSheet {
        texture: Texture {
            image: SourceImage::from_pixels(pixels),
            name: format!("{}_sprites", first.name),
            settings: first.settings.clone(),
        },
        grid: FrameGrid { columns, rows },
        sprite_count,
        quad_scale: cell_size.as_vec2() / sprites[0].width() as f32,
    })
}
