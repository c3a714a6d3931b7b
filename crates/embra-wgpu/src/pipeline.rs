//! Render pipelines.

use embra_asset::Material;
use embra_shader::{Attribute, Blending, BufferContents, PipelineLayout, ScalarType, Source};
use wgpu::{BlendComponent, BlendFactor, BlendState, VertexFormat, VertexStepMode};

use crate::pass::Pass;

/// Returns a descriptor with the only vertex entry point of `module`, and wgpu's defaults.
/// `fragment_entry_point` may be `None` if `module` has only one.
pub(crate) fn create_pipeline_descriptor<'a>(
    module: &'a wgpu::ShaderModule,
    fragment_entry_point: Option<&'a str>,
    targets: &'a [Option<wgpu::ColorTargetState>],
) -> wgpu::RenderPipelineDescriptor<'a> {
    wgpu::RenderPipelineDescriptor {
        label: Some("embra"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: fragment_entry_point,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }
}

/// Compiles the WGSL `source`.
pub(crate) fn create_shader_module(device: &wgpu::Device, source: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("embra"),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    })
}

fn to_vertex_attribute(attribute: &Attribute) -> wgpu::VertexAttribute {
    let format = match (attribute.scalar_type, attribute.component_count) {
        (ScalarType::Float16, _) => VertexFormat::Float16x4,
        (ScalarType::Uint32, _) => VertexFormat::Uint32x4,
        (ScalarType::Float32, 2) => VertexFormat::Float32x2,
        (ScalarType::Float32, 3) => VertexFormat::Float32x3,
        (ScalarType::Float32, _) => VertexFormat::Float32x4,
    };
    wgpu::VertexAttribute {
        format,
        offset: attribute.offset.into(),
        shader_location: attribute.location,
    }
}

pub(crate) fn create_particle_pipeline(
    device: &wgpu::Device,
    binding_layout: &wgpu::PipelineLayout,
    material: &Material,
    source: &Source,
    pass: Pass,
) -> wgpu::RenderPipeline {
    let mut layout = PipelineLayout::from_material(material);
    if let Some(attribute_count) = source.get_stateless_attribute_count() {
        layout = layout.with_spawn_records(attribute_count);
    }
    let attributes: Vec<Vec<_>> = layout
        .buffers
        .iter()
        .map(|buffer| buffer.attributes.iter().map(to_vertex_attribute).collect())
        .collect();
    let buffers = layout.buffers.iter().zip(&attributes).map(|(buffer, attributes)| {
        let step_mode = if buffer.contents == BufferContents::ModelVertices {
            VertexStepMode::Vertex
        } else {
            VertexStepMode::Instance
        };
        Some(wgpu::VertexBufferLayout { array_stride: buffer.stride.into(), step_mode, attributes })
    });
    let buffers: Vec<_> = buffers.collect();
    let primitive = wgpu::PrimitiveState {
        topology: if layout.is_triangle_strip {
            wgpu::PrimitiveTopology::TriangleStrip
        } else {
            wgpu::PrimitiveTopology::TriangleList
        },
        cull_mode: layout.culls_front.then_some(wgpu::Face::Front),
        ..Default::default()
    };
    let variant = pass.get_variant();
    let blending =
        if variant.counts_overdraw { Blending::PremultipliedAlpha } else { layout.blending };
    let blend = match blending {
        Blending::None => None,
        Blending::PremultipliedAlpha => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blending::Multiply => Some(BlendState {
            color: BlendComponent { src_factor: BlendFactor::Dst, ..BlendComponent::OVER },
            alpha: BlendComponent::OVER,
        }),
    };
    let module = create_shader_module(device, &source.to_wgsl(variant));
    let (color, sample_count) = match pass {
        Pass::Color(target) => {
            (Some(wgpu::ColorTargetState { blend, ..target.color.into() }), target.samples)
        }
        Pass::ShadowMap(_) => (None, 1),
    };
    let targets: Vec<_> = color.into_iter().map(Some).collect();
    let defaults = create_pipeline_descriptor(&module, None, &targets);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        layout: Some(binding_layout),
        vertex: wgpu::VertexState { buffers: &buffers, ..defaults.vertex.clone() },
        primitive,
        depth_stencil: pass.get_depth().map(|depth| depth.to_state(layout.writes_depth)),
        multisample: wgpu::MultisampleState { count: sample_count, ..Default::default() },
        ..defaults
    })
}
