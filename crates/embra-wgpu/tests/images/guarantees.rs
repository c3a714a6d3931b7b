//! The rendering guarantees of docs/guarantees.md, and the preview renderer.

use embra::effect::Color;
use embra::{Effects, Memory};
use embra_wgpu::{Camera, Depth, Gpu, Renderer, Stage, Target};
use glam::Vec3;
use glam::camera::rh::proj::directx;
use wgpu::TextureFormat::{Depth24Plus, Depth32Float, Rgba8UnormSrgb, Rgba16Float};

use crate::host::{
    Host, create_host_viewing_from, create_host_with_projection, create_orthographic_camera,
    draw_emitter, for_each_backend,
};
use crate::rendered_image::{
    BLACK, BLUE, GREEN, IMAGE_SIZE, QUADRANT_CENTERS, RED, RenderedImage, WHITE,
};
use crate::scenes::{QUADRANT_COLORS, create_scene};

fn render_with_stage(gpu: &Gpu, fx: &Effects, bloom: bool) -> RenderedImage {
    let mut stage = Stage::new(&gpu.device, &gpu.queue);
    stage.background = Color([0.0, 0.0, 0.0, 1.0]);
    stage.bloom = bloom;
    RenderedImage::read_back(
        gpu,
        stage.render(fx, &create_orthographic_camera(Vec3::Z), [IMAGE_SIZE; 2]),
    )
}

#[test]
fn no_dark_fringes() {
    let textures = [
        "'alpha_gradient.png'",
        "''",
        "'alpha_gradient.png'; draw.flipbook = { columns = 3, rows = 2 }",
    ];
    let format_keys = |size, texture| {
        format!("size = {size}; rotation = 30; color = [1, 1, 1, 0.6]; draw.texture = {texture}")
    };
    let translucent: Vec<_> = [9.0, 2.0, 0.7, 0.3, 0.1]
        .iter()
        .flat_map(|size| textures.map(|texture| format_keys(size, texture)))
        .collect();
    let translucent = create_scene(&translucent.iter().map(String::as_str).collect::<Vec<_>>());
    let semi_transparent =
        create_scene(&["color = [1, 1, 1, 0.5]; draw.texture = 'translucent.png'"]);
    let hex_color = create_scene(&["color = '#3f8fcc'"]);
    let normalize_bytes = |color: [u8; 3]| color.map(|byte| f32::from(byte) / 255.0);
    for_each_backend(|gpu| {
        let draw_over = |fx, clear_gray| {
            Host { clear_gray, target: Rgba8UnormSrgb.into(), ..Host::default() }
                .draw_image(gpu, fx)
        };
        assert!(draw_over(&translucent, 1.0).pixels.iter().all(|&pixel| pixel == Vec3::ONE));
        draw_over(&translucent, 0.0).assert_pixel([0.0; 2], WHITE);
        // 20% of the linear color (1, 0.216, 0).
        draw_over(&semi_transparent, 0.0).assert_pixel([0.0; 2], normalize_bytes([124, 59, 0]));
        draw_over(&hex_color, 1.0).assert_pixel([0.0; 2], normalize_bytes([0x3f, 0x8f, 0xcc]));
        render_with_stage(gpu, &hex_color, true)
            .assert_pixel([0.0; 2], normalize_bytes([0x3f, 0x8f, 0xcc]));
    });
}

#[test]
fn textures_are_upright() {
    let texture = "draw.texture = 'quadrants.png'";
    for_each_backend(|gpu| {
        // A 90° counterclockwise rotation moves the top right quadrant to the top left.
        for (degrees, corners) in [
            (0, QUADRANT_COLORS),
            (90, [GREEN, WHITE, RED, BLUE]),
            (36_180, [WHITE, BLUE, GREEN, RED]),
        ] {
            for size_keys in ["", "; size_3d = [1.1, 1.1, 1]"] {
                let fx = create_scene(&[&format!("{texture}; rotation = {degrees}{size_keys}")]);
                Host::default().draw_image(gpu, &fx).assert_quadrants(corners);
                create_host_viewing_from(Vec3::NEG_Z)
                    .draw_image(gpu, &fx)
                    .assert_quadrants(corners);
                let stage_image = render_with_stage(gpu, &fx, false);
                let rounded = QUADRANT_CENTERS
                    .map(|position| stage_image.get_pixel(position).round().to_array());
                assert_eq!(rounded, corners);
            }
        }
        draw_emitter(gpu, &format!("{texture}; draw.type = 'mesh'; draw.file = 'builtin:quad'"))
            .assert_quadrants(QUADRANT_COLORS);
        let decal = create_scene(&[&format!("{texture}; draw.type = 'decal'")]);
        for scene_depth in [None, Some(0.5)] {
            Host { scene_depth, ..create_host_viewing_from(Vec3::Y) }
                .draw_image(gpu, &decal)
                .assert_quadrants(QUADRANT_COLORS);
        }
        // Frames run along each row from the top left, and no adjacent frame bleeds in.
        for (frame, color) in QUADRANT_COLORS.into_iter().enumerate() {
            let flipbook_keys = format!(
                "{texture}; draw.flipbook = {{ columns = 2, rows = 2, start = {frame}, progress = 0 }}"
            );
            assert!(
                draw_emitter(gpu, &flipbook_keys)
                    .pixels
                    .iter()
                    .all(|pixel| pixel.abs_diff_eq(color.into(), 0.005)),
                "{frame}"
            );
        }
    });
}

