//! Forwards the manager's events, with the entities that they concern.

use bevy::prelude::*;
use embra::{Error, Event, Owner, ProjectileEvent};

use crate::fx::Embra;
use crate::owners::Owners;
use crate::player::EffectPlayer;

/// An event of the manager: a signal, a projectile's launch or arrival, an ended instance, a particle
/// event, a load or an error. Each entity may have been despawned.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct EffectMessage {
    /// The entity that a signal is attached to, or whose [`EffectPlayer`] started the instance.
    pub entity: Option<Entity>,
    /// The caster of a signal or a projectile.
    pub caster: Option<Entity>,
    /// The target of a signal or a projectile.
    pub target: Option<Entity>,
    /// Whether the game has received the event before, in time that a rollback has undone.
    pub is_repeat: bool,
    /// The event.
    pub event: Event,
}

impl From<Event> for EffectMessage {
    fn from(event: Event) -> Self {
        Self { entity: None, caster: None, target: None, is_repeat: false, event }
    }
}

/// Triggered on an entity for each event of its [`EffectPlayer`]'s instance, and for each signal that is
/// attached to the entity.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct EffectEvent {
    /// The entity.
    pub entity: Entity,
    /// Whether the game has received the event before, in time that a rollback has undone.
    pub is_repeat: bool,
    /// The event.
    pub event: Event,
}

/// Returns the handle of `event`, if an [`EffectPlayer`]'s instance can raise such an event.
fn get_player_handle(event: &Event) -> Option<embra::Handle> {
    match *event {
        Event::Ended { handle, .. }
        | Event::Idle { handle, .. }
        | Event::StartedLate { handle, .. }
        | Event::Particle { handle, .. } => Some(handle),
        _ => None,
    }
}

/// Returns the message for `event`, with the entities of its owners.
fn create_message(owners: &Owners, event: &Event, is_repeat: bool) -> EffectMessage {
    let get_entity = |owner: Option<Owner>| owners.get_entity(owner?);
    let mut message = EffectMessage { is_repeat, ..event.clone().into() };
    match event {
        Event::SignalStarted(signal) | Event::SignalStopped(signal) => {
            message.entity = get_entity(signal.owner);
            message.caster = get_entity(signal.caster);
            message.target = get_entity(signal.target);
        }
        &Event::Launched(ProjectileEvent { caster, target, .. })
        | &Event::Arrived(ProjectileEvent { caster, target, .. }) => {
            message.caster = get_entity(caster);
            message.target = get_entity(target);
        }
        _ => {
            let handle = get_player_handle(event);
            message.entity = handle.and_then(|handle| owners.player_entities.get(&handle).copied());
        }
    }
    message
}

pub(crate) fn send_events(
    mut embra: ResMut<Embra>,
    entities: Query<Option<&EffectPlayer>>,
    mut messages: MessageWriter<EffectMessage>,
    mut commands: Commands,
) {
    let Embra { effects, owners, .. } = &mut *embra;
    for (index, event) in effects.events().iter().enumerate() {
        // `sync_packs` has sent this error, which the manager repeats for each effect that it fails.
        if matches!(event, Event::Error(Error::Pack { .. })) {
            continue;
        }
        let is_repeat = effects.is_repeated_event(index);
        let message = create_message(owners, event, is_repeat);
        let handle = get_player_handle(event);
        let ended_handle = handle.filter(|_| matches!(event, Event::Ended { .. }));
        if let Some(entity) = message.entity {
            if let Some(handle) = ended_handle {
                owners.player_entities.remove(&handle);
            }
            // The entity's player may have been replaced since it started the instance.
            if let Ok(player) = entities.get(entity)
                && (handle.is_none() || player.and_then(EffectPlayer::handle) == handle)
            {
                commands.trigger(EffectEvent { entity, is_repeat, event: event.clone() });
                if ended_handle.is_some() && player.is_some_and(|player| player.despawns_entity) {
                    commands.entity(entity).try_despawn();
                }
            }
        }
        messages.write(message);
    }
}
