//! Groups an emitter's particles by ribbon.

use embra_kernel::prefetch_item;

/// Identifies one ribbon of an emitter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct StripKey {
    pub(crate) slot: u32,
    /// Distinguishes the ribbons of one instance.
    pub(crate) strand: u32,
}

/// The particles of one ribbon.
#[derive(Clone, Copy)]
pub(super) struct RibbonGroup {
    pub(super) key: StripKey,
    /// The index of the youngest particle.
    pub(super) youngest: u32,
    pub(super) particle_count: u32,
}

/// The number of hash table entries for each ribbon, at least. With few collisions, the processor predicts the
/// end of each search.
const MIN_ENTRIES_PER_RIBBON: usize = 4;
const EMPTY_ENTRY: u32 = u32::MAX;
/// One cache line of particle indices, which the next ribbons read.
const PREFETCH_DISTANCE: usize = 16;

/// An emitter's particles, grouped by ribbon.
#[derive(Default, educe::Educe)]
#[educe(Clone)]
pub(super) struct RibbonGroups {
    /// In the order of their oldest particles.
    pub(super) ribbons: Vec<RibbonGroup>,
    /// A hash table of indices into `ribbons`, with linear probing. Its length is a power of two.
    entries: Vec<u32>,
    /// For each particle, the index of the next older particle of its ribbon.
    older_indices: Vec<u32>,
}

impl RibbonGroups {
    /// Removes all particles, and sizes the hash table for as many ribbons as there were.
    pub(super) fn clear(&mut self) {
        let ribbon_count = self.ribbons.len();
        self.ribbons.clear();
        self.older_indices.clear();
        self.rebuild_table(ribbon_count);
    }

    /// Makes room for more than `ribbon_count` ribbons.
    fn rebuild_table(&mut self, ribbon_count: usize) {
        let entry_count = ((ribbon_count + 1) * MIN_ENTRIES_PER_RIBBON * 3 / 2).next_power_of_two();
        self.entries.clear();
        self.entries.resize(entry_count, EMPTY_ENTRY);
        for (ribbon, index) in self.ribbons.iter().zip(0..) {
            if let Err(entry_index) = self.find_ribbon(ribbon.key) {
                self.entries[entry_index] = index;
            }
        }
    }

    /// Returns the index of the ribbon with `key`, or else the index of the empty entry where it belongs.
    #[inline(always)]
    fn find_ribbon(&self, key: StripKey) -> Result<usize, usize> {
        // Fibonacci hashing.
        let bits = u64::from(key.strand) << 32 | u64::from(key.slot);
        let hash = bits.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut entry_index = (((hash >> 32) * self.entries.len() as u64) >> 32) as usize;
        loop {
            entry_index &= self.entries.len() - 1;
            let index = self.entries[entry_index] as usize;
            match self.ribbons.get(index) {
                Some(ribbon) if ribbon.key == key => return Ok(index),
                Some(_) => entry_index += 1,
                None => return Err(entry_index),
            }
        }
    }

    /// Like [`find_ribbon`](Self::find_ribbon), but first tries the ribbon after `previous_index`, and then that
    /// ribbon itself. Ribbons spawn in the same order in each step, so this avoids most searches.
    #[inline(always)]
    pub(super) fn find_ribbon_near(
        &self,
        key: StripKey,
        previous_index: usize,
    ) -> Result<usize, usize> {
        let has_key =
            |index: usize| self.ribbons.get(index).is_some_and(|ribbon| ribbon.key == key);
        if has_key(previous_index + 1) {
            Ok(previous_index + 1)
        } else if has_key(previous_index) {
            Ok(previous_index)
        } else {
            self.find_ribbon(key)
        }
    }

    /// Appends particles with these `slots` and `strands`. They must be younger than all earlier particles.
    pub(super) fn append_particles(&mut self, slots: &[u32], strands: &[u32]) {
        let mut older_indices = std::mem::take(&mut self.older_indices);
        let first_index = older_indices.len();
        older_indices.resize(first_index + slots.len(), 0);
        let keys = slots.iter().zip(strands).map(|(&slot, &strand)| StripKey { slot, strand });
        let indices = older_indices[first_index..].iter_mut().zip(first_index as u32..);
        let mut ribbon_index = 0;
        for (key, (older_index, particle_index)) in keys.zip(indices) {
            match self.find_ribbon_near(key, ribbon_index) {
                Ok(index) => {
                    ribbon_index = index;
                    let ribbon = &mut self.ribbons[index];
                    *older_index = std::mem::replace(&mut ribbon.youngest, particle_index);
                    ribbon.particle_count += 1;
                }
                Err(entry_index) => self.insert_ribbon(entry_index, key, particle_index),
            }
        }
        self.older_indices = older_indices;
    }

    #[inline(never)]
    fn insert_ribbon(&mut self, entry_index: usize, key: StripKey, particle_index: u32) {
        self.entries[entry_index] = self.ribbons.len() as u32;
        self.ribbons.push(RibbonGroup { key, youngest: particle_index, particle_count: 1 });
        if self.ribbons.len() * MIN_ENTRIES_PER_RIBBON > self.entries.len() {
            self.rebuild_table(self.ribbons.len());
        }
    }

    /// Removes the youngest particle from `ribbon`, which must not be empty, and returns its index.
    #[inline(always)]
    pub(super) fn pop_youngest(&self, ribbon: &mut RibbonGroup) -> u32 {
        ribbon.particle_count -= 1;
        prefetch_item(&self.older_indices, ribbon.youngest as usize + PREFETCH_DISTANCE);
        let older_index = self.older_indices[ribbon.youngest as usize];
        std::mem::replace(&mut ribbon.youngest, older_index)
    }
}
