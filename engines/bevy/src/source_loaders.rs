//! The asset loaders that compile effect files and cue files. They require the feature `compiler`.

use std::io::{self, ErrorKind};

use bevy::asset::io::{AssetReaderError, Reader};
use bevy::asset::{AssetLoader, LoadContext, ReadAssetBytesError};
use bevy::prelude::*;
use bevy::tasks::futures_lite::StreamExt;
use embra::asset::is_same_name;
use embra::cues::{ParsedCueFile, list_cue_imports};
use embra::effect::assets::Assets as SharedAssets;
use embra::{AssetPath, Memory, PendingEffect};

use crate::assets::{CueAsset, EffectAsset};
use crate::import_graph::ImportGraph;
use crate::resource_gate::ResourceGate;

type BevyPath = bevy::asset::AssetPath<'static>;

pub(crate) fn register_loaders(app: &mut App, gate: ResourceGate) {
    let server = app.world().resource::<AssetServer>().clone();
    let shared_assets = SharedAssets::new(Memory::new());
    app.register_asset_loader(EffectLoader { server: server.clone(), shared_assets, gate })
        .register_asset_loader(CueLoader { server, import_graph: default() });
}

/// Returns the path of each cue's effect, unless the effect is built in. The paths correspond to
/// [`CueAsset::effects`].
pub(crate) fn iter_effect_paths(file: &ParsedCueFile) -> impl Iterator<Item = &AssetPath> {
    file.get_effect_paths().iter().filter(|path| path.built_in().is_none())
}

/// Returns the path of the asset that is loading.
fn get_loading_path(context: &LoadContext) -> Result<AssetPath> {
    Ok(AssetPath::new(&context.path().path().to_string_lossy())?)
}

/// Returns Bevy's asset path for `path`, in the same asset source as the asset that is loading.
fn to_bevy_path(context: &LoadContext, path: &AssetPath) -> BevyPath {
    BevyPath::from_path_buf(path.as_str().into()).with_source(context.path().source().clone_owned())
}

/// Reads the file at `path`. Modifying that file then reloads the asset that is loading.
async fn read_dependency(context: &mut LoadContext<'_>, path: &AssetPath) -> io::Result<Vec<u8>> {
    context.read_asset_bytes(to_bevy_path(context, path)).await.map_err(|error| match error {
        ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_)) => {
            ErrorKind::NotFound.into()
        }
        other => io::Error::other(other.to_string()),
    })
}

/// Reads the file at `path`, without making it a dependency of the asset that is loading.
async fn read_unwatched(context: &LoadContext<'_>, path: &AssetPath) -> io::Result<Vec<u8>> {
    read_dependency(&mut context.begin_labeled_asset(), path).await
}

/// Returns the entry names of `directory`, or no names if it cannot be listed.
async fn list_directory(server: &AssetServer, directory: BevyPath) -> Vec<String> {
    let Ok(source) = server.get_source(directory.source()) else { return Vec::new() };
    let Ok(entries) = source.reader().read_directory(directory.path()).await else {
        return Vec::new();
    };
    entries.filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned())).collect().await
}

#[derive(TypePath)]
struct EffectLoader {
    server: AssetServer,
    /// The cache through which effects share textures and models.
    shared_assets: SharedAssets,
    gate: ResourceGate,
}

impl AssetLoader for EffectLoader {
    type Asset = EffectAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<EffectAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let path = get_loading_path(context)?;
        let mut pending = PendingEffect::new(path.clone())
            .with_shared_assets(&self.shared_assets)
            .with_directory_listings();
        let mut result = pending.supply(&path, Ok(bytes));
        loop {
            if let Some(result) = result {
                let effect = result?;
                self.gate.wait_for_resources(vec![effect.clone()]).await;
                return Ok(EffectAsset(effect));
            }
            for file in pending.take_requests() {
                let contents = read_dependency(context, &file).await;
                result = pending.supply(&file, contents);
            }
            for directory in pending.take_listing_requests() {
                let names = list_directory(&self.server, to_bevy_path(context, &directory)).await;
                result = pending.supply_listing(&directory, names);
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &["fx.toml"]
    }
}

#[derive(TypePath)]
struct CueLoader {
    server: AssetServer,
    import_graph: ImportGraph,
}

impl CueLoader {
    /// Returns `path` in the letter case of the asset source. A name without exactly one match is kept.
    async fn resolve_letter_case(&self, context: &LoadContext<'_>, path: &AssetPath) -> AssetPath {
        // Some asset sources cannot list directories, so the exact path is tried first.
        if read_unwatched(context, path).await.is_ok() {
            return path.clone();
        }
        let mut resolved = AssetPath::ROOT;
        for name in path.names() {
            let mut entries = list_directory(&self.server, to_bevy_path(context, &resolved)).await;
            entries.retain(|entry| is_same_name(entry, name));
            resolved = resolved.child(if let [entry] = &entries[..] { entry } else { name });
        }
        resolved
    }

    /// Adds to `source` every file that its cue file at `path` imports, directly or transitively.
    /// [`ParsedCueFile::read`] reports a missing or invalid import, with its location.
    async fn read_imports(
        &self,
        context: &mut LoadContext<'_>,
        source: &Memory,
        path: &AssetPath,
    ) -> Result {
        let mut paths = vec![path.clone()];
        let mut next_index = 0;
        while let Some(importer) = paths.get(next_index) {
            next_index += 1;
            for import in list_cue_imports(source, importer).unwrap_or_default() {
                let import = self.resolve_letter_case(context, &import).await;
                if paths.contains(&import) {
                    continue;
                }
                let contents =
                    if self.import_graph.try_add(context.path(), &to_bevy_path(context, &import)) {
                        read_dependency(context, &import).await
                    } else {
                        read_unwatched(context, &import).await
                    };
                if let Ok(bytes) = contents {
                    source.insert(import.as_str(), bytes)?;
                }
                paths.push(import);
            }
        }
        Ok(())
    }
}

impl AssetLoader for CueLoader {
    type Asset = CueAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<CueAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let path = get_loading_path(context)?;
        let source = Memory::new();
        source.insert(path.as_str(), bytes)?;
        self.read_imports(context, &source, &path).await?;
        let file = ParsedCueFile::read(&source, &path).0?;
        let mut effects = Vec::new();
        for effect_path in iter_effect_paths(&file) {
            let resolved_path = self.resolve_letter_case(context, effect_path).await;
            effects.push(context.load(to_bevy_path(context, &resolved_path)));
        }
        Ok(CueAsset { parsed_file: Some(file), effects })
    }

    fn extensions(&self) -> &[&str] {
        &["cues.toml"]
    }
}
