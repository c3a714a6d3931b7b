//! Every feature of NOVA Shader converts to a valid graph, whatever its values are.

use proptest::prelude::*;

use crate::corrupt_files::{apply_mutations, arbitrary_mutations, seeded_config};
use crate::unity_fixtures::*;
use crate::*;

const MAP_NAMES: [&str; 9] = [
    "_BaseMap",
    "_BaseMap2DArray",
    "_TintMap",
    "_GradientMap",
    "_AlphaTransitionMap",
    "_AlphaTransitionMapSecondTexture",
    "_EmissionMap",
    "_EmissionColorRamp",
    "_VertexDeformationMap",
];
const MAP_FEATURES: &str = "_RenderType: 2, _BaseMapMode: 1, _BaseMapRotationCoord: 1, _BaseMapTriToneEnabled: 1, \
    _TintAreaMode: 2, _TintColorMode: 1, _ColorCorrectionMode: 2, _AlphaTransitionMode: 2, _DissolveSharpness: 0.5, \
    _AlphaTransitionSecondTextureBlendMode: 1, _EmissionAreaType: 2, _EmissionColorType: 2, _EmissionIntensity: 3, \
    _RimTransparencyEnabled: 1, _RimTransparencyProgressCoord: 12, _DepthFadeEnabled: 1, _DepthFadeWidth: 1";

/// Imports a material with every map and with `floats`, on a system that has both kinds of custom data.
fn import_nova_material(floats: &str) -> Imported {
    let project = TestProject::new();
    project.add_texture("a.png", &encode_texels(2, &[[102; 4]; 4]), "flipbookColumns: 2");
    let material = TestMaterial {
        shader: MISSING_SHADER,
        textures: &MAP_NAMES.map(|name| [name, "a.png"]),
        floats: &format!("{floats}, _BaseMapOffsetXCoord: 0"),
        ..Default::default()
    };
    let custom_data = format!(
        "CustomDataModule: {{enabled: 1, mode0: 1, vector0_0: {}, mode1: 2, color1: {}}}",
        format_line(0.0, 1.0),
        format_red_to_blue()
    );
    material.import(&project, &custom_data, "")
}

#[test]
fn every_feature_adds_its_nodes_without_notes() {
    for (floats, expected_nodes) in [
        (
            MAP_FEATURES,
            &[
                "slice",
                "rotated_uv",
                "tri_tone",
                "tint_map",
                "ramp",
                "transition",
                "emission_map",
                "rim",
                "height_map",
            ][..],
        ),
        (
            "_RenderType: 2, _EmissionAreaType: 3, _KeepEdgeTransparency: 0, _SoftParticlesEnabled: 1",
            &["edge_alpha", "soft_fade"],
        ),
        ("_DistortionIntensityCoord: 1", &["scene"]),
    ] {
        let imported = import_nova_material(floats);
        assert_eq!(imported.notes, []);
        for node in expected_nodes {
            assert!(
                imported.text.contains(&format!("\n{node} = ")),
                "no {node} in {}",
                imported.text
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded_config(8))]

    #[test]
    fn mutated_material_compiles(mutations in arbitrary_mutations(1..12)) {
        let floats = apply_mutations(MAP_FEATURES.into(), &mutations);
        prop_assert_eq!(import_nova_material(&String::from_utf8_lossy(&floats)).emitter_count, 1);
    }
}
