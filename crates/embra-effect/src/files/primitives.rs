//! The built-in models. Each fits a 1 m cube centered on the origin, with Y as its axis.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::{Model, Vertex};

/// The number of segments around the axis of a surface of revolution.
const SEGMENT_COUNT: u32 = 48;

pub(super) struct Primitive {
    pub(super) name: &'static str,
    pub(super) build: fn() -> Model,
}

pub(super) const PRIMITIVES: &[Primitive] = &[
    Primitive { name: "quad", build: || append_quad(Model::default(), Vec3::Z, Vec3::Y, 0.0) },
    Primitive { name: "cube", build: build_cube },
    Primitive { name: "sphere", build: || revolve(24, |v| sample_circle(PI * (0.5 - v))) },
    Primitive { name: "dome", build: || revolve(12, |v| sample_circle(PI * 0.5 * (1.0 - v))) },
    Primitive { name: "cylinder", build: || revolve(1, |v| (vec2(0.5, 0.5 - v), Vec2::X)) },
    Primitive {
        name: "cone",
        build: || revolve(12, |v| (vec2(0.5 * v, 0.5 - v), vec2(2.0, 1.0).normalize())),
    },
    Primitive { name: "ring", build: || revolve(4, |v| (vec2(0.25 + 0.25 * v, 0.0), Vec2::Y)) },
    Primitive { name: "disc", build: || revolve(12, |v| (vec2(0.5 * v, 0.0), Vec2::Y)) },
    Primitive { name: "crystal", build: build_crystal },
];

/// The position and the normal at `angle` on a circle with a diameter of 1.
fn sample_circle(angle: f32) -> (Vec2, Vec2) {
    (Vec2::from_angle(angle) * 0.5, Vec2::from_angle(angle))
}

fn create_vertex(position: Vec3, normal: Vec3, uv: Vec2) -> Vertex {
    Vertex { position: position.into(), normal: normal.into(), uv: uv.into(), color: [1.0; 4] }
}

fn append_quad(mut model: Model, normal: Vec3, up: Vec3, distance: f32) -> Model {
    let first = model.vertices.len() as u32;
    let right = up.cross(normal);
    model.vertices.extend([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|uv| {
        create_vertex(normal * distance + right * (uv.x - 0.5) + up * (0.5 - uv.y), normal, uv)
    }));
    model
        .triangles
        .extend([[0, 2, 1], [1, 2, 3]].map(|corners| corners.map(|index| first + index)));
    model
}

fn build_cube() -> Model {
    let normals = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    normals.fold(Model::default(), |model, normal| {
        append_quad(model, normal, if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z }, 0.5)
    })
}

/// Revolves `profile` about Y. `profile` maps a fraction, 0 at the top or inside, to the radius and
/// height and to the normal. The texture's U coordinate runs once around, counterclockwise from X.
fn revolve(ring_count: u32, profile: impl Fn(f32) -> (Vec2, Vec2)) -> Model {
    let mut model = Model::default();
    for (ring, segment) in
        (0..=ring_count).flat_map(|ring| (0..=SEGMENT_COUNT).map(move |segment| (ring, segment)))
    {
        let uv = vec2(segment as f32 / SEGMENT_COUNT as f32, ring as f32 / ring_count as f32);
        let (position, normal) = profile(uv.y);
        let direction = Vec2::from_angle(-TAU * uv.x);
        let [position, normal] = [position, normal]
            .map(|planar| vec3(planar.x * direction.x, planar.y, planar.x * direction.y));
        let current = model.vertices.len() as u32;
        let below = model.vertices.len() as u32 + SEGMENT_COUNT + 1;
        model.vertices.push(create_vertex(position, normal, uv));
        if ring < ring_count && segment < SEGMENT_COUNT {
            model
                .triangles
                .extend([[current, below, current + 1], [current + 1, below, below + 1]]);
        }
    }
    model
}

/// A pentagonal bipyramid with a long tip at the top and a short tip at the bottom.
fn build_crystal() -> Model {
    let equator = [
        (0.0, 0.5, -0.2),
        (0.23, 0.42, -0.1),
        (0.41, 0.5, -0.27),
        (0.63, 0.4, -0.13),
        (0.8, 0.47, -0.24),
    ];
    let corner = |index: usize| {
        let (turn_fraction, radius, height) = equator[index % equator.len()];
        let direction = Vec2::from_angle(-TAU * turn_fraction) * radius;
        vec3(direction.x, height, direction.y)
    };
    let mut model = Model::default();
    for [a, b] in (0..equator.len()).map(|index| [corner(index), corner(index + 1)]) {
        for [a, b, tip] in [[a, b, Vec3::Y * 0.5], [b, a, Vec3::Y * -0.5]] {
            let normal = (b - a).cross(tip - a).normalize();
            let first = model.vertices.len() as u32;
            model.vertices.extend([a, b, tip].map(|position| {
                create_vertex(position, normal, vec2(position.x + 0.5, 0.5 - position.y))
            }));
            model.triangles.push([first, first + 1, first + 2]);
        }
    }
    model
}

/// The name of each built-in model, without the `builtin:` prefix.
pub fn built_in_models() -> impl Iterator<Item = &'static str> {
    PRIMITIVES.iter().map(|primitive| primitive.name)
}
