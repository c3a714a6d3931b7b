//! The renderers whose pipelines and textures a background load waits for.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use embra_asset::Effect;
use embra_sim::gpu::LoadBudget;

/// Creates a renderer's pipelines and textures. See [`add_resource_loader`](crate::Effects::add_resource_loader).
pub trait ResourceLoader: Send + Sync {
    /// Starts or continues creating the resources of `effect` within `budget`. Returns true once all are ready,
    /// which must be at once with [`LoadBudget::UNLIMITED`].
    fn poll_effect(&self, effect: &Arc<Effect>, budget: &mut LoadBudget) -> bool;
}

#[derive(Default)]
pub(crate) struct ResourceLoaders {
    /// In a mutex, because a renderer only borrows the manager.
    loaders: Mutex<Vec<Weak<dyn ResourceLoader>>>,
}

impl ResourceLoaders {
    /// Adds `loader` unless it is present, and removes the loaders that have been dropped.
    pub(crate) fn insert(&self, loader: Weak<dyn ResourceLoader>) {
        let mut loaders = self.loaders.lock().unwrap_or_else(PoisonError::into_inner);
        loaders.retain(|other| other.strong_count() > 0);
        if !loaders.iter().any(|other| other.ptr_eq(&loader)) {
            loaders.push(loader);
        }
    }

    /// Polls every loader, and returns whether all have the resources of `effect`.
    pub(crate) fn poll_effect(&self, effect: &Arc<Effect>, budget: &mut LoadBudget) -> bool {
        let loaders = self.loaders.lock().unwrap_or_else(PoisonError::into_inner);
        let mut is_ready = true;
        for loader in loaders.iter().filter_map(Weak::upgrade) {
            is_ready &= loader.poll_effect(effect, budget);
        }
        is_ready
    }
}
