//! Submits the draws of 2D instances.

use embra::glam::Mat4;
use embra::{Batch, Bounds};
use embra_render::{DrawItem, DrawOrder, get_screen_margin};
use embra_shader::MaterialVariant;
use embra_shader::data_texture::DrawHeader;
use embra_shader::godot::Target;
use embra_shader::{Fog, Lighting};
use godot::classes::Viewport;
use godot::prelude::*;

use super::draw_pool::{DrawCall, DrawPool};
use super::draw_slot::{CanvasPlacement, Placement};
use crate::convert::CanvasSpace;
use crate::mask::Destination;
use crate::scene::canvas_targets::{CanvasParent, CanvasTargets};

pub(super) const UNBOUNDED_RECT: Rect2 = Rect2::new(Vector2::splat(-1e7), Vector2::splat(2e7));
/// The order of a target's first draw, before the children of its node.
const ORDER_BEFORE_CHILDREN: i32 = -(1 << 24);
/// The order of a target's first draw below an ancestor or a canvas, after its other children.
const ORDER_AFTER_CHILDREN: i32 = 1 << 24;

pub(super) fn get_canvas_target(viewport: &Gd<Viewport>) -> Target {
    if viewport.is_using_hdr_2d() { Target::CanvasHdr } else { Target::Canvas }
}

/// Returns the bounds of `batch` in the space of `parent`, by which Godot culls it for each viewport.
fn get_local_bounds(batch: &Batch, parent: &CanvasParent, space: CanvasSpace) -> Rect2 {
    let Bounds { min, max } = batch.bounds;
    if !(max - min).is_finite()
        || get_screen_margin(batch.material) > 0.0
        || parent.transform.determinant() == 0.0
    {
        return UNBOUNDED_RECT;
    }
    let bounds = Rect2::from_position_end(space.to_pixels(min), space.to_pixels(max)).abs();
    parent.transform.affine_inverse() * bounds
}

#[derive(Default)]
pub(super) struct CanvasPass {
    order: DrawOrder,
    /// The indices of the frame's 2D batches, grouped by target.
    batch_indices: Vec<usize>,
}

impl CanvasPass {
    pub(super) fn submit_batches(
        &mut self,
        pool: &mut DrawPool,
        batches: &[Batch],
        targets: &mut CanvasTargets,
        space: CanvasSpace,
    ) {
        self.batch_indices.clear();
        self.batch_indices.extend(
            (0..batches.len())
                .filter(|&index| Destination::from_mask(batches[index].mask).is_canvas()),
        );
        if self.batch_indices.is_empty() {
            return;
        }
        self.batch_indices.sort_by_key(|&index| batches[index].mask);
        let view_address = pool.data.push_view(&Lighting::default(), &Fog::default());
        let header = DrawHeader {
            view_address,
            pixels_per_meter: space.pixels_per_meter,
            ..DrawHeader::default()
        };
        let mut draw_count = 0;
        for indices in self.batch_indices.chunk_by(|&a, &b| batches[a].mask == batches[b].mask) {
            let Destination::Canvas { target_id } =
                Destination::from_mask(batches[indices[0]].mask)
            else {
                continue;
            };
            let Some(parent) = targets.use_target(target_id) else { continue };
            let target = get_canvas_target(&parent.viewport);
            let first_order = if parent.is_own_item {
                ORDER_BEFORE_CHILDREN
            } else {
                ORDER_AFTER_CHILDREN + draw_count
            };
            self.order
                .build(indices.iter().map(|&index| batches[index]), &Mat4::IDENTITY, |_| true);
            for (order, draw) in (first_order..).zip(self.order.get_draws()) {
                let batch_index = indices[draw.batch];
                let item = DrawItem::new(&self.order, draw, batches[batch_index]);
                let records = pool.data.push_records(&item, batch_index, &Mat4::IDENTITY);
                let bounds = get_local_bounds(&item.batch, &parent, space);
                pool.submit_draw(DrawCall {
                    variant: MaterialVariant::from_batch(&item.batch),
                    target,
                    header: DrawHeader { records: records.addresses, ..header },
                    instance_count: records.instance_count,
                    placement: Placement::Canvas(CanvasPlacement {
                        parent: parent.rid,
                        order,
                        bounds,
                    }),
                });
                draw_count += 1;
            }
        }
    }
}
