//! Particle storage: a list of blocks, oldest particle first.
//!
//! Particles never change order. Dead particles are removed within each block, and adjacent blocks
//! are compacted when that frees a block. So a pool grows without copying, and threads share no data.

use std::ops::Range;

use embra_asset::layout::column;
use embra_kernel::{BLOCK, Column, LaneSet, SimdLevel};

use crate::capacity::{count_allocated_bytes, reserve_total};

/// The maximum number of adjacent blocks that are compacted to free one. Blocks stay at least ¾ full
/// on average.
const COMPACTION_WINDOW: usize = 4;
/// The collision planes that a particle stores if it uses ray casts, one for each ray.
pub(crate) const PLANES_PER_PARTICLE: usize = 2;
/// The columns of a collision plane: the normal, then the distance from the anchor.
pub(crate) const PLANE_COLUMNS: usize = 4;

/// Up to [`BLOCK`] particles, with one column for each stored attribute component.
pub(crate) struct Block {
    pub(crate) columns: Box<[Column]>,
    pub(crate) len: usize,
    /// The number of particles that were just removed. Their slots follow the live lanes in the
    /// instance column.
    removed_count: usize,
}

impl Block {
    /// Returns the instance slot of each particle.
    pub(crate) fn get_slots(&self) -> &[u32] {
        &self.columns[column::INSTANCE].0[..self.len]
    }

    #[inline]
    pub(crate) fn remove_lanes(&mut self, lanes: &LaneSet, simd: SimdLevel) {
        let live_count = lanes.remove_from(simd, &mut self.columns, self.len);
        self.removed_count = self.len - live_count;
        self.len = live_count;
    }

    /// Returns the instance slot of each particle that [`remove_lanes`](Self::remove_lanes) removed.
    /// A second call returns an empty slice.
    #[inline]
    pub(crate) fn take_removed_slots(&mut self) -> &[u32] {
        &self.columns[column::INSTANCE].0[self.len..][..std::mem::take(&mut self.removed_count)]
    }

    /// Appends as many of the `lanes` of `source` as fit. Returns the number appended.
    fn append_lanes(&mut self, source: &[Column], lanes: Range<usize>) -> usize {
        const INLINE_COPY_LANES: usize = 16;
        let count = lanes.len().min(BLOCK - self.len);
        for (target, source) in self.columns.iter_mut().zip(source) {
            let target = &mut target.0[self.len..];
            let source = &source.0[lanes.start..];
            // A copy of a constant length needs no call to `memcpy`.
            match (target.first_chunk_mut::<INLINE_COPY_LANES>(), source.first_chunk()) {
                (Some(target), Some(source)) if count <= INLINE_COPY_LANES => *target = *source,
                _ => target[..count].copy_from_slice(&source[..count]),
            }
        }
        self.len += count;
        count
    }
}

pub(crate) struct Pool {
    pub(crate) blocks: Vec<Block>,
    free_blocks: Vec<Block>,
    pub(crate) column_count: usize,
    /// The number of particles.
    pub(crate) len: usize,
}

/// Copies only the live particles, and reuses the destination's blocks.
impl Clone for Pool {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.column_count);
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        if self.column_count != source.column_count {
            *self = Self::new(source.column_count);
        }
        self.free_blocks.extend(self.blocks.drain(..).rev());
        self.allocate_blocks(source.blocks.len().saturating_sub(self.free_blocks.len()));
        let unused_count = self.free_blocks.len() - source.blocks.len();
        self.blocks.extend(self.free_blocks.drain(unused_count..).rev());
        self.free_blocks.iter_mut().for_each(|block| block.len = 0);
        for (block, source_block) in self.blocks.iter_mut().zip(&source.blocks) {
            block.len = 0;
            block.append_lanes(&source_block.columns, 0..source_block.len);
        }
        self.len = source.len;
    }
}

/// The pool size, in words of particle state, from which prefetching saves more than it costs.
const MIN_PREFETCHED_WORDS: usize = 1_350_000;

impl Pool {
    /// Returns the words of state of the live particles.
    #[inline]
    pub(crate) fn count_words(&self) -> usize {
        self.len * self.column_count
    }

    #[inline]
    pub(crate) fn needs_prefetching(&self) -> bool {
        self.count_words() >= MIN_PREFETCHED_WORDS
    }

    /// Returns, for each block, the particles' instance slots and their values in `column`.
    pub(crate) fn iter_slots_and_column(&self, column: usize) -> impl Iterator<Item = [&[u32]; 2]> {
        self.blocks.iter().map(move |block| [block.get_slots(), &block.columns[column].0])
    }

    pub(crate) fn new(column_count: usize) -> Self {
        Self { blocks: Vec::new(), free_blocks: Vec::new(), column_count, len: 0 }
    }

