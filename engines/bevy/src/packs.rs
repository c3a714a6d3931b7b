//! Loads packs as assets, and passes them to the manager in the order of the game's calls.

use bevy::asset::io::{AssetReaderError, Reader};
use bevy::asset::{AssetLoadError, AssetLoadFailedEvent, AssetLoader, LoadContext, LoadState};
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use embra::asset::Diagnostic;
use embra::cues::CompiledCueFile;
use embra::{EffectId, Effects, Error, Pack};

use crate::assets::{PackAsset, is_same_path};
use crate::resource_gate::ResourceGate;

#[derive(TypePath)]
pub(crate) struct PackLoader {
    pub(crate) gate: ResourceGate,
}

impl AssetLoader for PackLoader {
    type Asset = PackAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<PackAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let file = Some(context.path().to_string().into());
        let pack = Pack::from_bytes(bytes);
        let pack = pack.map_err(|cause| Error::Pack { file, cause: cause.into() })?;
        let effects = pack.get_effects().iter().map(|packed| packed.effect.clone());
        self.gate.wait_for_resources(effects.collect()).await;
        Ok(PackAsset(pack))
    }

    fn extensions(&self) -> &[&str] {
        &["embra"]
    }
}

/// Converts Bevy's `error` to the manager's error type.
pub(crate) fn convert_load_error(error: &AssetLoadError) -> Error {
    if let AssetLoadError::AssetLoaderError(loader_error) = error
        && let Some(error) = loader_error.error().downcast_ref::<Error>()
    {
        return error.clone();
    }
    Diagnostic::new(error.to_string()).into()
}

enum PackState {
    /// Bevy is loading the file.
    Pending,
    /// The file does not exist.
    Missing,
    /// The file is unreadable or damaged, or the manager has rejected it.
    Invalid(Error),
    /// The manager has `pack`.
    Added { pack: Pack, effect_ids: HashSet<EffectId> },
}

struct PackEntry {
    name: String,
    /// `None` for a pack from memory.
    handle: Option<Handle<PackAsset>>,
    state: PackState,
}

impl PackEntry {
    fn get_pack(&self) -> Option<&Pack> {
        match &self.state {
            PackState::Added { pack, .. } => Some(pack),
            _ => None,
        }
    }

    fn is_pending(&self) -> bool {
        matches!(self.state, PackState::Pending)
    }

    /// Changes the state to `failed_state`, unless an earlier version of the pack is in use.
    fn set_failed(&mut self, failed_state: PackState) {
        if self.get_pack().is_none() {
            self.state = failed_state;
        }
    }
}

/// Passes `pack` to the manager, and returns the state of its entry.
fn add_to_manager(effects: &mut Effects, name: &str, pack: &Pack) -> Result<PackState, Error> {
    effects.add_pack(name, pack)?;
    // The effects are already loaded, so `preload` only returns their ids.
    let ids = pack.get_effects().iter().map(|packed| effects.preload(&packed.name));
    Ok(PackState::Added { pack: pack.clone(), effect_ids: ids.collect::<Result<_, _>>()? })
}

/// The packs in the order of the game's calls. A later pack overrides an earlier pack's files.
#[derive(Default)]
pub(crate) struct PackRegistry {
    entries: Vec<PackEntry>,
}

impl PackRegistry {
    /// Starts loading the pack at `path`, unless that pack is pending or loaded.
    pub(crate) fn load(&mut self, server: &AssetServer, path: &str) -> Handle<PackAsset> {
        let handle = server.load(path.to_owned());
        let index = self.find_index(path).unwrap_or_else(|| {
            self.entries.push(PackEntry {
                name: path.into(),
                handle: None,
                state: PackState::Pending,
            });
            self.entries.len() - 1
        });
        let entry = &mut self.entries[index];
        entry.handle = Some(handle.clone());
        if entry.get_pack().is_none() {
            entry.state = PackState::Pending;
        }
        handle
    }

    /// Adds `pack` as the latest pack, in place of any pack called `name`.
    pub(crate) fn add(
        &mut self,
        effects: &mut Effects,
        name: &str,
        pack: &Pack,
    ) -> Result<(), Error> {
        let state = add_to_manager(effects, name, pack)?;
        self.entries.retain(|entry| !is_same_path(&entry.name, name));
        self.entries.push(PackEntry { name: name.into(), handle: None, state });
        Ok(())
    }

