//! Live particle counts for each instance.

use embra_asset::CompiledEmitter;

use crate::instances::{Instances, ParticleTotals};

/// Maintains each instance's total particle count in [`Instances`], and one emitter's count for each
/// slot.
#[derive(Clone)]
pub(super) struct InstanceParticleCounts {
    /// The emitter's particle count for each slot. `None` unless the emitter has `max_particles`.
    pub(super) slot_counts: Option<Vec<u32>>,
}

impl InstanceParticleCounts {
    pub(super) fn new(compiled: &CompiledEmitter) -> Self {
        Self { slot_counts: compiled.max_particles.map(|_| Vec::new()) }
    }

    pub(super) fn reserve_slots(&mut self, slot_count: usize) {
        if let Some(counts) = &mut self.slot_counts {
            counts.resize(slot_count.max(counts.len()), 0);
        }
    }

    /// Adds one particle for each entry of `slots`.
    pub(super) fn increment(&mut self, slots: &[u32], instances: &mut Instances) {
        for equal_slots in slots.chunk_by(PartialEq::eq) {
            let slot = equal_slots[0] as usize;
            let count = equal_slots.len() as u32;
            instances.records[slot].particle_count += count;
            if let Some(counts) = &mut self.slot_counts {
                counts[slot] += count;
            }
        }
    }

    /// Subtracts one particle for each entry of `slots`.
    #[inline]
    pub(super) fn decrement(&mut self, slots: &[u32], instances: &mut Instances) {
        let (_, mut totals) = instances.split_particle_counts();
        slots.iter().for_each(|&slot| self.subtract(slot, 1, &mut totals));
    }

    /// Subtracts `count` particles of the instance in `slot`.
    #[inline]
    pub(super) fn subtract(&mut self, slot: u32, count: u32, totals: &mut ParticleTotals) {
        totals.subtract(slot, count);
        if let Some(counts) = &mut self.slot_counts {
            counts[slot as usize] -= count;
        }
    }
}
