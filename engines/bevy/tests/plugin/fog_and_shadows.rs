//! Fog and shadows, compared with those of Bevy's meshes.

use bevy::camera::visibility::RenderLayers;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::pbr::{DistanceFog, FogFalloff};

use crate::*;

const CUBE: &str = "draw.type = 'mesh'; draw.file = 'builtin:cube'";

#[test]
fn particle_has_the_fog_of_a_mesh() {
    let mut game = TestApp::new(&[]);
    let camera = game.spawn_camera(Camera3d::default());
    // The sun is behind the scene, so that the fog glows.
    let sun = DirectionalLight { illuminance: 400.0, ..default() };
    game.spawn((sun, Transform::default().looking_to(Vec3::new(0.0, 0.3, 1.0), Vec3::Y)));
    game.spawn_wall(create_unlit_material(LinearRgba::RED), [-0.5, 0.0, 0.0], Vec2::new(0.5, 2.0));
    game.spawn_player("", [0.5, 0.5, 0.0]);
    game.spawn_player(
        &format!("{CUBE}; draw.blend = 'opaque'; backend = 'gpu'"),
        [0.5, -0.5, -0.25],
    );
    for falloff in [
        FogFalloff::Linear { start: 2.0, end: 7.0 },
        FogFalloff::Exponential { density: 0.2 },
        FogFalloff::ExponentialSquared { density: 0.15 },
        FogFalloff::Atmospheric {
            extinction: Vec3::new(0.2, 0.1, 0.1),
            inscattering: Vec3::new(0.1, 0.3, 0.2),
        },
    ] {
        game.get_entity_mut(camera).insert(DistanceFog {
            color: Color::linear_rgba(0.0, 0.1, 0.8, 0.9),
            directional_light_color: Color::linear_rgba(0.0, 1.0, 0.0, 0.8),
            directional_light_exponent: 4.0,
            falloff,
        });
        let frame = game.capture_settled_frame();
        for y in [0.5, -0.5] {
            let expected = frame.get_pixel([-0.5, y]);
            assert!(expected.x < 0.7 && expected.y > 0.12 && expected.z > 0.25, "{expected}");
            frame.assert_pixel([0.5, y], expected.into());
        }
    }
    game.get_entity_mut(camera).remove::<DistanceFog>();
    game.capture_settled_frame().assert_pixel([0.5, 0.5], RED);
}

/// Returns an app with a camera, no ambient light and a white wall at Z = 0.
fn create_wall_scene() -> TestApp {
    let mut game = TestApp::new(&[]);
    game.spawn_camera((Camera3d::default(), AmbientLight { brightness: 0.0, ..default() }));
    let material = StandardMaterial { reflectance: 0.0, ..Color::WHITE.into() };
    game.spawn_wall(material, [0.0; 3], Vec2::splat(2.0));
    game
}

/// Returns a sun that shines towards -X and -Z, at 45°.
fn create_sun() -> impl Bundle {
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 2,
        first_cascade_far_bound: 3.0,
        maximum_distance: 10.0,
        ..default()
    };
    let light = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    (light, cascades.build(), Transform::from_xyz(1.0, 0.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y))
}

impl CapturedFrame {
    #[track_caller]
    fn assert_lit(&self, position: [f32; 2]) -> &Self {
        assert!(self.get_pixel(position).x > 0.3, "{} at {position:?}", self.get_pixel(position));
        self
    }
}

