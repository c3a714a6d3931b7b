//! Value noise: random values on a lattice, smoothly interpolated.

use fearless_simd::prelude::*;

use super::math::{Floats, ROUNDING_BIAS, Uints, clamp_min, hash};

/// [Noise](crate::Vec3::noise) repeats after this distance along each axis.
pub const NOISE_PERIOD: u32 = 256;

/// The maximum slope of the noise: a change of 2, times the maximum slope of smoothstep, 1.5.
pub(crate) const MAX_NOISE_SLOPE: f32 = 3.0;

/// Derives a hash key for each of the three operands, when the first operand is axis `first_axis`.
pub(crate) fn derive_noise_keys(salt: u32, first_axis: u8) -> [u32; 3] {
    let derive_key = |operand: u32| hash(salt ^ hash((u32::from(first_axis) + operand) % 3 + 1));
    [derive_key(0), derive_key(1), derive_key(2)]
}

#[inline(always)]
fn hash_coordinate<S: Simd>(coordinate: Uints<S>, key: u32) -> Uints<S> {
    (coordinate & (NOISE_PERIOD - 1)) * (key | 1)
}

/// A lattice cell along one axis.
struct AxisCell<S: Simd> {
    /// The hashes of the cell's lower and upper coordinates.
    hashes: [Uints<S>; 2],
    /// The position within the cell, from 0 to 1.
    fraction: Floats<S>,
}

#[inline(always)]
fn find_cell<S: Simd>(x: Floats<S>, key: u32) -> AxisCell<S> {
    let floor = x.floor();
    let coordinate = (floor + ROUNDING_BIAS).to_bits();
    AxisCell {
        hashes: [hash_coordinate::<S>(coordinate, key), hash_coordinate::<S>(coordinate + 1, key)],
        fraction: clamp_min::<S>(x - floor, 0.0),
    }
}

#[inline(always)]
fn smoothstep<S: Simd>(t: Floats<S>) -> Floats<S> {
    t * t * (t * -2.0 + 3.0)
}

#[inline(always)]
fn lerp<S: Simd>(a: Floats<S>, b: Floats<S>, t: Floats<S>) -> Floats<S> {
    a + (b - a) * t
}

/// Returns the value at a lattice point. `hash` is the XOR of three linear coordinate hashes, so it
/// is squared to mix the bits.
#[inline(always)]
fn get_corner_value<S: Simd>(hash: Uints<S>) -> Floats<S> {
    Floats::<S>::float_from((hash * hash).cast_signed())
}

const I32_TO_UNIT: f32 = 1.0 / 2_147_483_648.0;

/// The lattice cell that contains a point.
#[derive(Clone, Copy)]
struct LatticeCell<S: Simd> {
    /// The values at the corners, indexed by Z, Y and X.
    corners: [[[Floats<S>; 2]; 2]; 2],
    /// The position within the cell along X, Y and Z.
    fractions: [Floats<S>; 3],
}

impl<S: Simd> LatticeCell<S> {
    #[inline(always)]
    fn new([x, y, z]: [Floats<S>; 3], [x_key, y_key, z_key]: [u32; 3]) -> Self {
        let x = find_cell::<S>(x, x_key);
        let y = find_cell::<S>(y, y_key);
        let z = find_cell::<S>(z, z_key);
        // Without this key, the value at the lattice origin would be zero for every salt.
        let origin_key = x_key ^ y_key ^ z_key;
        let mut corners = [[[x.fraction; 2]; 2]; 2];
        for (face, z_hash) in corners.iter_mut().zip(&z.hashes) {
            for (edge, &y_hash) in face.iter_mut().zip(&y.hashes) {
                let yz_hash = y_hash ^ (*z_hash ^ origin_key);
                edge[0] = get_corner_value::<S>(x.hashes[0] ^ yz_hash);
                edge[1] = get_corner_value::<S>(x.hashes[1] ^ yz_hash);
            }
        }
        Self { corners, fractions: [x.fraction, y.fraction, z.fraction] }
    }

    /// Returns the same cell with the axes Y, Z and X in place of X, Y and Z.
    #[inline(always)]
    fn rotate_axes(self) -> Self {
        let [[[a, b], [c, d]], [[e, f], [g, h]]] = self.corners;
        let [x, y, z] = self.fractions;
        Self { corners: [[[a, c], [e, g]], [[b, d], [f, h]]], fractions: [y, z, x] }
    }

    /// Returns the noise, from -1 to 1. With `SLOPE`, returns its derivative along X.
    #[inline(always)]
    fn interpolate<const SLOPE: bool>(self) -> Floats<S> {
        let [x, y, z] = self.fractions;
        let x_weight = smoothstep::<S>(x);
        let y_weight = smoothstep::<S>(y);
        let [near, far] = self.corners;
        let near = lerp::<S>(
            evaluate_edge::<S, SLOPE>(near[0], x_weight),
            evaluate_edge::<S, SLOPE>(near[1], x_weight),
            y_weight,
        );
        let far = lerp::<S>(
            evaluate_edge::<S, SLOPE>(far[0], x_weight),
            evaluate_edge::<S, SLOPE>(far[1], x_weight),
            y_weight,
        );
        let value = lerp::<S>(near, far, smoothstep::<S>(z));
        if SLOPE {
            // The derivative of smoothstep is 6 (t - t²).
            value * ((x - x * x) * (6.0 * I32_TO_UNIT))
        } else {
            value * I32_TO_UNIT
        }
    }
}

/// Interpolates the two corners of a cell edge by `t`. With `SLOPE`, returns their difference.
#[inline(always)]
fn evaluate_edge<S: Simd, const SLOPE: bool>(
    [low, high]: [Floats<S>; 2],
    t: Floats<S>,
) -> Floats<S> {
    if SLOPE { high - low } else { lerp::<S>(low, high, t) }
}

/// Returns the noise at `point`, from -1 to 1. With `SLOPE`, returns its derivative along the first component.
#[inline(always)]
pub(super) fn evaluate_noise<S: Simd, const SLOPE: bool>(
    point: [Floats<S>; 3],
    keys: [u32; 3],
) -> Floats<S> {
    LatticeCell::<S>::new(point, keys).interpolate::<SLOPE>()
}

/// Returns the derivatives of the noise along the first two components of `point`. They share the corner values,
/// which are over half of the work for one derivative.
#[inline(always)]
pub(super) fn evaluate_slope_pair<S: Simd>(point: [Floats<S>; 3], keys: [u32; 3]) -> [Uints<S>; 2] {
    let cell = LatticeCell::<S>::new(point, keys);
    [cell.interpolate::<true>().to_bits(), cell.rotate_axes().interpolate::<true>().to_bits()]
}
