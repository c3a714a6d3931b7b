//! Textures of glows and flashes.

use embra_kernel::Float;

use super::Point;
use super::math::{gaussian, power, smoothstep};

/// A smooth falloff that reaches 0 where `distance_squared` is 1.
fn falloff(distance_squared: Float) -> Float {
    let remainder = (1.0 - distance_squared).max(0.0);
    remainder * remainder * remainder * (distance_squared * -2.5).exp()
}

pub(super) fn dot(point: Point) -> Float {
    falloff(point.x * point.x + point.y * point.y)
}

pub(super) fn glow(point: Point) -> Float {
    let radius = point.radius();
    let window = smoothstep(1.0, 0.1, point.radius());
    window / (1.0 + radius * radius * 60.0)
}

pub(super) fn star<'t>(point: Point<'t>) -> Float<'t> {
    let ray = |along: Float<'t>, across| {
        let remainder = (1.0 - along.abs()).max(0.0);
        remainder * remainder * gaussian(across, 0.008 + remainder * remainder * remainder * 0.07)
    };
    ray(point.x, point.y).max(ray(point.y, point.x)) * 0.9
        + falloff(power(point.radius() * 2.2, 2.0)) * 0.45
}

pub(super) fn burst(point: Point) -> Float {
    let radius = point.radius();
    let rays = smoothstep(-0.6, 0.8, point.angular_noise(38.0, point.time, 7));
    let remainder = (1.0 - radius / (0.35 + 0.63 * rays)).max(0.0);
    remainder * remainder * (0.35 + 0.65 * rays.max(smoothstep(0.3, 0.0, radius)))
        + gaussian(radius, 0.14) * 0.5
}

pub(super) fn spark(point: Point) -> Float {
    let head = ((point.y - 0.6) * 2.5).max(0.0);
    let tail = smoothstep(-1.0, 0.6, point.y);
    let across = point.x / (0.35 + 0.65 * tail);
    falloff((across * across + head * head) * 0.9) * tail * smoothstep(1.0, 0.9, point.y)
}

pub(super) fn ring(point: Point) -> Float {
    let ring_distance = point.radius() - 0.85;
    (gaussian(ring_distance, 0.022) * 0.8 + gaussian(ring_distance, 0.07) * 0.2)
        * smoothstep(1.0, 0.95, point.radius())
}

pub(super) fn shockwave(point: Point) -> Float {
    let radius = point.radius();
    let rays = point.angular_noise(46.0, point.radius() * 2.0, 5);
    let behind = (0.95 - radius).max(0.0);
    let wake = (behind * -(9.0 - 5.0 * rays).max(3.0)).exp() * (0.42 + 0.25 * rays)
        + (behind * -45.0).exp() * 0.5;
    wake * smoothstep(0.985, 0.945, radius) * smoothstep(0.3, 0.7, radius)
}

pub(super) fn line(point: Point) -> Float {
    falloff(point.y * point.y)
}

pub(super) fn fade(point: Point) -> Float {
    power(smoothstep(1.0, -1.0, point.y), 2.0) * smoothstep(-1.0, -0.9, point.y)
}
