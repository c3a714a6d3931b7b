//! Copies the state of one entity, and the poses of its sockets, to its owner.

use bevy::prelude::*;
use embra::asset::Diagnostic;
use embra::{Effects, Owner, Pose};

use super::{DespawnedEntities, Scene, mask, to_pose};

/// The number of frames that a scene can take to spawn, after which a socket counts as missing.
const SOCKET_TIMEOUT_FRAMES: u32 = 300;

/// Pauses or scales the time of the effects that are attached to this entity or to a descendant, as for a
/// hit-stop. [Unscaled](embra::Rules::unscaled) instances continue.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct EffectTime {
    /// The time scale, which multiplies those of the ancestors.
    pub scale: f32,
    /// Whether time is stopped, at any `scale`.
    pub is_paused: bool,
}

impl Default for EffectTime {
    fn default() -> Self {
        Self::scaled(1.0)
    }
}

impl EffectTime {
    /// Stops time.
    pub const PAUSED: Self = Self { scale: 1.0, is_paused: true };

    /// Multiplies time by `scale`.
    pub const fn scaled(scale: f32) -> Self {
        Self { scale, is_paused: false }
    }

    pub(super) fn combine(self, other: &Self) -> Self {
        Self { scale: self.scale * other.scale, is_paused: self.is_paused || other.is_paused }
    }
}

/// Logs that a play is waiting for the descendant `socket` of `root`.
fn warn_of_missing_socket(scene: &Scene, root: Entity, socket: &str) {
    let names: Vec<_> = scene.iter_socket_names(root).collect();
    let diagnostic = Diagnostic::unknown("socket", socket, names);
    warn!("an effect on {root} is waiting for a descendant: {diagnostic}");
}

struct Socket {
    name: String,
    entity: Option<Entity>,
    missing_frame_count: u32,
    /// Whether the owner has a pose for the socket.
    has_pose: bool,
}

/// Connects an entity to its owner in the manager.
pub(super) struct OwnerBinding {
    pub(super) owner: Owner,
    /// Whether anything but casts may use the owner. Unlike a cue, a play waits for a missing socket.
    pub(super) has_plays: bool,
    sockets: Vec<Socket>,
    is_teleporting: bool,
    /// Whether the owner's pose and time must be written even if the entity has not changed.
    is_stale: bool,
    /// The time control that was last written to the owner.
    time: EffectTime,
}

impl OwnerBinding {
    pub(super) fn new(owner: Owner) -> Self {
        Self {
            owner,
            has_plays: false,
            sockets: Vec::new(),
            is_teleporting: true,
            is_stale: false,
            time: default(),
        }
    }

    pub(super) fn mark_teleport(&mut self) {
        self.is_teleporting = true;
    }

    /// Discards the cached state of the owner.
    pub(super) fn reset(&mut self) {
        self.sockets.clear();
        self.is_stale = true;
    }

    /// Copies the state of `entity` and its sockets to the owner. Returns whether `entity` exists.
    pub(super) fn sync_with_entity(
        &mut self,
        effects: &mut Effects,
        scene: &Scene,
        entity: Entity,
    ) -> bool {
        let Ok((transform, visibility, layers, is_disabled)) = scene.states.get(entity) else {
            return false;
        };
        let owner = self.owner;
        let is_stale = std::mem::take(&mut self.is_stale);
        if std::mem::take(&mut self.is_teleporting) {
            effects.teleport_owner(owner, to_pose(&transform));
        } else if is_stale || transform.is_changed() {
            effects.move_owner(owner, to_pose(&transform));
        }
        let is_visible = !is_disabled && visibility.is_none_or(|visibility| visibility.get());
        effects.set_owner_visible(owner, is_visible);
        effects.set_owner_mask(owner, layers.map_or(1, mask));
        let time = scene.get_inherited_time(entity);
        if std::mem::replace(&mut self.time, time) != time || is_stale {
            effects.set_owner_time_scale(owner, time.scale);
            if time.is_paused {
                effects.pause_owner(owner);
            } else {
                effects.resume_owner(owner);
            }
        }
        self.sync_sockets(effects, scene, entity, &transform);
        true
    }

    /// Adds the sockets that plays have named since the last call.
    fn add_new_sockets(&mut self, effects: &Effects) {
        let new_names = effects.sockets(self.owner).skip(self.sockets.len());
        self.sockets.extend(new_names.map(|name| Socket {
            name: name.into(),
            entity: None,
            missing_frame_count: 0,
            has_pose: false,
        }));
    }

    fn sync_sockets(
        &mut self,
        effects: &mut Effects,
        scene: &Scene,
        root: Entity,
        root_transform: &GlobalTransform,
    ) {
        self.add_new_sockets(effects);
        for socket in &mut self.sockets {
            let cached_entity = socket.entity.filter(|&entity| scene.states.contains(entity));
            socket.entity = cached_entity.or_else(|| scene.find_socket_entity(root, &socket.name));
            let Some((joint, ..)) = socket.entity.and_then(|entity| scene.states.get(entity).ok())
            else {
                socket.missing_frame_count = socket.missing_frame_count.saturating_add(1);
                let has_timed_out = socket.missing_frame_count == SOCKET_TIMEOUT_FRAMES;
                if !socket.has_pose && (has_timed_out || scene.has_spawned_content(root)) {
                    effects.mark_socket_missing(self.owner, &socket.name);
                }
                if has_timed_out && self.has_plays {
                    warn_of_missing_socket(scene, root, &socket.name);
                }
                continue;
            };
            if cached_entity.is_none() || joint.is_changed() {
                let pose = to_pose(root_transform).inverse_transform_pose(&to_pose(&joint));
                effects.set_socket(self.owner, &socket.name, pose);
                socket.has_pose = true;
                socket.missing_frame_count = 0;
            }
        }
    }

    /// Gives the owner the last pose of the despawned `root`, and a socket for each of its named
    /// descendants, since a cue can name any of those after the owner's removal.
    pub(super) fn apply_last_poses(
        &mut self,
        effects: &mut Effects,
        despawned: &DespawnedEntities,
        root: Entity,
    ) {
        let Some(record) = despawned.get(root) else { return };
        let root_pose = to_pose(&record.transform);
        if self.is_teleporting {
            effects.teleport_owner(self.owner, root_pose);
            effects.set_owner_mask(self.owner, record.mask);
        } else {
            effects.move_owner(self.owner, root_pose);
        }
        self.add_new_sockets(effects);
        for socket in self.sockets.iter().filter(|socket| !socket.has_pose) {
            effects.set_socket(self.owner, &socket.name, Pose::IDENTITY);
        }
        // Of the descendants that share a name, the one nearest to `root` is written last.
        for descendant in despawned.list_descendants(root).into_iter().rev() {
            if let Some(name) = descendant.name.as_ref().filter(|name| !name.is_empty()) {
                let pose = root_pose.inverse_transform_pose(&to_pose(&descendant.transform));
                effects.set_socket(self.owner, name, pose);
            }
        }
    }
}
