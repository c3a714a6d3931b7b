//! Keeps the imports that Bevy watches free of cycles. Cue files may import each other, but Bevy's hot
//! reload overflows its stack on a cycle of loader dependencies, which it does not remove on a reload.

use std::sync::{Mutex, PoisonError};

use bevy::asset::AssetPath;
use bevy::platform::collections::{HashMap, HashSet};

/// For each cue file, the imports that any of its versions has had as loader dependencies.
#[derive(Default)]
pub(crate) struct ImportGraph(Mutex<HashMap<AssetPath<'static>, HashSet<AssetPath<'static>>>>);

impl ImportGraph {
    /// Records that `importer` depends on `import`. Returns false instead if that would form a cycle.
    pub(crate) fn try_add(
        &self,
        importer: &AssetPath<'static>,
        import: &AssetPath<'static>,
    ) -> bool {
        let mut edges = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut visited = HashSet::new();
        let mut pending = vec![import];
        while let Some(path) = pending.pop() {
            if path == importer {
                return false;
            }
            if visited.insert(path) {
                pending.extend(edges.get(path).into_iter().flatten());
            }
        }
        drop(visited);
        edges.entry(importer.clone()).or_default().insert(import.clone());
        true
    }
}
