//! Splits batches by the layers of their instances.

use crate::batch::Batch;
use crate::batch_store::BatchStore;
use crate::simulation::Simulation;

/// Splits a simulation's batches by the layers of its instances. Scratch memory is reused across calls.
#[derive(Default)]
pub struct LayerSplitter {
    /// The distinct layers, ascending.
    layers: Vec<i16>,
    /// For each slot, the index of its layer in `layers`.
    slot_ranks: Vec<usize>,
    /// For each of `layers`, the next position to fill in `order`.
    cursors: Vec<usize>,
    /// Record indices, sorted by layer.
    order: Vec<u32>,
}

impl LayerSplitter {
    /// Replaces the contents of `output` with one batch for each renderer and layer. `slot_layers` has
    /// the layer to add for each [slot](crate::Instance::slot). Records keep their order. Call it
    /// after a step that draws, and before any transfer.
    ///
    /// # Panics
    /// If an emitter draws strips or a list of meshes, or a slot in use has no layer.
    pub fn split(&mut self, simulation: &Simulation, slot_layers: &[i16], output: &mut BatchStore) {
        output.clear();
        self.layers.clear();
        for layer in slot_layers {
            if let Err(rank) = self.layers.binary_search(layer) {
                self.layers.insert(rank, *layer);
            }
        }
        let find_rank = |layer: &i16| self.layers.partition_point(|other| other < layer);
        self.slot_ranks.clear();
        self.slot_ranks.extend(slot_layers.iter().map(find_rank));

        for emitter in &simulation.emitters {
            let record_count = emitter.renderers.first.records.len;
            if record_count == 0 {
                continue;
            }
            // A counting sort, after which each cursor is at the end of its layer's records.
            self.cursors.clear();
            self.cursors.resize(self.layers.len(), 0);
            emitter.iter_record_slots().for_each(|slot| self.cursors[self.slot_ranks[slot]] += 1);
            self.cursors.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            self.order.resize(record_count, 0);
            for (slot, index) in emitter.iter_record_slots().zip(0..) {
                let cursor = &mut self.cursors[self.slot_ranks[slot]];
                self.order[*cursor] = index;
                *cursor += 1;
            }

            for renderer in emitter.renderers.iter() {
                assert!(
                    !renderer.needs_assembly(),
                    "strips and mesh lists cannot be split by layer"
                );
                let Some(batch) = renderer.get_particle_batch() else { continue };
                let mut start = 0;
                for (&layer, &end) in self.layers.iter().zip(&self.cursors) {
                    let indices = &self.order[std::mem::replace(&mut start, end)..end];
                    if !indices.is_empty() {
                        let batch = Batch { layer: batch.layer + i32::from(layer), ..batch };
                        output.push_records(&batch, indices, renderer.radius_scale);
                    }
                }
            }
        }
    }
}