#[test]
fn no_pipeline_after_preload() {
    let mut fx = Effects::with_source(Memory::new());
    let names: Vec<_> =
        embra::effect::assets::LIBRARY.iter().map(|entry| format!("builtin:{}", entry.0)).collect();
    let effects: Vec<_> = names.iter().map(|name| fx.load(name).unwrap()).collect();
    let idle_snapshot = fx.snapshot().unwrap();
    let fx = std::cell::RefCell::new(fx);
    for_each_backend(|gpu| {
        let fx = &mut *fx.borrow_mut();
        let mut stage = Stage::new(&gpu.device, &gpu.queue);
        fx.restore(&idle_snapshot).result().unwrap();
        fx.loaded_effects().for_each(|effect| stage.renderer.preload(effect));
        let pipeline_count = stage.renderer.get_created_pipeline_count();
        let camera = Camera::looking_at(Vec3::splat(4.0), Vec3::ZERO, 60.0, 1.0);
        effects.iter().for_each(|&effect| _ = fx.play(effect).start());
        fx.update(0.1, &[]);
        assert!(
            RenderedImage::read_back(gpu, stage.render(fx, &camera, [IMAGE_SIZE; 2]))
                .get_pixel([0.0; 2])
                .max_element()
                > 0.5
        );
        assert_eq!(stage.renderer.get_created_pipeline_count(), pipeline_count);
        assert_eq!(stage.renderer.take_errors(), []);
        let emitters: usize = fx.loaded_effects().map(|effect| effect.emitters().len()).sum();
        assert!(
            (10..emitters / 2).contains(&pipeline_count),
            "{pipeline_count} pipelines for {emitters} emitters"
        );
    });
}

#[test]
fn every_target_draws() {
    let kinds = [
        "draw.soft = 0.1",
        "draw.type = 'mesh'; draw.file = 'builtin:cube'; draw.blend = 'opaque'; draw.dissolve = 0",
        "draw.type = 'beam'; draw.scroll = [1, 0]; draw.target = [0.1, 0.4, 0]",
    ];
    // Each kind has one particle in front of the cleared depth of 0.5, and one behind it.
    let format_keys = |kind, x: f32, y: f32, z: f32| {
        format!(
            "{kind}; size = 0.3; offset = [{}, {}, {z}]",
            x * (5.0 - z) / 5.0,
            y * (5.0 - z) / 5.0
        )
    };
    let keys: Vec<_> = kinds
        .iter()
        .zip([-0.4, 0.0, 0.4])
        .flat_map(|(kind, x)| [format_keys(kind, x, 0.3, 1.0), format_keys(kind, x, -0.3, -1.0)])
        .collect();
    let fx = create_scene(&keys.iter().map(String::as_str).collect::<Vec<_>>());
    // At the origin, every projection has a depth of 0.5 and the same width.
    let fov = 2.0 * 0.2_f32.atan();
    let projections = [
        (false, directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.0, 10.0)),
        (true, directx::orthographic(-1.0, 1.0, -1.0, 1.0, 10.0, 0.0)),
        (false, directx::perspective_infinite(fov, 1.0, 2.5)),
        (true, directx::perspective_infinite_reverse(fov, 1.0, 2.5)),
    ];
    for_each_backend(|gpu| {
        assert_eq!(gpu.device.limits().max_storage_buffers_per_shader_stage, 0, "WebGL2's limits");
        let formats = [
            (Rgba8UnormSrgb, 1, None),
            (Rgba16Float, 4, None),
            (Rgba8UnormSrgb, 4, Some(Depth24Plus)),
            (Rgba16Float, 1, Some(Depth32Float)),
        ];
        for ((color, samples, depth), (reversed, projection)) in
            formats.iter().flat_map(|&format| projections.map(|projection| (format, projection)))
        {
            let depth = depth.map(|format| Depth { format, reversed, writable: samples == 1 });
            let reads_multisampled_depth =
                samples > 1 && gpu.adapter.get_info().backend != wgpu::Backend::Gl;
            let target = Target { color, depth, samples, reads_multisampled_depth, ..color.into() };
            let host = Host {
                target,
                scene_depth: Some((!reversed).into()),
                ..create_host_with_projection(projection)
            };
            let image = host.draw_image(gpu, &fx);
            for x in [-0.39, 0.01, 0.39] {
                image
                    .assert_pixel([x, 0.34], WHITE)
                    .assert_pixel([x, -0.26], if depth.is_some() { BLACK } else { WHITE });
            }
        }
    });
}

