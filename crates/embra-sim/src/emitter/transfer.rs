//! Removes, migrates and offsets an emitter's particles outside of its update.

use embra_asset::CompiledEmitter;
use embra_asset::layout::column;
use embra_kernel::{LaneSet, SimdLevel};
use glam::Vec3;

use super::Emitter;
use crate::instances::{Instances, Phase};
use crate::pool::{PLANE_COLUMNS, PLANES_PER_PARTICLE};
use crate::workspace::with_workspace;

impl Emitter {
    /// Removes the particles and the scheduled spawns of killed instances.
    pub(crate) fn remove_killed_particles(&mut self, instances: &mut Instances, simd: SimdLevel) {
        let is_killed = |slot: u32| instances.records[slot as usize].phase == Phase::Killed;
        for block in &mut self.pool.blocks {
            let slots = block.get_slots();
            block.remove_lanes(&LaneSet::from_fn(slots.len(), |lane| is_killed(slots[lane])), simd);
        }
        self.schedule.batches.retain(|batch| !is_killed(batch.slot));
        self.count_removed_particles(instances);
        self.remove_killed_stateless_particles(instances);
    }

    /// Moves an instance's timeline and particle count from `source_slot` of `source`, the same
    /// emitter in another simulation, to `slot`.
    pub(crate) fn migrate_instance(&mut self, slot: usize, source: &mut Self, source_slot: usize) {
        self.schedule.copy_timeline(slot, &source.schedule, source_slot);
        if let Some(counts) = &mut self.particle_counts.slot_counts
            && let Some(source_counts) = &mut source.particle_counts.slot_counts
        {
            counts[slot] = std::mem::take(&mut source_counts[source_slot]);
        }
    }

    /// Moves the particles of each slot that has an entry in `slot_remap` to `destination`, in order.
    pub(crate) fn migrate_particles(
        &mut self,
        destination: &mut Self,
        slot_remap: &[Option<u32>],
        simd: SimdLevel,
    ) {
        with_workspace(|workspace| {
            for block in &mut self.pool.blocks {
                let slots = block.get_slots();
                let moved_lanes = LaneSet::from_fn(slots.len(), |lane| {
                    slot_remap[slots[lane] as usize].is_some()
                });
                if moved_lanes.is_empty() {
                    continue;
                }
                let column_count = block.columns.len();
                let copy = &mut workspace.spawn_block.get_columns(column_count)[..column_count];
                copy.copy_from_slice(&block.columns);
                let moved_count =
                    moved_lanes.complement(block.len).remove_from(simd, copy, block.len);
                for slot in &mut copy[column::INSTANCE].0[..moved_count] {
                    *slot = slot_remap[*slot as usize].unwrap_or_default();
                }
                destination.pool.append(copy, moved_count);
                block.len = moved_lanes.remove_from(simd, &mut block.columns, block.len);
                self.pool.len -= moved_count;
            }
        });
        self.pool.compact_blocks();
    }

    /// Adds `offsets[slot]` to every position and collision plane that a particle stores relative to
    /// its instance's anchor.
    pub(crate) fn offset_particles(&mut self, compiled: &CompiledEmitter, offsets: &[Vec3]) {
        if let Some(stateless) = self.stateless.get_mut() {
            for (column, axis) in crate::gpu::list_anchored_columns(compiled, compiled.columns) {
                stateless.ring.offset_column(column, axis, offsets);
            }
        }
        let has_particle_anchor = compiled.anchor_columns.iter().any(Option::is_some);
        let probe = compiled.probe.as_ref().filter(|_| !has_particle_anchor);
        for block in &mut self.pool.blocks {
            for lane in 0..block.len {
                let offset = offsets[block.columns[column::INSTANCE].0[lane] as usize];
                if offset == Vec3::ZERO {
                    continue;
                }
                for (column, axis) in
                    crate::gpu::list_anchored_columns(compiled, self.pool.column_count)
                {
                    block.columns[column].floats_mut()[lane] += offset[axis];
                }
                let Some(probe) = probe else { continue };
                let (planes, _) = block.columns[probe.planes..].as_chunks_mut::<PLANE_COLUMNS>();
                for [x, y, z, distance] in &mut planes[..PLANES_PER_PARTICLE] {
                    let normal = Vec3::from([x, y, z].map(|column| column.floats()[lane]));
                    distance.floats_mut()[lane] += normal.dot(offset);
                }
            }
        }
    }
}
