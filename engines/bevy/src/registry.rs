//! Passes Bevy's effect assets to the manager, and keeps each asset alive while the manager uses it.

use bevy::asset::{AssetPath, LoadState};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use embra::{EffectId, Effects, Error, Request};

use crate::assets::EffectAsset;
use crate::packs::{PackRegistry, convert_load_error};

struct HeldAsset {
    handle: Handle<EffectAsset>,
    effect_id: EffectId,
}

struct LoadFailure {
    asset_id: AssetId<EffectAsset>,
    error: Error,
}

#[derive(Default)]
pub(crate) struct AssetRegistry {
    /// The source asset of each effect.
    asset_ids: HashMap<EffectId, AssetId<EffectAsset>>,
    /// A strong handle for each asset in use.
    held_assets: HashMap<AssetId<EffectAsset>, HeldAsset>,
    /// The failures that are not yet reported, because a pending pack may have their effects.
    failures: Vec<LoadFailure>,
}

impl AssetRegistry {
    /// Returns the id of the effect of `handle`, and keeps the asset alive.
    #[inline]
    pub(crate) fn get_or_declare_id(
        &mut self,
        effects: &mut Effects,
        handle: &Handle<EffectAsset>,
    ) -> Result<EffectId, Error> {
        if let Some(held) = self.held_assets.get(&handle.id()) {
            return Ok(held.effect_id);
        }
        let name = format_name(handle.id(), handle.path());
        let effect_id = self.declare(effects, handle.id(), &name)?;
        self.held_assets.insert(handle.id(), HeldAsset { handle: handle.clone(), effect_id });
        Ok(effect_id)
    }

    /// Registers `asset_id` as the source of the effect `name`.
    pub(crate) fn declare(
        &mut self,
        effects: &mut Effects,
        asset_id: AssetId<EffectAsset>,
        name: &str,
    ) -> Result<EffectId, Error> {
        let effect_id = effects.declare(name)?;
        self.asset_ids.insert(effect_id, asset_id);
        Ok(effect_id)
    }

    /// Passes `result` to each effect that has the source `asset_id` and is in no pack.
    pub(crate) fn provide(
        &self,
        effects: &mut Effects,
        packs: &PackRegistry,
        asset_id: AssetId<EffectAsset>,
        result: Result<&EffectAsset, &Error>,
    ) {
        for (&effect_id, &source_id) in &self.asset_ids {
            if source_id == asset_id && !packs.contains_effect(effect_id) {
                let result = result.map(|effect| effect.0.clone()).map_err(Error::clone);
                effects.provide(effect_id, result);
            }
        }
    }

    /// Stores the `error` of a load for [`handle_requests`](Self::handle_requests).
    pub(crate) fn record_failure(&mut self, asset_id: AssetId<EffectAsset>, error: Error) {
        self.failures.push(LoadFailure { asset_id, error });
    }

    /// Answers the manager's requests, and reports failed loads. Call this when no pack is pending.
    pub(crate) fn handle_requests(
        &mut self,
        effects: &mut Effects,
        packs: &PackRegistry,
        assets: &mut Assets<EffectAsset>,
        server: &AssetServer,
    ) {
        for failure in std::mem::take(&mut self.failures) {
            let error = packs.get_error().unwrap_or(&failure.error);
            self.provide(effects, packs, failure.asset_id, Err(error));
        }
        for request in effects.take_requests() {
            match request {
                Request::Forget(id) => self.held_assets.retain(|_, held| held.effect_id != id),
                Request::Load { id, .. } if packs.contains_effect(id) => {}
                Request::Load { id, name } => {
                    let handle = match self.find_handle(id, assets, server) {
                        Some(handle) => handle,
                        None if let Some(error) = packs.get_source_load_error(&name) => {
                            effects.provide(id, Err(error));
                            continue;
                        }
                        None => server.load(AssetPath::from_path_buf(name.into())),
                    };
                    let asset_id = handle.id();
                    self.asset_ids.insert(id, asset_id);
                    self.held_assets.insert(asset_id, HeldAsset { handle, effect_id: id });
                    if let Some(effect) = assets.get(asset_id) {
                        self.provide(effects, packs, asset_id, Ok(effect));
                    } else if let LoadState::Failed(error) = server.load_state(asset_id) {
                        self.provide(effects, packs, asset_id, Err(&convert_load_error(&error)));
                    }
                }
            }
        }
    }

    /// Returns a handle to the source asset of `effect_id`, if that asset is alive.
    fn find_handle(
        &self,
        effect_id: EffectId,
        assets: &mut Assets<EffectAsset>,
        server: &AssetServer,
    ) -> Option<Handle<EffectAsset>> {
        let &asset_id = self.asset_ids.get(&effect_id)?;
        (self.held_assets.get(&asset_id).map(|held| held.handle.clone()))
            .or_else(|| assets.get_strong_handle(asset_id))
            .or_else(|| server.get_id_handle(asset_id))
    }
}

/// Returns the name under which the manager knows the asset `asset_id`.
pub(crate) fn format_name(asset_id: AssetId<EffectAsset>, path: Option<&AssetPath>) -> String {
    path.map_or_else(|| asset_id.to_string(), AssetPath::to_string)
}
