//! Documents and the commands that edit them, independent of any UI.

pub(crate) mod additions;
pub mod commands;
mod document;
mod item_merge;
mod item_path;
mod merge;
pub(crate) mod multi_edit;
pub(crate) mod names;
pub(crate) mod paths;
mod storage;
pub mod sub_emitters;
pub(crate) mod templates;
pub mod tree;

pub(crate) use document::DocumentKind;
pub use document::{Document, SaveError};
pub use item_path::ItemPath;
pub(crate) use item_path::ROOT_LISTS;
pub use storage::Storage;
