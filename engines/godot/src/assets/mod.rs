//! Loads the effect files and cue files that resources refer to.

mod lease;
mod project_source;
mod store;

pub(crate) use lease::AssetLease;
pub(crate) use store::AssetStore;
#[cfg(feature = "editor")]
pub(crate) use {lease::to_asset_path, project_source::ProjectSource, store::PACK_PATH};
