//! Records the dispatches that move particles from one simulation's pools to another's.

use super::layout::NONE;
use super::params::{CopyMigratingParams, CountMigratingParams, ScanMigratingParams};
use super::pool::{PendingStep, Pool};
use super::pool_set::PoolSet;
use super::recorder::Recorder;

/// The arguments of [`migrate_particles`](embra_sim::gpu::ParticlePools::migrate_particles).
pub(super) struct Migration<'a> {
    pub(super) destination_serial: u64,
    pub(super) slot_map: &'a [Option<u32>],
    pub(super) particle_counts: &'a [u32],
}

/// Returns, for each emitter, an upper bound on the particles that leave `shard`. `known_counts` lacks
/// the children spawned since the last readback.
fn bound_migrating_counts(source: &PoolSet, shard: &[Pool], known_counts: &[u32]) -> Vec<u32> {
    let mut counts = vec![0; shard.len()];
    for emitter in source.plan.list_emitters() {
        let pending_children = emitter.compiled.parent.map_or(0, |(parent_index, event_kind)| {
            source.child_bounds[emitter.index].get_max_spawns(
                &source.plan.effect.emitters()[parent_index],
                counts[parent_index],
                shard[parent_index].list_pending_seconds(),
                event_kind,
            )
        });
        let count = known_counts[emitter.index].saturating_add(pending_children);
        counts[emitter.index] = count.min(shard[emitter.index].get_max_length());
    }
    counts
}

/// Returns the first shard of `destination` with capacity for `migrating_counts`, or else a new index.
fn find_destination_shard(
    source: &PoolSet,
    destination: &PoolSet,
    migrating_counts: &[u32],
) -> usize {
    let has_capacity = |shard: &Vec<Pool>| {
        source.plan.list_emitters().all(|emitter| {
            let count = migrating_counts[emitter.index];
            count == 0
                || shard[emitter.index].get_max_length() + count
                    <= source.get_shard_capacity(emitter)
        })
    };
    destination.shards.iter().position(has_capacity).unwrap_or(destination.shards.len())
}

pub(super) fn record_migration(
    source: &mut PoolSet,
    destination: &mut PoolSet,
    migration: Migration,
    recorder: &mut Recorder,
) {
    let context = &source.plan.context;
    let slot_map: Vec<_> = migration.slot_map.iter().map(|slot| slot.unwrap_or(NONE)).collect();
    let slot_map_offset = recorder.upload_inputs(&slot_map);
    let max_slot = migration.slot_map.iter().flatten().max();
    let mut next_stage = source.next_stage.max(destination.next_stage);
    recorder.commands.select_stage(next_stage);
    destination.reserve_slots(max_slot.map_or(0, |&slot| slot as usize + 1), recorder);

    for shard in &source.shards {
        // A shard may grow a destination pool that the previous shard has written.
        next_stage = recorder.commands.select_stage(next_stage);
        let counts = bound_migrating_counts(source, shard, migration.particle_counts);
        let shard_index = find_destination_shard(source, destination, &counts);
        for emitter in source.plan.list_emitters().filter(|emitter| counts[emitter.index] > 0) {
            destination.ensure_shard(shard_index);
            let index = emitter.index;
            let source_pool = &shard[index];
            let destination_pool = &mut destination.shards[shard_index][index];
            let Some(source_buffers) = &source_pool.buffers else { continue };
            let Some(source_counts) = &source.instance_counts[index] else { continue };
            let Some(destination_counts) = &destination.instance_counts[index] else { continue };

            let max_source_length = source_pool.get_max_length();
            let max_destination_length = destination_pool.get_max_length() + counts[index];
            // A second migration must still bound the children of the source's pending steps.
            let extra_seconds = source_pool.list_pending_seconds().sum::<f32>()
                - destination_pool.list_pending_seconds().sum::<f32>();
            let pending_step = PendingStep {
                serial: migration.destination_serial,
                added_count: counts[index],
                max_length: max_destination_length,
                seconds: extra_seconds.max(0.0),
            };
            let destination_buffers =
                destination_pool.reserve_for_step(pending_step, emitter, context, recorder);
            let group = context.layouts.bind_storage(
                &mut Default::default(),
                &[
                    &source_buffers.state,
                    &source_buffers.metadata,
                    source_counts,
                    &destination_buffers.state,
                    &destination_buffers.metadata,
                    destination_counts,
                ],
            );

            let kernels = &context.kernels;
            let source = source_buffers.layout;
            let destination = destination_buffers.layout;
            let params = CountMigratingParams { source, slot_map_offset };
            recorder.dispatch_kernel(&kernels.count_migrating, &group, &params, max_source_length);
            let params = ScanMigratingParams {
                source,
                destination,
                max_source_length,
                max_destination_length,
            };
            recorder.dispatch_kernel(&kernels.scan_migrating, &group, &params, 1);
            let params = CopyMigratingParams {
                source,
                destination,
                slot_map_offset,
                max_destination_length,
            };
            recorder.dispatch_kernel(&kernels.copy_migrating, &group, &params, max_source_length);
        }
    }
    source.next_stage = next_stage;
    destination.next_stage = next_stage;
}
