//! The component that plays an effect on its entity.

use bevy::prelude::*;
use embra::{OwnerPolicy, ParamValue, Rules};

use crate::fx::{EffectSource, Embra};

/// Plays an effect on its entity, with that entity's transform, visibility and render layers.
/// Removing the component or despawning the entity ends the instance according to its
/// [`OwnerPolicy`]. Inserting a new `EffectPlayer` starts a new instance.
#[derive(Component, Clone, Debug)]
#[require(Transform, Visibility)]
pub struct EffectPlayer {
    source: EffectSource<'static>,
    socket: String,
    rules: Rules,
    params: Vec<(String, ParamValue)>,
    pub(crate) despawns_entity: bool,
    handle: Option<embra::Handle>,
}

impl EffectPlayer {
    /// Creates a player for `effect`: an asset, a path or a built-in name.
    pub fn new(effect: impl Into<EffectSource<'static>>) -> Self {
        Self {
            source: effect.into(),
            socket: default(),
            rules: default(),
            params: default(),
            despawns_entity: false,
            handle: None,
        }
    }

    /// Attaches the effect to the descendant whose [`Name`] is `socket`, such as a joint.
    pub fn on(mut self, socket: impl Into<String>) -> Self {
        self.socket = socket.into();
        self
    }

    /// Sets the initial value of the parameter `param`.
    pub fn with(mut self, param: &str, value: impl Into<ParamValue>) -> Self {
        self.set(param, value);
        self
    }

    /// Modifies the playback settings with `change`.
    pub fn rules(mut self, change: impl FnOnce(&mut Rules)) -> Self {
        change(&mut self.rules);
        self
    }

    /// Sets what the instance does when this component is removed.
    pub fn when_removed(self, policy: OwnerPolicy) -> Self {
        self.rules(|rules| rules.when_owner_ends = policy)
    }

    /// Makes the entity despawn when the instance has ended.
    pub fn despawning(mut self) -> Self {
        self.despawns_entity = true;
        self
    }

    /// Sets the parameter `param` to `value`.
    pub fn set(&mut self, param: &str, value: impl Into<ParamValue>) {
        match self.params.iter_mut().find(|(name, _)| name == param) {
            Some((_, stored_value)) => *stored_value = value.into(),
            None => self.params.push((param.into(), value.into())),
        }
    }

    /// Returns the instance's handle, for the commands of [`Fx`](crate::Fx). The handle is
    /// available from the frame after the component was inserted.
    pub fn handle(&self) -> Option<embra::Handle> {
        self.handle
    }
}

pub(crate) fn sync_players(
    mut embra: ResMut<Embra>,
    mut changed: Query<(Entity, &mut EffectPlayer), Changed<EffectPlayer>>,
    mut removed: RemovedComponents<EffectPlayer>,
) {
    let embra = &mut *embra;
    removed.read().for_each(|entity| embra.owners.remove_player_owner(&mut embra.effects, entity));
    for (entity, mut player) in &mut changed {
        // A clone of another entity's player still has the original's handle.
        let existing_handle =
            player.handle.filter(|_| !player.is_added() && embra.owners.has_player_owner(entity));
        let handle = existing_handle.unwrap_or_else(|| {
            let owner = embra.owners.create_player_owner(&mut embra.effects, entity);
            let play = embra.play_source(&player.source).on(owner, &player.socket);
            let handle = play.rules(|rules| *rules = player.rules).start();
            embra.owners.player_entities.insert(handle, entity);
            handle
        });
        player.bypass_change_detection().handle = Some(handle);
        for (name, value) in &player.params {
            embra.set(handle, name.as_str(), *value);
        }
    }
}
