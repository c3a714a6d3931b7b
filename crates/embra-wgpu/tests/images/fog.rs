//! Distance fog under each blend mode.

use embra_wgpu::{Fog, FogFalloff, Gpu, Target};
use glam::Vec3;

use crate::host::{Host, for_each_backend};
use crate::scenes::create_scene;

/// Returns a host that clears to 0.5, and whose blue fog has `falloff`. The origin is 5 m from the camera.
fn create_host(falloff: FogFalloff) -> Host {
    let host = Host::default();
    let target = Target { has_fog: true, ..host.target };
    Host { target, fog: Fog { color: Vec3::Z, falloff, ..Fog::default() }, clear_gray: 0.5, ..host }
}

#[track_caller]
fn assert_center(gpu: &Gpu, host: &Host, keys: &str, expected: [f32; 3]) {
    println!("{keys}");
    host.draw_image(gpu, &create_scene(&[keys])).assert_pixel([0.0; 2], expected);
}

#[test]
fn fog_suits_each_blend_mode() {
    // A quarter of the light gets through.
    let host = create_host(FogFalloff::Linear { start: 2.0, end: 6.0 });
    for_each_backend(|gpu| {
        for (keys, expected) in [
            ("color = [1, 0, 0]; draw.blend = 'opaque'", [0.25, 0.0, 0.75]),
            ("color = [1, 0, 0]; draw.blend = 'cutout'", [0.25, 0.0, 0.75]),
            ("color = [1, 0, 0, 0.5]; draw.blend = 'alpha'", [0.375, 0.25, 0.625]),
            ("color = [1, 0, 0, 0.5]; draw.blend = 'premultiplied'", [0.5, 0.25, 0.625]),
            ("color = [1, 0, 0]; draw.blend = 'additive'", [0.75, 0.5, 0.5]),
            ("color = [1, 0, 0]; draw.blend = 'multiply'", [0.5, 0.375, 0.375]),
        ] {
            assert_center(gpu, &host, keys, expected);
        }
    });
}

#[test]
fn fog_follows_its_falloff() {
    let [once, squared] = [0.5_f32, 0.25].map(|depth| (-depth).exp());
    let atmospheric =
        FogFalloff::Atmospheric { extinction: Vec3::X * 0.1, inscattering: Vec3::Z * 0.05 };
    for_each_backend(|gpu| {
        for (falloff, expected) in [
            (Fog::default().falloff, [1.0, 0.0, 0.0]),
            (FogFalloff::Linear { start: 6.0, end: 6.0 }, [1.0, 0.0, 0.0]),
            (FogFalloff::Linear { start: 4.0, end: 4.0 }, [0.0, 0.0, 1.0]),
            (FogFalloff::Exponential { density: 0.1 }, [once, 0.0, 1.0 - once]),
            (FogFalloff::ExponentialSquared { density: 0.1 }, [squared, 0.0, 1.0 - squared]),
            (atmospheric, [once, 0.0, 1.0 - squared]),
        ] {
            assert_center(gpu, &create_host(falloff), "color = [1, 0, 0]", expected);
        }
    });
}

#[test]
fn distortion_does_not_fog_the_scene_again() {
    let mut host = create_host(FogFalloff::Linear { start: 2.0, end: 6.0 });
    host.background_scene = Some(create_scene(&["color = [0.8, 0.4, 0]"]));
    for_each_backend(|gpu| {
        assert_center(gpu, &host, "draw.distortion = 0.001", [0.8, 0.4, 0.0]);
        // Only the tint fades.
        assert_center(gpu, &host, "color = [0, 1, 1]; draw.distortion = 0.001", [0.6, 0.4, 0.0]);
    });
}
