//! Retains the last transforms of despawned entities, so that a killing blow still has a position.

use std::time::Duration;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::{Allow, QueryData};
use bevy::prelude::*;

use super::mask;

/// A record is retained for at least this long in virtual time, and for less than twice as long.
const RETENTION: Duration = Duration::from_secs(1);

pub(crate) struct DespawnRecord {
    pub(crate) transform: GlobalTransform,
    pub(super) mask: u32,
    pub(super) name: Option<Name>,
    children: Vec<Entity>,
    /// Whether a sweep has passed since the despawn.
    is_expiring: bool,
}

#[derive(Resource, Default)]
pub(crate) struct DespawnedEntities {
    records: EntityHashMap<DespawnRecord>,
    last_sweep_time: Duration,
}

impl DespawnedEntities {
    pub(crate) fn get(&self, entity: Entity) -> Option<&DespawnRecord> {
        self.records.get(&entity)
    }

    /// Returns the records of the descendants that were despawned with `root`, breadth first.
    pub(super) fn list_descendants(&self, root: Entity) -> Vec<&DespawnRecord> {
        let mut descendants = Vec::new();
        let mut parent = self.get(root);
        let mut next_index = 0;
        while let Some(record) = parent {
            descendants.extend(record.children.iter().filter_map(|&child| self.get(child)));
            parent = descendants.get(next_index).copied();
            next_index += 1;
        }
        descendants
    }
}

#[derive(QueryData)]
pub(crate) struct DespawnQuery {
    global_transform: &'static GlobalTransform,
    transform: Option<&'static Transform>,
    child_of: Option<&'static ChildOf>,
    layers: Option<&'static RenderLayers>,
    name: Option<&'static Name>,
}

/// Records an entity that is being despawned. Bevy despawns a parent before its children.
pub(crate) fn record_despawn(
    despawn: On<Despawn<GlobalTransform>>,
    entities: Query<DespawnQuery, Allow<Disabled>>,
    mut despawned: If<ResMut<DespawnedEntities>>,
) {
    let Ok(item) = entities.get(despawn.entity) else { return };
    let parent_transform = match item.child_of {
        Some(child_of) => despawned.records.get_mut(&child_of.parent()).map(|parent| {
            parent.children.push(despawn.entity);
            parent.transform
        }),
        None => Some(GlobalTransform::IDENTITY),
    };
    // `GlobalTransform` lacks the movement of this frame, such as a projectile's last step.
    let transform = (parent_transform.zip(item.transform))
        .map_or(*item.global_transform, |(parent, &local)| parent * local);
    let record = DespawnRecord {
        transform,
        mask: item.layers.map_or(1, mask),
        name: item.name.cloned(),
        children: Vec::new(),
        is_expiring: false,
    };
    despawned.records.insert(despawn.entity, record);
}

pub(crate) fn remove_expired_records(
    mut despawned: ResMut<DespawnedEntities>,
    time: Res<Time<Virtual>>,
) {
    if time.elapsed().abs_diff(despawned.last_sweep_time) >= RETENTION {
        despawned.last_sweep_time = time.elapsed();
        despawned.records.retain(|_, record| !std::mem::replace(&mut record.is_expiring, true));
        let record_count = despawned.records.len();
        despawned.records.shrink_to(4 * record_count);
    }
}
