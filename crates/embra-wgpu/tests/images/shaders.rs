//! Custom WGSL shaders, and the layouts of the uniform blocks.

use embra::Effects;
use embra_wgpu::{Renderer, check_shaders};

use crate::host::{Host, for_each_backend};
use crate::rendered_image::{GREEN, RED};
use crate::scenes::{create_files, create_scene, create_scene_with_files};

fn create_shader_scene(source: &str, keys: &str) -> Effects {
    let files = create_files();
    files.insert("着色/custom.wgsl", source).unwrap();
    create_scene_with_files(files, &[&format!("draw.shader.file = '着色\\custom.wgsl'; {keys}")])
}

#[test]
fn custom_shader_reads_params_attributes_and_surface() {
    let source = "\u{feff}// 颜色\r\nfn shade(surface: Surface) -> vec4f {\r\n    let params = surface.params;\r\n    return vec4f(params.glow.r * surface.life, params.heat, surface.uv.x * sample_texture(vec2f(0.75)).b, 1.0);\r\n} // no line break";
    let keys = "draw.texture = 'quadrants.png'; attributes.warmth = { min = 0.3, max = 0.3001 }; draw.shader.params = { glow = [0.5, 0, 0, 1], heat = 'warmth * 2' }";
    let fx = create_shader_scene(source, keys);
    for_each_backend(|gpu| {
        _ = Host::default().draw_image(gpu, &fx).assert_pixel_near(
            [0.5, 0.0],
            [0.25, 0.6, 0.75],
            0.01,
        )
    });
}

#[test]
fn shader_error_has_source_line_and_falls_back_to_default() {
    let prefix = "// One\nfn shade(surface: Surface) -> vec4f {\n";
    for (suffix, location, message) in [
        ("    return surface.colour;\n}", "custom.wgsl:3:20", "colour"),
        ("    let a = 1\n    return vec4f();\n}", "custom.wgsl:4:5", "expected `;`"),
        ("    return surface.uv;\n}", "custom.wgsl:3:12", "return"),
        (
            "    return vec4f();\n}\n@group(2) @binding(0) var<uniform> mine: vec4f;",
            "custom.wgsl:5:",
            "binding",
        ),
        ("    return vec4f();\n}\nfn fragment() {}", "custom.wgsl:5:4", "redefinition"),
        ("    return vec4f(); /* open", "custom.wgsl", ""),
    ] {
        let fx = create_shader_scene(&format!("{prefix}{suffix}"), "color = [1, 0, 0]");
        let [error] = &check_shaders(fx.loaded_effects().next().unwrap())[..] else {
            panic!("expected one error in {suffix}")
        };
        assert!(
            error.to_string().contains(location) && error.message().contains(message),
            "{error}"
        );
        for_each_backend(|gpu| {
            Host::default().draw_image(gpu, &fx).assert_pixel([0.0; 2], RED);
            let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
            renderer.prepare(&fx, &mut []);
            assert_eq!(renderer.take_errors(), std::slice::from_ref(error));
        });
    }
}

#[test]
fn wrong_signature_or_unsupported_feature_has_source_line() {
    for (source, message) in [
        ("\nfn shade(uv: vec2f) -> vec4f { return vec4f(); }", "`shade`"),
        ("\nfn shade(surface: Surface) -> vec3f { return vec3f(); }", "`shade`"),
        ("\nenable f16;\nfn shade(surface: Surface) -> vec4f { return vec4f(); }", "f16"),
    ] {
        let errors =
            check_shaders(create_shader_scene(source, "").loaded_effects().next().unwrap());
        let error = errors[0].to_string();
        assert!(error.contains("custom.wgsl:2:") && error.contains(message), "{error}");
    }
}

#[test]
fn documented_shader_is_valid() {
    let page = include_str!("../../../../docs/materials.md");
    let source =
        page.split("```wgsl").nth(1).and_then(|suffix| suffix.split("```").next()).unwrap();
    let fx = create_shader_scene(source, "draw.shader.params = { bands = 4, heat = 'life' }");
    assert_eq!(check_shaders(fx.loaded_effects().next().unwrap()), []);
}

#[test]
fn custom_shader_is_valid_for_browsers() {
    let source = "fn shade(surface: Surface) -> vec4f {
        let bits = u32(surface.life * 9.0);
        if (bits ^ bits >> 1u) == 6u && surface.life > 0.25 || surface.life > 2.0 { return sample_texture(vec2f(0.75, 0.25)); }
        return surface.color;
    }";
    let fx = create_shader_scene(source, "draw.texture = 'quadrants.png'");
    for_each_backend(|gpu| _ = Host::default().draw_image(gpu, &fx).assert_pixel([0.0; 2], GREEN));
    // naga does not enforce the rules on uniformity and parentheses that browsers do.
    let material = &fx.loaded_effects().next().unwrap().emitters()[0].renderers[0].materials[0];
    let wgsl = embra_shader::Source::from_material(material).0.to_wgsl(Default::default());
    assert!(wgsl.starts_with("diagnostic(off, derivative_uniformity);"));
    assert!(wgsl.contains("(bits ^ (bits >> 1u))"), "{wgsl}");
}

#[test]
fn uniform_block_sizes_match_wgsl() {
    let fx = create_scene(&[""]);
    let material = &fx.loaded_effects().next().unwrap().emitters()[0].renderers[0].materials[0];
    let (source, _) = embra_shader::Source::from_material(material);
    let module = wgpu::naga::front::wgsl::parse_str(&source.to_wgsl(Default::default())).unwrap();
    let get_float_count = |name| {
        let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
        ty.inner.size(module.to_ctx()) as usize / size_of::<f32>()
    };
    assert_eq!(get_float_count("View"), embra_shader::VIEW_FLOAT_COUNT);
    assert_eq!(get_float_count("Material"), embra_shader::encode_material_uniforms(material).len());
}

#[test]
fn plain_sprite_is_no_larger_than_in_the_first_release() {
    use wgpu::naga;
    // The size of the same material's shader in 0.1.0, by the same steps.
    const MAX_SPIRV_WORD_COUNT: usize = 7854;
    let fx = create_scene(&[""]);
    let batch = fx.batches().next().unwrap();
    assert!(size_of_val(batch.sprites) == 32 && batch.forms.is_empty() && batch.extras.is_empty());
    let wgsl = embra_shader::Source::from_material(batch.material).0.to_wgsl(Default::default());
    let mut module = naga::front::wgsl::parse_str(&wgsl).unwrap();
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
    let info = validator.validate(&module).unwrap();
    let flags = naga::back::spv::WriterFlags::empty();
    let options = naga::back::spv::Options { flags, ..Default::default() };
    let word_count = naga::back::spv::write_vec(&module, &info, &options, None).unwrap().len();
    assert!(word_count <= MAX_SPIRV_WORD_COUNT, "the shader has {word_count} words");
}
