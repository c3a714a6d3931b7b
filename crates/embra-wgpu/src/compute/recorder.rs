//! Records a frame's dispatches, copies and uploads, and submits them together.

use bytemuck::{Pod, cast_slice};
use encase::ShaderType;
use encase::internal::WriteInto;
use wgpu::{BindGroup, Buffer, BufferUsages, Device, Queue};

use super::allocator::{Allocation, Allocator};
use super::bind_groups::{BindGroupCache, Layouts};
use super::buffers::{BufferRange, create_storage_buffer, ensure_buffer_size};
use super::command_list::CommandList;
use super::commands::{BufferCopy, Dispatch};
use super::kernels::{Kernel, SharedKernels};
use super::layout::{NONE, UNIFORM_BINDING_BYTES, WORKGROUP_SIZE};
use super::params::ParamsBuffer;
use super::readback_layout::{ReadbackData, ReadbackId, ReadbackLayout};
use super::readback_queue::{ReadbackCallback, ReadbackQueue, TaggedEvents};
use super::timer::Timer;

/// Statistics of the work that has been given to the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ComputeStats {
    /// The compute dispatches, including those of a renderer's sorts.
    pub dispatch_count: u64,
    /// The bytes of particle state and draw records that the dispatches have read and written, in the
    /// steps that have been read back.
    pub bytes_moved: u64,
    /// The bytes uploaded to the GPU.
    pub bytes_sent: u64,
    /// The bytes read back from the GPU.
    pub bytes_read: u64,
    /// The GPU time of the steps and sorts that have been read back, if [timing](crate::Compute::enable_timing) is on.
    pub gpu_seconds: f64,
}

#[derive(Default)]
pub(super) struct Recorder {
    pub(super) commands: CommandList,
    params: ParamsBuffer,
    inputs: Vec<u32>,
    params_buffer: Option<Buffer>,
    inputs_buffer: Option<Buffer>,
    /// For copies within one buffer, which wgpu forbids.
    intermediate_buffer: Option<Buffer>,
    shared_group: BindGroupCache,
    readback_layout: ReadbackLayout,
    readback_callbacks: Vec<ReadbackCallback>,
    pub(super) readbacks: ReadbackQueue,
    timer: Option<Timer>,
    stats: ComputeStats,
}

impl Recorder {
    /// Appends `items` to the kernels' `inputs`. Returns their word offset, or [`NONE`] if there are none.
    pub(super) fn upload_inputs<T: Pod>(&mut self, items: &[T]) -> u32 {
        let offset = if items.is_empty() { NONE } else { self.inputs.len() as u32 };
        self.inputs.extend_from_slice(cast_slice(items));
        offset
    }

    pub(super) fn get_input_word_count(&self) -> u64 {
        self.inputs.len() as u64
    }

    /// Returns an upper bound on the size of the readback buffer.
    pub(super) fn get_readback_word_count(&self) -> u64 {
        self.readback_layout.get_max_word_count()
    }

    /// Dispatches enough workgroups for `invocation_count` invocations, and at least one workgroup.
    pub(super) fn dispatch_kernel<P: ShaderType + WriteInto>(
        &mut self,
        kernel: &Kernel<P>,
        buffers: &BindGroup,
        params: &P,
        invocation_count: u32,
    ) {
        let params_offsets = [self.params.write_params(params), 0];
        self.commands.get_current_stage().dispatches.push(Dispatch {
            pipeline: kernel.get_pipeline().clone(),
            buffers: buffers.clone(),
            params_offsets,
            workgroup_counts: [invocation_count.div_ceil(WORKGROUP_SIZE).max(1), 1],
        });
    }

    /// Returns at least `word_count` words, which are zeroed before any copy of the current stage.
    pub(super) fn allocate_zeroed(&mut self, allocator: &Allocator, word_count: u64) -> Allocation {
        let allocation = allocator.allocate_words(word_count);
        if allocation.is_shared() {
            self.commands.get_current_stage().clears.push(allocation.clone());
        }
        allocation
    }

    /// Copies `source` to the start of `destination`, before any dispatch of the current stage.
    pub(super) fn copy_words(
        &mut self,
        device: &Device,
        source: BufferRange,
        destination: &BufferRange,
    ) {
        if source.buffer == destination.buffer {
            let word_count = source.word_count;
            self.intermediate_buffer.take_if(|buffer| buffer.size() < source.get_byte_count());
            let buffer = self.intermediate_buffer.get_or_insert_with(|| {
                let size = word_count.next_power_of_two().into();
                create_storage_buffer(device, size, BufferUsages::empty())
            });
            let intermediate = BufferRange::from(&*buffer).slice_words(0, word_count);
            self.copy_words(device, source, &intermediate);
            return self.copy_words(device, intermediate, destination);
        }
        self.commands.get_current_stage().copies.push(BufferCopy {
            source,
            destination: Some(destination.buffer.clone()),
            destination_word: destination.start.into(),
        });
    }

