//! Models as artists export them: glTF with its optional features, FBX and OBJ.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use embra_effect::asset::material::Geometry;
use embra_effect::asset::{AssetPath, Model};
use embra_effect::assets::{Assets, Memory};
use glam::Vec3;
use serde_json::{Value, json};

use crate::with_keys;

/// The corners of a unit square, in the order of a strip, and then the sparse index 3 and its value.
const BUFFER: [f32; 16] =
    [0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0., f32::from_bits(3), 5., 1., 0.];

fn load_model(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Arc<Model>, String> {
    let files = Memory::new();
    files.insert(name, bytes.into()).unwrap();
    files
        .insert("a.fx.toml", with_keys(&format!("draw = {{ type = 'mesh', file = '{name}' }}")))
        .unwrap();
    let effect = Assets::new(files)
        .load(&AssetPath::new("a.fx.toml").unwrap())
        .0
        .map_err(|error| error.to_string())?;
    let Geometry::Meshes { model, .. } = &effect.emitters()[0].renderers[0].materials[0].geometry
    else {
        panic!()
    };
    Ok(model.clone())
}

/// Loads a glTF file of one square after `modify`.
fn load_gltf(modify: impl FnOnce(&mut Value)) -> Result<Arc<Model>, String> {
    let data = BASE64_STANDARD.encode(bytemuck::cast_slice(&BUFFER));
    let mut root = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }, {}],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 64 }],
        "buffers": [{ "byteLength": 64, "uri": format!("data:application/octet-stream;base64,{data}") }],
    });
    modify(&mut root);
    load_model("a.gltf", format!("\u{feff}{root}"))
}

fn get_max_corner(model: &Model) -> Vec3 {
    model.vertices.iter().map(|vertex| Vec3::from(vertex.position)).fold(Vec3::MIN, Vec3::max)
}

/// Returns the sum of each triangle's area times the direction from which it is counterclockwise.
fn sum_area_vectors(model: &Model) -> Vec3 {
    let get_area_vector = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|index| Vec3::from(model.vertices[index as usize].position));
        (b - a).cross(c - a) / 2.0
    };
    model.triangles.iter().map(get_area_vector).sum()
}

#[test]
fn gltf_strips_fans_and_mirrors_keep_their_front() {
    assert_eq!(sum_area_vectors(&load_gltf(|_| {}).unwrap()), Vec3::Z);
    let mirrored = load_gltf(|root| root["nodes"][0]["scale"] = json!([-1, 1, 1])).unwrap();
    assert_eq!(
        (sum_area_vectors(&mirrored), mirrored.vertices[0].normal),
        (Vec3::Z, [0.0, 0.0, 1.0])
    );
    let fan = load_gltf(|root| root["meshes"][0]["primitives"][0]["mode"] = json!(6)).unwrap();
    let corners = fan.triangles[1].map(|index| fan.vertices[index as usize].position);
    assert_eq!(corners, [[0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0; 3]]);
}

#[test]
fn gltf_lines_and_points_are_skipped() {
    let primitives =
        [0, 1, 3, 5].map(|mode| json!({ "attributes": { "POSITION": 0 }, "mode": mode }));
    assert_eq!(
        load_gltf(|root| root["meshes"][0]["primitives"] = json!(primitives))
            .unwrap()
            .triangles
            .len(),
        2
    );
    let error =
        load_gltf(|root| root["meshes"][0]["primitives"] = json!(primitives[..3])).unwrap_err();
    assert!(error.contains("has no triangles"), "{error}");
}

#[test]
fn gltf_sparse_accessor_replaces_values() {
    let create_sparse = |count: u32| {
        json!({
            "count": count,
            "indices": { "bufferView": 0, "byteOffset": 48, "componentType": 5125 },
            "values": { "bufferView": 0, "byteOffset": 52 },
        })
    };
    let model = load_gltf(|root| root["accessors"][0]["sparse"] = create_sparse(1)).unwrap();
    assert_eq!(get_max_corner(&model), Vec3::new(5.0, 1.0, 0.0));
    for count in [0, 2, u32::MAX] {
        assert!(load_gltf(|root| root["accessors"][0]["sparse"] = create_sparse(count)).is_err());
    }
}

