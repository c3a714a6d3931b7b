//! An emitter's draw data beyond its records: lights, strips and the batches of mesh lists.

use embra_asset::CompiledEmitter;
use embra_asset::layout::{Stream, column};
use embra_asset::material::Geometry;
use glam::Vec3;

use super::{Emitter, Renderer};
use crate::bounds::SpriteExtent;
use crate::draw::{EmitterOrigin, Light, Sprite};
use crate::instances::Instances;
use crate::pool::Pool;
use crate::schedule::{Schedule, get_first_strand};
use crate::strips::{BeamShape, ParticleRecords, StripKey, Strips};

impl Emitter {
    /// Returns the particle lights that have a nonzero color and range.
    pub(crate) fn iter_lights(&self) -> impl Iterator<Item = &Light> {
        let is_lit =
            |light: &&Light| Vec3::from(light.color).max_element() > 0.0 && light.range > 0.0;
        self.renderers.first.records.get(Stream::Light).iter().filter(is_lit)
    }

    /// Copies each particle's position to the interpolation columns, which follow the stored columns.
    pub(super) fn store_previous_positions(&mut self, compiled: &CompiledEmitter) {
        for block in &mut self.pool.blocks {
            for (source, target) in compiled.position_columns.into_iter().zip(compiled.columns..) {
                if let Some(source) = source
                    && let Ok([source, target]) = block.columns.get_disjoint_mut([source, target])
                {
                    target.0[..block.len].copy_from_slice(&source.0[..block.len]);
                }
            }
        }
    }

    /// Returns whether [`Self::assemble_batches`] must follow a step.
    #[inline]
    pub(crate) fn needs_assembly(&self) -> bool {
        self.renderers.iter().any(Renderer::needs_assembly)
    }

    /// Builds the strips and the batches of mesh lists from the draw records. `parent` is the parent of
    /// a sub-emitter.
    pub(crate) fn assemble_batches(
        &mut self,
        compiled: &CompiledEmitter,
        parent: Option<&Self>,
        instances: &Instances,
    ) {
        let Self { renderers, pool, schedule, .. } = self;
        let mut source = StripSource { compiled, pool, schedule, parent, instances };
        for (renderer, compiled) in renderers.iter_mut().zip(&compiled.renderers) {
            if let Some(mut meshes) = renderer.mesh_batches.take() {
                if let Some(batch) = renderer.get_particle_batch() {
                    meshes.split_batch(batch, &compiled.materials, renderer.radius_scale);
                }
                renderer.mesh_batches = Some(meshes);
            }
            source.build_strips(renderer, compiled.ribbon_state_column);
        }
    }
}

/// The state from which an emitter's strips are built, besides the draw records.
struct StripSource<'a> {
    compiled: &'a CompiledEmitter,
    pool: &'a mut Pool,
    schedule: &'a Schedule,
    parent: Option<&'a Emitter>,
    instances: &'a Instances,
}

impl StripSource<'_> {
    /// Builds the ribbons or beams of `renderer`, if it draws any.
    fn build_strips(&mut self, renderer: &mut Renderer, state_column: Option<usize>) {
        let Renderer { records, radius_scale, .. } = renderer;
        let Some(strips) = renderer.strips.as_deref_mut().filter(|_| records.len > 0) else {
            return;
        };
        let particles = ParticleRecords {
            sprites: records.get(Stream::Sprite),
            forms: records.get(Stream::Form),
            extras: records.get(Stream::Extra),
            anchors: records.get(Stream::Anchor),
        };
        match renderer.material.geometry {
            Geometry::Beams { ref strip, segments, bends, is_jagged } => {
                let shape =
                    BeamShape { segment_count: segments, noise_frequency: bends, is_jagged };
                strips.build_beams(particles, strip, shape);
            }
            Geometry::Ribbons { ref strip, is_attached, .. } => {
                let columns = self.compiled.strand_column.into_iter();
                strips.group_particles(
                    columns.flat_map(|column| self.pool.iter_slots_and_column(column)),
                );
                if is_attached {
                    self.attach_ribbon_heads(strips, particles.anchors);
                }
                if let Some(column) = state_column {
                    strips.load_states(self.pool, column);
                }
                strips.build_ribbons(particles, strip, *radius_scale);
                if let Some(column) = state_column {
                    strips.store_states(self.pool, column);
                }
            }
            _ => {}
        }
        renderer.bounds = SpriteExtent::from_sprites(&strips.sprites).to_bounds(*radius_scale);
    }

    /// Starts each growing ribbon at its parent particle, or at its origin in `anchors` if there is no parent.
    fn attach_ribbon_heads(&self, strips: &mut Strips, anchors: &[EmitterOrigin]) {
        let Self { compiled, parent, instances, .. } = *self;
        let strand_count = compiled.strand_count;
        let find_first_strand = |slot: u32, parent_seed| {
            let row = instances.rows.get(slot as usize);
            get_first_strand(compiled.is_cut_by_teleport, row, parent_seed)
        };
        let Some(parent) = parent else {
            let is_growing = |StripKey { slot, strand }| {
                let record = &instances.records[slot as usize];
                strand.wrapping_sub(find_first_strand(slot, 0)) < strand_count
                    && self.schedule.is_streaming(slot as usize, record)
            };
            return strips.attach_heads_to_emitters(anchors, is_growing);
        };
        let sprites: &[Sprite] = parent.renderers.first.records.get(Stream::Sprite);
        let mut sprites = sprites.iter();
        for [slots, seeds] in parent.pool.iter_slots_and_column(column::SEED) {
            for ((&slot, &seed), sprite) in slots.iter().zip(seeds).zip(&mut sprites) {
                let first_strand = find_first_strand(slot, seed);
                for offset in 0..strand_count {
                    let key = StripKey { slot, strand: first_strand.wrapping_add(offset) };
                    strips.attach_head(key, sprite.position);
                }
            }
        }
    }
}
