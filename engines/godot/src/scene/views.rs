//! The 3D cameras that draw in the current frame.

use embra::glam::{Mat4, Vec4};
use embra_shader::godot::Target;
use godot::classes::{CanvasItem, RenderingServer, Viewport};
use godot::prelude::*;

use super::worlds::Worlds;
use crate::convert::to_matrix;
use crate::dynamic::DynamicObject;
use crate::mask::LAYER_BITS;

pub(crate) struct View {
    pub(crate) camera: embra::Camera,
    pub(crate) world_from_camera: Mat4,
    pub(crate) world: Gd<Object>,
    pub(crate) world_index: u32,
    pub(crate) scenario: Rid,
    pub(crate) target: Target,
    pub(crate) environment: Option<Gd<Object>>,
}

fn is_drawn(viewport: &Gd<Viewport>) -> bool {
    // SubViewport.UPDATE_DISABLED is 0. A window has no such property.
    let is_disabled =
        viewport.get("render_target_update_mode").try_to::<i64>().is_ok_and(|mode| mode == 0);
    let container = viewport.get_parent().filter(|parent| parent.is_class("SubViewportContainer"));
    !is_disabled
        && container.is_none_or(|container| container.cast::<CanvasItem>().is_visible_in_tree())
}

fn get_world_target(viewport: &Gd<Viewport>) -> Target {
    match RenderingServer::singleton().get_current_rendering_method() {
        method if method == "gl_compatibility" => Target::SpatialCompatibility,
        method if method == "mobile" && !viewport.is_using_hdr_2d() => Target::SpatialHalved,
        _ => Target::Spatial,
    }
}

impl View {
    /// Returns the view of `viewport`, unless that draws no 3D scene.
    pub(crate) fn from_viewport(viewport: &Gd<Viewport>, worlds: &mut Worlds) -> Option<Self> {
        let camera = viewport
            .find_object("get_camera_3d")
            .filter(|_| !viewport.is_3d_disabled() && is_drawn(viewport))?;
        let world = viewport.find_object("find_world_3d")?;
        let world_from_camera = to_matrix(camera.invoke("get_camera_transform", &[]));
        let projection: Projection = camera.invoke("get_camera_projection", &[]);
        let [x, y, z, w] = projection.cols.map(|column| Vec4::from(column.to_array()));
        let mask = camera.read::<u32>("cull_mask") & LAYER_BITS;
        Some(Self {
            camera: embra::Camera::new(world_from_camera.inverse(), Mat4::from_cols(x, y, z, w))
                .with_mask(mask),
            world_from_camera,
            world_index: worlds.get_or_assign_index(&world),
            scenario: world.read("scenario"),
            target: get_world_target(viewport),
            environment: (camera.find_object("get_environment"))
                .or_else(|| world.find_object("get_environment"))
                .or_else(|| world.find_object("get_fallback_environment")),
            world,
        })
    }
}
