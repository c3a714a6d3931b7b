//! Caches of the values that are derived from files.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::{AssetPath, FileVersion};
use crate::Diagnostic;

#[derive(PartialEq, Eq, Hash)]
struct LoadCacheKey {
    path: AssetPath,
    value_type: TypeId,
    /// Distinguishes values of one type that are derived from the same file.
    variant: String,
}

/// The values derived during one load, in which many emitters may reference the same file.
#[derive(Default)]
pub(crate) struct LoadCache(RefCell<HashMap<LoadCacheKey, Box<dyn Any>>>);

impl LoadCache {
    /// Returns the cached value for `path` and `variant`, or caches the result of `build`.
    pub(crate) fn get_or_build<T: Any + Clone, E>(
        &self,
        path: &AssetPath,
        variant: &str,
        build: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let key = LoadCacheKey {
            path: path.clone(),
            value_type: TypeId::of::<T>(),
            variant: variant.into(),
        };
        if let Some(cached) = self.0.borrow().get(&key).and_then(|value| value.downcast_ref::<T>())
        {
            return Ok(cached.clone());
        }
        let value = build()?;
        self.0.borrow_mut().insert(key, Box::new(value.clone()));
        Ok(value)
    }
}

struct WeakCacheEntry<T> {
    /// The file's stamp when `value` was built.
    stamp: Option<FileVersion>,
    value: Weak<T>,
}

/// Shares values between loads for as long as an effect holds them.
pub(super) struct WeakCache<T>(Mutex<HashMap<AssetPath, WeakCacheEntry<T>>>);

impl<T> Default for WeakCache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> WeakCache<T> {
    /// Returns the live value for `path` with the same `stamp`, or caches the result of `build`.
    pub(super) fn get_or_build(
        &self,
        path: &AssetPath,
        stamp: Option<FileVersion>,
        build: impl FnOnce() -> Result<T, Diagnostic>,
    ) -> Result<Arc<T>, Diagnostic> {
        let lock_entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = lock_entries()
            .get(path)
            .filter(|entry| entry.stamp == stamp)
            .and_then(|entry| entry.value.upgrade());
        if let Some(cached) = cached {
            return Ok(cached);
        }
        let value = Arc::new(build()?);
        let mut entries = lock_entries();
        entries.retain(|_, entry| entry.value.strong_count() > 0);
        entries.insert(path.clone(), WeakCacheEntry { stamp, value: Arc::downgrade(&value) });
        Ok(value)
    }
}
