//! Copies of draw data: batches split by their instances' layers, or by their particles' meshes.

use std::ops::Range;
use std::sync::Arc;

use embra_asset::Material;
use glam::Vec3;

use crate::batch::Batch;
use crate::bounds::{Bounds, SpriteExtent};
use crate::capacity::count_allocated_bytes;
use crate::draw::{EmitterOrigin, Extra, Form, Sprite, translate_point};

/// Owns copies of CPU batches that are not strips. [`clear`](Self::clear) keeps the allocations.
#[derive(Default, educe::Educe)]
#[educe(Clone)]
pub struct BatchStore {
    entries: Vec<Entry>,
    sprites: Vec<Sprite>,
    forms: Vec<Form>,
    extras: Vec<Extra>,
    anchors: Vec<EmitterOrigin>,
}

/// A [`Batch`], with ranges of the store's buffers instead of slices.
#[derive(Clone)]
struct Entry {
    sprites: Range<usize>,
    forms: Range<usize>,
    extras: Range<usize>,
    anchors: Range<usize>,
    material: Arc<Material>,
    layer: i32,
    mask: u32,
    bounds: Bounds,
}

/// Appends the records at `indices` to `buffer`, unless `records` is empty. Returns the new range.
fn append_records<T: Copy>(buffer: &mut Vec<T>, records: &[T], indices: &[u32]) -> Range<usize> {
    let start = buffer.len();
    if !records.is_empty() {
        buffer.extend(indices.iter().map(|&index| records[index as usize]));
    }
    start..buffer.len()
}

impl BatchStore {
    /// Removes every batch.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.sprites.clear();
        self.forms.clear();
        self.extras.clear();
        self.anchors.clear();
    }

    /// Adds a copy of the records of `batch` at `indices`. Its vertices are within `radius_scale` times their sizes.
    pub(crate) fn push_records(&mut self, batch: &Batch, indices: &[u32], radius_scale: f32) {
        let sprites = append_records(&mut self.sprites, batch.sprites, indices);
        let extent = SpriteExtent::from_sprites(&self.sprites[sprites.clone()]);
        self.entries.push(Entry {
            sprites,
            forms: append_records(&mut self.forms, batch.forms, indices),
            extras: append_records(&mut self.extras, batch.extras, indices),
            anchors: append_records(&mut self.anchors, batch.anchors, indices),
            material: batch.material.clone(),
            layer: batch.layer,
            mask: batch.mask,
            bounds: extent.to_bounds(radius_scale),
        });
    }

    /// Returns the batches, in the order that they were added.
    #[inline]
    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> + Clone {
        (0..self.entries.len()).map(|index| self.get_batch(index))
    }

    #[inline]
    pub(crate) fn get_batch(&self, index: usize) -> Batch<'_> {
        let entry = &self.entries[index];
        Batch {
            sprites: &self.sprites[entry.sprites.clone()],
            forms: &self.forms[entry.forms.clone()],
            links: &[],
            extras: &self.extras[entry.extras.clone()],
            anchors: &self.anchors[entry.anchors.clone()],
            material: &entry.material,
            layer: entry.layer,
            mask: entry.mask,
            bounds: entry.bounds,
            on_device: None,
            stateless: None,
        }
    }

    /// Moves every record by `offset`.
    pub fn translate(&mut self, offset: Vec3) {
        let centers = self.sprites.iter_mut().map(|sprite| &mut sprite.position);
        for position in centers.chain(self.anchors.iter_mut().map(|anchor| &mut anchor.origin)) {
            translate_point(position, offset);
        }
        for entry in &mut self.entries {
            entry.bounds.translate(offset);
        }
    }

    /// Returns the allocated bytes, including unused capacity.
    pub fn count_bytes(&self) -> usize {
        count_allocated_bytes(&self.entries)
            + count_allocated_bytes(&self.sprites)
            + count_allocated_bytes(&self.forms)
            + count_allocated_bytes(&self.extras)
            + count_allocated_bytes(&self.anchors)
    }
}

/// The batches of a renderer that has a list of meshes.
#[derive(Default, educe::Educe)]
#[educe(Clone)]
pub(crate) struct MeshBatches {
    /// One batch for each mesh, which can be empty.
    pub(crate) store: BatchStore,
    /// The record indices of one mesh.
    indices: Vec<u32>,
}

impl MeshBatches {
    /// Replaces the batches with the records of `batch`, grouped by their index into `materials`.
    pub(crate) fn split_batch(
        &mut self,
        batch: Batch,
        materials: &[Arc<Material>],
        radius_scale: f32,
    ) {
        self.store.clear();
        self.indices.resize(batch.sprites.len(), 0);
        for (material_index, material) in materials.iter().enumerate() {
            // The meshes are random, so a branch would often be mispredicted.
            let mut count = 0;
            for (sprite, record_index) in batch.sprites.iter().zip(0..) {
                self.indices[count] = record_index;
                count += usize::from(sprite.rotation == material_index as f32);
            }
            self.store.push_records(
                &Batch { material, ..batch },
                &self.indices[..count],
                radius_scale,
            );
        }
    }
}
