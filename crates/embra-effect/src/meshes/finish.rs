//! Gives a generated surface its noise, normals and colors.

use std::collections::HashMap;

use embra_asset::{Model, Vertex};
use embra_kernel::hash;
use glam::{Vec3, Vec4};

use super::{MeshCommon, Surface};
use crate::Curve;
use crate::values::{Profile, Ramp};

/// Returns a number from -1 to 1 that depends only on `seed` and `index`.
pub(super) fn get_random_number(seed: u32, index: u32) -> f32 {
    (hash(hash(seed) ^ index) >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// Returns smooth noise at `point`, with features of size 1 and each component from -1 to 1.
fn sample_noise(point: Vec3, seed: u32) -> Vec3 {
    let cell = point.floor();
    let weights = (point - cell).map(|fraction| fraction * fraction * (3.0 - 2.0 * fraction));
    let get_corner = |corner: u32| {
        let is_far = glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let coordinates = (cell + Vec3::select(is_far, Vec3::ONE, Vec3::ZERO)).to_array();
        let corner_seed = coordinates
            .into_iter()
            .fold(seed, |seed, coordinate| hash(seed) ^ coordinate as i32 as u32);
        let value = Vec3::from_array([0, 1, 2].map(|axis| get_random_number(corner_seed, axis)));
        value * Vec3::select(is_far, weights, 1.0 - weights).element_product()
    };
    (0..8).map(get_corner).sum()
}

/// Returns the product of `ramp` and `alpha` at each of `fractions`.
fn sample_colors(
    ramp: &Ramp,
    alpha: &Profile,
    fractions: impl Iterator<Item = f32> + Clone,
) -> Vec<Vec4> {
    let sample = |curve: &Curve| curve.values_at(fractions.clone());
    let channels = ramp.0.curves().each_ref().map(sample);
    let get_color = |(index, alpha): (usize, f32)| {
        let color = Vec4::from_array(channels.each_ref().map(|channel| channel[index]));
        color.with_w(color.w * alpha.min(1.0)).max(Vec4::ZERO)
    };
    sample(&alpha.0).into_iter().enumerate().map(get_color).collect()
}

/// Returns a key that is equal for equal positions, whatever the sign of a zero.
fn get_position_key(position: Vec3) -> [u32; 3] {
    position.to_array().map(|coordinate| (coordinate + 0.0).to_bits())
}

pub(super) fn finish_surface(mut surface: Surface, common: &MeshCommon) -> Model {
    if common.noise > 0.0 {
        // The displacement depends on the position alone, so seams and facets stay closed.
        for vertex in &mut surface.vertices {
            vertex.position +=
                sample_noise(vertex.position / common.noise_size, common.seed as u32)
                    * common.noise;
        }
    }
    let Surface { vertices, mut triangles, is_flat } = surface;
    // Its length is twice the triangle's area.
    let get_face_normal = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|index| vertices[index as usize].position);
        (b - a).cross(c - a)
    };
    triangles.retain(|corners| get_face_normal(corners) != Vec3::ZERO);
    let colors_u =
        sample_colors(&common.color_u, &common.alpha_u, vertices.iter().map(|vertex| vertex.uv.x));
    let colors_v =
        sample_colors(&common.color_v, &common.alpha_v, vertices.iter().map(|vertex| vertex.uv.y));
    let create_vertex = |index: usize, normal: Vec3| Vertex {
        position: vertices[index].position.into(),
        normal: normal.normalize_or(Vec3::Y).into(),
        uv: vertices[index].uv.into(),
        color: (colors_u[index] * colors_v[index]).into(),
    };

    if is_flat || common.flat {
        let create_corners = |corners: &[u32; 3]| {
            corners.map(|index| create_vertex(index as usize, get_face_normal(corners)))
        };
        let vertices = triangles.iter().flat_map(create_corners).collect();
        let triangles =
            (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
        return Model { vertices, triangles: triangles.collect() };
    }
    let mut normals: HashMap<_, Vec3> = HashMap::new();
    for corners in &triangles {
        let face_normal = get_face_normal(corners);
        for &index in corners {
            *normals.entry(get_position_key(vertices[index as usize].position)).or_default() +=
                face_normal;
        }
    }
    let get_normal =
        |index: usize| normals.get(&get_position_key(vertices[index].position)).copied();
    let vertices = (0..vertices.len())
        .map(|index| create_vertex(index, get_normal(index).unwrap_or_default()));
    Model { vertices: vertices.collect(), triangles }
}
