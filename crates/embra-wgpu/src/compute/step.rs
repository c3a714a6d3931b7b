//! Records the dispatches of one simulation step.

use embra_asset::{ParticleEventKind, limits};
use embra_shader::get_vertex_count;
use embra_sim::gpu::{GpuSpawnBatch, StepInputs};

use super::bind_groups::StepBuffers;
use super::buffers::{BufferRange, get_padded_size, get_usable_sizes};
use super::child_bounds::{ChildSpawnBound, get_max_events};
use super::layout::{BATCH_WORDS, NONE, WORKGROUP_SIZE, get_events_offset};
use super::params::{
    AdmitParams, BatchList, InstanceRows, SpawnParams, StepParams, UpdateParams, pack_words,
};
use super::plan::EmitterRef;
use super::pool::{PendingStep, Pool};
use super::pool_set::PoolSet;
use super::recorder::Recorder;
use super::ribbons::{RibbonInputs, record_ribbons};
use super::step_dispatches::{PoolStep, StepOrder};
use crate::sync::lock;

/// Returns an upper bound on the words that [`record_step`] uploads for `step`.
pub(super) fn count_input_words(step: &StepInputs) -> usize {
    let (row_words, _) = step.rows.words();
    // A batch is uploaded twice if it is split between two shards.
    let emitter_words = step.emitters.iter().map(|inputs| {
        inputs.slot_values.len() + inputs.spawn_batches.len() * 2 * BATCH_WORDS as usize
    });
    row_words.len() + step.killed_slots.len() + emitter_words.sum::<usize>()
}

/// Records `step` for every pool. Returns, for each emitter, the spawns that no shard has capacity for.
pub(super) fn record_step(
    pools: &mut PoolSet,
    step: &StepInputs,
    recorder: &mut Recorder,
) -> Vec<u64> {
    let plan = pools.plan.clone();
    pools.next_stage = recorder.commands.select_stage(pools.next_stage);
    pools.reserve_slots(step.rows.slot_count(), recorder);
    pools.max_step_seconds = step.max_step_seconds;
    for emitter in plan.list_emitters() {
        if let Some((parent_index, _)) = emitter.compiled.parent {
            let parent = &plan.effect.emitters()[parent_index];
            pools.child_bounds[emitter.index] =
                ChildSpawnBound::new(step, emitter.index, emitter.compiled, parent);
        }
    }
    let (row_words, row_width) = step.rows.words();
    let rows = InstanceRows { offset: recorder.upload_inputs(row_words), width: row_width as u32 };
    let killed_slots_offset = recorder.upload_inputs(step.killed_slots);

    let mut dropped_counts = vec![0; plan.get_emitter_count()];
    for emitter in plan.list_emitters() {
        let inputs = &step.emitters[emitter.index];
        let spawns = pools.distribute_spawns(emitter, &inputs.spawn_batches);
        dropped_counts[emitter.index] = spawns.dropped_count;
        let slot_values_offset = recorder.upload_inputs(&inputs.slot_values);
        let mut camera_offset = NONE;
        if emitter.compiled.probe.is_some() {
            let mut scene = lock(&plan.context.scene);
            scene.is_in_use = true;
            camera_offset = recorder.upload_inputs(&scene.camera_floats);
        }
        let emitter_step = EmitterStep {
            step,
            emitter,
            rows,
            killed_slots_offset,
            slot_values_offset,
            camera_offset,
        };
        for shard_index in 0..pools.shards.len() {
            let batches = spawns.shard_batches.get(shard_index).map_or(&[][..], Vec::as_slice);
            emitter_step.record_pool_step(pools, shard_index, batches, recorder);
        }
    }
    dropped_counts
}

/// The spawns of one pool in one step.
struct PoolSpawns {
    /// The spawns that the CPU has scheduled.
    scheduled_count: u32,
    /// An upper bound on the spawns, including those that parent events cause.
    max_count: u32,
    /// An upper bound on the pool's length after the step.
    max_length: u32,
    /// An upper bound on the number of spawn batches.
    max_batch_count: u32,
    parent_event_capacity: u32,
    parent_scratch: Option<BufferRange>,
}

/// The inputs of one emitter's step that all shards share.
struct EmitterStep<'a> {
    step: &'a StepInputs<'a>,
    emitter: EmitterRef<'a>,
    rows: InstanceRows,
    killed_slots_offset: u32,
    slot_values_offset: u32,
    camera_offset: u32,
}

