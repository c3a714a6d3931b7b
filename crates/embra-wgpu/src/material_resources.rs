//! Uploads a material's textures, model and uniforms.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{cast_slice, cast_vec};
use embra::LoadBudget;
use embra_asset::Material;
use embra_asset::material::Geometry;
use embra_asset::{Model, Texture};
use embra_shader::{TEXTURE_SLOT_COUNT, TextureSlot, encode_material_uniforms, get_texture_slots};
use wgpu::{BindingResource, BufferUsages};

use crate::asset_cache::AssetCache;
use crate::bindings::{
    self, SAMPLER, SamplerOptions, UNIFORMS, create_buffer_with_contents, get_texture_binding_type,
};
use crate::jobs::{Deferred, JobQueue};
use crate::texture_upload::{estimate_upload_microseconds, upload_texture};
use crate::weak_cache::WeakCache;

/// The estimated cost of creating a uniform buffer and its bind group.
const BIND_GROUP_MICROSECONDS: u32 = 50;
/// The estimated rate of uploading a model.
const VERTICES_PER_MICROSECOND: usize = 20;

#[derive(Clone, PartialEq)]
pub(crate) struct ModelBuffers {
    pub(crate) vertices: wgpu::Buffer,
    pub(crate) indices: wgpu::Buffer,
}

/// The resources of a material that all passes share.
pub(crate) struct MaterialBindings {
    pub(crate) bind_group: wgpu::BindGroup,
    pub(crate) model: Option<ModelBuffers>,
}

/// Identifies the contents of a bind group, while its textures are alive.
#[derive(PartialEq, Eq, Hash)]
struct BindGroupKey {
    uniform_bits: Vec<u32>,
    /// The [`TextureSlot::get_key`] of each slot.
    texture_keys: Vec<u64>,
    samplers: Vec<SamplerOptions>,
}

/// The textures, models, samplers and bind groups that materials share.
pub(crate) struct MaterialResources {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The layout of every material's bind group.
    pub(crate) layout: wgpu::BindGroupLayout,
    /// Each texture has one variant for each [`TextureSlot::get_key`].
    textures: AssetCache<Texture, Arc<Deferred<wgpu::TextureView>>, u64>,
    models: AssetCache<Model, Arc<Deferred<ModelBuffers>>>,
    samplers: HashMap<SamplerOptions, wgpu::Sampler>,
    bind_groups: WeakCache<BindGroupKey, Deferred<wgpu::BindGroup>>,
}

