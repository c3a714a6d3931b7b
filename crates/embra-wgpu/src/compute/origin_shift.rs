//! Records the dispatches that keep particles in place when their instances' anchors move.

use embra_sim::gpu::list_anchored_columns;

use super::params::OffsetParticlesParams;
use super::pool_set::PoolSet;

/// An upper bound on the size of one emitter's list of anchored columns.
const MAX_COLUMN_LIST_WORDS: usize = 20;

/// Adds `offsets[slot]` to the anchored columns of each slot's particles.
pub(super) fn record_particle_offsets(pools: &mut PoolSet, offsets: &[[f32; 3]]) {
    let context = &pools.plan.context;
    let input_word_count =
        MAX_COLUMN_LIST_WORDS * pools.plan.get_emitter_count() + 3 * offsets.len();
    let Some(mut recorder) = context.lock_recorder(input_word_count) else { return };
    pools.next_stage = recorder.commands.select_stage(pools.next_stage);
    let vectors_offset = recorder.upload_inputs(offsets);
    for emitter in pools.plan.list_emitters() {
        let columns: Vec<_> =
            list_anchored_columns(emitter.compiled, emitter.plan.column_count as usize)
                .map(|(column, axis)| [column as u32, axis as u32])
                .collect();
        let columns_offset = recorder.upload_inputs(&columns);
        for pool in pools.list_pools(emitter.index) {
            let Some(buffers) = &pool.buffers else { continue };
            let group = context.layouts.bind_storage(&mut Default::default(), &[&buffers.state]);
            let params = OffsetParticlesParams {
                pool: buffers.layout,
                columns_offset,
                column_count: columns.len() as u32,
                vectors_offset,
                slot_count: offsets.len() as u32,
            };
            let kernel = &context.kernels.offset_particles;
            recorder.dispatch_kernel(kernel, &group, &params, pool.get_max_length());
        }
    }
}
