//! The errors and limits of material graphs and material files.

use embra_effect::asset::AssetPath;
use embra_effect::assets::{Assets, Memory};
use embra_effect::settings::write_keys;
use embra_effect::{Description, Effect, Error};

/// Compiles an effect whose `draw` table has the keys `draw`, beside the file `m/a.material.toml`.
fn compile(draw: &str, material: &str) -> Result<Effect, Error> {
    let files = Memory::new();
    files
        .insert("a.fx.toml", format!("version = 1\n[[emitter]]\nrate = 1\n[emitter.draw]\n{draw}"))
        .unwrap();
    files.insert("m/a.material.toml", format!("version = 1\n{material}")).unwrap();
    Assets::new(files).load(&AssetPath::new("a.fx.toml").unwrap()).0
}

#[track_caller]
fn assert_error(result: Result<Effect, Error>, location: &str, key: &str, message: &str) {
    let error = result.expect_err(message);
    assert!(error.to_string().contains(location) && error.message().contains(message), "{error}");
    assert_eq!(error.key(), key, "{error}");
}

#[test]
fn graph_error_names_file_line_node_and_input() {
    for (material, location, key, message) in [
        (
            "[node.a]\ntype = 'noise'\nscale = 'sped'",
            ":4:10",
            "node.a.scale",
            "unknown node, parameter or variable `sped`",
        ),
        (
            "[node.a]\ntype = 'fresnel'\npower = 'uv'",
            ":4:9",
            "node.a.power",
            "expected a number, found a vec2",
        ),
        (
            "[node.a]\ntype = 'math'\nvalue = 'uv + normal'",
            ":4:13",
            "node.a.value",
            "a vec2 and a vec3 cannot be combined",
        ),
        (
            "[node.a]\ntype = 'math'\nvalue = [1, 'uv.z']",
            ":4:17",
            "node.a.value[1]",
            "a vec2 has no component `z`",
        ),
        (
            "[node.a]\ntype = 'math'\nvalue = ['normal', 'uv']",
            ":4:9",
            "node.a.value",
            "5 components",
        ),
        (
            "[node.a]\ntype = 'math'\nvalue = 'rand()'",
            ":4:10",
            "node.a.value",
            "`rand` cannot be used",
        ),
        (
            "[node.a]\ntype = 'math'\nvalue = { min = 0, max = 1 }",
            ":4:9",
            "node.a.value",
            "found a table",
        ),
        ("[node.a]\ntype = 'nosie'", ":3:8", "node.a.type", "unknown node type"),
        ("[node.a]\ntype = 'texture'\ntexture = 'gone.png'", ":4:11", "node.a.texture", "gone.png"),
        (
            "node.a = { type = 'math', value = 'b' }\nnode.b = { type = 'uv', uv = 'a' }",
            ":3:30",
            "node.b.uv",
            "`a` depends on itself",
        ),
        (
            "node.a = { type = 'attribute', value = 'sped' }\noutput.alpha = 'a'",
            ":2:41",
            "node.a.value",
            "`sped`",
        ),
        (
            "node.wall = 'scene_depth'\noutput.offset = 'normal * wall'",
            ":3:17",
            "output.offset",
            "`wall` reads the scene",
        ),
        ("output.alpha = 'base'", ":2:16", "output.alpha", "expected a number, found a vec4"),
        ("params.a = 1\nnode.a = 'math'", ":3:6", "node", "both a parameter and a node"),
        ("params.a = 'sped'", ":2:13", "params.a", "`sped`"),
        ("textures.a = 'gone.png'", ":2:14", "textures.a", "gone.png"),
        ("draw.rim = 'sped'", ":2:13", "draw.rim", "`sped`"),
        ("draw.intensity = 'sped'", ":2:19", "draw.intensity", "`sped`"),
        ("draw.mask.texture = 'gone.png'", ":2:21", "draw.mask.texture", "gone.png"),
        ("draw.material = 'a.material.toml'", ":2:17", "draw.material", "cannot have a `material`"),
        ("output = [", ":2:", "", "unclosed array"),
    ] {
        assert_error(
            compile("material = 'm/a.material.toml'", material),
            &format!("a.material.toml{location}"),
            key,
            message,
        );
    }
}

