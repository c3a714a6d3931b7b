//! The kernels' bind group layouts. Group 0 is shared by a submission, and group 1 holds a pool's buffers.

use std::sync::{Arc, Mutex};

use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, Buffer, BufferBindingType,
    BufferUsages, Device, TextureView,
};

use super::buffers::BufferRange;
use super::layout::UNIFORM_BINDING_BYTES;
use super::params::{PARAMS_BINDING_BYTES, RangeStarts};
use crate::bindings::{self, UNIFORMS, get_texture_binding_type};
use crate::sync::lock;
use crate::weak_cache::WeakCache;

/// The number of buffers in [`Layouts::storage`].
const STORAGE_BINDING_COUNT: usize = 6;

const PARAMS_BINDING: BindingType = BindingType::Buffer {
    ty: BufferBindingType::Uniform,
    has_dynamic_offset: true,
    min_binding_size: None,
};
const READ_ONLY_STORAGE: BindingType = create_storage_type(true);
const WRITABLE_STORAGE: BindingType = create_storage_type(false);

const fn create_storage_type(read_only: bool) -> BindingType {
    BindingType::Buffer {
        ty: BufferBindingType::Storage { read_only },
        has_dynamic_offset: false,
        min_binding_size: None,
    }
}

/// One pool's ranges of the buffers in `step/buffers.wgsl`.
pub(super) struct StepBuffers<'a> {
    pub(super) program_constants: &'a BufferRange,
    pub(super) program_data: &'a BufferRange,
    pub(super) parent_scratch: Option<&'a BufferRange>,
    pub(super) state: &'a BufferRange,
    pub(super) records: &'a BufferRange,
    pub(super) metadata: &'a BufferRange,
    pub(super) instance_counts: &'a BufferRange,
    pub(super) scratch: &'a BufferRange,
}

impl StepBuffers<'_> {
    pub(super) fn get_starts(&self) -> RangeStarts {
        RangeStarts {
            program_constants: self.program_constants.start,
            program_data: self.program_data.start,
            parent_scratch: self.parent_scratch.map_or(0, |range| range.start),
            state: self.state.start,
            records: self.records.start,
            metadata: self.metadata.start,
            instance_counts: self.instance_counts.start,
            scratch: self.scratch.start,
        }
    }
}

/// The buffers of a [`StepGroup`], in binding order.
type StepGroupKey = [Buffer; 8];

/// Binds whole buffers, and so serves all pools whose ranges are in them.
pub(super) struct StepGroup {
    buffers: StepGroupKey,
    pub(super) bind_group: BindGroup,
}

struct CachedBindGroup {
    ranges: Vec<BufferRange>,
    texture: Option<TextureView>,
    group: BindGroup,
}

/// Keeps a bind group for as long as its resources stay the same. Use each cache with one layout.
#[derive(Default)]
pub(super) struct BindGroupCache(Option<CachedBindGroup>);

impl BindGroupCache {
    fn get_or_create(
        &mut self,
        ranges: &[&BufferRange],
        texture: Option<&TextureView>,
        create: impl FnOnce() -> BindGroup,
    ) -> BindGroup {
        let ranges = ranges.iter().copied();
        self.0.take_if(|cached| {
            cached.texture.as_ref() != texture || !cached.ranges.iter().eq(ranges.clone())
        });
        let cached = self.0.get_or_insert_with(|| CachedBindGroup {
            ranges: ranges.cloned().collect(),
            texture: texture.cloned(),
            group: create(),
        });
        cached.group.clone()
    }
}

pub(super) struct Layouts {
    device: Device,
    /// Group 0: the kernel's parameters, the inputs, the scene's depth and an array of `StepParams`.
    pub(super) submission: BindGroupLayout,
    /// Group 1 of a step's kernels.
    pub(super) step: BindGroupLayout,
    /// Group 1 of the other kernels, which has only writable storage buffers.
    pub(super) storage: BindGroupLayout,
    /// Fill the bindings that a kernel does not use. Writable bindings must not alias.
    placeholders: [BufferRange; STORAGE_BINDING_COUNT],
    step_groups: Mutex<WeakCache<StepGroupKey, StepGroup>>,
}

