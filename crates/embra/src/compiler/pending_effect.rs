//! Compiles an effect from files that the host supplies when it has them.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use embra_asset::source::{FileVersion, resolve_spelling};
use embra_asset::{AssetPath, Effect};
use embra_effect::assets::{Assets, Source, list_model_buffers};
use embra_effect::draw::MaterialFile;
use embra_effect::modules::Script;
use embra_effect::settings::{Data, Settings, is_same_name, write_keys};
use embra_effect::{Description, Document};
use foldhash::quality::FixedState;

use crate::error::Error;

/// The keys of effect, module and material files whose value is a path.
const PATH_KEYS: [&str; 5] = ["file", "texture", "baked", "positive", "negative"];

/// An effect whose source files are being fetched. It does no I/O, and uses no thread or clock.
///
/// Fetch each path from [`take_requests`](Self::take_requests) and pass the result to
/// [`supply`](Self::supply), in any order and at any time. Supplying a file lists its dependencies as
/// new requests, and supplying the last file compiles the effect.
///
/// ```
/// use embra::{AssetPath, PendingEffect};
///
/// let mut pending = PendingEffect::new(AssetPath::new("fx/spark.fx.toml")?);
/// let path = pending.take_requests().remove(0);
/// let bytes = b"version = 1\n[[emitter]]\nrate = 10".to_vec();
/// let effect = pending.supply(&path, Ok(bytes)).expect("the file has no dependencies")?;
/// assert_eq!(effect.emitters().len(), 1);
/// # Ok::<(), embra::Error>(())
/// ```
pub struct PendingEffect {
    path: AssetPath,
    files: SuppliedFiles,
    /// Reads from `files`.
    assets: Assets,
}

impl PendingEffect {
    /// Begins to load the effect file at `path`, which is the first request. A built-in effect is in no
    /// file and has no requests: load it with [`Effects::load`](crate::Effects::load).
    pub fn new(path: AssetPath) -> Self {
        let files = SuppliedFiles::default();
        files.lock().request_file(&path);
        Self { path, assets: Assets::new(files.clone()), files }
    }

    /// Shares textures and models with the other effects that use `shared_assets`, for files of equal path
    /// and contents. The source of `shared_assets` is not read.
    pub fn with_shared_assets(self, shared_assets: &Assets) -> Self {
        Self { assets: shared_assets.with_shared_caches(self.files.clone()), ..self }
    }

    /// Makes paths case-insensitive, and adds a suggestion to the error for a missing file. The host must
    /// then also answer [`take_listing_requests`](Self::take_listing_requests). Directories are listed only
    /// after a file was [`NotFound`](ErrorKind::NotFound).
    pub fn with_directory_listings(self) -> Self {
        self.files.lock().can_list_directories = true;
        self
    }

    /// Returns the files that are newly required and not yet supplied. Each path is returned once.
    pub fn take_requests(&mut self) -> Vec<AssetPath> {
        self.files.lock().files.take_requests()
    }

    /// Returns the directories whose entry names are newly required. Each path is returned once.
    pub fn take_listing_requests(&mut self) -> Vec<AssetPath> {
        self.files.lock().listings.take_requests()
    }

    /// Supplies the `contents` of the requested file at `path`, or the error from fetching it. An error
    /// fails the effect only if the effect uses the file.
    ///
    /// Returns the compiled effect or its error once no request is outstanding, and `None` before that
    /// or if `path` is not outstanding. The effect is compiled once, unless a module written in Rust opens
    /// a file that is not the value of a key `file` or `texture`. Only running that module reveals the path,
    /// so the file is requested then.
    pub fn supply(
        &mut self,
        path: &AssetPath,
        contents: io::Result<Vec<u8>>,
    ) -> Option<Result<Arc<Effect>, Error>> {
        self.files.lock().files.answer(path, contents.map(SuppliedFile::new))?;
        let name = path.file_name().to_lowercase();
        let dependencies = if *path == self.path || name.ends_with(".toml") {
            list_document_dependencies(&self.files, path)
        } else if name.ends_with(".gltf") || name.ends_with(".glb") {
            list_model_buffers(&self.files, path)
        } else {
            Vec::new()
        };
        for dependency in dependencies {
            self.files.lock().request_file(&dependency);
        }
        self.compile_if_complete()
    }

