//! The geometry of procedural meshes, against closed-form values.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::sync::Arc;

use embra_effect::Effect;
use embra_effect::asset::material::Geometry;
use embra_effect::asset::{Model, Vertex};
use embra_effect::meshes::MeshGenerator;
use embra_effect::settings::Family;
use glam::Vec3;

use crate::with_keys;

fn try_generate(keys: &str) -> Result<Arc<Model>, String> {
    let effect = Effect::parse(&with_keys(&format!(
        "draw = {{ type = 'mesh', procedural = {{ {keys} }} }}"
    )));
    let effect = effect.map_err(|error| error.to_string())?;
    let Geometry::Meshes { model, .. } = &effect.emitters()[0].renderers[0].materials[0].geometry
    else {
        panic!()
    };
    Ok(model.clone())
}

fn generate(keys: &str) -> Arc<Model> {
    try_generate(keys).unwrap()
}

fn iter_triangles(model: &Model) -> impl Iterator<Item = [Vec3; 3]> {
    model
        .triangles
        .iter()
        .map(|corners| corners.map(|index| model.vertices[index as usize].position.into()))
}

fn sum_areas(model: &Model) -> f32 {
    iter_triangles(model).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// Returns the volume of a closed model, which is positive if its triangles face outward.
fn compute_volume(model: &Model) -> f32 {
    iter_triangles(model).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Returns whether each edge is used equally often in both directions.
fn is_closed(model: &Model) -> bool {
    let mut balances: HashMap<_, i32> = HashMap::new();
    for corners in iter_triangles(model) {
        let [a, b, c] =
            corners.map(|corner| corner.to_array().map(|coordinate| (coordinate + 0.0).to_bits()));
        for [from, to] in [[a, b], [b, c], [c, a]] {
            *balances.entry([from.min(to), from.max(to)]).or_default() +=
                if from < to { 1 } else { -1 };
        }
    }
    balances.values().all(|&balance| balance == 0)
}

fn find_vertex(model: &Model, uv: [f32; 2]) -> Vertex {
    *model.vertices.iter().find(|vertex| vertex.uv == uv).unwrap()
}

#[track_caller]
fn assert_position(model: &Model, uv: [f32; 2], expected: [f32; 3]) {
    let position = Vec3::from(find_vertex(model, uv).position);
    assert!(
        position.abs_diff_eq(expected.into(), 1e-4),
        "expected {expected:?} at {uv:?}, got {position}"
    );
}

fn list_type_names() -> Vec<&'static str> {
    <dyn MeshGenerator>::members().iter().map(|member| member.settings().type_name()).collect()
}

#[test]
fn areas_match_their_formulas() {
    for (keys, expected) in [
        ("type = 'cylinder', height = 2", 2.0 * PI),
        ("type = 'cylinder', profile = 2, angle = 90", PI / 2.0),
        ("type = 'cone', top_radius = 3, height = 4", 15.0 * PI),
        ("type = 'ring', inner_radius = 1, outer_radius = 2", 3.0 * PI),
        ("type = 'dome', radius = 1", 2.0 * PI),
        ("type = 'arc', radius = 2, width = 1", 1.5 * PI),
        ("type = 'arc', radius = 2, width = 1, tilt = 90", 2.0 * PI),
        ("type = 'crescent', radius = 2, width = 1, tilt = 90, peak = 0.8", 2.0 * PI * 2.0 / 3.0),
        ("type = 'spiral', turns = 3, width = 0.1", 0.3 * PI),
        ("type = 'tube', points = [[0, 0, 0], [0, 3, 4]], radius = 0.5", 5.0 * PI),
    ] {
        let area = sum_areas(&generate(keys));
        assert!((area / expected - 1.0).abs() < 0.01, "{keys}: expected {expected}, got {area}");
    }
}

#[test]
fn closed_shapes_stay_closed_and_face_outward() {
    let knot = "type = 'tube', points = [[0, 0, 0], [2, 1, 0], [2, 0, 2], [1, 2, 3], [0, 1, 2], [0, 0, 0]]";
    let sphere = "type = 'dome', radius = 1, coverage = 180";
    for seed in 0..40 {
        let rock = format!("type = 'rock', facets = {}, irregularity = 1", 8 + 3 * seed);
        let shard = format!("type = 'shard', sides = {}, irregularity = 1", 3 + seed % 8);
        let shapes = [&*rock, &shard, knot, sphere];
        for keys in &shapes[..if seed < 2 { 4 } else { 2 }] {
            let model = generate(&format!("{keys}, seed = {seed}, noise = 0.02, twist = 360"));
            assert!(is_closed(&model), "{keys}, seed {seed}");
            assert!(
                compute_volume(&generate(&format!("{keys}, seed = {seed}"))) > 0.01,
                "{keys}, seed {seed}"
            );
        }
    }
    assert!((compute_volume(&generate(sphere)) / (4.0 / 3.0 * PI) - 1.0).abs() < 0.01);
    assert!(!is_closed(&generate("type = 'dome'")));
}

#[test]
fn normals_are_smooth_across_seams_and_poles() {
    for vertex in &generate("type = 'dome', radius = 1, coverage = 180").vertices {
        assert!(Vec3::from(vertex.normal).dot(vertex.position.into()) > 0.999, "{vertex:?}");
    }
    for keys in ["type = 'ring'", "type = 'arc'", "type = 'crescent'"] {
        assert!(generate(keys).vertices.iter().all(|vertex| vertex.normal[1] > 0.999), "{keys}");
    }
    let flat = generate("type = 'cylinder', segments_u = 4, segments_v = 1, flat = true");
    assert!(
        flat.vertices.len() == 24
            && flat.vertices.iter().all(|vertex| (vertex.normal[0].abs() - 0.707).abs() < 1e-3)
    );
}

#[test]
fn u_runs_counterclockwise_and_v_from_top_or_inside() {
    let cylinder = generate("type = 'cylinder', top_radius = 2, bottom_radius = 1, height = 3");
    assert_position(&cylinder, [0.5, 0.0], [0.0, 3.0, -2.0]);
    assert_position(&cylinder, [0.75, 1.0], [-1.0, 0.0, 0.0]);
    let arc =
        generate("type = 'arc', radius = 2, width = 1, width_along = { curve = [[0, 1], [1, 0]] }");
    assert_position(&arc, [0.0, 0.0], [1.0, 0.0, 0.0]);
    assert_position(&arc, [0.5, 0.0], [0.0, 0.0, -1.5]);
    assert_position(&arc, [1.0, 1.0], [-2.0, 0.0, 0.0]);
    assert_position(
        &generate("type = 'arc', radius = 2, width = 1, tilt = 90"),
        [0.5, 0.0],
        [0.0, 1.0, -2.0],
    );
    assert_position(
        &generate("type = 'spiral', turns = 1.5, top_radius = 2, width = 1"),
        [1.0, 0.0],
        [0.0, 1.5, 2.0],
    );
}

#[test]
fn twist_turns_one_end() {
    let cylinder = generate("type = 'cylinder', twist = 90");
    assert_position(&cylinder, [0.5, 1.0], [0.0, 0.0, -0.5]);
    assert_position(&cylinder, [0.5, 0.0], [-0.5, 1.0, 0.0]);
    let arc = generate("type = 'arc', radius = 2, width = 1, twist = 90");
    assert_position(&arc, [0.0, 0.0], [1.0, 0.0, 0.0]);
    assert_position(&arc, [1.0, 0.0], [-2.0, -1.0, 0.0]);
}

#[test]
fn colors_multiply_along_both_directions() {
    let model = generate(
        "type = 'ring', color_u = { gradient = [[0, [1, 0, 0, 1]], [1, [0, 0, 4, 1]]] }, color_v = [0.5, 1, 1, 0.5], \
        alpha_u = { curve = [[0, 0], [1, 1]] }, alpha_v = { curve = [[0, 1], [1, 0]] }",
    );
    assert_eq!(find_vertex(&model, [0.5, 0.25]).color, [0.25, 0.0, 2.0, 0.1875]);
}

#[test]
fn every_type_takes_noise_and_a_seed() {
    for name in list_type_names() {
        let [plain, noisy, same, other] =
            ["seed = 1", "seed = 1, noise = 0.1", "seed = 1, noise = 0.1", "seed = 2, noise = 0.1"]
                .map(|keys| generate(&format!("type = '{name}', {keys}")));
        assert!(noisy.vertices == same.vertices && noisy.vertices != other.vertices, "{name}");
        let get_offset = |(a, b): (&Vertex, &Vertex)| {
            (Vec3::from(a.position) - Vec3::from(b.position)).abs().max_element()
        };
        let max_offset =
            plain.vertices.iter().zip(&noisy.vertices).map(get_offset).fold(0.0, f32::max);
        assert!((0.02..=0.1).contains(&max_offset), "{name}: {max_offset}");
    }
    let rock = generate("type = 'rock', width = 2, height = 1");
    let max_corner =
        rock.vertices.iter().map(|vertex| Vec3::from(vertex.position)).fold(Vec3::MIN, Vec3::max);
    assert_eq!(max_corner, Vec3::new(1.0, 0.5, 1.0));
}

#[test]
fn extreme_keys_give_finite_vertices_or_an_error() {
    for name in list_type_names() {
        for keys in
            ["segments_u = 1, segments_v = 1", "noise = 1e6, noise_size = 0.001, twist = -36000"]
        {
            let Ok(model) = try_generate(&format!("type = '{name}', {keys}")) else { continue };
            assert!(
                bytemuck::cast_slice::<_, f32>(&model.vertices)
                    .iter()
                    .all(|number| number.is_finite()),
                "{name}"
            );
        }
    }
    for (keys, expected) in [
        ("type = 'ring', angle = 0", "draw.procedural: the mesh has no area"),
        (
            "type = 'tube', points = [[1, 1, 1], [1, 1, 1]]",
            "draw.procedural.points: a tube needs two different points",
        ),
        ("type = 'ring', segments_u = 513", "513 is above"),
        ("type = 'cresent'", "did you mean `crescent`?"),
    ] {
        let error = try_generate(keys).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn emitters_share_equal_meshes() {
    let emitters = ["ring", "dome", "ring"]
        .map(|name| format!("[[emitter]]\ndraw = {{ type = 'mesh', procedural = '{name}' }}\n"));
    let effect = Effect::parse(&format!("version = 1\n{}", emitters.concat())).unwrap();
    let [ring, dome, second_ring] =
        [0, 1, 2].map(|index| match &effect.emitters()[index].renderers[0].materials[0].geometry {
            Geometry::Meshes { model, .. } => Arc::as_ptr(model),
            _ => panic!(),
        });
    assert!(ring == second_ring && ring != dome);
}
