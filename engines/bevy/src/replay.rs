//! Records the last seconds of all effects, and plays them again, as for a kill-cam.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use embra::{Effects, Replay, ReplayBuffer};

use crate::fx::Embra;
use crate::owners::mask;

/// While this resource exists, the plugin records every effect and signal in it.
#[derive(Resource, Deref, DerefMut)]
pub struct EffectRecorder(ReplayBuffer);

impl EffectRecorder {
    /// Creates a recorder that keeps the last `seconds`.
    pub fn new(seconds: f32) -> Self {
        Self(ReplayBuffer::new(seconds))
    }
}

/// Plays a replay from an [`EffectRecorder`]. If the entity has `RenderLayers`, such as a kill-cam's
/// camera, the replay is on those layers. Removing the component stops the replay, and the plugin removes
/// the component when the replay has finished.
#[derive(Component, Deref, DerefMut)]
pub struct ReplayPlayer(pub Replay);

pub(crate) type ReplayQuery<'a> = (Entity, &'a mut ReplayPlayer, Option<Ref<'a, RenderLayers>>);

/// Issues the commands of each replay for an update of `seconds`.
pub(crate) fn advance_replays(
    effects: &mut Effects,
    replays: &mut Query<ReplayQuery>,
    commands: &mut Commands,
    seconds: f32,
) {
    for (entity, mut replay, layers) in replays {
        if let Some(layers) = layers.filter(|layers| layers.is_changed() || replay.is_changed()) {
            replay.set_mask(mask(&layers));
        }
        if replay.is_finished() {
            commands.entity(entity).try_remove::<ReplayPlayer>();
        }
        replay.bypass_change_detection().advance(effects, seconds);
    }
}

pub(crate) fn stop_replay(
    discard: On<Discard<ReplayPlayer>>,
    mut replays: Query<&mut ReplayPlayer>,
    mut embra: If<ResMut<Embra>>,
) {
    if let Ok(mut replay) = replays.get_mut(discard.entity) {
        replay.stop(&mut embra.effects);
    }
}

pub(crate) fn record_effects(embra: Res<Embra>, mut recorder: If<ResMut<EffectRecorder>>) {
    recorder.capture(&embra);
}
