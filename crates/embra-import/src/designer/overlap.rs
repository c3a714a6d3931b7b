//! Estimates how many of an emitter's particles overlap.

use std::f32::consts::TAU;

use glam::Vec2;

use super::settings::Settings;
use super::{SAME_AS_START, is_radius_mode};
use crate::gamma_blending::estimate_layer_count;

/// Returns the value of `end_key`, or that of `start_key` if the value stays as it starts.
fn read_end_value(settings: &Settings, start_key: &str, end_key: &str) -> f32 {
    let value = settings.get_f32(end_key);
    if value == SAME_AS_START { settings.get_f32(start_key) } else { value }
}

/// Estimates the length and the width of the region that particles fill in `lifespan` seconds.
fn estimate_extent(settings: &Settings, lifespan: f32) -> Vec2 {
    let get_magnitude = |key| settings.get_f32(key).abs();
    let angle_range = 2.0 * get_magnitude("angleVariance").to_radians();
    if is_radius_mode(settings) {
        let start_radius = settings.get_f32("maxRadius");
        let end_radius = read_end_value(settings, "maxRadius", "minRadius");
        let arc = angle_range + get_magnitude("rotatePerSecond").to_radians() * lifespan;
        let width = (start_radius - end_radius).abs() + get_magnitude("maxRadiusVariance");
        return Vec2::new(start_radius.midpoint(end_radius) * arc.min(TAU), width);
    }
    let travel = (get_magnitude("speed") + get_magnitude("speedVariance") / 2.0) * lifespan;
    let gravity = get_magnitude("gravityx").hypot(get_magnitude("gravityy"));
    let source_extent =
        2.0 * Vec2::from(["sourcePositionVariancey", "sourcePositionVariancex"].map(get_magnitude));
    // Particles fade, so about half of their path counts.
    let length = travel / 2.0 + gravity * lifespan * lifespan / 8.0;
    source_extent + Vec2::new(length, travel / 4.0 * angle_range.min(TAU))
}

/// Estimates the number of layers at a typical pixel of the emitter.
pub(super) fn estimate_overlap(settings: &Settings) -> f32 {
    let lifespan = settings.get_f32("particleLifespan").max(0.0)
        + settings.get_f32("particleLifespanVariance").abs() / 4.0;
    let end_size = read_end_value(settings, "startParticleSize", "finishParticleSize");
    let size = settings.get_f32("startParticleSize").midpoint(end_size);
    let particle_count = settings.get_f32("maxParticles") / 2.0;
    estimate_layer_count(particle_count, size, estimate_extent(settings, lifespan))
}