#[test]
fn error_in_an_override_is_in_the_effect() {
    let material =
        "params.heat = 1\ntextures.shape = 'builtin:dot'\ndraw.soft = 1\noutput.alpha = 'heat'";
    for (draw, key, message) in [
        ("material.params.haet = 2", "material.params", "unknown material parameter `haet`"),
        (
            "material.params.heat = '#ff0000'",
            "material.params.heat",
            "expected a number, found a vec4",
        ),
        ("material.params.heat = 'sped'", "material.params.heat", "`sped`"),
        ("material.params.heat = 'velocity'", "material.params.heat", "expected a number"),
        ("material.textures.shape = 'gone.png'", "material.textures.shape", "gone.png"),
        // The file's parameters are hidden from the emitter's own keys.
        ("rim = 'heat'", "rim", "`heat`"),
    ] {
        let result = compile(&format!("material.file = 'm/a.material.toml'\n{draw}"), material);
        assert_error(result, "a.fx.toml:6:", &format!("emitter[0].draw.{key}"), message);
    }
    for value in [2, 0] {
        let result = compile(&format!("material = 'm/a.material.toml'\nsoft = {value}"), material);
        assert_error(
            result,
            "a.fx.toml:6:1",
            "emitter[0].draw",
            "the material file also sets `soft`",
        );
    }
    compile("material = 'm/a.material.toml'\nsoft = 1", material).unwrap();
    assert_error(
        compile("material = 'gone.toml'", ""),
        "a.fx.toml:5:12",
        "emitter[0].draw.material.file",
        "gone.toml",
    );
}

#[test]
fn misused_keys_name_their_cause() {
    for (draw, message) in [
        ("type = 'ribbon'\nscroll = [{ curve = [[0, 1], [1, 0]] }, 0]", "cannot be a curve"),
        ("type = 'decal'\ndisplacement = 1", "cannot move vertices"),
        ("motion_map = 'builtin:noise'", "a motion map needs"),
        (
            "material.node.a = { type = 'texture', texture = 'builtin:smoke', flipbook = true }",
            "has no `flipbook`",
        ),
        ("normal_map.channel = 'red'", "needs several channels"),
        ("six_way.positive = 'builtin:dot'", "two lightmaps"),
        (
            "dissolve = 0.5\nrim_glow = 1\nscroll = ['life', 'age']\ntiling = ['speed', 'life * 2']\nrim = 'life / 2'",
            "5 varying components, and the limit is 4",
        ),
    ] {
        let error = compile(draw, "").expect_err(message);
        assert!(error.message().contains(message), "{error}");
    }
}

#[test]
fn limits_are_errors_and_a_long_chain_compiles() {
    let compile_chain = |node_count: usize, format_node: &dyn Fn(usize) -> String| {
        let nodes: String = (1..node_count)
            .map(|index| format!("node.n{index} = {{ {} }}\n", format_node(index - 1)))
            .collect();
        compile(
            "material = 'm/a.material.toml'",
            &format!("node.n0 = 'math'\n{nodes}output.color = 'n{}'", node_count - 1),
        )
    };
    let nesting = "(".repeat(100);
    let closing = ")".repeat(100);
    compile_chain(256, &|previous| {
        format!("type = 'math', value = '{nesting}n{previous} + 1{closing}'")
    })
    .unwrap();
    for (result, message) in [
        (compile_chain(257, &|_| "type = 'math'".into()), "the limit is 256"),
        (
            compile_chain(20, &|previous| format!("type = 'gradient', at = 'n{previous}.x'")),
            "uniform vectors",
        ),
        (
            compile_chain(200, &|previous| {
                format!("type = 'math', value = 'n{previous}{}'", " / life".repeat(100))
            }),
            "operations",
        ),
        (
            compile_chain(20, &|previous| {
                format!(
                    "type = 'texture', uv = 'n{previous}.x', texture = 'builtin:{}'",
                    embra_effect::assets::built_in_textures().nth(previous % 14).unwrap().0
                )
            }),
            "12 textures",
        ),
    ] {
        let error = result.expect_err(message);
        assert!(error.message().contains(message), "{error}");
    }
}

#[test]
fn graph_survives_writing_and_reading() {
    let text = "version = 1\n[[emitter]]\n[emitter.draw]\nscroll = [{ min = 0, max = 1 }, 'life']\ntiling = { min = 1, max = 2 }\n\
        mask = 'builtin:dot'\n[emitter.draw.material]\nparams.a = 1\ntextures.t = 'builtin:noise'\noutput.alpha = 'w'\n\
        node.w = { type = 'wgsl', code = 'return p.x;', inputs.p = ['a', 2] }";
    let description = Description::parse(text).unwrap();
    assert_eq!(
        Description::parse(&format!("version = 1\n{}", write_keys(&description))).unwrap(),
        description
    );
}
