//! A prepared draw call, and its recording into a render pass.

use std::sync::Arc;

use embra::Batch;
use embra_render::Phase;
use embra_shader::{RECORD_SIZE, get_vertex_count};
use wgpu::Buffer;

use crate::material_cache::GpuMaterial;
use crate::material_resources::ModelBuffers;
use crate::stateless::{StatelessBindings, StatelessDraw};

/// The instance count of a draw call: particles, or strip segments.
#[derive(Clone)]
pub(crate) enum InstanceCount {
    Direct(u32),
    /// The buffer and byte offset of indirect draw arguments that the GPU has written.
    Indirect(Buffer, u64),
}

/// A range of particle records in vertex buffers.
#[derive(Clone)]
pub(crate) struct RecordBuffers {
    /// The buffer and byte offset of each stream that the material uses.
    pub(crate) streams: [Option<(Buffer, u64)>; 3],
    /// The maximum instance count. A strip has one more record than this.
    pub(crate) max_instance_count: u32,
    pub(crate) count: InstanceCount,
}

pub(crate) struct DrawCall {
    pub(crate) section: u32,
    pub(crate) layer: i32,
    pub(crate) phase: Phase,
    pub(crate) pipeline: Arc<wgpu::RenderPipeline>,
    pub(crate) bind_group: wgpu::BindGroup,
    pub(crate) model: Option<ModelBuffers>,
    /// The number of vertices in each instance, or of indices if there is a `model`.
    pub(crate) vertex_count: u32,
    pub(crate) is_strip: bool,
    pub(crate) records: RecordBuffers,
    /// Set if the only stream of `records` has spawn records.
    pub(crate) stateless: Option<StatelessBindings>,
}

pub(crate) const VIEW_GROUP: u32 = 0;
const MATERIAL_GROUP: u32 = 1;

impl DrawCall {
    /// Returns the call that draws `records` of `batch` in the first section.
    pub(crate) fn new(batch: &Batch, material: GpuMaterial, records: RecordBuffers) -> Self {
        let geometry = &batch.material.geometry;
        Self {
            section: 0,
            layer: batch.layer,
            phase: Phase::from_batch(batch),
            pipeline: material.pipeline.clone(),
            bind_group: material.bindings.bind_group.clone(),
            model: material.bindings.model.clone(),
            vertex_count: get_vertex_count(geometry),
            is_strip: geometry.strip().is_some(),
            records,
            stateless: None,
        }
    }

    /// Like [`new`](Self::new), for the stateless variant of `material`.
    pub(crate) fn from_stateless(
        batch: &Batch,
        material: GpuMaterial,
        draw: StatelessDraw,
    ) -> Self {
        let records = RecordBuffers {
            streams: [Some((draw.buffer, draw.offset)), None, None],
            max_instance_count: draw.record_count,
            count: InstanceCount::Direct(draw.record_count),
        };
        Self { stateless: Some(draw.bindings), ..Self::new(batch, material, records) }
    }

    /// Records this call into `pass`, in which the view's bind group must be set.
    pub(crate) fn record_into(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(MATERIAL_GROUP, &self.bind_group, &[]);
        self.stateless.iter().for_each(|bindings| bindings.record_into(pass));
        let record_size =
            self.stateless.as_ref().map_or(RECORD_SIZE, |bindings| bindings.record_size);
        let stream_size = u64::from(self.records.max_instance_count) * record_size as u64;
        let mut slot = 0;
        // A strip binds each stream a second time, one record later, for the end of each segment.
        for record_offset in 0..=u64::from(self.is_strip) {
            for (buffer, offset) in self.records.streams.iter().flatten() {
                let start = offset + record_offset * RECORD_SIZE as u64;
                pass.set_vertex_buffer(slot, buffer.slice(start..start + stream_size));
                slot += 1;
            }
        }
        if let Some(ModelBuffers { vertices, indices }) = &self.model {
            pass.set_vertex_buffer(slot, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        }
        match (&self.records.count, &self.model) {
            (InstanceCount::Direct(count), Some(_)) => {
                pass.draw_indexed(0..self.vertex_count, 0, 0..*count)
            }
            (InstanceCount::Direct(count), None) => pass.draw(0..self.vertex_count, 0..*count),
            (InstanceCount::Indirect(buffer, offset), Some(_)) => {
                pass.draw_indexed_indirect(buffer, *offset)
            }
            (InstanceCount::Indirect(buffer, offset), None) => pass.draw_indirect(buffer, *offset),
        }
    }
}
