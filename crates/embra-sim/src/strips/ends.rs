//! The partial segments at the ends of a ribbon. `ribbons.wgsl` does the same.

use glam::{Vec3, Vec4};
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use super::Strips;
use crate::draw::EmitterOrigin;

/// A shorter last segment would have no reliable direction.
const MIN_TAIL_FRACTION: f32 = 0.02;

/// The lengths of the first and last segments of a strip, as fractions of a whole segment.
#[derive(Clone, Copy)]
pub(super) struct EndFractions {
    pub(super) head: f32,
    pub(super) tail: f32,
}

impl EndFractions {
    pub(super) const WHOLE: Self = Self { head: 1.0, tail: 1.0 };
}

/// Returns `seconds` as a fraction of `interval`, clamped to the range from 0 to 1.
fn get_fraction(seconds: f32, interval: f32) -> f32 {
    if interval > seconds.max(0.0) { seconds.max(0.0) / interval } else { 1.0 }
}

/// Returns the fraction of a whole segment from the emitter to the `youngest` particle.
pub(super) fn get_head_fraction(youngest: &EmitterOrigin, second: &EmitterOrigin) -> f32 {
    get_fraction(youngest.get_age(), second.get_age() - youngest.get_age())
}

/// Returns the remaining fraction of the segment from a point of `next_age` to the `oldest` particle.
/// The tail retracts at the emitter's original speed, and reaches that point when `oldest` dies.
pub(super) fn get_tail_fraction(oldest: &EmitterOrigin, next_age: f32) -> f32 {
    get_fraction(oldest.get_remaining_seconds(), oldest.get_age() - next_age).max(MIN_TAIL_FRACTION)
}

impl Strips {
    /// Shortens the last segment of the last strip to `fraction`, and interpolates all its attributes.
    pub(super) fn shorten_tail(&mut self, fraction: f32) {
        let lerp_f32 = |from: f32, to: f32| from + (to - from) * fraction;
        let lerp_vectors =
            |from: [f32; 3], to: [f32; 3]| Vec3::from(from).lerp(to.into(), fraction).into();
        let lerp_f16x4 = |from: [u16; 4], to: [u16; 4]| {
            let mut ends = [[0.0; 4]; 2];
            [from, to]
                .as_flattened()
                .reinterpret_cast::<f16>()
                .convert_to_f32_slice(ends.as_flattened_mut());
            let [from, to] = [Vec4::from(ends[0]), Vec4::from(ends[1])];
            let mut bits = [0; 4];
            bits.reinterpret_cast_mut::<f16>()
                .convert_from_f32_slice((from + (to - from) * fraction).as_ref());
            bits
        };
        if let [.., next, tail] = &mut self.sprites[..] {
            tail.position = lerp_vectors(next.position, tail.position);
            tail.size = lerp_f32(next.size, tail.size);
            tail.life = lerp_f32(next.life, tail.life);
            if tail.color != next.color {
                tail.color = lerp_f16x4(next.color, tail.color);
            }
        }
        if let [.., next, tail] = &mut self.links[..] {
            tail.direction = lerp_vectors(next.direction, tail.direction);
        }
        if let [.., next, tail] = &mut self.extras[..] {
            tail.custom = Vec4::from(next.custom).lerp(tail.custom.into(), fraction).into();
            tail.dissolve = lerp_f32(next.dissolve, tail.dissolve);
            tail.edge_and_random = lerp_f16x4(next.edge_and_random, tail.edge_and_random);
        }
    }
}
