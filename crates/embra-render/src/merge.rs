//! Interleaves the sorted batches of a layer in a bounded number of draws.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::depth::KEY_BITS;
use crate::draw::Draw;

/// A layer's sorted batches use at most `BASE_DRAW_LIMIT + DRAWS_PER_BATCH * batch_count` draws.
const BASE_DRAW_LIMIT: usize = 126;
const DRAWS_PER_BATCH: usize = 2;

/// The next record to draw from one batch. Cursors are ordered by their fields, first to last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cursor {
    /// The record's sort key, shifted right to the resolution of a depth slice.
    slice: u32,
    batch_index: usize,
    record_index: usize,
}

/// The number of low key bits that a layer's depth slices ignored in the previous frame.
#[derive(Clone)]
struct LayerShift {
    layer: i32,
    key_shift: u32,
}

/// A k-way merge of sorted batches.
#[derive(Clone, Default)]
pub(crate) struct BatchMerger {
    cursors: BinaryHeap<Reverse<Cursor>>,
    layer_shifts: Vec<LayerShift>,
}

impl BatchMerger {
    /// Appends to `output` the draws that interleave `batch_draws` back to front.
    ///
    /// `batch_draws` has one draw for each sorted batch of one layer, and must not be empty.
    /// `get_keys` returns the ascending sort keys of such a draw.
    pub(crate) fn merge_batches<'a>(
        &mut self,
        batch_draws: &[Draw],
        get_keys: impl Fn(&Draw) -> &'a [u32],
        output: &mut Vec<Draw>,
    ) {
        let output_start = output.len();
        let draw_limit = BASE_DRAW_LIMIT + DRAWS_PER_BATCH * batch_draws.len();
        let layer_index = self.find_or_insert_layer(batch_draws[0].layer);
        let mut key_shift = self.layer_shifts[layer_index].key_shift;
        let mut try_merge = |key_shift, draw_limit| {
            output.truncate(output_start);
            self.try_interleave(batch_draws, &get_keys, key_shift, draw_limit, output)
        };
        // Hysteresis: slices get finer only if half the limit is enough, or they would flicker.
        while key_shift > 0 && try_merge(key_shift - 1, draw_limit / 2) {
            key_shift -= 1;
        }
        let sufficient_shift = (key_shift..u32::BITS).find(|&shift| try_merge(shift, draw_limit));
        self.layer_shifts[layer_index].key_shift = sufficient_shift.unwrap_or(key_shift);
    }

    /// Returns the index of `layer` in `self.layer_shifts`.
    fn find_or_insert_layer(&mut self, layer: i32) -> usize {
        self.layer_shifts.iter().position(|entry| entry.layer == layer).unwrap_or_else(|| {
            self.layer_shifts.push(LayerShift { layer, key_shift: 0 });
            self.layer_shifts.len() - 1
        })
    }

    /// Appends up to `draw_limit` draws to `output`, comparing keys without their low `key_shift`
    /// bits. Returns whether those draws cover every record.
    fn try_interleave<'a>(
        &mut self,
        batch_draws: &[Draw],
        get_keys: impl Fn(&Draw) -> &'a [u32],
        key_shift: u32,
        draw_limit: usize,
        output: &mut Vec<Draw>,
    ) -> bool {
        let create_cursor = |batch_index: usize, record_index: usize| {
            let key = get_keys(&batch_draws[batch_index]).get(record_index)?;
            Some(Reverse(Cursor { slice: key >> key_shift, batch_index, record_index }))
        };
        self.cursors.clear();
        self.cursors.extend((0..batch_draws.len()).filter_map(|index| create_cursor(index, 0)));
        for _ in 0..draw_limit {
            let Some(Reverse(cursor)) = self.cursors.pop() else { break };
            let Cursor { batch_index, record_index: start, .. } = cursor;
            let keys = get_keys(&batch_draws[batch_index]);
            // The draw continues until another batch has a record that sorts earlier.
            let next_rank = match self.cursors.peek() {
                Some(Reverse(next)) => (next.slice, next.batch_index),
                None => (u32::MAX, 0),
            };
            let precedes_next = |key: &u32| (key >> key_shift, batch_index) < next_rank;
            let end = start + keys[start..].partition_point(precedes_next);
            // A batch's first and last draws extend to the ends of the key range.
            let get_boundary_key = |record_index: usize| match keys.get(record_index) {
                None => 1 << KEY_BITS,
                Some(_) if record_index == 0 => 0,
                Some(&key) => key,
            };
            output.push(Draw {
                records: start..end,
                keys: get_boundary_key(start)..get_boundary_key(end),
                ..batch_draws[batch_index]
            });
            self.cursors.extend(create_cursor(batch_index, end));
        }
        self.cursors.is_empty()
    }
}
