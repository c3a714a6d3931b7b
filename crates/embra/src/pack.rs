//! A decoded pack, and the list of packs that a manager has loaded.

use std::ops::Deref;
use std::sync::Arc;

use embra_asset::pack::{Bytes, PackContents, PackError, PackedEffect, read_pack};
use embra_asset::source::{Source, read_file};
use embra_asset::{AssetPath, Diagnostic, Effect, is_same_name, limits};
use foldhash::HashMap;

use crate::error::Error;
use crate::ids::EffectId;
use crate::skills::{CompiledCueFile, CueValidator};

/// The decoded contents of a file that `embra cook` wrote. Pass it to
/// [`add_pack`](crate::Effects::add_pack). Clones share their data.
#[derive(Clone)]
pub struct Pack(Arc<PackData>);

struct PackData {
    contents: PackContents<Vec<CompiledCueFile>>,
    effect_indices: HashMap<EffectId, usize>,
}

impl Pack {
    /// Checks and decodes a pack, on any thread. `bytes` can be a `Vec<u8>` or a `&'static [u8]`.
    /// Textures are not copied, so the pack keeps `bytes`.
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Result<Self, PackError> {
        let contents: PackContents<Vec<_>> = read_pack(&bytes.into())?;
        let mut validator = CueValidator::default();
        for file in &contents.cues {
            let result = validator.add_file(file);
            result.map_err(|error| PackError::InvalidContents(error.to_string()))?;
        }
        let ids = contents.effects.iter().map(|packed| EffectId::from_name(&packed.name));
        Ok(Self(PackData { effect_indices: ids.zip(0..).collect(), contents }.into()))
    }

    /// Reads, checks and decodes the pack at `path` in `source`, on any thread.
    pub fn read_from(source: &dyn Source, path: &AssetPath) -> Result<Self, Error> {
        let file = source.describe(path);
        let bytes = read_file(source, path, limits::PACK_BYTES)
            .map_err(|diagnostic| embra_asset::Error::in_file(&file, diagnostic))?;
        Self::from_bytes(bytes)
            .map_err(|cause| Error::Pack { file: Some(file.into()), cause: cause.into() })
    }

    /// Returns the effects, each with the path that a game plays it by.
    pub fn get_effects(&self) -> &[PackedEffect] {
        &self.0.contents.effects
    }

    /// Returns the cue files.
    pub fn get_cue_files(&self) -> &[CompiledCueFile] {
        &self.0.contents.cues
    }

    /// Returns the encoded shaders for browsers, which are empty unless the pack was cooked for the web.
    pub fn get_web_shaders(&self) -> &[u8] {
        &self.0.contents.web_shaders
    }

    fn find_effect(&self, path: &AssetPath) -> Option<&Arc<Effect>> {
        let &index = self.0.effect_indices.get(&EffectId::from_name(path.as_str()))?;
        Some(&self.get_effects()[index].effect)
    }
}

/// A shared reference to a cue file in a pack.
pub(crate) struct PackedCueFile {
    pack: Pack,
    index: usize,
}

impl Deref for PackedCueFile {
    type Target = CompiledCueFile;

    fn deref(&self) -> &CompiledCueFile {
        &self.pack.get_cue_files()[self.index]
    }
}

struct NamedPack {
    name: String,
    pack: Pack,
}

/// The loaded packs, oldest first. A newer pack overrides an older pack's files of the same path.
#[derive(Default)]
pub(crate) struct PackStore {
    packs: Vec<NamedPack>,
}

impl PackStore {
    pub(crate) fn push(&mut self, name: &str, pack: Pack) {
        self.packs.push(NamedPack { name: normalize_name(name), pack });
    }

    /// Returns the pack `name`, if it is loaded.
    pub(crate) fn find(&self, name: &str) -> Option<&Pack> {
        Some(&self.packs[self.find_index(name)?].pack)
    }

    pub(crate) fn remove(&mut self, name: &str) -> Result<Pack, Error> {
        let names = self.packs.iter().map(|named| named.name.as_str());
        let index =
            self.find_index(name).ok_or_else(|| Diagnostic::unknown("pack", name, names))?;
        Ok(self.packs.remove(index).pack)
    }

    /// Returns the effect at `path` in the newest pack that has one.
    pub(crate) fn find_effect(&self, path: &AssetPath) -> Option<Arc<Effect>> {
        self.packs.iter().rev().find_map(|named| named.pack.find_effect(path)).cloned()
    }

    /// Returns the cue file at `path` in the newest pack that has one.
    pub(crate) fn find_cue_file(&self, path: &str) -> Option<PackedCueFile> {
        self.packs.iter().rev().find_map(|NamedPack { pack, .. }| {
            let index =
                pack.get_cue_files().iter().position(|file| is_same_name(&file.path, path))?;
            Some(PackedCueFile { pack: pack.clone(), index })
        })
    }

    fn find_index(&self, name: &str) -> Option<usize> {
        let name = normalize_name(name);
        self.packs.iter().position(|named| is_same_name(&named.name, &name))
    }
}

/// Gives all spellings of one path the same name.
fn normalize_name(name: &str) -> String {
    AssetPath::new(name).map_or_else(|_| name.into(), |path| path.to_string())
}
