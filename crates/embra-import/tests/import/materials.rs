//! Materials, textures and output files.

use crate::unity_fixtures::*;
use crate::*;

pub(crate) fn encode_png(red: u8) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, [red, 0, 0, 128].into())
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

fn import_with_material(
    project: &TestProject,
    shader: &str,
    texture: &str,
    properties: &str,
) -> Imported {
    let slot = format!("{{m_Texture: {{fileID: 2800000, guid: {}}}}}", get_guid(texture));
    let material = format!(
        "{YAML_HEADER}--- !u!21 &2100000\nMaterial:\n  m_Shader: {shader}\n  m_SavedProperties: {{m_TexEnvs: [{{_MainTex: {slot}}}, {{_BaseMap: {slot}}}], {properties}}}\n"
    );
    let reference = format!("{{fileID: 2100000, guid: {}}}", project.add_asset("a.mat", material));
    project.import("a.prefab", build_prefab("").replace(DEFAULT_MATERIAL, &reference)).unwrap()
}

const ADDITIVE_SHADER: &str = "{fileID: 200, guid: 0000000000000000f000000000000000}";

#[test]
fn built_in_shaders_convert_without_notes() {
    let project = TestProject::new();
    project.add_asset("火 花.png", encode_png(255));
    let urp_shader = "{fileID: 4800000, guid: 0406db5a14f94604a8c57ccfbc9f3b46}";
    for (shader, properties) in [
        // The legacy shaders double their tint.
        (ADDITIVE_SHADER, "m_Colors: [{_TintColor: {r: 0.5, g: 0.25, b: 0, a: 0.5}}]"),
        (
            urp_shader,
            "m_Floats: [{_SrcBlend: 5}, {_DstBlend: 1}], m_Colors: [{_BaseColor: {r: 1, g: 0.5, b: 0, a: 1}}]",
        ),
    ] {
        let imported = import_with_material(&project, shader, "火 花.png", properties);
        assert_eq!(imported.notes, []);
        assert!(
            imported.text.contains("\"additive\"") && imported.text.contains("textures/火_花.png"),
            "{}",
            imported.text
        );
        assert_near(simulate(&imported, 1.0)[0].rgba(), [1.0, 0.214, 0.0, 1.0], 5e-3);
    }
}

/// Returns the color that `material` gives a white particle in a linear project. `shader_source` is the
/// text of the asset `a.shader`.
fn get_linear_tint(material: TestMaterial, shader_source: &str) -> [f32; 4] {
    let project = TestProject::with_color_space(LINEAR_SPACE);
    project.add_asset("a.shader", shader_source);
    simulate(&material.import(&project, "", ""), 0.01)[0].rgba()
}

#[test]
fn linear_project_converts_tint_by_its_declaration() {
    let legacy = TestMaterial {
        shader: ADDITIVE_SHADER,
        colors: "_TintColor: {r: 0.5, g: 0.5, b: 0.5, a: 0.5}",
        ..Default::default()
    };
    assert_near(get_linear_tint(legacy, ""), [0.428, 0.428, 0.428, 1.0], 5e-3);
    let standard = TestMaterial {
        shader: &format_built_in(211),
        colors: "_Color: {r: 1.01, g: 0.5, b: 0.5}",
        ..legacy
    };
    assert_near(get_linear_tint(standard, ""), [1.023, 0.214, 0.214, 1.0], 5e-3);
    let custom = TestMaterial { shader: &format_reference("a.shader"), ..legacy };
    for (source, expected) in [
        ("Properties { _TintColor (\"\", Color) = (1,1,1,1) }", [0.214, 0.5]),
        (
            "Properties { [HDR] _A (\"\", Color) = (1,1,1,1) _TintColor (\"\", Color) = (1,1,1,1) }",
            [0.214, 0.5],
        ),
        ("Properties { [HDR] _TintColor (\"\", Color) = (1,1,1,1) }", [0.5, 0.5]),
        ("{\n  \"m_OverrideReferenceName\": \"_TintColor\",\n  \"m_ColorMode\": 1\n}", [0.5, 0.5]),
        ("return 2.0f * i.color * _TintColor * tex2D(_MainTex, i.uv);", [0.428, 1.0]),
        ("Properties { _Other (\"\", Float) = 0 }", [1.0, 1.0]),
    ] {
        let [red, _, _, alpha] = get_linear_tint(custom, source);
        assert_near([red, alpha], expected, 5e-3);
    }
}

#[test]
fn legacy_premultiply_shader_fades_color_with_alpha() {
    let material = TestMaterial { shader: &format_built_in(207), ..Default::default() };
    for alpha in [0.0, 0.5] {
        let fields = format!("InitialModule: {{startColor: {{maxColor: {{a: {alpha}}}}}}}");
        let imported = material.import(&TestProject::new(), &fields, "");
        assert_near(
            simulate(&imported, 0.01)[0].rgba(),
            [alpha, alpha, alpha, alpha * alpha],
            5e-3,
        );
    }
}

#[test]
fn texture_keeps_its_filter_wrap_mode_and_tiff_alpha() {
    let project = TestProject::new();
    let tiff = include_bytes!("data/orange_lzw_predictor.tif");
    project.add_texture("a.tif", tiff, "textureSettings: {filterMode: 0, wrapU: 1, wrapV: 2}");
    let material = TestMaterial {
        shader: ADDITIVE_SHADER,
        textures: &[["_MainTex", "a.tif"]],
        ..Default::default()
    };
    let imported = material.import(&project, "", "");
    let keys =
        ["draw.pixelated", "draw.wrap_u", "draw.wrap_v"].map(|key| get_key(&imported, 0, key));
    assert_eq!(keys, ["true", "\"clamp\"", "\"mirror\""]);
    let asset = &imported.get_assets()[0];
    let texture = embra_effect::assets::decode_texture(&asset.bytes, &asset.path).unwrap();
    let embra_effect::assets::Pixels::Rgba8(pixels) = texture.pixels() else {
        panic!("expected 8-bit pixels")
    };
    assert_eq!(pixels[..], [[255, 128, 0, 200]; 256]);
}

