//! Sprites with `trim`, which shade fewer fragments for the same image.

use embra::{Effect, Effects};
use embra_wgpu::Target;
use glam::Vec3;

use crate::host::{Host, for_each_backend};
use crate::rendered_image::RenderedImage;
use crate::scenes::{create_files, create_scene_with_files, encode_png};

/// Returns a scene in which `diamond.png` has a diamond on `background` in each of its two frames.
fn create_diamond_scene(keys: &str, background: [u8; 4]) -> Effects {
    let get_pixel = |x: u32, y: u32| {
        let center = if x < 64 { 28 } else { 64 + 36 };
        if x.abs_diff(center) + y.abs_diff(24) < 20 {
            [255, 4 * y as u8, 0, 255]
        } else {
            background
        }
    };
    let files = create_files();
    files.insert("diamond.png", encode_png([128, 64], get_pixel)).unwrap();
    create_scene_with_files(files, &[keys])
}

fn sum_red(image: &RenderedImage) -> f32 {
    image.pixels.iter().sum::<Vec3>().x
}

#[test]
fn trimmed_sprite_has_same_image_and_less_overdraw() {
    let sheet = "draw.texture = 'diamond.png'; draw.flipbook.columns = 2";
    let counter = Host {
        target: Target { counts_overdraw: true, ..Host::default().target },
        ..Host::default()
    };
    for (keys, background, max_area) in [
        (format!("{sheet}; rotation = 30"), [0, 255, 0, 0], 0.4),
        (format!("{sheet}; draw.blend = 'additive'"), [0, 0, 0, 255], 0.4),
        // These backgrounds are visible.
        (format!("{sheet}; draw.blend = 'premultiplied'"), [0, 255, 0, 0], 1.0),
        (format!("{sheet}; draw.alpha_from = 'alpha'"), [0, 0, 0, 255], 1.0),
        ("draw.texture = 'builtin:dot'".into(), [0; 4], 0.9),
    ] {
        let scenes = [false, true]
            .map(|trim| create_diamond_scene(&format!("{keys}; draw.trim = {trim}"), background));
        for_each_backend(|gpu| {
            let host = Host { clear_gray: 0.25, ..Host::default() };
            let [expected, actual] = scenes.each_ref().map(|fx| host.draw_image(gpu, fx));
            let mut pixels = expected.pixels.iter().zip(&actual.pixels);
            assert!(pixels.all(|(expected, actual)| expected.abs_diff_eq(*actual, 0.02)), "{keys}");
            let [quad_area, area] =
                scenes.each_ref().map(|fx| sum_red(&counter.draw_image(gpu, fx)));
            assert!(area > 0.0 && area <= max_area * quad_area, "{keys}: {area} of {quad_area}");
        });
    }
}

#[test]
fn trim_rejects_a_texture_that_moves() {
    let text = "version = 1\n[[emitter]]\nrate = 1\ndraw = { trim = true, scroll = [1, 0] }";
    let message = Effect::parse(text).unwrap_err().to_string();
    assert!(message.contains("draw.trim") && message.contains("`scroll`"), "{message}");
}
