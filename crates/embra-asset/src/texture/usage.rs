//! The interpretations of a texture's channels.

use serde::{Deserialize, Serialize};

/// How a texture's channels are interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureUsage {
    /// sRGB color with straight alpha.
    Color,
    /// sRGB color that is already premultiplied by alpha.
    Premultiplied,
    /// Linear values, which the mip builder multiplies by alpha.
    Data,
    /// Four independent linear channels, which the mip builder does not multiply by alpha.
    Packed,
}

impl TextureUsage {
    /// Returns whether the color channels of an integer format are sRGB-encoded.
    pub fn is_srgb(self) -> bool {
        matches!(self, Self::Color | Self::Premultiplied)
    }

    /// Returns whether the color channels are multiplied by alpha.
    pub fn premultiplies(self) -> bool {
        matches!(self, Self::Color | Self::Data)
    }
}