#[test]
fn default_texture_falloff_tone_mapping_and_bloom() {
    let create_dot_scene = |size, intensity| {
        create_scene(&[&format!(
            "size = {size}; color = [1, 0.2, 0]; draw.texture = ''; draw.intensity = {intensity}"
        )])
    };
    for_each_backend(|gpu| {
        let unprocessed = Host::default().draw_image(gpu, &create_dot_scene(2.0, 1.0));
        let row: Vec<_> =
            (0..32).map(|x| unprocessed.get_pixel([x as f32 / 32.0, 0.0]).x).collect();
        assert!(row[0] > 0.95 && row[31] < 0.002 && row.is_sorted_by(|a, b| a >= b), "{row:?}");
        let center_colors = [1.0, 4.0, 50.0, 6e4].map(|intensity| {
            render_with_stage(gpu, &create_dot_scene(2.0, intensity), true).get_pixel([0.0; 2])
        });
        assert!(
            center_colors.is_sorted_by(|a, b| a.y < b.y && a.z < b.z)
                && center_colors[3] == Vec3::ONE,
            "{center_colors:?}"
        );
        let measure_halo = |intensity, bloom| {
            render_with_stage(gpu, &create_dot_scene(0.5, intensity), bloom).get_pixel([0.4, 0.0]).x
        };
        assert!(
            measure_halo(50.0, true) > 0.1
                && measure_halo(50.0, false) == 0.0
                && measure_halo(1.0, true) == 0.0
        );
    });
}

#[test]
fn overdraw_counts_fragments_per_pixel() {
    let fx = create_scene(&[
        "bursts = [{ count = 3 }]; color = [1, 1, 1, 0.01]",
        "bursts = [{ count = 8 }]; size = 1; draw.texture = ''",
    ]);
    for_each_backend(|gpu| {
        let mut stage = Stage::new(&gpu.device, &gpu.queue);
        let map = RenderedImage::read_back(
            gpu,
            stage.render_overdraw(&fx, &create_orthographic_camera(Vec3::Z), [IMAGE_SIZE; 2]),
        );
        assert!(map.get_pixel([0.0; 2]).x > 0.5 && map.get_pixel([0.9; 2]).x < 0.2);
        assert_eq!(
            stage.read_overdraw(gpu).unwrap(),
            embra_wgpu::Overdraw { mean: 5.0, max: 11.0 }
        );
    });
}

#[test]
fn battle_scene_uses_one_draw_call() {
    let mut fx = Effects::with_source(Memory::new());
    let hit =
        embra::Effect::parse(include_str!("../../../../benches/effects/hit.fx.toml")).unwrap();
    let hit = fx.add("hit", hit).unwrap();
    for frame in 0..70 {
        let positions: Vec<_> =
            (0..34).map(|play| Vec3::new(play as f32, 0.0, frame as f32)).collect();
        fx.emit(hit, &positions);
        fx.update(1.0 / 60.0, &[]);
    }
    for_each_backend(|gpu| {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        let mut view = renderer.view(Rgba16Float);
        view.camera = Camera::looking_at(Vec3::splat(100.0), Vec3::ZERO, 60.0, 1.0);
        // The first frame outgrows the initial vertex buffer.
        (0..2).for_each(|_| renderer.prepare(&fx, &mut [&mut view]));
        assert!(
            view.get_draw_call_count() == 1 && fx.stats().particles > 55_000,
            "{}",
            view.get_draw_call_count()
        );
    });
}

#[test]
fn target_without_srgb_conversion_shows_authored_colors() {
    let expected = [0x3f, 0x8f, 0xcc].map(|byte: u8| f32::from(byte) / 255.0);
    for_each_backend(|gpu| {
        let draw_over = |keys: &str, clear_gray| {
            let target = wgpu::TextureFormat::Rgba8Unorm.into();
            Host { clear_gray, target, ..Host::default() }.draw_image(gpu, &create_scene(&[keys]))
        };
        for blend in ["alpha", "additive", "premultiplied", "opaque"] {
            draw_over(&format!("color = '#3f8fcc'; draw.blend = '{blend}'"), 0.0)
                .assert_pixel([0.0; 2], expected);
        }
        draw_over("color = '#3f8fcc'; draw.blend = 'multiply'", 1.0)
            .assert_pixel([0.0; 2], expected);
        let blends_srgb = "draw.material.output.color = 'blends_srgb'";
        draw_over(blends_srgb, 0.0).assert_pixel([0.0; 2], [1.0; 3]);
        let white_on_white = draw_over("draw.texture = 'alpha_gradient.png'", 1.0);
        let darkest = white_on_white.pixels.iter().copied().fold(Vec3::ONE, Vec3::min);
        // The blend unit can round color and alpha differently by one step.
        assert!(darkest.min_element() >= 254.0 / 255.0, "{darkest}");
    });
}

/// An engine stores these in resources that its render thread shares.
const _: () = {
    const fn assert_send_and_sync<T: Send + Sync>() {}
    assert_send_and_sync::<Renderer>();
    assert_send_and_sync::<embra_wgpu::View>();
};
