//! Compares varying material values, UV keys and the keys for production effects with derived colors.

use embra::Effects;
use embra_wgpu::{Lighting, Renderer};
use glam::Vec3;

use crate::host::{Host, create_host_viewing_from, draw_emitter, for_each_backend};
use crate::rendered_image::{BLACK, BLUE, GREEN, RED, WHITE};
use crate::scenes::{create_files, create_scene, create_scene_with_files, encode_png, load_effect};

const QUADRANTS: &str = "draw.texture = 'quadrants.png'";
/// The red channel of the image then equals the U coordinate of the mask.
const U_MASK: &str = "draw.mask.texture = 'u_gradient.png'";
const QUAD: &str = "draw.type = 'mesh'; draw.file = 'builtin:quad'";

/// Returns a scene with `keys`, and an image `a.png` of `size` pixels.
fn create_scene_with_image(
    size: [u32; 2],
    get_pixel: impl Fn(u32, u32) -> [u8; 4],
    keys: &str,
) -> Effects {
    let files = create_files();
    files.insert("a.png", encode_png(size, get_pixel)).unwrap();
    create_scene_with_files(files, &[keys])
}

fn create_sunlit_host(to_sun: Vec3) -> Host {
    let lighting = Lighting {
        to_sun: to_sun.normalize(),
        sun: Vec3::ONE,
        ambient: Vec3::ZERO,
        lights: Vec::new(),
    };
    Host { lighting, ..Host::default() }
}

#[test]
fn every_form_of_a_value_reaches_the_shader() {
    for_each_backend(|gpu| {
        for value in [
            "0.25",
            "{ min = 0.249, max = 0.251 }",
            "{ curve = [[0, 0], [1, 0.5]] }",
            "{ min = { curve = [[0, 0], [1, 0.5]] }, max = 'life / 2' }",
            "'life * life'",
            "'1 / 4'",
        ] {
            println!("{value}");
            draw_emitter(gpu, &format!("{U_MASK}; draw.mask.uv_offset = [{value}, 0]"))
                .assert_pixel_near([0.5, 0.0], [0.5; 3], 0.015);
            draw_emitter(gpu, &format!("{U_MASK}; draw.mask.strength = {value}"))
                .assert_pixel_near([0.0; 2], [0.875; 3], 0.015);
        }
    });
}

#[test]
fn ranges_differ_between_particles_and_between_keys() {
    let keys = "bursts = [{ count = 16 }]; size = 0.125; shape = { type = 'line', length = 2, order = 'spread' }; \
        draw.material.params = { a = { min = 0, max = 1 }, b = { min = 0, max = 1 } }; \
        draw.material.output.color = ['a', 'b', 0]";
    for_each_backend(|gpu| {
        let image = draw_emitter(gpu, keys);
        let colors: Vec<_> =
            (0..16).map(|index| image.get_pixel([(index as f32 - 7.5) / 8.0, 0.01])).collect();
        assert!(
            colors.iter().any(|color| color.x < 0.3) && colors.iter().any(|color| color.x > 0.7),
            "{colors:?}"
        );
        assert!(
            colors.iter().filter(|color| (color.x - color.y).abs() > 0.1).count() > 8,
            "{colors:?}"
        );
    });
}

#[test]
fn scroll_curve_is_integrated() {
    // The speed falls from 1 to 0 by the time of the image, so the texture has moved by 0.25.
    let keys = format!("{U_MASK}; draw.mask.scroll = [{{ curve = [[0, 1], [0.5, 0]] }}, 0]");
    for_each_backend(|gpu| {
        _ = draw_emitter(gpu, &keys).assert_pixel_near([0.5, 0.0], [0.5; 3], 0.015)
    });
}

#[test]
fn persistent_particle_keeps_the_last_scroll_speed() {
    // The texture moves by 0.1 while its speed falls to 0.5, and by 0.15 in the remaining 0.3 s.
    let scroll = "draw.mask.scroll = [{ curve = [[0, 0], [0.5, 0.75], [1, 0.5]] }, 0]";
    let keys = format!("persistent = true; lifetime = 0.2; {U_MASK}; {scroll}");
    for_each_backend(|gpu| {
        _ = draw_emitter(gpu, &keys).assert_pixel_near([0.5, 0.0], [0.5; 3], 0.015)
    });
    let keys = keys.replace("[1, 0.5]", "[1, 0]");
    for_each_backend(|gpu| {
        _ = draw_emitter(gpu, &keys).assert_pixel_near([0.5, 0.0], [0.675; 3], 0.015)
    });
}