impl MaterialResources {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let slot_types =
            [[get_texture_binding_type(true, false), SAMPLER]; TEXTURE_SLOT_COUNT].concat();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: bindings::create_render_layout(
                device,
                [UNIFORMS].into_iter().chain(slot_types),
            ),
            textures: AssetCache::default(),
            models: AssetCache::default(),
            samplers: HashMap::new(),
            bind_groups: WeakCache::default(),
        }
    }

    pub(crate) fn remove_unused(&mut self) {
        self.textures.remove_unused();
        self.models.remove_unused();
    }

    /// Polls the uploads of `material`, and returns its bindings once they are ready. `bind_group` is the
    /// caller's storage for this material, and starts as `None`.
    pub(crate) fn poll_bindings(
        &mut self,
        material: &Arc<Material>,
        bind_group: &mut Option<Arc<Deferred<wgpu::BindGroup>>>,
        jobs: &JobQueue,
        budget: &mut LoadBudget,
    ) -> Option<MaterialBindings> {
        let slots = get_texture_slots(material);
        // Every upload is started before any pending one ends this poll.
        let views: Vec<_> =
            slots.iter().map(|slot| self.poll_texture(slot, jobs, budget)).collect();
        let model = match &material.geometry {
            Geometry::Meshes { model, .. } => Some(self.poll_model(model, jobs, budget)?),
            _ => None,
        };
        let views: Vec<_> = views.into_iter().collect::<Option<_>>()?;

        let is_linear = !material.settings.pixelated;
        let sampler_options =
            slots.iter().map(|slot| SamplerOptions { is_linear, repeats: slot.repeats });
        let bind_group = bind_group.get_or_insert_with(|| {
            let key = BindGroupKey {
                uniform_bits: cast_vec(encode_material_uniforms(material)),
                texture_keys: slots.iter().map(TextureSlot::get_key).collect(),
                samplers: sampler_options.clone().collect(),
            };
            self.bind_groups.get_or_create(key, Deferred::default)
        });
        let request = BindGroupRequest {
            samplers: sampler_options.map(|options| self.get_sampler(options)).collect(),
            device: self.device.clone(),
            queue: self.queue.clone(),
            layout: self.layout.clone(),
            material: material.clone(),
            views,
        };
        let create = move || request.create_bind_group();
        let bind_group = jobs.poll_job(bind_group, budget, BIND_GROUP_MICROSECONDS, create)?;
        Some(MaterialBindings { bind_group: bind_group.clone(), model })
    }

    fn get_sampler(&mut self, options: SamplerOptions) -> wgpu::Sampler {
        let create_sampler = || bindings::create_sampler(&self.device, options);
        self.samplers.entry(options).or_insert_with(create_sampler).clone()
    }

    fn poll_texture(
        &mut self,
        slot: &TextureSlot,
        jobs: &JobQueue,
        budget: &mut LoadBudget,
    ) -> Option<wgpu::TextureView> {
        let view = self.textures.get_or_create(slot.texture, slot.get_key(), Arc::default);
        let device = self.device.clone();
        let queue = self.queue.clone();
        let texture = slot.texture.clone();
        let TextureSlot { usage, grid, repeats, .. } = *slot;
        let upload = move || {
            upload_texture(
                &device,
                &queue,
                &TextureSlot { texture: &texture, usage, grid, repeats },
            )
        };
        jobs.poll_job(view, budget, estimate_upload_microseconds(slot.texture), upload).cloned()
    }

    fn poll_model(
        &mut self,
        model: &Arc<Model>,
        jobs: &JobQueue,
        budget: &mut LoadBudget,
    ) -> Option<ModelBuffers> {
        let buffers = self.models.get_or_create(model, (), Arc::default);
        let cost = (model.vertices.len() / VERTICES_PER_MICROSECOND) as u32;
        let device = self.device.clone();
        let queue = self.queue.clone();
        let model = model.clone();
        let upload_model = move || {
            let upload = |bytes, usage| create_buffer_with_contents(&device, &queue, bytes, usage);
            ModelBuffers {
                vertices: upload(cast_slice(&model.vertices), BufferUsages::VERTEX),
                indices: upload(cast_slice(&model.triangles), BufferUsages::INDEX),
            }
        };
        jobs.poll_job(buffers, budget, cost, upload_model).cloned()
    }
}

/// The inputs of the job that creates a material's bind group.
struct BindGroupRequest {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    material: Arc<Material>,
    /// Indexed by slot.
    views: Vec<wgpu::TextureView>,
    /// Indexed by slot.
    samplers: Vec<wgpu::Sampler>,
}

impl BindGroupRequest {
    fn create_bind_group(&self) -> wgpu::BindGroup {
        let Self { device, queue, layout, material, views, samplers } = self;
        let uniforms = encode_material_uniforms(material);
        let uniform_buffer = create_buffer_with_contents(
            device,
            queue,
            cast_slice(&uniforms),
            BufferUsages::UNIFORM,
        );
        // Every material has the same layout, so its unused slots repeat its textures.
        let slots = views.iter().zip(samplers).cycle().take(TEXTURE_SLOT_COUNT);
        let slot_resources = slots.flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        let resources = [uniform_buffer.as_entire_binding()].into_iter().chain(slot_resources);
        bindings::create_bind_group(device, layout, resources)
    }
}
