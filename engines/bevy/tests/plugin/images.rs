//! Particles rendered together with Bevy's meshes, sprites and lights.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Hdr, Viewport};
use bevy::post_process::bloom::Bloom;

use crate::*;

#[test]
fn mesh_occludes_cpu_and_gpu_particles_on_every_target() {
    let mut game = TestApp::new(&[]);
    let camera = game.spawn_camera(Camera3d::default());
    game.spawn_wall(create_unlit_material(LinearRgba::BLUE), [-1.0, 0.0, 1.0], Vec2::splat(2.0));
    game.spawn_player("backend = 'cpu'", [0.0, 0.5, 0.0]);
    game.spawn_player("backend = 'gpu'", [0.0, -0.5, 0.0]);
    for (msaa, is_hdr) in [(Msaa::Sample4, false), (Msaa::Off, false), (Msaa::Sample4, true)] {
        game.get_entity_mut(camera).insert(msaa);
        if is_hdr {
            game.get_entity_mut(camera).insert(Hdr);
        }
        let frame = game.capture_settled_frame();
        for y in [0.5, -0.5] {
            frame
                .assert_pixel([-0.1, y], BLUE)
                .assert_pixel([0.1, y], RED)
                .assert_pixel([0.5, y], BLACK);
        }
    }
    assert_eq!(game.get_embra().pool_stats().filter(|pool| pool.emitter.is_on_gpu).count(), 1);
}

#[test]
fn one_pool_sorts_on_both_sides_of_transparent_mesh() {
    let mut game = TestApp::new(&[]);
    game.spawn_camera(Camera3d::default());
    game.spawn_wall(
        create_unlit_material(LinearRgba::BLUE.with_alpha(0.5)),
        [0.0; 3],
        Vec2::splat(2.0),
    );
    let rows = [
        ("draw.blend = 'alpha'", 0.6),
        ("draw.blend = 'additive'", 0.2),
        ("draw.blend = 'additive'; lifetime = 30", -0.2),
        ("backend = 'gpu'", -0.6),
    ];
    for (keys, y) in rows {
        let effect = game.add_effect(keys);
        for side in [-1.0, 1.0] {
            game.spawn((
                EffectPlayer::new(effect.clone()),
                Transform::from_xyz(side * 0.5, y, side),
            ));
        }
    }
    let frame = game.capture_settled_frame();
    for (keys, y) in rows {
        let in_front = if keys.contains("additive") { [1.0, 0.0, 0.5] } else { RED };
        frame.assert_pixel([-0.5, y], [0.5, 0.0, 0.5]).assert_pixel([0.5, y], in_front);
    }
    let stateless_counts: Vec<_> =
        game.get_embra().pool_stats().map(|pool| pool.emitter.stateless_count).collect();
    assert_eq!(
        stateless_counts.iter().sum::<usize>(),
        2,
        "only the short-lived additive row is stateless"
    );
}

#[test]
fn particles_sort_between_2d_sprites_by_z() {
    let mut game = TestApp::new(&[]);
    game.spawn_camera(Camera2d);
    game.spawn(Sprite::from_color(LinearRgba::BLUE, Vec2::splat(2.0)));
    game.spawn((
        Sprite::from_color(LinearRgba::GREEN, Vec2::new(2.0, 1.0)),
        Transform::from_xyz(0.0, 0.5, 2.0),
    ));
    let effect = game.add_effect("size = 0.4");
    for (x, z) in [(-0.75, -1.0), (-0.25, 0.0), (0.25, 1.0), (0.75, 3.0)] {
        game.spawn((EffectPlayer::new(effect.clone()), Transform::from_xyz(x, 0.0, z)));
    }
    let frame = game.capture_settled_frame();
    for (x, below, above) in
        [(-0.75, BLUE, GREEN), (-0.25, RED, GREEN), (0.25, RED, GREEN), (0.75, RED, RED)]
    {
        frame.assert_pixel([x, -0.1], below).assert_pixel([x, 0.1], above);
    }
}