#[test]
fn game_sets_material_value_for_each_instance() {
    let files = create_files();
    files
        .insert(
            "tinted.material.toml",
            "version = 1\nparams.glow = '#ffffff'\noutput.color = 'glow'",
        )
        .unwrap();
    let effect = "version = 1\nparams.team = '#ff0000'\n[[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\nsize = 1\n\
        draw = { texture = 'white.png', material = { file = 'tinted.material.toml', params.glow = 'team' } }";
    files.insert("a.fx.toml", effect).unwrap();
    let mut fx = Effects::with_source(files);
    fx.load("a.fx.toml").unwrap();
    fx.play("a").at([-0.5, 0.0, 0.0]).try_start().unwrap();
    let handle = fx.play("a").at([0.5, 0.0, 0.0]).try_start().unwrap();
    fx.update(0.1, &[]);
    fx.set(handle, "team", embra::Color([0.0, 0.0, 1.0, 1.0]));
    fx.update(0.1, &[]);
    for_each_backend(|gpu| {
        Host::default()
            .draw_image(gpu, &fx)
            .assert_pixel([-0.5, 0.0], RED)
            .assert_pixel([0.5, 0.0], BLUE);
    });
}

#[test]
fn eight_expressions_fit_in_a_record() {
    let nodes = (1..=8)
        .map(|index| format!("n{index} = {{ type = 'attribute', value = 'life * {index}' }}"));
    let keys = format!(
        "draw.material.node = {{ {} }}; draw.material.output.color = ['n1 + n2 * n3 + n4', 'n5 + n6 * 2', 'n7 * 2 + n8']",
        nodes.collect::<Vec<_>>().join(", ")
    );
    for_each_backend(|gpu| _ = draw_emitter(gpu, &keys).assert_pixel([0.0; 2], [4.0, 8.5, 11.0]));
}

#[test]
fn uv_offset_rotation_and_polar_mapping() {
    for_each_backend(|gpu| {
        let draw_with = |keys| draw_emitter(gpu, &format!("{QUADRANTS}; {keys}"));
        draw_with("draw.uv_offset = [0.5, 0]").assert_quadrants([GREEN, RED, WHITE, BLUE]);
        draw_with("draw.uv_rotation = 90").assert_quadrants([GREEN, WHITE, RED, BLUE]);
        draw_with("draw.polar = true")
            .assert_pixel([0.25, 0.0], RED)
            .assert_pixel([-0.25, 0.0], GREEN)
            .assert_pixel([0.75, 0.0], BLUE)
            .assert_pixel([-0.75, 0.0], WHITE);
    });
}

#[test]
fn polar_mapping_has_no_seam() {
    // The rings average to gray in the small mips, which a seam would show. The offset puts it within pixel quads.
    let get_pixel = |_, y| if y < 32 { [0, 0, 255, 255] } else { [255, 0, 0, 255] };
    let keys = "draw.texture = 'a.png'; draw.polar = true; offset = [0.03, 0, 0]";
    let fx = create_scene_with_image([64; 2], get_pixel, keys);
    for_each_backend(|gpu| {
        let image = Host::default().draw_image(gpu, &fx);
        for x in [-0.02, 0.01, 0.04, 0.08] {
            image.assert_pixel([x, 0.8], RED);
        }
    });
}

#[test]
fn wrap_modes_decide_what_lies_outside() {
    for_each_backend(|gpu| {
        // U is 1.25 at this pixel.
        for (wrap, expected) in
            [("auto", 0.25), ("repeat", 0.25), ("clamp", 1.0), ("mirror", 0.75), ("border", 0.0)]
        {
            draw_emitter(
                gpu,
                &format!("{U_MASK}; draw.mask.tiling = [2, 1]; draw.mask.wrap_u = '{wrap}'"),
            )
            .assert_pixel_near([0.25, 0.0], [expected; 3], 0.03);
        }
        // A texture that does not repeat scrolls away once.
        let keys = format!("{U_MASK}; draw.mask.scroll = [4, 0]; draw.mask.wrap_u = 'border'");
        assert_eq!(draw_emitter(gpu, &keys).count_covered_pixels(), 0);
    });
}

