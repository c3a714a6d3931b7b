//! An effect's emitters, compiled for a device.

use std::sync::Arc;

use embra_asset::layout::Stream;
use embra_asset::{CompiledEmitter, Effect, limits};
use embra_sim::gpu::SPAWN_KEY_INCREMENT;
use wgpu::{Device, Queue};

use super::allocator::{Allocation, Allocators};
use super::buffers::get_max_buffer_words;
use super::context::ComputeContext;
use super::kernels::{EmitterKernels, KernelCompiler};
use super::layout::{
    BATCH_WORDS, EVENT_WORDS, MAX_EVENT_KINDS, NONE, RECORD_WORDS, UNIFORM_BINDING_BYTES,
    WORKGROUP_SIZE,
};
use super::params::StrandLayout;
use super::source::{EmitterSource, count_pool_columns, list_programs};

/// The words for each item in the largest buffer of a sort: three output streams, and their padding.
const SORT_WORDS_PER_ITEM: u32 = 3 * RECORD_WORDS + 1;

pub(super) struct EffectPlan {
    pub(super) context: Arc<ComputeContext>,
    pub(super) effect: Arc<Effect>,
    pub(super) emitter_mask: Vec<bool>,
    /// Indexed by emitter. `None` for an emitter on the CPU.
    emitters: Vec<Option<Arc<EmitterPlan>>>,
}

/// The kernels, constant buffers and limits of one emitter.
pub(super) struct EmitterPlan {
    pub(super) kernels: Arc<EmitterKernels>,
    pub(super) program_constants: Allocation,
    pub(super) program_data: Allocation,
    pub(super) column_count: u32,
    /// The maximum capacity of one pool.
    pub(super) max_pool_capacity: u32,
    /// The maximum number of events of one kind, and of spawn batches, in one step of one pool.
    pub(super) max_event_count: u32,
}

/// An emitter that runs on the GPU.
#[derive(Clone, Copy)]
pub(super) struct EmitterRef<'a> {
    /// The emitter's index in its effect.
    pub(super) index: usize,
    pub(super) compiled: &'a CompiledEmitter,
    pub(super) plan: &'a EmitterPlan,
}

/// Returns whether the kernels and buffers of `emitter` fit `device`, with or without interpolation.
pub(super) fn fits_device_limits(device: &Device, emitter: &CompiledEmitter) -> bool {
    let is_interpolated = true;
    let mut constant_word_count = 0;
    let mut data_word_count = 0;
    for named_program in list_programs(emitter, is_interpolated) {
        let [constant_words, data_words] = named_program.program.count_wgsl_words();
        constant_word_count += constant_words as u64;
        data_word_count += data_words as u64;
    }
    4 * constant_word_count <= UNIFORM_BINDING_BYTES
        && data_word_count < get_max_buffer_words(device)
        && get_max_pool_capacity(device, emitter, count_pool_columns(emitter, is_interpolated)) > 0
}

fn get_max_pool_capacity(device: &Device, emitter: &CompiledEmitter, column_count: u32) -> u32 {
    // A ribbon can have one head for each particle.
    let items_per_particle = if emitter.strand_column.is_some() { 2 } else { 1 };
    let words_per_particle = (2 * column_count)
        .max(RECORD_WORDS * emitter.count_streams() as u32)
        .max(SORT_WORDS_PER_ITEM * items_per_particle);
    let memory_limit =
        get_max_buffer_words(device).saturating_sub(1024) / u64::from(words_per_particle);
    let dispatch_limit = u64::from(device.limits().max_compute_workgroups_per_dimension)
        * u64::from(WORKGROUP_SIZE / 2);
    memory_limit.min(dispatch_limit) as u32 / WORKGROUP_SIZE * WORKGROUP_SIZE
}

impl EmitterPlan {
    /// Returns a plan whose kernels may not be compiled yet.
    pub(super) fn new(
        device: &Device,
        queue: &Queue,
        compiler: &KernelCompiler,
        allocators: &Allocators,
        emitter: &CompiledEmitter,
        is_interpolated: bool,
    ) -> Self {
        let source = EmitterSource::new(emitter, is_interpolated);
        let column_count = count_pool_columns(emitter, is_interpolated);
        // Half of the step scratch buffer is for events, and half for spawn batches.
        let available_words = get_max_buffer_words(device) as u32 / 2 - MAX_EVENT_KINDS;
        let words_per_event = (emitter.event_kinds.len() as u32 * EVENT_WORDS).max(BATCH_WORDS + 1);
        Self {
            program_constants: allocators.program_constants.upload_words(queue, &source.constants),
            program_data: allocators.program_data.upload_words(queue, &source.data),
            kernels: compiler.get_emitter_kernels(&source),
            column_count,
            max_pool_capacity: get_max_pool_capacity(device, emitter, column_count),
            max_event_count: (available_words / words_per_event)
                .min(limits::SUB_EMITTER_EVENTS as u32),
        }
    }
}

impl EmitterRef<'_> {
    /// Returns the index of the first record of a renderer's `stream` in a pool of `capacity`, or [`NONE`].
    pub(super) fn get_stream_start(
        &self,
        renderer_index: usize,
        stream: Stream,
        capacity: u32,
    ) -> u32 {
        let renderers = &self.compiled.renderers;
        let first_stream: usize =
            renderers[..renderer_index].iter().map(|renderer| renderer.streams.len()).sum();
        let index = renderers[renderer_index].streams.iter().position(|&other| other == stream);
        index.map_or(NONE, |index| (first_stream + index) as u32 * capacity)
    }

    pub(super) fn get_strand_layout(&self) -> StrandLayout {
        StrandLayout {
            count: self.compiled.strand_count,
            teleport_increment: if self.compiled.is_cut_by_teleport {
                SPAWN_KEY_INCREMENT
            } else {
                0
            },
        }
    }
}

impl EffectPlan {
    pub(super) fn new(
        context: &Arc<ComputeContext>,
        effect: &Arc<Effect>,
        emitters: Vec<Option<Arc<EmitterPlan>>>,
    ) -> Self {
        Self {
            context: context.clone(),
            effect: effect.clone(),
            emitter_mask: emitters.iter().map(Option::is_some).collect(),
            emitters,
        }
    }

    /// Returns the number of the effect's emitters, including those on the CPU.
    pub(super) fn get_emitter_count(&self) -> usize {
        self.emitters.len()
    }

    /// Returns `None` if the emitter runs on the CPU.
    pub(super) fn get_emitter(&self, index: usize) -> Option<EmitterRef<'_>> {
        let plan = self.emitters[index].as_ref()?;
        Some(EmitterRef { index, compiled: &self.effect.emitters()[index], plan })
    }

    /// Returns the emitters on the GPU, each parent before its sub-emitters.
    pub(super) fn list_emitters(&self) -> impl Iterator<Item = EmitterRef<'_>> {
        self.effect.order().iter().filter_map(|&index| self.get_emitter(index))
    }
}
