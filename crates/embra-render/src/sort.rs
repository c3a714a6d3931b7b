//! Sorts the records of one batch by depth.

use bytemuck::Pod;
use embra_asset::material::Sort;
use embra_sim::{Batch, Extra, Form, Link, Sprite};

use crate::depth::DepthPlane;

/// The maximum number of key bits that one radix pass sorts by.
const MAX_DIGIT_BITS: u32 = 14;

/// The records of all sorted batches, concatenated. Each batch's records run back to front.
#[derive(Clone, Default)]
pub(crate) struct SortedRecords {
    pub(crate) sprites: Vec<Sprite>,
    pub(crate) forms: Vec<Form>,
    pub(crate) links: Vec<Link>,
    pub(crate) extras: Vec<Extra>,
    /// One key for each sprite, or for each depth slice of a GPU batch. Ascending within a batch.
    pub(crate) keys: Vec<u32>,
}

/// An index into each vector of [`SortedRecords`].
#[derive(Clone, Copy)]
pub(crate) struct RecordOffsets {
    pub(crate) sprites: usize,
    pub(crate) forms: usize,
    pub(crate) links: usize,
    pub(crate) extras: usize,
    pub(crate) keys: usize,
}

impl SortedRecords {
    pub(crate) fn get_end_offsets(&self) -> RecordOffsets {
        RecordOffsets {
            sprites: self.sprites.len(),
            forms: self.forms.len(),
            links: self.links.len(),
            extras: self.extras.len(),
            keys: self.keys.len(),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.sprites.clear();
        self.forms.clear();
        self.links.clear();
        self.extras.clear();
        self.keys.clear();
    }
}

/// A stable radix sort, with scratch buffers that are reused between batches.
#[derive(Clone, Default)]
pub(crate) struct RadixSorter {
    /// The sort key of each record of the current batch, in the batch's order.
    pub(crate) keys: Vec<u32>,
    indices: Vec<u32>,
    scratch_indices: Vec<u32>,
    histogram: Vec<u32>,
}

impl RadixSorter {
    /// Fills `self.keys` with the sort key of each record in `batch`.
    pub(crate) fn compute_keys(&mut self, batch: &Batch, plane: DepthPlane) {
        let keys = &mut self.keys;
        keys.clear();
        if !batch.links.is_empty() {
            // Every point of a strip gets the key of the middle point, so the strip stays contiguous.
            while let Some(link) = batch.links.get(keys.len()) {
                let point_count = link.remaining as usize + 1;
                let middle_point = &batch.sprites[keys.len() + point_count / 2];
                let key = plane.compute_key(middle_point.position);
                keys.extend(std::iter::repeat_n(key, point_count));
            }
        } else if batch.anchors.is_empty() {
            keys.extend(batch.sprites.iter().map(|sprite| plane.compute_key(sprite.position)));
        } else {
            keys.extend(batch.anchors.iter().map(|anchor| plane.compute_key(anchor.origin)));
        }
    }

    /// Appends the records of `batch` to `output`, in ascending order of `self.keys`.
    pub(crate) fn sort_batch(&mut self, batch: &Batch, output: &mut SortedRecords) {
        self.indices.clear();
        self.indices.extend(0..batch.sprites.len() as u32);
        if batch.material.settings.sort == Sort::OldestInFront && batch.links.is_empty() {
            self.indices.reverse();
        }
        self.sort_indices();
        gather_records(&self.keys, &self.indices, &mut output.keys);
        gather_records(batch.sprites, &self.indices, &mut output.sprites);
        gather_records(batch.forms, &self.indices, &mut output.forms);
        gather_records(batch.links, &self.indices, &mut output.links);
        gather_records(batch.extras, &self.indices, &mut output.extras);
    }

    /// Sorts `self.indices` by key, in as few passes as the range and number of keys allow.
    fn sort_indices(&mut self) {
        let Self { keys, indices, scratch_indices, histogram } = self;
        let (min_key, max_key) = find_min_and_max(keys);
        let range_bits = u32::BITS - max_key.saturating_sub(min_key).leading_zeros();
        let pass_count = range_bits.div_ceil((keys.len().max(16).ilog2() + 1).min(MAX_DIGIT_BITS));
        let digit_bits = range_bits.div_ceil(pass_count.max(1));
        let digit_mask = (1 << digit_bits) - 1;
        scratch_indices.resize(keys.len(), 0);
        for pass in 0..pass_count {
            let get_digit =
                |key: u32| (((key - min_key) >> (pass * digit_bits)) & digit_mask) as usize;
            histogram.clear();
            histogram.resize(1 << digit_bits, 0);
            keys.iter().for_each(|&key| histogram[get_digit(key)] += 1);
            // An exclusive prefix sum turns each count into the first output index of its digit.
            histogram.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
            for &index in &*indices {
                let output_index = &mut histogram[get_digit(keys[index as usize])];
                scratch_indices[*output_index as usize] = index;
                *output_index += 1;
            }
            std::mem::swap(indices, scratch_indices);
        }
    }
}

/// Returns the smallest and the largest of `keys`, or `(u32::MAX, 0)` if `keys` is empty.
#[inline]
pub(crate) fn find_min_and_max(keys: &[u32]) -> (u32, u32) {
    keys.iter().fold((u32::MAX, 0), |(min, max), &key| (min.min(key), max.max(key)))
}

/// Appends `source[index]` to `output` for each of `indices`. An empty `source` is an absent stream.
fn gather_records<T: Pod>(source: &[T], indices: &[u32], output: &mut Vec<T>) {
    if !source.is_empty() {
        output.extend(indices.iter().map(|&index| source[index as usize]));
    }
}
