//! Blended particles in a half-resolution pass.

use embra_wgpu::{Depth, Target};
use wgpu::TextureFormat::{Depth32Float, Rgba8Unorm, Rgba16Float};

use crate::host::{Host, for_each_backend};
use crate::scenes::create_scene;

fn create_host(target: Target, has_half_resolution_pass: bool) -> Host {
    let depth = Some(Depth { format: Depth32Float, reversed: false, writable: true });
    Host {
        target: Target { depth, ..target },
        scene_depth: Some(0.5),
        clear_gray: 0.25,
        has_half_resolution_pass,
        ..Host::default()
    }
}

#[test]
fn smooth_particles_match_full_resolution() {
    let fx = create_scene(&[
        "offset = [-0.3, 0, 1]; color = [1, 0, 0]; draw.texture = 'builtin:dot'; draw.soft = 2",
        "offset = [0.3, 0.3, 2]; color = [0, 0.5, 0]; draw.texture = 'builtin:dot'; draw.blend = 'additive'",
        // This one is behind the scene.
        "offset = [0, 0, -1]; color = [0, 0, 1]",
        // An opaque particle keeps its sharp edges.
        "offset = [0.5, -0.5, 0.5]; size = 0.2; draw.blend = 'opaque'",
    ]);
    for_each_backend(|gpu| {
        for target in [Target { samples: 4, ..Rgba16Float.into() }, Rgba8Unorm.into()] {
            let [expected, actual] =
                [false, true].map(|is_half| create_host(target, is_half).draw_image(gpu, &fx));
            let pixels = expected.pixels.iter().zip(&actual.pixels);
            let errors = pixels.map(|(expected, actual)| (expected - actual).abs().max_element());
            let max_error = errors.fold(0.0, f32::max);
            assert!(max_error > 0.0 && max_error < 0.04, "{max_error} on {target:?}");
        }
    });
}

#[test]
fn edges_are_interpolated_unless_the_view_has_no_scene_depth() {
    let fx = create_scene(&["offset = [0, 0, 1]; size = 1"]);
    // The center of the first pixel outside the sprite.
    let position = [0.5 + 1.0 / 64.0, 0.0];
    for_each_backend(|gpu| {
        let host = Host { clear_gray: 0.0, ..create_host(Rgba16Float.into(), true) };
        host.draw_image(gpu, &fx)
            .assert_pixel([0.0; 2], [1.0; 3])
            .assert_pixel(position, [0.25; 3]);
        let image = Host { scene_depth: None, ..host }.draw_image(gpu, &fx);
        image.assert_rectangle([0.0; 2], [0.5; 2]);
        image.assert_pixel(position, [0.0; 3]);
    });
}
