//! Transposes and compression for wide x86 vectors. Shuffles within a 128-bit lane are much cheaper than cross-lane
//! shuffles, and the portable operations offer only cross-lane shuffles.

use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x8};

use super::store_mode::StoreMode;
use crate::rows::Quad;

/// Converts vectors of `LEN` lanes to arrays, which code for one SIMD level can take.
#[inline(always)]
pub(super) fn to_arrays<S: Simd, const N: usize, const LEN: usize>(
    vectors: [S::u32s; N],
) -> [[u32; LEN]; N] {
    let mut arrays = [[0; LEN]; N];
    for index in 0..N {
        vectors[index].store_slice(&mut arrays[index]);
    }
    arrays
}

/// The inverse of [`to_arrays`].
#[inline(always)]
pub(super) fn from_arrays<S: Simd, const N: usize, const LEN: usize>(
    simd: S,
    arrays: [[u32; LEN]; N],
) -> [S::u32s; N] {
    let mut vectors = [S::u32s::splat(simd, 0); N];
    for index in 0..N {
        vectors[index] = S::u32s::from_slice(simd, &arrays[index]);
    }
    vectors
}

#[expect(unsafe_code, reason = "speeds up a pool that is larger than the cache")]
#[target_feature(enable = "avx")]
#[inline]
fn store_record(record: &mut [u32; 8], value: __m256, store_mode: StoreMode) {
    let pointer = std::ptr::from_mut(record).cast::<__m256>();
    if store_mode == StoreMode::Streamed && pointer.is_aligned() {
        // SAFETY: `pointer` is aligned and comes from a mutable reference to 32 bytes, and
        // `write_records` calls `fence_streamed_stores` before any other access to those bytes.
        unsafe { _mm256_stream_ps(pointer.cast(), value) }
    } else {
        *record = bytemuck::cast(value);
    }
}

/// Orders the streamed stores before all later stores.
#[expect(unsafe_code, reason = "streamed stores require a fence")]
#[inline(always)]
pub(super) fn fence_streamed_stores() {
    // SAFETY: every x86-64 processor has SSE.
    unsafe { _mm_sfence() }
}

/// Transposes four vectors as 4 × 4 matrices, one in each 128 bits.
macro_rules! transpose_quads {
    ($unpack_low:ident, $unpack_high:ident, $shuffle:ident, $a:expr, $b:expr, $c:expr, $d:expr) => {{
        let ab = [$unpack_low($a, $b), $unpack_high($a, $b)];
        let cd = [$unpack_low($c, $d), $unpack_high($c, $d)];
        [
            $shuffle::<0x44>(ab[0], cd[0]),
            $shuffle::<0xee>(ab[0], cd[0]),
            $shuffle::<0x44>(ab[1], cd[1]),
            $shuffle::<0xee>(ab[1], cd[1]),
        ]
    }};
}

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn write_records_avx512(
        simd: Avx512,
        fields: [[u32; 16]; 8],
        records: &mut [[u32; 8]],
        store_mode: StoreMode,
    ) -> [[u32; 16]; 4] {
        let mut vectors = [_mm512_setzero_ps(); 8];
        for (vector, field) in vectors.iter_mut().zip(&fields) {
            *vector = f32x16::from_slice(simd, bytemuck::cast_slice(field)).into();
        }
        let low_fields = transpose_quads!(
            _mm512_unpacklo_ps,
            _mm512_unpackhi_ps,
            _mm512_shuffle_ps,
            vectors[0],
            vectors[1],
            vectors[2],
            vectors[3]
        );
        let high_fields = transpose_quads!(
            _mm512_unpacklo_ps,
            _mm512_unpackhi_ps,
            _mm512_shuffle_ps,
            vectors[4],
            vectors[5],
            vectors[6],
            vectors[7]
        );
        // Quad q of `low_fields[k]` and quad q of `high_fields[k]` form record 4q + k.
        let permutations = [
            _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11),
            _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15),
        ];
        for (half, permutation) in permutations.into_iter().enumerate() {
            for k in 0..4 {
                let pair = _mm512_permutex2var_pd(
                    _mm512_castps_pd(low_fields[k]),
                    permutation,
                    _mm512_castps_pd(high_fields[k]),
                );
                let first = _mm512_castpd512_pd256(pair);
                let second = _mm512_extractf64x4_pd::<1>(pair);
                store_record(&mut records[8 * half + k], _mm256_castpd_ps(first), store_mode);
                store_record(&mut records[8 * half + 4 + k], _mm256_castpd_ps(second), store_mode);
            }
        }
        let mut quads = [[0; 16]; 4];
        for (words, vector) in quads.iter_mut().zip(low_fields) {
            f32x16::simd_from(simd, vector).store_slice(bytemuck::cast_slice_mut(words));
        }
        quads
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn write_records_avx2(
        simd: Avx2,
        fields: [[u32; 8]; 8],
        records: &mut [[u32; 8]],
        store_mode: StoreMode,
    ) -> [[u32; 8]; 4] {
        let [a, b, c, d, e, f, g, h]: [__m256; 8] = bytemuck::cast(fields);
        let low_fields =
            transpose_quads!(_mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps, a, b, c, d);
        let high_fields =
            transpose_quads!(_mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps, e, f, g, h);
        for k in 0..4 {
            let record = _mm256_permute2f128_ps::<0x20>(low_fields[k], high_fields[k]);
            store_record(&mut records[k], record, store_mode);
        }
        for k in 0..4 {
            let record = _mm256_permute2f128_ps::<0x31>(low_fields[k], high_fields[k]);
            store_record(&mut records[4 + k], record, store_mode);
        }
        bytemuck::cast(low_fields)
    }
);

fearless_simd::kernel!(
    /// Returns each field of `quads` as a vector.
    #[inline(always)]
    pub(super) fn transpose_quads_avx2(simd: Avx2, quads: [&Quad; 8]) -> [[u32; 8]; 4] {
        let mut pairs = [_mm256_setzero_ps(); 4];
        for k in 0..4 {
            pairs[k] = _mm256_setr_m128(bytemuck::cast(*quads[k]), bytemuck::cast(*quads[4 + k]));
        }
        let [a, b, c, d] = pairs;
        bytemuck::cast(transpose_quads!(
            _mm256_unpacklo_ps,
            _mm256_unpackhi_ps,
            _mm256_shuffle_ps,
            a,
            b,
            c,
            d
        ))
    }
);

/// For each mask of eight lanes, the indices of its set bits in ascending order, four bits for each.
static COMPRESS_INDICES: [u32; 256] = {
    let mut table = [0; 256];
    let mut mask = 1_usize;
    while mask < table.len() {
        table[mask] = table[mask & (mask - 1)] << 4 | mask.trailing_zeros();
        mask += 1;
    }
    table
};

fearless_simd::kernel!(
    /// The portable `compress` takes twice the instructions, and a table of 8 KiB.
    #[inline(always)]
    pub(super) fn compress_avx2(simd: Avx2, lanes: &[u32], mask: u8) -> [u32; 8] {
        let packed_indices = _mm256_set1_epi32(COMPRESS_INDICES[usize::from(mask)].cast_signed());
        let indices =
            _mm256_srlv_epi32(packed_indices, _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
        bytemuck::cast(_mm256_permutevar8x32_epi32(u32x8::from_slice(simd, lanes).into(), indices))
    }
);
