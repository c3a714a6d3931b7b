//! Tracks a renderer's copy of one stateless emitter's spawn records, to which each frame adds only the new ones.

use std::ops::Range;

use embra_sim::stateless::StatelessDrawData;

/// Fewer bytes of records than this are uploaded whole in each frame, in one write with those of other batches. That
/// costs less than a write of their own.
pub const MIN_MIRRORED_SIZE: u64 = 1 << 16;

/// Records that are contiguous in one buffer of a ring.
#[derive(Clone, Debug)]
pub struct RingSlice {
    /// The index of the buffer.
    pub buffer_index: usize,
    /// The byte offset of the first record in the buffer.
    pub offset: u64,
    /// The [positions](StatelessDrawData::get_positions) of the records.
    pub positions: Range<u64>,
}

impl RingSlice {
    /// Returns the number of records.
    pub fn count_records(&self) -> u64 {
        self.positions.end - self.positions.start
    }
}

/// The layout and the contents of a ring of equal buffers. The record at a position is at that position modulo the
/// capacity of all buffers.
#[derive(Debug, Default)]
pub struct RecordRing {
    buffer_count: u64,
    records_per_buffer: u64,
    record_size: u64,
    /// The history that the buffers have records of.
    history_id: Option<usize>,
    revision: u64,
    /// The position after the last record that has been uploaded.
    end_position: u64,
}

impl RecordRing {
    /// Returns the number of buffers.
    pub fn get_buffer_count(&self) -> usize {
        self.buffer_count as usize
    }

    /// Returns the size of each buffer in bytes.
    pub fn get_buffer_size(&self) -> u64 {
        self.records_per_buffer * self.record_size
    }

    /// Changes the layout if the ring is too small for `data`, or far too large. Returns true if it has, and the
    /// caller must then replace the buffers.
    pub fn fit_capacity(&mut self, data: &StatelessDrawData, max_buffer_size: u64) -> bool {
        let positions = data.get_positions();
        let record_count = positions.end - positions.start;
        let record_size = data.get_record_size() as u64;
        let capacity = self.records_per_buffer * self.buffer_count;
        if record_size == self.record_size && (capacity / 16..=capacity).contains(&record_count) {
            return false;
        }
        let capacity = record_count + record_count / 2;
        let buffer_count = capacity.div_ceil(max_buffer_size / record_size);
        let records_per_buffer = capacity.div_ceil(buffer_count);
        *self = Self { buffer_count, records_per_buffer, record_size, ..Self::default() };
        true
    }

    /// Calls `write_slice` for the records of `data` that are new or have changed since the last call.
    pub fn upload_changes(
        &mut self,
        data: &StatelessDrawData,
        mut write_slice: impl FnMut(RingSlice),
    ) {
        let positions = data.get_positions();
        if self.history_id.replace(data.get_history_id()) != self.history_id {
            self.end_position = 0;
        }
        let first_new_position = self.end_position.clamp(positions.start, positions.end);
        if self.revision != data.get_revision() {
            let mut changed = 0..0;
            let old_segments = data.iter_segments(positions.start..first_new_position);
            for segment in old_segments.filter(|segment| segment.revision > self.revision) {
                if segment.position != changed.end {
                    self.iter_slices(changed).for_each(&mut write_slice);
                    changed = segment.position..segment.position;
                }
                changed.end += segment.bytes.len() as u64 / self.record_size;
            }
            self.iter_slices(changed).for_each(&mut write_slice);
        }
        self.iter_slices(first_new_position..positions.end).for_each(write_slice);
        self.revision = data.get_revision();
        self.end_position = positions.end;
    }

    /// Iterates over the parts of the buffers that hold `positions`, in order.
    pub fn iter_slices(&self, mut positions: Range<u64>) -> impl Iterator<Item = RingSlice> {
        std::iter::from_fn(move || {
            let start = (!positions.is_empty()).then_some(positions.start)?;
            let index = start % self.records_per_buffer;
            positions.start = positions.end.min(start + self.records_per_buffer - index);
            Some(RingSlice {
                buffer_index: (start / self.records_per_buffer % self.buffer_count) as usize,
                offset: index * self.record_size,
                positions: start..positions.start,
            })
        })
    }
}
