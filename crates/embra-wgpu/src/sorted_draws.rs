//! Maps a view's sorted draws onto the GPU sort, for batches that are simulated on the GPU.

use std::collections::HashMap;

use embra::Batch;
use embra_render::DepthPlane;

use crate::compute::{DepthSorter, DrawablePool};
use crate::draw_call::RecordBuffers;
use crate::view::View;

/// Sorts the GPU batches that `view` draws in depth order, and those of mesh lists by mesh. Returns the
/// records of each such draw, keyed by its index in the view's draw list.
pub(crate) fn sort_gpu_batches(
    device: &wgpu::Device,
    sorter: &mut DepthSorter,
    batches: &[Batch],
    view: &mut View,
) -> HashMap<usize, Vec<RecordBuffers>> {
    let mut records_by_draw = HashMap::<_, Vec<_>>::new();
    let mut pool_count = 0;
    let gpu_batches = batches.iter().enumerate().filter(|(_, batch)| batch.on_device.is_some());
    for (batch_index, batch) in gpu_batches {
        let mut draw_indices = Vec::new();
        let mut key_ranges = Vec::new();
        let mut depth_plane = None;
        let draws = view.draw_list.iter_draws().enumerate();
        for (draw_index, draw) in draws.filter(|(_, draw)| draw.batch == batch_index) {
            if draw.is_sorted {
                depth_plane = Some(DepthPlane::new(&view.camera.view, batch));
                draw_indices.push(draw_index);
                key_ranges.push(draw.keys.clone());
            } else if DrawablePool::has_mesh_list(batch) {
                draw_indices.push(draw_index);
                key_ranges.push(0..1);
            }
        }
        // Without this feature, a batch cannot be split. Its middle draw then covers all its keys.
        if let [first, .., last] = &key_ranges[..]
            && !device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE)
        {
            let all_keys = first.start..last.end;
            key_ranges = vec![all_keys];
            draw_indices = vec![draw_indices[draw_indices.len() / 2]];
        }
        if draw_indices.is_empty() {
            continue;
        }
        for pool in DrawablePool::list_on_device(device, batch) {
            if view.sort_buffers.len() == pool_count {
                view.sort_buffers.push(Default::default());
            }
            let buffers = &mut view.sort_buffers[pool_count];
            let sorted_records = sorter.sort_pool(&pool, depth_plane, &key_ranges, buffers);
            for (&draw_index, records) in draw_indices.iter().zip(sorted_records) {
                records_by_draw.entry(draw_index).or_default().push(records);
            }
            pool_count += 1;
        }
    }
    view.sort_buffers.truncate(pool_count);
    records_by_draw
}
