//! Ray marching, for colliders that provide only a distance function.

use embra_kernel::Float;

use super::NO_HIT;

/// Implements [`Solid::sweep`](super::Solid::sweep) with `sample_count` samples. `get_distance`
/// returns the distance to the collider at a fraction of the segment, and `max_decrease` bounds how
/// much that distance can decrease over the full segment.
///
/// Each advance is the distance that is known to be clear, but at least an equal share of the rest.
pub(super) fn sweep<'t>(
    sample_count: i64,
    max_decrease: Float<'t>,
    get_distance: impl Fn(Float<'t>) -> Float<'t>,
) -> Float<'t> {
    let mut fraction = max_decrease.tracer().constant(0.0);
    let mut distance = get_distance(fraction);
    let fraction_per_meter = 1.0 / max_decrease.max(1e-12);
    let mut hit_fraction = distance.lt(0.0).select(0.0, NO_HIT);
    for remaining in (1..=sample_count).rev() {
        let next = match remaining {
            1 => fraction.tracer().constant(1.0),
            _ => (fraction
                + (distance * fraction_per_meter).max((1.0 - fraction) / remaining as f32))
            .min(1.0),
        };
        let next_distance = get_distance(next);
        let crossing = fraction.lerp(next, (distance / (distance - next_distance)).clamp(0.0, 1.0));
        hit_fraction = hit_fraction.min(next_distance.lt(0.0).select(crossing, NO_HIT));
        fraction = next;
        distance = next_distance;
    }
    hit_fraction
}
