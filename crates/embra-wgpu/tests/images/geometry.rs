//! The position and silhouette of each geometry type.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use embra::Pose;
use embra_wgpu::Camera;
use glam::camera::rh::proj::directx;
use glam::{Quat, Vec3};

use crate::host::{
    Host, create_host_viewing_from, create_host_with_projection, draw_emitter, for_each_backend,
};
use crate::rendered_image::{BLACK, BLUE, GREEN, IMAGE_SIZE, RED, WHITE};
use crate::scenes::{create_files, create_scene, load_effect};

/// The keys of a particle that moves along +X at 1 m/s, and is at the origin after 0.5 s.
const MOVING_RIGHT: &str = "shape = { type = 'cone', angle = 0 }; orientation = [0, 0, -90]; offset = [-0.5, 0, 0]; speed = 1";

#[test]
fn sprite_position_size_and_pivot() {
    for_each_backend(|gpu| {
        draw_emitter(gpu, "size = 0.5; offset = [0.5, 0.25, 0]")
            .assert_rectangle([0.5, 0.25], [0.25; 2]);
        draw_emitter(gpu, "size = 0.5; size_3d = [2, 0.5, 1]")
            .assert_rectangle([0.0; 2], [0.5, 0.125]);
        draw_emitter(gpu, "size = 0.5; draw.pivot = [0.5, -0.5]")
            .assert_rectangle([-0.25, 0.25], [0.25; 2]);
        draw_emitter(gpu, "size = 0.5; draw.pivot = [0.5, -0.5]; rotation = 90")
            .assert_rectangle([-0.25; 2], [0.25; 2]);
        draw_emitter(gpu, "size = 1; rotation_3d = [0, 60, 0]")
            .assert_rectangle([0.0; 2], [0.25, 0.5]);
        draw_emitter(gpu, "size = 1; spin_3d = [120, 0, 0]")
            .assert_rectangle([0.0; 2], [0.5, 0.25]);
    });
}

#[test]
fn flip_mirrors_texture() {
    for_each_backend(|gpu| {
        let draw_flipped =
            |keys| draw_emitter(gpu, &format!("draw.texture = 'quadrants.png'; {keys}"));
        draw_flipped("draw.flip_x = 1").assert_quadrants([GREEN, RED, WHITE, BLUE]);
        draw_flipped("draw.flip_y = 1").assert_quadrants([BLUE, WHITE, RED, GREEN]);
        // The opposite edge of the texture does not bleed in.
        draw_flipped("draw.tiling = [-1, 1]; size = 2.03")
            .assert_pixel([0.99, 0.5], RED)
            .assert_pixel([-0.99, 0.5], GREEN);
    });
}

#[test]
fn facing_modes_orient_sprite() {
    let above = Vec3::new(0.0, 1.0, 1.0);
    let oblique = Vec3::new(1.0, 0.0, 1.0);
    let foreshortened = 0.5 * FRAC_1_SQRT_2;
    for_each_backend(|gpu| {
        for (keys, from, expected) in [
            ("draw.facing = 'camera'", above, [0.5; 2]),
            ("draw.facing = 'eye'", oblique, [0.5; 2]),
            ("draw.facing = 'vertical'", oblique, [0.5; 2]),
            ("draw.facing = 'vertical'", above, [0.5, foreshortened]),
            ("draw.facing = 'horizontal'", Vec3::Y, [0.5; 2]),
            ("draw.facing = 'horizontal'", above, [0.5, foreshortened]),
            ("draw.facing = 'free'", oblique, [foreshortened, 0.5]),
            ("draw.facing = 'free'; orientation = [0, 45, 0]", oblique, [0.5; 2]),
            ("draw.facing = 'axis'; orientation = [0, 0, 90]", above, [0.5; 2]),
            ("draw.facing = 'axis'; orientation = [0, 0, 90]", oblique, [foreshortened, 0.5]),
        ] {
            println!("{keys}");
            create_host_viewing_from(from)
                .draw_image(gpu, &create_scene(&[&format!("size = 1; {keys}")]))
                .assert_rectangle([0.0; 2], expected);
        }
        draw_emitter(
            gpu,
            &format!("{MOVING_RIGHT}; size = 0.25; draw.facing = 'velocity'; draw.stretch = 0.75"),
        )
        .assert_rectangle([0.0; 2], [0.5, 0.125]);
        // At the edge of a wide view, a sprite that faces the eye is wider by a factor of 1 / cos.
        let wide_angle_host =
            create_host_with_projection(directx::perspective_infinite(PI / 2.0, 1.0, 0.1));
        let measure_width = |facing| {
            let image = wide_angle_host.draw_image(
                gpu,
                &create_scene(&[&format!("offset = [3.5, 0, 0]; draw.facing = '{facing}'")]),
            );
            image
                .iter_covered_positions()
                .filter(|position| (0.0..0.03).contains(&position.y))
                .count()
        };
        assert_eq!([measure_width("camera"), measure_width("eye")], [13, 16]);
    });
}

