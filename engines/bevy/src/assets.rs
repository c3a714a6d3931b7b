//! The asset types: effects, cue files and packs.

use std::sync::Arc;

use bevy::prelude::*;
use embra::{Effect, Pack};

/// A compiled effect, from a `.fx.toml` file or from code. The asset is reloaded when its file or a
/// dependency is modified.
#[derive(Asset, TypePath, Clone, Deref)]
pub struct EffectAsset(pub Arc<Effect>);

/// A `.cues.toml` file, whose skills can be cast once the asset has loaded. The effect files that a
/// source file names are the asset's dependencies.
#[derive(Asset, TypePath, Default)]
pub struct CueAsset {
    /// `None` if the asset only signals that a pack or another asset has supplied the cues.
    #[cfg(feature = "compiler")]
    pub(crate) parsed_file: Option<embra::cues::ParsedCueFile>,
    #[dependency]
    pub(crate) effects: Vec<Handle<EffectAsset>>,
}

/// A decoded `.embra` file. [`Fx::load_pack`](crate::Fx::load_pack) loads the asset and makes its
/// effects and cues playable.
#[derive(Asset, TypePath, Clone, Deref)]
pub struct PackAsset(pub Pack);

/// Returns the id of the asset that `event` has added or modified.
pub(crate) fn get_changed_id<A: Asset>(event: &AssetEvent<A>) -> Option<AssetId<A>> {
    match event {
        AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
        _ => None,
    }
}

/// Returns whether the manager treats the paths `left` and `right` as the same file.
pub(crate) fn is_same_path(left: &str, right: &str) -> bool {
    let normalize =
        |path: &str| embra::AssetPath::new(path).map_or_else(|_| path.into(), |p| p.to_string());
    embra::asset::is_same_name(&normalize(left), &normalize(right))
}
