//! Particle event records, which kernels output for sub-emitters and for the game's events.

use bytemuck::{Pod, Zeroable};
use embra_asset::layout::event_record;
use embra_asset::{CompiledEmitter, ParticleEventKind, limits};
use embra_kernel::{BLOCK, Outputs};
use glam::Vec3;

/// A particle's state at an event. The fields follow the [kernel's output layout](event_record).
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct EventRecord {
    /// Relative to the instance's anchor.
    pub(crate) position: [f32; 3],
    pub(crate) velocity: [f32; 3],
    pub(crate) color: [f32; 4],
    pub(crate) size: f32,
    pub(crate) rotation: f32,
    pub(crate) lifetime: f32,
    pub(crate) normal: [f32; 3],
    /// Seconds from the event to the end of the step.
    pub(crate) seconds_ago: f32,
    /// The particle's age at the start of the step, minus `counter`.
    pub(crate) start_age: f32,
    /// The particle's age at the end of the step, minus `counter`.
    pub(crate) end_age: f32,
    /// For a recurring event, the number of earlier occurrences. Otherwise the whole seconds of the
    /// particle's age.
    pub(crate) counter: f32,
    pub(crate) impact_speed: f32,
    pub(crate) slot: u32,
    pub(crate) seed: u32,
}

const _: () = assert!(size_of::<EventRecord>() == 4 * event_record::IS_ABSENT);

impl EventRecord {
    /// Returns whether the impact speed is at least `min_impact_speed`. Every record passes if that
    /// is 0.
    #[inline]
    pub(crate) fn passes_speed_filter(&self, min_impact_speed: f32) -> bool {
        min_impact_speed == 0.0 || self.impact_speed >= min_impact_speed
    }
}

/// The records of one kind of event.
#[derive(Clone)]
struct EventRecordBuffer {
    kind: ParticleEventKind,
    records: Vec<EventRecord>,
    /// Whether the buffer has filled up in this step, and now accepts only recent records.
    is_pruned: bool,
    /// The number of records before the last kernel run's. That run decides whether the buffer is pruned.
    last_run_offset: usize,
}

impl EventRecordBuffer {
    /// Removes the records that are older than `max_seconds_ago` if the buffer may be too small for a kernel
    /// run that starts at `run_offset`.
    fn prune_if_full(&mut self, run_offset: usize, max_seconds_ago: f32) {
        self.last_run_offset = run_offset;
        if !self.is_pruned && run_offset + BLOCK > limits::SUB_EMITTER_EVENTS {
            self.is_pruned = true;
            self.records.retain(|record| record.seconds_ago <= max_seconds_ago);
        }
    }

    /// Appends `records` up to the limit. A pruned buffer skips those that are older than `max_seconds_ago`.
    #[inline]
    fn append_records(&mut self, records: impl Iterator<Item = EventRecord>, max_seconds_ago: f32) {
        let records =
            records.filter(|record| !self.is_pruned || record.seconds_ago <= max_seconds_ago);
        self.records.extend(records.take(limits::SUB_EMITTER_EVENTS - self.records.len()));
    }
}

/// One emitter's event records in one step, by kind. Most emitters have no buffers.
#[derive(Clone)]
pub(crate) struct EventRecordBuffers {
    buffers: Vec<EventRecordBuffer>,
    /// An event more than this many seconds before the end of the step leaves no live descendant.
    descendant_lifetime: f32,
}

impl EventRecordBuffers {
    pub(crate) fn new(compiled: &CompiledEmitter) -> Self {
        let create_buffer = |&kind| EventRecordBuffer {
            kind,
            records: Vec::new(),
            is_pruned: false,
            last_run_offset: 0,
        };
        Self {
            buffers: compiled.event_kinds.iter().map(create_buffer).collect(),
            descendant_lifetime: compiled.descendant_lifetime,
        }
    }

    /// Returns whether a sub-emitter or the game consumes any of the emitter's events.
    #[cfg(feature = "threads")]
    pub(crate) fn has_consumers(&self) -> bool {
        !self.buffers.is_empty()
    }

    pub(crate) fn get_records(&self, kind: ParticleEventKind) -> &[EventRecord] {
        self.buffers.iter().find(|buffer| buffer.kind == kind).map_or(&[], |buffer| &buffer.records)
    }

    pub(crate) fn clear(&mut self) {
        for buffer in &mut self.buffers {
            buffer.records.clear();
            buffer.is_pruned = false;
        }
    }

    /// Appends the event records in `outputs` to the buffers, up to [`limits::SUB_EMITTER_EVENTS`] of each kind.
    #[inline]
    pub(crate) fn collect_outputs(&mut self, outputs: &Outputs) {
        let kind_count = (outputs.count() - event_record::FIRST) / event_record::LEN;
        for (kind_index, buffer) in self.buffers.iter_mut().enumerate().take(kind_count) {
            buffer.prune_if_full(buffer.records.len(), self.descendant_lifetime);
            buffer
                .append_records(read_event_records(outputs, kind_index), self.descendant_lifetime);
        }
    }

    /// Moves the records of `later` to the end of `self`. The result is the same as if `self` had collected the
    /// outputs that `later` has.
    #[cfg(feature = "threads")]
    pub(crate) fn append(&mut self, later: &mut Self) {
        for (buffer, later) in self.buffers.iter_mut().zip(&later.buffers) {
            let run_offset = match later.is_pruned {
                true => limits::SUB_EMITTER_EVENTS,
                false => buffer.records.len() + later.last_run_offset,
            };
            buffer.prune_if_full(run_offset, self.descendant_lifetime);
            if buffer.is_pruned {
                buffer.append_records(later.records.iter().copied(), self.descendant_lifetime);
            } else {
                buffer.records.extend_from_slice(&later.records);
            }
        }
        later.clear();
    }
}

/// Returns the finite records in `outputs` for the program's event kind at `kind_index`.
pub(crate) fn read_event_records<'a>(
    outputs: &'a Outputs,
    kind_index: usize,
) -> impl Iterator<Item = EventRecord> + 'a {
    let first_output = event_record::FIRST + kind_index * event_record::LEN;
    let event_lanes = outputs.false_lanes(first_output + event_record::IS_ABSENT);
    outputs
        .records(first_output, event_lanes)
        .map(|(_, fields)| bytemuck::cast::<[u32; event_record::IS_ABSENT], EventRecord>(fields))
        .filter(|record| {
            Vec3::from(record.position).is_finite() && Vec3::from(record.velocity).is_finite()
        })
}
