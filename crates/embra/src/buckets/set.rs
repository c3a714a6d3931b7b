//! Owns the buckets, and moves instances between them.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use embra_kernel::heapsort_by_key;
use embra_sim::Ray;
use glam::{DVec3, Vec3};
use slab::Slab;

use super::bucket::SimulationBucket;
use crate::bucket_key::BucketKey;
use crate::handles::Handle;
use crate::instance::{BucketSlot, InstanceStore};
use crate::loaded_effect::LoadedEffect;

/// A pending transfer of an instance and its particles to another bucket.
pub(crate) struct BucketMove {
    pub(crate) handle: Handle,
    pub(crate) source: BucketSlot,
    pub(crate) destination_index: u32,
}

impl BucketMove {
    fn get_bucket_indices(&self) -> [usize; 2] {
        [self.source.bucket_index as usize, self.destination_index as usize]
    }
}

#[derive(Default)]
pub(crate) struct BucketSet {
    slab: Slab<SimulationBucket>,
    /// The bucket indices, sorted by key.
    draw_order: Vec<u32>,
    /// For each effect index, the indices of its buckets, sorted by key.
    indices_by_effect: Vec<Vec<u32>>,
    /// The sum of all origin shifts.
    origin: DVec3,
}

/// Makes `slab` reuse its lowest vacant index first. Storage order determines the order of events, and
/// then depends only on which indices are occupied.
fn sort_free_list<T>(slab: &mut Slab<T>) {
    // A canceled compaction moves no entry, and rebuilds the free list in ascending order.
    slab.compact(|_, _, _| false);
}

// A copy is a snapshot, which leaves out the unsaved buckets.
impl Clone for BucketSet {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let saved = source.slab.iter().filter(|(_, bucket)| bucket.key.is_saved);
        // Equal indices imply equal free lists, because every removal calls `sort_free_list`.
        if self.slab.iter().map(|(index, _)| index).eq(saved.clone().map(|(index, _)| index)) {
            self.slab.iter_mut().for_each(|(index, bucket)| bucket.clone_from(&source.slab[index]));
        } else {
            self.slab = saved.map(|(index, bucket)| (index, bucket.clone())).collect();
            sort_free_list(&mut self.slab);
        }
        self.draw_order.clone_from(&source.draw_order);
        self.indices_by_effect.clone_from(&source.indices_by_effect);
        for indices in self.indices_by_effect.iter_mut().chain([&mut self.draw_order]) {
            indices.retain(|&index| source[index].key.is_saved);
        }
        self.origin = source.origin;
    }
}

fn collect_bucket_rays(bucket: &mut SimulationBucket, rays: &mut Vec<Ray>) {
    if bucket.loaded.casts_rays && bucket.key.update_mode.get_interval().is_some() {
        bucket.simulation.collect_rays(rays);
    }
}

impl BucketSet {
    pub(crate) fn get_origin(&self) -> DVec3 {
        self.origin
    }

    pub(crate) fn shift_origin(&mut self, new_origin: Vec3) {
        self.origin += new_origin.as_dvec3();
        self.iter_mut().for_each(|bucket| bucket.shift_origin(new_origin));
    }

    /// Returns the indices of all buckets, in draw order.
    pub(crate) fn get_indices(&self) -> &[u32] {
        &self.draw_order
    }

    /// Returns the indices of the buckets of one effect, in draw order.
    #[inline]
    pub(crate) fn get_effect_indices(&self, effect_index: u32) -> &[u32] {
        self.indices_by_effect.get(effect_index as usize).map_or(&[], Vec::as_slice)
    }

