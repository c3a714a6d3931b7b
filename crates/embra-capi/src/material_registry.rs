//! Assigns ids to materials.

use std::sync::{Arc, Weak};

use embra::Material;
use foldhash::HashMap;

use crate::boundary::Result;
use crate::types::MaterialId;

#[derive(Default)]
pub(crate) struct MaterialRegistry {
    /// An address cannot be reused while `materials_by_id` has a weak reference to it.
    ids_by_address: HashMap<usize, u64>,
    materials_by_id: HashMap<u64, Weak<Material>>,
    last_id: u64,
}

impl MaterialRegistry {
    pub(crate) fn get_or_assign_id(&mut self, material: &Arc<Material>) -> MaterialId {
        let address = Arc::as_ptr(material).addr();
        if let Some(&bits) = self.ids_by_address.get(&address) {
            return MaterialId { bits };
        }
        if self.materials_by_id.len().is_power_of_two() {
            self.remove_unused();
        }
        self.last_id += 1;
        self.ids_by_address.insert(address, self.last_id);
        self.materials_by_id.insert(self.last_id, Arc::downgrade(material));
        MaterialId { bits: self.last_id }
    }

    /// Removes the ids of materials that have been dropped.
    pub(crate) fn remove_unused(&mut self) {
        self.materials_by_id.retain(|_, material| material.strong_count() > 0);
        self.ids_by_address.retain(|_, id| self.materials_by_id.contains_key(id));
    }

    /// Iterates over the registered ids, in arbitrary order.
    pub(crate) fn iter_ids(&self) -> impl Iterator<Item = MaterialId> {
        self.materials_by_id.keys().map(|&bits| MaterialId { bits })
    }

    pub(crate) fn get_material(&self, id: MaterialId) -> Result<Arc<Material>> {
        let material = self.materials_by_id.get(&id.bits).and_then(Weak::upgrade);
        material.ok_or(embra::Error::Stale(embra::StaleHandle::Material))
    }
}
