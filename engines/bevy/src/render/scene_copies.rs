//! The textures that receive a camera's depth and color.

use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use embra_wgpu::{Target, View};
use wgpu::{TextureUsages, TextureView};

#[derive(Default)]
pub(super) struct SceneCopies {
    pub(super) depth: Option<TextureView>,
    /// Covers only the camera's viewport.
    pub(super) color: Option<TextureView>,
    target_size: Option<UVec2>,
    viewport_size: Option<UVec2>,
}

impl SceneCopies {
    /// Recreates the textures if the size of `camera` has changed, and binds them to `view`.
    pub(super) fn resize_for_camera(
        &mut self,
        device: &RenderDevice,
        camera: &Camera,
        target: Target,
        has_depth: bool,
        view: &mut View,
    ) {
        let target_size = camera.physical_target_size();
        let viewport_size = camera.physical_viewport_size();
        if target_size == self.target_size && viewport_size == self.viewport_size {
            return;
        }
        let create_texture = |size: Option<UVec2>, format, sample_count| {
            let size = size.filter(|size| size.min_element() > 0)?;
            let texture = device.wgpu_device().create_texture(&wgpu::TextureDescriptor {
                label: Some("embra scene copy"),
                size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::TEXTURE_BINDING
                    | TextureUsages::COPY_DST
                    | TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            });
            Some(texture.create_view(&default()))
        };
        let depth = target
            .depth
            .filter(|_| has_depth)
            .and_then(|depth| create_texture(target_size, depth.format, target.samples));
        *self = Self {
            depth,
            color: create_texture(viewport_size, target.color, 1),
            target_size,
            viewport_size,
        };
        view.set_scene(self.depth.as_ref(), self.color.as_ref());
    }
}
