//! Compares the draw records of the two back ends.

use embra_wgpu::ReadBack;
use glam::Vec3;

use crate::support::{ManagerPair, read_batches};

/// The tolerance at the origin, in meters. It grows by as much again for each meter from the origin.
const TOLERANCE: f32 = 1e-3;

/// The fraction of a batch's records that may exceed the tolerance.
#[derive(Clone, Copy)]
pub(crate) enum Outliers {
    None,
    /// For an effect with collisions. Rounding decides whether a grazing particle hits a collider.
    OnePercent,
}

impl Outliers {
    /// Allows outliers only if `effect_text` has a `collision` module.
    pub(crate) fn for_effect(effect_text: &str) -> Self {
        if effect_text.contains("collision") { Self::OnePercent } else { Self::None }
    }

    fn get_max_count(self, record_count: usize) -> usize {
        match self {
            Self::None => 0,
            Self::OnePercent => record_count / 100,
        }
    }
}

/// Returns the values of record `index`, position first. Colors, angles and links are scaled, so that the
/// tolerance of a position applies to them.
fn flatten_record(batch: &ReadBack, index: usize) -> Vec<f32> {
    let sprite = batch.sprites[index];
    let turns = if batch.links.is_empty() { sprite.rotation / 360.0 } else { 0.0 };
    let mut values = Vec::from(sprite.position);
    values.extend([sprite.size, sprite.life, turns]);
    values.extend(sprite.rgba().map(|channel| channel.ln_1p() * 0.1));
    if let Some(&form) = batch.forms.get(index) {
        values.extend(bytemuck::cast::<_, [f32; 8]>(form));
    }
    if let Some(&link) = batch.links.get(index) {
        // A packed frame has components above 1.
        let is_packed = Vec3::from(link.direction).length() > 2.0;
        let frame = if is_packed { link.unpack_frame() } else { [link.direction.into(); 2] };
        let scalars = [link.frame, link.u, link.along, link.remaining, link.length];
        let axes = frame.into_iter().flat_map(|axis| axis.to_array());
        values.extend(axes.chain(scalars).map(|value| value * 0.1));
    }
    if let Some(extra) = batch.extras.get(index) {
        values.extend(extra.custom);
        values.extend([extra.time, extra.dissolve]);
    }
    values
}

fn flatten_batch(batch: &ReadBack) -> Vec<Vec<f32>> {
    (0..batch.sprites.len()).map(|index| flatten_record(batch, index)).collect()
}

/// Returns the records of `expected` for which `actual` has none within the tolerance, in any order.
fn find_unmatched_records(expected: &ReadBack, actual: &ReadBack) -> Vec<Vec<f32>> {
    let get_x = |record: &Vec<f32>| record[0];
    let mut actual = flatten_batch(actual);
    actual.sort_by(|a, b| get_x(a).total_cmp(&get_x(b)));
    let mut records = flatten_batch(expected);
    records.retain(|expected| {
        let tolerance = TOLERANCE * (1.0 + Vec3::from_slice(expected).length());
        let start = actual.partition_point(|actual| get_x(actual) < get_x(expected) - tolerance);
        let mut candidates = actual[start..]
            .iter()
            .take_while(|actual| get_x(actual) <= get_x(expected) + tolerance);
        !candidates
            .any(|actual| actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance))
    });
    records
}

/// Asserts that both managers have equal particle counts, and draw records within [`TOLERANCE`].
#[track_caller]
pub(crate) fn assert_particles_match(pair: &mut ManagerPair, outliers: Outliers, context: &str) {
    let expected = read_batches(&mut pair.cpu);
    let actual = read_batches(&mut pair.gpu);
    let count_records =
        |batches: &[ReadBack]| batches.iter().map(|batch| batch.sprites.len()).collect::<Vec<_>>();
    assert_eq!(count_records(&actual), count_records(&expected), "{context}");
    assert_eq!(pair.gpu.stats().particles, pair.cpu.stats().particles, "{context}");
    for (batch_index, (expected, actual)) in expected.iter().zip(&actual).enumerate() {
        let unmatched = find_unmatched_records(expected, actual);
        assert!(
            unmatched.len() <= outliers.get_max_count(expected.sprites.len()),
            "{context}: {} of the {} records of batch {batch_index} have no match on the GPU, such as {:?}",
            unmatched.len(),
            expected.sprites.len(),
            unmatched[0]
        );
    }
}
