//! The keys that say how a material reads a texture.

use crate::{ColorValue, PairValue, Value, choice, settings};

choice! {
    /// What a texture shows outside its edges.
    pub enum TextureWrap {
        /// `repeat` if the texture is tiled, scrolled or offset along this axis, and otherwise `clamp`.
        Auto as "auto",
        /// The texture repeats.
        Repeat as "repeat",
        /// The edge's pixels continue.
        Clamp as "clamp",
        /// The texture repeats, and every second copy is mirrored.
        Mirror as "mirror",
        /// Nothing: transparent black.
        Border as "border",
    }
}

choice! {
    /// The channel of a texture that a material reads.
    pub enum Channel {
        /// All of a color texture. Of a mask, red times alpha.
        Auto as "auto",
        /// Red, as linear data.
        Red as "red",
        /// Green, as linear data.
        Green as "green",
        /// Blue, as linear data.
        Blue as "blue",
        /// Alpha.
        Alpha as "alpha",
        /// A weighted sum of red, green and blue, times alpha.
        Luminance as "luminance",
    }
}

choice! {
    /// Where the alpha of a material's texture comes from.
    pub enum AlphaSource {
        /// `luminance` for an opaque image with a dark background, and otherwise `alpha`.
        Auto as "auto",
        /// The image's alpha channel.
        Alpha as "alpha",
        /// The brightest channel, so that black is transparent.
        Luminance as "luminance",
    }
}

choice! {
    /// How a second color texture combines with the first.
    pub enum OverlayBlend {
        /// Multiplies the color and the alpha.
        Multiply as "multiply",
        /// Adds to the color.
        Add as "add",
        /// Covers the color, by its own alpha.
        Over as "over",
    }
}

settings! {
    /// An additional texture. A string alone is its `texture`. Except for an `overlay`, it is sampled as linear
    /// data and not as sRGB.
    pub struct TextureMap as "map" shorthand texture {
        /// The texture file, relative to the effect file, or a `builtin:` texture.
        texture: String = "";
        /// The number of repeats in U and V.
        tiling: PairValue = [1.0; 2];
        /// The scroll speed, rightward and downward.
        scroll: PairValue = [0.0; 2], unit "1/s";
        /// Moves the texture rightward and downward, in repeats.
        uv_offset: PairValue = [0.0; 2];
        /// Rotates the texture counterclockwise about the center.
        uv_rotation: Value = 0.0, unit "degrees";
        /// Polar mapping: U runs clockwise from the top, and V from the center to the edge.
        polar: bool = false;
        /// The wrap mode for U.
        wrap_u: TextureWrap = TextureWrap::Auto;
        /// The wrap mode for V.
        wrap_v: TextureWrap = TextureWrap::Auto;
        /// Whether each particle has a random UV offset.
        random: bool = false;
        /// The channel that is read. A normal map and a motion map have none to select.
        channel: Channel = Channel::Auto;
        /// Whether the texture has the frames of the `flipbook`. If unset, only a normal map has.
        flipbook: Option<bool> = None;
        /// The strength of the map. For `flow`, 1 offsets UVs by up to a tenth of the texture.
        strength: Value = 1.0, from 0.0;
    }
}

settings! {
    /// Two lightmaps of a volume such as smoke, each lit from three directions. They have the frames of the
    /// `flipbook`, and are sampled as linear data.
    pub struct SixWay as "six_way" {
        /// The image with light from the right in red, from the top in green and from the back in blue. Its alpha
        /// is the opacity.
        positive: String = "";
        /// The image with light from the left in red, from the bottom in green and from the front in blue. Its
        /// alpha is the amount of `emission`.
        negative: String = "";
        /// The emitted color.
        emission: ColorValue = [0.0; 3];
    }
}
