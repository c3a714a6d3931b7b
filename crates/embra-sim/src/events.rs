//! Particle events that are reported to the game.

use std::sync::Arc;

use embra_asset::{CompiledEvent, ParticleEventKind};
use glam::Vec3;

use crate::event_record::EventRecord;
use crate::instances::Instances;

/// A particle's age at its spawn can exceed the duration of the step by this many seconds.
const MAX_SPAWN_LAG: f32 = 2e-4;

/// An occurrence of an event that an emitter lists under `events`. Vectors are in world space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleEvent {
    /// The event's name in the effect.
    pub name: Arc<str>,
    /// The kind of event.
    pub event_kind: ParticleEventKind,
    /// The time of the event, in seconds since the instance started.
    pub time: f64,
    /// The particle's position or contact point. For a burst, the instance's position.
    pub position: Vec3,
    /// The particle's velocity, which for a collision precedes the impact. For a burst, zero.
    pub velocity: Vec3,
    /// The surface normal of a collision, a trigger or a death at a surface. Otherwise zero.
    pub normal: Vec3,
}

/// The instance state, at the end of a step, that converts event records to [`ParticleEvent`]s.
#[derive(Clone, Copy, Debug, Default)]
pub struct EventSource {
    /// The instance's [tag](crate::Simulation::set_tag).
    pub(crate) tag: u64,
    pub(crate) age: f64,
    pub(crate) anchor: Vec3,
    /// The duration of the instance's step.
    step_seconds: f32,
}

impl EventSource {
    /// Captures the instance in `slot` after a simulation step of `seconds`, with a tag of 0.
    pub(crate) fn new(instances: &Instances, slot: usize, seconds: f32) -> Self {
        Self {
            tag: 0,
            age: instances.records[slot].age,
            anchor: instances.get_anchor(slot),
            step_seconds: instances.get_instance_step(slot, seconds),
        }
    }

    pub(crate) fn with_tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    /// Returns whether the time `seconds_ago` before the end of the step lies within the step, and
    /// not in a prewarm.
    pub(crate) fn is_within_step(&self, seconds_ago: f32) -> bool {
        seconds_ago <= self.step_seconds * 1.000_001 + MAX_SPAWN_LAG
    }

    /// Converts `record` to an event, unless it is in a prewarm or `settings` filter it out.
    pub(crate) fn create_event(
        self,
        record: &EventRecord,
        settings: &CompiledEvent,
    ) -> Option<ParticleEvent> {
        let is_reported = record.passes_speed_filter(settings.min_impact_speed)
            && self.is_within_step(record.seconds_ago);
        is_reported.then(|| ParticleEvent {
            name: settings.name.clone(),
            event_kind: settings.event_kind,
            time: self.age - f64::from(record.seconds_ago),
            position: Vec3::from(record.position) + self.anchor,
            velocity: record.velocity.into(),
            normal: record.normal.into(),
        })
    }
}

/// Decodes the event records in `words`, which must be of the kind in `settings`. Returns each
/// reported event with its instance's tag. `sources` is indexed by slot.
pub fn decode_events<'a>(
    settings: &'a CompiledEvent,
    words: &'a [u32],
    sources: &'a [EventSource],
) -> impl Iterator<Item = (u64, ParticleEvent)> + 'a {
    bytemuck::cast_slice(words).iter().filter_map(|record: &EventRecord| {
        let source = sources.get(record.slot as usize)?;
        Some((source.tag, source.create_event(record, settings)?))
    })
}
