//! Sorts a pool's draw records by depth for one view.

use std::ops::Range;
use std::sync::Arc;

use embra_render::DepthPlane;
use wgpu::{Buffer, BufferUsages};

use super::bind_groups::BindGroupCache;
use super::buffers::{BufferRange, ensure_buffer_size};
use super::context::ComputeContext;
use super::drawable::DrawablePool;
use super::layout::RECORD_WORDS;
use super::params::{DepthKeyParams, GatherRecordsParams};
use super::radix_sort::{count_output_words, count_scratch_words, record_radix_sort};
use crate::draw_call::{InstanceCount, RecordBuffers};
use crate::sync::lock;

/// The bytes of a depth key.
const KEY_BYTE_COUNT: u32 = 3;

/// The buffers in which one view sorts one pool.
#[derive(Default)]
pub(crate) struct SortBuffers {
    scratch: Option<Buffer>,
    output: Option<Buffer>,
    group: BindGroupCache,
}

/// Records a renderer's depth sorts, and submits them with any steps that are not submitted yet.
#[derive(Default)]
pub(crate) struct DepthSorter {
    /// The context of the recorded sorts, if there are any.
    context: Option<Arc<ComputeContext>>,
}

impl DepthSorter {
    /// Sorts `pool` from far to near, without the records of other meshes. With no `depth_plane`, every key
    /// is 0 and the order is kept. Returns the records of each of `key_ranges`.
    pub(crate) fn sort_pool(
        &mut self,
        pool: &DrawablePool,
        depth_plane: Option<DepthPlane>,
        key_ranges: &[Range<u32>],
        buffers: &mut SortBuffers,
    ) -> Vec<RecordBuffers> {
        if self.context.as_ref().is_some_and(|context| !Arc::ptr_eq(context, &pool.context)) {
            self.submit();
        }
        self.context = Some(pool.context.clone());
        let ComputeContext { device, kernels, layouts, .. } = &*pool.context;
        let Some(mut recorder) = pool.context.lock_recorder(2 * key_ranges.len()) else {
            return Vec::new();
        };
        recorder.commands.select_last_stage();
        let item_count = pool.layout.max_count;
        let draw_count = key_ranges.len() as u32;
        let get_arguments_word =
            |draw_index: u32| count_output_words(item_count) + u64::from(RECORD_WORDS * draw_index);

        let scratch_words = count_scratch_words(item_count);
        let scratch =
            ensure_buffer_size(device, &mut buffers.scratch, scratch_words, BufferUsages::empty());
        let usage = BufferUsages::VERTEX | BufferUsages::INDIRECT;
        let output =
            ensure_buffer_size(device, &mut buffers.output, get_arguments_word(draw_count), usage);
        let output = BufferRange::from(output);
        let ranges = [&scratch.into(), &pool.records, &pool.metadata, &output];
        let group = layouts.bind_storage(&mut buffers.group, &ranges);

        let params = DepthKeyParams {
            depth_plane: depth_plane
                .map(|plane| plane.forward.extend(plane.offset))
                .unwrap_or_default(),
            has_depth_plane: depth_plane.is_some().into(),
            item_count,
            sprites_start: pool.layout.sprites_start,
            mesh_index: pool.mesh_index,
            positions_start: pool.sort_positions_start,
            is_reversed: pool.is_sort_reversed.into(),
            is_strip: pool.is_strip.into(),
        };
        recorder.dispatch_kernel(&kernels.compute_depth_keys, &group, &params, item_count);
        let byte_count = if depth_plane.is_some() { KEY_BYTE_COUNT } else { 1 };
        record_radix_sort(kernels, &group, item_count, byte_count, &mut recorder);

        let key_ranges: Vec<_> = key_ranges.iter().map(|range| [range.start, range.end]).collect();
        let params = GatherRecordsParams {
            item_count,
            sprites_start: pool.layout.sprites_start,
            forms_start: pool.layout.forms_start,
            extras_start: pool.layout.extras_start,
            key_ranges_offset: recorder.upload_inputs(&key_ranges),
            draw_count,
            vertex_count: pool.vertex_count,
            is_indexed: pool.is_indexed.into(),
        };
        recorder.dispatch_kernel(
            &kernels.gather_records,
            &group,
            &params,
            item_count.max(draw_count),
        );

        let sorted_layout = pool.layout.to_sorted_layout();
        (0..draw_count)
            .map(|draw_index| {
                InstanceCount::Indirect(output.buffer.clone(), 4 * get_arguments_word(draw_index))
            })
            .map(|count| sorted_layout.locate_records(&output, count))
            .collect()
    }

    pub(crate) fn submit(&mut self) {
        if let Some(context) = self.context.take() {
            context.submit_simulation(&mut lock(&context.recorder));
        }
    }
}