#[test]
fn custom_shader_features_are_inferred_from_names() {
    let project = TestProject::new();
    project.add_asset("a.png", encode_png(255));
    let textures =
        ["_MainTex", "_MaskTex", "_ColorRamp", "_DistortionTex", "_DissolveTex", "_DisplaceMap"]
            .map(|name| [name, "a.png"]);
    let material = TestMaterial {
        shader: &format_reference("missing.shader"),
        keywords: "_USE_RED_AS_ALPHA",
        textures: &textures,
        floats: "_Polar_coordinates: 1, _DistortionAmount: 0.2, _DisplaceAmount: 0.5, _MaskSpeedY: 3",
        colors: "_ScrollSpeed: {r: 1, g: 2}",
        ..Default::default()
    };
    let custom_data = format!(
        "CustomDataModule: {{enabled: 1, mode0: 1, vector0_0: {}}}",
        format_line(0.25, 0.75)
    );
    let imported = material.import(&project, &custom_data, "");
    for (key, expected) in [
        ("channel", "\"red\""),
        ("polar", "true"),
        // Increasing coordinates move a texture to the left and downward.
        ("scroll", "[-1, 2]"),
        ("mask.scroll", "[0, 3]"),
        ("flow.strength", "2"),
        ("dissolve.curve", "[[0, 0.25], [1, 0.75]]"),
        ("material.output.color", "\"ramp.rgb\""),
        ("material.output.offset", "\"normal * height_map_linear.r * 0.5 / particle_size\""),
    ] {
        assert_eq!(get_key(&imported, 0, &format!("draw.{key}")), expected);
    }
}

#[test]
fn culling_front_faces_reverses_mesh() {
    let renderer = format!("m_RenderMode: 4\nm_Mesh: {}", format_built_in(10209));
    for (floats, expected_normal) in [("_Cull: 2", [0.0, 1.0, 0.0]), ("_Cull: 1", [0.0, -1.0, 0.0])]
    {
        let material = TestMaterial { shader: &format_built_in(211), floats, ..Default::default() };
        let imported = material.import(&TestProject::new(), "", &renderer);
        assert_eq!(get_key(&imported, 0, "draw.two_sided"), "false");
        let document = gltf::Gltf::from_slice(&imported.get_assets()[0].bytes).unwrap();
        let primitive = document.meshes().next().unwrap().primitives().next().unwrap();
        let mut normals = primitive.reader(|_| document.blob.as_deref()).read_normals().unwrap();
        assert_eq!(normals.next(), Some(expected_normal));
    }
}

#[test]
fn shader_graph_target_selects_blend_mode() {
    let project = TestProject::new();
    project.add_asset("a.shadergraph", "{\n  \"m_SurfaceType\": 1,\n  \"m_AlphaMode\": 2,\n  \"m_AllowMaterialOverride\": false\n}");
    let material =
        TestMaterial { shader: &format_reference("a.shadergraph"), ..Default::default() };
    assert_eq!(get_key(&material.import(&project, "", ""), 0, "draw.blend"), "\"additive\"");
}

#[test]
fn custom_shader_and_missing_texture_are_reported() {
    let project = TestProject::new();
    let shader = project.add_asset("Glow.shader", "Shader \"Glow\" {\n  Blend SrcAlpha One\n}");
    project.add_asset("far.png", "version https://git-lfs.github.com/spec/v1\n");
    let imported = import_with_material(
        &project,
        &format!("{{fileID: 4800000, guid: {shader}}}"),
        "far.png",
        "m_Floats: []",
    );
    let notes: Vec<_> = imported.notes.iter().map(ToString::to_string).collect();
    assert!(notes[0].contains("Git LFS") && notes[1].contains("`Glow`"), "{notes:?}");
    assert!(imported.text.contains("\"additive\""));
    let sheet = "UVModule: {enabled: 1, tilesX: 2, tilesY: 2}\n  SubModule:";
    let text = std::fs::read_to_string(project.get_asset_path("a.prefab"))
        .unwrap()
        .replace("SubModule:", sheet);
    assert!(
        !project.import("a.prefab", text).unwrap().text.contains("flipbook"),
        "a fallback texture must not be cut into frames"
    );
}

#[test]
fn save_overwrites_only_effect_and_only_on_request() {
    let project = TestProject::new();
    let import_with_red = |red| {
        project.add_asset("a.png", encode_png(red));
        import_with_material(&project, ADDITIVE_SHADER, "a.png", "m_Floats: []")
    };
    let directory = project.directory.path().join("out");
    let first = import_with_red(1);
    first.save(false).unwrap();
    let second = import_with_red(2);
    assert!(second.save(false).unwrap_err().to_string().contains("already"));
    assert_eq!(list_files(&directory), ["a.fx.toml", "textures/a.png"]);
    assert_eq!(std::fs::read_to_string(project.output_path()).unwrap(), first.text);
    second.save(true).unwrap();
    assert_eq!(list_files(&directory), ["a.fx.toml", "textures/a.png", "textures/a_2.png"]);
    assert_eq!(std::fs::read(directory.join("textures/a.png")).unwrap(), encode_png(1));
    embra_effect::load_file(project.output_path()).unwrap();
}