#[test]
fn soft_particles_fade_without_depth_prepass() {
    let mut game = TestApp::new(&[]);
    let camera = game.spawn_camera(Camera3d::default());
    game.spawn_wall(create_unlit_material(LinearRgba::BLACK), [-1.0, 0.0, -0.5], Vec2::splat(2.0));
    game.spawn_player("draw.soft = 1", [0.0; 3]);
    for msaa in [Msaa::Sample4, Msaa::Off] {
        game.get_entity_mut(camera).insert(msaa);
        game.capture_settled_frame()
            .assert_pixel([-0.1, 0.0], [0.5, 0.0, 0.0])
            .assert_pixel([0.1, 0.0], RED);
    }
}

#[test]
fn half_resolution_particles_end_exactly_at_a_mesh() {
    const PIXEL_SIZE: f32 = 2.0 / IMAGE_SIZE as f32;
    let mut game = TestApp::new(&[]);
    let camera = game.spawn_camera((Camera3d::default(), bevy_embra::HalfResolutionParticles));
    // The wall's edge divides a half-resolution texel.
    let wall_position = [PIXEL_SIZE - 1.0, 0.0, 1.0];
    game.spawn_wall(create_unlit_material(LinearRgba::BLUE), wall_position, Vec2::splat(2.0));
    game.spawn_player("size = 1", [0.0; 3]);
    let outside_sprite = [0.5 + 0.5 * PIXEL_SIZE, 0.0];
    for msaa in [Msaa::Sample4, Msaa::Off] {
        game.get_entity_mut(camera).insert(msaa);
        game.capture_settled_frame()
            .assert_pixel([0.5 * PIXEL_SIZE, 0.0], BLUE)
            .assert_pixel([1.5 * PIXEL_SIZE, 0.0], RED)
            .assert_pixel(outside_sprite, [0.25, 0.0, 0.0]);
    }
    game.get_entity_mut(camera).remove::<bevy_embra::HalfResolutionParticles>();
    game.capture_settled_frame().assert_pixel([0.25, 0.0], RED).assert_pixel(outside_sprite, BLACK);
}

#[test]
fn distortion_samples_scene_color() {
    let mut game = TestApp::new(&[]);
    game.spawn_camera(Camera3d::default());
    game.spawn_wall(create_unlit_material(LinearRgba::WHITE), [-1.0, 0.0, -1.0], Vec2::splat(2.0));
    game.spawn_player("size = 1.6; color = '#0f0'; draw.distortion = 0.001", [0.0; 3]);
    game.capture_settled_frame().assert_pixel([-0.5, 0.0], GREEN).assert_pixel([0.5, 0.0], BLACK);
}

#[test]
fn particles_bloom_and_light_meshes() {
    let mut game = TestApp::new(&[]);
    let camera = game.spawn_camera(Camera3d::default());
    let glow = game.spawn_player("size = 0.2; draw.intensity = 200", [0.0; 3]);
    game.capture_settled_frame().assert_pixel([0.25, 0.0], BLACK);
    game.get_entity_mut(camera).insert(Bloom::NATURAL);
    assert!(game.capture_settled_frame().get_pixel([0.25, 0.0]).x > 0.1);

    game.get_entity_mut(camera)
        .remove::<Bloom>()
        .insert(AmbientLight { brightness: 0.0, ..default() });
    game.get_entity_mut(glow).insert(Visibility::Hidden);
    game.spawn_wall(
        StandardMaterial { reflectance: 0.0, ..Color::WHITE.into() },
        [0.0, 0.0, -1.0],
        Vec2::splat(2.0),
    );
    let lamp = game.spawn_player(
        "size = 0.001; color = '#0f0'; light = { intensity = 0.5, range = 20 }",
        [0.0; 3],
    );
    let lit = game.capture_settled_frame().get_pixel([0.05, 0.05]);
    assert!((0.35..0.6).contains(&lit.y) && lit.x < 0.02, "{lit}");
    game.get_entity_mut(lamp).insert(Visibility::Hidden);
    game.capture_settled_frame().assert_pixel([0.05, 0.05], BLACK);
}

