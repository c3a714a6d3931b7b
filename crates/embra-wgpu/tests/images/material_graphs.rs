//! Checks each node of a material's graph on pixels, and material files.

use embra::Effects;
use embra_shader::{Language, Source, translate_source};
use embra_wgpu::{Gpu, Lighting, check_shaders};
use glam::Vec3;

use crate::host::{Host, draw_emitter, for_each_backend};
use crate::rendered_image::{BLACK, BLUE, GREEN, RED, RenderedImage, WHITE};
use crate::scenes::{create_files, create_scene, create_scene_with_files, encode_png};

/// Returns the keys of a graph with one `node`, called `n`, and the output `color`.
fn format_graph(node: &str, color: &str) -> String {
    format!("draw.material.node.n = {{ {node} }}; draw.material.output.color = '{color}'")
}

fn draw_node(gpu: &Gpu, node: &str) -> RenderedImage {
    draw_emitter(gpu, &format_graph(node, "n"))
}

#[test]
fn graph_expressions_equal_particle_expressions() {
    let expressions = [
        "1 + 2 * life - -3",
        "7 % 3 + -1 % 3 * life",
        "1 / (life - life) + 2 / life",
        "(-2) ^ 3 * life + 3 ^ 2 + pow(life, 1.5) + 0 ^ 0 + 0 ^ 2",
        "life < 1 && life >= 0.25 ? 2 : 3",
        "life > 1 || !(life <= 0.75) || 1 == 2 || 1 != 1 ? 2 : 3",
        "mix(1, 3, life) + lerp(0, 1, 2) + min(life, 2) + max(life, 2) + clamp(5, 0, 2) + saturate(-1)",
        "step(0.25, life) + step(1, life) * 2 + smoothstep(0, 2, life) + smoothstep(1, 0, 0.25)",
        "abs(-life) + sign(-2) + floor(1.5) + ceil(1.5) + round(2.5) + fract(-0.25)",
        "sqrt(life) + sqrt(-1) + exp(life) + log(life) - log(0) / 100",
        "sin(life) + cos(life) * 2 + tan(life) + asin(life) + acos(life) * 2 + atan2(life, -1)",
        "radians(90) + degrees(life) / 10 + pi",
        "length(vec3(1, 2, life)) + distance(vec3(1, 0, 0), vec3(0, 1, 0)) + normalize(vec3(3, 0, 4)).z",
        "dot(vec3(1, 2, 3), vec3(life, 1, 0)) + cross(vec3(1, 0, 0), vec3(0, 2, 0)).z + normalize(vec3(0, 0, 0)).x",
        "rgb(1, 2, 3).a + rgba(1, 2, 3, life).a + rgba(vec3(1, 2, 3), 1).bgr.x + #ff8000.g",
    ];
    for_each_backend(|gpu| {
        for expression in expressions {
            let node = format!("type = 'attribute', value = '{expression}'");
            let pixel =
                draw_emitter(gpu, &format_graph(&node, &format!("vec3(n, {expression}, 0)")))
                    .get_pixel([0.0; 2]);
            assert!(
                pixel.x > 1.0 && (pixel.x - pixel.y).abs() < 0.02,
                "{expression} gives {pixel}"
            );
        }
    });
}

#[test]
fn variables_describe_the_fragment() {
    for_each_backend(|gpu| {
        for (color, expected) in [
            ("vec3(uv, life)", [0.75, 0.25, 0.5]),
            ("position", [0.5, 0.5, 1.0]),
            ("normal + to_camera", [0.0, 0.0, 2.0]),
            ("vec3(depth, time, along)", [4.0, 0.5, 0.0]),
            ("base.gbr * color.a", RED),
        ] {
            let keys = format!(
                "offset = [0, 0, 1]; draw.texture = 'quadrants.png'; draw.material.output.color = '{color}'"
            );
            draw_emitter(gpu, &keys).assert_pixel_near([0.5; 2], expected, 0.02);
        }
    });
}

#[test]
fn particle_color_multiplies_the_outputs() {
    let keys = "color = [1, 0.5, 0, 0.5]; draw.material.output = { color = 0.5, alpha = 0.5, emission = [0, 0, 4] }";
    for_each_backend(|gpu| {
        _ = draw_emitter(gpu, keys).assert_pixel([0.0; 2], [0.125, 0.0625, 1.0])
    });
}

