//! The formats of a [`Stage`](crate::Stage).

use wgpu::TextureFormat;

use crate::target::Depth;

pub(super) const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const DEPTH: Depth =
    Depth { format: TextureFormat::Depth32Float, reversed: false, writable: true };
pub(super) const SAMPLE_COUNT: u32 = 4;
