//! Linear RGBA colors.

use embra_kernel::Interval;
use serde::{Deserialize, Serialize};

use crate::error::{Diagnostic, quote_text};

/// Linear red, green and blue, which may exceed 1, and straight (not premultiplied) alpha.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Color(pub [f32; 4]);

impl Color {
    /// Opaque white, the identity tint.
    pub const WHITE: Self = Self([1.0; 4]);

    /// The valid range of a channel.
    pub const LIMITS: Interval = Interval::new(0.0, 65504.0);

    /// The suggestion in an error about the syntax of a color.
    pub const SYNTAX_HELP: &str =
        "write sRGB as \"#rrggbb\" or \"#rrggbbaa\", or linear light as [r, g, b] or [r, g, b, a]";

    /// Converts 8-bit sRGB channels and alpha.
    pub fn srgba(r: u8, g: u8, b: u8, a: u8) -> Self {
        Self::from_srgb([r, g, b, a].map(|byte| f32::from(byte) / 255.0))
    }

    /// Converts sRGB channels and alpha in the range 0 to 1.
    pub fn from_srgb([r, g, b, a]: [f32; 4]) -> Self {
        let to_linear = |channel: f32| match channel {
            dark @ ..=0.04045 => dark / 12.92,
            light => libm::powf((light + 0.055) / 1.055, 2.4),
        };
        Self([to_linear(r), to_linear(g), to_linear(b), a])
    }

    /// Returns the sRGB channels and the alpha.
    pub fn to_srgb(self) -> [f32; 4] {
        let encode = |channel: f32| match channel {
            dark @ ..=0.003_130_8 => dark * 12.92,
            light => 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055,
        };
        let [r, g, b, a] = self.0;
        [encode(r), encode(g), encode(b), a]
    }

    /// Parses sRGB in the form `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`.
    pub fn hex(text: &str) -> Result<Self, Diagnostic> {
        let digits = text.trim().strip_prefix('#').unwrap_or_default().chars();
        let digits: Option<Vec<_>> =
            digits.map(|digit| digit.to_digit(16).map(|value| value as u8)).collect();
        let bytes: Vec<_> = match digits.as_deref().unwrap_or_default() {
            short if short.len() <= 4 => short.iter().map(|digit| digit * 17).collect(),
            long if long.len() % 2 == 0 => {
                long.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect()
            }
            _ => Vec::new(),
        };
        match bytes[..] {
            [r, g, b] => Ok(Self::srgba(r, g, b, 255)),
            [r, g, b, a] => Ok(Self::srgba(r, g, b, a)),
            _ => Err(Diagnostic::new(format!("{} is not a color", quote_text(text)))
                .help(Self::SYNTAX_HELP)),
        }
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

impl From<[f32; 3]> for Color {
    fn from([r, g, b]: [f32; 3]) -> Self {
        Self([r, g, b, 1.0])
    }
}

impl From<[f32; 4]> for Color {
    fn from(channels: [f32; 4]) -> Self {
        Self(channels)
    }
}