#[test]
fn outputs_are_straight_alpha_and_the_mask_follows_them() {
    let host = Host { clear_gray: 0.4, ..Host::default() };
    for blend in ["alpha", "premultiplied"] {
        for (keys, expected) in [
            ("draw.material.output.alpha = 0.5", [0.7; 3]),
            (
                "draw.texture = 'translucent.png'; draw.material.output.color = [0, 0, 1]",
                [0.24, 0.24, 0.64],
            ),
            (
                "draw.material.output.alpha = 1; draw.mask = { texture = 'translucent.png', channel = 'alpha' }",
                [0.64; 3],
            ),
            // The corner of the disc's image is transparent.
            ("draw.texture = 'builtin:disc'; draw.material.output.alpha = 1", WHITE),
        ] {
            let fx = create_scene(&[&format!("{keys}; draw.blend = '{blend}'")]);
            for_each_backend(|gpu| _ = host.draw_image(gpu, &fx).assert_pixel([0.95; 2], expected));
        }
    }
}

#[test]
fn range_has_one_value_in_the_graph_and_in_the_draw_program() {
    let keys = "draw.material.params.a = { min = 1, max = 2 }; draw.material.node.n = { type = 'attribute', value = 'a' }; \
        draw.material.output.color = ['a / n', 'smoothstep(0.5, 0.5, uv.x)', 'pow(0, 0.01)']";
    for_each_backend(|gpu| {
        _ = draw_emitter(gpu, keys)
            .assert_pixel([0.5, 0.0], [1.0, 1.0, 0.0])
            .assert_pixel([-0.5, 0.0], RED)
    });
}

#[test]
fn normal_and_offset_outputs() {
    let lighting =
        Lighting { to_sun: Vec3::X, sun: Vec3::ONE, ambient: Vec3::ZERO, lights: Vec::new() };
    let host = Host { lighting, ..Host::default() };
    for_each_backend(|gpu| {
        for (x, expected) in [(1, WHITE), (-1, BLACK)] {
            let fx = create_scene(&[&format!(
                "draw.lit = 1; draw.material.output.normal = [{x}, 0, 0]"
            )]);
            host.draw_image(gpu, &fx).assert_pixel([0.0; 2], expected);
        }
        let node = "draw.material.node.n = { type = 'texture', texture = 'positive_x.png' }";
        draw_emitter(
            gpu,
            &format!("size = 0.5; {node}; draw.material.output.offset = [0, 'n.r', 0]"),
        )
        .assert_rectangle([0.0, 0.5], [0.25; 2]);
    });
}

#[test]
fn texture_and_uv_nodes() {
    for_each_backend(|gpu| {
        let texture = "type = 'texture', texture = 'translucent.png'";
        draw_node(gpu, texture).assert_pixel([0.0; 2], [0.4, 0.2, 0.0]);
        draw_node(gpu, &format!("{texture}, contents = 'color'")).assert_pixel_near(
            [0.0; 2],
            [0.4, 0.086, 0.0],
            0.01,
        );
        for (keys, expected) in [
            ("offset = [0.5, 0]", [GREEN, RED, WHITE, BLUE]),
            ("scroll = [0, 1]", [BLUE, WHITE, RED, GREEN]),
            ("rotation = 90", [GREEN, WHITE, RED, BLUE]),
            ("tiling = [-1, 1]", [GREEN, RED, WHITE, BLUE]),
            ("polar = true", [WHITE, BLUE, WHITE, BLUE]),
        ] {
            // A node may have the name of the variable that it reads.
            let graph = format_graph("type = 'texture', texture = 'quadrants.png', uv = 'uv'", "n");
            draw_emitter(
                gpu,
                &format!("{graph}; draw.material.node.uv = {{ type = 'uv', {keys} }}"),
            )
            .assert_quadrants(expected);
        }
    });
}

