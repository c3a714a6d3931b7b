//! The built-in textures: the procedural ones, and the library's baked sheets.

use std::sync::{Arc, OnceLock};

use embra_asset::Texture;
use embra_library::{SHEET_FRAMES_PER_SIDE, SHEETS};

use super::image::decode_texture;
use super::procedural_textures::TEXTURES;

/// The name and description of each built-in texture.
pub fn built_in_textures() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    let procedural = TEXTURES.iter().map(|texture| (texture.name, texture.help));
    procedural.chain(SHEETS.iter().map(|sheet| (sheet.name, sheet.help)))
}

/// Returns the texture at `index` in [`built_in_textures`], which is generated or decoded in the first call.
pub(super) fn get_built_in_texture(index: usize) -> Arc<Texture> {
    const COUNT: usize = TEXTURES.len() + SHEETS.len();
    static CREATED: [OnceLock<Arc<Texture>>; COUNT] = [const { OnceLock::new() }; COUNT];
    let create_texture = || match index.checked_sub(TEXTURES.len()) {
        None => TEXTURES[index].generate(),
        Some(sheet_index) => decode_texture(SHEETS[sheet_index].png, "")
            .expect("the library's sheets are valid PNG files")
            .with_frames_per_side(SHEET_FRAMES_PER_SIDE),
    };
    CREATED[index].get_or_init(|| create_texture().into()).clone()
}
