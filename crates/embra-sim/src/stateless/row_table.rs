//! A copy of the row fields that stateless particles read.

use std::ops::Range;

use embra_kernel::{Interval, Rows};

/// The values of one row field.
#[derive(Clone, Copy, Debug)]
pub enum RowValues<'a> {
    /// The value of every instance.
    Uniform(u32),
    /// The value for each [slot](crate::Instance::slot).
    Varying(&'a [u32]),
}

impl RowValues<'_> {
    /// Returns the value for `slot`, or `None` if the slot was not yet in use.
    #[inline]
    pub(crate) fn get(self, slot: usize) -> Option<u32> {
        match self {
            Self::Uniform(value) => Some(value),
            Self::Varying(values) => values.get(slot).copied(),
        }
    }

    /// Returns the range of `convert` over the values, as floats.
    #[inline]
    pub(crate) fn compute_range(self, convert: impl Fn(f32) -> f32) -> Interval {
        let values = match &self {
            Self::Uniform(value) => std::slice::from_ref(value),
            Self::Varying(values) => values,
        };
        let empty = Interval { min: f32::INFINITY, max: f32::NEG_INFINITY };
        values.iter().map(|&bits| convert(f32::from_bits(bits))).fold(empty, |range, value| {
            Interval {
                min: if value < range.min { value } else { range.min },
                max: if value > range.max { value } else { range.max },
            }
        })
    }
}

/// The values of some row fields, as of the end of a step.
#[derive(Default, educe::Educe)]
#[educe(Clone)]
pub(crate) struct RowTable {
    /// For each field, its values in `words`: one, or one for each slot.
    ranges: Vec<Range<usize>>,
    words: Vec<u32>,
}

impl RowTable {
    /// Allocates storage for `field_count` fields of `slot_count` instances.
    pub(crate) fn reserve(&mut self, field_count: usize, slot_count: usize) {
        crate::capacity::reserve_total(&mut self.ranges, field_count);
        crate::capacity::reserve_total(&mut self.words, field_count * slot_count);
    }

    /// Replaces the contents with the `fields` of `rows`, which must have an instance.
    #[inline]
    pub(crate) fn capture(&mut self, rows: &mut Rows, fields: &[usize]) {
        self.ranges.clear();
        self.words.clear();
        for &field in fields {
            let start = self.words.len();
            match rows.find_uniform_value(field) {
                Some(value) => self.words.push(value),
                None => {
                    // A free slot repeats the last instance, so that its old values widen no bounds.
                    let last_slot = rows.slot_count() - 1;
                    let get_value =
                        |slot| rows.get(if rows.contains(slot) { slot } else { last_slot })[field];
                    self.words.extend((0..=last_slot).map(get_value));
                }
            }
            self.ranges.push(start..self.words.len());
        }
    }

    /// Iterates over the values of each field.
    #[inline]
    pub(crate) fn iter_fields(&self) -> impl Iterator<Item = RowValues<'_>> {
        self.ranges.iter().map(|range| match &self.words[range.clone()] {
            &[value] => RowValues::Uniform(value),
            values => RowValues::Varying(values),
        })
    }
}
