//! The methods of [`Simulation`] that drive its GPU emitters.

use std::sync::Arc;

use embra_asset::limits;

use super::backend::PreparedEffect;
use super::gpu_simulation::GpuSimulation;
use super::step_data::StepInputs;
use crate::events::EventSource;
use crate::step_context::{DrawMode, StepContext};
use crate::{Instance, Simulation};

impl Simulation {
    /// Runs the emitters of `prepared` on its GPU. Call this before the first play. The two simulations
    /// of a [`transfer`](Self::transfer) must have the same `prepared`.
    pub fn attach_gpu(&mut self, prepared: &Arc<dyn PreparedEffect>) {
        let mut gpu = GpuSimulation::new(prepared);
        gpu.reserve_slots(self.instances.records.capacity());
        self.gpu = Some(gpu.into());
    }

    /// Limits the sub-emitters on the GPU to `max_new_particles` beyond their estimated counts, in equal
    /// shares. The lowest limit applies until [`reset_gpu_child_limits`](Self::reset_gpu_child_limits).
    pub fn limit_gpu_children(&mut self, max_new_particles: u64) {
        let Some(gpu) = self.gpu.as_deref_mut() else { return };
        let sub_emitters = (gpu.emitters.iter().zip(self.effect.emitters()))
            .map(|(emitter, compiled)| compiled.parent.and(emitter.as_ref()));
        let share = max_new_particles / sub_emitters.clone().flatten().count().max(1) as u64;
        for (emitter, inputs) in sub_emitters.zip(&mut gpu.emitter_inputs) {
            let Some(emitter) = emitter else { continue };
            let limit = (emitter.total_count as u64 + share).min(limits::PARTICLES.into()) as u32;
            inputs.max_particles = Some(inputs.max_particles.unwrap_or(limit).min(limit));
        }
    }

    /// Removes the limits that [`limit_gpu_children`](Self::limit_gpu_children) has set.
    pub fn reset_gpu_child_limits(&mut self) {
        for inputs in self.gpu.iter_mut().flat_map(|gpu| &mut gpu.emitter_inputs) {
            inputs.max_particles = None;
        }
    }

    /// Returns whether any emitter runs on a GPU.
    pub fn uses_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// Sets the `tag` that identifies `instance` in the events that a GPU reports.
    #[inline]
    pub fn set_tag(&mut self, instance: Instance, tag: u64) {
        if let Some(gpu) = &mut self.gpu {
            gpu.reserve_slots(instance.slot() + 1);
            gpu.event_sources[instance.slot()].tag = tag;
        }
    }

    /// Applies the latest readback that the device has [processed](super::Device::poll_readbacks). Call
    /// this between steps. The instances that it ends replace the contents of [`Self::ended_instances`].
    pub fn apply_gpu_readback(&mut self) {
        let Some(gpu) = self.gpu.as_deref_mut() else { return };
        let instances = &mut self.instances;
        instances.ended.clear();
        if let Some(readback) = gpu.take_readback() {
            gpu.apply_readback(readback, &mut self.emitters, self.effect.emitters(), instances);
            instances.retire_finished();
        }
    }

    /// Fills the `slot_values` and the `event_sources` of the next GPU step. Returns the number of
    /// event sources, which is 0 if no emitter on the GPU has events.
    fn fill_gpu_slot_inputs(&mut self) -> usize {
        let Some(gpu) = self.gpu.as_deref_mut() else { return 0 };
        let records = &self.instances.records[..self.instances.rows.slot_count()];
        gpu.reserve_slots(records.len());
        let mut has_events = false;
        for (index, compiled) in self.effect.emitters().iter().enumerate() {
            if !gpu.has_emitter(index) {
                continue;
            }
            let slot_values = &mut gpu.emitter_inputs[index].slot_values;
            slot_values.clear();
            if compiled.parent.is_some() {
                let quality = self.options.quality;
                slot_values.extend(
                    records.iter().map(|record| record.get_child_rate_scale(compiled, quality)),
                );
            } else if compiled.strand_column.is_some() {
                let schedule = &self.emitters[index].schedule;
                let is_attached = |slot| f32::from(schedule.is_streaming(slot, &records[slot]));
                slot_values.extend((0..records.len()).map(is_attached));
            }
            has_events |= !compiled.events.is_empty();
        }
        let source_count = if has_events { records.len() } else { 0 };
        for (slot, source) in gpu.event_sources[..source_count].iter_mut().enumerate() {
            let current = EventSource::new(
                &self.instances,
                slot,
                self.pending_step_seconds.unwrap_or_default(),
            );
            *source = current.with_tag(source.tag);
        }
        source_count
    }

    /// Records the GPU's part of a step, with the spawn batches that have been queued.
    pub(crate) fn step_gpu_emitters(&mut self, context: &StepContext, draw_mode: DrawMode) {
        let look_ahead_seconds = self.get_ray_look_ahead();
        let event_source_count = self.fill_gpu_slot_inputs();
        let Some(gpu) = self.gpu.as_deref_mut() else { return };
        let instances = &self.instances;
        let batches = gpu.emitter_inputs.iter().flat_map(|inputs| &inputs.spawn_batches);
        let max_spawn_age = batches.map(|batch| batch.age).fold(0.0, f32::max);
        let live_slots =
            (0..instances.rows.slot_count()).filter(|&slot| instances.rows.contains(slot));
        let max_instance_step = self.pending_step_seconds.map_or(0.0, |seconds| {
            live_slots.map(|slot| instances.get_instance_step(slot, seconds)).fold(0.0, f32::max)
        });
        if let Some(pools) = &mut gpu.pools.0 {
            pools.record_step(&StepInputs {
                serial: gpu.next_serial,
                uniforms: context.uniforms,
                look_ahead_seconds,
                updates_particles: context.update_seconds.is_some(),
                writes_draw_data: draw_mode == DrawMode::Draw,
                max_step_seconds: max_instance_step.max(max_spawn_age),
                rows: &instances.rows,
                killed_slots: &gpu.killed_slots,
                event_sources: &gpu.event_sources[..event_source_count],
                emitters: &gpu.emitter_inputs,
            });
        }
        gpu.next_serial += 1;
        gpu.last_step_wrote_draw_data = draw_mode == DrawMode::Draw;
        gpu.killed_slots.clear();
        gpu.emitter_inputs.iter_mut().for_each(|inputs| inputs.spawn_batches.clear());
    }

    /// Rewrites the draw data on the GPU, after an origin shift has moved the instances' anchors.
    pub(crate) fn redraw_gpu_emitters_after_shift(&mut self) {
        let Some(gpu) = &mut self.gpu else { return };
        if let Some(pools) = &mut gpu.pools.0 {
            pools.discard_scene();
        }
        let draw_mode = DrawMode::from_flag(gpu.last_step_wrote_draw_data);
        let context = StepContext { update_seconds: None, ..self.create_step_context() };
        self.step_gpu_emitters(&context, draw_mode);
    }
}
