//! Bloom and tone mapping.

use wgpu::{BindingResource, TextureFormat, TextureUsages};

use super::pass::HDR_FORMAT;
use crate::attachments::Attachments;
use crate::bindings::{self, SAMPLER, SamplerOptions, get_texture_binding_type};
use crate::pipeline::{create_pipeline_descriptor, create_shader_module};

const OUTPUT_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// The approximate height in pixels of the smallest bloom level, so that bloom scales with the image.
const MIN_BLOOM_HEIGHT: u32 = 6;
const CLEAR_COLOR: Option<wgpu::Color> = Some(wgpu::Color::TRANSPARENT);

/// How the HDR image is converted to the output image.
#[derive(Clone, Copy)]
pub(super) enum OutputMode {
    Opaque,
    Transparent,
    HeatMap,
}

pub(super) struct PostProcess {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    threshold_pipeline: wgpu::RenderPipeline,
    blur_pipeline: wgpu::RenderPipeline,
    /// Indexed by [`OutputMode`].
    output_pipelines: [wgpu::RenderPipeline; 3],
}

struct BloomLevel {
    view: wgpu::TextureView,
    bind_group: wgpu::BindGroup,
}

/// The textures for one image size.
pub(super) struct PostProcessTextures {
    hdr_bind_group: wgpu::BindGroup,
    /// Each level has half the size of the previous level. There is at least one.
    bloom_levels: Vec<BloomLevel>,
    pub(super) output: wgpu::TextureView,
}

impl PostProcessTextures {
    /// Clears the bloom level that the output pass samples.
    pub(super) fn clear_bloom(&self, encoder: &mut wgpu::CommandEncoder) {
        Attachments::from_color(&self.bloom_levels[0].view).begin_pass(encoder, CLEAR_COLOR);
    }
}

impl PostProcess {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let module = create_shader_module(device, include_str!("post_process.wgsl"));
        let layout = bindings::create_render_layout(
            device,
            [get_texture_binding_type(true, false), SAMPLER],
        );
        let create_pipeline = |entry_point, input_count: usize, target: wgpu::ColorTargetState| {
            let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &vec![Some(&layout); input_count],
                ..Default::default()
            });
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                layout: Some(&pipeline_layout),
                ..create_pipeline_descriptor(&module, Some(entry_point), &[Some(target)])
            })
        };
        // The bloom shaders return an alpha of 0, which makes this blend state additive.
        let additive_target = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ..HDR_FORMAT.into()
        };
        Self {
            threshold_pipeline: create_pipeline("threshold_bloom", 1, additive_target.clone()),
            blur_pipeline: create_pipeline("blur_bloom", 1, additive_target),
            output_pipelines: ["output_opaque", "output_transparent", "output_heat_map"]
                .map(|entry_point| create_pipeline(entry_point, 2, OUTPUT_FORMAT.into())),
            sampler: bindings::create_sampler(device, SamplerOptions::LINEAR_CLAMPED),
            layout,
        }
    }

    /// Creates the textures for processing `hdr_color`, whose width and height are `size`.
    pub(super) fn create_textures(
        &self,
        device: &wgpu::Device,
        hdr_color: &wgpu::TextureView,
        size: [u32; 2],
    ) -> PostProcessTextures {
        let create_bind_group = |view: &_| {
            let resources =
                [BindingResource::TextureView(view), BindingResource::Sampler(&self.sampler)];
            bindings::create_bind_group(device, &self.layout, resources)
        };
        let create_level = |level: u32| {
            let level_size = size.map(|side| (side >> level).max(1));
            let usage = TextureUsages::TEXTURE_BINDING;
            let view = bindings::create_attachment(device, level_size, HDR_FORMAT, 1, usage);
            BloomLevel { bind_group: create_bind_group(&view), view }
        };
        let [_, height] = size;
        let level_count = (height / MIN_BLOOM_HEIGHT).max(2).ilog2();
        let output_usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        PostProcessTextures {
            hdr_bind_group: create_bind_group(hdr_color),
            bloom_levels: (1..=level_count).map(create_level).collect(),
            output: bindings::create_attachment(device, size, OUTPUT_FORMAT, 1, output_usage),
        }
    }

    /// Thresholds the HDR image, downsamples it through every level, and adds the levels back up.
    pub(super) fn record_bloom(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        textures: &PostProcessTextures,
    ) {
        let levels = &textures.bloom_levels;
        let pass = Attachments::from_color(&levels[0].view).begin_pass(encoder, CLEAR_COLOR);
        draw_fullscreen(pass, &self.threshold_pipeline, &[&textures.hdr_bind_group]);
        for [larger, smaller] in levels.array_windows() {
            let pass = Attachments::from_color(&smaller.view).begin_pass(encoder, CLEAR_COLOR);
            draw_fullscreen(pass, &self.blur_pipeline, &[&larger.bind_group]);
        }
        for [larger, smaller] in levels.array_windows().rev() {
            let pass = Attachments::from_color(&larger.view).begin_pass(encoder, None);
            draw_fullscreen(pass, &self.blur_pipeline, &[&smaller.bind_group]);
        }
    }

    /// Converts the HDR image and its bloom to `textures.output`.
    pub(super) fn record_output(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        textures: &PostProcessTextures,
        mode: OutputMode,
    ) {
        let pass = Attachments::from_color(&textures.output).begin_pass(encoder, CLEAR_COLOR);
        let inputs = [&textures.hdr_bind_group, &textures.bloom_levels[0].bind_group];
        draw_fullscreen(pass, &self.output_pipelines[mode as usize], &inputs);
    }
}

/// Draws one triangle that covers the target of `pass`.
fn draw_fullscreen(
    mut pass: wgpu::RenderPass,
    pipeline: &wgpu::RenderPipeline,
    bind_groups: &[&wgpu::BindGroup],
) {
    pass.set_pipeline(pipeline);
    for (index, &bind_group) in (0..).zip(bind_groups) {
        pass.set_bind_group(index, bind_group, &[]);
    }
    pass.draw(0..3, 0..1);
}
