//! A map that shares values for as long as they are in use.

use std::hash::Hash;
use std::rc::{Rc, Weak};

use foldhash::HashMap;

pub(super) struct WeakCache<K, V> {
    entries: HashMap<K, Weak<V>>,
}

impl<K, V> Default for WeakCache<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::default() }
    }
}

impl<K: Eq + Hash, V> WeakCache<K, V> {
    pub(super) fn find(&self, key: &K) -> Option<Rc<V>> {
        self.entries.get(key)?.upgrade()
    }

    pub(super) fn insert(&mut self, key: K, value: V) -> Rc<V> {
        self.entries.retain(|_, value| value.strong_count() > 0);
        let value = Rc::new(value);
        self.entries.insert(key, Rc::downgrade(&value));
        value
    }

    pub(super) fn get_or_insert_with(&mut self, key: K, create_value: impl FnOnce() -> V) -> Rc<V> {
        self.find(&key).unwrap_or_else(|| self.insert(key, create_value()))
    }
}
