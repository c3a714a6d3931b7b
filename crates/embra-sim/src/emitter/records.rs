//! The vertex streams that an emitter's draw kernel writes to.

use bytemuck::{Pod, Zeroable};
use embra_asset::layout::Stream;
use embra_kernel::{Column, Runner, StoreMode, prefetch};

use crate::bounds::SpriteExtent;
use crate::capacity::count_allocated_bytes;

const RECORD_WORDS: usize = 8;
const MAX_STREAM_COUNT: usize = Stream::Light as usize + 1;
/// Every emitter that draws has a sprite stream, at this index.
const SPRITE_STREAM_INDEX: usize = 0;

/// An untyped draw record.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct RawRecord([u32; RECORD_WORDS]);

/// One buffer of records for each of an emitter's streams, in particle order.
#[derive(Default)]
pub(crate) struct DrawRecords {
    /// Each buffer's length is its usable capacity. Only the first `len` records are valid.
    buffers: [Vec<RawRecord>; MAX_STREAM_COUNT],
    /// The stream in each of `buffers`. Unused entries come last.
    streams: [Option<Stream>; MAX_STREAM_COUNT],
    pub(crate) len: usize,
}

/// Appends records to a writable range of each buffer of [`DrawRecords`].
pub(super) struct RecordWriter<'a> {
    buffers: [&'a mut [RawRecord]; MAX_STREAM_COUNT],
    pub(super) store_mode: StoreMode,
    /// The number of records written to each buffer.
    pub(super) len: usize,
    /// The extent of the sprites written.
    pub(super) extent: SpriteExtent,
}

/// Copies only the valid records, and reuses the destination's allocations.
impl Clone for DrawRecords {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        if self.streams != source.streams {
            *self = Self { streams: source.streams, ..Self::default() };
        }
        for (buffer, source_buffer) in self.buffers.iter_mut().zip(&source.buffers) {
            let records = source_buffer.get(..source.len).unwrap_or_default();
            let (front, back) = records.split_at(buffer.len().min(records.len()));
            buffer[..front.len()].copy_from_slice(front);
            buffer.extend_from_slice(back);
        }
        self.len = source.len;
    }
}

impl DrawRecords {
    pub(super) fn new(streams: &[Stream]) -> Self {
        Self {
            streams: std::array::from_fn(|index| streams.get(index).copied()),
            ..Self::default()
        }
    }

    #[inline]
    fn find_buffer_index(&self, stream: Stream) -> Option<usize> {
        self.streams.iter().position(|&other| other == Some(stream))
    }

    /// Returns the records of `stream`, or an empty slice if the emitter does not have that stream.
    #[inline]
    pub(crate) fn get<T: Pod>(&self, stream: Stream) -> &[T] {
        let index = self.find_buffer_index(stream);
        index.map_or(&[], |index| bytemuck::cast_slice(&self.buffers[index][..self.len]))
    }

    pub(super) fn get_mut<T: Pod>(&mut self, stream: Stream) -> &mut [T] {
        let index = self.find_buffer_index(stream);
        index
            .map_or(&mut [], |index| bytemuck::cast_slice_mut(&mut self.buffers[index][..self.len]))
    }

    /// Returns every word of the valid records, one stream after another.
    pub(crate) fn iter_words(&self) -> impl Iterator<Item = &u32> {
        self.buffers
            .iter()
            .flat_map(|buffer| bytemuck::cast_slice(buffer.get(..self.len).unwrap_or_default()))
    }

    pub(super) fn capacity(&self) -> usize {
        self.buffers[SPRITE_STREAM_INDEX].len()
    }

    pub(super) fn count_bytes(&self) -> usize {
        self.buffers.iter().map(count_allocated_bytes).sum()
    }

    /// Reallocates each buffer for `capacity` records, and preserves the valid records.
    pub(super) fn set_capacity(&mut self, capacity: usize) {
        for (buffer, _) in self.buffers.iter_mut().zip(self.streams.iter().flatten()) {
            buffer.truncate(self.len);
            buffer.shrink_to_fit();
            buffer.resize(capacity.max(self.len), RawRecord::zeroed());
        }
    }

    #[inline]
    pub(super) fn prefetch(&self, record_count: usize) {
        self.buffers.iter().for_each(|buffer| prefetch(&buffer[..record_count.min(buffer.len())]));
    }

    /// Returns a writer that overwrites the buffers from the start. The caller then sets `len`.
    #[inline]
    pub(super) fn create_writer(&mut self, store_mode: StoreMode) -> RecordWriter<'_> {
        let buffers = self.buffers.each_mut().map(Vec::as_mut_slice);
        RecordWriter { buffers, store_mode, len: 0, extent: SpriteExtent::EMPTY }
    }
}

impl RecordWriter<'_> {
    /// Returns a writer with no capacity.
    pub(super) fn empty() -> Self {
        Self {
            buffers: Default::default(),
            store_mode: StoreMode::Cached,
            len: 0,
            extent: SpriteExtent::EMPTY,
        }
    }

    /// Splits an unused writer into the ranges before and after the record at `index`.
    #[cfg(feature = "threads")]
    pub(super) fn split_at(self, index: usize) -> (Self, Self) {
        let mut back = self.buffers;
        let front = back
            .each_mut()
            .map(|buffer| buffer.split_off_mut(..index.min(buffer.len())).unwrap_or_default());
        (Self { buffers: front, ..self }, Self { buffers: back, ..self })
    }

    /// Makes `runner` prefetch the next `record_count` sprite records.
    #[inline]
    pub(super) fn prefetch(&self, runner: &mut Runner, record_count: usize) {
        runner.prefetch(&self.buffers[SPRITE_STREAM_INDEX][self.len..][..record_count]);
    }

    /// Runs a draw kernel on the first `lane_count` lanes of `columns`, and appends the records.
    #[inline]
    pub(super) fn draw_block(
        &mut self,
        mut runner: Runner,
        columns: &mut [Column],
        lane_count: usize,
    ) {
        let outputs = runner.run(columns, lane_count);
        let first_outputs = (0..outputs.count()).step_by(RECORD_WORDS);
        for (buffer, first_output) in self.buffers.iter_mut().zip(first_outputs) {
            let records = bytemuck::cast_slice_mut(&mut buffer[self.len..][..lane_count]);
            let extent = outputs.write_records(first_output, records, self.store_mode);
            if first_output == SPRITE_STREAM_INDEX * RECORD_WORDS {
                self.extent = self.extent.union(extent.into());
            }
        }
        self.len += lane_count;
    }
}