impl Layouts {
    pub(super) fn new(device: &Device) -> Self {
        let create_layout = |types: &[BindingType]| {
            bindings::create_layout(
                device,
                types.iter().map(|&ty| (ty, wgpu::ShaderStages::COMPUTE)),
            )
        };
        let depth = get_texture_binding_type(false, false);
        let step_inputs = [UNIFORMS, READ_ONLY_STORAGE, READ_ONLY_STORAGE];
        Self {
            device: device.clone(),
            submission: create_layout(&[PARAMS_BINDING, READ_ONLY_STORAGE, depth, PARAMS_BINDING]),
            step: create_layout(&[&step_inputs[..], &[WRITABLE_STORAGE; 5]].concat()),
            storage: create_layout(&[WRITABLE_STORAGE; STORAGE_BINDING_COUNT]),
            placeholders: std::array::from_fn(|_| {
                BufferRange::from(&bindings::create_buffer(device, 16, BufferUsages::STORAGE))
            }),
            step_groups: Mutex::default(),
        }
    }

    pub(super) fn bind_submission(
        &self,
        cache: &mut BindGroupCache,
        params: &Buffer,
        inputs: &Buffer,
        scene_depth: &TextureView,
    ) -> BindGroup {
        cache.get_or_create(&[&params.into(), &inputs.into()], Some(scene_depth), || {
            let bind_params = |size| {
                let size = wgpu::BufferSize::new(size);
                BindingResource::Buffer(wgpu::BufferBinding { buffer: params, offset: 0, size })
            };
            let resources = [
                bind_params(PARAMS_BINDING_BYTES),
                inputs.as_entire_binding(),
                BindingResource::TextureView(scene_depth),
                bind_params(UNIFORM_BINDING_BYTES),
            ];
            bindings::create_bind_group(&self.device, &self.submission, resources)
        })
    }

    /// Returns the group for `ranges`, which `cache` keeps alive.
    pub(super) fn bind_step(
        &self,
        cache: &mut Option<Arc<StepGroup>>,
        ranges: &StepBuffers,
    ) -> Arc<StepGroup> {
        let buffers = [
            ranges.program_constants,
            ranges.program_data,
            ranges.parent_scratch.unwrap_or(&self.placeholders[0]),
            ranges.state,
            ranges.records,
            ranges.metadata,
            ranges.instance_counts,
            ranges.scratch,
        ]
        .map(|range| &range.buffer);
        cache.take_if(|group| group.buffers.each_ref() != buffers);
        let create_group = || {
            let resources = buffers.map(Buffer::as_entire_binding);
            let bind_group = bindings::create_bind_group(&self.device, &self.step, resources);
            StepGroup { buffers: buffers.map(Buffer::clone), bind_group }
        };
        let find_group =
            || lock(&self.step_groups).get_or_create(buffers.map(Buffer::clone), create_group);
        cache.get_or_insert_with(find_group).clone()
    }

    /// Releases the buffers of the step groups that no pool uses.
    pub(super) fn remove_unused_groups(&self) {
        lock(&self.step_groups).remove_unused();
    }

    /// Binds `ranges` in order, from binding 0.
    pub(super) fn bind_storage(
        &self,
        cache: &mut BindGroupCache,
        ranges: &[&BufferRange],
    ) -> BindGroup {
        cache.get_or_create(ranges, None, || {
            let ranges = ranges.iter().copied().chain(&self.placeholders[ranges.len()..]);
            let resources = ranges.map(BufferRange::as_binding);
            bindings::create_bind_group(&self.device, &self.storage, resources)
        })
    }
}
