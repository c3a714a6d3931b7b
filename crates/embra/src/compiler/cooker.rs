//! Compiles effect files and cue files into a pack.

use std::sync::Arc;

use embra_asset::pack::PackWriter;
use embra_asset::{AssetPath, Diagnostic, Effect, Error, MipChain, is_same_name, limits};
use embra_effect::assets::{Assets, Source};
use embra_shader::get_texture_slots;
use foldhash::HashMap;

use super::cue_check::check_against_effects;
use super::cue_file::is_cue_file;
use super::cue_parser::ParsedCueFile;
use crate::ids::EffectId;
use crate::skills::{CompiledCueFile, CueValidator};

/// Builds a pack, as `embra cook` does. The same sources give the same bytes on every machine.
///
/// ```
/// use embra::{AssetPath, Cooker, Effects, Memory, Pack};
///
/// let mut cooker = Cooker::new(Memory::new());
/// cooker.add_file(&AssetPath::new("builtin:sparks")?)?;
/// let pack = Pack::from_bytes(cooker.finish().bytes)?;
///
/// let mut fx = Effects::with_source(Memory::new());
/// fx.add_pack("game", &pack)?;
/// fx.play("builtin:sparks").try_start()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Cooker {
    assets: Assets,
    writer: PackWriter,
    /// The effects so far. Holding them keeps the addresses in the keys of `mip_chains` unique.
    effects: HashMap<EffectId, CookedEffect>,
    /// Keyed by [`TextureSlot::get_key`](embra_shader::TextureSlot::get_key).
    mip_chains: HashMap<u64, MipChain>,
    cue_files: Vec<CompiledCueFile>,
    cue_validator: CueValidator,
    warnings: Vec<Error>,
    check_effect: fn(&Effect) -> Result<(), Error>,
}

struct CookedEffect {
    path: AssetPath,
    effect: Arc<Effect>,
}

/// The result of [`Cooker::finish`].
#[non_exhaustive]
pub struct CookedPack {
    /// The contents of the pack file.
    pub bytes: Vec<u8>,
    /// The number of distinct textures.
    pub texture_count: usize,
    /// The number of distinct models.
    pub model_count: usize,
    /// The warnings of all files.
    pub warnings: Vec<Error>,
}

impl Cooker {
    /// Creates a cooker that reads `source`. The game refers to each file by its path in `source`.
    pub fn new(source: impl Source) -> Self {
        Self {
            assets: Assets::new(source),
            writer: PackWriter::default(),
            effects: HashMap::default(),
            mip_chains: HashMap::default(),
            cue_files: Vec::new(),
            cue_validator: CueValidator::default(),
            warnings: Vec::new(),
            check_effect: |_| Ok(()),
        }
    }

    /// Makes the cooker reject an effect for which `check_effect` fails. `embra cook` validates custom
    /// shaders here.
    pub fn with_check(self, check_effect: fn(&Effect) -> Result<(), Error>) -> Self {
        Self { check_effect, ..self }
    }

    /// Adds the effect at `path`, or the cue file at `path` and its effects, with all their dependencies.
    /// A file that is already in the pack is skipped.
    pub fn add_file(&mut self, path: &AssetPath) -> Result<(), Error> {
        match is_cue_file(path.as_str()) {
            true => self.add_cue_file(path),
            false => self.add_effect(path).map(drop),
        }
    }

    /// Serializes the files that have been added.
    pub fn finish(self) -> CookedPack {
        CookedPack {
            texture_count: self.writer.count_textures(),
            model_count: self.writer.count_models(),
            bytes: self.writer.finish(&self.cue_files),
            warnings: self.warnings,
        }
    }

    /// Like [`finish`](Self::finish), with the shaders that the npm package needs. Pass `WebShaders::encode_effects` of
    /// `embra-shader`, which has the feature `translate`, as `encode_shaders`.
    pub fn finish_for_web(
        mut self,
        encode_shaders: impl FnOnce(&[Arc<Effect>]) -> Result<Vec<u8>, Error>,
    ) -> Result<CookedPack, Error> {
        let shaders = encode_shaders(&self.writer.list_effects())?;
        self.writer.set_web_shaders(&shaders);
        Ok(self.finish())
    }

    fn add_effect(&mut self, path: &AssetPath) -> Result<Arc<Effect>, Error> {
        let source = self.assets.source();
        let resolve = |path| embra_asset::source::resolve_spelling(source, path).ok();
        let id = EffectId::from_name(path.as_str());
        if let Some(cooked) = self.effects.get(&id) {
            if resolve(&cooked.path) == resolve(path) {
                return Ok(cooked.effect.clone());
            }
            let message = format!("`{path}` and `{}` have the same id", cooked.path);
            let diagnostic = Diagnostic::new(message).help("rename one of them");
            return Err(Error::in_file(source.describe(path), diagnostic));
        }
        let effect = Arc::new(self.assets.load(path).0?);
        (self.check_effect)(&effect)?;
        self.warnings.extend_from_slice(effect.warnings());
        self.writer.add_effect(path.as_str(), effect.clone(), |material, slot_index| {
            let slot = &get_texture_slots(material)[slot_index];
            let chain = self.mip_chains.entry(slot.get_key());
            chain.or_insert_with(|| slot.get_mip_chain(limits::TEXTURE_SIDE)).clone()
        });
        self.effects.insert(id, CookedEffect { path: path.clone(), effect: effect.clone() });
        Ok(effect)
    }

    fn add_cue_file(&mut self, path: &AssetPath) -> Result<(), Error> {
        let file = ParsedCueFile::read(self.assets.source(), path).0?;
        let compiled = file.get_compiled();
        if let Some(cooked) =
            self.cue_files.iter().find(|cooked| is_same_name(&cooked.path, &compiled.path))
        {
            if cooked.path == compiled.path {
                return Ok(());
            }
            let message = format!("`{}` differs from this path only in letter case", cooked.path);
            return Err(file
                .document
                .error(None, Diagnostic::new(message).help("rename one of them")));
        }
        self.cue_validator
            .cues
            .check_collisions(compiled)
            .map_err(|diagnostic| file.document.locate(diagnostic))?;
        let warnings = check_against_effects(&file, |path| self.add_effect(path))?;
        self.cue_validator
            .add_file(compiled)
            .map_err(|error| file.document.error(None, Diagnostic::new(error.to_string())))?;
        self.warnings.extend(warnings);
        self.cue_files.push(compiled.clone());
        Ok(())
    }
}
