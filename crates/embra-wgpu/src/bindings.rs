//! Helpers that create bind groups, their layouts, buffers, textures and samplers.

use wgpu::BindingType;

pub(crate) const UNIFORMS: BindingType = BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};

pub(crate) const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);

pub(crate) const fn get_texture_binding_type(filterable: bool, multisampled: bool) -> BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable };
    BindingType::Texture {
        sample_type,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled,
    }
}

/// Creates a layout with `types` at consecutive bindings from 0, which are visible to both render stages.
pub(crate) fn create_render_layout(
    device: &wgpu::Device,
    types: impl IntoIterator<Item = BindingType>,
) -> wgpu::BindGroupLayout {
    create_layout(device, types.into_iter().map(|ty| (ty, wgpu::ShaderStages::VERTEX_FRAGMENT)))
}

/// Creates a layout with `types` at consecutive bindings from 0, each visible to the given stages.
pub(crate) fn create_layout(
    device: &wgpu::Device,
    types: impl IntoIterator<Item = (BindingType, wgpu::ShaderStages)>,
) -> wgpu::BindGroupLayout {
    let create_entry = |((ty, visibility), binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let entries: Vec<_> = types.into_iter().zip(0..).map(create_entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("embra"),
        entries: &entries,
    })
}

/// Creates a bind group with `resources` at consecutive bindings from 0.
pub(crate) fn create_bind_group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let create_entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = resources.into_iter().zip(0..).map(create_entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("embra"),
        layout,
        entries: &entries,
    })
}

/// Returns the descriptor of a 2D texture with one mip level and one sample.
pub(crate) fn create_texture_descriptor(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some("embra"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// Creates a render attachment that also allows `usage`.
pub(crate) fn create_attachment(
    device: &wgpu::Device,
    size: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let descriptor =
        create_texture_descriptor(size, format, usage | wgpu::TextureUsages::RENDER_ATTACHMENT);
    device
        .create_texture(&wgpu::TextureDescriptor { sample_count, ..descriptor })
        .create_view(&Default::default())
}

/// Creates a zeroed buffer that allows `usage` and queue writes.
pub(crate) fn create_buffer(
    device: &wgpu::Device,
    size: u64,
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("embra"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// Creates a buffer with `contents`. This uses a queue write, since mapping panics on a lost device.
pub(crate) fn create_buffer_with_contents(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    contents: &[u8],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let buffer = create_buffer(device, contents.len() as u64, usage);
    queue.write_buffer(&buffer, 0, contents);
    buffer
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SamplerOptions {
    /// Whether magnification is linear. Otherwise it is nearest-neighbor.
    pub(crate) is_linear: bool,
    /// For each axis, whether the address mode is repeat. Otherwise it is clamp to edge.
    pub(crate) repeats: [bool; 2],
}

impl SamplerOptions {
    pub(crate) const LINEAR_CLAMPED: Self = Self { is_linear: true, repeats: [false; 2] };
}

pub(crate) fn create_sampler(device: &wgpu::Device, options: SamplerOptions) -> wgpu::Sampler {
    let SamplerOptions { is_linear, repeats } = options;
    let [address_mode_u, address_mode_v] = repeats.map(|repeats| {
        if repeats { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge }
    });
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if is_linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}
