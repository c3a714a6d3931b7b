//! Crosses, tubes, and textures that are fixed in the world.

use embra_wgpu::Lighting;
use glam::Vec3;

use crate::host::{Host, create_host_viewing_from, for_each_backend};
use crate::scenes::create_scene;

/// A strip along X through the whole image, 1 m wide.
const RIBBON: &str =
    "rate = 20; lifetime = 9; size = 1; offset = ['time * 8 - 2', 0, 0]; draw.type = 'ribbon'";
const BEAM: &str = "size = 1; offset = [-2, 0, 0]; draw.type = 'beam'; draw.target = [4, 0, 0]";

#[test]
fn tube_is_round_and_blends_one_wall() {
    for strip in [RIBBON, BEAM] {
        let keys = "color = [1, 1, 1, 0.5]; draw.profile = 'tube'; draw.sides = 24";
        let fx = create_scene(&[&format!("{strip}; {keys}")]);
        for_each_backend(|gpu| {
            for eye in [Vec3::Z, Vec3::NEG_Z, Vec3::new(0.0, 1.0, 1.0)] {
                let image = create_host_viewing_from(eye).draw_image(gpu, &fx);
                image.assert_rectangle([0.0; 2], [1.0, 0.5]);
                assert!(image.pixels.iter().all(|color| color.x == 0.0 || color.x == 0.5));
            }
        });
    }
}

#[test]
fn cross_has_two_fixed_bands() {
    for strip in [RIBBON, BEAM] {
        let fx =
            create_scene(&[&format!("{strip}; color = [1, 1, 1, 0.5]; draw.profile = 'cross'")]);
        for_each_backend(|gpu| {
            for eye in [Vec3::Z, Vec3::Y] {
                let image = create_host_viewing_from(eye).draw_image(gpu, &fx);
                image.assert_pixel([0.1, 0.2], [0.5; 3]).assert_rectangle([0.0; 2], [1.0, 0.5]);
            }
            let image = create_host_viewing_from(Vec3::new(0.0, 1.0, 1.0)).draw_image(gpu, &fx);
            image.assert_pixel([0.1, 0.2], [0.75; 3]).assert_rectangle([0.0; 2], [1.0, 0.354]);
        });
    }
}

#[test]
fn lit_tube_shades_as_a_cylinder_mesh() {
    let cylinder =
        "size = 1; rotation = 90; draw.type = 'mesh'; offset = [2, 0, 0]; draw.two_sided = false";
    for (tube_keys, mesh_keys) in [
        ("", ""),
        ("draw.width_along = { curve = [[0, 0], [1, 2]] }", "bottom_radius = 0, top_radius = 1,"),
    ] {
        let mesh = format!(
            "{cylinder}; draw.procedural = {{ type = 'cylinder', {mesh_keys} height = 4 }}"
        );
        let beam = "size = 1; offset = [2, 0, 0]; draw.type = 'beam'; draw.target = [-4, 0, 0]";
        let tube = format!("{beam}; draw.profile = 'tube'; draw.sides = 32; {tube_keys}");
        // Only the rim depends on the normal alone, and only the light on which wall is drawn.
        for material in ["draw.rim = 1; draw.rim_power = 1", "draw.lit = 1"] {
            let scenes = [&mesh, &tube].map(|keys| create_scene(&[&format!("{keys}; {material}")]));
            for_each_backend(|gpu| {
                let to_sun = Vec3::new(0.6, 0.8, 0.0);
                let lighting =
                    Lighting { to_sun, sun: Vec3::ONE, ambient: Vec3::ZERO, ..Lighting::default() };
                let host = Host { lighting, ..Host::default() };
                let [expected, actual] = scenes.each_ref().map(|fx| host.draw_image(gpu, fx));
                for y in [-0.36, -0.2, 0.02, 0.2, 0.36] {
                    actual.assert_pixel_near([0.02, y], expected.get_pixel([0.02, y]).into(), 0.03);
                }
                assert!(actual.get_pixel([0.02, 0.36]).x > actual.get_pixel([0.02, 0.02]).x + 0.15);
            });
        }
    }
}

#[test]
fn world_texture_stays_while_the_ribbon_moves() {
    let keys = "duration = 9; rate = 13; lifetime = 0.45; size = 1; offset = ['time * 4 - 1.5', 0, 0]; \
        draw.type = 'ribbon'; draw.texture = 'u_gradient.png'";
    for (wrap, is_fixed) in [("world", true), ("tile", false)] {
        for_each_backend(|gpu| {
            let mut fx = create_scene(&[&format!("{keys}; draw.wrap = '{wrap}'")]);
            let before = Host::default().draw_image(gpu, &fx);
            fx.update(0.11, &[]);
            let after = Host::default().draw_image(gpu, &fx);
            // The gradient repeats after 1 m.
            let get_brightness = |x| after.get_pixel([x, 0.0]).x;
            assert!((get_brightness(-0.6) - get_brightness(0.4)).abs() < 0.005);
            assert!((get_brightness(-0.6) - get_brightness(-0.1)).abs() > 0.1);
            for x in [-0.7, -0.1, 0.4] {
                let change = after.get_pixel([x, 0.0]).x - before.get_pixel([x, 0.0]).x;
                assert_eq!(change.abs() < 0.005, is_fixed, "{wrap}: {change} at {x}");
            }
        });
    }
}
