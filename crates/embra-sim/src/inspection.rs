//! Read-only queries that a manager makes between steps.

use embra_asset::layout::Stream;
use embra_asset::material::Geometry;
use glam::Vec3;

use crate::bounds::{Bounds, RADIUS_MARGIN};
use crate::capacity::count_allocated_bytes;
use crate::draw::{EmitterOrigin, Light, Sprite};
use crate::emitter::Emitter;
use crate::instances::InstanceRecord;
use crate::simulation::Simulation;

/// The bytes for each slot in the simulation's lists of slots and of deferred poses.
const SLOT_LIST_BYTES: usize = 88;
/// The bytes for each slot in one emitter's timeline and count, without its bursts' times.
const EMITTER_SLOT_BYTES: usize = 44;

/// The spatial extent of one instance's draw data and lights.
#[derive(Clone, Copy, Debug)]
pub struct InstanceExtent {
    centers: Bounds,
    /// The maximum distance from a center to a vertex, or to the end of a light's range.
    radius: f32,
}

impl InstanceExtent {
    const EMPTY: Self = Self { centers: Bounds::EMPTY, radius: 0.0 };

    /// Returns a box around every vertex and every light's range.
    pub fn to_bounds(self) -> Bounds {
        let radius = self.radius * RADIUS_MARGIN;
        Bounds { min: self.centers.min - radius, max: self.centers.max + radius }
    }

    #[inline]
    fn include(&mut self, center: [f32; 3], radius: f32) {
        let center = Vec3::from(center);
        self.centers = self.centers.union(Bounds { min: center, max: center });
        self.radius = self.radius.max(radius);
    }
}

impl Emitter {
    /// Returns the instance slot of each draw record, which is valid from a step that draws until the
    /// next transfer.
    pub(crate) fn iter_record_slots(&self) -> impl Iterator<Item = usize> {
        let record_count = self.renderers.first.records.len;
        debug_assert!(record_count == 0 || record_count == self.pool.len);
        let slots = self.pool.blocks.iter().flat_map(|block| block.get_slots());
        slots.map(|&slot| slot as usize).take(record_count)
    }
}

impl Simulation {
    /// Fills `extents` with the extent of each [slot](crate::Instance::slot) in the draw data on the CPU.
    /// Call it after a step that draws, and before any transfer.
    pub fn measure_instances(&mut self, extents: &mut Vec<InstanceExtent>) {
        extents.clear();
        extents.resize(self.instances.rows.slot_count(), InstanceExtent::EMPTY);
        let context = self.create_step_context();
        for emitter in &mut self.emitters {
            let Some(stateless) =
                emitter.stateless.get_mut().filter(|stateless| stateless.ring.live_count > 0)
            else {
                continue;
            };
            for (renderer_index, renderer) in emitter.renderers.iter().enumerate() {
                let mut include = |slot: usize, [x, y, z, size]: [f32; 4]| {
                    extents[slot].include([x, y, z], size * renderer.radius_scale)
                };
                stateless.evaluate_sprites(
                    renderer_index,
                    &mut self.instances.rows,
                    &context,
                    &mut include,
                );
            }
        }
        let renderers = (self.emitters.iter())
            .flat_map(|emitter| emitter.renderers.iter().map(move |renderer| (emitter, renderer)));
        for (emitter, renderer) in renderers {
            let radius = renderer.radius_scale;
            let sprites: &[Sprite] = renderer.records.get(Stream::Sprite);
            for (sprite, slot) in sprites.iter().zip(emitter.iter_record_slots()) {
                extents[slot].include(sprite.position, sprite.size * radius);
            }
            let lights: &[Light] = renderer.records.get(Stream::Light);
            for (light, slot) in lights.iter().zip(emitter.iter_record_slots()) {
                extents[slot].include(light.position, light.range);
            }
            match renderer.material.geometry {
                // A ribbon's head can be attached to its emitter.
                Geometry::Ribbons { .. } => {
                    let anchors: &[EmitterOrigin] = renderer.records.get(Stream::Anchor);
                    for (anchor, slot) in anchors.iter().zip(emitter.iter_record_slots()) {
                        extents[slot].include(anchor.origin, 0.0);
                    }
                }
                // A beam's points have no slot, so each instance gets the bounds of all beams.
                Geometry::Beams { .. } => {
                    for slot in emitter.iter_record_slots() {
                        extents[slot].centers = extents[slot].centers.union(renderer.bounds);
                    }
                }
                _ => {}
            }
        }
    }

    /// Returns an estimate of the bytes allocated for instances, spawn schedules and events. Particle
    /// storage is in [`stats`](Self::stats).
    pub fn estimate_table_bytes(&self) -> usize {
        let slot_count = self.instances.records.capacity();
        let (_, row_width) = self.instances.rows.words();
        let slot_bytes =
            size_of::<u32>() * row_width + size_of::<InstanceRecord>() + SLOT_LIST_BYTES;
        let emitters = self.emitters.iter().zip(self.effect.emitters());
        let emitter_bytes = emitters.map(|(emitter, compiled)| {
            slot_count * (EMITTER_SLOT_BYTES + size_of::<f64>() * compiled.bursts.len())
                + count_allocated_bytes(&emitter.schedule.batches)
                + count_allocated_bytes(&emitter.parent_events)
        });
        slot_count * slot_bytes + emitter_bytes.sum::<usize>() + count_allocated_bytes(&self.events)
    }
}
