//! The ground plane of a preview.

use embra_asset::Color;
use encase::{ShaderSize, ShaderType, UniformBuffer};
use glam::Vec3;

use super::pass::{DEPTH, HDR_FORMAT, SAMPLE_COUNT};
use crate::bindings::{self, UNIFORMS};
use crate::pipeline::{create_pipeline_descriptor, create_shader_module};
use crate::view::View;

/// A ground plane that receives decals and particle lights. It is invisible from below.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// The center, in world space.
    pub center: Vec3,
    /// The approximate distance from the center at which the plane fades into the background.
    pub radius: f32,
}

/// `Ground` in `ground.wgsl`.
#[derive(ShaderType)]
struct GroundBlock {
    center: Vec3,
    radius: f32,
    background: Vec3,
    grid_spacing: f32,
}

const BLOCK_SIZE: u64 = GroundBlock::SHADER_SIZE.get();

pub(super) struct GroundRenderer {
    uniform_buffer: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    depth_pipeline: wgpu::RenderPipeline,
    color_pipeline: wgpu::RenderPipeline,
}

impl GroundRenderer {
    /// Creates a renderer that uses the camera and lights of `view`.
    pub(super) fn new(device: &wgpu::Device, view: &View) -> Self {
        let module = create_shader_module(
            device,
            &[embra_shader::VIEW_WGSL, embra_shader::LIGHTING_WGSL, include_str!("ground.wgsl")]
                .concat(),
        );
        let group_layout = bindings::create_render_layout(device, [UNIFORMS; 2]);
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group_layout)],
            ..Default::default()
        });
        let targets = [Some(HDR_FORMAT.into())];
        let mut descriptor = create_pipeline_descriptor(&module, None, &targets);
        descriptor.layout = Some(&pipeline_layout);
        descriptor.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        descriptor.primitive.cull_mode = Some(wgpu::Face::Back);
        descriptor.depth_stencil = Some(DEPTH.to_state(true));
        let depth_pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            fragment: None,
            ..descriptor.clone()
        });
        descriptor.multisample.count = SAMPLE_COUNT;
        let color_pipeline = device.create_render_pipeline(&descriptor);

        let uniform_buffer =
            bindings::create_buffer(device, BLOCK_SIZE, wgpu::BufferUsages::UNIFORM);
        let resources =
            [view.bindings.get_view_buffer(), &uniform_buffer].map(wgpu::Buffer::as_entire_binding);
        let bind_group = bindings::create_bind_group(device, &group_layout, resources);
        Self { uniform_buffer, bind_group, depth_pipeline, color_pipeline }
    }

    pub(super) fn upload_uniforms(&self, queue: &wgpu::Queue, ground: Ground, background: Color) {
        let block = GroundBlock {
            // Slightly lower, so that particles exactly on the ground do not z-fight with it.
            center: ground.center.with_y(ground.center.y - ground.radius * 1e-3),
            radius: ground.radius,
            background: Vec3::from_slice(&background.0),
            grid_spacing: 10_f32.powf((ground.radius / 2.5).log10().floor()),
        };
        let mut bytes = UniformBuffer::new([0; BLOCK_SIZE as usize]);
        bytes.write(&block).expect("the array has the size of the block");
        queue.write_buffer(&self.uniform_buffer, 0, bytes.as_ref());
    }

    /// Draws into a single-sampled pass with only a depth attachment.
    pub(super) fn draw_depth(&self, pass: &mut wgpu::RenderPass) {
        self.draw_quad(pass, &self.depth_pipeline);
    }

    /// Draws into the multisampled color pass.
    pub(super) fn draw_color(&self, pass: &mut wgpu::RenderPass) {
        self.draw_quad(pass, &self.color_pipeline);
    }

    fn draw_quad(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.draw(0..4, 0..1);
    }
}