    /// Yields the buckets in draw order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &SimulationBucket> + Clone {
        self.draw_order.iter().map(|&index| &self[index])
    }

    /// Yields the buckets in storage order.
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut SimulationBucket> + Send {
        self.slab.iter_mut().map(|(_, bucket)| bucket)
    }

    /// Yields the buckets of one update group in storage order.
    pub(crate) fn iter_group_mut(
        &mut self,
        group_index: u8,
    ) -> impl Iterator<Item = &mut SimulationBucket> {
        self.iter_mut().filter(move |bucket| bucket.key.group_index == group_index)
    }

    /// Returns the index of the bucket with `key`. A new bucket simulates `loaded`, and was last used
    /// at the registry's `time`.
    #[inline]
    pub(crate) fn find_or_insert(
        &mut self,
        key: BucketKey,
        loaded: &Arc<LoadedEffect>,
        time: f64,
    ) -> u32 {
        let indices = self.get_effect_indices(key.effect_index);
        match indices.binary_search_by_key(&key, |&index| self[index].key) {
            Ok(position) => indices[position],
            Err(_) => self.create_bucket(key, loaded, time),
        }
    }

    #[cold]
    fn create_bucket(&mut self, key: BucketKey, loaded: &Arc<LoadedEffect>, time: f64) -> u32 {
        self.insert(SimulationBucket::new(key, loaded.clone(), self.origin, time))
    }

    fn insert(&mut self, bucket: SimulationBucket) -> u32 {
        let key = bucket.key;
        let slab = &mut self.slab;
        let index = slab.insert(bucket) as u32;
        let effect_index = key.effect_index as usize;
        if self.indices_by_effect.len() <= effect_index {
            self.indices_by_effect.resize_with(effect_index + 1, Vec::new);
        }
        for indices in [&mut self.draw_order, &mut self.indices_by_effect[effect_index]] {
            let position = indices.partition_point(|&other| slab[other as usize].key < key);
            indices.insert(position, index);
        }
        index
    }

    /// Frees the buckets that pass `should_remove`, which must have no running instance.
    pub(crate) fn remove_if(&mut self, should_remove: impl Fn(&SimulationBucket) -> bool) {
        self.extract_if(should_remove, drop);
    }

    /// Moves the buckets that snapshots leave out to `unsaved`.
    pub(crate) fn extract_unsaved(&mut self, unsaved: &mut Vec<SimulationBucket>) {
        self.extract_if(|bucket| !bucket.key.is_saved, |bucket| unsaved.push(bucket));
    }

    /// Puts `unsaved` back into a restored set, whose origin is `origin_shift` from the one that they had, and
    /// updates the slots of their instances.
    pub(crate) fn reinsert_unsaved(
        &mut self,
        unsaved: &mut Vec<SimulationBucket>,
        origin_shift: Vec3,
        instances: &mut InstanceStore,
    ) {
        for mut bucket in unsaved.drain(..) {
            if origin_shift != Vec3::ZERO {
                bucket.shift_origin(origin_shift);
            }
            let bucket_index = self.insert(bucket);
            for &handle in self[bucket_index].get_handles() {
                if let Ok(instance) = instances.get_mut(handle)
                    && let Some(slot) = instance.get_slot()
                {
                    instance.set_slot(BucketSlot { bucket_index, ..slot });
                }
            }
        }
    }

    /// Removes the buckets that pass `should_remove`, and passes each to `consume`.
    fn extract_if(
        &mut self,
        should_remove: impl Fn(&SimulationBucket) -> bool,
        mut consume: impl FnMut(SimulationBucket),
    ) {
        let previous_count = self.draw_order.len();
        self.draw_order.retain(|&index| {
            let is_removed = should_remove(&self.slab[index as usize]);
            if is_removed {
                let bucket = self.slab.remove(index as usize);
                self.indices_by_effect[bucket.key.effect_index as usize]
                    .retain(|&other| other != index);
                consume(bucket);
            }
            !is_removed
        });
        if self.draw_order.len() != previous_count {
            sort_free_list(&mut self.slab);
        }
    }

    /// Performs and clears `moves`. All moves between one pair of buckets take one pass over the
    /// particles. A move is ignored if its instance has left the source slot.
    pub(crate) fn apply_moves(
        &mut self,
        moves: &mut Vec<BucketMove>,
        instances: &mut InstanceStore,
    ) {
        moves.retain(|entry| {
            instances
                .get(entry.handle)
                .is_some_and(|instance| instance.get_slot() == Some(entry.source))
        });
        heapsort_by_key(moves, |entry| (entry.get_bucket_indices(), entry.source.id.slot()));
        moves.dedup_by_key(|entry| entry.handle);
        for batch in moves.chunk_by_mut(|a, b| a.get_bucket_indices() == b.get_bucket_indices()) {
            let [source, destination] = self
                .slab
                .get_disjoint_mut(batch[0].get_bucket_indices())
                .expect("a move is between two different live buckets");
            batch.iter().for_each(|entry| source.unbind_slot(entry.source.id));
            // This replaces each id with the id in the destination.
            let ids = batch.iter_mut().map(|entry| &mut entry.source.id);
            source.simulation.transfer(&mut destination.simulation, ids);
            source.request_redraw();
            // The buckets can have been stepped to different times.
            let time_difference = source.get_pending_seconds() - destination.get_pending_seconds();
            for entry in batch {
                let id = entry.source.id;
                let instance = &mut instances[entry.handle];
                instance.set_slot(BucketSlot { bucket_index: entry.destination_index, id });
                destination.bind_slot(id, entry.handle, instance.rules.layer);
                let time_scale = destination.simulation.time_scale(id).unwrap_or_default();
                let _ = destination.simulation.skip_ahead(id, time_difference * time_scale);
            }
        }
        moves.clear();
    }

    /// Collects the rays of all buckets, calls `cast` on them unless there are none, and passes the
    /// hits back. `rays` and `ray_ranges` are reusable buffers.
    pub(crate) fn cast_rays(
        &mut self,
        rays: &mut Vec<Ray>,
        ray_ranges: &mut Vec<Range<usize>>,
        cast: impl FnOnce(&mut [Ray]),
    ) {
        rays.clear();
        ray_ranges.clear();
        for bucket in self.iter_mut() {
            let start = rays.len();
            collect_bucket_rays(bucket, rays);
            ray_ranges.push(start..rays.len());
        }
        if !rays.is_empty() {
            cast(rays);
        }
        for (bucket, range) in self.iter_mut().zip(ray_ranges.drain(..)) {
            bucket.simulation.apply_ray_hits(&rays[range]);
        }
    }

    /// Calls `cast` with the rays and the mask of each bucket that has rays. `rays` is a reusable buffer.
    pub(crate) fn cast_rays_by_mask(
        &mut self,
        rays: &mut Vec<Ray>,
        mut cast: impl FnMut(&mut [Ray], u32),
    ) {
        for bucket in self.iter_mut() {
            rays.clear();
            collect_bucket_rays(bucket, rays);
            if !rays.is_empty() {
                cast(rays, bucket.key.mask);
                bucket.simulation.apply_ray_hits(rays);
            }
        }
    }

    /// Calls `step` on each bucket that is stepping, on the calling thread.
    pub(crate) fn for_each_stepping(&mut self, step: impl Fn(&mut SimulationBucket)) {
        step_with_prefetch(self.iter_mut().filter(|bucket| bucket.is_stepping()), step);
    }
}

/// Calls `step` on each of `buckets`, after prefetching the next bucket's data.
#[inline]
pub(super) fn step_with_prefetch<'a>(
    buckets: impl Iterator<Item = &'a mut SimulationBucket>,
    step: impl Fn(&mut SimulationBucket),
) {
    let mut buckets = buckets.peekable();
    while let Some(bucket) = buckets.next() {
        if let Some(next) = buckets.peek() {
            next.simulation.prefetch();
        }
        step(bucket);
    }
}

impl Index<u32> for BucketSet {
    type Output = SimulationBucket;

    #[inline]
    fn index(&self, index: u32) -> &SimulationBucket {
        &self.slab[index as usize]
    }
}

impl IndexMut<u32> for BucketSet {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut SimulationBucket {
        &mut self.slab[index as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::{Slab, sort_free_list};

    #[test]
    fn sorted_free_list_reuses_lowest_index_first() {
        let mut slab: Slab<()> = (0..6).map(|index| (index, ())).collect();
        for index in [0, 3, 5, 1] {
            slab.remove(index);
        }
        sort_free_list(&mut slab);
        assert_eq!([(); 5].map(|value| slab.insert(value)), [0, 1, 3, 5, 6]);
    }
}