#[test]
fn each_camera_draws_only_its_render_layers() {
    let mut game = TestApp::new(&[]);
    for layer in 0..2 {
        let viewport = Viewport {
            physical_position: UVec2::new(layer * IMAGE_SIZE / 2, 0),
            physical_size: UVec2::new(IMAGE_SIZE / 2, IMAGE_SIZE),
            ..default()
        };
        let camera = Camera { viewport: Some(viewport), order: layer as isize, ..default() };
        game.spawn_camera((Camera3d::default(), camera, RenderLayers::layer(layer as usize)));
    }
    let effect = game.add_effect("size = 0.4");
    for (y, layers) in [(0.5, &[0][..]), (0.0, &[1]), (-0.5, &[0, 1])] {
        game.spawn((
            EffectPlayer::new(effect.clone()),
            Transform::from_xyz(0.0, y, 0.0),
            RenderLayers::from_layers(layers),
        ));
    }
    let frame = game.capture_settled_frame();
    for (y, left, right) in [(0.5, RED, BLACK), (0.0, BLACK, RED), (-0.5, RED, RED)] {
        frame.assert_pixel([-0.5, y], left).assert_pixel([0.5, y], right);
    }
}

#[test]
fn gpu_simulation_matches_pipelined_render_frame() {
    let mut game = TestApp::new(&[]);
    game.spawn_camera(Camera3d::default());
    game.get_embra().settings.backend = Backend::Gpu;
    let player = game.spawn_player("draw.blend = 'additive'", [0.0; 3]);
    game.run_frames(8);
    for x in [-0.6, 0.6, -0.6] {
        game.get_entity_mut(player).insert(Transform::from_xyz(x, 0.0, 0.0));
        let target = game.target.clone();
        // The player moves in the next frame, which must not affect the captured frame.
        let move_player = move |mut transforms: Query<&mut Transform>,
                                mut frame_count: Local<u32>| {
            *frame_count += 1;
            if *frame_count == 2 {
                transforms.get_mut(player).unwrap().translation.y = 0.7;
            }
        };
        game.app.add_systems(Update, move_player);
        CapturedFrame(headless::capture_frame(&mut game.app, &target))
            .assert_pixel([x, 0.0], RED)
            .assert_pixel([x, 0.7], BLACK);
    }
}

#[cfg(feature = "compiler")]
#[test]
fn compressed_texture_loads_through_the_asset_server() {
    let effect = format_square_effect("color = '#fff'; draw.texture = 'orange.DDS'");
    let texture = include_bytes!("../../../../crates/embra-capi/tests/assets/orange.dds");
    let mut game = TestApp::new(&[("a.fx.toml", effect.as_bytes()), ("orange.DDS", texture)]);
    game.spawn_camera(Camera3d::default());
    let effect: Handle<EffectAsset> = game.get_server().load("a.fx.toml");
    game.wait_for_asset(&effect);
    game.spawn(EffectPlayer::new(effect));
    game.capture_settled_frame().assert_pixel([0.0; 2], [1.0, 0.22, 0.0]);
}

#[cfg(feature = "compiler")]
#[test]
fn asset_loads_after_its_pipelines_with_asynchronous_compilation() {
    let effect = format_square_effect("draw.blend = 'additive'");
    let plugins = headless::create_plugins().disable::<LogPlugin>();
    let plugins = plugins.set(bevy::render::RenderPlugin::default());
    let mut game = TestApp::with_plugins(&[("a.fx.toml", effect.as_bytes())], plugins);
    game.target = headless::finish_app(&mut game.app, UVec2::splat(IMAGE_SIZE), TIMESTEP);
    game.spawn_camera(Camera2d);
    game.run_frames(3);

    let handle: Handle<EffectAsset> = game.get_server().load("a.fx.toml");
    game.wait_for_asset(&handle);
    let effect = game.app.world().resource::<Assets<EffectAsset>>().get(&handle).unwrap().clone();
    assert!(game.get_embra().poll_resources(&effect, &mut embra::LoadBudget::empty(false)));

    // An asset from code is not ready when it is added, so its play waits.
    game.spawn_player("draw.blend = 'alpha'", [0.0; 3]);
    game.run_until(|game| game.get_embra().stats().particles == 1);
    let is_late = |message: &EffectMessage| matches!(message.event, Event::StartedLate { .. });
    assert!(game.get_messages().iter().any(is_late));
}
