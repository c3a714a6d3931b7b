//! Objects that the host creates and destroys by id.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use crate::boundary::{Result, create_argument_error};

pub(crate) struct ObjectTable<T>(SlotMap<DefaultKey, T>);

impl<T> Default for ObjectTable<T> {
    fn default() -> Self {
        Self(SlotMap::new())
    }
}

/// In each method, `name` is the name of the argument that has the id `bits`.
impl<T> ObjectTable<T> {
    /// Stores `object`, and returns the bits of its id.
    pub(crate) fn insert(&mut self, object: T) -> u64 {
        self.0.insert(object).data().as_ffi()
    }

    pub(crate) fn get_mut(&mut self, name: &str, bits: u64) -> Result<&mut T> {
        self.0.get_mut(KeyData::from_ffi(bits).into()).ok_or_else(|| create_id_error(name))
    }

    pub(crate) fn remove(&mut self, name: &str, bits: u64) -> Result<T> {
        self.0.remove(KeyData::from_ffi(bits).into()).ok_or_else(|| create_id_error(name))
    }
}

/// Objects that belong to no manager. Each has its own lock, so that they can be used in parallel.
pub(crate) struct SharedTable<T> {
    /// The name of the argument that has an object's id.
    name: &'static str,
    table: LazyLock<Mutex<ObjectTable<Arc<Mutex<T>>>>>,
}

impl<T> SharedTable<T> {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self { name, table: LazyLock::new(Mutex::default) }
    }

    fn lock_table(&self) -> MutexGuard<'_, ObjectTable<Arc<Mutex<T>>>> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stores `object`, and returns the bits of its id.
    pub(crate) fn insert(&self, object: T) -> u64 {
        self.lock_table().insert(Arc::new(Mutex::new(object)))
    }

    pub(crate) fn remove(&self, bits: u64) -> Result {
        self.lock_table().remove(self.name, bits).map(drop)
    }

    /// Locks the object with the id `bits`, and passes it to `call`.
    pub(crate) fn with_lock<R>(
        &self,
        bits: u64,
        call: impl FnOnce(&mut T) -> Result<R>,
    ) -> Result<R> {
        let object = self.lock_table().get_mut(self.name, bits)?.clone();
        call(&mut object.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[cold]
fn create_id_error(name: &str) -> embra::Error {
    create_argument_error(format!("`{name}` was destroyed, or was never created"))
}
