//! Access to the files that an effect references, during compilation.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use embra_asset::source::{FileVersion, Source};
use embra_asset::{AssetPath, Model, Texture, Vertex};
use glam::Vec3;

use super::built_in_textures::{built_in_textures, get_built_in_texture};
use super::cache::{LoadCache, WeakCache};
use super::dependencies::Dependencies;
use super::document::Document;
use super::image::decode_texture;
use super::model::{ModelFormat, Triangle, decode_model};
use super::primitives::PRIMITIVES;
use super::source::read_file;
use crate::{Diagnostic, limits};

/// An asset source, with the caches that outlive a single load.
pub(crate) struct AssetStore {
    pub(crate) source: Box<dyn Source>,
    textures: Arc<WeakCache<Texture>>,
    models: Arc<WeakCache<Model>>,
}

impl AssetStore {
    pub(crate) fn new(source: impl Source) -> Self {
        Self { source: Box::new(source), textures: Arc::default(), models: Arc::default() }
    }

    /// Creates a store for `source` that shares the caches of `self`.
    pub(crate) fn with_source(&self, source: impl Source) -> Self {
        Self {
            source: Box::new(source),
            textures: self.textures.clone(),
            models: self.models.clone(),
        }
    }
}

/// The state of one load.
#[derive(Default)]
pub(crate) struct LoadState {
    pub(crate) dependencies: RefCell<Dependencies>,
    pub(crate) cache: LoadCache,
}

/// Reads files by paths relative to an effect file, and records each one as a dependency of the effect.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub(crate) store: &'a AssetStore,
    pub(crate) load: &'a LoadState,
    pub(crate) directory: &'a AssetPath,
}

impl Files<'_> {
    /// Reads the bytes of the file at `path`.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Diagnostic> {
        let (file, _) = self.add_dependency(path)?;
        read_file(self.get_source(), &file, limits::DATA_BYTES)
    }

    /// Returns the value that `build` derives from the file at `path`. Within one load, calls with the
    /// same `path`, `variant` and type share one result.
    pub fn get_or_build<T: Any + Clone>(
        &self,
        path: &str,
        variant: &str,
        build: impl FnOnce() -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let (file, _) = self.add_dependency(path)?;
        self.load.cache.get_or_build(&file, variant, build)
    }

    /// Reads the text file at `path`.
    pub fn read_document(&self, path: &str) -> Result<Document, Diagnostic> {
        check_file_key(path)?;
        let (file, _) = self.add_dependency(path)?;
        let document =
            self.load.cache.get_or_build(&file, "", || Document::open(self.get_source(), &file));
        document.map_err(|error| error.diagnostic().clone())
    }

    /// Decodes the image at `path`, or generates a built-in texture.
    pub fn read_texture(&self, path: &str) -> Result<Arc<Texture>, Diagnostic> {
        let (file, stamp) = self.add_dependency(path)?;
        if let Some(index) =
            file.find_built_in("texture", built_in_textures().map(|(name, _)| name))
        {
            return index.map(get_built_in_texture);
        }
        self.store.textures.get_or_build(&file, stamp, || {
            let bytes = read_file(self.get_source(), &file, limits::TEXTURE_BYTES)?;
            decode_texture(&bytes, file.file_name())
        })
    }

    /// Decodes the model file at `path`, or generates a built-in model.
    pub fn read_model(&self, path: &str) -> Result<Arc<Model>, Diagnostic> {
        let (file, stamp) = self.add_dependency(path)?;
        let build = || match file
            .find_built_in("model", PRIMITIVES.iter().map(|primitive| primitive.name))
        {
            Some(index) => index.map(|index| (PRIMITIVES[index].build)()),
            None => decode_model(path, |path| self.read(path)),
        };
        // A `.gltf` model can span several files, so one stamp cannot validate its cache entry.
        match file.built_in().is_some()
            || path.to_lowercase().ends_with(".glb")
            || ModelFormat::from_path(path) != ModelFormat::Gltf
        {
            true => self.store.models.get_or_build(&file, stamp, build),
            false => self.load.cache.get_or_build(&file, "", || build().map(Arc::new)),
        }
    }

    /// Reads the model at `path` as a list of unindexed triangles.
    pub(crate) fn read_triangles(&self, path: &str) -> Result<Vec<Triangle>, Diagnostic> {
        let model = self.read_model(path)?;
        let get_corner = |index: u32| {
            let Vertex { position, normal, .. } = model.vertices[index as usize];
            [position, normal].map(Vec3::from)
        };
        Ok(model.triangles.iter().map(|indices| indices.map(get_corner)).collect())
    }

    pub(crate) fn get_source(&self) -> &dyn Source {
        &*self.store.source
    }

    /// Records `path` as a dependency. Returns the resolved path and its stamp.
    pub(crate) fn add_dependency(
        &self,
        path: &str,
    ) -> Result<(AssetPath, Option<FileVersion>), Diagnostic> {
        Ok(self.load.dependencies.borrow_mut().add(self.get_source(), &self.directory.join(path)?))
    }
}

/// Rejects an empty `path` for a required `file` key.
pub(crate) fn check_file_key(path: &str) -> Result<(), Diagnostic> {
    match path.is_empty() {
        true => Err(Diagnostic::new("this table has no `file`").help("set `file` to a path")),
        false => Ok(()),
    }
}
