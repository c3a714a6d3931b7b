//! Creates devices and managers, and reads their particles back.

use std::sync::LazyLock;

use embra::{Backend, BackendAssignment, Effects, Event, Memory, Sprite};
use embra_wgpu::{Compute, Gpu, ReadBack};

use crate::validation::{assert_no_validation_errors, install_validation_logger};

/// No `rate` in these tests schedules a spawn exactly at the end of a frame of this length.
pub(crate) const FRAME_SECONDS: f32 = 0.0173;

pub(crate) static GPU: LazyLock<Gpu> = LazyLock::new(|| open_gpu(wgpu::Limits::default()));

pub(crate) fn open_gpu(limits: wgpu::Limits) -> Gpu {
    install_validation_logger();
    let backends =
        if cfg!(target_os = "linux") { wgpu::Backends::VULKAN } else { wgpu::Backends::PRIMARY };
    // The environment cannot turn the validation layer off.
    let flags = wgpu::InstanceFlags::debugging();
    let descriptor = wgpu::InstanceDescriptor {
        backends,
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    Gpu::with_instance(descriptor, |_| limits)
        .unwrap_or_else(|error| panic!("the tests need the back end {backends:?}: {error}"))
}

/// Returns the text of an effect whose first emitter has `keys`, in which `"; "` separates lines.
pub(crate) fn format_effect(keys: &str) -> String {
    format!("version = 1\nparams.power = 1\n[[emitter]]\n{}", keys.replace("; ", "\n"))
}

fn create_source(keys: &str) -> Memory {
    let vectors: String = (0..81).map(|index| format!("{},", (index as f32).sin())).collect();
    let paths = include_bytes!("../../../embra/tests/path_baking/two_paths.v1.paths");
    let source = Memory::new();
    source.insert("a.fx.toml", format_effect(keys)).unwrap();
    source.insert("a.fga", format!("3,3,3,0,0,0,1,1,1,{vectors}")).unwrap();
    source.insert("a.paths", paths.to_vec()).unwrap();
    source
}

/// Returns a manager that has loaded the effect of `keys` as `a`, and assigns every emitter that it can
/// to `gpu`.
pub(crate) fn create_manager(keys: &str, gpu: Option<&Gpu>) -> Effects {
    let mut fx = Effects::with_source(create_source(keys));
    fx.settings.backend = Backend::Gpu;
    if let Some(gpu) = gpu {
        fx.attach_gpu(Compute::new(&gpu.device, &gpu.queue));
    }
    fx.load("a.fx.toml").unwrap_or_else(|error| panic!("{error}"));
    gpu.into_iter().for_each(assert_no_validation_errors);
    fx
}

/// Two managers with the same effect, to which a test makes the same calls.
pub(crate) struct ManagerPair {
    pub(crate) cpu: Effects,
    pub(crate) gpu: Effects,
}

impl ManagerPair {
    /// Panics unless every emitter of `keys` runs on `gpu`.
    pub(crate) fn new(keys: &str, gpu: &Gpu) -> Self {
        let pair = Self { cpu: create_manager(keys, None), gpu: create_manager(keys, Some(gpu)) };
        let backends = pair.gpu.places("a");
        assert!(
            backends.iter().all(|&(_, backend)| backend == BackendAssignment::Gpu),
            "{backends:?}"
        );
        pair
    }

    /// Returns the CPU's manager, and then the GPU's.
    pub(crate) fn as_mut_array(&mut self) -> [&mut Effects; 2] {
        [&mut self.cpu, &mut self.gpu]
    }
}

/// Updates `fx` as a game does, without waiting for the GPU. Returns the events of all frames.
pub(crate) fn run_frames(fx: &mut Effects, frame_count: u32) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..frame_count {
        fx.update(FRAME_SECONDS, &[]).result().unwrap();
        events.extend_from_slice(fx.events());
    }
    events
}

/// Returns the records of each batch that is not empty.
pub(crate) fn read_batches(fx: &mut Effects) -> Vec<ReadBack> {
    fx.wait_for_gpu().result().unwrap();
    let batches = fx.batches().map(|batch| ReadBack::of(&batch).unwrap());
    batches.filter(|batch| !batch.sprites.is_empty()).collect()
}

pub(crate) fn read_sprites(fx: &mut Effects) -> Vec<Sprite> {
    read_batches(fx).into_iter().flat_map(|batch| batch.sprites).collect()
}
