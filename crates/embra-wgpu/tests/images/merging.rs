//! Emitters whose materials are equal share draw calls.

use embra_wgpu::{Gpu, Renderer};
use glam::Vec3;

use crate::host::{Host, create_orthographic_camera, for_each_backend};
use crate::scenes::create_scene;

fn count_draw_calls(gpu: &Gpu, emitters: &[&str]) -> usize {
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
    let mut view = renderer.view(Host::default().target);
    view.camera = create_orthographic_camera(Vec3::Z);
    renderer.prepare(&create_scene(emitters), &mut [&mut view]);
    view.get_draw_call_count()
}

#[test]
fn sorted_emitters_merge_and_keep_their_order() {
    // A flipbook and a dissolve give each particle a record in all three streams.
    for keys in [
        "draw.layer = 0",
        "draw.flipbook.columns = 2; draw.dissolve = 'life * 0'; draw.dissolve_softness = 0",
    ] {
        let layers = [(0.5, "[1, 0, 0, 0.5]"), (-0.5, "[0, 1, 0, 1]"), (0.0, "[0, 0, 1, 0.5]")]
            .map(|(z, color)| format!("offset = [0, 0, {z}]; color = {color}; {keys}"));
        let emitters = layers.each_ref().map(String::as_str);
        for_each_backend(|gpu| {
            assert_eq!(count_draw_calls(gpu, &emitters), 1);
            let image = Host::default().draw_image(gpu, &create_scene(&emitters));
            image.assert_pixel([0.0; 2], [0.5, 0.25, 0.25]);
        });
    }
}

#[test]
fn additive_emitters_merge_across_other_materials() {
    let red = "draw.blend = 'additive'; color = [0.25, 0, 0]";
    let textured = "draw.blend = 'additive'; color = [0, 0.25, 0]; draw.texture = 'quadrants.png'";
    let emitters = [red, textured, red, textured, red];
    for_each_backend(|gpu| {
        assert_eq!(count_draw_calls(gpu, &emitters), 2);
        Host::default()
            .draw_image(gpu, &create_scene(&emitters))
            .assert_pixel([-0.5, 0.5], [0.75, 0.0, 0.0])
            .assert_pixel([0.5, 0.5], [0.75, 0.5, 0.0]);
    });
}

#[test]
fn different_uniforms_layers_and_models_do_not_merge() {
    let format_mesh = |name| format!("draw.type = 'mesh'; draw.file = 'builtin:{name}'");
    for_each_backend(|gpu| {
        assert_eq!(count_draw_calls(gpu, &["draw.pivot = [0, 0.1]", "draw.pivot = [0, 0.2]"]), 2);
        assert_eq!(count_draw_calls(gpu, &["draw.layer = 1", "draw.layer = 2"]), 2);
        assert_eq!(count_draw_calls(gpu, &[&format_mesh("cube"), &format_mesh("cone")]), 2);
    });
}
