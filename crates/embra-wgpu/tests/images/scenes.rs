//! Textures and effects for the tests to draw.

use std::io::Cursor;

use embra::{Effects, Memory};
use image::{ImageFormat, RgbaImage};

use crate::rendered_image::{BLUE, GREEN, RED, WHITE};

/// The colors of `quadrants.png`, in the order of `QUADRANT_CENTERS`.
pub(crate) const QUADRANT_COLORS: [[f32; 3]; 4] = [RED, GREEN, BLUE, WHITE];

pub(crate) fn encode_png(
    [width, height]: [u32; 2],
    get_pixel: impl Fn(u32, u32) -> [u8; 4],
) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = RgbaImage::from_fn(width, height, |x, y| get_pixel(x, y).into());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub(crate) fn create_files() -> Memory {
    let get_quadrant_pixel = |x: u32, y: u32| {
        let [r, g, b] =
            QUADRANT_COLORS[(y / 16 * 2 + x / 16) as usize].map(|channel| channel as u8 * 255);
        [r, g, b, 255]
    };
    // White with an alpha gradient. Transparent pixels are black, as image editors save them.
    let get_gradient_pixel = |x: u32, y: u32| match (x * 9).saturating_sub(y * 5).min(255) as u8 {
        0 => [0; 4],
        alpha => [255, 255, 255, alpha],
    };
    let files = Memory::new();
    for (name, bytes) in [
        ("white.png", encode_png([1; 2], |_, _| [255; 4])),
        ("quadrants.png", encode_png([32; 2], get_quadrant_pixel)),
        ("alpha_gradient.png", encode_png([37, 21], get_gradient_pixel)),
        ("translucent.png", encode_png([1; 2], |_, _| [255, 128, 0, 102])),
        // The value of each texel equals its u coordinate.
        ("u_gradient.png", encode_png([256, 1], |x, _| [x as u8, x as u8, x as u8, 255])),
        ("positive_x.png", encode_png([1; 2], |_, _| [255, 128, 128, 255])),
    ] {
        files.insert(name, bytes).unwrap();
    }
    files
}

/// Returns an effect file with an emitter for each of `emitters`, a list of keys separated by `; `.
/// By default, an emitter has one white particle at the origin that lives 1 s and fills the image.
pub(crate) fn format_effect(emitters: &[&str]) -> String {
    let format_emitter = |keys: &&str| {
        let keys = keys.replace("; ", "\n");
        let has_key = |key: &str| keys.lines().any(|line| line.starts_with(&format!("{key} ")));
        let defaults = [
            (
                has_key("bursts") || has_key("rate") || has_key("rate_over_distance"),
                "bursts = [{ count = 1 }]",
            ),
            (has_key("speed"), "speed = 0"),
            (has_key("size"), "size = 2"),
            (has_key("draw.texture"), "draw.texture = 'white.png'"),
        ];
        let missing = defaults.iter().filter(|(is_set, _)| !is_set).map(|&(_, line)| line);
        format!("[[emitter]]\n{keys}\n{}\n", missing.collect::<Vec<_>>().join("\n"))
    };
    format!("version = 1\n{}", emitters.iter().map(format_emitter).collect::<String>())
}

/// Returns a manager that has loaded the effect of `emitters` under the name `a`.
pub(crate) fn load_effect(files: Memory, emitters: &[&str]) -> Effects {
    files.insert("a.fx.toml", format_effect(emitters)).unwrap();
    let mut fx = Effects::with_source(files);
    fx.load("a.fx.toml").unwrap_or_else(|error| panic!("{error}"));
    fx
}

/// Returns a manager that has played the effect of `emitters` for 0.5 s.
pub(crate) fn create_scene_with_files(files: Memory, emitters: &[&str]) -> Effects {
    let mut fx = load_effect(files, emitters);
    fx.play("a").try_start().unwrap();
    fx.update(0.5, &[]);
    fx
}

pub(crate) fn create_scene(emitters: &[&str]) -> Effects {
    create_scene_with_files(create_files(), emitters)
}