#[test]
fn channels_of_packed_texture_are_independent() {
    let channels =
        [("red", 0.2), ("green", 0.4), ("blue", 0.8), ("alpha", 0.6), ("luminance", 0.386 * 0.6)];
    for (channel, expected) in channels {
        for keys in [
            "draw.texture = 'a.png'; draw.channel",
            "draw.mask.texture = 'a.png'; draw.mask.channel",
        ] {
            let fx = create_scene_with_image(
                [4; 2],
                |_, _| [51, 102, 204, 153],
                &format!("{keys} = '{channel}'"),
            );
            for_each_backend(|gpu| {
                _ = Host::default().draw_image(gpu, &fx).assert_pixel([0.0; 2], [expected; 3])
            });
        }
    }
}

#[test]
fn opaque_shape_on_black_has_no_black_square() {
    let get_pixel = |x: u32, y: u32| match (8..24).contains(&x) && (8..24).contains(&y) {
        true => [188, 0, 0, 255],
        // Resizing has left one edge slightly translucent.
        false => [0, 0, 0, if x == 0 { 220 } else { 255 }],
    };
    let host = Host { clear_gray: 0.4, ..Host::default() };
    for (keys, corner, center) in [
        ("", [0.4; 3], [0.7, 0.2, 0.2]),
        ("draw.blend = 'premultiplied'", [0.4; 3], [0.7, 0.2, 0.2]),
        ("draw.blend = 'multiply'", [0.4; 3], [0.4, 0.2, 0.2]),
        ("draw.blend = 'cutout'; draw.cutoff = 0.25", [0.4; 3], RED),
        ("draw.alpha_from = 'alpha'", BLACK, [0.5, 0.0, 0.0]),
        ("draw.mask = 'white.png'", [0.4; 3], [0.7, 0.2, 0.2]),
        ("draw.ramp = [0, 1, 0]", [0.4; 3], [0.2, 0.7, 0.2]),
        ("draw.overlay = 'white.png'; draw.overlay_blend = 'over'", [0.4; 3], [0.7; 3]),
        (QUAD, [0.4; 3], [0.7, 0.2, 0.2]),
        // A solid model's texture is an atlas.
        (&format!("{QUAD}; draw.blend = 'cutout'"), BLACK, [0.5, 0.0, 0.0]),
    ] {
        let fx =
            create_scene_with_image([32; 2], get_pixel, &format!("draw.texture = 'a.png'; {keys}"));
        for_each_backend(|gpu| {
            _ = host
                .draw_image(gpu, &fx)
                .assert_pixel([0.9; 2], corner)
                .assert_pixel([0.0; 2], center)
        });
    }
}

#[test]
fn opaque_image_without_a_dark_background_stays_opaque() {
    let is_inside = |x: u32, y: u32| (4..28).contains(&x) && (4..28).contains(&y);
    let host = Host { clear_gray: 0.4, ..Host::default() };
    // A dark stain on white, and a gray stone.
    for (inside, outside, blend, expected) in [
        (0, 255, "multiply", 0.0),
        (0, 255, "alpha", 0.0),
        (188, 120, "alpha", 0.5),
        (188, 120, "cutout", 0.5),
    ] {
        let get_pixel = |x, y| {
            let gray = if is_inside(x, y) { inside } else { outside };
            [gray, gray, gray, 255]
        };
        let fx = create_scene_with_image(
            [32; 2],
            get_pixel,
            &format!("draw.texture = 'a.png'; draw.blend = '{blend}'"),
        );
        for_each_backend(|gpu| _ = host.draw_image(gpu, &fx).assert_pixel([0.0; 2], [expected; 3]));
    }
}

#[test]
fn mask_can_follow_the_flipbook() {
    let keys = "draw.flipbook = { columns = 2, rows = 2, blend = false, progress = 0, start = 1 }; \
        draw.mask = { texture = 'quadrants.png', channel = 'green', flipbook";
    for_each_backend(|gpu| {
        draw_emitter(gpu, &format!("{keys} = true }}")).assert_quadrants([WHITE; 4]);
        draw_emitter(gpu, &format!("{keys} = false }}"))
            .assert_quadrants([BLACK, WHITE, BLACK, WHITE]);
    });
}