impl EmitterStep<'_> {
    /// Bounds the spawns of the emitter's pool in a shard. The parent's step must have been recorded.
    fn bound_spawns(
        &self,
        pools: &PoolSet,
        shard_index: usize,
        batches: &[GpuSpawnBatch],
    ) -> PoolSpawns {
        let EmitterRef { index, compiled, plan } = self.emitter;
        let shard = &pools.shards[shard_index];
        let scheduled_count = batches.iter().map(|batch| batch.count).sum();
        let mut spawns = PoolSpawns {
            scheduled_count,
            max_count: scheduled_count,
            max_length: shard[index].get_known_length().saturating_add(scheduled_count),
            max_batch_count: batches.len() as u32,
            parent_event_capacity: 0,
            parent_scratch: None,
        };
        if let Some((parent_index, event_kind)) = compiled.parent
            && shard[parent_index].event_capacity > 0
        {
            let parent = &pools.plan.effect.emitters()[parent_index];
            let parent_pool = &shard[parent_index];
            let bound = &pools.child_bounds[index];
            // The CPU schedules a root emitter's spawns, so it knows the number of its spawn events.
            let parent_count = match event_kind {
                ParticleEventKind::Birth if parent.parent.is_none() => {
                    parent_pool.count_pending_particles()
                }
                _ => parent_pool.get_max_length(),
            };
            let pending_seconds = parent_pool.list_pending_seconds();
            let since_readback =
                bound.get_max_spawns(parent, parent_count, pending_seconds, event_kind);
            let step_seconds = std::iter::once(self.step.max_step_seconds);
            let in_this_step = bound.get_max_spawns(
                parent,
                parent_pool.get_max_length(),
                step_seconds,
                event_kind,
            );

            spawns.max_count = since_readback.min(in_this_step).min(plan.max_pool_capacity);
            spawns.max_length = spawns.max_length.saturating_add(since_readback);
            if let Some(max_particles) = self.step.emitters[index].max_particles {
                let shard_limit = max_particles.div_ceil(pools.shards.len() as u32);
                spawns.max_length = spawns.max_length.min(shard_limit);
            }
            spawns.max_batch_count = parent_pool.event_capacity.min(plan.max_event_count);
            spawns.parent_event_capacity = parent_pool.event_capacity;
            spawns.parent_scratch = parent_pool.step_scratch.as_deref().cloned();
        }
        spawns.max_length = spawns.max_length.min(plan.max_pool_capacity);
        spawns
    }

    /// Returns the capacity for events of each kind, for a pool of at most `max_length` particles.
    fn get_event_capacity(&self, max_length: u32) -> u32 {
        let EmitterRef { compiled, plan, .. } = self.emitter;
        if compiled.event_kinds.is_empty() {
            return 0;
        }
        get_max_events(compiled, max_length, self.step.max_step_seconds).min(plan.max_event_count)
    }

    fn create_update_params(&self, max_count: u32) -> UpdateParams {
        UpdateParams {
            max_count,
            updates_particles: self.step.updates_particles.into(),
            killed_slots_offset: self.killed_slots_offset,
            camera_offset: self.camera_offset,
            depth_thickness: self.emitter.compiled.requirements.depth.unwrap_or_default(),
            look_ahead_seconds: self.step.look_ahead_seconds,
        }
    }

    fn create_admit_params(&self) -> AdmitParams {
        let compiled = self.emitter.compiled;
        let [min_parent_age, max_parent_age] = compiled.parent_ages;
        AdmitParams {
            strands: self.emitter.get_strand_layout(),
            max_instance_particles: compiled.max_particles.unwrap_or(NONE),
            rate_factors_offset: self.slot_values_offset,
            salt: compiled.salt,
            is_event_recurring: compiled.parent.is_some_and(|(_, kind)| kind.can_recur()).into(),
            min_parent_age,
            max_parent_age,
            min_impact_speed: compiled.min_impact_speed,
            max_event_age: (compiled.max_drawn_age() + compiled.descendant_lifetime)
                .min(limits::NUMBER),
        }
    }

    fn create_spawn_params(&self, spawns: &PoolSpawns) -> SpawnParams {
        let renderers = self.emitter.compiled.renderers.iter();
        SpawnParams {
            max_count: spawns.max_count,
            max_length: spawns.max_length,
            vertex_counts: pack_words(
                renderers.map(|renderer| get_vertex_count(&renderer.get_material().geometry)),
            ),
            infinity_bits: f32::INFINITY.to_bits(),
        }
    }

    /// Records the step of the emitter's pool in one shard, with the scheduled `batches` of that shard.
    fn record_pool_step(
        &self,
        pools: &mut PoolSet,
        shard_index: usize,
        batches: &[GpuSpawnBatch],
        recorder: &mut Recorder,
    ) {
        let EmitterRef { index, compiled, plan } = self.emitter;
        let spawns = self.bound_spawns(pools, shard_index, batches);
        let context = &pools.plan.context;
        let Some(instance_counts) = &pools.instance_counts[index] else { return };
        let pool = &mut pools.shards[shard_index][index];
        let update_count = pool.get_max_length();
        if update_count == 0 && spawns.max_length == 0 {
            pool.event_capacity = 0;
            pool.has_draw_records = false;
            if pool.may_shrink {
                *pool = Pool::default();
            }
            return;
        }

        let event_capacity = self.get_event_capacity(update_count.max(spawns.max_length));
        pool.event_capacity = event_capacity;
        let batch_list = BatchList {
            input_offset: recorder.upload_inputs(batches),
            scratch_offset: get_events_offset(compiled.event_kinds.len() as u32, event_capacity),
            capacity: spawns.max_batch_count,
            parent_event_kind: compiled.parent.map_or(NONE, |(parent_index, kind)| {
                let parent_kinds = &pools.plan.effect.emitters()[parent_index].event_kinds;
                parent_kinds.partition_point(|&other| other < kind) as u32
            }),
            parent_event_capacity: spawns.parent_event_capacity,
        };
        let batch_words = plan.kernels.admit_batches.as_ref().map_or(0, |_| {
            batch_list.capacity.div_ceil(WORKGROUP_SIZE) + batch_list.capacity * BATCH_WORDS
        });
        let scratch_words = (batch_list.scratch_offset + batch_words).into();
        let usable_sizes = get_usable_sizes(scratch_words);
        pool.step_scratch.take_if(|scratch| !usable_sizes.contains(&scratch.word_count.into()));
        let scratch = pool.step_scratch.get_or_insert_with(|| {
            let allocator = context.allocators.get_scratch(compiled.generation);
            allocator.allocate_words(get_padded_size(&context.device, scratch_words))
        });
        let scratch = BufferRange::clone(scratch);
        let pending_step = PendingStep {
            serial: self.step.serial,
            added_count: spawns.scheduled_count,
            max_length: spawns.max_length,
            seconds: self.step.max_step_seconds,
        };
        let buffers = pool.reserve_for_step(pending_step, self.emitter, context, recorder);
        let ranges = StepBuffers {
            program_constants: &plan.program_constants,
            program_data: &plan.program_data,
            parent_scratch: spawns.parent_scratch.as_ref(),
            state: &buffers.state,
            records: &buffers.records,
            metadata: &buffers.metadata,
            instance_counts,
            scratch: &scratch,
        };
        recorder.commands.get_current_stage().steps.push(PoolStep {
            order: StepOrder { generation: compiled.generation, shard_index },
            group: context.layouts.bind_step(&mut buffers.step_group, &ranges),
            kernels: plan.kernels.clone(),
            params: StepParams {
                uniforms: pack_words(self.step.uniforms),
                starts: ranges.get_starts(),
                pool: buffers.layout,
                rows: self.rows,
                batches: batch_list,
                update: self.create_update_params(update_count),
                admit: self.create_admit_params(),
                spawn: self.create_spawn_params(&spawns),
                writes_draw_data: self.step.writes_draw_data.into(),
                event_capacity,
                slot_capacity: pools.slot_capacity,
            },
        });

        buffers.layout.buffer_index = 1 - buffers.layout.buffer_index;
        pool.has_draw_records = self.step.writes_draw_data;
        if self.step.writes_draw_data {
            let inputs = RibbonInputs {
                rows: self.rows,
                slot_count: self.step.rows.slot_count() as u32,
                attachment_flags_offset: self.slot_values_offset,
            };
            let shard = &mut pools.shards[shard_index];
            for renderer_index in 0..compiled.renderers.len() {
                record_ribbons(context, self.emitter, renderer_index, shard, inputs, recorder);
            }
        }
    }
}
