//! Records a stable radix sort, and sizes the buffers of `sort/buffers.wgsl`.

use super::kernels::SharedKernels;
use super::layout::{RECORD_WORDS, SORT_TILE_SIZE, WORKGROUP_SIZE};
use super::params::RadixPassParams;
use super::recorder::Recorder;

/// The number of values of a digit, which is one byte.
const RADIX: u32 = 256;

/// The streams of the output buffer, in order.
#[derive(Clone, Copy)]
pub(super) enum OutputStream {
    /// For strips, the links. The sprites precede this stream.
    Forms = 1,
    Extras,
    /// The indirect arguments of each draw, in [`RECORD_WORDS`] words.
    DrawArguments,
}

impl OutputStream {
    /// Returns the index of the stream's first record. Each stream has one record of padding.
    pub(super) fn get_start(self, item_count: u32) -> u32 {
        self as u32 * (item_count + 1)
    }
}

/// Returns the size of the double-buffered keys and values, and of the digit counts.
pub(super) fn count_scratch_words(item_count: u32) -> u64 {
    4 * u64::from(item_count) + u64::from(RADIX * (item_count.div_ceil(SORT_TILE_SIZE) + 1))
}

/// Returns the size of the output buffer without the draw arguments.
pub(super) fn count_output_words(item_count: u32) -> u64 {
    u64::from(RECORD_WORDS) * u64::from(OutputStream::DrawArguments.get_start(item_count))
}

/// Sorts the items in key buffer 0 by the lowest `key_byte_count` bytes of their keys. The result is in
/// key buffer `key_byte_count % 2`.
pub(super) fn record_radix_sort(
    kernels: &SharedKernels,
    buffers: &wgpu::BindGroup,
    item_count: u32,
    key_byte_count: u32,
    recorder: &mut Recorder,
) {
    if item_count <= SORT_TILE_SIZE {
        let params = RadixPassParams { item_count, byte_index: key_byte_count - 1 };
        return recorder.dispatch_kernel(&kernels.sort_single_tile, buffers, &params, 1);
    }
    let tile_invocations = item_count.div_ceil(SORT_TILE_SIZE) * WORKGROUP_SIZE;
    for byte_index in 0..key_byte_count {
        let params = RadixPassParams { item_count, byte_index };
        recorder.dispatch_kernel(&kernels.count_digits, buffers, &params, tile_invocations);
        recorder.dispatch_kernel(&kernels.scan_digits, buffers, &params, RADIX * WORKGROUP_SIZE);
        recorder.dispatch_kernel(&kernels.scatter_items, buffers, &params, tile_invocations);
    }
}