#[test]
fn twelve_textures_have_their_own_slots() {
    let files = create_files();
    let mut keys = String::new();
    for index in 1..12 {
        files
            .insert(&format!("{index}.png"), encode_png([1; 2], |_, _| [index * 20, 0, 0, 255]))
            .unwrap();
        keys += &format!(
            "draw.material.node.t{index} = {{ type = 'texture', texture = '{index}.png' }}; "
        );
    }
    let terms: Vec<_> = (1..12).map(|index| format!("t{index}.r / {index}")).collect();
    let fx = create_scene_with_files(
        files,
        &[&format!("{keys}draw.material.output.color = '{}'", terms.join(" + "))],
    );
    for_each_backend(|gpu| {
        _ = Host::default().draw_image(gpu, &fx).assert_pixel([0.0; 2], [220.0 / 255.0; 3])
    });
}

#[test]
fn noise_spans_its_range_and_repeats_over_a_vec2() {
    for_each_backend(|gpu| {
        for keys in ["octaves = 1", "octaves = 4", "pattern = 'cellular'"] {
            let draw_at = |position| {
                draw_node(
                    gpu,
                    &format!("type = 'noise', scale = 6, position = '{position}', {keys}"),
                )
            };
            let image = draw_at("uv");
            let values = image.pixels.iter().map(|pixel| pixel.x);
            let mean = values.clone().sum::<f32>() / image.pixels.len() as f32;
            assert!((0.4..0.6).contains(&mean), "the mean is {mean} for {keys}");
            assert!(
                values.clone().any(|value| value < 0.2) && values.clone().any(|value| value > 0.8),
                "{keys}"
            );
            let is_equal = |other: RenderedImage| {
                other.pixels.iter().zip(values.clone()).all(|(a, b)| (a.x - b).abs() < 0.01)
            };
            assert!(
                is_equal(draw_at("uv + vec2(1, -2)")) && !is_equal(draw_at("uv + 0.5")),
                "{keys}"
            );
            assert!(!is_equal(draw_at("vec3(uv + 1, 0)")), "{keys}");
        }
    });
}

#[test]
fn gradient_curve_and_fresnel_nodes() {
    for_each_backend(|gpu| {
        draw_node(
            gpu,
            "type = 'gradient', at = 'uv.x', colors.gradient = [[0, [1, 0, 0]], [1, [0, 0, 1]]]",
        )
        .assert_pixel_near([0.5, 0.0], [0.25, 0.0, 0.75], 0.01);
        draw_node(gpu, "type = 'curve', values.curve = [[0, -1], [1, 3]]")
            .assert_pixel([0.0; 2], WHITE);
        let sphere = "draw.type = 'mesh'; draw.two_sided = false";
        draw_emitter(
            gpu,
            &format!("{sphere}; {}", format_graph("type = 'fresnel', power = 1", "n")),
        )
        .assert_pixel_near([0.8, 0.0], [0.4; 3], 0.02);
    });
}

#[test]
fn scene_nodes_read_depth_and_color() {
    for_each_backend(|gpu| {
        let fx = create_scene(&[&format!(
            "offset = [0, 0, 1]; {}",
            format_graph("type = 'scene_depth', distance = 4", "n")
        )]);
        Host { scene_depth: Some(0.5), ..Host::default() }
            .draw_image(gpu, &fx)
            .assert_pixel([0.0; 2], [0.25; 3]);
        Host::default().draw_image(gpu, &fx).assert_pixel([0.0; 2], WHITE);
        let fx = create_scene(&[&format_graph("type = 'scene_color', offset = [0, 0.5]", "n")]);
        Host {
            background_scene: Some(create_scene(&["draw.texture = 'quadrants.png'"])),
            ..Host::default()
        }
        .draw_image(gpu, &fx)
        .assert_quadrants([RED, GREEN, RED, GREEN]);
    });
}

#[test]
fn wgsl_node_runs_and_its_error_names_the_node() {
    let create_wgsl_scene = |code: &str| {
        let node = format!(
            "type = 'wgsl', output = 'vec3f', inputs = {{ p = 'uv', k = 2 }}, code = \"{code}\""
        );
        create_scene(&[&format_graph(&node, "n + 0.25").replace("; draw", "\ndraw")])
    };
    let fx = create_wgsl_scene("return vec3f(p * k, 0.0);// end");
    for_each_backend(|gpu| {
        _ = Host::default().draw_image(gpu, &fx).assert_pixel_near(
            [0.5; 2],
            [1.75, 0.75, 0.25],
            0.02,
        )
    });
    for (code, location) in [
        ("let a = 1.0;\\nreturn vec3f(q);", "a.fx.toml: emitter[0].draw.material.node.n.code:2:14"),
        (
            "return textureSampleLevel(scene_depth, material_sampler_0, p, 0.0).rgb;",
            "`scene_depth`",
        ),
        ("return p;", "node.n.code: a `return` value"),
    ] {
        let fx = create_wgsl_scene(code);
        let errors = check_shaders(fx.loaded_effects().next().unwrap());
        assert!(errors[0].to_string().contains(location), "{}", errors[0]);
        for_each_backend(|gpu| {
            _ = Host::default().draw_image(gpu, &fx).assert_pixel([0.0; 2], [0.25; 3])
        });
    }
}

