//! The server objects of one draw call, which are reused from frame to frame.

use godot::classes::RenderingServer;
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting};
use godot::prelude::*;

use super::rid::OwnedRid;

/// Bounds that no camera culls. The manager has culled the instances already.
pub(super) const UNBOUNDED: Aabb = Aabb::new(Vector3::splat(-1e7), Vector3::splat(2e7));
/// The fewest instances that a MultiMesh is allocated for.
const MIN_CAPACITY: usize = 64;

/// The state of a draw in a 3D scene.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct WorldPlacement {
    pub(super) scenario: Rid,
    pub(super) layers: u32,
    pub(super) bounds: Aabb,
    pub(super) sorting_offset: f32,
    pub(super) casts_shadows: bool,
}

/// The state of a draw on a canvas.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CanvasPlacement {
    pub(super) parent: Rid,
    /// The position among the children of `parent`.
    pub(super) order: i32,
    /// The bounds in the space of `parent`.
    pub(super) bounds: Rect2,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Placement {
    World(WorldPlacement),
    Canvas(CanvasPlacement),
}

/// A MultiMesh with a material of its own, which names the draw's header. Its instance buffer is never written.
pub(super) struct DrawSlot {
    pub(super) draw_index: usize,
    /// A 3D instance or a canvas item. It is first, so that it is freed before what it refers to.
    item: OwnedRid,
    multimesh: OwnedRid,
    _material: OwnedRid,
    capacity: usize,
    placement: Option<Placement>,
    is_canvas: bool,
    is_visible: bool,
}

impl DrawSlot {
    pub(super) fn new(draw_index: usize, mesh: Rid, material: OwnedRid, is_canvas: bool) -> Self {
        let mut server = RenderingServer::singleton();
        let multimesh = OwnedRid(server.multimesh_create());
        server.multimesh_set_mesh(multimesh.0, mesh);
        let item = OwnedRid(if is_canvas {
            server.canvas_item_create()
        } else {
            server.instance_create()
        });
        if is_canvas {
            server.canvas_item_set_material(item.0, material.0);
            // Its parent's layers apply.
            server.canvas_item_set_visibility_layer(item.0, u32::MAX);
            server.canvas_item_add_multimesh(item.0, multimesh.0);
        } else {
            server.instance_set_base(item.0, multimesh.0);
            server.instance_geometry_set_material_override(item.0, material.0);
        }
        Self {
            draw_index,
            item,
            multimesh,
            _material: material,
            capacity: 0,
            placement: None,
            is_canvas,
            is_visible: true,
        }
    }

    /// Draws `instance_count` particles at `placement`.
    pub(super) fn show(
        &mut self,
        server: &mut Gd<RenderingServer>,
        instance_count: usize,
        placement: Placement,
    ) {
        if instance_count > self.capacity {
            self.capacity = instance_count.next_power_of_two().max(MIN_CAPACITY);
            server.multimesh_allocate_data(
                self.multimesh.0,
                self.capacity as i32,
                MultimeshTransformFormat::TRANSFORM_2D,
            );
        }
        server.multimesh_set_visible_instances(self.multimesh.0, instance_count as i32);
        self.set_visible(server, true);
        match (placement, self.placement.replace(placement)) {
            (Placement::World(new), Some(Placement::World(old))) => {
                self.place_in_world(server, new, Some(old))
            }
            (Placement::World(new), _) => self.place_in_world(server, new, None),
            (Placement::Canvas(new), Some(Placement::Canvas(old))) => {
                self.place_on_canvas(server, new, Some(old))
            }
            (Placement::Canvas(new), _) => self.place_on_canvas(server, new, None),
        }
    }

    pub(super) fn set_visible(&mut self, server: &mut Gd<RenderingServer>, is_visible: bool) {
        match std::mem::replace(&mut self.is_visible, is_visible) {
            was_visible if was_visible == is_visible => {}
            _ if self.is_canvas => server.canvas_item_set_visible(self.item.0, is_visible),
            _ => server.instance_set_visible(self.item.0, is_visible),
        }
    }

    fn place_in_world(
        &self,
        server: &mut Gd<RenderingServer>,
        new: WorldPlacement,
        old: Option<WorldPlacement>,
    ) {
        let item = self.item.0;
        if old.is_none_or(|old| old.bounds != new.bounds) {
            server.instance_set_custom_aabb(item, new.bounds);
        }
        if old.is_none_or(|old| old.scenario != new.scenario) {
            server.instance_set_scenario(item, new.scenario);
        }
        if old.is_none_or(|old| old.layers != new.layers) {
            server.instance_set_layer_mask(item, new.layers);
        }
        if old.is_none_or(|old| old.sorting_offset != new.sorting_offset) {
            server.instance_set_pivot_data(item, new.sorting_offset, false);
        }
        if old.is_none_or(|old| old.casts_shadows != new.casts_shadows) {
            let setting = if new.casts_shadows {
                ShadowCastingSetting::DOUBLE_SIDED
            } else {
                ShadowCastingSetting::OFF
            };
            server.instance_geometry_set_cast_shadows_setting(item, setting);
        }
    }

    fn place_on_canvas(
        &self,
        server: &mut Gd<RenderingServer>,
        new: CanvasPlacement,
        old: Option<CanvasPlacement>,
    ) {
        let item = self.item.0;
        if old.is_none_or(|old| old.parent != new.parent) {
            server.canvas_item_set_parent(item, new.parent);
        }
        if old.is_none_or(|old| old.order != new.order) {
            server.canvas_item_set_draw_index(item, new.order);
        }
        if old.is_none_or(|old| old.bounds != new.bounds) {
            server.canvas_item_set_custom_rect_ex(item, true).rect(new.bounds).done();
        }
    }
}
