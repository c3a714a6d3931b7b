//! Finds the particle columns that change when an instance's anchor moves.

use embra_asset::{CompiledEmitter, Space};

/// Returns `(column, axis)` for each column that is relative to the instance's anchor, in a pool of
/// `column_count` columns.
pub fn list_anchored_columns(
    compiled: &CompiledEmitter,
    column_count: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let has_particle_anchor = compiled.anchor_columns.iter().any(Option::is_some);
    let current =
        if has_particle_anchor { compiled.anchor_columns } else { compiled.position_columns };
    let current = current.into_iter().zip(0..3).filter_map(|(column, axis)| Some((column?, axis)));
    let ray_origins = compiled.probe.iter().flat_map(|probe| (probe.checked_position..).zip(0..3));
    let previous_positions = ray_origins.chain((compiled.columns..column_count).zip(0..3));
    current
        .chain(previous_positions.filter(move |_| !has_particle_anchor))
        .filter(|_| compiled.space == Space::World)
}