    fn count_allocated_blocks(&self) -> usize {
        self.blocks.len() + self.free_blocks.len()
    }

    pub(crate) fn count_bytes(&self) -> usize {
        self.count_allocated_blocks() * self.column_count * size_of::<Column>()
            + count_allocated_bytes(&self.blocks)
            + count_allocated_bytes(&self.free_blocks)
    }

    /// Appends columns of NaN, or truncates the columns, to get `column_count` in every block.
    pub(crate) fn set_column_count(&mut self, column_count: usize) {
        for block in self.blocks.iter_mut().chain(&mut self.free_blocks) {
            let columns =
                block.columns.iter().copied().chain(std::iter::repeat(Column::splat(f32::NAN)));
            block.columns = columns.take(column_count).collect();
        }
        self.column_count = column_count;
    }

    /// Appends the first `lane_count` lanes of `source`.
    pub(crate) fn append(&mut self, source: &[Column], lane_count: usize) {
        let appended_count =
            self.blocks.last_mut().map_or(0, |last| last.append_lanes(source, 0..lane_count));
        if appended_count < lane_count {
            if self.free_blocks.is_empty() {
                // The extra blocks absorb the random variation of a steady state.
                self.allocate_blocks(
                    self.blocks.len() / 16 + 1 + usize::from(!self.blocks.is_empty()),
                );
            }
            self.blocks.extend(self.free_blocks.pop().map(|mut block| {
                block.append_lanes(source, appended_count..lane_count);
                block
            }));
        }
        self.len += lane_count;
    }

    /// Allocates blocks for `particle_count` particles in total, at worst-case fragmentation.
    pub(crate) fn reserve(&mut self, particle_count: usize) {
        let required_count = count_required_blocks(particle_count);
        self.allocate_blocks(required_count.saturating_sub(self.count_allocated_blocks()));
    }

    fn allocate_blocks(&mut self, block_count: usize) {
        let total_count = self.count_allocated_blocks() + block_count;
        reserve_total(&mut self.blocks, total_count);
        reserve_total(&mut self.free_blocks, total_count);
        let create_block = || Block {
            columns: bytemuck::zeroed_slice_box(self.column_count),
            len: 0,
            removed_count: 0,
        };
        let first_new_index = self.free_blocks.len();
        self.free_blocks.extend(std::iter::repeat_with(create_block).take(block_count));
        // Blocks are popped from the end. Reversed, they are used in address order, which suits the
        // hardware prefetcher.
        self.free_blocks[first_new_index..].reverse();
    }

    /// Frees unused blocks if the pool has more than twice the blocks that `particle_count` requires.
    pub(crate) fn trim_memory(&mut self, particle_count: usize) {
        let required_count = count_required_blocks(particle_count).max(self.blocks.len());
        if self.count_allocated_blocks() > 2 * required_count + 2 {
            self.free_blocks.truncate(required_count - self.blocks.len());
        }
    }

    /// Compacts adjacent blocks wherever that empties a block, and recycles the empty blocks.
    #[inline]
    pub(crate) fn compact_blocks(&mut self) {
        if !matches!(self.blocks[..], [] | [Block { len: 1.., .. }]) {
            self.compact_windows();
        }
    }

    fn compact_windows(&mut self) {
        let mut start = 0;
        while start < self.blocks.len() {
            let mut free_lanes = 0;
            let last_offset =
                self.blocks[start..].iter().take(COMPACTION_WINDOW).position(|block| {
                    free_lanes += BLOCK - block.len;
                    free_lanes >= BLOCK
                });
            // Skip the first block if the later ones have enough free lanes, to move fewer particles.
            let needs_first_block = free_lanes - (BLOCK - self.blocks[start].len) < BLOCK;
            let last_offset = last_offset.filter(|_| needs_first_block).unwrap_or(0);
            for index in start..start + last_offset {
                let [front, back] = &mut self.blocks[index..=index + 1] else { unreachable!() };
                let moved_count = front.append_lanes(&back.columns, 0..back.len);
                back.columns
                    .iter_mut()
                    .for_each(|column| column.0.copy_within(moved_count..back.len, 0));
                back.len -= moved_count;
            }
            start += last_offset + 1;
        }
        self.free_blocks.extend(self.blocks.extract_if(.., |block| block.len == 0));
    }
}

/// Returns the maximum number of blocks that `particle_count` particles occupy after compaction.
fn count_required_blocks(particle_count: usize) -> usize {
    (particle_count * COMPACTION_WINDOW).div_ceil(BLOCK * (COMPACTION_WINDOW - 1))
        + usize::from(particle_count > 0)
}
