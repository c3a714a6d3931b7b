//! The bind group of a view: its uniform blocks, the scene's textures and the sun's shadow map.

use bytemuck::cast_slice;
use embra_shader::{FOG_FLOAT_COUNT, Fog, SHADOW_FLOAT_COUNT, SunShadows, VIEW_FLOAT_COUNT};
use wgpu::{BindingResource, BindingType, TextureFormat, TextureUsages, TextureView};

use crate::bindings::{self, SAMPLER, SamplerOptions, UNIFORMS, get_texture_binding_type};
use crate::pass::Pass;

/// Creates the bind group layout of a view.
pub(crate) fn create_view_layout(device: &wgpu::Device, pass: Pass) -> wgpu::BindGroupLayout {
    let scene_depth = get_texture_binding_type(false, pass.get_variant().reads_multisampled_depth);
    let scene_color = get_texture_binding_type(true, false);
    let shadow_map = BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Depth,
        view_dimension: wgpu::TextureViewDimension::D2Array,
        multisampled: false,
    };
    let shadow_sampler = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
    let types = [
        UNIFORMS,
        scene_depth,
        scene_color,
        SAMPLER,
        UNIFORMS,
        UNIFORMS,
        shadow_map,
        shadow_sampler,
    ];
    bindings::create_render_layout(device, types)
}

fn create_array_view(texture: &wgpu::Texture) -> TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        aspect: wgpu::TextureAspect::DepthOnly,
        ..Default::default()
    })
}

struct ViewResources {
    view_buffer: wgpu::Buffer,
    scene_depth: Option<TextureView>,
    scene_color: Option<TextureView>,
    /// Stand in for the scene textures that the host omits.
    fallback_depth: TextureView,
    fallback_color: TextureView,
    scene_sampler: wgpu::Sampler,
    fog_buffer: wgpu::Buffer,
    shadow_buffer: wgpu::Buffer,
    shadow_map: TextureView,
    shadow_sampler: wgpu::Sampler,
}

impl ViewResources {
    fn new(device: &wgpu::Device, pass: Pass) -> Self {
        let create_uniforms = |float_count: usize| {
            bindings::create_buffer(
                device,
                (float_count * size_of::<f32>()) as u64,
                wgpu::BufferUsages::UNIFORM,
            )
        };
        let usage = TextureUsages::TEXTURE_BINDING;
        let create_fallback = |sample_count| {
            bindings::create_attachment(
                device,
                [1; 2],
                TextureFormat::Rgba8Unorm,
                sample_count,
                usage,
            )
        };
        let mut shadow_descriptor = bindings::create_texture_descriptor(
            [1; 2],
            TextureFormat::Depth16Unorm,
            usage | TextureUsages::RENDER_ATTACHMENT,
        );
        // In OpenGL, a texture of one layer is not an array.
        shadow_descriptor.size.depth_or_array_layers = 2;
        let compare = if pass.get_depth().is_some_and(|depth| depth.reversed) {
            wgpu::CompareFunction::GreaterEqual
        } else {
            wgpu::CompareFunction::LessEqual
        };
        Self {
            view_buffer: create_uniforms(VIEW_FLOAT_COUNT),
            scene_depth: None,
            scene_color: None,
            fallback_depth: create_fallback(if pass.get_variant().reads_multisampled_depth {
                4
            } else {
                1
            }),
            fallback_color: create_fallback(1),
            scene_sampler: bindings::create_sampler(device, SamplerOptions::LINEAR_CLAMPED),
            fog_buffer: create_uniforms(FOG_FLOAT_COUNT),
            shadow_buffer: create_uniforms(SHADOW_FLOAT_COUNT),
            shadow_map: create_array_view(&device.create_texture(&shadow_descriptor)),
            shadow_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(compare),
                ..Default::default()
            }),
        }
    }

    fn create_bind_group(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
    ) -> wgpu::BindGroup {
        let resources = [
            self.view_buffer.as_entire_binding(),
            BindingResource::TextureView(self.scene_depth.as_ref().unwrap_or(&self.fallback_depth)),
            BindingResource::TextureView(self.scene_color.as_ref().unwrap_or(&self.fallback_color)),
            BindingResource::Sampler(&self.scene_sampler),
            self.fog_buffer.as_entire_binding(),
            self.shadow_buffer.as_entire_binding(),
            BindingResource::TextureView(&self.shadow_map),
            BindingResource::Sampler(&self.shadow_sampler),
        ];
        bindings::create_bind_group(device, layout, resources)
    }
}

pub(crate) struct ViewBindings {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    resources: ViewResources,
    pub(crate) bind_group: wgpu::BindGroup,
}

impl ViewBindings {
    pub(crate) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        layout: &wgpu::BindGroupLayout,
        pass: Pass,
    ) -> Self {
        let resources = ViewResources::new(device, pass);
        let bind_group = resources.create_bind_group(device, layout);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: layout.clone(),
            resources,
            bind_group,
        }
    }

    pub(crate) fn get_view_buffer(&self) -> &wgpu::Buffer {
        &self.resources.view_buffer
    }

    pub(crate) fn get_scene_depth(&self) -> Option<&TextureView> {
        self.resources.scene_depth.as_ref()
    }

    pub(crate) fn has_scene_color(&self) -> bool {
        self.resources.scene_color.is_some()
    }

    pub(crate) fn set_scene(&mut self, depth: Option<&TextureView>, color: Option<&TextureView>) {
        if self.get_scene_depth() == depth && self.resources.scene_color.as_ref() == color {
            return;
        }
        self.resources.scene_depth = depth.cloned();
        self.resources.scene_color = color.cloned();
        self.bind_group = self.resources.create_bind_group(&self.device, &self.layout);
    }

    pub(crate) fn set_sun_shadows(&mut self, shadow_map: &wgpu::Texture, shadows: &SunShadows) {
        self.queue.write_buffer(
            &self.resources.shadow_buffer,
            0,
            cast_slice(&shadows.encode_block()),
        );
        if self.resources.shadow_map.texture() != shadow_map {
            self.resources.shadow_map = create_array_view(shadow_map);
            self.bind_group = self.resources.create_bind_group(&self.device, &self.layout);
        }
    }

    pub(crate) fn write_view(&self, block: &[f32; VIEW_FLOAT_COUNT]) {
        self.queue.write_buffer(&self.resources.view_buffer, 0, cast_slice(block));
    }

    pub(crate) fn write_fog(&self, fog: &Fog) {
        self.queue.write_buffer(&self.resources.fog_buffer, 0, cast_slice(&fog.encode_block()));
    }
}
