//! Reads back the particle counts, bounds and events of a step.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use embra::Bounds;
use embra_asset::{CompiledEmitter, limits};
use embra_sim::gpu::{EmitterReadback, EventSource, StepInputs, StepReadback, decode_events};
use glam::Vec3;

use super::buffers::{BufferRange, get_max_buffer_words};
use super::layout::{EVENT_WORDS, RECORD_WORDS, bounds, get_events_offset, header};
use super::plan::EffectPlan;
use super::pool_set::PoolSet;
use super::readback_layout::{ReadbackData, ReadbackId};
use super::readback_queue::TaggedEvents;
use super::recorder::Recorder;

pub(super) struct ReadbackResult {
    pub(super) step: StepReadback,
    /// Indexed by shard, and then by emitter.
    pub(super) pool_lengths: Vec<Vec<u32>>,
}

impl ReadbackResult {
    /// Adds the spawn counts of an earlier result, which this result replaces.
    pub(super) fn add_spawn_counts(&mut self, previous: &Self) {
        for (emitter, previous) in self.step.emitters.iter_mut().zip(&previous.step.emitters) {
            emitter.requested_spawns += previous.requested_spawns;
            emitter.dropped_spawns += previous.dropped_spawns;
        }
    }
}

/// The location of the records of one entry of an emitter's `events`, in the readback buffer.
struct EventRanges {
    entry_index: usize,
    count: ReadbackId,
    records: ReadbackId,
}

/// The location of one pool's results in the readback buffer.
struct PoolRanges {
    shard_index: usize,
    emitter_index: usize,
    /// The state buffer that the step wrote.
    buffer_index: u32,
    header: ReadbackId,
    events: Vec<EventRanges>,
}

/// Everything that is needed to decode the readback of one step.
pub(super) struct StepReadbackRequest {
    plan: Arc<EffectPlan>,
    serial: u64,
    wrote_draw_data: bool,
    event_sources: Vec<EventSource>,
    shard_count: usize,
    /// For each emitter, the spawns that no shard had capacity for.
    dropped_counts: Vec<u64>,
    /// For each emitter, the location of its instance counts.
    instance_counts: Vec<Option<ReadbackId>>,
    pools: Vec<PoolRanges>,
}

/// The inverse of `float_to_sort_key` in `common.wgsl`. The key 0 means that no value was written.
fn sort_key_to_float(key: u32) -> f32 {
    const SIGN_BIT: u32 = 1 << 31;
    match key {
        0 => f32::NEG_INFINITY,
        SIGN_BIT.. => f32::from_bits(key ^ SIGN_BIT),
        _ => f32::from_bits(!key),
    }
}

fn decode_bounds(header_words: &[u32], emitter: &CompiledEmitter) -> Bounds {
    let read_float = |word: u32| sort_key_to_float(header_words[(header::BOUNDS + word) as usize]);
    let read_vector = |first_word| Vec3::from([0, 1, 2].map(|axis| read_float(first_word + axis)));
    let radii = emitter.renderers.iter().map(|renderer| renderer.compute_radius());
    // The margin covers rounding.
    let radius = read_float(bounds::MAX_SIZE).max(0.0) * radii.fold(0.0, f32::max) * 1.001;
    Bounds {
        min: -read_vector(bounds::NEGATED_MIN) - radius,
        max: read_vector(bounds::MAX) + radius,
    }
}

/// Requests the records of each entry in the `events` of `emitter` that particles raise.
fn request_events(
    emitter: &CompiledEmitter,
    step_scratch: &BufferRange,
    event_capacity: u32,
    device: &wgpu::Device,
    recorder: &mut Recorder,
) -> Vec<EventRanges> {
    let mut ranges = Vec::new();
    for (entry_index, entry) in emitter.events.iter().enumerate() {
        let kind_index = emitter.event_kinds.iter().position(|&kind| kind == entry.event_kind);
        let Some(kind_index) = kind_index.map(|index| index as u32) else { continue };
        let free_words =
            get_max_buffer_words(device).saturating_sub(recorder.get_readback_word_count());
        let max_count =
            event_capacity.min(limits::EVENTS as u32).min(free_words as u32 / EVENT_WORDS);
        let first_word = get_events_offset(kind_index, event_capacity);
        ranges.push(EventRanges {
            entry_index,
            count: recorder.request_readback(step_scratch.slice_words(kind_index, 1)),
            records: recorder
                .request_readback(step_scratch.slice_words(first_word, max_count * EVENT_WORDS)),
        });
    }
    ranges
}