#[test]
fn mesh_particle_outside_the_view_casts_shadows_from_every_light() {
    let mut game = create_wall_scene();
    let keys = format!("{CUBE}; size = 0.4; draw.blend = 'opaque'");
    let players = [("cpu", 0.3), ("gpu", -0.3)].map(|(backend, y)| {
        game.spawn_player(&format!("{keys}; backend = '{backend}'"), [4.0, y, 4.0])
    });
    let transform = Transform::from_xyz(12.0, 0.0, 12.0).looking_at(Vec3::ZERO, Vec3::Y);
    let intensity = 16e6;
    let range = 60.0;
    let lights = [
        game.spawn(create_sun()),
        game.spawn((
            PointLight { intensity, range, shadow_maps_enabled: true, ..default() },
            transform,
        )),
        game.spawn((
            SpotLight { intensity, range, shadow_maps_enabled: true, ..default() },
            transform,
        )),
    ];
    for light in lights {
        for other in lights {
            game.get_entity_mut(other).insert(if other == light {
                Visibility::Visible
            } else {
                Visibility::Hidden
            });
        }
        game.capture_settled_frame()
            .assert_pixel([0.0, 0.4], BLACK)
            .assert_pixel([0.0, -0.4], BLACK)
            .assert_lit([0.0, 0.95])
            .assert_lit([0.9, 0.4]);

        // The light is not on this layer.
        game.get_entity_mut(players[0]).insert(RenderLayers::layer(1));
        game.capture_settled_frame().assert_lit([0.0, 0.4]).assert_pixel([0.0, -0.4], BLACK);
        game.get_entity_mut(players[0]).remove::<RenderLayers>();
    }
}

#[test]
fn sun_shadow_has_distant_casters_but_no_blended_or_dissolved_ones() {
    let mut game = create_wall_scene();
    game.spawn(create_sun());
    // These are nearer to the sun than the near plane of any cascade.
    for (keys, y) in [
        ("draw.blend = 'cutout'", 0.7),
        ("draw.blend = 'alpha'", 0.0),
        ("draw.blend = 'cutout'; draw.dissolve = 1", -0.7),
    ] {
        game.spawn_player(&format!("{CUBE}; {keys}"), [50.0, y, 50.0]);
    }
    game.capture_settled_frame()
        .assert_pixel([0.0, 0.7], BLACK)
        .assert_lit([0.0, 0.0])
        .assert_lit([0.0, -0.7]);
}

#[test]
fn mesh_particle_receives_the_sun_shadow() {
    let mut game = TestApp::new(&[]);
    game.spawn_camera((Camera3d::default(), AmbientLight { brightness: 0.0, ..default() }));
    // The cascades of this dimmer light can precede those of the sun.
    game.spawn(DirectionalLight { illuminance: 1.0, shadow_maps_enabled: true, ..default() });
    let sun = game.spawn(create_sun());
    game.spawn_player(
        &format!("{CUBE}; size = 2; draw.blend = 'opaque'; draw.lit = 1"),
        [0.0, 0.0, -1.0],
    );
    game.spawn_wall(StandardMaterial::default(), [3.0, 0.5, 3.0], Vec2::splat(0.5));
    game.spawn_player(&format!("{CUBE}; size = 0.4; draw.blend = 'opaque'"), [3.0, -0.5, 3.0]);
    let frame = game.capture_settled_frame();
    frame.assert_pixel([0.0, 0.5], BLACK).assert_pixel([0.0, -0.5], BLACK);

    game.get_entity_mut(sun).get_mut::<DirectionalLight>().unwrap().shadow_maps_enabled = false;
    let unshadowed = game.capture_settled_frame();
    unshadowed.assert_lit([0.0, 0.5]);
    // The particle does not shadow itself.
    for x in [-0.9, -0.5, 0.0, 0.4, 0.8] {
        frame.assert_pixel([x, 0.0], unshadowed.get_pixel([x, 0.0]).into());
    }
}

#[test]
fn mesh_list_on_the_gpu_casts_shadows() {
    let mut game = create_wall_scene();
    game.spawn(create_sun());
    let meshes =
        "draw.meshes = [{ file = 'builtin:cube', weight = 1e-6 }, { file = 'builtin:sphere' }]";
    let keys =
        format!("draw.type = 'mesh'; {meshes}; size = 1; draw.blend = 'opaque'; backend = 'gpu'");
    game.spawn_player(&keys, [4.0, 0.0, 4.0]);
    // The cube's shadow would cover the second point too.
    game.capture_settled_frame().assert_pixel([0.0; 2], BLACK).assert_lit([0.7, 0.42]);
}
