//! The choice between regular and non-temporal stores.

/// The kind of store instruction that writes records. The choice affects only the speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreMode {
    /// Regular stores, which go through the cache.
    Cached,
    /// Non-temporal stores, which bypass the cache and do not read the memory that they overwrite.
    /// Use them for output that is larger than the cache.
    Streamed,
}
