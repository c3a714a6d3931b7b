//! Encodes linear colors as 8-bit sRGB, with tables in place of a power function.

use std::sync::LazyLock;

use super::samples::Sample;
use crate::Color;

/// More than the curve's steepest slope times 255, so that a bucket spans at most two encoded values.
const BUCKET_COUNT: usize = 4096;

/// An interval of linear values.
#[derive(Clone, Copy)]
struct Bucket {
    /// The encoding of the interval's start.
    byte: u8,
    /// The least linear value whose encoding is greater than `byte`.
    threshold: f32,
}

static BUCKETS: LazyLock<Vec<Bucket>> = LazyLock::new(|| {
    let thresholds: Vec<_> = (0..u8::MAX).map(find_threshold).chain([f32::NAN]).collect();
    let create_bucket = |index| {
        let byte = compute_byte(index as f32 / BUCKET_COUNT as f32);
        Bucket { byte, threshold: thresholds[usize::from(byte)] }
    };
    (0..=BUCKET_COUNT).map(create_bucket).collect()
});

fn compute_byte(linear: f32) -> u8 {
    u8::from_fraction(Color([linear, 0.0, 0.0, 0.0]).to_srgb()[0])
}

/// Returns the least linear value whose encoding is greater than `byte`.
fn find_threshold(byte: u8) -> f32 {
    let mut low_bits = 0;
    let mut high_bits = 1.0_f32.to_bits();
    while low_bits + 1 < high_bits {
        let middle_bits = u32::midpoint(low_bits, high_bits);
        match compute_byte(f32::from_bits(middle_bits)) > byte {
            true => high_bits = middle_bits,
            false => low_bits = middle_bits,
        }
    }
    f32::from_bits(high_bits)
}

/// Returns the 8-bit sRGB encoding of a linear color, and its alpha.
pub(super) fn encode_srgb([r, g, b, a]: [f32; 4]) -> [u8; 4] {
    let buckets = &*BUCKETS;
    let encode = |linear: f32| {
        let bucket = buckets[((linear * BUCKET_COUNT as f32) as usize).min(BUCKET_COUNT)];
        bucket.byte + u8::from(linear >= bucket.threshold)
    };
    [encode(r), encode(g), encode(b), u8::from_fraction(a)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_agree_with_the_power_function() {
        let spread = (0..2.0_f32.to_bits()).step_by(9973).map(f32::from_bits);
        let thresholds = (0..u8::MAX).map(find_threshold);
        let edges = thresholds.flat_map(|threshold| [threshold.next_down(), threshold]);
        for linear in spread.chain(edges).chain([-1.0, 1.0, f32::INFINITY, f32::NAN]) {
            assert_eq!(encode_srgb([linear; 4])[0], compute_byte(linear), "{linear}");
        }
    }
}
