//! A draw call, and the render queue that it belongs to.

use std::ops::{Range, RangeInclusive};

use embra_asset::material::{Blend, Geometry};
use embra_sim::Batch;

use crate::depth::key_to_depth;

/// A render queue. Each layer draws its queues in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    /// Unsorted decals. They come first, because the scene depth that they project onto lacks solid particles,
    /// which they would otherwise cover.
    Decal,
    /// Opaque and alpha-tested particles, which write depth.
    Solid,
    /// Particles that sample a copy of the scene color.
    Distortion,
    /// Unsorted particles with alpha, premultiplied or multiply blending.
    Covering,
    /// Sorted particles, back to front.
    Sorted,
    /// Unsorted particles with additive blending.
    Glowing,
}

impl Phase {
    /// Every render queue.
    pub const ALL: RangeInclusive<Self> = Self::Decal..=Self::Glowing;

    /// Returns the render queue of `batch`.
    pub fn from_batch(batch: &Batch) -> Self {
        let settings = &batch.material.settings;
        let is_decal = matches!(batch.material.geometry, Geometry::Decals);
        match settings.blend {
            _ if settings.reads_scene_color => Self::Distortion,
            Blend::Opaque | Blend::Cutout if is_decal => Self::Decal,
            Blend::Opaque | Blend::Cutout => Self::Solid,
            _ if settings.is_sorted() => Self::Sorted,
            _ if is_decal => Self::Decal,
            Blend::Additive => Self::Glowing,
            _ => Self::Covering,
        }
    }
}

/// One draw call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Draw {
    /// The index of the batch.
    pub batch: usize,
    /// The layer of the batch.
    pub layer: i32,
    /// The render queue of the batch.
    pub phase: Phase,
    /// The number of [split depths](crate::DrawOrder::set_split_depths) behind this draw.
    pub section: u32,
    /// Whether `records` indexes the [sorted copy](crate::DrawOrder::get_sorted_batch) of the batch.
    pub is_sorted: bool,
    /// The range of records to draw.
    pub records: Range<usize>,
    /// Replaces `records` for a sorted batch on a GPU: the range of sort keys to draw. A key is the
    /// top 21 bits of a [depth](crate::DepthPlane), mapped to decrease as the depth increases.
    /// A stateless batch draws the particles with these keys, or all if the range is empty.
    pub keys: Range<u32>,
}

impl Draw {
    /// For a stateless batch, returns the [depths](crate::DepthPlane) of the particles to draw. A particle exactly at
    /// the lower bound belongs to the next section.
    pub fn get_depth_range(&self) -> RangeInclusive<f32> {
        match self.keys.is_empty() {
            true => f32::MIN..=f32::MAX,
            false => key_to_depth(self.keys.end)..=key_to_depth(self.keys.start),
        }
    }
}
