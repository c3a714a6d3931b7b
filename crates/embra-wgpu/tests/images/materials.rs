//! Compares each material feature with analytically derived linear colors.

use embra_wgpu::Lighting;
use glam::Vec3;

use crate::host::{Host, create_orthographic_camera, draw_emitter, for_each_backend};
use crate::rendered_image::{BLACK, BLUE, GREEN, RED, WHITE};
use crate::scenes::create_scene;

const QUADRANT_TEXTURE: &str = "draw.texture = 'quadrants.png'";

#[test]
fn blend_modes_match_their_equations() {
    for_each_backend(|gpu| {
        for (blend, expected) in [
            ("'alpha'", [0.4, 0.3, 0.2]),
            ("'additive'", [0.6, 0.5, 0.4]),
            ("'additive'; draw.intensity = 10", [2.4, 1.4, 0.4]),
            ("'premultiplied'", [0.6, 0.4, 0.2]),
            ("'multiply'", [0.28, 0.24, 0.2]),
            ("'opaque'", [0.4, 0.2, 0.0]),
            ("'cutout'; draw.cutoff = 0.4", [0.4, 0.2, 0.0]),
            ("'cutout'; draw.cutoff = 0.6", [0.4; 3]),
        ] {
            let fx = create_scene(&[&format!("color = [0.4, 0.2, 0, 0.5]; draw.blend = {blend}")]);
            Host { clear_gray: 0.4, ..Host::default() }
                .draw_image(gpu, &fx)
                .assert_pixel([0.0; 2], expected);
        }
    });
}

#[test]
fn flipbook_frame_selection_and_blending() {
    for_each_backend(|gpu| {
        for (keys, expected) in [
            ("blend = false", BLUE),
            // Halfway from the first frame to the last.
            ("blend = true", [0.0, 0.5, 0.5]),
            ("blend = false, frames = 2", GREEN),
            ("blend = false, cycles = 2.5", GREEN),
            ("blend = false, row = 1", WHITE),
            ("blend = false, start = 3", GREEN),
            ("fps = 6.5", [1.0, 0.75, 0.75]),
            ("row = 1, fps = 3", [0.5, 0.5, 1.0]),
        ] {
            println!("{keys}");
            draw_emitter(
                gpu,
                &format!("{QUADRANT_TEXTURE}; draw.flipbook = {{ columns = 2, rows = 2, {keys} }}"),
            )
            .assert_pixel([0.3; 2], expected);
        }
    });
}

#[test]
fn texture_tiling_scroll_and_flow() {
    for_each_backend(|gpu| {
        let draw_with = |keys| draw_emitter(gpu, &format!("{QUADRANT_TEXTURE}; {keys}"));
        draw_with("draw.tiling = [2, 1]")
            .assert_pixel([-0.25, 0.5], GREEN)
            .assert_pixel([0.25, 0.5], RED);
        draw_with("draw.scroll = [0.5, 0]")
            .assert_pixel([-0.75, 0.5], GREEN)
            .assert_pixel([0.25, 0.5], RED);
        draw_with("draw.scroll = [0, 0.5]")
            .assert_pixel([-0.5, 0.75], BLUE)
            .assert_pixel([-0.5, -0.25], RED);
        // The flow map shifts the texture to the right by 20% of its width.
        draw_with("draw.flow = { texture = 'positive_x.png', strength = 2 }")
            .assert_pixel([0.33, 0.5], RED)
            .assert_pixel([0.47, 0.5], GREEN);
        let sample_edge = |pixelated| draw_with(pixelated).get_pixel([-0.01, 0.5]).y;
        assert!(sample_edge("draw.pixelated = true") == 0.0 && sample_edge("") > 0.1);
    });
}

#[test]
fn minified_texture_shows_its_mean() {
    for_each_backend(|gpu| {
        draw_emitter(gpu, &format!("{QUADRANT_TEXTURE}; draw.tiling = [200, 200]"))
            .assert_pixel_near([0.3, 0.1], [0.5; 3], 0.01);
    });
}