    /// Supplies the entry `names` of the requested `directory`, which are none if it cannot be listed.
    /// Returns the same as [`supply`](Self::supply).
    pub fn supply_listing(
        &mut self,
        directory: &AssetPath,
        names: Vec<String>,
    ) -> Option<Result<Arc<Effect>, Error>> {
        self.files.lock().listings.answer(directory, names)?;
        self.compile_if_complete()
    }

    fn compile_if_complete(&self) -> Option<Result<Arc<Effect>, Error>> {
        if self.files.lock().has_outstanding_requests() {
            return None;
        }
        // Resolving a missing path requests the next listing, or finds the file in another letter case.
        let missing_paths = self.files.lock().list_missing_paths();
        for path in missing_paths {
            if let Ok(resolved_path) = resolve_spelling(&self.files, &path) {
                self.files.lock().request_file(&resolved_path);
            }
        }
        if self.files.lock().has_outstanding_requests() {
            return None;
        }
        let (result, _) = self.assets.load(&self.path);
        let is_final = !self.files.lock().has_outstanding_requests();
        is_final.then(|| result.map(Arc::new).map_err(Error::from))
    }
}

/// Returns the paths in the effect, module or material file at `path`. An invalid file has none: the
/// compiler reports its error.
fn list_document_dependencies(source: &dyn Source, path: &AssetPath) -> Vec<AssetPath> {
    fn read_table<T: Settings + Default>(document: &Document) -> Option<Data> {
        Some(Data::Table(write_keys(&document.read::<T>().ok()?)))
    }

    let document = Document::open(source, path).ok();
    let table = document.and_then(|document| {
        read_table::<Description>(&document)
            .or_else(|| read_table::<Script>(&document))
            .or_else(|| read_table::<MaterialFile>(&document))
    });
    let directory = path.parent();
    let mut values = Vec::new();
    let mut texture_params = Vec::new();
    let mut unvisited: Vec<_> = table.iter().collect();
    while let Some(data) = unvisited.pop() {
        match data {
            Data::Array(items) => unvisited.extend(items),
            Data::Table(table) if table.get("enabled") != Some(&Data::Boolean(false)) => {
                values.extend(PATH_KEYS.iter().filter_map(|&key| table.get(key)?.as_str()));
                texture_params
                    .extend(table.get("textures").and_then(Data::as_table).into_iter().flatten());
                unvisited.extend(table.values());
            }
            _ => {}
        }
    }
    // A `texture` key can name a material's texture parameter, whose value is the path.
    values.retain(|value| !texture_params.iter().any(|(name, _)| is_same_name(name, value)));
    values.extend(texture_params.iter().filter_map(|(_, value)| value.as_str()));
    values
        .iter()
        .filter(|value| !value.is_empty())
        .filter_map(|value| directory.join(value).ok())
        .collect()
}

/// Requests to the host by path, and the host's answers.
struct RequestMap<T> {
    /// Has an entry for each request, which is `None` until the host answers.
    answers: BTreeMap<AssetPath, Option<T>>,
    /// The requests that the host has neither taken nor answered.
    new_requests: Vec<AssetPath>,
}

impl<T> Default for RequestMap<T> {
    fn default() -> Self {
        Self { answers: BTreeMap::new(), new_requests: Vec::new() }
    }
}

impl<T> RequestMap<T> {
    /// Returns the answer for `path`, and requests `path` if it is new.
    fn get_or_request(&mut self, path: &AssetPath) -> Option<&T> {
        let entry = self.answers.entry(path.clone()).or_insert_with(|| {
            self.new_requests.push(path.clone());
            None
        });
        entry.as_ref()
    }

    fn take_requests(&mut self) -> Vec<AssetPath> {
        std::mem::take(&mut self.new_requests)
    }

    /// Stores `answer`. Returns `None` if no request for `path` is outstanding.
    fn answer(&mut self, path: &AssetPath, answer: T) -> Option<()> {
        *self.answers.get_mut(path).filter(|slot| slot.is_none())? = Some(answer);
        self.new_requests.retain(|request| request != path);
        Some(())
    }

    fn has_outstanding_requests(&self) -> bool {
        self.answers.values().any(Option::is_none)
    }
}

