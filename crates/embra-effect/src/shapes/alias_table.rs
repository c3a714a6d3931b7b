//! Weighted random selection of records in constant time, with Walker's alias method.

use embra_kernel::{Float, Table};

use crate::{Diagnostic, Particle};

/// The field with the probability that a slot selects its own record.
const PROBABILITY_FIELD: usize = 0;
/// The field with the index of the record that a slot selects otherwise.
const ALIAS_FIELD: usize = 1;
/// The number of leading fields that each record must reserve for this module.
pub(super) const HEADER_FIELDS: usize = 2;

/// Builds a table from pairs of a weight and a record, and fills in each record's
/// [`HEADER_FIELDS`].
pub(super) fn build<const N: usize>(
    mut weighted_records: Vec<(f32, [f32; N])>,
) -> Result<Table, Diagnostic> {
    weighted_records.retain(|(weight, _)| *weight > 0.0);
    if weighted_records.is_empty() {
        return Err(
            Diagnostic::new("this file has nothing to emit from").help("check what was exported")
        );
    }
    let mean = weighted_records.iter().map(|&(weight, _)| f64::from(weight)).sum::<f64>()
        / weighted_records.len() as f64;
    let (mut probabilities, mut records): (Vec<_>, Vec<_>) = weighted_records
        .into_iter()
        .map(|(weight, record)| (f64::from(weight) / mean, record))
        .unzip();
    records.iter_mut().for_each(|record| record[PROBABILITY_FIELD] = 1.0);
    // Each underfull slot is filled from an overfull record.
    let (mut underfull, mut overfull): (Vec<_>, Vec<_>) =
        (0..probabilities.len()).partition(|&index| probabilities[index] < 1.0);
    while let (Some(slot), Some(&alias)) = (underfull.pop(), overfull.last()) {
        records[slot][PROBABILITY_FIELD] = probabilities[slot] as f32;
        records[slot][ALIAS_FIELD] = alias as f32;
        probabilities[alias] -= 1.0 - probabilities[slot];
        underfull.extend(overfull.pop_if(|alias| probabilities[*alias] < 1.0));
    }
    Ok(Table::new(&records))
}

/// Selects a record of `table` by `fraction`. Returns a function that reads the fields after the
/// header.
pub(super) fn sample<'t>(
    p: &Particle<'t>,
    table: &Table,
    fraction: Float<'t>,
) -> impl Fn(usize) -> Float<'t> {
    let slot = fraction * table.record_count() as f32;
    let record = p
        .random("slot", 0.0, 1.0)
        .lt(slot.look_up(table, PROBABILITY_FIELD))
        .select(slot, slot.look_up(table, ALIAS_FIELD));
    move |field| record.look_up(table, HEADER_FIELDS + field)
}