#[test]
fn mask_and_ramp_use_texture_brightness() {
    for_each_backend(|gpu| {
        draw_emitter(gpu, "draw.mask.texture = 'u_gradient.png'")
            .assert_pixel_near([-0.5, 0.0], [0.25; 3], 0.012)
            .assert_pixel_near([0.5, 0.0], [0.75; 3], 0.012);
        draw_emitter(gpu, "draw.mask = { texture = 'u_gradient.png', strength = 0.5 }")
            .assert_pixel_near([0.0; 2], [0.75; 3], 0.012);
        let ramp = "draw.ramp = { gradient = [[0, [1, 0, 0]], [1, [0, 0, 1]]] }";
        draw_emitter(gpu, &format!("{ramp}; color = [1, 1, 1, 0.25]; draw.blend = 'opaque'"))
            .assert_pixel([0.0; 2], [0.75, 0.0, 0.25]);
    });
}

#[test]
fn dissolve_removes_darkest_texels_first_and_colors_edge() {
    for_each_backend(|gpu| {
        let draw_with = |keys| {
            draw_emitter(
                gpu,
                &format!(
                    "draw.dissolve_map.texture = 'u_gradient.png'; draw.dissolve_softness = 0; {keys}"
                ),
            )
        };
        draw_with("draw.dissolve = 'life'").assert_rectangle([0.5, 0.0], [0.5, 1.0]);
        assert!(
            draw_with("draw.dissolve = 0; draw.edge_width = 0.3")
                .pixels
                .iter()
                .all(|&pixel| pixel == Vec3::ONE)
        );
        assert_eq!(draw_with("draw.dissolve = 1").count_covered_pixels(), 0);
        // The edge is at a brightness of 0.4, and its band ends at 0.6.
        let with_edge =
            draw_with("draw.dissolve = 0.5; draw.edge_width = 0.2; draw.edge_color = [5, 0, 0]");
        with_edge
            .assert_pixel([-0.25, 0.0], BLACK)
            .assert_pixel_near([0.0; 2], [1.85, 0.79, 0.79], 0.05)
            .assert_pixel([0.25, 0.0], WHITE);
    });
}

#[test]
fn rim_depends_on_view_angle() {
    for_each_backend(|gpu| {
        // At 0.8 of its radius, a sphere's normal has a cosine of 0.6 to the view direction.
        let draw_sphere = |keys| {
            draw_emitter(
                gpu,
                &format!("draw.type = 'mesh'; draw.two_sided = false; draw.rim_power = 1; {keys}"),
            )
        };
        draw_sphere("draw.rim = 1").assert_pixel_near([0.0; 2], BLACK, 0.02).assert_pixel_near(
            [0.8, 0.0],
            [0.4; 3],
            0.02,
        );
        draw_sphere("draw.rim = -1").assert_pixel_near([0.0; 2], WHITE, 0.02).assert_pixel_near(
            [0.8, 0.0],
            [0.6; 3],
            0.02,
        );
        draw_sphere("draw.rim_glow = 2; draw.edge_color = [1, 0, 0]").assert_pixel_near(
            [0.8, 0.0],
            [1.8, 1.0, 1.0],
            0.04,
        );
    });
}

#[test]
fn soft_and_near_fade_depend_on_depth() {
    for_each_backend(|gpu| {
        let create_soft_scene =
            |z| create_scene(&[&format!("offset = [0, 0, {z}]; draw.soft = 2")]);
        let wall_host = Host { scene_depth: Some(0.5), ..Host::default() };
        for (z, expected) in [(0, 0.0), (1, 0.5), (3, 1.0)] {
            wall_host.draw_image(gpu, &create_soft_scene(z)).assert_pixel([0.0; 2], [expected; 3]);
        }
        Host::default().draw_image(gpu, &create_soft_scene(0)).assert_pixel([0.0; 2], WHITE);
        for (z, expected) in [(4.5, 0.0), (3.0, 0.25), (-1.0, 1.0)] {
            draw_emitter(gpu, &format!("offset = [0, 0, {z}]; draw.near_fade = [1, 5]"))
                .assert_pixel([0.0; 2], [expected; 3]);
        }
    });
}

