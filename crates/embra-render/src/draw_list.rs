//! One view's culled and sorted draws.

use embra_sim::Batch;

use crate::camera::Frustum;
use crate::draw::{Draw, Phase};
use crate::draw_order::DrawOrder;
use crate::vertex_streams::VertexStreams;
use crate::view_settings::ViewSettings;

/// The draws of one view. Keep one list for each view and rebuild it every frame: it then does not
/// allocate, and the order is stable over time.
#[derive(Clone, Default)]
pub struct DrawList {
    order: DrawOrder,
    has_scene_color: bool,
    reads_scene_depth: bool,
}

/// One draw call, with its data.
#[derive(Clone, Copy, Debug)]
pub struct DrawItem<'a> {
    /// The draw's layer, phase, section and record range.
    pub draw: &'a Draw,
    /// The batch that `draw.records` indexes: the sorted copy, if the draw was sorted on the CPU.
    pub batch: Batch<'a>,
}

impl<'a> DrawItem<'a> {
    /// Returns the item of `draw`, which is a draw of `batch` from the last build of `order`.
    pub fn new(order: &'a DrawOrder, draw: &'a Draw, mut batch: Batch<'a>) -> Self {
        if draw.is_sorted && batch.on_device.is_none() {
            batch = order.get_sorted_batch(draw.batch, batch);
        }
        Self { draw, batch }
    }

    /// Returns the records of this draw.
    ///
    /// # Panics
    ///
    /// Panics if the batch is sorted and on a GPU, where the CPU has no records.
    pub fn get_streams(&self) -> VertexStreams<'a> {
        VertexStreams::from_batch(&self.batch).slice_records(self.draw.records.clone())
    }
}

impl DrawList {
    /// Culls `batches` by the camera and the filters of `settings`, and sorts the remaining batches into draws.
    pub fn build(&mut self, batches: &[Batch], settings: &ViewSettings) {
        let frustum = Frustum::new(&settings.camera);
        self.order.set_split_depths(settings.split_depths);
        self.order.build(batches.iter().copied(), &settings.camera.view, |batch| {
            settings.includes_batch(batch) && frustum.may_see_batch(batch)
        });
        self.has_scene_color = settings.has_scene_color;
        self.reads_scene_depth = self
            .order
            .get_draws()
            .iter()
            .any(|draw| batches[draw.batch].material.settings.reads_scene_depth);
    }

    /// Iterates over the draws in submission order.
    pub fn iter_draws(&self) -> impl Iterator<Item = &Draw> {
        let draws = self.order.get_draws().iter();
        draws.filter(|draw| self.has_scene_color || draw.phase != Phase::Distortion)
    }

    /// Iterates over the draws with their batches. `batches` must be those of the last build.
    pub fn iter_items<'a>(&'a self, batches: &'a [Batch]) -> impl Iterator<Item = DrawItem<'a>> {
        self.iter_draws().map(|draw| DrawItem::new(&self.order, draw, batches[draw.batch]))
    }

    /// Returns whether a visible batch uses the scene depth, for soft particles or decals.
    pub fn reads_scene_depth(&self) -> bool {
        self.reads_scene_depth
    }

    /// Returns whether a visible batch uses the scene color, even if the view has none bound.
    pub fn reads_scene_color(&self) -> bool {
        self.order.get_draws().iter().any(|draw| draw.phase == Phase::Distortion)
    }
}