#[test]
fn overlay_blend_modes_match_their_equations() {
    // The overlay is (1, 0.216, 0) in linear light, with an alpha of 0.4.
    for_each_backend(|gpu| {
        let draw_with = |keys| {
            draw_emitter(
                gpu,
                &format!("{QUADRANTS}; draw.overlay.texture = 'translucent.png'; {keys}"),
            )
        };
        draw_with("").assert_pixel_near([0.5, -0.5], [0.4, 0.086, 0.0], 0.01);
        draw_with("draw.overlay_blend = 'add'; draw.overlay.strength = 2").assert_pixel_near(
            [-0.5; 2],
            [0.8, 0.173, 1.0],
            0.01,
        );
        draw_with("draw.overlay_blend = 'over'").assert_pixel_near(
            [-0.5; 2],
            [0.4, 0.086, 0.6],
            0.01,
        );
    });
}

#[test]
fn displacement_moves_vertices_within_the_bounds() {
    let map = "size = 0.5; draw.displacement_map = 'white.png'";
    for_each_backend(|gpu| {
        for geometry in ["", QUAD] {
            let keys = format!(
                "{map}; draw.displacement = 1; draw.displacement_direction = [3, 0, 0]; {geometry}"
            );
            draw_emitter(gpu, &keys).assert_rectangle([0.5, 0.0], [0.25; 2]);
        }
        // A sphere of radius 0.25 grows along its normals, by at most `max_displacement` of its size.
        let keys = format!(
            "{map}; draw.type = 'mesh'; draw.displacement = 'life * 100'; draw.max_displacement = 1"
        );
        let fx = create_scene(&[&keys]);
        Host::default()
            .draw_image(gpu, &fx)
            .assert_pixel([0.7, 0.0], WHITE)
            .assert_pixel([0.8, 0.0], BLACK);
        assert!(fx.batches().next().unwrap().bounds.max.x >= 0.75);
    });
}

#[test]
fn camera_offset_lifts_particle_out_of_the_scene() {
    let host = Host { scene_depth: Some(0.5), ..Host::default() };
    for_each_backend(|gpu| {
        host.draw_image(gpu, &create_scene(&["size = 1; draw.soft = 2; draw.camera_offset = 1"]))
            .assert_pixel([0.45; 2], [0.5; 3])
            .assert_pixel([0.55; 2], BLACK);
    });
}

#[test]
fn intersection_glow_rises_towards_the_scene() {
    let host = Host { scene_depth: Some(0.5), ..Host::default() };
    for_each_backend(|gpu| {
        for (z, expected) in [(0, 2.0), (1, 0.5), (3, 0.0)] {
            let keys = format!(
                "offset = [0, 0, {z}]; color = [0, 0, 0]; draw.intersection_glow = 2; draw.edge_color = [2, 0, 0]"
            );
            host.draw_image(gpu, &create_scene(&[&keys])).assert_pixel_near(
                [0.0; 2],
                [expected, 0.0, 0.0],
                0.01,
            );
        }
    });
}

#[test]
fn steps_quantize_lighting() {
    for_each_backend(|gpu| {
        let fx = create_scene(&["draw.type = 'mesh'; draw.two_sided = false; draw.steps = 3"]);
        let image = create_sunlit_host(Vec3::X).draw_image(gpu, &fx);
        for (x, expected) in
            [(-0.5, 0.0), (0.1, 0.0), (0.35, 0.5), (0.5, 0.5), (0.7, 1.0), (0.9, 1.0)]
        {
            image.assert_pixel([x, 0.0], [expected; 3]);
        }
    });
}

#[test]
fn specular_highlight_lies_at_the_half_vector() {
    for_each_backend(|gpu| {
        let fx = create_scene(&[
            "color = [0, 0, 0]; draw.type = 'mesh'; draw.two_sided = false; draw.specular = 2",
        ]);
        let image = create_sunlit_host(Vec3::X).draw_image(gpu, &fx);
        image.assert_pixel_near([0.707, 0.0], [2.0; 3], 0.1).assert_pixel([0.0; 2], BLACK);
    });
}