#[test]
fn gltf_skin_ignores_its_nodes_transform() {
    let model = load_gltf(|root| {
        root["nodes"][0] = json!({ "mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01] });
        root["skins"] = json!([{ "joints": [1] }]);
    });
    assert_eq!(get_max_corner(&model.unwrap()).x, 1.0);
}

#[test]
fn gltf_morph_targets_have_their_default_weights() {
    for (node_weights, expected_width) in [(Value::Null, 2.0), (json!([0.5]), 1.5)] {
        let model = load_gltf(|root| {
            root["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 0 }]);
            root["meshes"][0]["weights"] = json!([1]);
            root["nodes"][0]["weights"] = node_weights;
        });
        assert_eq!(get_max_corner(&model.unwrap()).x, expected_width);
    }
}

#[test]
fn gltf_can_require_extensions_that_leave_triangles_alone() {
    let model = load_gltf(|root| {
        let names = [
            "KHR_materials_unlit",
            "KHR_texture_basisu",
            "KHR_lights_punctual",
            "KHR_animation_pointer",
        ];
        root["extensionsRequired"] = json!(names);
        root["extensionsUsed"] = json!(names);
        root["meshes"][0]["primitives"][0]["material"] = json!(0);
        root["materials"] = json!([{ "extensions": { "KHR_materials_unlit": {} } }]);
        root["textures"] = json!([{ "extensions": { "KHR_texture_basisu": { "source": 0 } } }]);
        root["animations"] =
            json!([{ "channels": [{ "sampler": 0, "target": { "path": "pointer" } }] }]);
    });
    assert_eq!(model.unwrap().triangles.len(), 2);
    let error =
        load_gltf(|root| root["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]))
            .unwrap_err();
    assert!(
        error.contains("the extension `KHR_draco_mesh_compression` is not supported"),
        "{error}"
    );
}

const OBJ: &str = "mtllib missing.mtl\nv 0 0 0 1 0.5 0\nv 2 0 0 1 1 1\nv 2 1 0 1 1 1\nv 0 1 0 1 1 1\n\
    vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nusemtl none\nf 1/1/1 2/2/1 3/3/1 4/4/1\nl 1 3\n";

#[test]
fn obj_has_positions_uvs_and_linear_colors() {
    for text in [OBJ.to_owned(), format!("\u{feff}{}", OBJ.replace('\n', "\r\n"))] {
        let model = load_model("岩石.OBJ", text).unwrap();
        assert_eq!((model.vertices.len(), sum_area_vectors(&model)), (4, Vec3::Z * 2.0));
        let corner = model.vertices.iter().find(|vertex| vertex.position == [0.0; 3]).unwrap();
        assert_eq!((corner.uv, corner.normal), ([0.0, 1.0], [0.0, 0.0, 1.0]));
        assert!((corner.color[1] - 0.214).abs() < 1e-3 && corner.color[3] == 1.0, "{corner:?}");
    }
    let bare = load_model("a.obj", "v 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3").unwrap();
    assert_eq!((bare.vertices[0].normal, bare.vertices[0].color), ([0.0, 1.0, 0.0], [1.0; 4]));
}

#[test]
fn obj_face_without_attributes_gets_its_own_normal() {
    let model = load_model("a.obj", format!("{OBJ}v 0 0 -1 1 1 1\nf 1 2 5")).unwrap();
    let corner = model.vertices[model.triangles[2][0] as usize];
    assert_eq!((corner.normal, corner.uv), ([0.0, 1.0, 0.0], [0.0; 2]));
}

/// A square of 100 cm that lies 200 cm up, in a scene whose up axis is Z.
const FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: {
    Properties70: {
        P: "UpAxis", "int", "Integer", "", 2
        P: "UpAxisSign", "int", "Integer", "", 1
        P: "FrontAxis", "int", "Integer", "", 1
        P: "FrontAxisSign", "int", "Integer", "", -1
        P: "CoordAxis", "int", "Integer", "", 0
        P: "CoordAxisSign", "int", "Integer", "", 1
        P: "UnitScaleFactor", "double", "Number", "", 1
    }
}
Objects: {
    Geometry: 1, "Geometry::Square", "Mesh" {
        Vertices: *12 { a: 0,0,0, 100,0,0, 100,100,0, 0,100,0 }
        PolygonVertexIndex: *4 { a: 0,1,2,-4 }
    }
    Model: 2, "Model::Square", "Mesh" {
        Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A", 0,0,200 }
    }
}
Connections: {
    C: "OO", 2, 0
    C: "OO", 1, 2
}
"#;

#[test]
fn fbx_is_converted_to_meters_with_y_up() {
    let model = load_model("a.fbx", FBX).unwrap();
    assert!(
        get_max_corner(&model).abs_diff_eq(Vec3::new(1.0, 2.0, 0.0), 1e-5),
        "{:?}",
        model.vertices
    );
    assert!(sum_area_vectors(&model).abs_diff_eq(Vec3::Y, 1e-5));
    assert!(Vec3::from(model.vertices[0].normal).abs_diff_eq(Vec3::Y, 1e-5));
}

#[test]
fn invalid_models_name_their_cause() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    for name in ["a.glb", "a.gltf", "a.fbx", "a.obj"] {
        let error = load_model(name, pointer).unwrap_err();
        assert!(
            error.contains("is a Git LFS pointer") && error.contains("git lfs pull"),
            "{error}"
        );
    }
    assert!(
        load_model("a.obj", "v 0 0 0\nf 1 2 3")
            .unwrap_err()
            .contains("cannot read `a.obj`: a face has a vertex index that is out of range")
    );
    assert!(
        load_model("a.obj", OBJ.replace("v 2 0 0", "v 1e30 0 0"))
            .unwrap_err()
            .contains("too large")
    );
    // A truncated file can still be valid.
    let error_count =
        (0..FBX.len()).filter(|&length| load_model("a.fbx", &FBX[..length]).is_err()).count();
    assert!(error_count > FBX.len() - 20);
}
