//! Keeps each instance's anchor, the origin of its particles' positions, near the instance.

use embra_asset::layout::row;
use glam::Vec3;

use crate::instances::Instances;
use crate::pose::read_position;
use crate::simulation::Simulation;

/// Anchors lie on a grid of this many meters, so that neighboring instances share one.
const GRID_SPACING: f32 = 128.0;
/// An instance that is further than this from its anchor along any axis gets a new anchor. The value
/// exceeds half the spacing, for hysteresis at cell borders. Within this distance, `f32` resolves 4 µm.
const MAX_DISTANCE: f32 = 96.0;

impl Instances {
    /// Returns the [anchor](row::ANCHOR) of the instance in `slot`.
    #[inline]
    pub(crate) fn get_anchor(&self, slot: usize) -> Vec3 {
        read_position(self.rows.get(slot), row::ANCHOR)
    }

    pub(crate) fn set_anchor(&mut self, slot: usize, anchor: Vec3) {
        let fields = anchor.extend(f32::from(anchor != Vec3::ZERO)).to_array();
        self.rows.set(slot, row::ANCHOR, &fields.map(f32::to_bits));
    }

    /// Moves the anchor of `slot` if the instance is beyond [`MAX_DISTANCE`], and records the offset to
    /// apply to its particles.
    #[inline]
    pub(super) fn update_anchor(&mut self, slot: usize) {
        let anchor = self.get_anchor(slot);
        let position = read_position(self.rows.get(slot), row::POSE);
        if (position - anchor).abs().max_element() <= MAX_DISTANCE {
            return;
        }
        // Adding zero makes a negative zero positive.
        let new_anchor = (position / GRID_SPACING + 0.5).floor() * GRID_SPACING + 0.0;
        self.set_anchor(slot, new_anchor);
        if self.records[slot].particle_count > 0 {
            self.anchor_offsets.resize(self.rows.slot_count(), Vec3::ZERO);
            self.anchor_offsets[slot] = anchor - new_anchor;
        }
    }
}

impl Simulation {
    /// Rebases particles onto the anchors that changed in this step.
    pub(super) fn apply_anchor_offsets(&mut self) {
        let offsets = &mut self.instances.anchor_offsets;
        if offsets.is_empty() {
            return;
        }
        for (emitter, compiled) in self.emitters.iter_mut().zip(self.effect.emitters()) {
            emitter.offset_particles(compiled, offsets);
        }
        self.gpu.iter_mut().for_each(|gpu| gpu.offset_particles(offsets));
        offsets.clear();
    }
}

const _: () = assert!(row::HAS_ANCHOR == row::ANCHOR + 3);