#[test]
fn screen_size_clamps_sprite_and_preserves_energy() {
    for_each_backend(|gpu| {
        draw_emitter(gpu, "size = 9; draw.screen_size = [0, 0.25]")
            .assert_rectangle([0.0; 2], [0.25; 2]);
        let enlarged = draw_emitter(gpu, "size = 0.25; draw.screen_size = [0.25, 0]");
        enlarged.assert_pixel([0.0; 2], [0.25; 3]).assert_rectangle([0.0; 2], [0.25; 2]);
    });
}

#[test]
fn built_in_mesh_silhouettes() {
    let create_mesh_scene = |name, extra_keys| {
        create_scene(&[&format!(
            "size = 1; draw.type = 'mesh'; draw.file = 'builtin:{name}'{extra_keys}"
        )])
    };
    for_each_backend(|gpu| {
        for (name, from, area) in [
            ("quad", Vec3::Z, 1.0),
            ("cube", Vec3::X, 1.0),
            ("sphere", Vec3::ONE, PI / 4.0),
            ("cylinder", Vec3::Z, 1.0),
            ("cone", Vec3::Z, 0.5),
            ("disc", Vec3::Y, PI / 4.0),
        ] {
            println!("{name}");
            create_host_viewing_from(from)
                .draw_image(gpu, &create_mesh_scene(name, ""))
                .assert_coverage([0.0; 2], [0.5; 2], area);
        }
        create_host_viewing_from(Vec3::Y)
            .draw_image(gpu, &create_mesh_scene("ring", ""))
            .assert_pixel([0.0; 2], BLACK)
            .assert_pixel([0.45, 0.0], WHITE)
            .assert_pixel([0.55, 0.0], BLACK);
        Host::default()
            .draw_image(
                gpu,
                &create_mesh_scene("cube", "; rotation_3d = [0, 45, 0]; size_3d = [1, 0.5, 1]"),
            )
            .assert_rectangle([0.0; 2], [FRAC_1_SQRT_2, 0.25]);
        let get_center_value = |extra_keys| {
            Host::default()
                .draw_image(gpu, &create_mesh_scene("cube", extra_keys))
                .get_pixel([0.0; 2])
                .x
        };
        assert_eq!(get_center_value("; color = [1, 1, 1, 0.5]"), 0.75);
        assert_eq!(get_center_value("; color = [1, 1, 1, 0.5]; draw.two_sided = false"), 0.5);
        // The cone's tip points along the velocity.
        let arrow = draw_emitter(
            gpu,
            &format!(
                "{MOVING_RIGHT}; size = 1; draw.type = 'mesh'; draw.file = 'builtin:cone'; draw.facing = 'velocity'"
            ),
        );
        arrow.assert_pixel([-0.4, 0.3], WHITE).assert_pixel([0.4, 0.3], BLACK);
    });
}

#[test]
fn ribbon_width_color_and_texture_modes() {
    // The ribbon is 1 m long, with its head at the emitter on the left.
    let ribbon = "rate = 200; speed = 2; shape = { type = 'cone', angle = 0 }; orientation = [0, 0, -90]; offset = [-0.5, 0, 0]; size = 0.5; draw.type = 'ribbon'";
    for_each_backend(|gpu| {
        let draw_with = |keys| draw_emitter(gpu, &format!("{ribbon}; {keys}"));
        draw_with("").assert_rectangle([0.0; 2], [0.5, 0.25]);
        create_host_viewing_from(Vec3::Y)
            .draw_image(gpu, &create_scene(&[ribbon]))
            .assert_rectangle([0.0; 2], [0.5, 0.25]);
        draw_with("draw.width_along = { curve = [[0, 2], [1, 0]] }")
            .assert_pixel([-0.4, 0.3], WHITE)
            .assert_coverage([0.0; 2], [0.48; 2], 0.5);
        draw_with("draw.color_along = { gradient = [[0, [1, 0, 0]], [1, [0, 0, 1]]] }")
            .assert_pixel_near([0.25, 0.0], [0.25, 0.0, 0.75], 0.03);
        assert_eq!(draw_with("draw.across = 'horizontal'").count_covered_pixels(), 0);
        let sample_top_row = |keys| {
            let image =
                draw_emitter(gpu, &format!("{ribbon}; draw.texture = 'quadrants.png'; {keys}"));
            [-0.375, -0.125, 0.125, 0.375].map(|x| image.get_pixel([x, 0.125]).round().to_array())
        };
        assert_eq!(sample_top_row(""), [RED, RED, GREEN, GREEN]);
        assert_eq!(
            sample_top_row("draw.wrap = 'tile'; draw.tiling = [2, 1]"),
            [RED, GREEN, RED, GREEN]
        );
        assert_eq!(sample_top_row("draw.wrap = 'life'; lifetime = 1.2"), [RED; 4]);
    });
}

