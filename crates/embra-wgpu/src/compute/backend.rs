//! The public interface of the compute back end.

use std::any::Any;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use embra::{Camera, CpuFallbackReason, Effects, LoadBudget};
use embra_asset::{CompiledEmitter, Effect};
use embra_sim::gpu::{Device, PreparedEffect};

use super::context::{ComputeContext, Scene};
use super::plan::{EffectPlan, fits_device_limits};
use super::plan_cache::PlanCache;
use super::readback_queue::TaggedEvents;
use super::recorder::{ComputeStats, Recorder};
use crate::sync::lock;

/// The GPU back end, for [`Effects::attach_gpu`]. A [`Renderer`](crate::Renderer) on the same device
/// draws its particles.
///
/// The back end needs wgpu's default limits and no feature. With lower limits, emitters stay on the CPU.
pub struct Compute {
    /// `None` if the device's limits are too low.
    context: Option<Arc<ComputeContext>>,
    is_hardware: bool,
    submits_in_prepare: bool,
    has_blocking_loads: bool,
    plans: Mutex<PlanCache>,
}

impl Compute {
    /// Creates a back end on the host's `device`. It compiles no kernel until an effect needs it.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            context: ComputeContext::new(device, queue).map(Arc::new),
            is_hardware: device.adapter_info().device_type != wgpu::DeviceType::Cpu,
            submits_in_prepare: false,
            has_blocking_loads: false,
            plans: Mutex::new(PlanCache::new(device)),
        }
    }

    /// Compiles an effect's kernels in the call or the update that receives the effect, however long that takes.
    pub fn with_blocking_loads(mut self) -> Self {
        self.has_blocking_loads = true;
        self
    }

    /// Defers the submission of each update's work to [`Renderer::prepare`](crate::Renderer::prepare),
    /// for a host that draws one frame while it updates the next.
    pub fn submitting_in_prepare(mut self) -> Self {
        self.submits_in_prepare = true;
        self
    }

    /// Submits the work that the simulations have recorded.
    pub(crate) fn submit_recorded_work(&self) {
        if let Some(context) = &self.context {
            context.submit_simulation(&mut lock(&context.recorder));
        }
    }

    /// Returns the back end that is attached to `fx`.
    pub fn of(fx: &Effects) -> Option<&Self> {
        (fx.gpu()? as &dyn Any).downcast_ref()
    }

    /// Sets the single-sampled `depth` texture of the `depth` collider, and the `camera` that renders
    /// it. Each update reads the texture's current contents.
    /// [`Renderer::prepare`](crate::Renderer::prepare) calls this for the first view with such a texture.
    pub fn set_scene(&self, depth: &wgpu::TextureView, camera: &Camera) {
        let Some(context) = &self.context else { return };
        let world_to_clip = camera.projection * camera.view;
        let camera_position = camera.view.inverse().w_axis;
        let mut scene = lock(&context.scene);
        scene.depth = Some(depth.clone());
        scene.camera_floats.clear();
        scene.camera_floats.extend(world_to_clip.to_cols_array());
        scene.camera_floats.extend(world_to_clip.inverse().to_cols_array());
        scene.camera_floats.extend(camera_position.to_array());
    }

    /// Releases the depth texture. The `depth` collider then has no collisions.
    pub fn clear_scene(&self) {
        if let Some(context) = &self.context {
            *lock(&context.scene) = Scene::default();
        }
    }

    /// Starts to measure GPU time. Returns false if the device lacks the feature `TIMESTAMP_QUERY`.
    pub fn enable_timing(&self) -> bool {
        let Some(context) = &self.context else { return false };
        let is_supported = context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        if is_supported {
            lock(&context.recorder).enable_timing(&context.device, &context.queue);
        }
        is_supported
    }

    /// Returns the statistics since the last call.
    pub fn take_stats(&self) -> ComputeStats {
        self.context.as_ref().map_or_else(ComputeStats::default, |context| ComputeStats {
            bytes_moved: context.bytes_moved.swap(0, Ordering::Relaxed),
            ..lock(&context.recorder).take_stats()
        })
    }

    /// Returns the number of pipelines that the back end has created.
    pub fn get_pipeline_count(&self) -> usize {
        let compiler = self.context.as_ref().map(|context| &context.compiler);
        compiler.map_or(0, |compiler| compiler.pipeline_count.load(Ordering::Relaxed))
    }

    fn poll_effect_plan(
        &self,
        effect: &Arc<Effect>,
        emitter_mask: &[bool],
        is_interpolated: bool,
        budget: &mut LoadBudget,
    ) -> Option<EffectPlan> {
        let context =
            self.context.as_ref().expect("no emitter is assigned to a device without compute");
        lock(&self.plans).poll_effect_plan(context, effect, emitter_mask, is_interpolated, budget)
    }

    /// Returns the context, or the error that has made it unusable.
    fn get_working_context(&self) -> Result<Option<&ComputeContext>, String> {
        let context = self.context.as_deref();
        context.and_then(|context| context.failure.get().cloned()).map_or(Ok(context), Err)
    }
}

impl Device for Compute {
    fn find_fallback_reason(&self, emitter: &CompiledEmitter) -> Option<CpuFallbackReason> {
        match &self.context {
            None => Some(CpuFallbackReason::ComputeUnsupported),
            Some(context) if fits_device_limits(&context.device, emitter) => None,
            Some(_) => Some(CpuFallbackReason::ExceedsDeviceLimits),
        }
    }

    fn is_hardware(&self) -> bool {
        self.is_hardware
    }

    fn prepare_effect(
        &self,
        effect: &Arc<Effect>,
        emitter_mask: &[bool],
        is_interpolated: bool,
    ) -> Arc<dyn PreparedEffect> {
        let mut budget = LoadBudget::UNLIMITED;
        let plan = self.poll_effect_plan(effect, emitter_mask, is_interpolated, &mut budget);
        Arc::new(plan.expect("an unlimited budget completes every job"))
    }

    fn poll_pipelines(
        &self,
        effect: &Arc<Effect>,
        emitter_mask: &[bool],
        is_interpolated: bool,
        budget: &mut LoadBudget,
    ) -> bool {
        self.has_blocking_loads
            || self.poll_effect_plan(effect, emitter_mask, is_interpolated, budget).is_some()
    }

    fn submit(&self) {
        lock(&self.plans).remove_unused();
        if !self.submits_in_prepare {
            self.submit_recorded_work();
        }
    }

    fn poll_readbacks(&self, events: &mut TaggedEvents) -> Result<(), String> {
        let Some(context) = self.get_working_context()? else { return Ok(()) };
        lock(&context.recorder).readbacks.poll_readbacks(&context.device, &context.queue, events)
    }

    fn wait_for_readbacks(&self, events: &mut TaggedEvents) -> Result<(), String> {
        if self.submits_in_prepare {
            self.submit_recorded_work();
        }
        let Some(context) = self.get_working_context()? else { return Ok(()) };
        lock(&context.recorder).readbacks.wait_for_readbacks(&context.device, events)
    }
}

impl Drop for Compute {
    fn drop(&mut self) {
        if let Some(context) = &self.context {
            let _ = context.failure.set("the back end was detached".into());
            // Pending readback callbacks hold the context, which would be a reference cycle.
            *lock(&context.recorder) = Recorder::default();
        }
    }
}
