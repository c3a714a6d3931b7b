//! Numbers the materials of the loaded packs, for the renderers.

use std::sync::Arc;

use embra::{Batch, Material};
use embra_shader::WebMaterial;
use foldhash::HashMap;

/// Identifies a material and one of its shaders. An id is not reused.
pub(crate) type MaterialId = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MaterialKey {
    address: usize,
    is_stateless: bool,
}

impl MaterialKey {
    fn new(material: &Arc<Material>, is_stateless: bool) -> Self {
        Self { address: Arc::as_ptr(material).addr(), is_stateless }
    }
}

#[derive(Default)]
pub(crate) struct MaterialRegistry {
    /// Each holds a weak reference to its material, which keeps the address unique.
    materials: HashMap<MaterialId, WebMaterial>,
    ids: HashMap<MaterialKey, MaterialId>,
    /// Increases with each insertion and removal.
    revision: u32,
}

impl MaterialRegistry {
    pub(crate) fn insert(&mut self, entry: WebMaterial) {
        let Some(material) = entry.material.upgrade() else { return };
        self.revision += 1;
        self.ids.insert(MaterialKey::new(&material, entry.stateless.is_some()), self.revision);
        self.materials.insert(self.revision, entry);
    }

    /// Removes the materials that the manager has dropped.
    pub(crate) fn remove_unused(&mut self) {
        self.materials.retain(|_, entry| entry.material.strong_count() > 0);
        if self.ids.len() > self.materials.len() {
            self.ids.retain(|_, id| self.materials.contains_key(id));
            self.revision += 1;
        }
    }

    pub(crate) fn get_revision(&self) -> u32 {
        self.revision
    }

    pub(crate) fn list_ids(&self) -> Vec<MaterialId> {
        self.materials.keys().copied().collect()
    }

    pub(crate) fn find_id(&self, batch: &Batch) -> Option<MaterialId> {
        self.ids.get(&MaterialKey::new(batch.material, batch.stateless.is_some())).copied()
    }

    pub(crate) fn get(&self, id: MaterialId) -> Option<&WebMaterial> {
        self.materials.get(&id)
    }
}
