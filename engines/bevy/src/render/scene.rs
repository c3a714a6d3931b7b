//! Copies the scene's depth and color, only in frames whose particles read them.

use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::view::{ViewDepthStencilTexture, ViewTarget};
use embra::Phase;
use wgpu::{TextureUsages, TextureView};

use super::state::{CameraView, RenderState};

pub(super) fn allow_depth_copies(mut cameras: Query<&mut Camera3d, Changed<Camera3d>>) {
    for mut camera in &mut cameras {
        camera.depth_texture_usages.0 |= TextureUsages::COPY_SRC.bits();
    }
}

pub(super) fn copy_depth(
    view: ViewQuery<(MainEntity, &ViewDepthStencilTexture)>,
    state: Res<RenderState>,
    mut context: RenderContext,
) {
    let (camera, depth) = view.into_inner();
    if let Some(camera_view) = state.views.get(&camera)
        && camera_view.view.reads_depth()
    {
        copy_camera_depth(&mut context, depth, camera_view);
    }
}

pub(super) fn copy_camera_depth(
    context: &mut RenderContext,
    depth: &ViewDepthStencilTexture,
    camera_view: &CameraView,
) {
    if let Some(copy) = camera_view.copies.depth.as_ref().map(TextureView::texture)
        && depth.texture().usage().contains(TextureUsages::COPY_SRC)
        && depth.texture().size() == copy.size()
    {
        context.command_encoder().copy_texture_to_texture(
            depth.texture().as_image_copy(),
            copy.as_image_copy(),
            copy.size(),
        );
    }
}

pub(super) fn draw_distortion(
    view: ViewQuery<(MainEntity, &ExtractedCamera, &ViewTarget, &ViewDepthStencilTexture)>,
    state: Res<RenderState>,
    mut context: RenderContext,
) {
    let (entity, camera, target, depth) = view.into_inner();
    let Some(camera_view) =
        state.views.get(&entity).filter(|camera_view| camera_view.view.reads_scene_color())
    else {
        return;
    };
    let scene = target.main_texture();
    let Some(copy) = camera_view
        .copies
        .color
        .as_ref()
        .filter(|_| scene.usage().contains(TextureUsages::COPY_SRC))
    else {
        return;
    };
    let viewport_origin =
        camera.viewport.as_ref().map_or(UVec2::ZERO, |viewport| viewport.physical_position);
    let source = wgpu::TexelCopyTextureInfo {
        origin: wgpu::Origin3d { x: viewport_origin.x, y: viewport_origin.y, z: 0 },
        ..scene.as_image_copy()
    };
    context.command_encoder().copy_texture_to_texture(
        source,
        copy.texture().as_image_copy(),
        copy.texture().size(),
    );
    let mut pass = begin_camera_pass(&mut context, camera, target, depth);
    state
        .renderer
        .draw_part(&camera_view.view, pass.wgpu_pass(), |_, phase| phase == Phase::Distortion);
}

/// Begins a pass over the current color and depth of `camera`.
pub(super) fn begin_camera_pass<'a>(
    context: &'a mut RenderContext,
    camera: &ExtractedCamera,
    target: &ViewTarget,
    depth: &ViewDepthStencilTexture,
) -> TrackedRenderPass<'a> {
    let mut pass = context.begin_tracked_render_pass(wgpu::RenderPassDescriptor {
        label: Some("embra"),
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(wgpu::StoreOp::Store)),
        ..default()
    });
    if let Some(viewport) = &camera.viewport {
        pass.set_camera_viewport(viewport);
    }
    pass
}
