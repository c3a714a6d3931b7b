//! Draws the blended particles of a camera with [`HalfResolutionParticles`], after Bevy's transparent pass.

use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::view::{ViewDepthStencilTexture, ViewTarget};

use super::scene::{begin_camera_pass, copy_camera_depth};
use super::state::RenderState;

/// Makes a 3D camera draw blended particles at half its resolution, which shades a quarter of their fragments. They
/// are then drawn over all of Bevy's transparent objects. It has no effect on WebGL2.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct HalfResolutionParticles;

pub(super) fn draw_half_resolution(
    view: ViewQuery<(MainEntity, &ExtractedCamera, &ViewTarget, &ViewDepthStencilTexture)>,
    state: Res<RenderState>,
    mut context: RenderContext,
) {
    let (entity, camera, target, depth) = view.into_inner();
    let Some(camera_view) = state.views.get(&entity) else { return };
    let Some(half_pass) = camera_view.half_pass.as_ref().filter(|pass| pass.is_active()) else {
        return;
    };
    // The depth now includes opaque particles.
    copy_camera_depth(&mut context, depth, camera_view);
    let viewport = camera.viewport.as_ref().map(|viewport| {
        let UVec2 { x, y } = viewport.physical_position;
        [x, y, viewport.physical_size.x, viewport.physical_size.y]
    });
    half_pass.render(&state.renderer, context.command_encoder(), viewport);
    half_pass.composite(begin_camera_pass(&mut context, camera, target, depth).wgpu_pass());
}