struct SuppliedFile {
    bytes: Vec<u8>,
    /// The hash of `bytes`.
    version: FileVersion,
}

impl SuppliedFile {
    fn new(bytes: Vec<u8>) -> Self {
        Self { version: FixedState::default().hash_one(&bytes), bytes }
    }
}

#[derive(Default)]
struct FileTable {
    files: RequestMap<io::Result<SuppliedFile>>,
    /// The entry names of directories.
    listings: RequestMap<Vec<String>>,
    can_list_directories: bool,
}

impl FileTable {
    fn request_file(&mut self, path: &AssetPath) {
        if path.built_in().is_none() {
            self.files.get_or_request(path);
        }
    }

    fn has_outstanding_requests(&self) -> bool {
        self.files.has_outstanding_requests() || self.listings.has_outstanding_requests()
    }

    /// Returns the requested files that do not exist.
    fn list_missing_paths(&self) -> Vec<AssetPath> {
        let missing = self.files.answers.iter().filter(
            |(_, answer)| matches!(answer, Some(Err(error)) if error.kind() == ErrorKind::NotFound),
        );
        missing.map(|(path, _)| path.clone()).collect()
    }
}

/// A source that reads the supplied files, and requests any other file that the compiler opens.
#[derive(Clone, Default)]
struct SuppliedFiles(Arc<Mutex<FileTable>>);

impl SuppliedFiles {
    fn lock(&self) -> MutexGuard<'_, FileTable> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source for SuppliedFiles {
    fn read(&self, path: &AssetPath, max_byte_count: u64) -> io::Result<Vec<u8>> {
        if path.built_in().is_some() {
            return Err(ErrorKind::NotFound.into());
        }
        let mut table = self.lock();
        let can_list_directories = table.can_list_directories;
        match table.files.get_or_request(path) {
            Some(Ok(file)) if file.bytes.len() as u64 > max_byte_count => {
                Err(ErrorKind::FileTooLarge.into())
            }
            Some(Ok(file)) => Ok(file.bytes.clone()),
            Some(Err(error)) => {
                // `NotFound` makes the compiler search directory listings, and drop the host's message.
                let kind = if can_list_directories { error.kind() } else { ErrorKind::Other };
                Err(io::Error::new(kind, error.to_string()))
            }
            None => Err(ErrorKind::WouldBlock.into()),
        }
    }

    fn list(&self, directory: &AssetPath) -> Vec<String> {
        let mut table = self.lock();
        let names = table.can_list_directories.then(|| table.listings.get_or_request(directory));
        names.flatten().cloned().unwrap_or_default()
    }

    fn stamp(&self, path: &AssetPath) -> Option<FileVersion> {
        if path.built_in().is_some() {
            return None;
        }
        match self.lock().files.get_or_request(path) {
            Some(Ok(file)) => Some(file.version),
            Some(Err(error)) if error.kind() == ErrorKind::NotFound => None,
            // The file may exist, so no directory is searched for it.
            Some(Err(_)) | None => Some(FileVersion::default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gltf_buffers_are_requested_before_compiling() {
        let effect = "version = 1\n[[emitter]]\n\
            draw = { type = 'mesh', file = '../art/rock.glTF', texture = 'rock.png' }";
        let model = r#"{ "asset": { "version": "2.0" }, "buffers": [
            { "uri": "rock%20a.bin", "byteLength": 1 },
            { "uri": "data:application/octet-stream;base64,AA==", "byteLength": 1 },
            { "uri": "../b.bin", "byteLength": 1 }
        ] }"#;
        let effect_path = AssetPath::new("fx/rock.fx.toml").unwrap();
        let mut pending = PendingEffect::new(effect_path.clone());
        assert!(pending.supply(&effect_path, Ok(effect.into())).is_none());
        assert_eq!(pending.take_requests().len(), 2);

        // The texture is outstanding, so the compiler has not run.
        let model_path = AssetPath::new("art/rock.glTF").unwrap();
        assert!(pending.supply(&model_path, Ok(model.into())).is_none());
        let expected = ["art/rock a.bin", "b.bin"].map(|path| AssetPath::new(path).unwrap());
        assert_eq!(pending.take_requests(), expected);
    }
}
