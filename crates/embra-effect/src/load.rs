//! Compiles one effect from a string or a file.

use embra_asset::{AssetPath, Compile, Effect, Error};

use crate::assets::{Assets, Memory};
use crate::{Description, Document};

impl Description {
    /// Validates and compiles an effect that references no files. For an effect that does, use
    /// [`Assets::compile`].
    pub fn compile(&self) -> Result<Effect, Error> {
        Assets::new(Memory::new()).compile(self, &AssetPath::ROOT)
    }
}

/// The marker that selects this crate's implementation of [`Effect::parse`].
pub enum Toml {}

impl Compile<Toml> for Effect {
    fn compile_text(text: &str) -> Result<Self, Error> {
        Assets::new(Memory::new()).compile_document(&Document::new(None, text), &AssetPath::ROOT)
    }
}

/// Reads and compiles the effect file at `path`, whose dependencies may be anywhere on its drive. To
/// confine them to a directory, use [`Assets`] with a [`Directory`](crate::assets::Directory).
#[cfg(feature = "fs")]
pub fn load_file(path: impl AsRef<std::path::Path>) -> Result<Effect, Error> {
    let (drive, path) = crate::assets::Directory::open_root_of(path.as_ref())?;
    let (effect, _) = Assets::new(drive).load(&path);
    effect
}
