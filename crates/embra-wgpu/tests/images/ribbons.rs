//! Ribbons at corners and bends.

use glam::Vec3;

use crate::host::{Host, create_host_viewing_from, for_each_backend};
use crate::rendered_image::{IMAGE_SIZE, RenderedImage};
use crate::scenes::create_scene;

const TRANSLUCENT_RIBBON: &str =
    "lifetime = 9; color = [1, 1, 1, 0.5]; size = 0.4; draw.type = 'ribbon'";

fn get_max_brightness(image: &RenderedImage) -> f32 {
    image.pixels.iter().map(|color| color.x).fold(0.0, f32::max)
}

#[test]
fn ribbon_corner_is_one_even_layer() {
    let first_leg = "min(time, 0.25) * 5 - 0.7";
    let second_leg = "max(time - 0.25, 0) * 5 - 0.55";
    for rate in [21, 61, 400] {
        for (keys, eye) in [
            (format!("offset = ['{first_leg}', '{second_leg}', 0]"), Vec3::Z),
            (
                format!("offset = ['{first_leg}', 0, '{second_leg}']; draw.across = 'horizontal'"),
                Vec3::Y,
            ),
        ] {
            let fx = create_scene(&[&format!("{TRANSLUCENT_RIBBON}; rate = {rate}; {keys}")]);
            for_each_backend(|gpu| {
                let image = create_host_viewing_from(eye).draw_image(gpu, &fx);
                let is_even = |color: &Vec3| color.x == 0.0 || (color.x - 0.5).abs() < 0.005;
                assert!(image.pixels.iter().all(is_even), "{keys} at a rate of {rate}");
                // The ribbon is about 2.3 m long, and keeps its full width.
                let area = image.count_covered_pixels() as f32 * (2.0 / IMAGE_SIZE as f32).powi(2);
                assert!((0.85..1.0).contains(&area), "{area} m² at a rate of {rate}");
            });
        }
    }
}

#[test]
fn foreshortened_bend_has_no_bright_spikes() {
    // A circle of 1.5 m from 10° above, with the tip of its ellipse in the middle of the image.
    let circle = "offset = ['1.5 * sin(time * 2 * pi) - 1.3', 0, '1.5 * cos(time * 2 * pi)']";
    for blend in ["alpha", "additive"] {
        let fx = create_scene(&[&format!(
            "rate = 60; lifetime = 9; color = [1, 1, 1, 0.5]; size = 0.3; {circle}; draw.type = 'ribbon'; draw.blend = '{blend}'"
        )]);
        for_each_backend(|gpu| {
            let image = create_host_viewing_from(Vec3::new(0.0, 0.176, 1.0)).draw_image(gpu, &fx);
            // Two layers would be 0.75 or 1.
            let max = get_max_brightness(&image);
            assert!(max < 0.56, "{max} with {blend} blending");
            image.assert_pixel_near([0.2, 0.0], [0.5; 3], 0.06).assert_pixel_near(
                [0.05, 0.0],
                [0.5; 3],
                0.06,
            );
        });
    }
}

#[test]
fn ribbon_that_crosses_itself_has_two_layers() {
    let figure_eight = "offset = ['0.8 * sin(time * 12 - 1.5)', '0.6 * sin(time * 24 - 3)', 0]";
    let fx = create_scene(&[&format!(
        "{}; rate = 200; {figure_eight}",
        TRANSLUCENT_RIBBON.replace("0.4", "0.1")
    )]);
    for_each_backend(|gpu| {
        _ = Host::default().draw_image(gpu, &fx).assert_pixel([0.0; 2], [0.75; 3])
    });
}

#[test]
fn jagged_beam_has_no_bright_spikes() {
    // Segments much shorter than the width: each bend makes its cross-sections intersect.
    let beam = "offset = [-0.9, 0, 0]; size = 0.5; color = [1, 1, 1, 0.25]; draw.blend = 'additive'; \
        draw.texture = 'builtin:line'; draw.type = 'beam'; draw.target = [1.8, 0, 0]; draw.noise = 0.15";
    let fx = create_scene(&[beam]);
    for_each_backend(|gpu| {
        let max = get_max_brightness(&Host::default().draw_image(gpu, &fx));
        assert!((0.24..0.4).contains(&max), "{max}");
    });
}
