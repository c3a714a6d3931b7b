//! Locates the draw records of a batch that is simulated on the GPU.

use std::any::Any;
use std::sync::Arc;

use embra::Batch;
use embra_asset::layout::Stream;
use embra_asset::material::{Geometry, Sort};
use embra_sim::gpu::BatchId;

use super::buffers::BufferRange;
use super::context::ComputeContext;
use super::layout::{NONE, RECORD_WORDS, header};
use super::plan::EmitterRef;
use super::pool::Pool;
use super::radix_sort::OutputStream;
use super::simulation_pools::SimulationPools;
use crate::draw_call::{InstanceCount, RecordBuffers};

/// The location of the streams in a buffer of draw records. An absent stream starts at [`NONE`].
#[derive(Clone, Copy)]
pub(super) struct RecordLayout {
    /// An upper bound on the records in each stream.
    pub(super) max_count: u32,
    pub(super) sprites_start: u32,
    /// For strips, the links.
    pub(super) forms_start: u32,
    pub(super) extras_start: u32,
}

impl RecordLayout {
    /// Returns the layout of the same streams in the output buffer of a sort.
    pub(super) fn to_sorted_layout(self) -> Self {
        let locate = |start, stream: OutputStream| match start {
            NONE => NONE,
            _ => stream.get_start(self.max_count),
        };
        Self {
            max_count: self.max_count,
            sprites_start: 0,
            forms_start: locate(self.forms_start, OutputStream::Forms),
            extras_start: locate(self.extras_start, OutputStream::Extras),
        }
    }

    /// Returns the vertex streams in `records` for a draw call of `count` instances.
    pub(super) fn locate_records(
        self,
        records: &BufferRange,
        count: InstanceCount,
    ) -> RecordBuffers {
        let streams = [self.sprites_start, self.forms_start, self.extras_start].map(|start| {
            (start != NONE)
                .then(|| (records.buffer.clone(), records.get_byte_offset(start * RECORD_WORDS)))
        });
        RecordBuffers { streams, max_instance_count: self.max_count, count }
    }
}

/// The draw records of one pool.
pub(crate) struct DrawablePool {
    pub(super) context: Arc<ComputeContext>,
    pub(super) records: BufferRange,
    pub(super) metadata: BufferRange,
    pub(super) layout: RecordLayout,
    /// The stream whose positions a depth sort uses.
    pub(super) sort_positions_start: u32,
    /// Whether a depth sort puts the youngest first among records of equal depth.
    pub(super) is_sort_reversed: bool,
    pub(super) is_strip: bool,
    pub(super) is_indexed: bool,
    pub(super) vertex_count: u32,
    /// For a list of meshes, the mesh whose records are drawn. Otherwise [`NONE`].
    pub(super) mesh_index: u32,
    renderer_index: u32,
}

impl DrawablePool {
    fn new(
        context: &Arc<ComputeContext>,
        emitter: EmitterRef,
        id: BatchId,
        pool: &Pool,
    ) -> Option<Self> {
        let buffers = pool.buffers.as_ref()?;
        let renderer = &emitter.compiled.renderers[id.renderer_index];
        let material = &renderer.materials[id.material_index];
        let get_start =
            |stream| emitter.get_stream_start(id.renderer_index, stream, buffers.layout.capacity);
        let particles = Self {
            context: context.clone(),
            records: buffers.records.clone(),
            metadata: buffers.metadata.clone(),
            layout: RecordLayout {
                max_count: pool.get_max_length(),
                sprites_start: get_start(Stream::Sprite),
                forms_start: get_start(Stream::Form),
                extras_start: get_start(Stream::Extra),
            },
            sort_positions_start: match get_start(Stream::Anchor) {
                NONE => get_start(Stream::Sprite),
                anchors_start => anchors_start,
            },
            is_sort_reversed: material.settings.sort == Sort::OldestInFront,
            is_strip: false,
            is_indexed: matches!(material.geometry, Geometry::Meshes { .. }),
            vertex_count: embra_shader::get_vertex_count(&material.geometry),
            mesh_index: if renderer.has_mesh_list() { id.material_index as u32 } else { NONE },
            renderer_index: id.renderer_index as u32,
        };
        let ribbon = &pool.ribbons[id.renderer_index];
        let Some(strip_records) = &ribbon.strip_records else { return Some(particles) };
        // Strips are written to the output buffer of a sort, and always have links.
        let max_count = ribbon.point_count;
        let layout = RecordLayout { max_count, ..particles.layout }.to_sorted_layout();
        Some(Self {
            records: strip_records.into(),
            layout: RecordLayout {
                forms_start: OutputStream::Forms.get_start(max_count),
                ..layout
            },
            sort_positions_start: layout.sprites_start,
            is_sort_reversed: false,
            is_strip: true,
            ..particles
        })
    }

    /// Returns the pools of `batch` that have draw data. A batch on the CPU has none.
    pub(super) fn list_pools<'a>(batch: &Batch<'a>) -> impl Iterator<Item = Self> + use<'a> {
        let source = batch.on_device.and_then(|data| {
            let pools = &(data.pools as &dyn Any).downcast_ref::<SimulationPools>()?.pools;
            Some((pools, pools.plan.get_emitter(data.id.emitter_index)?, data.id))
        });
        source.into_iter().flat_map(|(pools, emitter, id)| {
            let drawn_pools = pools.list_pools(emitter.index).filter(|pool| pool.has_draw_data());
            drawn_pools.filter_map(move |pool| Self::new(&pools.plan.context, emitter, id, pool))
        })
    }

    /// Returns the pools of `batch` that a renderer on `device` can draw.
    pub(crate) fn list_on_device<'a>(
        device: &'a wgpu::Device,
        batch: &Batch<'a>,
    ) -> impl Iterator<Item = Self> + use<'a> {
        Self::list_pools(batch).filter(|pool| pool.context.device == *device)
    }

    /// Returns whether the pools of `batch` also have the records of other meshes, which a sort removes.
    pub(crate) fn has_mesh_list(batch: &Batch) -> bool {
        Self::list_pools(batch).any(|pool| pool.mesh_index != NONE)
    }

    /// Returns the records in spawn order.
    pub(crate) fn get_unsorted_records(&self) -> RecordBuffers {
        let count = if self.is_strip {
            InstanceCount::Direct(self.layout.max_count)
        } else {
            let word = header::DRAW_ARGUMENTS + self.renderer_index * header::DRAW_ARGUMENT_WORDS;
            InstanceCount::Indirect(
                self.metadata.buffer.clone(),
                self.metadata.get_byte_offset(word),
            )
        };
        self.layout.locate_records(&self.records, count)
    }
}
