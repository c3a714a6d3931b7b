//! Meshes that cast shadows into a host's shadow map, and receive them from it.

use embra_wgpu::{Camera, Lighting, Target};
use glam::Vec3;
use glam::camera::rh::proj::directx;

use crate::host::{Host, create_orthographic_camera, for_each_backend};
use crate::rendered_image::{BLACK, RenderedImage, WHITE};
use crate::scenes::create_scene;

const CUBE: &str = "draw.type = 'mesh'; draw.file = 'builtin:cube'";

/// Passes to `check` the image of a white wall under a sun at 45°, in which a caster with `keys` and an
/// offset of `[d, 0, d]` shadows the center.
fn draw_shadow(keys: &str, check: impl Fn(&RenderedImage)) {
    let to_sun = Vec3::new(1.0, 0.0, 1.0);
    let wall = format!(
        "{CUBE}; offset = [0, 0, -1]; draw.blend = 'opaque'; draw.lit = 1; draw.two_sided = false"
    );
    let fx = create_scene(&[&wall, &format!("{CUBE}; size = 0.5; {keys}")]);
    // The wall's diffuse factor is (cos 45° + 0.15) / 1.15.
    let sun = Vec3::splat(1.0 / 0.7453);
    let host = Host {
        target: Target { receives_shadows: true, ..Host::default().target },
        lighting: Lighting { to_sun, sun, ambient: Vec3::ZERO, lights: Vec::new() },
        sun_camera: Some(Camera {
            projection: directx::orthographic(-1.2, 1.2, -1.2, 1.2, 0.0, 10.0),
            ..create_orthographic_camera(to_sun)
        }),
        ..Host::default()
    };
    println!("{keys}");
    for_each_backend(|gpu| check(&host.draw_image(gpu, &fx)));
}

#[test]
fn solid_mesh_outside_the_view_casts_a_shadow() {
    // The last one is behind the near plane of the sun's camera.
    for keys in
        ["offset = [2, 0, 2]; draw.blend = 'opaque'", "offset = [20, 0, 20]; draw.blend = 'cutout'"]
    {
        draw_shadow(keys, |image| {
            for position in [[0.0, 0.0], [0.35, 0.15], [-0.35, -0.15]] {
                image.assert_pixel(position, BLACK);
            }
            for position in [[0.7, 0.0], [-0.7, 0.0], [0.0, 0.4], [0.0, -0.4]] {
                image.assert_pixel(position, WHITE);
            }
        });
    }
}

#[test]
fn blended_or_discarded_mesh_casts_no_shadow() {
    for keys in [
        "draw.blend = 'alpha'",
        "draw.blend = 'cutout'; color = [1, 1, 1, 0.1]",
        "draw.blend = 'cutout'; draw.dissolve = 1",
    ] {
        draw_shadow(&format!("offset = [2, 0, 2]; {keys}"), |image| {
            _ = image.assert_pixel([0.0; 2], WHITE)
        });
    }
}

#[test]
fn shadow_follows_vertex_displacement() {
    // Each face of the cube moves 0.25 m outwards, which leaves a gap around the center.
    let keys = "offset = [2, 0, 2]; draw.blend = 'opaque'; draw.displacement = 0.5; draw.displacement_map.texture = 'white.png'";
    draw_shadow(keys, |image| {
        _ = image.assert_pixel([0.0; 2], WHITE).assert_pixel([0.65, 0.0], BLACK)
    });
}