impl StepReadbackRequest {
    /// Records the copies of the results of `step`, whose dispatches have been recorded.
    pub(super) fn record(
        pools: &PoolSet,
        step: &StepInputs,
        dropped_counts: Vec<u64>,
        recorder: &mut Recorder,
    ) -> Self {
        let plan = &pools.plan;
        let mut instance_counts = vec![None; plan.get_emitter_count()];
        let mut pool_ranges = Vec::new();
        for emitter in plan.list_emitters() {
            let Some(counts_buffer) = &pools.instance_counts[emitter.index] else { continue };
            let shard_pools = pools.list_pools(emitter.index).enumerate();
            for (shard_index, pool) in shard_pools.filter(|(_, pool)| pool.get_max_length() > 0) {
                let Some(buffers) = &pool.buffers else { continue };
                let Some(scratch) = &pool.step_scratch else { continue };
                instance_counts[emitter.index].get_or_insert_with(|| {
                    let slot_count = step.rows.slot_count() as u32;
                    recorder.request_readback(counts_buffer.slice_words(0, slot_count))
                });
                let device = &plan.context.device;
                pool_ranges.push(PoolRanges {
                    shard_index,
                    emitter_index: emitter.index,
                    buffer_index: buffers.layout.buffer_index,
                    events: request_events(
                        emitter.compiled,
                        scratch,
                        pool.event_capacity,
                        device,
                        recorder,
                    ),
                    header: recorder
                        .request_readback(buffers.metadata.slice_words(0, header::DRAW_ARGUMENTS)),
                });
            }
        }
        Self {
            plan: plan.clone(),
            serial: step.serial,
            wrote_draw_data: step.writes_draw_data,
            event_sources: step.event_sources.into(),
            shard_count: pools.shards.len(),
            dropped_counts,
            instance_counts,
            pools: pool_ranges,
        }
    }

    /// Decodes the readback buffer, and appends the step's particle events to `events`.
    pub(super) fn decode(self, data: ReadbackData, events: &mut TaggedEvents) -> ReadbackResult {
        let mut emitters: Vec<_> = (self.instance_counts.iter().zip(&self.dropped_counts))
            .map(|(counts, &dropped_spawns)| EmitterReadback {
                particle_counts: counts.map_or(&[][..], |id| data.get_words(id)).into(),
                bounds: Bounds::EMPTY,
                requested_spawns: 0,
                dropped_spawns,
            })
            .collect();
        let mut pool_lengths = vec![vec![0; emitters.len()]; self.shard_count];
        for pool in &self.pools {
            let compiled = &self.plan.effect.emitters()[pool.emitter_index];
            let header_words = data.get_words(pool.header);
            let read_header = |word: u32| header_words[word as usize];
            let length = read_header(header::LENGTHS + pool.buffer_index);
            pool_lengths[pool.shard_index][pool.emitter_index] = length;

            let emitter = &mut emitters[pool.emitter_index];
            let requested = read_header(header::REQUESTED_SPAWNS);
            // The CPU has already counted the spawns of an emitter that has no parent.
            if compiled.parent.is_some() {
                emitter.requested_spawns += u64::from(requested);
            }
            emitter.requested_spawns += u64::from(read_header(header::SKIPPED_SPAWNS));
            emitter.dropped_spawns +=
                u64::from(requested.saturating_sub(read_header(header::SPAWN_COUNT)));
            emitter.bounds = emitter.bounds.union(decode_bounds(header_words, compiled));

            for ranges in &pool.events {
                let records = data.get_words(ranges.records);
                let word_count =
                    (data.get_words(ranges.count)[0] as usize).saturating_mul(EVENT_WORDS as usize);
                let records = &records[..word_count.min(records.len())];
                let entry = &compiled.events[ranges.entry_index];
                events.extend(decode_events(entry, records, &self.event_sources));
            }

            let state_words = compiled.columns as u64;
            let stream_count =
                if self.wrote_draw_data { compiled.count_streams() as u64 } else { 0 };
            let read_words = state_words * u64::from(read_header(header::SURVIVOR_COUNT));
            let written_words =
                (state_words + stream_count * u64::from(RECORD_WORDS)) * u64::from(length);
            self.plan
                .context
                .bytes_moved
                .fetch_add(4 * (read_words + written_words), Ordering::Relaxed);
        }
        ReadbackResult { step: StepReadback { serial: self.serial, emitters }, pool_lengths }
    }
}
