//! Reserves vector capacity.

/// Grows the capacity of `vector` to at least `capacity` elements in total.
pub(crate) fn reserve_total<T>(vector: &mut Vec<T>, capacity: usize) {
    vector.reserve_exact(capacity.saturating_sub(vector.len()));
}
