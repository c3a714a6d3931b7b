//! The ways to refer to an effect in a call.

use embra_asset::AssetPath;

use crate::ids::EffectId;

/// Refers to an effect by its id, its path from the source's root, or its name. The name is the one
/// passed to [`add`](crate::Effects::add), or else the file name up to the first dot.
#[derive(Clone, Copy, Debug)]
pub enum EffectRef<'a> {
    /// An id.
    Id(EffectId),
    /// A path or a name.
    Text(&'a str),
    /// A parsed path.
    Path(&'a AssetPath),
}

impl From<EffectId> for EffectRef<'_> {
    fn from(id: EffectId) -> Self {
        Self::Id(id)
    }
}

impl<'a> From<&'a str> for EffectRef<'a> {
    fn from(path_or_name: &'a str) -> Self {
        Self::Text(path_or_name)
    }
}

impl<'a> From<&'a String> for EffectRef<'a> {
    fn from(path_or_name: &'a String) -> Self {
        Self::Text(path_or_name)
    }
}

impl<'a> From<&'a AssetPath> for EffectRef<'a> {
    fn from(path: &'a AssetPath) -> Self {
        Self::Path(path)
    }
}
