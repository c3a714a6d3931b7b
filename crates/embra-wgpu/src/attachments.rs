//! Begins render passes.

use wgpu::TextureView;

/// The attachments of a render pass.
#[derive(Clone, Copy, Default)]
pub(crate) struct Attachments<'a> {
    pub(crate) color: Option<&'a TextureView>,
    pub(crate) resolve_target: Option<&'a TextureView>,
    pub(crate) depth: Option<&'a TextureView>,
}

impl<'a> Attachments<'a> {
    pub(crate) fn from_color(color: &'a TextureView) -> Self {
        Self { color: Some(color), ..Self::default() }
    }

    /// Begins a render pass. With a `clear_color`, depth is cleared to 1 too. Without one, the
    /// attachments keep their contents.
    pub(crate) fn begin_pass<'pass>(
        self,
        encoder: &'pass mut wgpu::CommandEncoder,
        clear_color: Option<wgpu::Color>,
    ) -> wgpu::RenderPass<'pass> {
        self.begin_pass_with_clears(encoder, clear_color, clear_color.and(Some(1.0)))
    }

    /// Begins a render pass, in which an attachment without a clear value keeps its contents.
    pub(crate) fn begin_pass_with_clears<'pass>(
        self,
        encoder: &'pass mut wgpu::CommandEncoder,
        clear_color: Option<wgpu::Color>,
        clear_depth: Option<f32>,
    ) -> wgpu::RenderPass<'pass> {
        let color_attachments = [self.color.map(|view| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: self.resolve_target,
            ops: create_operations(clear_color),
        })];
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: if self.color.is_some() { &color_attachments } else { &[] },
            depth_stencil_attachment: self.depth.map(|view| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(create_operations(clear_depth)),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        })
    }
}

fn create_operations<T>(clear_value: Option<T>) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: clear_value.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: wgpu::StoreOp::Store,
    }
}
