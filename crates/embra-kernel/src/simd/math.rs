//! Elementary functions and hashing, from operations that every processor rounds identically.

use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI};

use fearless_simd::prelude::*;

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub(super) use super::wasm::{max, min};

pub(super) type Floats<S> = <S as Simd>::f32s;
pub(super) type Uints<S> = <S as Simd>::u32s;

/// Adding this bias rounds a float below 2²² to an integer, which is then in the low bits of the sum.
pub(super) const ROUNDING_BIAS: f32 = 12_582_912.0;

/// Returns `a` if `a < b`, and otherwise `b`. So the result is `b` if either is NaN.
#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[inline(always)]
pub(super) fn min<S: Simd>(a: Floats<S>, b: Floats<S>) -> Floats<S> {
    // The x86 instruction has these semantics.
    if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// Returns `a` if `a > b`, and otherwise `b`. So the result is `b` if either is NaN.
#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[inline(always)]
pub(super) fn max<S: Simd>(a: Floats<S>, b: Floats<S>) -> Floats<S> {
    if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

#[inline(always)]
pub(super) fn clamp_min<S: Simd>(x: Floats<S>, low: f32) -> Floats<S> {
    max::<S>(x, Floats::<S>::splat(x.token(), low))
}

/// Clamps `x` to `low..=high`. NaN becomes `low`.
#[inline(always)]
pub(super) fn clamp<S: Simd>(x: Floats<S>, low: f32, high: f32) -> Floats<S> {
    min::<S>(clamp_min::<S>(x, low), Floats::<S>::splat(x.token(), high))
}

/// Returns the bits of `a * b + c`, given the bits of each operand.
#[inline(always)]
pub(super) fn multiply_add<S: Simd>(a: Uints<S>, b: Uints<S>, c: Uints<S>) -> Uints<S> {
    (Floats::<S>::from_bits(a) * Floats::<S>::from_bits(b) + Floats::<S>::from_bits(c)).to_bits()
}

/// Evaluates a polynomial at `x` by Horner's method. `coefficients` starts with the lowest power.
#[inline(always)]
fn evaluate_polynomial<S: Simd, const N: usize>(x: Floats<S>, coefficients: [f32; N]) -> Floats<S> {
    let mut sum = Floats::<S>::splat(x.token(), coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}

/// Returns `sign^k / (first + stride * k)!` for each `k` below `N`.
const fn taylor_coefficients<const N: usize>(first: u32, stride: u32, sign: f64) -> [f32; N] {
    let mut terms = [0.0; N];
    let mut k = 0;
    let mut order = 0;
    let mut term = 1.0;
    while k < N {
        while order < first + stride * k as u32 {
            order += 1;
            term /= order as f64;
        }
        terms[k] = term as f32;
        term *= sign;
        k += 1;
    }
    terms
}

/// Writes `x` as `kπ + r`. Returns `r`, and a sign bit that is set for odd `k`.
#[inline(always)]
fn reduce_by_pi<S: Simd>(x: Floats<S>) -> (Floats<S>, Uints<S>) {
    // π in three parts. `HIGH` and `MIDDLE` have few bits, so their products with k are exact.
    const HIGH: f32 = 201.0 / 64.0;
    const MIDDLE: f32 = 2029.0 / 2_097_152.0;
    const LOW: f32 = (std::f64::consts::PI - HIGH as f64 - MIDDLE as f64) as f32;
    let x = clamp::<S>(x, -1e7, 1e7);
    let rounded = x * FRAC_1_PI + ROUNDING_BIAS;
    let k = rounded - ROUNDING_BIAS;
    let r = x - k * HIGH - k * MIDDLE - k * LOW;
    (clamp::<S>(r, -1.6, 1.6), rounded.to_bits() << 31)
}

#[inline(always)]
pub(super) fn sin<S: Simd>(x: Floats<S>) -> Floats<S> {
    let (r, sign) = reduce_by_pi::<S>(x);
    let sine = r * evaluate_polynomial::<S, 7>(r * r, const { taylor_coefficients(1, 2, -1.0) });
    Floats::<S>::from_bits(clamp::<S>(sine, -1.0, 1.0).to_bits() ^ sign)
}

#[inline(always)]
pub(super) fn cos<S: Simd>(x: Floats<S>) -> Floats<S> {
    let (r, sign) = reduce_by_pi::<S>(x);
    Floats::<S>::from_bits(
        evaluate_polynomial::<S, 7>(r * r, const { taylor_coefficients(0, 2, -1.0) }).to_bits()
            ^ sign,
    )
}

#[inline(always)]
pub(super) fn exp<S: Simd>(x: Floats<S>) -> Floats<S> {
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    const MIN_EXPONENT: f32 = -87.0;
    // x = k ln 2 + r, and 2^k is built by setting the exponent bits.
    let clamped = clamp::<S>(x, MIN_EXPONENT, 88.0);
    let rounded = clamped * LOG2_E + ROUNDING_BIAS;
    let k = rounded - ROUNDING_BIAS;
    let r = clamped - k * LN_2_HIGH - k * LN_2_LOW;
    let power_of_two = Floats::<S>::from_bits((rounded.to_bits() + 127) << 23);
    let value =
        evaluate_polynomial::<S, 8>(r, const { taylor_coefficients(0, 1, 1.0) }) * power_of_two;
    x.simd_ge(MIN_EXPONENT).select(value, Floats::<S>::splat(x.token(), 0.0))
}

#[inline(always)]
pub(super) fn ln<S: Simd>(x: Floats<S>) -> Floats<S> {
    // x = 2^k m with m from √½ to √2, and ln m = 2 artanh((m - 1) / (m + 1)).
    let bits = clamp::<S>(x, f32::MIN_POSITIVE, f32::MAX).to_bits();
    let k = (bits - FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let m = Floats::<S>::from_bits(bits - (k.cast_unsigned() << 23));
    let s = (m - 1.0) / (m + 1.0);
    let series =
        evaluate_polynomial::<S, 5>(s * s, [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0]);
    s * series + Floats::<S>::float_from(k) * LN_2
}

#[inline(always)]
pub(super) fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    const TAN_PI_8: f32 = 0.414_213_57;
    const SERIES: [f32; 8] =
        [1.0, -1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0, -1.0 / 15.0];
    // Symmetry brings the angle within π/8 of zero, where the series converges quickly.
    let abs_x = x.abs();
    let abs_y = y.abs();
    let slope = clamp::<S>(min::<S>(abs_x, abs_y) / max::<S>(abs_x, abs_y), 0.0, 1.0);
    let is_reduced = slope.simd_gt(TAN_PI_8);
    let t = is_reduced.select((slope - 1.0) / (slope + 1.0), slope);
    let angle = t * evaluate_polynomial::<S, 8>(t * t, SERIES);
    let angle = is_reduced.select(angle + FRAC_PI_4, angle);
    let angle = abs_y.simd_gt(abs_x).select(-angle + FRAC_PI_2, angle);
    let angle = x.simd_lt(0.0).select(-angle + PI, angle);
    y.simd_lt(0.0).select(-angle, angle)
}

/// `(1 - e^-x) / x`. Below `x = 1`, a series avoids catastrophic cancellation.
#[inline(always)]
pub(super) fn mean_decay<S: Simd>(x: Floats<S>) -> Floats<S> {
    let series = evaluate_polynomial::<S, 10>(
        clamp::<S>(x, 0.0, 1.0),
        const { taylor_coefficients(1, 1, -1.0) },
    );
    x.simd_gt(1.0).select((-exp::<S>(-x) + 1.0) / x, series)
}

/// `(x - 1 + e^-x) / x²`.
#[inline(always)]
pub(super) fn mean_decay_integral<S: Simd>(x: Floats<S>) -> Floats<S> {
    let series = evaluate_polynomial::<S, 10>(
        clamp::<S>(x, 0.0, 1.0),
        const { taylor_coefficients(2, 1, -1.0) },
    );
    let inverse = x.recip();
    x.simd_gt(1.0).select(((exp::<S>(-x) - 1.0) * inverse + 1.0) * inverse, series)
}

// Multipliers of low bias, found by Chris Wellons's search of xorshift-multiply hashes.
const HASH_MULTIPLIERS: [u32; 2] = [0x7feb_352d, 0x846c_a68b];

macro_rules! hash {
    ($x:expr, $multiply:expr) => {{
        let x = $multiply($x ^ ($x >> 16), HASH_MULTIPLIERS[0]);
        let x = $multiply(x ^ (x >> 15), HASH_MULTIPLIERS[1]);
        x ^ (x >> 16)
    }};
}

/// Hashes `x` bijectively, as [`Uint::hash`](crate::Uint::hash) does in a program.
#[inline]
pub fn hash(x: u32) -> u32 {
    hash!(x, u32::wrapping_mul)
}

#[inline(always)]
pub(super) fn hash_lanes<S: Simd>(x: Uints<S>) -> Uints<S> {
    hash!(x, <Uints<S> as std::ops::Mul<u32>>::mul)
}

/// Returns a random integer below 2²⁴. `seed` is already a hash, so one multiplication mixes it
/// enough. The XOR keeps the values for different salts from lying on a lattice.
#[inline(always)]
pub(super) fn random<S: Simd>(seed: Uints<S>, salt: u32) -> Floats<S> {
    let x = (seed ^ salt.rotate_left(13)) * (salt | 1);
    Floats::<S>::float_from((x >> 8).cast_signed())
}

#[inline(always)]
pub(super) fn pack_halves<S: Simd>(low: Floats<S>, high: Floats<S>) -> Uints<S> {
    (rebias_to_half::<S>(low) >> 13) | ((rebias_to_half::<S>(high) << 3) & 0xffff_0000)
}

/// Returns `x` as a rounded half float in bits 13 to 28. The lower bound, 2⁻¹⁵, becomes zero.
#[inline(always)]
fn rebias_to_half<S: Simd>(x: Floats<S>) -> Uints<S> {
    // Positive floats sort as their bits do, and integer instructions have more execution ports.
    // 112 is the difference between the exponent biases, and bit 12 rounds to nearest.
    let bits = clamp_min::<S>(x, 1.0 / 32768.0).to_bits().cast_signed();
    bits.min(65504_f32.to_bits() as i32).cast_unsigned() - ((112 << 23) - (1 << 12))
}
