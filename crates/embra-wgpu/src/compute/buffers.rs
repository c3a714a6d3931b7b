//! Allocates storage buffers. Sizes are in 32-bit words.

use std::ops::RangeInclusive;

use wgpu::{Buffer, BufferUsages, Device};

use crate::bindings;

/// Consecutive words of a buffer.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct BufferRange {
    pub(super) buffer: Buffer,
    pub(super) start: u32,
    pub(super) word_count: u32,
}

impl From<&Buffer> for BufferRange {
    fn from(buffer: &Buffer) -> Self {
        Self { buffer: buffer.clone(), start: 0, word_count: (buffer.size() / 4) as u32 }
    }
}

impl BufferRange {
    /// Returns `word_count` words from this range's word `first_word`.
    pub(super) fn slice_words(&self, first_word: u32, word_count: u32) -> Self {
        Self { buffer: self.buffer.clone(), start: self.start + first_word, word_count }
    }

    /// Returns the offset in the buffer of this range's word `word`.
    pub(super) fn get_byte_offset(&self, word: u32) -> u64 {
        4 * u64::from(self.start + word)
    }

    pub(super) fn get_byte_count(&self) -> u64 {
        4 * u64::from(self.word_count)
    }

    pub(super) fn as_binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.buffer,
            offset: self.get_byte_offset(0),
            size: wgpu::BufferSize::new(self.get_byte_count()),
        })
    }
}

/// Returns the size of the largest storage buffer that `device` can bind.
pub(super) fn get_max_buffer_words(device: &Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) / 16 * 4
}

/// Creates a zeroed storage buffer that also has `extra_usage`.
pub(super) fn create_storage_buffer(
    device: &Device,
    word_count: u64,
    extra_usage: BufferUsages,
) -> Buffer {
    let usage = extra_usage | BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    bindings::create_buffer(device, 4 * word_count, usage)
}

/// Returns the sizes of the buffers that are kept for `word_count` words.
pub(super) fn get_usable_sizes(word_count: u64) -> RangeInclusive<u64> {
    word_count..=16 * word_count + 4096
}

/// Returns the size of a new buffer for `word_count` words, with room to grow.
pub(super) fn get_padded_size(device: &Device, word_count: u64) -> u64 {
    let padded = (word_count + word_count / 4).min(get_max_buffer_words(device));
    padded.max(word_count).next_multiple_of(4)
}

/// Returns `buffer`, after replacing it with a zeroed one if it is absent or its size is not
/// [usable](get_usable_sizes).
pub(super) fn ensure_buffer_size<'a>(
    device: &Device,
    buffer: &'a mut Option<Buffer>,
    word_count: u64,
    extra_usage: BufferUsages,
) -> &'a Buffer {
    buffer.take_if(|buffer| !get_usable_sizes(word_count).contains(&(buffer.size() / 4)));
    buffer.get_or_insert_with(|| {
        create_storage_buffer(device, get_padded_size(device, word_count), extra_usage)
    })
}
