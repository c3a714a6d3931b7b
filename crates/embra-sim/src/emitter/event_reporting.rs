//! Converts an emitter's bursts and event records to the events that the game receives.

use embra_asset::layout::row;
use embra_asset::{CompiledEmitter, ParticleEventKind, limits};
use glam::Vec3;

use super::Emitter;
use crate::events::{EventSource, ParticleEvent};
use crate::instances::{Instance, Instances};
use crate::pose::{read_displacement, read_position};

impl Emitter {
    /// Appends an event to `events` for each burst scheduled in a simulation step of `seconds`.
    pub(crate) fn report_burst_events(
        &self,
        compiled: &CompiledEmitter,
        instances: &Instances,
        seconds: f32,
        events: &mut Vec<(Instance, ParticleEvent)>,
    ) {
        for settings in compiled
            .events
            .iter()
            .filter(|settings| settings.event_kind == ParticleEventKind::Burst)
        {
            let batches = self.schedule.batches.iter();
            let bursts = batches.filter(|batch| batch.interval == 0.0 && batch.kept_count > 0);
            let new_events = bursts.filter_map(|burst| {
                let source = EventSource::new(instances, burst.slot as usize, seconds);
                let row = instances.rows.get(burst.slot as usize);
                let position = match self.parent_events.get(burst.parent_index as usize) {
                    Some(parent) => Vec3::from(parent.position) + source.anchor,
                    None => {
                        let remaining_fraction = (burst.age / burst.step_seconds).min(1.0) as f32;
                        read_position(row, row::POSE) - read_displacement(row) * remaining_fraction
                    }
                };
                let event = ParticleEvent {
                    name: settings.name.clone(),
                    event_kind: settings.event_kind,
                    time: source.age - burst.age,
                    position,
                    velocity: Vec3::ZERO,
                    normal: Vec3::ZERO,
                };
                source
                    .is_within_step(burst.age as f32)
                    .then_some((instances.get_handle(burst.slot), event))
            });
            events.extend(new_events.take(limits::EVENTS));
        }
    }

    /// Appends an event to `events` for each reported event record of a simulation step of `seconds`.
    pub(crate) fn report_particle_events(
        &self,
        compiled: &CompiledEmitter,
        instances: &Instances,
        seconds: f32,
        events: &mut Vec<(Instance, ParticleEvent)>,
    ) {
        for settings in &compiled.events {
            let records = self.event_records.get_records(settings.event_kind);
            let new_events = records.iter().filter_map(|record| {
                let source = EventSource::new(instances, record.slot as usize, seconds);
                let event = source.create_event(record, settings)?;
                Some((instances.get_handle(record.slot), event))
            });
            events.extend(new_events.take(limits::EVENTS));
        }
    }
}
