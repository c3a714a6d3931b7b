//! The translation of materials to Godot's language. `scripts/test-godot` has Godot compile and run the results.

use embra::effect::assets::LIBRARY;
use embra::{Effects, Material, Memory};
use embra_shader::godot::{Target, translate_source};
use embra_shader::{MaterialVariant, Source};

fn translate(source: &Source, material: &Material, target: Target) -> Result<String, String> {
    let srgb_slots = vec![false; material.sampling.len()];
    translate_source(source, material, target, &srgb_slots).map_err(|error| error.to_string())
}

#[test]
fn built_in_shaders_declare_only_the_scene_textures_that_they_read() {
    let mut fx = Effects::with_source(Memory::new());
    for (name, _) in LIBRARY {
        let id = fx.load(&format!("builtin:{name}")).unwrap();
        for variant in MaterialVariant::list_for_effect(fx.effect(id).unwrap()) {
            let material = variant.material;
            let (mut source, _) = Source::from_material(material);
            if let Some(program) = variant.get_program() {
                (source, _) = source.to_stateless(material, &program);
            }
            let code = translate(&source, material, Target::Spatial).unwrap();
            let settings = &material.settings;
            assert_eq!(code.contains("hint_depth_texture"), settings.reads_scene_depth, "{name}");
            assert_eq!(code.contains("hint_screen_texture"), settings.reads_scene_color, "{name}");
        }
    }
}

#[test]
fn unsupported_wgsl_returns_error_that_names_construct() {
    let files = Memory::new();
    let shader = "fn shade(surface: Surface) -> vec4f { return vec4f(f32(countOneBits(u32(surface.life)))); }";
    files.insert("bits.wgsl", shader).unwrap();
    files.insert("a.fx.toml", "version = 1\n[[emitter]]\ndraw.shader.file = 'bits.wgsl'").unwrap();
    let mut fx = Effects::with_source(files);
    let id = fx.load("a.fx.toml").unwrap();
    let material = fx.effect(id).unwrap().iter_materials().next().unwrap();
    let error =
        translate(&Source::from_material(material).0, material, Target::Canvas).unwrap_err();
    assert!(error.contains("bits.wgsl") && error.contains("CountOneBits"), "{error}");
}