#[test]
fn emitters_override_parameters_and_textures_of_a_shared_file() {
    let files = create_files();
    let material = "\u{feff}Version = 1\r\nparams = { '亮度' = 1, tint = '#ffffff' }\r\ntextures.shape = '..\\white.png'\r\n\
        draw = { blend = 'additive', intensity = '亮度 * 2' }\r\n\
        node.image = { type = 'texture', texture = 'Shape' }\r\noutput.color = 'image.rgb * TINT.rgb'";
    files.insert("材质/a.material.toml", material).unwrap();
    let file = "size = 1; draw.material.file = '材质/a.material.toml'";
    let overrides = "draw.material.params = { '亮度' = 'life', tint = [1, 2, 4] }; draw.material.textures.shape = 'positive_x.png'";
    let fx = create_scene_with_files(
        files,
        &[
            "size = 1; offset = [-0.5, 0, 0]; draw.material = '材质/a.material.toml'",
            &format!("{file}; offset = [0.5, 0, 0]; {overrides}"),
        ],
    );
    for_each_backend(|gpu| {
        Host { clear_gray: 0.5, ..Host::default() }
            .draw_image(gpu, &fx)
            .assert_pixel([-0.5, 0.0], [2.5; 3])
            .assert_pixel_near([0.5, 0.0], [1.5, 1.5, 2.5], 0.01);
    });
}

/// Returns an effect whose materials use every node and every shading key, in both stages where that is possible.
fn create_scene_with_every_feature() -> Effects {
    let nodes = "draw.material.node = { a = { type = 'uv', polar = true, rotation = 3, scroll = 1 }, \
        b = { type = 'texture', uv = 'a', flipbook = true }, c = { type = 'noise', octaves = 2 }, \
        d = { type = 'noise', pattern = 'cellular' }, e = 'gradient', f = 'curve', g = 'fresnel', h = 'attribute', \
        i = 'wgsl', j = { type = 'math', value = 'b.rgb * c * d * e.rgb * f * g * h * i' }, k = 'scene_depth', l = 'scene_color' }; \
        draw.material.output = { color = 'j * k * l', normal = 'j', offset = 'j * base.a' }";
    let keys = "draw.texture = 'builtin:smoke'; draw.motion_map = 'white.png'; draw.overlay = {}; draw.mask = {}; \
        draw.flow = {}; draw.dissolve = 0.5; draw.refraction = 1; draw.specular = { min = 1, max = 2 }; draw.rim = 1; \
        draw.intersection_glow = 1; draw.soft = 1; draw.displacement = 1; draw.camera_offset = 1";
    create_scene(&[
        &format!("{nodes}; {keys}; draw.steps = 2"),
        &format!(
            "{nodes}; {keys}; draw.type = 'mesh'; draw.six_way = {{ positive = 'white.png', negative = 'white.png' }}"
        ),
        &format!("{nodes}; {keys}; draw.type = 'ribbon'; draw.lit = 1"),
    ])
}

#[test]
fn every_feature_translates_to_every_language() {
    let fx = create_scene_with_every_feature();
    for emitter in fx.loaded_effects().next().unwrap().emitters() {
        let (source, error) = Source::from_material(emitter.renderers[0].get_material());
        assert_eq!(error, None);
        for language in [Language::Glsl, Language::GlslEs, Language::Hlsl, Language::Msl] {
            translate_source(&source, language).unwrap();
        }
        let shaders = translate_source(&source, Language::WebGl2).unwrap();
        assert!(shaders.iter().all(|shader| shader.starts_with("#version 300 es")));
    }
    // Each driver compiles the shaders too.
    for_each_backend(|gpu| _ = Host::default().draw_image(gpu, &fx));
}
