//! The table of values that groups of lanes share.

use crate::prefetch::prefetch;

/// The number of fields that are gathered together.
pub(crate) const QUAD_LEN: usize = 4;

pub(crate) type Quad = [u32; QUAD_LEN];

const MAX_PREFETCHED_ROWS: usize = 64;
const MAX_PREFETCHED_WORDS: usize = 256;

/// Contiguous rows, each of a whole number of quads.
#[derive(Clone, Copy)]
pub(crate) struct QuadRows<'a> {
    pub(crate) quads: &'a [Quad],
    pub(crate) quads_per_row: usize,
}

/// Rows of 32-bit fields. Each lane holds a row index, and reads the fields of that row as
/// [`Input::Row`](crate::Input::Row).
///
/// The table tracks which fields are equal in every row. A kernel treats those fields as uniforms,
/// and gathers only the other fields.
#[derive(Debug, educe::Educe)]
#[educe(Clone)]
pub struct Rows {
    /// The number of words in a row, which is a multiple of [`QUAD_LEN`].
    stride: usize,
    words: Vec<u32>,
    is_occupied: Vec<bool>,
    /// Every row below this index is occupied.
    free_search_start: usize,
    /// For each field, the value that every row had when the field was last found uniform.
    uniform_values: Vec<u32>,
    /// For each field, zero if every row still has the value in `uniform_values`. A separate array
    /// of bits keeps `set` free of branches.
    dirty_bits: Vec<u32>,
    /// For each field, the indices of two rows that differed at the last scan.
    differing_rows: Vec<[u32; 2]>,
}

impl Rows {
    /// Creates an empty table with `field_count` fields in a row.
    pub fn new(field_count: usize) -> Self {
        let stride = field_count.next_multiple_of(QUAD_LEN);
        Self {
            stride,
            words: Vec::new(),
            is_occupied: Vec::new(),
            free_search_start: 0,
            uniform_values: vec![0; stride],
            dirty_bits: vec![1; stride],
            differing_rows: vec![[0; 2]; stride],
        }
    }

    /// Adds a row that starts with `fields` at the lowest free index, and returns that index.
    #[inline]
    pub fn insert(&mut self, fields: &[u32]) -> usize {
        let start = self.free_search_start;
        let free_offset = self.is_occupied[start..].iter().position(|is_occupied| !is_occupied);
        let row = free_offset.map_or(self.slot_count(), |offset| start + offset);
        if row == self.slot_count() {
            self.is_occupied.push(true);
            self.words.resize(self.slot_count() * self.stride, 0);
        }
        self.is_occupied[row] = true;
        self.free_search_start = row + 1;
        self.set(row, 0, fields);
        row
    }

    /// Frees `row` for reuse. No lane may refer to `row` afterwards.
    pub fn remove(&mut self, row: usize) {
        self.is_occupied[row] = false;
        let last_occupied = self.is_occupied.iter().rposition(|&is_occupied| is_occupied);
        let end = last_occupied.map_or(0, |last| last + 1);
        self.is_occupied.truncate(end);
        self.words.truncate(end * self.stride);
        self.free_search_start = self.free_search_start.min(row).min(end);
    }

    /// Writes `values` to consecutive fields of `row`, starting at `first_field`.
    #[inline(always)]
    pub fn set(&mut self, row: usize, first_field: usize, values: &[u32]) {
        let fields = first_field..first_field + values.len();
        self.words[row * self.stride..][fields.clone()].copy_from_slice(values);
        let tracked = self.dirty_bits[fields.clone()].iter_mut().zip(&self.uniform_values[fields]);
        tracked.zip(values).for_each(|((dirty, uniform), value)| *dirty |= uniform ^ value);
    }

    /// The fields of `row`.
    #[inline(always)]
    pub fn get(&self, row: usize) -> &[u32] {
        &self.words[row * self.stride..][..self.stride]
    }

    /// Whether `row` is occupied.
    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self.is_occupied.get(row) == Some(&true)
    }

    /// The highest occupied row index plus one, or 0 if the table is empty.
    #[inline]
    pub fn slot_count(&self) -> usize {
        self.is_occupied.len()
    }

    /// Reserves capacity for `row_count` rows in total.
    pub fn reserve(&mut self, row_count: usize) {
        let additional = row_count.saturating_sub(self.slot_count());
        self.is_occupied.reserve(additional);
        self.words.reserve(additional * self.stride);
    }

    /// Prefetches the per-field state and the first rows.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.uniform_values);
        prefetch(&self.dirty_bits);
        prefetch(&self.differing_rows);
        prefetch(&self.is_occupied[..self.is_occupied.len().min(MAX_PREFETCHED_ROWS)]);
        prefetch(&self.words[..self.words.len().min(MAX_PREFETCHED_WORDS)]);
    }

    /// Returns the value of `field` if it is equal in every row.
    #[inline]
    pub fn find_uniform_value(&mut self, field: usize) -> Option<u32> {
        if self.dirty_bits[field] != 0 {
            let get_value =
                |row: u32| self.contains(row as usize).then(|| self.get(row as usize)[field]);
            let [first_row, other_row] = self.differing_rows[field];
            if let Some(a) = get_value(first_row)
                && let Some(b) = get_value(other_row)
                && a != b
            {
                return None;
            }
            let mut values =
                (0..self.slot_count() as u32).filter_map(|row| Some((row, get_value(row)?)));
            let (first_row, first_value) = values.next().unwrap_or_default();
            if let Some((other_row, _)) = values.find(|&(_, value)| value != first_value) {
                self.differing_rows[field] = [first_row, other_row];
                return None;
            }
            self.uniform_values[field] = first_value;
            self.dirty_bits[field] = 0;
        }
        Some(self.uniform_values[field])
    }

    /// The words of all rows below [`slot_count`](Self::slot_count), and the number of words in a row.
    pub fn words(&self) -> (&[u32], usize) {
        (&self.words, self.stride)
    }

    pub(crate) fn as_quads(&self) -> QuadRows<'_> {
        QuadRows { quads: self.words.as_chunks().0, quads_per_row: self.stride / QUAD_LEN }
    }
}