#[test]
fn distortion_offsets_scene_color() {
    let distortion =
        create_scene(&["draw.distortion = 0.125; draw.normal_map.texture = 'positive_x.png'"]);
    for_each_backend(|gpu| {
        let image =
            Host { background_scene: Some(create_scene(&[QUADRANT_TEXTURE])), ..Host::default() }
                .draw_image(gpu, &distortion);
        image
            .assert_pixel([-0.35, 0.5], RED)
            .assert_pixel([-0.15, 0.5], GREEN)
            .assert_pixel([-0.15, -0.5], WHITE);
        assert_eq!(
            Host::default().draw_image(gpu, &distortion).count_covered_pixels(),
            0,
            "no scene color is bound"
        );
    });
}

#[test]
fn lit_particles_use_sun_normal_map_and_point_lights() {
    let quad = "draw.type = 'mesh'; draw.file = 'builtin:quad'; draw.lit = 1";
    let create_sunlit_host = |to_sun| Host {
        lighting: Lighting { to_sun, sun: Vec3::X, ambient: Vec3::Z * 0.25, lights: Vec::new() },
        ..Host::default()
    };
    for_each_backend(|gpu| {
        let draw_lit = |to_sun, keys: &str| {
            create_sunlit_host(to_sun).draw_image(gpu, &create_scene(&[&format!("{quad}{keys}")]))
        };
        draw_lit(Vec3::Z, "").assert_pixel([0.0; 2], [1.0, 0.0, 0.25]);
        draw_lit(Vec3::NEG_Z, "").assert_pixel([0.0; 2], [0.0, 0.0, 0.25]);
        draw_lit(Vec3::X, "; draw.normal_map.texture = 'positive_x.png'")
            .assert_pixel([0.0; 2], [1.0, 0.0, 0.25]);
        draw_lit(Vec3::NEG_X, "; draw.normal_map.texture = 'positive_x.png'")
            .assert_pixel([0.0; 2], [0.0, 0.0, 0.25]);
        let sprite = create_sunlit_host(Vec3::Y).draw_image(gpu, &create_scene(&["draw.lit = 1"]));
        assert!(
            sprite.get_pixel([0.0, 0.8]).x > 0.8 && sprite.get_pixel([0.0, -0.8]).x == 0.0,
            "a sprite is shaded as a sphere"
        );
        let point_light =
            "offset = [0, 0, 1]; color = [0, 0.5, 0]; draw.type = 'none'; light = { range = 1000 }";
        create_sunlit_host(Vec3::NEG_Z)
            .draw_image(gpu, &create_scene(&[quad, point_light]))
            .assert_pixel([0.0; 2], [0.0, 0.5, 0.25]);
    });
}

#[test]
fn multiply_alpha_equals_darkening_on_transparent_background() {
    for_each_backend(|gpu| {
        for (clear_gray, alpha) in [(1.0, 0), (0.8, 51), (0.0, 255)] {
            let fx = create_scene(&[&format!(
                "color = [{clear_gray}, {clear_gray}, {clear_gray}]; draw.blend = 'multiply'"
            )]);
            let mut stage = embra_wgpu::Stage::new(&gpu.device, &gpu.queue);
            stage.background = embra::Color([0.0; 4]);
            stage.ground = None;
            let pixels = gpu
                .read_texture(stage.render(&fx, &create_orthographic_camera(Vec3::Z), [8; 2]))
                .unwrap();
            let center_index = 4 * 8 + 4;
            let [.., actual_alpha] = pixels.as_chunks::<4>().0[center_index];
            assert!(
                actual_alpha.abs_diff(alpha) <= 1,
                "alpha is {actual_alpha} for gray {clear_gray}"
            );
        }
    });
}
