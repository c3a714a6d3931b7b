//! Smooth random vectors.

use glam::{IVec3, Vec3A, Vec4};

use crate::layout::interpolate_corners;

/// The pattern repeats after this many features along each axis.
const PERIOD: i32 = 32;

/// Value noise with four channels, each from -1 to 1.
#[derive(Clone)]
pub(crate) struct Noise {
    lattice: Vec<Vec4>,
}

impl Noise {
    pub(crate) fn new(seed: u64) -> Self {
        let mut generator = fastrand::Rng::with_seed(seed);
        let generate = || Vec4::from_array(std::array::from_fn(|_| 2.0 * generator.f32() - 1.0));
        Self { lattice: std::iter::repeat_with(generate).take(PERIOD.pow(3) as usize).collect() }
    }

    /// Returns the sum of two octaves at `point`. They scroll in different directions, so `phase` changes the pattern.
    pub(crate) fn sample(&self, point: Vec3A, phase: f32) -> Vec4 {
        let coarse = self.sample_octave(point + Vec3A::new(0.2, -0.6, 0.8) * phase);
        let fine = self.sample_octave(point * 2.3 + Vec3A::new(-0.3, -1.2, -1.3) * phase + 11.5);
        coarse + 0.8 * fine
    }

    fn sample_octave(&self, point: Vec3A) -> Vec4 {
        let point = point.clamp(Vec3A::splat(-1e6), Vec3A::splat(1e6));
        let corner = point.floor();
        let fraction = point - corner;
        let first = corner.as_ivec3();
        let corners = std::array::from_fn(|index| {
            let offset = IVec3::new(index as i32, index as i32 >> 1, index as i32 >> 2) & 1;
            let wrapped = (first + offset) & (PERIOD - 1);
            self.lattice[wrapped.dot(IVec3::new(1, PERIOD, PERIOD * PERIOD)) as usize]
        });
        interpolate_corners(corners, fraction * fraction * (3.0 - 2.0 * fraction))
    }
}
