//! The dispatches and copies of a submission.

use wgpu::{BindGroup, Buffer, CommandEncoder, ComputePipeline};

use super::buffers::BufferRange;

pub(super) struct Dispatch {
    pub(super) pipeline: ComputePipeline,
    pub(super) buffers: BindGroup,
    /// The dynamic offsets of the kernel's parameters and of the first step's.
    pub(super) params_offsets: [u32; 2],
    /// Along X and Y.
    pub(super) workgroup_counts: [u32; 2],
}

pub(super) struct BufferCopy {
    pub(super) source: BufferRange,
    /// `None` for the submission's readback buffer.
    pub(super) destination: Option<Buffer>,
    pub(super) destination_word: u64,
}

impl BufferCopy {
    pub(super) fn encode(&self, encoder: &mut CommandEncoder, readback_buffer: Option<&Buffer>) {
        if self.source.word_count > 0
            && let Some(destination) = self.destination.as_ref().or(readback_buffer)
        {
            encoder.copy_buffer_to_buffer(
                &self.source.buffer,
                self.source.get_byte_offset(0),
                destination,
                4 * self.destination_word,
                self.source.get_byte_count(),
            );
        }
    }
}
