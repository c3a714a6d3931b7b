//! Finds the lanes of a column whose integers lie in a range.

use fearless_simd::{dispatch, prelude::*};

use super::level::SimdLevel;
use super::memory::{load, vector_len};
use crate::column::{Column, LANES_PER_WORD, LaneSet};

impl Column {
    /// Returns the lanes below `lane_count` that hold one of the `value_count` integers from `first_value`. The
    /// range wraps around after `u32::MAX`.
    pub fn find_in_range(
        &self,
        level: SimdLevel,
        lane_count: usize,
        first_value: u32,
        value_count: u32,
    ) -> LaneSet {
        dispatch!(level.0, simd => find_in_range_simd(simd, self, lane_count, first_value, value_count))
    }
}

#[inline(always)]
fn find_in_range_simd<S: Simd>(
    simd: S,
    column: &Column,
    lane_count: usize,
    first_value: u32,
    value_count: u32,
) -> LaneSet {
    let first = S::u32s::splat(simd, first_value);
    let count = S::u32s::splat(simd, value_count);
    let mut set = LaneSet::default();
    let groups = set.words.iter_mut().zip(column.0.as_chunks::<LANES_PER_WORD>().0);
    for (word_index, (word, values)) in groups.enumerate().take(lane_count.div_ceil(LANES_PER_WORD))
    {
        for vector_index in 0..LANES_PER_WORD / vector_len::<S>() {
            let mask = (load(simd, values, vector_index) - first).simd_lt(count);
            *word |= mask.to_bitmask() << (vector_index * vector_len::<S>());
        }
        *word &= LaneSet::get_prefix_word(lane_count, word_index);
    }
    set
}
