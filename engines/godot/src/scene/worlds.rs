//! The indices by which masks name a `World3D`.

use godot::prelude::*;

use crate::mask::WORLD_INDEX_COUNT;

struct WorldEntry {
    index: u32,
    id: InstanceId,
}

#[derive(Default)]
pub(crate) struct Worlds {
    entries: Vec<WorldEntry>,
    /// Indices are reused as late as possible, since an instance can outlive its world.
    next_index: u32,
}

impl Worlds {
    pub(crate) fn get_or_assign_index(&mut self, world: &Gd<Object>) -> u32 {
        let id = world.instance_id();
        if let Some(entry) = self.entries.iter().find(|entry| entry.id == id) {
            return entry.index;
        }
        self.entries.retain(|entry| entry.id.lookup_validity());
        let mut indices =
            (0..WORLD_INDEX_COUNT).map(|offset| (self.next_index + offset) % WORLD_INDEX_COUNT);
        let free_index =
            indices.find(|&index| self.entries.iter().all(|entry| entry.index != index));
        let index = free_index.unwrap_or(self.next_index);
        self.next_index = (index + 1) % WORLD_INDEX_COUNT;
        self.entries.push(WorldEntry { index, id });
        index
    }

    pub(crate) fn find_world(&self, index: u32) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(self.entries.iter().find(|entry| entry.index == index)?.id).ok()
    }
}
