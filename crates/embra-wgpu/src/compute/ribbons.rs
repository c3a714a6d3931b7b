//! Records the dispatches that build a pool's particles into ribbon strips.

use embra_asset::layout::Stream;
use embra_asset::material::{Geometry, StripProfile};
use wgpu::BufferUsages;

use super::bind_groups::BindGroupCache;
use super::buffers::{BufferRange, ensure_buffer_size};
use super::context::ComputeContext;
use super::layout::{NONE, RIBBON_ITEM_WORDS};
use super::params::{
    BuildStripsParams, EmitterHeadsParams, InstanceRows, ParentHeadsParams, RibbonPointsParams,
};
use super::plan::EmitterRef;
use super::pool::{ParticleBuffers, Pool};
use super::radix_sort::{count_output_words, count_scratch_words, record_radix_sort};
use super::recorder::Recorder;

/// The bytes of a strip's hash.
const KEY_BYTE_COUNT: u32 = 4;

/// The uploads of the step that has written the particles' draw records.
#[derive(Clone, Copy)]
pub(super) struct RibbonInputs {
    pub(super) rows: InstanceRows,
    pub(super) slot_count: u32,
    pub(super) attachment_flags_offset: u32,
}

/// Builds the strips of one renderer of `emitter` in `shard`. Does nothing unless that renderer draws ribbons.
pub(super) fn record_ribbons(
    context: &ComputeContext,
    emitter: EmitterRef,
    renderer_index: usize,
    shard: &mut [Pool],
    inputs: RibbonInputs,
    recorder: &mut Recorder,
) {
    let ComputeContext { device, kernels, layouts, .. } = context;
    let renderer = &emitter.compiled.renderers[renderer_index];
    let material = renderer.get_material();
    let Geometry::Ribbons { is_attached, .. } = material.geometry else { return };
    let Some(strip) = material.geometry.strip() else { return };
    let Some(strand_column) = emitter.compiled.strand_column else { return };

    let strands = emitter.get_strand_layout();
    let parent_index = emitter.compiled.parent.map(|(parent_index, _)| parent_index);
    let attachment_count = match parent_index.map(|index| &shard[index]) {
        _ if !is_attached => 0,
        None => inputs.slot_count,
        Some(parent_pool) if parent_pool.has_draw_records => parent_pool.get_max_length(),
        Some(_) => 0,
    };
    let head_count =
        attachment_count.saturating_mul(strands.count).min(emitter.plan.max_pool_capacity);
    let particle_count = shard[emitter.index].get_max_length();
    let item_count = head_count + particle_count;

    // The buffers are taken out of the pool, since the shard is also read.
    let mut ribbon = std::mem::take(&mut shard[emitter.index].ribbons[renderer_index]);
    ribbon.point_count = item_count;
    let scratch_words =
        count_scratch_words(item_count) + u64::from(RIBBON_ITEM_WORDS) * u64::from(item_count);
    let scratch: BufferRange =
        ensure_buffer_size(device, &mut ribbon.sort_scratch, scratch_words, BufferUsages::empty())
            .into();
    let output_words = count_output_words(item_count);
    let output: BufferRange =
        ensure_buffer_size(device, &mut ribbon.strip_records, output_words, BufferUsages::VERTEX)
            .into();
    let bind_pool = |cache: &mut BindGroupCache, buffers: &ParticleBuffers| {
        layouts.bind_storage(
            cache,
            &[&scratch, &buffers.records, &buffers.metadata, &output, &buffers.state],
        )
    };
    let Some(buffers) = &shard[emitter.index].buffers else { return };
    let group = bind_pool(&mut ribbon.group, buffers);

    let RibbonInputs { rows, attachment_flags_offset, .. } = inputs;
    match parent_index.map(|index| &shard[index].buffers) {
        None => {
            let params = EmitterHeadsParams {
                rows,
                strands,
                item_count,
                head_count,
                attachment_flags_offset,
            };
            recorder.dispatch_kernel(&kernels.list_emitter_heads, &group, &params, head_count);
        }
        Some(Some(parent_buffers)) => {
            let parent_pool = parent_buffers.layout;
            let params = ParentHeadsParams { parent_pool, rows, strands, item_count, head_count };
            let parent_group = bind_pool(&mut ribbon.parent_group, parent_buffers);
            recorder.dispatch_kernel(
                &kernels.list_parent_heads,
                &parent_group,
                &params,
                head_count,
            );
        }
        Some(None) => {}
    }
    let strand_column = strand_column as u32;
    let get_start =
        |stream| emitter.get_stream_start(renderer_index, stream, buffers.layout.capacity);
    let sprites_start = get_start(Stream::Sprite);
    let params = RibbonPointsParams {
        pool: buffers.layout,
        item_count,
        head_count,
        strand_column,
        sprites_start,
    };
    recorder.dispatch_kernel(&kernels.list_ribbon_points, &group, &params, particle_count);
    record_radix_sort(kernels, &group, item_count, KEY_BYTE_COUNT, recorder);

    let params = BuildStripsParams {
        pool: buffers.layout,
        state_column: renderer.ribbon_state_column.map_or(NONE, |column| column as u32),
        is_flat: (strip.profile == StripProfile::Flat).into(),
        item_count,
        head_count,
        sprites_start,
        forms_start: get_start(Stream::Form),
        extras_start: get_start(Stream::Extra),
        anchors_start: get_start(Stream::Anchor),
        has_parent: parent_index.is_some().into(),
        alignment: strip.across as u32,
        texture_mode: strip.wrap as u32,
        half_width_scale: material.radius(),
    };
    recorder.dispatch_kernel(&kernels.build_strips, &group, &params, item_count);
    shard[emitter.index].ribbons[renderer_index] = ribbon;
}
