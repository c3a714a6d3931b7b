//! Attaches a GPU device, assigns emitters to backends and processes readbacks.

use embra_sim::gpu::{BackendAssignment, Device};

use super::Effects;
use crate::error::{Error, Outcome};
use crate::registry::EffectRef;

impl Effects {
    /// Lets emitters run on `device`, in place of any other device. If an emitter changes its backend,
    /// the instances of its effect restart at their current age.
    pub fn attach_gpu(&mut self, device: impl Device) {
        self.gpu.attach(Box::new(device));
        self.reassign_all_backends();
    }

    /// Moves all emitters to the CPU.
    pub fn detach_gpu(&mut self) {
        self.gpu.detach();
        self.reassign_all_backends();
    }

    /// Returns the attached device. A lost device is detached.
    pub fn gpu(&self) -> Option<&dyn Device> {
        self.gpu.get_device()
    }

    /// Returns the name and the backend of each emitter of a loaded `effect`, with the reason for any CPU
    /// fallback. These apply to the instances that snapshots include.
    pub fn places<'a>(&self, effect: impl Into<EffectRef<'a>>) -> Vec<(&str, BackendAssignment)> {
        let Ok(effect_index) = self.registry.find(effect.into()) else { return Vec::new() };
        let entry = &self.registry[effect_index];
        let Some(loaded) = entry.get_loaded() else { return Vec::new() };
        let policy = self.gpu.get_policy(entry.get_reserved_count(), &self.settings, true);
        let backends = self.gpu.assign_backends(&loaded.effect, policy);
        loaded.effect.emitters().iter().map(|emitter| emitter.name.as_str()).zip(backends).collect()
    }

    /// Blocks until the GPU is idle, so that counts, bounds, events and ended instances are those of the
    /// last update, as on the CPU. This stalls the pipeline, so it is meant for tools and tests.
    pub fn wait_for_gpu(&mut self) -> Outcome {
        self.run_command(|fx| {
            fx.frame.check_between_updates()?;
            fx.events.begin_publishing();
            let result = fx.gpu.wait_for_readbacks();
            fx.apply_gpu_readback(&result);
            fx.end_publishing();
            result
        })
    }

    /// Applies the completed readbacks, and reassigns backends if the settings have changed.
    pub(super) fn poll_gpu_readback(&mut self) {
        if !self.gpu.was_ever_attached() {
            return;
        }
        let result = self.gpu.poll_readbacks();
        self.apply_gpu_readback(&result);
        self.events.report_result(result);
        if self.gpu.needs_reassignment(&self.settings) {
            self.reassign_all_backends();
        }
    }

    /// Raises the particle events and ends the instances that the GPU has reported. Detaches the device if
    /// `result` is an error.
    fn apply_gpu_readback(&mut self, result: &Result<(), Error>) {
        for (handle, event) in self.gpu.drain_events() {
            self.events.push_particle_event(&self.instances, handle, &event);
        }
        if result.is_err() {
            self.detach_gpu();
        }
        for bucket in self.buckets.iter_mut().filter(|bucket| bucket.simulation.uses_gpu()) {
            bucket.simulation.apply_gpu_readback();
            self.scratch.handles.extend(bucket.drain_ended_handles());
        }
        // No step is in progress, so a replay starts at the current group time.
        self.frame.step_seconds = 0.0;
        self.process_completed_instances();
        self.remove_obsolete_buckets();
    }

    /// Reinstalls the effect if the backend of any emitter has to change.
    pub(super) fn reassign_backends(&mut self, effect_index: u32) {
        let entry = &self.registry[effect_index];
        if let Some(loaded) = entry.get_loaded()
            && !self.gpu.has_current_pipelines(loaded, entry.get_reserved_count(), &self.settings)
        {
            self.install_version(effect_index, loaded.effect.clone());
        }
    }

    fn reassign_all_backends(&mut self) {
        self.gpu.mark_assigned(&self.settings);
        self.registry.get_indices().for_each(|effect_index| self.reassign_backends(effect_index));
    }
}
