//! The state that all pools on one device share.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use wgpu::{Device, Queue, TextureView};

use super::allocator::Allocators;
use super::bind_groups::Layouts;
use super::buffers::get_max_buffer_words;
use super::kernels::{KernelCompiler, SharedKernels};
use super::layout::{UNIFORM_BINDING_BYTES, WORKGROUP_SIZE};
use super::recorder::{Recorder, SubmitTarget};
use crate::bindings;
use crate::sync::lock;

/// A step binds this many storage buffers.
const REQUIRED_STORAGE_BUFFERS: u32 = 8;
/// A radix pass needs this much workgroup memory.
const REQUIRED_WORKGROUP_BYTES: u32 = 12 << 10;
/// The words of the inputs buffer that are kept free for small uploads that callers do not count.
const RESERVED_INPUT_WORDS: u64 = 4096;

/// The input of the `depth` collider.
#[derive(Default)]
pub(super) struct Scene {
    pub(super) depth: Option<TextureView>,
    /// In the layout of `step/depth_collision.wgsl`. Empty if there is no scene.
    pub(super) camera_floats: Vec<f32>,
    /// Whether a recorded dispatch that is not submitted yet reads `depth`.
    pub(super) is_in_use: bool,
}

pub(super) struct ComputeContext {
    pub(super) device: Device,
    pub(super) queue: Queue,
    pub(super) layouts: Layouts,
    pub(super) kernels: SharedKernels,
    pub(super) compiler: Arc<KernelCompiler>,
    pub(super) allocators: Arc<Allocators>,
    /// Records the simulations' work.
    pub(super) recorder: Mutex<Recorder>,
    pub(super) scene: Mutex<Scene>,
    placeholder_depth: TextureView,
    /// The sum for [`ComputeStats::bytes_moved`](super::recorder::ComputeStats::bytes_moved).
    pub(super) bytes_moved: AtomicU64,
    /// The error that has made the context unusable.
    pub(super) failure: OnceLock<String>,
}

fn supports_kernels(limits: &wgpu::Limits) -> bool {
    limits.max_storage_buffers_per_shader_stage >= REQUIRED_STORAGE_BUFFERS
        && limits.max_uniform_buffer_binding_size >= UNIFORM_BINDING_BYTES
        && limits.max_compute_invocations_per_workgroup >= WORKGROUP_SIZE
        && limits.max_compute_workgroup_size_x >= WORKGROUP_SIZE
        && limits.max_compute_workgroup_storage_size >= REQUIRED_WORKGROUP_BYTES
}

impl ComputeContext {
    /// Returns `None` if the limits of `device` are too low for the kernels.
    pub(super) fn new(device: &Device, queue: &Queue) -> Option<Self> {
        if !supports_kernels(&device.limits()) {
            return None;
        }
        let layouts = Layouts::new(device);
        let compiler = KernelCompiler::new(device, &layouts);
        Some(Self {
            device: device.clone(),
            queue: queue.clone(),
            kernels: SharedKernels::new(&compiler),
            layouts,
            compiler: Arc::new(compiler),
            allocators: Arc::new(Allocators::new(device)),
            recorder: Mutex::default(),
            scene: Mutex::default(),
            placeholder_depth: bindings::create_attachment(
                device,
                [1; 2],
                wgpu::TextureFormat::Rgba8Unorm,
                1,
                wgpu::TextureUsages::TEXTURE_BINDING,
            ),
            bytes_moved: AtomicU64::new(0),
            failure: OnceLock::new(),
        })
    }

    /// Returns the target for a submission that does not read the scene's depth.
    pub(super) fn get_submit_target(&self) -> SubmitTarget<'_> {
        SubmitTarget {
            device: &self.device,
            queue: &self.queue,
            layouts: &self.layouts,
            kernels: &self.kernels,
            scene_depth: &self.placeholder_depth,
        }
    }

    /// Submits `recorder`, which is the locked [`recorder`](Self::recorder) of this context.
    pub(super) fn submit_simulation(&self, recorder: &mut Recorder) {
        let mut scene = lock(&self.scene);
        let is_in_use = std::mem::take(&mut scene.is_in_use);
        let mut target = self.get_submit_target();
        if is_in_use && let Some(depth) = &scene.depth {
            target.scene_depth = depth;
        }
        recorder.submit_commands(&target);
        self.allocators.reclaim_ranges();
        self.layouts.remove_unused_groups();
    }

    /// Locks the recorder, and submits it first if `input_word_count` more words would not fit in its
    /// inputs. Returns `None` once the context has failed.
    pub(super) fn lock_recorder(
        &self,
        input_word_count: usize,
    ) -> Option<MutexGuard<'_, Recorder>> {
        let mut recorder = lock(&self.recorder);
        let word_count = input_word_count as u64;
        let max_words = get_max_buffer_words(&self.device).saturating_sub(RESERVED_INPUT_WORDS);
        if word_count > max_words {
            let _ = self.failure.set(format!(
                "the instances of one effect need {word_count} words, but a buffer holds {max_words}"
            ));
        } else if recorder.get_input_word_count() + word_count > max_words
            || recorder.get_readback_word_count() > max_words / 2
        {
            self.submit_simulation(&mut recorder);
        }
        self.failure.get().is_none().then_some(recorder)
    }
}
