//! The systems that pass loaded assets to the manager. A pack takes precedence over source files, so
//! requests for source files wait while any pack is pending.

use bevy::asset::AssetLoadFailedEvent;
use bevy::prelude::*;
use embra::Event;

use crate::assets::{CueAsset, EffectAsset, PackAsset, get_changed_id};
use crate::events::EffectMessage;
use crate::fx::Embra;
use crate::packs::convert_load_error;
use crate::registry::format_name;
use crate::resource_gate::ResourceRequests;

pub(crate) fn sync_packs(
    mut embra: ResMut<Embra>,
    assets: Res<Assets<PackAsset>>,
    server: Res<AssetServer>,
    mut events: MessageReader<AssetEvent<PackAsset>>,
    mut failures: MessageReader<AssetLoadFailedEvent<PackAsset>>,
    mut messages: MessageWriter<EffectMessage>,
) {
    let Embra { effects, packs, .. } = &mut *embra;
    let mut report_error = |error| {
        messages.write(Event::Error(error).into());
    };
    failures.read().filter_map(|failure| packs.apply_failure(failure)).for_each(&mut report_error);
    let changed_ids: Vec<_> = events.read().filter_map(get_changed_id).collect();
    packs.apply_loads(effects, &assets, &changed_ids, &mut report_error);
    packs.fail_rejected_paths(&server, report_error);
}

pub(crate) fn complete_deferred_cues(
    mut embra: ResMut<Embra>,
    assets: Res<Assets<CueAsset>>,
    server: Res<AssetServer>,
) {
    let Embra { effects, packs, cues, .. } = &mut *embra;
    if !packs.is_any_pending() {
        cues.complete_deferred(effects, packs, &server, &assets);
    }
}

/// Adds the cues of a source file, unless a pack overrides that file.
#[cfg(feature = "compiler")]
fn add_source_cues(
    embra: &mut Embra,
    asset: &CueAsset,
    messages: &mut MessageWriter<EffectMessage>,
) {
    let Embra { effects, packs, registry, .. } = embra;
    let Some(file) = &asset.parsed_file else { return };
    if packs.find_cue_file(&file.get_compiled().path).is_some() {
        return;
    }
    let paths = crate::source_loaders::iter_effect_paths(file);
    let result = paths.zip(&asset.effects).try_for_each(|(path, handle)| {
        registry.declare(effects, handle.id(), path.as_str()).map(drop)
    });
    if let Err(error) = result.and_then(|()| effects.add_cues(file)) {
        error!("{error}");
        messages.write(Event::Error(error).into());
    }
}

/// Adds each requested source file that has loaded. This also runs in `PreUpdate`, so that a system which
/// sees the asset as loaded can cast its skills.
#[cfg(feature = "compiler")]
pub(crate) fn add_requested_cues(
    mut embra: ResMut<Embra>,
    assets: Res<Assets<CueAsset>>,
    mut messages: MessageWriter<EffectMessage>,
) {
    let mut pending_ids = std::mem::take(&mut embra.cues.pending_source_ids);
    pending_ids.retain(|&id| {
        assets.get(id).map(|asset| add_source_cues(&mut embra, asset, &mut messages)).is_none()
    });
    embra.cues.pending_source_ids = pending_ids;
}

/// Adds the cues of each modified source file, and of each that the game has loaded without a request.
#[cfg(feature = "compiler")]
pub(crate) fn sync_source_cues(
    mut embra: ResMut<Embra>,
    assets: Res<Assets<CueAsset>>,
    mut events: MessageReader<AssetEvent<CueAsset>>,
    mut failures: MessageReader<AssetLoadFailedEvent<CueAsset>>,
    mut messages: MessageWriter<EffectMessage>,
) {
    for failure in failures.read() {
        // A request that has waited for a pack repeats the error of that pack or of its source file.
        if !matches!(failure.error, bevy::asset::AssetLoadError::AddAsyncError(_)) {
            messages.write(Event::Error(convert_load_error(&failure.error)).into());
        }
    }
    for event in events.read() {
        if !matches!(*event, AssetEvent::Added { id } if embra.cues.is_requested(id))
            && let Some(asset) = get_changed_id(event).and_then(|id| assets.get(id))
        {
            add_source_cues(&mut embra, asset, &mut messages);
        }
    }
}

pub(crate) fn sync_effects(
    mut embra: ResMut<Embra>,
    mut assets: ResMut<Assets<EffectAsset>>,
    server: Res<AssetServer>,
    mut events: MessageReader<AssetEvent<EffectAsset>>,
    mut failures: MessageReader<AssetLoadFailedEvent<EffectAsset>>,
) {
    let Embra { effects, packs, registry, .. } = &mut *embra;
    for failure in failures.read() {
        registry.record_failure(failure.id, convert_load_error(&failure.error));
    }
    if !packs.is_any_pending() {
        registry.handle_requests(effects, packs, &mut assets, &server);
    }
    // This includes effects that have not been played, so that their pipelines are created early.
    for asset_id in events.read().filter_map(get_changed_id) {
        let Some(effect) = assets.get(asset_id) else { continue };
        let name = format_name(asset_id, server.get_path(asset_id).as_ref());
        match registry.declare(effects, asset_id, &name) {
            Ok(_) => registry.provide(effects, packs, asset_id, Ok(effect)),
            Err(error) => error!("{error}"),
        }
    }
}

pub(crate) fn poll_resource_requests(
    embra: Res<Embra>,
    mut requests: If<ResMut<ResourceRequests>>,
) {
    requests.poll_resources(&embra);
}