#[test]
fn refraction_follows_snells_law() {
    // At 0.5 of the radius, the ray turns inward by asin(0.5) - asin(0.5 / 1.5), whose sine is 0.183.
    let get_pixel = |x: u32, _| [255, 255, 255, x as u8];
    let create_background =
        || create_scene_with_image([256, 1], get_pixel, "draw.texture = 'a.png'");
    for_each_backend(|gpu| {
        for (keys, expected_x) in [
            ("draw.refraction = 2", 0.134),
            ("draw.refraction = 2; draw.blend = 'opaque'", 0.134),
            ("draw.refraction = 2; draw.ior = 1", 0.5),
        ] {
            let host = Host { background_scene: Some(create_background()), ..Host::default() };
            host.draw_image(gpu, &create_scene(&[&format!("draw.type = 'mesh'; {keys}")]))
                .assert_pixel_near([0.5, 0.0], [0.5 + 0.5 * expected_x; 3], 0.025);
        }
    });
}

#[test]
fn motion_vectors_move_frames_towards_each_other() {
    // A bar moves from 0.25 to 0.75 of the frame's width. Halfway, it must be whole and in the middle.
    let get_pixel = |x: u32, _| {
        [255, 255, 255, if (12..20).contains(&x) || (108..116).contains(&x) { 255 } else { 0 }]
    };
    let keys = "draw.texture = 'a.png'; draw.flipbook.columns = 2";
    let plain = create_scene_with_image([128, 64], get_pixel, keys);
    let motion = "draw.motion_map = { texture = 'positive_x.png', strength = 5 }";
    let moved = create_scene_with_image([128, 64], get_pixel, &format!("{keys}; {motion}"));
    for_each_backend(|gpu| {
        Host::default()
            .draw_image(gpu, &plain)
            .assert_pixel([0.0; 2], BLACK)
            .assert_pixel([0.5, 0.0], [0.5; 3]);
        Host::default()
            .draw_image(gpu, &moved)
            .assert_pixel([0.0; 2], WHITE)
            .assert_pixel([0.5, 0.0], BLACK);
    });
}

#[test]
fn six_way_lightmaps_respond_to_each_direction() {
    let files = create_files();
    files.insert("positive.png", encode_png([1; 2], |_, _| [51, 102, 153, 255])).unwrap();
    files.insert("negative.png", encode_png([1; 2], |_, _| [204, 255, 0, 51])).unwrap();
    let keys = "draw.six_way = { positive = 'positive.png', negative = 'negative.png', emission = [5, 0, 0] }";
    let fx = create_scene_with_files(files, &[keys]);
    for_each_backend(|gpu| {
        for (to_sun, light) in [
            (Vec3::X, 0.2),
            (Vec3::Y, 0.4),
            (Vec3::NEG_Z, 0.6),
            (Vec3::NEG_X, 0.8),
            (Vec3::NEG_Y, 1.0),
            (Vec3::Z, 0.0),
            (Vec3::new(1.0, 1.0, 0.0), 0.3),
        ] {
            create_sunlit_host(to_sun)
                .draw_image(gpu, &fx)
                .assert_pixel([0.3; 2], [light + 1.0, light, light]);
        }
        // The lightmaps turn with the sprite.
        let host = Host {
            lighting: create_sunlit_host(Vec3::X).lighting,
            ..create_host_viewing_from(Vec3::NEG_Z)
        };
        host.draw_image(gpu, &fx).assert_pixel([0.3; 2], [1.8, 0.8, 0.8]);
    });
}

#[test]
fn hundred_materials_that_differ_in_values_share_one_pipeline() {
    let format_keys = |index: u32| {
        let value = f64::from(index + 1) / 128.0;
        let texture = ["white.png", "quadrants.png", "translucent.png"][index as usize % 3];
        format!(
            "draw.texture = '{texture}'; draw.mask = 'white.png'; draw.scroll = [{value}, {{ min = 0, max = {value} }}]; \
             draw.tiling = {index}; draw.rim = {{ curve = [[0, {value}], [1, 0]] }}; draw.soft = 'life * {value}'; \
             draw.material.params.heat = {value}; draw.material.node.n = {{ type = 'noise', scale = {index} }}; \
             draw.material.output.color = 'base.rgb * n * heat + {index}'"
        )
    };
    let emitters: Vec<_> = (0..100).map(format_keys).collect();
    let fx = load_effect(create_files(), &emitters.iter().map(String::as_str).collect::<Vec<_>>());
    for_each_backend(|gpu| {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        let mut view = renderer.view(Host::default().target);
        renderer.prepare(&fx, &mut [&mut view]);
        assert_eq!(renderer.get_created_pipeline_count(), 1);
    });
}