#[test]
fn sub_emitter_draws_ribbon_per_particle() {
    let fx = create_scene(&[
        "name = 'heads'; bursts = [{ count = 2 }]; shape = { type = 'grid', count = [2, 1, 1], spacing = [1, 0, 0], order = 'sequence' }; module = [{ type = 'velocity', linear = [0, 1.5, 0] }]; draw.type = 'none'",
        "parent = { emitter = 'heads', on = 'life' }; rate = 30; size = 0.25; draw.type = 'ribbon'",
    ]);
    for_each_backend(|gpu| {
        let image = Host::default().draw_image(gpu, &fx);
        image.assert_pixel([0.0, 0.4], BLACK).assert_coverage([0.0, 0.39], [0.625, 0.36], 0.36);
    });
}

#[test]
fn sword_trail_is_circular_at_low_frame_rate() {
    let mut fx = load_effect(
        create_files(),
        &[
            "looping = true; rate = 240; lifetime = 9; size = 1; offset = [0, 0.5, 0]; draw.type = 'ribbon'; draw.across = 'emitter'",
        ],
    );
    let get_blade_pose = |half_turns: f32| {
        let rotation = Quat::from_rotation_z(half_turns * PI);
        Pose { position: rotation * Vec3::Y * 0.4, rotation, scale: Vec3::new(1.0, 0.5, 1.0) }
    };
    let handle = fx.play("a").at(get_blade_pose(0.0)).start();
    fx.update(0.0, &[]);
    for frame in 1..=5 {
        fx.move_to(handle, get_blade_pose(frame as f32 / 5.0));
        fx.update(0.1, &[]);
    }
    for_each_backend(|gpu| {
        let image = Host::default().draw_image(gpu, &fx);
        image.assert_coverage([-0.45, 0.0], [0.45, 0.9], PI / 2.0 * (0.81 - 0.16));
        assert!(
            image
                .iter_covered_positions()
                .all(|position| (0.37..0.915).contains(&position.length()))
        );
    });
}

#[test]
fn beam_reaches_target_and_noise_keeps_endpoints_fixed() {
    let beam =
        "offset = [-0.75, 0, 0]; size = 0.125; draw.type = 'beam'; draw.target = [1.5, 0, 0]";
    for_each_backend(|gpu| {
        draw_emitter(gpu, beam).assert_rectangle([0.0; 2], [0.75, 0.0625]);
        for jagged in [true, false] {
            let noisy =
                draw_emitter(gpu, &format!("{beam}; draw.noise = 0.4; draw.jagged = {jagged}"));
            noisy.assert_pixel([-0.73, 0.0], WHITE).assert_pixel([0.73, 0.0], WHITE);
            assert!(noisy.iter_covered_positions().any(|position| position.y.abs() > 0.15));
        }
        let mut fx =
            load_effect(create_files(), &["space = 'local'; size = 0.125; draw.type = 'beam'"]);
        fx.play("a").at([0.5, -0.75, 0.0]).to_point([0.5, 0.25, 0.0]).start();
        fx.update(0.1, &[]);
        Host::default().draw_image(gpu, &fx).assert_rectangle([0.5, -0.25], [0.0625, 0.5]);
    });
}

#[test]
fn decal_projects_onto_scene_within_its_depth() {
    let create_decal_scene = |height| {
        create_scene(&[&format!(
            "size = 1; offset = [0, {height}, 0]; draw.type = 'decal'; draw.depth = 12"
        )])
    };
    for_each_backend(|gpu| {
        let floor_host = Host { scene_depth: Some(0.5), ..create_host_viewing_from(Vec3::Y) };
        // The camera is inside the first box, and outside the second.
        for height in [1.0, -2.0] {
            floor_host
                .draw_image(gpu, &create_decal_scene(height))
                .assert_pixel([0.0; 2], WHITE)
                .assert_rectangle([0.0; 2], [0.5; 2]);
        }
        assert_eq!(floor_host.draw_image(gpu, &create_decal_scene(-6.5)).count_covered_pixels(), 0);
        let wall_host = Host { scene_depth: Some(0.5), ..Host::default() };
        assert_eq!(wall_host.draw_image(gpu, &create_decal_scene(0.0)).count_covered_pixels(), 0);
    });
}

#[test]
fn decal_does_not_cover_solid_particles() {
    let rock = "size = 0.5; offset = [0, 1, 0]; color = [1, 0, 0]; draw.type = 'mesh'; draw.blend = 'opaque'";
    let floor_host = Host { scene_depth: Some(0.5), ..create_host_viewing_from(Vec3::Y) };
    for blend in ["alpha", "cutout"] {
        let fx = create_scene(&[rock, &format!("draw.type = 'decal'; draw.blend = '{blend}'")]);
        for_each_backend(|gpu| {
            floor_host
                .draw_image(gpu, &fx)
                .assert_pixel([0.0; 2], [1.0, 0.0, 0.0])
                .assert_pixel([0.5; 2], WHITE);
        });
    }
}

#[test]
fn pixel_camera_uses_pixel_units() {
    let host = Host { camera: Camera::pixels([IMAGE_SIZE as f32; 2]), ..Host::default() };
    let fx = create_scene(&["size = 8; offset = [48, 16, 0]"]);
    for_each_backend(|gpu| host.draw_image(gpu, &fx).assert_rectangle([0.5, -0.5], [0.125; 2]));
}
