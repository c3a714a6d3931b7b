//! Shaping functions and noise for procedural textures.

use std::f32::consts::TAU;

use embra_kernel::{Float, IntoFloat, Vec3, hash};

use super::Point;

/// Hermite interpolation: 0 where `x` is `from`, 1 where `x` is `to`, with zero slope at both.
pub(super) fn smoothstep<'t>(
    from: impl IntoFloat<'t>,
    to: impl IntoFloat<'t>,
    x: Float<'t>,
) -> Float<'t> {
    let [from, to] = [from.into_float(x.tracer()), to.into_float(x.tracer())];
    let x = ((x - from) / (to - from)).clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}

/// A Gaussian of `x` with the given `width`.
pub(super) fn gaussian<'t>(x: Float<'t>, width: impl IntoFloat<'t>) -> Float<'t> {
    let x = x / width;
    (-(x * x)).exp()
}

pub(super) fn power(x: Float, exponent: f32) -> Float {
    (x.max(1e-20).ln() * exponent).exp()
}

pub(super) fn fract(x: Float) -> Float {
    x - x.floor()
}

/// A deterministic random number from 0 to 1 for `index` and `salt`.
pub(super) fn random(index: u32, salt: u32) -> f32 {
    (hash(hash(index) ^ salt) >> 8) as f32 / 16_777_216.0
}

/// Fractal noise from about -1 to 1. Each of the `octave_count` octaves is rotated from the
/// previous one.
pub(super) fn fractal_noise<'t>(mut point: Vec3<'t>, octave_count: u32, salt: u32) -> Float<'t> {
    let mut sum = point.x * 0.0;
    for octave in 0..octave_count {
        point = Vec3::new(
            point.x * 0.8 + point.y * 0.6,
            point.x * -0.48 + point.y * 0.64 + point.z * 0.6,
            point.x * 0.36 - point.y * 0.48 + point.z * 0.8,
        );
        sum += point.noise(salt + octave) * 0.55_f32.powi(octave as i32);
        point = point * 2.03;
    }
    sum * 0.85
}

impl<'t> Point<'t> {
    pub(super) fn radius(self) -> Float<'t> {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The polar angle in turns, from 0 to 1, counterclockwise.
    pub(super) fn angle_in_turns(self) -> Float<'t> {
        self.y.atan2(self.x) / TAU + 0.5
    }

    pub(super) fn relative_to(self, x: impl IntoFloat<'t>, y: impl IntoFloat<'t>) -> Self {
        Self { x: self.x - x, y: self.y - y, ..self }
    }

    /// Folds the point into half of one of `wedge_count` wedges, centered on X, for radial
    /// symmetry.
    pub(super) fn fold_into_wedge(self, wedge_count: f32) -> Self {
        let angle =
            (fract(self.angle_in_turns() * wedge_count + 0.5) - 0.5).abs() * (TAU / wedge_count);
        Self { x: self.radius() * angle.cos(), y: self.radius() * angle.sin(), ..self }
    }

    /// The distance to the line segment between `from` and `to`.
    pub(super) fn distance_to_segment(self, from: [f32; 2], to: [f32; 2]) -> Float<'t> {
        let [from_x, from_y] = from;
        let [to_x, to_y] = to;
        let point = self.relative_to(from_x, from_y);
        let x = to_x - from_x;
        let y = to_y - from_y;
        let fraction = ((point.x * x + point.y * y) / (x * x + y * y)).clamp(0.0, 1.0);
        point.relative_to(fraction * x, fraction * y).radius()
    }

    /// Noise that depends only on the polar angle, with about `frequency` periods around the
    /// circle.
    pub(super) fn angular_noise(self, frequency: f32, depth: Float<'t>, salt: u32) -> Float<'t> {
        let scale = frequency / TAU / self.radius().max(1e-4);
        fractal_noise(Vec3::new(self.x * scale, self.y * scale, depth), 3, salt)
    }

    /// Tileable noise with about `frequencies` periods along X and Y.
    pub(super) fn tileable_noise(
        self,
        frequencies: [f32; 2],
        octave_count: u32,
        salt: u32,
    ) -> Float<'t> {
        let [frequency_x, frequency_y] = frequencies;
        // Four offset copies are blended with weights that preserve the variance.
        let weights = |coordinate: Float<'t>| {
            [
                (0.0, ((coordinate + 1.0) * (TAU / 8.0)).cos()),
                (2.0, ((coordinate + 1.0) * (TAU / 8.0)).sin()),
            ]
        };
        let copies = weights(self.x).into_iter().flat_map(|x| weights(self.y).map(|y| (x, y)));
        copies.fold(self.time * 0.0, |sum, ((x, a), (y, b))| {
            sum + fractal_noise(
                Vec3::new(
                    (self.x - x) * (frequency_x / 2.0),
                    (self.y - y) * (frequency_y / 2.0),
                    self.time,
                ),
                octave_count,
                salt,
            ) * a
                * b
        })
    }
}
