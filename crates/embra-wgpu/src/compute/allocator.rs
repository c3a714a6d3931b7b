//! Allocates the buffers of small pools from shared blocks, so that one dispatch can step many pools.

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex};

use range_alloc::RangeAllocator;
use wgpu::{Buffer, BufferUsages, Device, Queue};

use super::buffers::{BufferRange, create_storage_buffer, get_max_buffer_words};
use super::layout::UNIFORM_BINDING_BYTES;
use crate::sync::lock;

/// No device needs a greater alignment for the offset of a binding.
const ALIGNMENT_WORDS: u32 = 64;
const LARGE_BLOCK_WORDS: u32 = 1 << 20;
const SMALL_BLOCK_WORDS: u32 = 1 << 17;
/// Pools share a dispatch only if all their ranges are in the same blocks. So each further block is this many times
/// larger than the largest so far, up to `MAX_BLOCK_GROWTH` times the first.
const BLOCK_GROWTH_FACTOR: u32 = 4;
const MAX_BLOCK_GROWTH: u32 = 16;
/// An allocation of more than this fraction of the smallest storage block has a buffer of its own.
const MIN_ALLOCATIONS_PER_BLOCK: u32 = 2;

struct Block {
    buffer: Buffer,
    free_ranges: RangeAllocator<u32>,
    /// The dropped allocations, which commands that are not submitted yet may still use.
    released_ranges: Vec<Range<u32>>,
}

type SharedBlock = Arc<Mutex<Block>>;

/// Owns a range of a buffer.
pub(super) struct Allocation {
    range: BufferRange,
    /// `None` if the range is a whole buffer.
    block: Option<SharedBlock>,
}

impl Allocation {
    /// Returns whether the range may hold the data of an earlier allocation. Otherwise it is zeroed.
    pub(super) fn is_shared(&self) -> bool {
        self.block.is_some()
    }
}

impl Deref for Allocation {
    type Target = BufferRange;

    fn deref(&self) -> &BufferRange {
        &self.range
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(block) = &self.block {
            lock(block).released_ranges.push(self.start..self.start + self.word_count);
        }
    }
}

/// Allocates ranges for one binding of the step kernels.
pub(super) struct Allocator {
    device: Device,
    extra_usage: BufferUsages,
    min_block_words: u32,
    max_block_words: u32,
    max_shared_words: u32,
    blocks: Mutex<Vec<SharedBlock>>,
}

impl Allocator {
    fn new(device: &Device, block_words: u32, extra_usage: BufferUsages) -> Self {
        let max_buffer_words = get_max_buffer_words(device) as u32;
        let min_block_words = block_words.min(max_buffer_words);
        Self {
            device: device.clone(),
            extra_usage,
            min_block_words,
            max_block_words: (block_words * MAX_BLOCK_GROWTH).min(max_buffer_words),
            max_shared_words: min_block_words / MIN_ALLOCATIONS_PER_BLOCK,
            blocks: Mutex::default(),
        }
    }

    /// Returns at least `word_count` words, whose contents are [unspecified](Allocation::is_shared).
    pub(super) fn allocate_words(&self, word_count: u64) -> Allocation {
        let create_buffer = |words| create_storage_buffer(&self.device, words, self.extra_usage);
        if word_count > self.max_shared_words.into() {
            let range = BufferRange::from(&create_buffer(word_count.next_multiple_of(4)));
            return Allocation { range, block: None };
        }
        let word_count = (word_count as u32).max(1).next_multiple_of(ALIGNMENT_WORDS);
        let allocate_from = |shared_block: &SharedBlock| {
            let mut block = lock(shared_block);
            let start = block.free_ranges.allocate_range(word_count).ok()?.start;
            let range = BufferRange { buffer: block.buffer.clone(), start, word_count };
            Some(Allocation { range, block: Some(shared_block.clone()) })
        };
        let mut blocks = lock(&self.blocks);
        // The newest block is the largest, so pools collect in it as they grow.
        blocks.iter().rev().find_map(allocate_from).unwrap_or_else(|| {
            let sizes = blocks.iter().map(|block| lock(block).free_ranges.initial_range().end);
            let block_words = (sizes.max().unwrap_or(0) * BLOCK_GROWTH_FACTOR)
                .clamp(self.min_block_words, self.max_block_words);
            let block = blocks.push_mut(Arc::new(Mutex::new(Block {
                buffer: create_buffer(block_words.into()),
                free_ranges: RangeAllocator::new(0..block_words),
                released_ranges: Vec::new(),
            })));
            allocate_from(block).expect("an empty block holds `max_shared_words`")
        })
    }

    /// Returns an allocation that starts with `words`.
    pub(super) fn upload_words(&self, queue: &Queue, words: &[u32]) -> Allocation {
        let allocation = self.allocate_words(words.len() as u64);
        let offset = allocation.get_byte_offset(0);
        queue.write_buffer(&allocation.buffer, offset, bytemuck::cast_slice(words));
        allocation
    }

    fn reclaim_ranges(&self) {
        lock(&self.blocks).retain(|block| {
            let Block { free_ranges, released_ranges, .. } = &mut *lock(block);
            released_ranges.drain(..).for_each(|range| free_ranges.free_range(range));
            !free_ranges.is_empty()
        });
    }
}

/// The allocators of the buffers in `step/buffers.wgsl`.
pub(super) struct Allocators {
    pub(super) program_constants: Allocator,
    pub(super) program_data: Allocator,
    pub(super) state: Allocator,
    pub(super) records: Allocator,
    pub(super) metadata: Allocator,
    pub(super) instance_counts: Allocator,
    /// A dispatch cannot write the buffer that it reads the parents' events from, so generations alternate.
    scratch: [Allocator; 2],
}

impl Allocators {
    pub(super) fn new(device: &Device) -> Self {
        let create = |block_words, extra_usage| Allocator::new(device, block_words, extra_usage);
        // The kernels declare a whole block of constants, so every range must be in one.
        let constant_words = UNIFORM_BINDING_BYTES as u32 / 4;
        Self {
            program_constants: Allocator {
                min_block_words: constant_words,
                max_block_words: constant_words,
                max_shared_words: constant_words,
                ..create(constant_words, BufferUsages::UNIFORM)
            },
            program_data: create(SMALL_BLOCK_WORDS, BufferUsages::empty()),
            state: create(LARGE_BLOCK_WORDS, BufferUsages::empty()),
            records: create(LARGE_BLOCK_WORDS, BufferUsages::VERTEX),
            metadata: create(SMALL_BLOCK_WORDS, BufferUsages::INDIRECT),
            instance_counts: create(SMALL_BLOCK_WORDS, BufferUsages::empty()),
            scratch: std::array::from_fn(|_| create(LARGE_BLOCK_WORDS, BufferUsages::empty())),
        }
    }

    pub(super) fn get_scratch(&self, generation: usize) -> &Allocator {
        &self.scratch[generation % 2]
    }

    /// Makes the dropped allocations available again, and frees the empty blocks. Every recorded command must
    /// have been submitted.
    pub(super) fn reclaim_ranges(&self) {
        let Self {
            program_constants,
            program_data,
            state,
            records,
            metadata,
            instance_counts,
            scratch,
        } = self;
        [program_constants, program_data, state, records, metadata, instance_counts]
            .into_iter()
            .chain(scratch)
            .for_each(Allocator::reclaim_ranges);
    }
}
