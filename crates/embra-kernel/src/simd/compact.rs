//! Finds lanes and removes them from a block.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::level::SimdLevel;
use super::memory::{LoadVector, Operand, load, vector_len, vectors_per_chunk};
use crate::column::{BLOCK, CHUNK_LEN, Column, LANES_PER_WORD, LaneSet};

/// Returns the lanes below `lane_count` in which the boolean `flags` is false.
pub(crate) fn find_false_lanes(level: SimdLevel, flags: Operand, lane_count: usize) -> LaneSet {
    dispatch!(level.0, simd => find_false_lanes_simd(simd, flags, lane_count))
}

#[inline(always)]
fn find_false_lanes_simd<S: Simd>(simd: S, flags: Operand, lane_count: usize) -> LaneSet {
    const CHUNKS_PER_WORD: usize = LANES_PER_WORD / CHUNK_LEN;
    let mut set = LaneSet::default();
    let word_count = lane_count.div_ceil(LANES_PER_WORD);
    for (word_index, word) in set.words.iter_mut().enumerate().take(word_count) {
        let mut true_bits = 0;
        for chunk_index in 0..CHUNKS_PER_WORD {
            for vector_index in 0..vectors_per_chunk::<S>() {
                let flags = flags.load_vector(
                    simd,
                    word_index * CHUNKS_PER_WORD + chunk_index,
                    vector_index,
                );
                let mask = S::mask32s::from_vector(flags.bitcast());
                let first_bit = chunk_index * CHUNK_LEN + vector_index * vector_len::<S>();
                true_bits |= mask.to_bitmask() << first_bit;
            }
        }
        *word = !true_bits & LaneSet::get_prefix_word(lane_count, word_index);
    }
    set
}

impl LaneSet {
    /// Removes the lanes of this set from the first `lane_count` lanes of `block`, and returns the
    /// number of remaining lanes. The remaining lanes move to the front and keep their order. In
    /// column 0, the values of the removed lanes follow the remaining lanes.
    #[inline]
    pub fn remove_from(&self, level: SimdLevel, block: &mut [Column], lane_count: usize) -> usize {
        match self.words.iter().position(|&word| word != 0) {
            None => lane_count,
            Some(word_index) => {
                let first_bit = self.words[word_index].trailing_zeros() as usize;
                let first_removed = word_index * LANES_PER_WORD + first_bit;
                compact_lanes(level, self, block, first_removed..lane_count.min(BLOCK))
            }
        }
    }
}

fn compact_lanes(
    level: SimdLevel,
    removed: &LaneSet,
    block: &mut [Column],
    lanes: Range<usize>,
) -> usize {
    dispatch!(level.0, simd => compact_lanes_simd(simd, removed, block, lanes))
}

/// Which lanes of one vector remain, and the lane that the first of them moves to.
#[derive(Clone, Copy, Default)]
struct VectorMove {
    keep_mask: u16,
    destination: u16,
}

#[inline(always)]
fn compact_lanes_simd<S: Simd>(
    simd: S,
    removed: &LaneSet,
    block: &mut [Column],
    lanes: Range<usize>,
) -> usize {
    const MIN_VECTOR_LEN: usize = 4;
    let width = vector_len::<S>();
    let vector_indices = lanes.start / width..lanes.end.div_ceil(width).min(BLOCK / width);
    let mut moves = [VectorMove::default(); BLOCK / MIN_VECTOR_LEN];
    let mut removed_values = [0; BLOCK];
    let mut removed_count = 0;
    for vector_index in vector_indices.clone() {
        let lane = vector_index * width;
        let remove_mask =
            (removed.words[lane / LANES_PER_WORD] >> (lane % LANES_PER_WORD)) & ((1 << width) - 1);
        let destination = (lane - removed_count) as u16;
        moves[vector_index] = VectorMove { keep_mask: !remove_mask as u16, destination };
        compress(simd, load(simd, &block[0].0, vector_index), remove_mask as u16)
            .store_slice(&mut removed_values[removed_count..][..width]);
        removed_count += remove_mask.count_ones() as usize;
    }
    // Three columns share the decoding of each mask, which takes longer than the move with AVX2.
    let moves = &moves[vector_indices.clone()];
    let grouped_count = if width == 8 { block.len() / 3 * 3 } else { 0 };
    let (grouped, others) = block.split_at_mut(grouped_count);
    for columns in grouped.as_chunks_mut::<3>().0 {
        move_lanes(simd, columns, vector_indices.start, moves);
    }
    for column in others {
        move_lanes(simd, std::array::from_mut(column), vector_indices.start, moves);
    }
    let remaining_count = lanes.end - removed_count;
    block[0].0[remaining_count..lanes.end].copy_from_slice(&removed_values[..removed_count]);
    remaining_count
}

/// Applies `moves` to the vectors of `columns` from `first_vector` on.
#[inline(always)]
fn move_lanes<S: Simd, const N: usize>(
    simd: S,
    columns: &mut [Column; N],
    first_vector: usize,
    moves: &[VectorMove],
) {
    for (&VectorMove { keep_mask, destination }, vector_index) in moves.iter().zip(first_vector..) {
        // All loads come first: columns are a multiple of 2 KiB apart, and a load waits for any recent store whose
        // address has the same low 12 bits.
        let mut kept = [S::u32s::splat(simd, 0); N];
        for (kept, Column(words)) in kept.iter_mut().zip(&*columns) {
            *kept = compress(
                simd,
                load(simd, words, vector_index % (BLOCK / vector_len::<S>())),
                keep_mask,
            );
        }
        // A store ends no later than the loaded vector, so it overwrites no unread lane.
        let destination = usize::from(destination);
        for (kept, Column(words)) in kept.iter().zip(&mut *columns) {
            kept.store_slice(&mut words[destination..destination + vector_len::<S>()]);
        }
    }
}

/// For each mask of four lanes, the byte indices that move the lanes of its set bits to the front.
static COMPRESS_SHUFFLES: [[u8; 16]; 16] = {
    let mut shuffles = [[0; 16]; 16];
    let mut mask = 0;
    while mask < shuffles.len() {
        let mut kept_count = 0;
        let mut byte_index = 0;
        while byte_index < 16 {
            shuffles[mask][kept_count] = byte_index;
            kept_count += (mask >> (byte_index / 4)) & 1;
            byte_index += 1;
        }
        mask += 1;
    }
    shuffles
};

/// Moves the lanes of `vector` whose bit is set in `mask` to the front. The other lanes get unspecified values.
#[inline(always)]
fn compress<S: Simd>(simd: S, vector: S::u32s, mask: u16) -> S::u32s {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx2(avx2) => S::u32s::from_slice(
            simd,
            &super::x86::compress_avx2(avx2, vector.as_slice(), mask as u8),
        ),
        _ if vector_len::<S>() == 4 => {
            let shuffle = &COMPRESS_SHUFFLES[usize::from(mask) % COMPRESS_SHUFFLES.len()];
            vector.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, shuffle))
        }
        _ => vector.compress(S::mask32s::from_bitmask(simd, mask.into())),
    }
}
