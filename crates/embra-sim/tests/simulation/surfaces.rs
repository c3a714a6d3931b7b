//! Shapes that come from files.

use embra_effect::Error;
use embra_effect::assets::{AssetPath, Assets, Memory};

use crate::*;

/// Two triangles that share the edge along X and face up, with areas of 1 and 3.
const VERTICES: [[f32; 3]; 4] = [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 0.0, 3.0]];
const INDICES: [u16; 6] = [0, 1, 2, 0, 3, 1];

fn create_geometry_buffer() -> Vec<u8> {
    [bytemuck::cast_slice(&VERTICES), bytemuck::cast_slice::<_, u8>(&INDICES)].concat()
}

/// Returns a glTF document whose parent node translates the mesh 5 m up.
fn format_gltf(uri: &str) -> String {
    format!(
        r#"{{"asset":{{"version":"2.0"}},"scene":0,"scenes":[{{"nodes":[0]}}],
        "nodes":[{{"translation":[0,5,0],"children":[1]}},{{"mesh":0}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"indices":1}}]}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3","min":[0,0,-1],"max":[2,0,3]}},
        {{"bufferView":0,"byteOffset":48,"componentType":5123,"count":6,"type":"SCALAR"}}],
        "bufferViews":[{{"buffer":0,"byteLength":60}}],"buffers":[{{{uri}"byteLength":60}}]}}"#
    )
}

pub(crate) fn create_glb() -> Vec<u8> {
    let mut json = format_gltf("").into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let to_word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", to_word(2), to_word(88 + json.len()), to_word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &to_word(60), b"BIN\0", &create_geometry_buffer()].concat()
}

fn load_shape(keys: &str, file: Vec<u8>) -> Result<Effect, Error> {
    let files = Memory::new();
    let effect = format!(
        "version = 1\n[[emitter]]\nbursts = [{{ count = 20000 }}]\nlifetime = 9\nshape = {{ file = 'art/a', {keys} }}"
    );
    for (path, bytes) in
        [("a.fx.toml", effect.into()), ("art/a", file), ("art/b c.bin", create_geometry_buffer())]
    {
        files.insert(path, bytes).unwrap();
    }
    Assets::new(files).load(&AssetPath::new("a.fx.toml").unwrap()).0
}

/// Returns the particles' positions after they have moved one meter.
fn sample_positions(keys: &str, file: Vec<u8>) -> Vec<Vec3> {
    let effect = load_shape(keys, file).unwrap();
    let radius = effect.get_conservative_bounds(false).radius;
    let positions: Vec<_> = simulate_for(with_instance(Simulation::new(effect)), 1.0, 1.0)
        .iter()
        .map(get_position)
        .collect();
    assert!(radius < 20.0 && positions.iter().all(|point| point.length() < radius));
    positions
}

#[track_caller]
fn assert_centroid(positions: &[Vec3], expected: [f32; 3]) {
    let mean = positions.iter().sum::<Vec3>() / positions.len() as f32;
    assert!(mean.abs_diff_eq(expected.into(), 0.025), "{mean}, expected {expected:?}");
}

#[test]
fn mesh_emits_from_faces_edges_or_vertices() {
    for file in [create_glb(), format_gltf(r#""uri":"b%20c.bin","#).into()] {
        assert_centroid(
            &sample_positions("type = 'mesh'", file.clone()),
            [2.0 / 3.0, 6.0, 2.0 / 3.0],
        );
        assert_centroid(
            &sample_positions("type = 'mesh', from = 'vertices'", file.clone()),
            [0.5, 6.0, 0.5],
        );
        // The edges have lengths of 2, 1, 3, √5 and √13.
        let short_edge = 5_f32.sqrt();
        let long_edge = 13_f32.sqrt();
        let [x, z] = [2.0 + short_edge + long_edge, 4.0 - 0.5 * short_edge + 1.5 * long_edge]
            .map(|sum| sum / (6.0 + short_edge + long_edge));
        assert_centroid(&sample_positions("type = 'mesh', from = 'edges'", file), [x, 6.0, z]);
    }
}

#[test]
fn corrupt_model_loads_or_reports_error_at_file_key() {
    let valid_bytes = create_glb();
    let mut rejected_count = 0;
    for (index, byte) in (0..valid_bytes.len())
        .flat_map(|index| [0, b'0', b'1', b'9', 255].map(|byte| (index, byte)))
    {
        let mut damaged = valid_bytes.clone();
        damaged[index] = byte;
        if byte != valid_bytes[index]
            && (index < 24 || valid_bytes[index].is_ascii_digit() || index + 70 > valid_bytes.len())
            && let Err(error) = load_shape("type = 'mesh'", damaged)
        {
            assert_eq!(error.key(), "emitter[0].shape.file");
            rejected_count += 1;
        }
    }
    assert!(rejected_count > 200, "{rejected_count}");
}

#[test]
fn image_emits_by_brightness_and_opacity() {
    let encode_png = |pixel: fn(u32, u32) -> [u8; 4]| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        let pixels = image::RgbaImage::from_fn(1024, 512, |x, y| pixel(x / 512, y / 256).into());
        pixels.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
        bytes.into_inner()
    };
    // The weights are 3 at the top left, 1 at the top right, and 0 at the bottom.
    let quadrants = encode_png(|x, y| {
        [[[255; 4], [85, 0, 0, 255]], [[0, 0, 0, 255], [255, 255, 255, 0]]][y as usize][x as usize]
    });
    let positions = sample_positions("type = 'image', width = 4", quadrants);
    assert_centroid(&positions, [-0.5, 1.0, -0.5]);
    assert!(positions.iter().all(|point| point.x.abs() <= 2.0 && (-1.0..=0.0).contains(&point.z)));
    let error = load_shape("type = 'image'", encode_png(|_, _| [0; 4])).unwrap_err();
    assert_eq!(error.message(), "this file has nothing to emit from");
}
