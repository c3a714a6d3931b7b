//! Uploads the records of batches that are simulated on the CPU.

use std::ops::Range;

use embra::Batch;
use embra_render::{DrawItem, VertexStreams};

use crate::arena::{BufferOffset, VertexArena};
use crate::draw_call::{InstanceCount, RecordBuffers};

/// A range of a batch's records that fits in one buffer.
struct Chunk {
    instance_count: u32,
    stream_offsets: [Option<BufferOffset>; 3],
}

pub(crate) struct BatchUploader {
    /// One for each stream, so that consecutive uploads are contiguous in every stream.
    arenas: [VertexArena; 3],
    chunks: Vec<Chunk>,
    /// For each batch that has been uploaded, by batch index, its range in `chunks`.
    batch_chunks: Vec<Option<Range<usize>>>,
}

impl BatchUploader {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            arenas: std::array::from_fn(|_| VertexArena::new(device, queue)),
            chunks: Vec::new(),
            batch_chunks: Vec::new(),
        }
    }

    /// Discards the previous frame's uploads.
    pub(crate) fn begin_frame(&mut self, batch_count: usize) {
        self.arenas.iter_mut().for_each(VertexArena::reset);
        self.chunks.clear();
        self.batch_chunks.clear();
        self.batch_chunks.resize(batch_count, None);
    }

    /// Writes the remaining uploads to the queue.
    pub(crate) fn end_frame(&mut self) {
        self.arenas.iter_mut().for_each(VertexArena::flush);
    }

    /// Returns the records of `item`. Sorted records belong to one view, and are uploaded in the order of its draws.
    pub(crate) fn upload_item(&mut self, item: &DrawItem) -> impl Iterator<Item = RecordBuffers> {
        let chunk_range = if item.draw.is_sorted {
            self.upload_streams(item.get_streams())
        } else {
            self.get_or_upload_batch(item.draw.batch, &item.batch)
        };
        self.iter_records(chunk_range)
    }

    /// Returns all records of `batch`, which is at `batch_index`, and uploads them unless that has been done.
    pub(crate) fn upload_batch(
        &mut self,
        batch_index: usize,
        batch: &Batch,
    ) -> impl Iterator<Item = RecordBuffers> {
        let chunk_range = self.get_or_upload_batch(batch_index, batch);
        self.iter_records(chunk_range)
    }

    fn get_or_upload_batch(&mut self, batch_index: usize, batch: &Batch) -> Range<usize> {
        let chunk_range = self.batch_chunks[batch_index]
            .clone()
            .unwrap_or_else(|| self.upload_streams(VertexStreams::from_batch(batch)));
        self.batch_chunks[batch_index].insert(chunk_range).clone()
    }

    /// WebGL2 has no base instance, so the buffer offsets select each chunk's records.
    fn iter_records(&self, chunk_range: Range<usize>) -> impl Iterator<Item = RecordBuffers> {
        self.chunks[chunk_range].iter().map(|chunk| RecordBuffers {
            streams: std::array::from_fn(|index| {
                Some(self.arenas[index].locate_upload(chunk.stream_offsets[index]?))
            }),
            max_instance_count: chunk.instance_count,
            count: InstanceCount::Direct(chunk.instance_count),
        })
    }

    /// Uploads `streams` in as few chunks as the buffer size limit allows, and returns their range in
    /// `self.chunks`.
    fn upload_streams(&mut self, streams: VertexStreams) -> Range<usize> {
        let record_count = streams.get_record_count();
        let max_chunk_size = self.arenas[0].get_max_record_count();
        // A strip's chunks overlap by one point, so that no segment is lost between them.
        let chunk_step = max_chunk_size - usize::from(streams.is_strip);
        let first_chunk_index = self.chunks.len();
        for start in (0..streams.get_instance_count()).step_by(chunk_step) {
            let chunk = streams.slice_records(start..record_count.min(start + max_chunk_size));
            let bytes = chunk.to_array();
            self.chunks.push(Chunk {
                instance_count: chunk.get_instance_count() as u32,
                stream_offsets: std::array::from_fn(|index| {
                    Some(self.arenas[index].upload_bytes(bytes[index]?))
                }),
            });
        }
        first_chunk_index..self.chunks.len()
    }
}
