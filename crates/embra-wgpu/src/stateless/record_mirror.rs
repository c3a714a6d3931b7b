//! A copy of one emitter's spawn records in a ring of vertex buffers, to which each frame adds only the new ones.

use std::ops::Range;

use embra_render::RecordRing;
use embra_sim::stateless::StatelessDrawData;

use crate::bindings::create_buffer;

const MAX_BUFFER_SIZE: u64 = 1 << 28;

/// Records that are contiguous in one buffer.
#[derive(Clone)]
pub(super) struct RecordSlice {
    pub(super) buffer: wgpu::Buffer,
    pub(super) offset: u64,
    pub(super) record_count: u32,
}

#[derive(Default)]
pub(super) struct RecordMirror {
    ring: RecordRing,
    buffers: Vec<wgpu::Buffer>,
    /// The number of frames since the last upload.
    pub(super) idle_frame_count: u32,
}

impl RecordMirror {
    /// Uploads the records of `data` that are new or have changed.
    pub(super) fn upload(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        data: &StatelessDrawData,
    ) {
        let Self { ring, buffers, idle_frame_count } = self;
        *idle_frame_count = 0;
        if ring.fit_capacity(data, device.limits().max_buffer_size.min(MAX_BUFFER_SIZE)) {
            let create =
                |_| create_buffer(device, ring.get_buffer_size(), wgpu::BufferUsages::VERTEX);
            *buffers = (0..ring.get_buffer_count()).map(create).collect();
        }
        ring.upload_changes(data, |slice| {
            let size = wgpu::BufferSize::new(slice.count_records() * data.get_record_size() as u64);
            let buffer = &buffers[slice.buffer_index];
            // A lost device has no staging memory.
            let Some(mut staging) =
                size.and_then(|size| queue.write_buffer_with(buffer, slice.offset, size))
            else {
                return;
            };
            let mut start = 0;
            for segment in data.iter_segments(slice.positions) {
                staging.slice(start..start + segment.bytes.len()).copy_from_slice(segment.bytes);
                start += segment.bytes.len();
            }
        });
    }

    /// Iterates over the parts of the buffers that hold `positions`, in order.
    pub(super) fn iter_slices(&self, positions: Range<u64>) -> impl Iterator<Item = RecordSlice> {
        self.ring.iter_slices(positions).map(|slice| RecordSlice {
            buffer: self.buffers[slice.buffer_index].clone(),
            offset: slice.offset,
            record_count: slice.count_records() as u32,
        })
    }
}
