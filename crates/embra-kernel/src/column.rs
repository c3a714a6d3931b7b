//! Blocks of lanes in structure-of-arrays form.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};

/// The number of lanes that a kernel runs at a time. A smaller block does not amortize each
/// operation's start-up cost, and a larger block overflows the L1 cache.
pub const BLOCK: usize = 512;

/// The number of lanes in a chunk: one cache line, and one vector at the widest SIMD level.
pub(crate) const CHUNK_LEN: usize = 16;
pub(crate) const CHUNKS_PER_BLOCK: usize = BLOCK / CHUNK_LEN;

pub(crate) type Chunk = [u32; CHUNK_LEN];

/// A column that can be both an operand and the result of one operation.
pub(crate) type ChunkCells = [Cell<Chunk>; CHUNKS_PER_BLOCK];

#[inline]
pub(crate) fn as_cells(columns: &mut [Column]) -> &[Cell<Chunk>] {
    Cell::from_mut(bytemuck::cast_slice_mut(columns)).as_slice_of_cells()
}

/// One 32-bit value for each lane of a block. A block is a slice of columns.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Column(pub [u32; BLOCK]);

impl Column {
    /// Creates a column with `value` in every lane.
    pub fn splat(value: f32) -> Self {
        Self([value.to_bits(); BLOCK])
    }

    /// The lanes as floats.
    pub fn floats(&self) -> &[f32; BLOCK] {
        bytemuck::cast_ref(self)
    }

    /// The lanes as mutable floats.
    pub fn floats_mut(&mut self) -> &mut [f32; BLOCK] {
        bytemuck::cast_mut(self)
    }
}

/// The number of lanes in one word of a [`LaneSet`].
pub(crate) const LANES_PER_WORD: usize = u64::BITS as usize;

/// A bit set of the lanes of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LaneSet {
    pub(crate) words: [u64; BLOCK / LANES_PER_WORD],
}

impl LaneSet {
    /// Creates the set of the lanes below `lane_count` for which `predicate` is true.
    #[inline]
    pub fn from_fn(lane_count: usize, mut predicate: impl FnMut(usize) -> bool) -> Self {
        let words = std::array::from_fn(|word_index| {
            let first_lane = word_index * LANES_PER_WORD;
            (first_lane..lane_count.min(first_lane + LANES_PER_WORD))
                .fold(0, |bits, lane| bits | u64::from(predicate(lane)) << (lane % LANES_PER_WORD))
        });
        Self { words }
    }

    /// Whether the set has no lanes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The number of lanes in the set.
    #[inline]
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether `lane` is in the set.
    #[inline]
    pub fn contains(&self, lane: usize) -> bool {
        self.words[lane / LANES_PER_WORD] >> (lane % LANES_PER_WORD) & 1 != 0
    }

    /// Adds `lane` to the set.
    #[inline]
    pub fn insert(&mut self, lane: usize) {
        self.words[lane / LANES_PER_WORD] |= 1 << (lane % LANES_PER_WORD);
    }

    /// Removes the lanes below `first_lane` from the set.
    #[inline]
    pub fn remove_below(&mut self, first_lane: usize) {
        for (word_index, word) in
            self.words.iter_mut().enumerate().take(first_lane.div_ceil(LANES_PER_WORD))
        {
            *word &= !Self::get_prefix_word(first_lane, word_index);
        }
    }

    /// Iterates over the lanes in ascending order.
    #[inline]
    pub fn lanes(mut self) -> impl Iterator<Item = usize> {
        let mut word_index = 0;
        std::iter::from_fn(move || {
            while *self.words.get(word_index)? == 0 {
                word_index += 1;
            }
            let bit = self.words[word_index].trailing_zeros() as usize;
            self.words[word_index] &= self.words[word_index] - 1;
            Some(word_index * LANES_PER_WORD + bit)
        })
    }

    /// The lanes below `lane_count` that are not in the set.
    #[inline]
    pub fn complement(self, lane_count: usize) -> Self {
        let words = std::array::from_fn(|word_index| {
            !self.words[word_index] & Self::get_prefix_word(lane_count, word_index)
        });
        Self { words }
    }

    /// Returns word `word_index` of the set of all lanes below `lane_count`.
    #[inline(always)]
    pub(crate) fn get_prefix_word(lane_count: usize, word_index: usize) -> u64 {
        let end_lane = (word_index + 1) * LANES_PER_WORD;
        u64::MAX.unbounded_shr(end_lane.saturating_sub(lane_count) as u32)
    }
}
