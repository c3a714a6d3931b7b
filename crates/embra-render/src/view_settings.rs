//! The per-view inputs of a draw list.

use std::ops::RangeInclusive;
use std::sync::Arc;

use embra_asset::Material;
use embra_sim::Batch;

use crate::camera::Camera;
use crate::draw::Phase;

/// Selects the batches that one view draws, and how they are sorted.
#[derive(Clone, Debug)]
pub struct ViewSettings<'a> {
    /// The camera, whose frustum and mask cull the batches.
    pub camera: Camera,
    /// The layers to draw.
    pub layers: RangeInclusive<i32>,
    /// The render queues to draw.
    pub phases: RangeInclusive<Phase>,
    /// A batch is drawn only if its mask shares a bit with this mask.
    pub mask: u32,
    /// Batches with one of these materials, compared by pointer, are not drawn.
    pub hidden_materials: &'a [Arc<Material>],
    /// The view depths of the host's transparent objects, in any order. Draws are split into
    /// sections at these depths.
    pub split_depths: &'a [f32],
    /// Whether the host binds a copy of the scene color. If not, distortion is not drawn.
    pub has_scene_color: bool,
}

impl ViewSettings<'_> {
    /// Returns settings that draw every layer and mask in one section, without scene color.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            layers: i32::MIN..=i32::MAX,
            phases: Phase::ALL,
            mask: u32::MAX,
            hidden_materials: &[],
            split_depths: &[],
            has_scene_color: false,
        }
    }

    /// Returns whether `batch` passes the layer, phase, mask and material filters.
    pub(crate) fn includes_batch(&self, batch: &Batch) -> bool {
        self.layers.contains(&batch.layer)
            && self.phases.contains(&Phase::from_batch(batch))
            && self.mask & batch.mask != 0
            && !self.hidden_materials.iter().any(|hidden| Arc::ptr_eq(hidden, batch.material))
    }
}
