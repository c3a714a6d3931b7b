//! Nested prefabs and variants.

use crate::*;

/// An override of the property at `path` of the object `target_id`.
pub(crate) struct Override {
    target_id: i64,
    path: &'static str,
    value: &'static str,
}

/// Returns the YAML of an instance of the prefab `source`, under the transform `parent_id`.
pub(crate) fn build_instance(
    id: i64,
    source: &str,
    parent_id: i64,
    overrides: &[Override],
) -> String {
    let guid = get_guid(source);
    let format_override = |Override { target_id, path, value }: &Override| {
        format!(
            "{{target: {{fileID: {target_id}, guid: {guid}}}, propertyPath: '{path}', value: {value}, objectReference: {{fileID: 0}}}}"
        )
    };
    format!(
        "--- !u!1001 &{id}\nPrefabInstance:\n  m_Modification:\n    m_TransformParent: {{fileID: {parent_id}}}\n    \
         m_Modifications: [{}]\n  m_SourcePrefab: {{fileID: 100100000, guid: {guid}, type: 3}}\n",
        overrides.iter().map(format_override).collect::<Vec<_>>().join(", ")
    )
}

#[test]
fn instances_have_independent_transforms_and_overrides() {
    let project = TestProject::new();
    project.add_asset("inner.prefab", build_prefab(""));
    let left = build_instance(
        1000,
        "inner.prefab",
        11,
        &[
            Override { target_id: 11, path: "m_LocalPosition.x", value: "-5" },
            Override { target_id: 10, path: "m_Name", value: "Left" },
        ],
    );
    let right = build_instance(
        2000,
        "inner.prefab",
        11,
        &[
            Override { target_id: 11, path: "m_LocalPosition.x", value: "5" },
            Override { target_id: 12, path: "InitialModule.startSpeed.scalar", value: "7" },
        ],
    );
    let imported = project.import("outer.prefab", build_prefab("") + &left + &right).unwrap();
    let mut particles = simulate(&imported, 1.0);
    particles.sort_by(|a, b| a.position[0].total_cmp(&b.position[0]));
    assert_eq!(particles.len(), 3);
    assert_position(&particles[0], [-5.0, 0.0, -2.0], 1e-2);
    assert_position(&particles[2], [5.0, 0.0, -7.0], 1e-2);
    assert!(imported.text.contains("\"Left\""));
}

#[test]
fn nested_variants_combine_overrides() {
    let project = TestProject::new();
    project.add_asset("base.prefab", build_prefab(""));
    let count_override = Override {
        target_id: 12,
        path: "EmissionModule.m_Bursts.Array.data[0].countCurve.scalar",
        value: "4",
    };
    project.add_asset(
        "many.prefab",
        YAML_HEADER.to_owned() + &build_instance(1024, "base.prefab", 0, &[count_override]),
    );
    // The id of an instantiated object is the XOR of its source id and the instance's id.
    let fast = build_instance(
        4096,
        "many.prefab",
        0,
        &[Override { target_id: 12 ^ 1024, path: "InitialModule.startSpeed.scalar", value: "9" }],
    );
    let particles =
        simulate(&project.import("fast.prefab", YAML_HEADER.to_owned() + &fast).unwrap(), 1.0);
    assert_eq!(particles.len(), 4);
    assert_position(&particles[0], [0.0, 0.0, -9.0], 1e-2);
}

#[test]
fn importer_indexes_project_once() {
    let project = TestProject::new();
    let mut importer = Importer::new();
    project.add_asset("inner.prefab", build_prefab(""));
    project.add_asset(
        "outer.prefab",
        YAML_HEADER.to_owned() + &build_instance(1024, "inner.prefab", 0, &[]),
    );
    let count_emitters = |importer: &mut Importer| {
        importer
            .import(&project.get_asset_path("outer.prefab"), &project.output_path())
            .unwrap()
            .emitter_count
    };
    assert_eq!(count_emitters(&mut importer), 1);
    std::fs::remove_file(project.get_asset_path("inner.prefab.meta")).unwrap();
    assert_eq!([count_emitters(&mut importer), count_emitters(&mut Importer::new())], [1, 0]);
}
