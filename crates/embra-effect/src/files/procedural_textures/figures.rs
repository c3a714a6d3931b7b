//! Textures built from geometric outlines.

use embra_kernel::{Float, Vec3};

use super::Point;
use super::math::{fract, gaussian, power, smoothstep};

/// The coverage of a line of `width` at `distance`, with a faint halo.
fn line_coverage(distance: Float, width: f32) -> Float {
    smoothstep(width + 0.003, width - 0.002, distance.abs()) * 0.88
        + gaussian(distance, width * 3.5) * 0.12
}

fn distance_to_segments<'t>(point: Point<'t>, segments: &[[[f32; 2]; 2]]) -> Float<'t> {
    segments.iter().fold(point.x * 0.0 + 9.0, |distance, &[from, to]| {
        distance.min(point.distance_to_segment(from, to))
    })
}

pub(super) fn disc(point: Point) -> Float {
    smoothstep(0.98, 0.94, point.radius())
}

pub(super) fn bubble(point: Point) -> Float {
    let skin = 0.06 + 0.8 * power(point.radius() / 0.94, 7.0);
    (skin + gaussian(point.relative_to(-0.35, 0.42).radius(), 0.15))
        * smoothstep(0.97, 0.92, point.radius())
}

pub(super) fn plus(point: Point) -> Float {
    let distance = point.fold_into_wedge(4.0).distance_to_segment([0.0, 0.0], [0.5, 0.0]);
    smoothstep(0.2, 0.16, distance) * 0.85
        + gaussian(distance, 0.24) * 0.15 * smoothstep(1.0, 0.8, point.radius())
}

pub(super) fn pentagram(point: Point) -> Float {
    let point = Point { x: -point.y, y: point.x, ..point }.fold_into_wedge(5.0);
    smoothstep(0.02, -0.02, (point.x - 0.95) * 0.43 + point.y * 0.9)
}

pub(super) fn snowflake(point: Point) -> Float {
    let segments =
        [[[0.0, 0.0], [0.88, 0.0]], [[0.3, 0.0], [0.46, 0.22]], [[0.58, 0.0], [0.71, 0.17]]];
    smoothstep(0.06, 0.025, distance_to_segments(point.fold_into_wedge(6.0), &segments))
        + gaussian(point.radius(), 0.4) * 0.25 * smoothstep(1.0, 0.7, point.radius())
}

pub(super) fn runes(point: Point) -> Float {
    const GLYPH_COUNT: f32 = 36.0;
    let radius = point.radius();
    let glyph_position = point.angle_in_turns() * GLYPH_COUNT;
    let glyph =
        Point { x: (fract(glyph_position) - 0.5) * (5.3 / GLYPH_COUNT), y: radius - 0.85, ..point };
    let [w, h] = [0.032, 0.05];
    let segments = [
        [[-w, h], [w, 0.0]],
        [[w, 0.0], [-w, -h]],
        [[-w, 0.0], [w, h]],
        [[-w, h], [w, h]],
        [[0.0, 0.0], [w, -h]],
        [[-w, -h], [w, -h]],
        [[w, -h], [w, h * 0.3]],
    ];
    let glyph_noise = |salt| Vec3::new(glyph_position.floor(), point.time, point.time).noise(salt);
    let stem = glyph_noise(9).gt(0.0).select(-w, 0.0);
    let glyph_distance = segments.iter().zip(0..).fold(
        glyph.relative_to(stem, 0.0).distance_to_segment([0.0, -h], [0.0, h]),
        |distance, (&[from, to], salt)| {
            distance.min(glyph_noise(salt).gt(0.3).select(glyph.distance_to_segment(from, to), 9.0))
        },
    );
    let ticks = point.fold_into_wedge(72.0).distance_to_segment([0.705, 0.0], [0.735, 0.0]);
    let rings = [(0.965, 0.008), (0.935, 0.003), (0.765, 0.005), (0.68, 0.003)];
    let lines = rings.into_iter().fold(
        line_coverage(glyph_distance, 0.005).max(line_coverage(ticks, 0.003)),
        |coverage, (ring_radius, width)| coverage.max(line_coverage(radius - ring_radius, width)),
    );
    lines * smoothstep(1.0, 0.985, radius)
}

pub(super) fn sigil(point: Point) -> Float {
    let wedge = point.fold_into_wedge(6.0);
    let radius = point.radius();
    let seal = wedge.relative_to(0.8, 0.0).radius();
    let star =
        distance_to_segments(wedge, &[[[0.8, 0.0], [0.4, 0.231]], [[0.4, 0.0], [0.4, 0.231]]]);
    let petals = point.fold_into_wedge(12.0).distance_to_segment([0.36, 0.0], [0.2, 0.054]);
    let outer = line_coverage(star, 0.007).max(line_coverage(radius - 0.8, 0.005))
        * seal.gt(0.13).select(1.0, 0.0);
    let coverages = [
        line_coverage(seal - 0.13, 0.006),
        line_coverage(seal, 0.035),
        line_coverage(radius - 0.37, 0.005),
        line_coverage(radius - 0.2, 0.005),
        line_coverage(petals, 0.004),
        line_coverage(radius - 0.08, 0.012),
    ];
    coverages.into_iter().fold(outer, Float::max)
}

pub(super) fn hexagons(point: Point) -> Float {
    // Two columns and two rows of cells, stretched so that the hexagons are regular.
    let cell = |shift: f32| {
        let [x, y] = [fract(point.x + shift) - 0.5, (fract(point.y * 0.5 + shift) - 0.5) * 1.732]
            .map(Float::abs);
        x.max(x * 0.5 + y * 0.866)
    };
    let to_edge = 0.5 - cell(0.0).min(cell(0.5));
    smoothstep(0.035, 0.015, to_edge) * 0.75 + (to_edge * -9.0).exp() * 0.25
}
