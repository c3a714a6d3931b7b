//! Shares a resource between the users that have equal keys, without keeping it alive.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

pub(crate) struct WeakCache<Key, Resource> {
    entries: HashMap<Key, Weak<Resource>>,
}

impl<Key, Resource> Default for WeakCache<Key, Resource> {
    fn default() -> Self {
        Self { entries: HashMap::new() }
    }
}

impl<Key: Hash + Eq, Resource> WeakCache<Key, Resource> {
    /// Returns the live resource for `key`, or else the result of `create`.
    pub(crate) fn get_or_create(
        &mut self,
        key: Key,
        create: impl FnOnce() -> Resource,
    ) -> Arc<Resource> {
        if self.entries.len() == self.entries.capacity() {
            self.remove_unused();
        }
        let entry = self.entries.entry(key).or_default();
        let resource = entry.upgrade().unwrap_or_else(|| Arc::new(create()));
        *entry = Arc::downgrade(&resource);
        resource
    }

    /// Drops the keys of the resources that have been dropped.
    pub(crate) fn remove_unused(&mut self) {
        self.entries.retain(|_, resource| resource.strong_count() > 0);
    }
}
