//! A resource's claim on a file. Godot loads and frees resources on any thread, so claims are queued for the main thread.

use std::sync::{Mutex, PoisonError};

const PROJECT_PREFIX: &str = "res://";

pub(super) enum LeaseChange {
    Acquired(String),
    Released(String),
}

static CHANGES: Mutex<Vec<LeaseChange>> = Mutex::new(Vec::new());

fn push_change(change: LeaseChange) {
    CHANGES.lock().unwrap_or_else(PoisonError::into_inner).push(change);
}

pub(super) fn take_changes() -> Vec<LeaseChange> {
    std::mem::take(&mut CHANGES.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Returns the manager's name of a `res://` path or a built-in effect.
pub(crate) fn to_asset_path(source: &str) -> &str {
    source.strip_prefix(PROJECT_PREFIX).unwrap_or(source)
}

/// The inverse of [`to_asset_path`].
pub(super) fn to_source_path(path: &str) -> String {
    if path.starts_with(embra::asset::BUILT_IN) {
        path.into()
    } else {
        format!("{PROJECT_PREFIX}{path}")
    }
}

/// Keeps a file loaded while it exists.
pub(crate) struct AssetLease {
    path: String,
}

impl AssetLease {
    /// Requests `source`, which is a `res://` path or a built-in effect.
    pub(crate) fn new(source: &str) -> Self {
        let path = to_asset_path(source).to_owned();
        push_change(LeaseChange::Acquired(path.clone()));
        Self { path }
    }

    /// Returns the manager's name of the file.
    pub(crate) fn get_path(&self) -> &str {
        &self.path
    }
}

impl Drop for AssetLease {
    fn drop(&mut self) {
        push_change(LeaseChange::Released(std::mem::take(&mut self.path)));
    }
}
