//! The uploads and draws of one view, as words that `commands.ts` reads.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};

use crate::materials::MaterialId;

/// Holds the uniform blocks and the small uploads, which are written with one call.
const STAGED_BUFFER: u32 = 0;
/// Holds the large uploads, which are written from where they are.
const DIRECT_BUFFER: u32 = 1;
/// The first of the buffers that keep their contents between frames.
pub(crate) const FIRST_PERSISTENT_BUFFER: u32 = 2;
/// A write costs about as much as copying this many bytes.
const MIN_DIRECT_WRITE_SIZE: usize = 1 << 14;
/// No device needs a greater alignment for a uniform block.
pub(crate) const BLOCK_ALIGNMENT: usize = 256;
const MIN_BUFFER_SIZE: u32 = 1 << 16;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BufferOffset {
    pub(crate) buffer_index: u32,
    pub(crate) offset: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Upload {
    destination: BufferOffset,
    address: u32,
    byte_count: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DrawCommand {
    pub(crate) material_id: MaterialId,
    pub(crate) instance_count: u32,
    /// The offset of a stateless draw's uniform block in the staged buffer.
    pub(crate) block_offset: u32,
    pub(crate) streams: [BufferOffset; 3],
}

/// Precedes the buffer sizes, the uploads and the draws.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub(crate) buffer_count: u32,
    pub(crate) upload_count: u32,
    pub(crate) draw_count: u32,
    pub(crate) reads_scene_depth: u32,
    pub(crate) view_block: BlockRange,
    pub(crate) fog_block: BlockRange,
    /// The texels of the row texture.
    pub(crate) row_address: u32,
    pub(crate) row_texture_size: [u32; 2],
}

/// A uniform block in the staged buffer.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BlockRange {
    pub(crate) offset: u32,
    pub(crate) byte_count: u32,
}

/// Returns the address of `items` in the module's memory.
pub(crate) fn get_address<T>(items: &[T]) -> u32 {
    items.as_ptr().expose_provenance() as u32
}

#[derive(Default)]
pub(crate) struct CommandList {
    /// A renderer replaces a buffer whose size has changed. A size of 0 frees it.
    buffer_sizes: Vec<u32>,
    uploads: Vec<Upload>,
    pub(crate) draws: Vec<DrawCommand>,
    staged_bytes: Vec<u8>,
    direct_byte_count: u32,
    words: Vec<u32>,
}

impl CommandList {
    /// Discards the previous frame's commands.
    pub(crate) fn clear(&mut self) {
        self.uploads.clear();
        self.draws.clear();
        self.staged_bytes.clear();
        self.direct_byte_count = 0;
    }

    /// Uploads `bytes`, which must stay unchanged until the commands have been read, to `destination`.
    pub(crate) fn write_buffer(&mut self, destination: BufferOffset, bytes: &[u8]) {
        let byte_count = bytes.len() as u32;
        self.uploads.push(Upload { destination, address: get_address(bytes), byte_count });
    }

    /// Copies `bytes` to the end of the staged buffer.
    pub(crate) fn stage_bytes(&mut self, bytes: &[u8]) -> BufferOffset {
        let offset = self.staged_bytes.len() as u32;
        self.staged_bytes.extend_from_slice(bytes);
        BufferOffset { buffer_index: STAGED_BUFFER, offset }
    }

    pub(crate) fn stage_block<T: Pod>(&mut self, block: &T) -> BlockRange {
        self.staged_bytes.resize(self.staged_bytes.len().next_multiple_of(BLOCK_ALIGNMENT), 0);
        let offset = self.stage_bytes(bytes_of(block)).offset;
        BlockRange { offset, byte_count: size_of::<T>() as u32 }
    }

    /// Uploads `bytes` for this frame, as [`write_buffer`](Self::write_buffer) does.
    pub(crate) fn upload_records(&mut self, bytes: &[u8]) -> BufferOffset {
        if bytes.len() < MIN_DIRECT_WRITE_SIZE {
            return self.stage_bytes(bytes);
        }
        let start = BufferOffset { buffer_index: DIRECT_BUFFER, offset: self.direct_byte_count };
        self.direct_byte_count += bytes.len() as u32;
        self.write_buffer(start, bytes);
        start
    }

    pub(crate) fn set_buffer_size(&mut self, buffer_index: u32, byte_count: u32) {
        let index = buffer_index as usize;
        self.buffer_sizes.resize(self.buffer_sizes.len().max(index + 1), 0);
        self.buffer_sizes[index] = byte_count;
    }

    /// Resizes a buffer of this frame's data if it is too small for `byte_count`, or far too large.
    fn fit_buffer(&mut self, buffer_index: u32, byte_count: u32) {
        let required_size = byte_count.max(MIN_BUFFER_SIZE);
        let size = self.buffer_sizes.get(buffer_index as usize).copied().unwrap_or(0);
        if !(size / 16..=size).contains(&required_size) {
            self.set_buffer_size(buffer_index, required_size.next_power_of_two());
        }
    }

    /// Returns the address of the encoded commands. `header` has all but the counts.
    pub(crate) fn encode_words(&mut self, header: Header) -> u32 {
        self.fit_buffer(STAGED_BUFFER, self.staged_bytes.len() as u32);
        self.fit_buffer(DIRECT_BUFFER, self.direct_byte_count);
        self.uploads.push(Upload {
            destination: BufferOffset { buffer_index: STAGED_BUFFER, offset: 0 },
            address: get_address(&self.staged_bytes),
            byte_count: self.staged_bytes.len() as u32,
        });
        let header = Header {
            buffer_count: self.buffer_sizes.len() as u32,
            upload_count: self.uploads.len() as u32,
            draw_count: self.draws.len() as u32,
            ..header
        };
        self.words.clear();
        self.words.extend_from_slice(cast_slice(std::slice::from_ref(&header)));
        self.words.extend_from_slice(&self.buffer_sizes);
        self.words.extend_from_slice(cast_slice(&self.uploads));
        self.words.extend_from_slice(cast_slice(&self.draws));
        get_address(&self.words)
    }
}
