//! Loads each leased file into the manager: from its source in a project, and from the pack in an exported game.

use embra::asset::is_same_name;
use embra::cues::is_cue_file;
use embra::{EffectId, Effects, Error, Pack, Request};
use foldhash::HashMap;
use godot::classes::FileAccess;

use super::lease::{LeaseChange, take_changes, to_source_path};
use super::project_source::ProjectSource;

/// The file in which an export stores all effects and cues.
pub(crate) const PACK_PATH: &str = "res://addons/embra/cooked.embra";

#[derive(Default)]
struct Asset {
    lease_count: usize,
    /// `None` for a cue file, or an effect whose path is invalid.
    effect_id: Option<EffectId>,
    /// Whether the manager knows the cue file, even if that has an error.
    has_registered_cues: bool,
}

#[derive(Default)]
pub(crate) struct AssetStore {
    assets: HashMap<String, Asset>,
    /// The manager is given only the files that are leased, since each loaded effect has its shaders compiled.
    pack: Option<Pack>,
    /// The errors that the manager has not raised as events.
    pub(crate) errors: Vec<Error>,
}

impl AssetStore {
    /// Reads the pack, if this is an exported game.
    pub(crate) fn new() -> Self {
        let mut store = Self::default();
        if FileAccess::file_exists(PACK_PATH) {
            match Pack::from_bytes(FileAccess::get_file_as_bytes(PACK_PATH).to_vec()) {
                Ok(pack) => store.pack = Some(pack),
                Err(cause) => store
                    .errors
                    .push(Error::Pack { file: Some(PACK_PATH.into()), cause: cause.into() }),
            }
        }
        store
    }

    /// Returns a manager that loads from this store.
    pub(crate) fn create_manager(&self) -> Effects {
        match self.pack {
            Some(_) => Effects::with_host_loader(),
            None => Effects::with_source(ProjectSource::new()),
        }
    }

    fn load_file(&mut self, effects: &mut Effects, path: &str) -> Result<(), Error> {
        let Some(asset) = self.assets.get_mut(path).filter(|asset| asset.lease_count > 0) else {
            // The editor loads and drops resources just to inspect them.
            return Ok(());
        };
        if !is_cue_file(path) {
            asset.effect_id = Some(effects.preload(path)?);
        } else if let Some(pack) = &self.pack {
            let file = pack.get_cue_files().iter().find(|file| is_same_name(&file.path, path));
            effects.add_compiled_cues(file.ok_or_else(|| Error::NotCooked(path.into()))?)?;
            asset.has_registered_cues = true;
        } else {
            asset.has_registered_cues = true;
            effects.load_cues(path)?;
        }
        Ok(())
    }

    fn provide_packed_effects(&self, effects: &mut Effects) {
        for request in effects.take_requests() {
            if let Request::Load { id, name } = request {
                let mut packed_effects = self.pack.iter().flat_map(Pack::get_effects);
                let packed = packed_effects.find(|packed| is_same_name(&packed.name, &name));
                effects.provide(
                    id,
                    packed
                        .map(|packed| packed.effect.clone())
                        .ok_or_else(|| Error::NotCooked((*name).into())),
                );
            }
        }
    }

    /// Loads the files that have been leased since the last call. This blocks, so that no play starts late.
    pub(crate) fn load_leased_files(&mut self, effects: &mut Effects) {
        let mut acquired_paths = Vec::new();
        for change in take_changes() {
            match change {
                LeaseChange::Acquired(path) => {
                    let asset = self.assets.entry(path.clone()).or_default();
                    asset.lease_count += 1;
                    acquired_paths.extend((asset.lease_count == 1).then_some(path));
                }
                LeaseChange::Released(path) => {
                    let Some(asset) = self.assets.get_mut(&path) else { continue };
                    asset.lease_count -= 1;
                    // The names of cues are freed for the files of the next scene. An effect stays, since a cue can use it too.
                    if asset.lease_count == 0 && std::mem::take(&mut asset.has_registered_cues) {
                        effects.unload_cues(&path);
                    }
                }
            }
        }
        if acquired_paths.is_empty() {
            return;
        }
        for path in acquired_paths {
            let result = self.load_file(effects, &path);
            self.errors.extend(result.err());
        }
        self.provide_packed_effects(effects);
        // The manager raises each failure as an event.
        effects.finish_loading();
    }

    /// Returns the id of the leased effect at `path`, even if its file has an error.
    pub(crate) fn find_effect_id(&mut self, effects: &mut Effects, path: &str) -> Option<EffectId> {
        self.load_leased_files(effects);
        self.assets.get(path)?.effect_id
    }

    /// Returns the `res://` path or the built-in name of the leased effect `id`.
    pub(crate) fn find_source_path(&self, id: EffectId) -> Option<String> {
        let mut assets = self.assets.iter();
        assets.find(|(_, asset)| asset.effect_id == Some(id)).map(|(path, _)| to_source_path(path))
    }
}
