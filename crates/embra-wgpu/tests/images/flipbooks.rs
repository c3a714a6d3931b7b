//! Flipbook frames at every mip level.

use glam::Vec3;

use crate::host::{Host, for_each_backend};
use crate::scenes::{create_files, create_scene_with_files, encode_png};

/// Returns a sheet of `size` pixels and 5 × 3 frames, in which `frame` is green and the others are red.
fn build_sheet(size @ [width, height]: [u32; 2], frame: u32) -> Vec<u8> {
    encode_png(size, |x, y| {
        let column = (2 * x + 1) * 5 / (2 * width);
        let row = (2 * y + 1) * 3 / (2 * height);
        if row * 5 + column == frame { [0, 255, 0, 255] } else { [255, 0, 0, 255] }
    })
}

#[test]
fn flipbook_frames_do_not_bleed_at_any_size() {
    // From magnified to about one pixel.
    let emitters = [1.9, 0.7, 0.3, 0.17, 0.08, 0.04].into_iter().zip(0..).map(|(size, index)| {
        format!(
            "size = {size}; offset = [{}, 0.013, 0]; draw.texture = 'sheet.png'; draw.blend = 'additive'",
            0.011 * f64::from(index)
        )
    });
    let emitters: Vec<_> = emitters.collect();
    // The last two sizes are not multiples of the grid.
    for (size, frame) in
        [([250, 150], 6), ([320, 192], 7), ([500, 21], 0), ([256, 256], 8), ([853, 511], 14)]
    {
        let files = create_files();
        files.insert("sheet.png", build_sheet(size, frame)).unwrap();
        let flipbook = format!("{{ columns = 5, rows = 3, progress = 0, start = {frame} }}");
        let keys: Vec<_> =
            emitters.iter().map(|keys| format!("{keys}; draw.flipbook = {flipbook}")).collect();
        let fx =
            create_scene_with_files(files, &keys.iter().map(String::as_str).collect::<Vec<_>>());
        for_each_backend(|gpu| {
            let image = Host::default().draw_image(gpu, &fx);
            let max = image.pixels.iter().copied().fold(Vec3::ZERO, Vec3::max);
            // 1e-4 is a third of the first step of 8-bit sRGB.
            assert!(max.x < 1e-4 && max.y > 4.9, "{max} in a sheet of {size:?}");
        });
    }
}

#[test]
fn minified_flipbook_frame_shows_its_mean() {
    let files = create_files();
    let stripes = encode_png([510, 170], |x, _| if x % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    files.insert("stripes.png", stripes).unwrap();
    let keys = "size = 0.4; draw.texture = 'stripes.png'; draw.flipbook = { columns = 3 }";
    let fx = create_scene_with_files(files, &[keys]);
    for_each_backend(|gpu| {
        let image = Host::default().draw_image(gpu, &fx);
        for x in [-0.15, -0.05, 0.0, 0.1] {
            image.assert_pixel_near([x, 0.0], [0.5; 3], 0.03);
        }
    });
}