    /// Unloads the pack `name`, or cancels its load. Returns whether the pack was known.
    pub(crate) fn unload(&mut self, effects: &mut Effects, name: &str) -> bool {
        let entry = self.find_index(name).map(|index| self.entries.remove(index));
        entry.is_some_and(|entry| entry.get_pack().is_none()) || effects.unload_pack(name).is_ok()
    }

    #[inline]
    pub(crate) fn is_any_pending(&self) -> bool {
        self.entries.iter().any(PackEntry::is_pending)
    }

    /// Returns the error of the first invalid pack.
    pub(crate) fn get_error(&self) -> Option<&Error> {
        self.entries.iter().find_map(|entry| match &entry.state {
            PackState::Invalid(error) => Some(error),
            _ => None,
        })
    }

    /// Returns the error for a file at `path` that is in no pack, if its source file must not be loaded.
    pub(crate) fn get_source_load_error(&self, path: &str) -> Option<Error> {
        let create_not_cooked_error =
            || cfg!(not(feature = "compiler")).then(|| Error::NotCooked(path.into()));
        self.get_error().cloned().or_else(create_not_cooked_error)
    }

    pub(crate) fn contains_effect(&self, id: EffectId) -> bool {
        self.entries.iter().any(|entry| {
            matches!(&entry.state, PackState::Added { effect_ids, .. } if effect_ids.contains(&id))
        })
    }

    /// Returns the cue file at `path` in the latest pack that has one.
    pub(crate) fn find_cue_file(&self, path: &str) -> Option<&CompiledCueFile> {
        let packs = self.entries.iter().rev().filter_map(PackEntry::get_pack);
        packs.flat_map(Pack::get_cue_files).find(|file| is_same_path(&file.path, path))
    }

    /// Passes each pack that has loaded, or is one of `changed_ids`, to the manager.
    pub(crate) fn apply_loads(
        &mut self,
        effects: &mut Effects,
        assets: &Assets<PackAsset>,
        changed_ids: &[AssetId<PackAsset>],
        mut report_error: impl FnMut(Error),
    ) {
        let mut has_earlier_pack_changed = false;
        for entry in &mut self.entries {
            let changed_pack = (entry.handle.as_ref())
                .filter(|handle| entry.is_pending() || changed_ids.contains(&handle.id()))
                .and_then(|handle| assets.get(handle));
            // The manager prefers the pack that it received last, so later packs are added again.
            let later_pack = entry.get_pack().filter(|_| has_earlier_pack_changed);
            let Some(pack) = changed_pack.map(|asset| &asset.0).or(later_pack) else { continue };
            match add_to_manager(effects, &entry.name, pack) {
                Ok(state) => {
                    entry.state = state;
                    has_earlier_pack_changed = true;
                }
                Err(error) => {
                    error!("cannot add the pack `{}`: {error}", entry.name);
                    entry.set_failed(PackState::Invalid(error.clone()));
                    report_error(error);
                }
            }
        }
    }

    /// Records `failure`, and returns its error if the game has requested that pack.
    pub(crate) fn apply_failure(
        &mut self,
        failure: &AssetLoadFailedEvent<PackAsset>,
    ) -> Option<Error> {
        let has_failed = |entry: &&mut PackEntry| {
            entry.handle.as_ref().is_some_and(|handle| handle.id() == failure.id)
        };
        let entry = self.entries.iter_mut().find(has_failed)?;
        let error = convert_load_error(&failure.error);
        entry.set_failed(match failure.error {
            AssetLoadError::AssetReaderError(AssetReaderError::NotFound(_)) => PackState::Missing,
            _ => PackState::Invalid(error.clone()),
        });
        Some(error)
    }

    /// Fails each pending pack that Bevy is not loading. Bevy sends no event for a path that it rejects,
    /// such as one outside the assets directory.
    pub(crate) fn fail_rejected_paths(
        &mut self,
        server: &AssetServer,
        mut report_error: impl FnMut(Error),
    ) {
        for entry in self.entries.iter_mut().filter(|entry| entry.is_pending()) {
            if let Some(handle) = &entry.handle
                && matches!(server.load_state(handle), LoadState::NotLoaded)
            {
                entry.state = PackState::Missing;
                let message = format!("the asset server has rejected the path `{}`", entry.name);
                report_error(Diagnostic::new(message).into());
            }
        }
    }

    fn find_index(&self, name: &str) -> Option<usize> {
        self.entries.iter().position(|entry| is_same_path(&entry.name, name))
    }
}
