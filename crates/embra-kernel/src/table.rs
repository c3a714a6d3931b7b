//! Lookup tables.

use std::sync::Arc;

use crate::interval::Interval;

/// Copies of the last value that follow the records, so that a four-value load can start at any value.
const PADDING_LEN: usize = 3;

/// An array of records that each have the same number of `f32` fields. Clones share their memory.
#[derive(Clone, Debug)]
pub struct Table {
    padded_values: Arc<[f32]>,
    field_bounds: Arc<[Interval]>,
}

/// The dimensions of a table, in the types that a lookup computes with.
#[derive(Clone, Copy)]
pub(crate) struct TableShape {
    pub(crate) last_record_index: f32,
    pub(crate) field_count: u32,
}

impl Table {
    /// The maximum number of records, at which lookups still convert every `f32` index exactly.
    pub const MAX_RECORDS: usize = 1 << 22;

    /// Creates a table of `records`.
    ///
    /// # Panics
    /// If `records` is empty, or is longer than [`MAX_RECORDS`](Self::MAX_RECORDS).
    pub fn new<const FIELDS: usize>(records: &[[f32; FIELDS]]) -> Self {
        assert!(
            (1..=Self::MAX_RECORDS).contains(&records.len()),
            "`records` must have 1 to {} elements, got {}",
            Self::MAX_RECORDS,
            records.len()
        );
        Self::from_values(records.as_flattened().iter().copied(), FIELDS)
    }

    /// Creates a table from `values`, which holds one or more whole records of `field_count` fields.
    pub(crate) fn from_values(
        values: impl DoubleEndedIterator<Item = f32> + Clone,
        field_count: usize,
    ) -> Self {
        let last_value = values.clone().next_back().expect("`values` is not empty");
        let padded_values: Arc<[f32]> = values.chain([last_value; PADDING_LEN]).collect();
        let values = &padded_values[..padded_values.len() - PADDING_LEN];
        let compute_bounds = |field: usize| {
            let points = values[field..].iter().step_by(field_count).copied().map(Interval::point);
            points.reduce(Interval::union).unwrap_or(Interval::ALL)
        };
        Self { field_bounds: (0..field_count).map(compute_bounds).collect(), padded_values }
    }

    /// The number of fields in a record.
    pub fn field_count(&self) -> usize {
        self.field_bounds.len()
    }

    /// The number of records.
    pub fn record_count(&self) -> usize {
        self.values().len() / self.field_count()
    }

    /// The fields of all records, in order.
    pub(crate) fn values(&self) -> &[f32] {
        &self.padded_values[..self.padded_values.len() - PADDING_LEN]
    }

    /// [`values`](Self::values), followed by [`PADDING_LEN`] copies of the last value.
    #[inline(always)]
    pub(crate) fn padded_values(&self) -> &[f32] {
        &self.padded_values
    }

    pub(crate) fn shape(&self) -> TableShape {
        TableShape {
            last_record_index: (self.record_count() - 1) as f32,
            field_count: self.field_count() as u32,
        }
    }

    /// Bounds on `field` over all records. A `field` past the last wraps around.
    pub(crate) fn field_bounds(&self, field: usize) -> Interval {
        self.field_bounds[field % self.field_count()]
    }

    /// Whether `self` and `other` share their memory.
    pub(crate) fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.padded_values, &other.padded_values)
    }

    /// Whether `self` and `other` have the same dimensions and the same bits.
    pub(crate) fn has_same_contents(&self, other: &Self) -> bool {
        let as_words = bytemuck::cast_slice::<f32, u32>;
        self.ptr_eq(other)
            || self.field_count() == other.field_count()
                && as_words(self.values()) == as_words(other.values())
    }
}
