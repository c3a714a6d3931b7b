//! The effects that are being compiled from the host's files. This requires the feature `compiler`.

use std::io;
use std::sync::{Arc, LazyLock};

use embra::effect::assets::Assets;
use embra::{AssetPath, Memory};

use crate::arena::BorrowedArray;
use crate::boundary::{Result, create_argument_error};
use crate::element_types::FileRequest;
use crate::object_table::SharedTable;
use crate::types::PendingEffect;

pub(crate) struct Compilation {
    pending: embra::PendingEffect,
    /// `None` until the last request is answered.
    result: Option<Result<Arc<embra::Effect>>>,
    requests: BorrowedArray<FileRequest>,
}

// SAFETY: the raw pointers in `requests` refer only to memory that `requests` owns.
unsafe impl Send for Compilation {}

pub(crate) static COMPILATIONS: SharedTable<Compilation> = SharedTable::new("pending");
/// Shares textures and models between the compiled effects. It keeps none of them alive.
static SHARED_ASSETS: LazyLock<Assets> = LazyLock::new(|| Assets::new(Memory::new()));

impl Compilation {
    /// Registers the compilation of the effect at `path`, and returns its id.
    pub(crate) fn register(path: &str, lists_directories: bool) -> Result<PendingEffect> {
        let mut pending =
            embra::PendingEffect::new(AssetPath::new(path)?).with_shared_assets(&SHARED_ASSETS);
        if lists_directories {
            pending = pending.with_directory_listings();
        }
        let compilation = Self { pending, result: None, requests: BorrowedArray::default() };
        Ok(PendingEffect { bits: COMPILATIONS.insert(compilation) })
    }

    pub(crate) fn take_requests(&mut self) -> &[FileRequest] {
        let files = self.pending.take_requests();
        let file_count = files.len();
        let paths = files.into_iter().chain(self.pending.take_listing_requests());
        self.requests.fill(paths.enumerate(), |(index, path), arena| FileRequest {
            path: arena.store_string(&path.as_str()),
            is_directory: index >= file_count,
        })
    }

    pub(crate) fn supply_file(&mut self, path: &str, contents: io::Result<Vec<u8>>) -> Result {
        self.result = self.pending.supply(&AssetPath::new(path)?, contents).or(self.result.take());
        Ok(())
    }

    pub(crate) fn supply_listing(&mut self, directory: &str, names: Vec<String>) -> Result {
        let directory = AssetPath::new(directory)?;
        self.result = self.pending.supply_listing(&directory, names).or(self.result.take());
        Ok(())
    }

    /// Returns the compiled effect or the compiler's error. The outer error means that the compilation
    /// `id` is unknown or incomplete.
    pub(crate) fn get_result(id: PendingEffect) -> Result<Result<Arc<embra::Effect>>> {
        COMPILATIONS.with_lock(id.bits, |compilation| {
            compilation
                .result
                .clone()
                .ok_or_else(|| create_argument_error("`pending` has unanswered file requests"))
        })
    }
}
