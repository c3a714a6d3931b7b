//! Decoded images, and their mip chains.

mod blocks;
mod file;
mod mip_chain;
mod usage;

use std::fmt;
use std::sync::Arc;

pub use blocks::{BlockFormat, Blocks, TexelConversion};
pub use file::{MipBuilder, TextureFile};
pub(crate) use mip_chain::ChannelLayout;
pub use mip_chain::{MipBand, MipChain, TextureFormat};
pub use usage::TextureUsage;

/// An image that a material samples.
#[derive(Clone, PartialEq, Eq)]
pub struct Texture {
    size: [u32; 2],
    frames_per_side: u32,
    pixels: Pixels,
    file: Option<Arc<dyn TextureFile>>,
}

/// The pixels of a [`Texture`], top row first.
#[derive(Clone, PartialEq, Eq)]
pub enum Pixels {
    /// The RGBA pixels of an image file, with straight alpha. They only approximate a [`Texture::file`].
    Rgba8(Vec<[u8; 4]>),
    /// The pixels of a built-in texture: linear half floats with premultiplied alpha. In 8 bits, their
    /// faint edges would band under a bright color.
    Rgba16Float(Vec<[u16; 4]>),
    /// The mip chain of a texture from a pack.
    Cooked(MipChain),
}

impl Texture {
    /// Creates a texture of `size` pixels, with `frames_per_side` flipbook frames along each axis.
    ///
    /// # Panics
    /// If `pixels` does not match `size`.
    pub fn new(size: [u32; 2], frames_per_side: u32, pixels: Pixels) -> Self {
        let pixel_count = size[0] as usize * size[1] as usize;
        match &pixels {
            Pixels::Rgba8(pixels) => assert_eq!(pixels.len(), pixel_count),
            Pixels::Rgba16Float(pixels) => assert_eq!(pixels.len(), pixel_count),
            Pixels::Cooked(chain) => assert_eq!(chain.size, size),
        }
        Self { size, frames_per_side, pixels, file: None }
    }

    /// Returns this texture as a flipbook with `frames_per_side` frames along each axis.
    pub fn with_frames_per_side(self, frames_per_side: u32) -> Self {
        Self { frames_per_side, ..self }
    }

    /// Returns this texture with `file` as the source of its mip chains.
    pub fn with_file(self, file: impl TextureFile + 'static) -> Self {
        Self { file: Some(Arc::new(file)), ..self }
    }

    /// The data of the image file, if that has more than one level of 8-bit pixels.
    pub fn file(&self) -> Option<&dyn TextureFile> {
        self.file.as_deref()
    }

    /// Returns the conversion that a shader must apply to the samples of this texture's chain for `usage`.
    pub fn get_conversion(&self, usage: TextureUsage) -> TexelConversion {
        match (&self.file, &self.pixels) {
            (Some(file), _) => file.get_conversion(usage),
            (None, Pixels::Cooked(chain)) => chain.conversion,
            (None, _) => TexelConversion::None,
        }
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The columns and rows of frames in a built-in flipbook, or `[1, 1]` for any other texture.
    pub fn frames(&self) -> [u32; 2] {
        [self.frames_per_side; 2]
    }

    /// The pixels.
    pub fn pixels(&self) -> &Pixels {
        &self.pixels
    }

    /// Returns the mip chain of a texture from a pack.
    pub fn get_cooked_chain(&self) -> Option<&MipChain> {
        let Pixels::Cooked(chain) = &self.pixels else { return None };
        Some(chain)
    }
}

impl Default for Texture {
    /// One white pixel.
    fn default() -> Self {
        Self::new([1; 2], 1, Pixels::Rgba8(vec![[u8::MAX; 4]]))
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({} × {})", self.size[0], self.size[1])
    }
}