    /// Copies `source` to the readback buffer, after the dispatches of the current stage.
    pub(super) fn request_readback(&mut self, source: BufferRange) -> ReadbackId {
        let request = self.readback_layout.create_request(source);
        self.commands.get_current_stage().readback_requests.push_mut(request).get_id()
    }

    /// Runs `callback` with the next submission's readback buffer, once it is mapped.
    pub(super) fn add_readback_callback(
        &mut self,
        callback: impl FnOnce(ReadbackData, &mut TaggedEvents) + Send + Sync + 'static,
    ) {
        self.readback_callbacks.push(Box::new(callback));
    }

    /// Measures the GPU time of later submissions. `device` must have `TIMESTAMP_QUERY`.
    pub(super) fn enable_timing(&mut self, device: &Device, queue: &Queue) {
        self.timer.get_or_insert_with(|| Timer::new(device, queue));
    }

    /// Returns the statistics since the last call, except for `bytes_moved`.
    pub(super) fn take_stats(&mut self) -> ComputeStats {
        let gpu_seconds = self.timer.as_ref().map_or(0.0, Timer::take_seconds);
        ComputeStats { gpu_seconds, ..std::mem::take(&mut self.stats) }
    }

    /// Uploads the parameters and the inputs, and returns bind group 0.
    fn upload_buffers(&mut self, target: &SubmitTarget) -> BindGroup {
        let mut upload = |buffer, bytes: &[u8], padding_bytes, extra_usage| {
            let word_count = (bytes.len() as u64 + padding_bytes) / 4;
            let buffer = ensure_buffer_size(target.device, buffer, word_count, extra_usage);
            target.queue.write_buffer(buffer, 0, bytes);
            self.stats.bytes_sent += bytes.len() as u64;
            buffer
        };
        // A binding extends past the last parameters, and cannot be empty.
        let params = self.params.as_bytes();
        let params =
            upload(&mut self.params_buffer, params, UNIFORM_BINDING_BYTES, BufferUsages::UNIFORM);
        let inputs = cast_slice(&self.inputs);
        let inputs = upload(&mut self.inputs_buffer, inputs, 4, BufferUsages::empty());
        target.layouts.bind_submission(&mut self.shared_group, params, inputs, target.scene_depth)
    }

    /// Returns the timer, after requesting its result, if the recorded commands are to be timed.
    fn request_timestamps(&mut self) -> Option<Timer> {
        let timer = self.timer.clone().filter(|_| self.commands.count_passes() > 0)?;
        self.commands.select_last_stage();
        let id = self.request_readback(timer.get_resolved_range());
        let callback_timer = timer.clone();
        self.add_readback_callback(move |data, _| callback_timer.add_measurement(data, id));
        Some(timer)
    }

    /// Submits everything that has been recorded, and starts a new recording.
    pub(super) fn submit_commands(&mut self, target: &SubmitTarget) {
        if self.commands.is_empty() && self.readback_callbacks.is_empty() {
            return;
        }
        let timer = self.request_timestamps();
        let mut layout = std::mem::take(&mut self.readback_layout);
        self.commands.merge_commands(target.kernels, &mut self.params, &mut layout);
        self.stats.dispatch_count += self.commands.count_dispatches() as u64;
        self.stats.bytes_read += 4 * layout.get_word_count();
        let shared_group = self.upload_buffers(target);
        let callbacks = std::mem::take(&mut self.readback_callbacks);
        let readback_buffer = (!callbacks.is_empty()).then(|| {
            self.readbacks.acquire_buffer(target.device, 4 * layout.get_word_count().max(1))
        });
        let mut encoder = target.device.create_command_encoder(&Default::default());
        self.commands.encode_and_clear(
            &mut encoder,
            &shared_group,
            readback_buffer.as_ref(),
            timer.as_ref(),
        );
        let submission = target.queue.submit([encoder.finish()]);
        if let Some(buffer) = readback_buffer {
            self.readbacks.push_readback(submission, buffer, layout, callbacks);
        }
        self.params.clear();
        self.inputs.clear();
    }
}

/// The device and the shared resources of a submission.
pub(super) struct SubmitTarget<'a> {
    pub(super) device: &'a Device,
    pub(super) queue: &'a Queue,
    pub(super) layouts: &'a Layouts,
    pub(super) kernels: &'a SharedKernels,
    pub(super) scene_depth: &'a wgpu::TextureView,
}
