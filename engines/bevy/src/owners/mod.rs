//! Entities as owners, and their named descendants as sockets.

mod binding;
mod despawned;
mod scene;

use std::collections::VecDeque;
use std::time::Duration;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use embra::{Effects, Owner, Pose};

pub use self::binding::EffectTime;
use self::binding::OwnerBinding;
pub(crate) use self::despawned::{DespawnedEntities, record_despawn, remove_expired_records};
pub(crate) use self::scene::Scene;

/// How long events can still name the entity of a removed owner. This exceeds a projectile's flight.
const REMOVED_OWNER_RETENTION: Duration = Duration::from_secs(20);

/// Returns the [mask](embra::Rules::mask) of `layers`. A mask holds layers 0 to 31.
pub fn mask(layers: &RenderLayers) -> u32 {
    layers.bits().first().map_or(0, |&bits| bits as u32)
}

fn to_pose(transform: &GlobalTransform) -> Pose {
    let (scale, rotation, position) = transform.to_scale_rotation_translation();
    // A scale of zero, as in the first frame of a pop-in, makes the rotation undefined.
    Pose { position, rotation: if rotation.is_finite() { rotation } else { Quat::IDENTITY }, scale }
}

/// A reference to an owner. An entity and an owner each convert to this type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OwnerSource {
    /// An entity, which stands for [`Fx::owner`](crate::Fx::owner) of that entity.
    Entity(Entity),
    /// An owner of the manager.
    Owner(Owner),
}

impl From<Entity> for OwnerSource {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<&Entity> for OwnerSource {
    fn from(&entity: &Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Owner> for OwnerSource {
    fn from(owner: Owner) -> Self {
        Self::Owner(owner)
    }
}

impl From<&Owner> for OwnerSource {
    fn from(&owner: &Owner) -> Self {
        Self::Owner(owner)
    }
}

struct RemovedOwner {
    owner: Owner,
    removal_time: Duration,
}

#[derive(Default)]
pub(crate) struct Owners {
    /// The owners that [`Fx::owner`](crate::Fx::owner) has created.
    requested: EntityHashMap<OwnerBinding>,
    /// Each `EffectPlayer` has a separate owner, which is removed with the component.
    players: EntityHashMap<OwnerBinding>,
    /// The entity of each player's instance.
    pub(crate) player_entities: HashMap<embra::Handle, Entity>,
    /// The entity of each bound owner, and of each owner in `removed`.
    entities: HashMap<Owner, Entity>,
    /// Sorted by removal time.
    removed: VecDeque<RemovedOwner>,
    /// The elapsed virtual time at the last synchronization.
    time: Duration,
}

impl Owners {
    fn create_owner(&mut self, effects: &mut Effects, entity: Entity) -> Owner {
        let owner = effects.add_open_owner();
        // After a restore, the manager can return a handle that it has returned before.
        if self.entities.insert(owner, entity).is_some() {
            self.removed.retain(|removed| removed.owner != owner);
        }
        owner
    }

    /// Returns the owner of `entity`. A new owner starts at the transform that `get_transform` returns.
    pub(crate) fn get_or_create_owner(
        &mut self,
        effects: &mut Effects,
        entity: Entity,
        get_transform: impl FnOnce() -> Option<GlobalTransform>,
    ) -> Owner {
        match self.requested.get(&entity).map(|binding| binding.owner) {
            Some(owner) if effects.has_owner(owner) => return owner,
            // `release_all` removes every owner.
            Some(owner) => self.removed.push_back(RemovedOwner { owner, removal_time: self.time }),
            None => {}
        }
        let owner = self.create_owner(effects, entity);
        if let Some(transform) = get_transform() {
            effects.move_owner(owner, to_pose(&transform));
        }
        self.requested.insert(entity, OwnerBinding::new(owner));
        owner
    }

    /// Creates the owner of the `EffectPlayer` of `entity`, in place of any earlier one.
    pub(crate) fn create_player_owner(&mut self, effects: &mut Effects, entity: Entity) -> Owner {
        self.remove_player_owner(effects, entity);
        let owner = self.create_owner(effects, entity);
        let mut binding = OwnerBinding::new(owner);
        binding.has_plays = true;
        self.players.insert(entity, binding);
        owner
    }

    pub(crate) fn has_player_owner(&self, entity: Entity) -> bool {
        self.players.contains_key(&entity)
    }

    pub(crate) fn remove_player_owner(&mut self, effects: &mut Effects, entity: Entity) {
        if let Some(OwnerBinding { owner, .. }) = self.players.remove(&entity) {
            effects.remove_owner(owner);
            self.removed.push_back(RemovedOwner { owner, removal_time: self.time });
        }
    }

    pub(crate) fn get_entity(&self, owner: Owner) -> Option<Entity> {
        self.entities.get(&owner).copied()
    }

    /// Records that the game has the owner of `entity`, and so can attach plays to it.
    pub(crate) fn mark_used_by_plays(&mut self, entity: Entity) {
        if let Some(binding) = self.requested.get_mut(&entity) {
            binding.has_plays = true;
        }
    }

    pub(crate) fn mark_teleport(&mut self, entity: Entity) {
        for binding in [&mut self.requested, &mut self.players]
            .into_iter()
            .filter_map(|bindings| bindings.get_mut(&entity))
        {
            binding.mark_teleport();
        }
    }

    /// Makes the next synchronization overwrite the owners that a snapshot has restored, and removes the
    /// restored owners that have been removed since that snapshot.
    pub(crate) fn reset_after_restore(&mut self, effects: &mut Effects) {
        for bindings in [&mut self.requested, &mut self.players] {
            bindings.retain(|_, binding| {
                binding.reset();
                let is_restored = effects.has_owner(binding.owner);
                if !is_restored {
                    self.entities.remove(&binding.owner);
                }
                is_restored
            });
        }
        for removed in &self.removed {
            effects.remove_owner(removed.owner);
        }
    }

    /// Copies the state of each entity to its owner, and removes the owners of despawned entities.
    pub(crate) fn sync_with_scene(&mut self, effects: &mut Effects, scene: &Scene) {
        let Self { requested, players, entities, removed, .. } = self;
        let time = scene.time.elapsed();
        self.time = time;
        let mut remove_owner = |effects: &mut Effects, owner| {
            effects.remove_owner(owner);
            removed.push_back(RemovedOwner { owner, removal_time: time });
        };
        requested.retain(|&entity, binding| {
            let is_alive = binding.sync_with_entity(effects, scene, entity);
            if !is_alive {
                binding.apply_last_poses(effects, &scene.despawned, entity);
                remove_owner(effects, binding.owner);
            }
            is_alive
        });
        players.retain(|&entity, binding| {
            let is_alive = binding.sync_with_entity(effects, scene, entity);
            if !is_alive {
                remove_owner(effects, binding.owner);
            }
            is_alive
        });
        let is_expired = |removed: &mut RemovedOwner| {
            time.saturating_sub(removed.removal_time) > REMOVED_OWNER_RETENTION
        };
        while let Some(expired) = removed.pop_front_if(is_expired) {
            entities.remove(&expired.owner);
        }
    }
}
