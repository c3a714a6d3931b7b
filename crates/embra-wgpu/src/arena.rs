//! A bump allocator over vertex buffers, for one frame's particle records.

use crate::bindings::create_buffer;

use embra_shader::RECORD_SIZE;

/// Each new buffer is twice as large as the previous one, between these sizes in bytes.
const MIN_BUFFER_SIZE: u64 = 1 << 20;
const MAX_BUFFER_SIZE: u64 = 1 << 28;
/// A queue write costs about as much as copying this many bytes, so smaller uploads are coalesced.
const MIN_DIRECT_WRITE_SIZE: usize = 1 << 16;
/// Coalesced uploads are written at this size, while they are still in the CPU cache.
const MAX_PENDING_SIZE: usize = 4 * MIN_DIRECT_WRITE_SIZE;

/// A byte position in one of the arena's buffers.
#[derive(Clone, Copy, Default)]
pub(crate) struct BufferOffset {
    buffer_index: usize,
    offset: u64,
}

pub(crate) struct VertexArena {
    device: wgpu::Device,
    queue: wgpu::Queue,
    buffers: Vec<wgpu::Buffer>,
    /// The start of the next allocation.
    cursor: BufferOffset,
    /// The bytes just before `cursor` that have not been written to the queue yet.
    pending_bytes: Vec<u8>,
    max_buffer_size: u64,
}

impl VertexArena {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            buffers: Vec::new(),
            cursor: BufferOffset::default(),
            pending_bytes: Vec::new(),
            max_buffer_size: device.limits().max_buffer_size.min(MAX_BUFFER_SIZE),
        }
    }

    /// Frees all allocations. Only the largest buffers are kept, so that a steady frame fits in one, where its draws
    /// can merge.
    pub(crate) fn reset(&mut self) {
        let largest_size = self.buffers.last().map(wgpu::Buffer::size);
        self.buffers.retain(|buffer| Some(buffer.size()) == largest_size);
        self.cursor = BufferOffset::default();
    }

    /// Returns the maximum number of records in one upload.
    pub(crate) fn get_max_record_count(&self) -> usize {
        self.max_buffer_size as usize / RECORD_SIZE
    }

    /// Copies `bytes` to a new allocation, and returns its position.
    pub(crate) fn upload_bytes(&mut self, bytes: &[u8]) -> BufferOffset {
        self.upload_parts(bytes.len() as u64, [bytes])
    }

    /// Like [`upload_bytes`](Self::upload_bytes), for the concatenation of `parts`, which has `size` bytes.
    pub(crate) fn upload_parts<'a>(
        &mut self,
        size: u64,
        parts: impl IntoIterator<Item = &'a [u8]>,
    ) -> BufferOffset {
        while let Some(buffer) = self.buffers.get(self.cursor.buffer_index)
            && self.cursor.offset + size > buffer.size()
        {
            self.flush();
            self.cursor = BufferOffset { buffer_index: self.cursor.buffer_index + 1, offset: 0 };
        }
        if self.cursor.buffer_index == self.buffers.len() {
            let doubled_size = self.buffers.last().map_or(MIN_BUFFER_SIZE, |last| last.size() * 2);
            let buffer_size = doubled_size.max(size.next_power_of_two()).min(self.max_buffer_size);
            self.buffers.push(create_buffer(&self.device, buffer_size, wgpu::BufferUsages::VERTEX));
        }
        let start = self.cursor;
        for bytes in parts {
            if bytes.len() < MIN_DIRECT_WRITE_SIZE {
                self.pending_bytes.extend_from_slice(bytes);
            } else {
                self.flush();
                let buffer = &self.buffers[start.buffer_index];
                self.queue.write_buffer(buffer, self.cursor.offset, bytes);
            }
            self.cursor.offset += bytes.len() as u64;
        }
        if self.pending_bytes.len() >= MAX_PENDING_SIZE {
            self.flush();
        }
        start
    }

    /// Writes the pending bytes to the queue. Call this after a frame's last upload.
    pub(crate) fn flush(&mut self) {
        if !self.pending_bytes.is_empty() {
            let buffer = &self.buffers[self.cursor.buffer_index];
            let offset = self.cursor.offset - self.pending_bytes.len() as u64;
            self.queue.write_buffer(buffer, offset, &self.pending_bytes);
            self.pending_bytes.clear();
        }
    }

    /// Returns the buffer and byte offset of the upload at `start`.
    pub(crate) fn locate_upload(&self, start: BufferOffset) -> (wgpu::Buffer, u64) {
        (self.buffers[start.buffer_index].clone(), start.offset)
    }
}
