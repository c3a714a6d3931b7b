//! The file systems that packs and source files are read from.

#[cfg(feature = "fs")]
mod directory;
mod file_system;
mod memory;
mod read;

#[cfg(feature = "fs")]
pub use directory::Directory;
pub use file_system::{FileVersion, Source};
pub use memory::Memory;
pub use read::{create_size_error, is_lfs_pointer, read_file, resolve_spelling};
