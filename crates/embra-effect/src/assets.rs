//! Loads effects and their dependencies from an asset [`Source`].

use std::borrow::Cow;
use std::sync::Arc;

#[cfg(feature = "fs")]
pub use embra_asset::source::Directory;
pub use embra_asset::source::{FileVersion, Memory, Source, resolve_spelling};
pub use embra_asset::{AssetPath, BUILT_IN, Model, Pixels, Texture, Vertex};
pub use embra_library::EFFECTS as LIBRARY;

use crate::compile::{EmitterCache, compile, fingerprint_motion, resolve_effect};
pub use crate::files::{
    AnimationClip, BakedPaths, Dependencies, Files, JointWeights, MODEL_EXTENSIONS, ModelJoint,
    ModelMaterial, ModelNode, ModelPart, NodeTracks, NodeTransform, RiggedModel,
    TEXTURE_EXTENSIONS, built_in_models, built_in_textures, decode_texture, list_model_buffers,
};
use crate::files::{AssetStore, LoadState};
use crate::{Description, Diagnostic, Document, Effect, Error};

/// Loads effects from a [`Source`]. Effects that reference the same texture or model share it.
pub struct Assets {
    store: AssetStore,
    emitter_cache: Option<EmitterCache>,
}

impl Assets {
    /// Creates a loader that reads from `source`.
    pub fn new(source: impl Source) -> Self {
        Self { store: AssetStore::new(source), emitter_cache: None }
    }

    /// Makes this loader keep the emitters of its last compilation, so that compiling an edited
    /// version of that effect compiles only the changed emitters.
    pub fn with_emitter_cache(self) -> Self {
        Self { emitter_cache: Some(EmitterCache::default()), ..self }
    }

    /// Creates a loader that reads from `source`. Textures and models with the same path and stamp are
    /// shared with `self`.
    pub fn with_shared_caches(&self, source: impl Source) -> Self {
        Self { store: self.store.with_source(source), emitter_cache: None }
    }

    /// The source that files are read from.
    pub fn source(&self) -> &dyn Source {
        &*self.store.source
    }

    /// Reads and compiles the effect file at `path`. Also returns the files to watch for a reload, even
    /// if compilation fails.
    pub fn load(&self, path: &AssetPath) -> (Result<Effect, Error>, Dependencies) {
        self.load_with_table(path, None)
    }

    /// As [`load`](Self::load), for an editor that may have parsed the file's text to `table` already.
    pub fn load_with_table(
        &self,
        path: &AssetPath,
        table: Option<Arc<toml::Table>>,
    ) -> (Result<Effect, Error>, Dependencies) {
        let mut load = LoadState::default();
        let (path, _) = load.dependencies.get_mut().add(self.source(), path);
        let effect = Document::open(self.source(), &path).and_then(|document| {
            let document = document.with_table(table);
            self.build(&document.read()?, &path.parent(), Some(&document), &load)
        });
        (effect, load.dependencies.into_inner())
    }

    /// Loads the texture at `path`, which is relative to `directory`.
    pub fn load_texture(
        &self,
        directory: &AssetPath,
        path: &str,
    ) -> Result<Arc<Texture>, Diagnostic> {
        Files { store: &self.store, load: &LoadState::default(), directory }.read_texture(path)
    }

    /// Compiles `description`, whose paths are relative to `directory`.
    pub fn compile(
        &self,
        description: &Description,
        directory: &AssetPath,
    ) -> Result<Effect, Error> {
        self.build(description, directory, None, &LoadState::default())
    }

    /// Parses and compiles `document`, whose paths are relative to `directory`.
    pub fn compile_document(
        &self,
        document: &Document,
        directory: &AssetPath,
    ) -> Result<Effect, Error> {
        self.compile_edited(&document.read()?, document, directory)
    }

    /// Compiles a `description` that was parsed from `document` and then modified. Errors get their
    /// locations from `document`.
    pub fn compile_edited(
        &self,
        description: &Description,
        document: &Document,
        directory: &AssetPath,
    ) -> Result<Effect, Error> {
        self.build(description, directory, Some(document), &LoadState::default())
    }

    /// Hashes the settings that determine the paths of the emitter at `emitter_index`. Settings that
    /// affect only appearance or spawn count are excluded. Paths in `description` are relative to
    /// `directory`.
    ///
    /// # Panics
    /// If `emitter_index` is out of range.
    pub fn fingerprint_motion(
        &self,
        description: &Description,
        directory: &AssetPath,
        emitter_index: usize,
    ) -> Result<u64, Error> {
        let emitter = description.emitters[emitter_index].clone().enabled(true);
        let files = Files { store: &self.store, load: &LoadState::default(), directory };
        // Resolving reads the emitter's module files.
        let resolved =
            resolve_effect(Cow::Owned(Description::new().emitter(emitter)), None, files)?;
        Ok(fingerprint_motion(&resolved.description.emitters[0], &description.params, files))
    }

    fn build(
        &self,
        description: &Description,
        directory: &AssetPath,
        document: Option<&Document>,
        load: &LoadState,
    ) -> Result<Effect, Error> {
        let files = Files { store: &self.store, load, directory };
        let resolved = resolve_effect(Cow::Borrowed(description), document.cloned(), files)?;
        compile(&resolved, files, self.emitter_cache.as_ref())
    }
}
