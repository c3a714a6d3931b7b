//! Recycles the allocations of short-lived vectors.

/// Empty vectors that retain their capacity.
#[derive(Clone)]
pub(crate) struct VecPool<T>(Vec<Vec<T>>);

impl<T> Default for VecPool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> VecPool<T> {
    /// Appends `item` to `list`, which takes an allocation from the pool if it has none.
    #[inline]
    pub(crate) fn push(&mut self, list: &mut Vec<T>, item: T) {
        if list.capacity() == 0 {
            *list = self.0.pop().unwrap_or_default();
        }
        list.push(item);
    }

    /// Like [`push`](Self::push), but if `list` is full, first removes the items that fail `is_valid`.
    /// Invalidating an item then needs no search of `list`.
    #[inline]
    pub(crate) fn prune_and_push(
        &mut self,
        list: &mut Vec<T>,
        item: T,
        is_valid: impl FnMut(&T) -> bool,
    ) {
        if list.len() == list.capacity() {
            list.retain(is_valid);
            list.reserve(list.len());
        }
        self.push(list, item);
    }

    /// Returns a copy of `items` in an allocation from the pool.
    #[inline]
    pub(crate) fn copy(&mut self, items: &[T]) -> Vec<T>
    where
        T: Copy,
    {
        let mut list = Vec::new();
        items.iter().for_each(|&item| self.push(&mut list, item));
        list
    }

    /// Clears `list` and moves its allocation into the pool.
    #[inline]
    pub(crate) fn recycle(&mut self, list: &mut Vec<T>) {
        if list.capacity() > 0 {
            list.clear();
            self.0.push(std::mem::take(list));
        }
    }
}

impl<K: PartialEq, V> VecPool<(K, V)> {
    /// Sets the value of `key` in `list`, and appends the entry if it is new.
    #[inline]
    pub(crate) fn set_entry(&mut self, list: &mut Vec<(K, V)>, key: K, value: V) {
        match list.iter_mut().find(|(other, _)| *other == key) {
            Some((_, previous)) => *previous = value,
            None => self.push(list, (key, value)),
        }
    }
}
