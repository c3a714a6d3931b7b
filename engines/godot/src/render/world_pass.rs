//! Submits the draws of one 3D world.

use embra::{Batch, Bounds, Effects, Phase};
use embra_render::{DrawItem, DrawOrder};
use embra_shader::MaterialVariant;
use embra_shader::data_texture::DrawHeader;
use embra_shader::has_shadows;
use godot::prelude::*;

use super::draw_pool::{DrawCall, DrawPool};
use super::draw_slot::{Placement, UNBOUNDED, WorldPlacement};
use super::sort_keys::SortKeys;
use crate::convert::to_vector3;
use crate::mask::{Destination, LAYER_BITS};
use crate::scene::index::SceneIndex;
use crate::scene::lighting::{create_fog, create_lighting};
use crate::scene::views::View;

/// The inputs of a frame's 3D draws.
pub(super) struct WorldPass<'a> {
    pub(super) effects: &'a Effects,
    pub(super) batches: &'a [Batch<'a>],
    pub(super) index: &'a SceneIndex,
}

fn is_in_world(mask: u32, view: &View) -> bool {
    matches!(Destination::from_mask(mask), Destination::World { world_index, .. } if world_index == view.world_index)
}

/// Returns the bounds of `batch`, which a positional light needs in order to update its shadow map.
fn get_shadow_bounds(batch: &Batch) -> Aabb {
    let Bounds { min, max } = batch.bounds;
    if (max - min).is_finite() {
        Aabb::new(to_vector3(min), to_vector3(max - min))
    } else {
        UNBOUNDED
    }
}

impl WorldPass<'_> {
    /// Submits the draws of the world that all of `views` show. Each view has its own order, in `orders`.
    ///
    /// Godot shows an instance to every camera of its world. So each view's draws name its pose, and the shader skips
    /// them for the other cameras.
    pub(super) fn submit_world(
        &self,
        pool: &mut DrawPool,
        views: &[&View],
        orders: &mut [DrawOrder],
    ) {
        let cameras_address =
            pool.data.push_cameras(views.iter().map(|view| view.world_from_camera));
        let camera_count = if views.len() > 1 { views.len() as u32 } else { 0 };
        for (camera_index, (view, order)) in (0..).zip(views.iter().zip(orders)) {
            let lights = self.effects.lights().iter().zip(self.effects.get_light_masks());
            let lights =
                lights.filter(|&(_, &mask)| is_in_world(mask, view)).map(|(light, _)| *light);
            let view_address =
                pool.data.push_view(&create_lighting(view, self.index, lights), &create_fog(view));
            let header = DrawHeader {
                view_address,
                cameras_address,
                camera_count,
                camera_index,
                ..DrawHeader::default()
            };
            self.submit_view(pool, view, order, header);
        }
    }

    fn submit_view(
        &self,
        pool: &mut DrawPool,
        view: &View,
        order: &mut DrawOrder,
        view_header: DrawHeader,
    ) {
        let stateless_positions =
            self.batches.iter().filter_map(|batch| Some(batch.stateless?.get_positions()));
        let stateless_count =
            stateless_positions.map(|positions| (positions.end - positions.start) as usize).sum();
        let mut keys = SortKeys::new(view, &self.index.transparent_objects, stateless_count);
        order.set_split_depths(&keys.split_depths);
        // Solid particles need no order, so all cameras and shadow maps share the first view's draws.
        let is_solid = |batch: &Batch| Phase::from_batch(batch) == Phase::Solid;
        order.build(self.batches.iter().copied(), &view.camera.view, |batch| {
            is_in_world(batch.mask, view) && (view_header.camera_index == 0 || !is_solid(batch))
        });
        for draws in order.get_draws().chunk_by(|a, b| a.section == b.section) {
            let centers = draws
                .iter()
                .map(|draw| self.batches[draw.batch].bounds)
                .map(|bounds| bounds.min.midpoint(bounds.max));
            let center = centers.sum::<embra::glam::Vec3>() / draws.len() as f32;
            let offsets = keys.assign_offsets(draws[0].section as usize, draws.len(), center);
            for (draw, sorting_offset) in draws.iter().zip(offsets) {
                let item = DrawItem::new(order, draw, self.batches[draw.batch]);
                let records = pool.data.push_records(&item, draw.batch, &view.camera.view);
                let casts_shadows = has_shadows(item.batch.material);
                let camera_count = if is_solid(&item.batch) { 0 } else { view_header.camera_count };
                pool.submit_draw(DrawCall {
                    variant: MaterialVariant::from_batch(&item.batch),
                    target: view.target,
                    header: DrawHeader { records: records.addresses, camera_count, ..view_header },
                    instance_count: records.instance_count,
                    placement: Placement::World(WorldPlacement {
                        scenario: view.scenario,
                        layers: item.batch.mask & LAYER_BITS,
                        bounds: if casts_shadows {
                            get_shadow_bounds(&item.batch)
                        } else {
                            UNBOUNDED
                        },
                        sorting_offset,
                        casts_shadows,
                    }),
                });
            }
        }
    }
}
