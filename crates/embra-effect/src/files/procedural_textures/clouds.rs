//! Textures built from noise.

use std::f32::consts::TAU;

use embra_kernel::{Float, Vec3};

use super::Point;
use super::math::{fractal_noise, gaussian, power, random, smoothstep};

pub(super) fn noise(point: Point) -> Float {
    // The sigmoid makes the values about uniform from 0 to 1, so that a dissolve proceeds at a
    // constant rate.
    1.0 / (1.0 + (point.tileable_noise([4.0, 4.0], 5, 11) * -4.2).exp())
}

pub(super) fn streaks(point: Point) -> Float {
    power(smoothstep(-0.7, 0.9, point.tileable_noise([1.6, 11.0], 4, 21)), 1.6)
}

pub(super) fn veins(point: Point) -> Float {
    let [large, small] = [(3.5, 31), (6.0, 41)]
        .map(|(frequency, salt)| point.tileable_noise([frequency; 2], 3, salt).abs());
    (large * -11.0).exp() * 0.8 + (small * -14.0).exp() * 0.35
}

pub(super) fn ripples(point: Point) -> Float {
    point.tileable_noise([4.0, 4.0], 2, 51) * 0.45
}

pub(super) fn scorch(point: Point) -> Float {
    let radius = point.radius();
    let grain = fractal_noise(Vec3::new(point.x, point.y, point.time) * 7.0, 4, 61);
    smoothstep(
        0.85,
        0.2,
        radius * (1.0 + point.angular_noise(30.0, radius, 65) * 0.35) + grain * 0.1,
    ) * smoothstep(1.0, 0.8, radius)
}

pub(super) fn cracks(point: Point) -> Float {
    let warp = |salt| fractal_noise(Vec3::new(point.x, point.y, point.time) * 5.0, 3, salt) * 0.045;
    let warped = point.relative_to(warp(71), warp(75));
    let radius = point.radius();
    let mut nearest = radius * 0.0 + 9.0;
    let mut second = radius * 0.0 + 9.0;
    for index in 0..40 {
        let site = glam::Vec2::from_angle(index as f32 * 2.4 + random(index, 1))
            * (0.08 + 0.55 * (index as f32 / 40.0));
        let distance = warped.relative_to(site.x, site.y).radius();
        second = second.min(nearest.max(distance));
        nearest = nearest.min(distance);
    }
    let gap = (second - nearest) * (1.0 + 3.0 * radius * radius);
    let fade = smoothstep(0.95, 0.25, radius + warp(79) * 3.0);
    (gaussian(gap, 0.002 + 0.022 * fade) * 0.85 + gaussian(gap, 0.07) * 0.15)
        * fade
        * smoothstep(1.0, 0.9, radius)
}

/// The thickness of a cluster of round puffs, which expand and distort over time.
fn puff_thickness(point: Point) -> Float {
    let point = Point { x: point.x * 0.76, y: point.y * 0.76, ..point };
    let warp = |salt| {
        fractal_noise(Vec3::new(point.x * 2.6, point.y * 2.6, point.time * 1.6), 4, salt)
            * (0.07 + 0.08 * point.time)
    };
    let warped = point.relative_to(warp(81), warp(85));
    let mut sum = point.time * 0.0;
    for index in 0..26 {
        let radial_fraction = (index as f32 / 25.0).sqrt();
        let angle = point.time * (random(index, 2) - 0.5)
            + (index as f32 * 2.4 + random(index, 3) * TAU * 0.1);
        let distance = (0.46 + 0.12 * point.time) * radial_fraction;
        let radius = (0.42 - 0.22 * radial_fraction) * (0.8 + 0.4 * random(index, 4));
        let normalized_distance =
            warped.relative_to(angle.cos() * distance, angle.sin() * distance).radius() / radius;
        let dome = (1.0 - normalized_distance * normalized_distance).max(0.0);
        let height = dome * (radius + (1.0 - radial_fraction) * 0.25 + random(index, 5) * 0.12);
        sum += height * height * height * height;
    }
    sum.sqrt().sqrt()
}

pub(super) fn smoke_height(point: Point) -> Float {
    puff_thickness(point) * 0.55
}

pub(super) fn smoke(point: Point) -> [Float; 2] {
    let thickness = puff_thickness(point);
    let grain = fractal_noise(Vec3::new(point.x * 3.5, point.y * 3.5, point.time * 2.0), 5, 91);
    let density = (thickness * (1.0 + 0.5 * grain)
        + (grain - 0.55) * point.time * 0.22 * smoothstep(0.0, 0.1, thickness))
    .max(0.0);
    let alpha =
        smoothstep(0.0, 0.5 + 0.3 * point.time, density) * smoothstep(1.0, 0.82, point.radius());
    // Ambient occlusion: crevices are darker than the surrounding puffs.
    let neighbors = [[0.07, 0.04], [-0.07, 0.04], [0.0, -0.08]]
        .map(|[x, y]| puff_thickness(point.relative_to(x, y)));
    let occlusion = thickness - (neighbors[0] + neighbors[1] + neighbors[2]) / 3.0;
    [0.62 + occlusion * 3.2 + thickness * 0.25 + grain * 0.1, alpha]
}

pub(super) fn flame(point: Point) -> Float {
    let height = point.y * 0.5 + 0.5;
    let rise = point.time * 2.6;
    let warp = |scale: f32, salt| {
        fractal_noise(
            Vec3::new(point.x * scale, (point.y * 0.6 - rise * 0.5) * scale, point.time * 1.2),
            4,
            salt,
        )
    };
    let warped =
        point.relative_to(warp(1.9, 101) * (0.1 + 0.36 * height), warp(2.3, 105) * 0.3 * height);
    let flame_y = warped.y + 0.38 - point.time * 0.25;
    let width = 0.68 - 0.42 * smoothstep(0.0, 1.1, flame_y);
    let normalized_distance =
        Point { x: warped.x / width, y: flame_y / flame_y.gt(0.0).select(1.15, 0.52), ..point }
            .radius();
    let body = 1.0 - normalized_distance + warp(3.4, 109) * (0.18 + 0.3 * point.time)
        - point.time * point.time * 0.62;
    smoothstep(0.0, 0.16, body)
        * (0.3 + 0.8 * body)
        * smoothstep(1.0, 0.85, point.x.abs().max(point.y.abs()))
}
