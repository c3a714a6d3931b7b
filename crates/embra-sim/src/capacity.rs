//! Capacity helpers for vectors that steady frames must not reallocate.

/// Ensures that `items` has the capacity for `total` elements, including the current ones.
pub(crate) fn reserve_total<T>(items: &mut Vec<T>, total: usize) {
    items.reserve(total.saturating_sub(items.len()));
}

/// Returns the size in bytes of the allocation of `items`.
pub(crate) fn count_allocated_bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}
