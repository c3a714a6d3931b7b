//! Uploads stateless batches, and creates their draw calls.

use std::ops::{Range, RangeInclusive};

use embra::Batch;
use embra_render::{DepthPlane, MIN_MIRRORED_SIZE};
use embra_shader::StatelessUniforms;
use embra_sim::stateless::StatelessDrawData;
use foldhash::HashMap;
use glam::Vec3;

use super::bindings::{StatelessBindings, StatelessLayouts};
use super::frame_data::FrameData;
use super::record_mirror::{RecordMirror, RecordSlice};
use crate::arena::VertexArena;

/// A mirror is freed after this many frames in which its batch was not drawn.
const MAX_IDLE_FRAME_COUNT: u32 = 120;

/// A batch's data in this frame.
#[derive(Clone)]
struct UploadedBatch {
    /// A range of [`StatelessUploader::slices`].
    slices: Range<usize>,
    first_row_word: u32,
}

/// One draw of stateless particles.
pub(crate) struct StatelessDraw {
    pub(crate) buffer: wgpu::Buffer,
    pub(crate) offset: u64,
    pub(crate) record_count: u32,
    pub(crate) bindings: StatelessBindings,
}

/// The particles of a batch to draw.
pub(crate) struct DepthFilter {
    pub(crate) plane: DepthPlane,
    pub(crate) depths: RangeInclusive<f32>,
}

impl DepthFilter {
    pub(crate) const ALL: Self = Self {
        plane: DepthPlane { forward: Vec3::ZERO, offset: 0.0 },
        depths: f32::MIN..=f32::MAX,
    };
}

pub(crate) struct StatelessUploader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    frame_data: FrameData,
    /// Keyed by [`StatelessDrawData::get_storage_key`].
    mirrors: HashMap<usize, RecordMirror>,
    arena: VertexArena,
    slices: Vec<RecordSlice>,
    /// Indexed by batch.
    uploaded_batches: Vec<Option<UploadedBatch>>,
}

impl StatelessUploader {
    pub(crate) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        layouts: &StatelessLayouts,
    ) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            frame_data: FrameData::new(device, queue, &layouts.frame),
            mirrors: HashMap::default(),
            arena: VertexArena::new(device, queue),
            slices: Vec::new(),
            uploaded_batches: Vec::new(),
        }
    }

    /// Discards the previous frame's uploads, apart from the mirrors that are in use.
    pub(crate) fn begin_frame(&mut self, batches: &[Batch]) {
        let fields = batches
            .iter()
            .flat_map(|batch| &batch.stateless)
            .flat_map(StatelessDrawData::iter_varying_fields);
        self.frame_data.begin_frame(fields.map(<[_]>::len).sum());
        self.arena.reset();
        self.slices.clear();
        self.uploaded_batches.clear();
        self.uploaded_batches.resize(batches.len(), None);
        self.mirrors.retain(|_, mirror| {
            mirror.idle_frame_count += 1;
            mirror.idle_frame_count <= MAX_IDLE_FRAME_COUNT
        });
    }

    /// Writes the remaining uploads to the queue.
    pub(crate) fn end_frame(&mut self) {
        self.arena.flush();
        self.frame_data.end_frame();
    }

    /// Returns the draws of the particles of `data` that pass `filter`. Uploads `data`, which belongs to the batch at
    /// `batch_index`, unless that has been done in this frame.
    pub(crate) fn create_draws(
        &mut self,
        batch_index: usize,
        data: StatelessDrawData,
        program: &wgpu::BindGroup,
        filter: DepthFilter,
    ) -> impl Iterator<Item = StatelessDraw> {
        let uploaded =
            self.uploaded_batches[batch_index].clone().unwrap_or_else(|| self.upload_batch(&data));
        let UploadedBatch { slices, first_row_word } =
            self.uploaded_batches[batch_index].insert(uploaded).clone();
        let DepthFilter { plane, depths } = filter;
        let uniforms = StatelessUniforms {
            data,
            first_row_word,
            forward: plane.forward,
            depth_offset: plane.offset,
            depths,
        };
        let bindings = StatelessBindings {
            program: program.clone(),
            block: self.frame_data.push_block(uniforms.encode_block()),
            record_size: data.get_record_size(),
        };
        self.slices[slices].iter().cloned().map(
            move |RecordSlice { buffer, offset, record_count }| StatelessDraw {
                buffer,
                offset,
                record_count,
                bindings: bindings.clone(),
            },
        )
    }

    fn upload_batch(&mut self, data: &StatelessDrawData) -> UploadedBatch {
        let first_slice_index = self.slices.len();
        let positions = data.get_positions();
        let record_count = positions.end - positions.start;
        let Some(first_row_word) = self.frame_data.push_row_fields(data.iter_varying_fields())
        else {
            log::error!(
                "the stateless emitter `{}` is not drawn: its instances exceed the device's largest texture",
                data.emitter.name
            );
            return UploadedBatch { slices: 0..0, first_row_word: 0 };
        };
        let size = record_count * data.get_record_size() as u64;
        if size >= MIN_MIRRORED_SIZE {
            let mirror = self.mirrors.entry(data.get_storage_key()).or_default();
            mirror.upload(&self.device, &self.queue, data);
            self.slices.extend(mirror.iter_slices(positions));
        } else {
            let parts = data.iter_segments(positions).map(|segment| segment.bytes);
            let start = self.arena.upload_parts(size, parts);
            let (buffer, offset) = self.arena.locate_upload(start);
            self.slices.push(RecordSlice { buffer, offset, record_count: record_count as u32 });
        }
        UploadedBatch { slices: first_slice_index..self.slices.len(), first_row_word }
    }
}
