//! Caches GPU resources for as long as the asset that they were created from is alive.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use foldhash::HashMap;

struct Entry<Asset, Resource> {
    /// Also prevents the asset's address from being reused.
    asset: Weak<Asset>,
    resource: Resource,
}

/// A map from an asset's address and a `Variant` of it to a `Resource`.
pub(crate) struct AssetCache<Asset, Resource, Variant = ()> {
    entries: HashMap<(usize, Variant), Entry<Asset, Resource>>,
}

impl<Asset, Resource, Variant> Default for AssetCache<Asset, Resource, Variant> {
    fn default() -> Self {
        Self { entries: HashMap::default() }
    }
}

impl<Asset, Resource, Variant: Hash + Eq> AssetCache<Asset, Resource, Variant> {
    pub(crate) fn get_or_create(
        &mut self,
        asset: &Arc<Asset>,
        variant: Variant,
        create: impl FnOnce() -> Resource,
    ) -> &mut Resource {
        let entry = self.entries.entry((Arc::as_ptr(asset).addr(), variant));
        &mut entry
            .or_insert_with(|| Entry { asset: Arc::downgrade(asset), resource: create() })
            .resource
    }

    /// Removes the resources of assets that have been dropped.
    pub(crate) fn remove_unused(&mut self) {
        self.entries.retain(|_, entry| entry.asset.strong_count() > 0);
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Resource> {
        self.entries.values_mut().map(|entry| &mut entry.resource)
    }
}
