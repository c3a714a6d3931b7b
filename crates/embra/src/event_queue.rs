//! Buffers events until the game reads them.

use std::collections::VecDeque;

use embra_asset::ParticleEventKind;
use embra_sim::ParticleEvent;

use crate::error::{Error, Outcome};
use crate::event::{EndReason, Event, SignalEvent};
use crate::handles::Handle;
use crate::instance::{Instance, InstanceFlags, InstanceStore};

/// The number of end reasons that are retained for [`Effects::explain`](crate::Effects::explain).
const END_HISTORY_CAPACITY: usize = 4096;

/// Event times are 32-bit offsets within a step, so comparisons allow this fraction of an age.
const RELATIVE_TOLERANCE: f64 = 5e-7;
const MIN_TOLERANCE_SECONDS: f64 = 1e-6;
const MAX_TOLERANCE_SECONDS: f64 = 2e-4;

/// What raised an event, which determines how a rollback treats it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EventSource {
    /// A command. The event is never a repeat.
    Manager,
    /// The instance with this play id.
    Play(u64),
    /// A load, a warning, or an instance that snapshots leave out. The event survives a restore.
    Unsaved,
}

impl EventSource {
    #[inline]
    pub(crate) fn of(instance: &Instance) -> Self {
        if instance.is_unsaved() { Self::Unsaved } else { Self::Play(instance.play_id) }
    }
}

/// Events with their sources. The game reads the events as one slice.
#[derive(Default, educe::Educe)]
#[educe(Clone)]
pub(crate) struct EventList {
    events: Vec<Event>,
    sources: Vec<EventSource>,
}

impl EventList {
    #[inline]
    fn push(&mut self, event: Event, source: EventSource) {
        self.events.push(event);
        self.sources.push(source);
    }

    fn iter(&self) -> impl Iterator<Item = (&Event, EventSource)> {
        self.events.iter().zip(self.sources.iter().copied())
    }

    fn clear(&mut self) {
        self.events.clear();
        self.sources.clear();
    }

    fn append(&mut self, other: &mut Self) {
        self.events.append(&mut other.events);
        self.sources.append(&mut other.sources);
    }
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub(crate) struct EventQueue {
    /// The events that the game can read.
    published: EventList,
    /// Events from commands. These are published by the next update, when the commands take effect.
    deferred: EventList,
    /// Whether new events go to `published` instead of `deferred`.
    is_publishing: bool,
    end_history: VecDeque<(Handle, EndReason)>,
}

impl EventQueue {
    pub(crate) fn new() -> Self {
        Self {
            published: EventList::default(),
            deferred: EventList::default(),
            is_publishing: false,
            end_history: VecDeque::with_capacity(END_HISTORY_CAPACITY),
        }
    }

    pub(crate) fn get_published(&self) -> &[Event] {
        &self.published.events
    }

    pub(crate) fn iter_published(&self) -> impl Iterator<Item = (&Event, EventSource)> {
        self.published.iter()
    }

    /// Yields the signal stops that the next update publishes.
    pub(crate) fn iter_deferred_signal_stops(&self) -> impl Iterator<Item = &SignalEvent> {
        self.deferred.events.iter().filter_map(|event| match event {
            Event::SignalStopped(signal) => Some(signal),
            _ => None,
        })
    }

    /// Moves the deferred events of instances that snapshots leave out to `unsaved`.
    pub(crate) fn extract_unsaved(&mut self, unsaved: &mut EventList) {
        let EventList { events, sources } = &mut self.deferred;
        let mut remaining_sources = sources.iter();
        let is_unsaved = |_: &mut Event| remaining_sources.next() == Some(&EventSource::Unsaved);
        events
            .extract_if(.., is_unsaved)
            .for_each(|event| unsaved.push(event, EventSource::Unsaved));
        sources.retain(|&source| source != EventSource::Unsaved);
    }

    /// Replaces the deferred events of instances that snapshots leave out with those in `unsaved`.
    pub(crate) fn reinsert_unsaved(&mut self, unsaved: &mut EventList) {
        self.extract_unsaved(&mut EventList::default());
        self.deferred.append(unsaved);
    }

    /// Returns why `handle` ended, if the history still contains it.
    pub(crate) fn find_end_reason(&self, handle: Handle) -> Option<&EndReason> {
        self.end_history.iter().rfind(|(ended, _)| *ended == handle).map(|(_, reason)| reason)
    }

    /// Replaces the published events with the deferred events.
    pub(crate) fn begin_frame(&mut self) {
        self.published.clear();
        self.published.append(&mut self.deferred);
    }

    /// Publishes new events immediately, until [`end_publishing`](Self::end_publishing).
    pub(crate) fn begin_publishing(&mut self) {
        self.is_publishing = true;
    }

    pub(crate) fn end_publishing(&mut self) {
        self.is_publishing = false;
    }

    #[inline]
    fn push_with_source(&mut self, event: Event, source: EventSource) {
        if self.is_publishing { &mut self.published } else { &mut self.deferred }
            .push(event, source);
    }

    /// Raises an event that no instance has caused.
    pub(crate) fn push(&mut self, event: Event) {
        let is_unsaved =
            matches!(event, Event::Loaded(_) | Event::CuesReloaded(_) | Event::Warning(_));
        self.push_with_source(
            event,
            if is_unsaved { EventSource::Unsaved } else { EventSource::Manager },
        );
    }

    /// Raises an event of `instance`.
    pub(crate) fn push_from(&mut self, instance: &Instance, event: Event) {
        self.push_with_source(event, EventSource::of(instance));
    }

    #[inline]
    pub(crate) fn push_ended(&mut self, handle: Handle, reason: EndReason, source: EventSource) {
        if self.end_history.len() == END_HISTORY_CAPACITY {
            self.end_history.pop_front();
        }
        self.end_history.push_back((handle, reason.clone()));
        self.push_with_source(Event::Ended { handle, reason }, source);
    }

    /// Raises `event`, unless the instance has ended, is anonymous, or skipped the event's time.
    #[inline]
    pub(crate) fn push_particle_event(
        &mut self,
        instances: &InstanceStore,
        handle: Handle,
        event: &ParticleEvent,
    ) {
        if let Some(instance) = instances.get(handle)
            && !instance.flags.contains(InstanceFlags::ANONYMOUS)
            && !is_in_skipped_time(event, instance.skipped_until)
        {
            self.push_from(instance, Event::Particle { handle, event: event.clone() });
        }
    }

    /// Logs and raises `warning`.
    #[cold]
    pub(crate) fn report_warning(&mut self, warning: Error) {
        log::warn!("{warning}");
        self.push(Event::Warning(warning));
    }

    /// Logs and raises `error`, unless it is a stale handle.
    #[cold]
    pub(crate) fn report_error(&mut self, error: &Error) {
        if !matches!(error, Error::Stale(_)) {
            log::warn!("{error}");
            self.push(Event::Error(error.clone()));
        }
    }

    /// Reports the error in `result`, if any, and wraps `result` in an [`Outcome`].
    #[inline(always)]
    pub(crate) fn report_result(&mut self, result: Result<(), Error>) -> Outcome {
        match result {
            Ok(()) => Outcome(Ok(())),
            Err(error) => self.report_failure(error),
        }
    }

    #[cold]
    fn report_failure(&mut self, error: Error) -> Outcome {
        self.report_error(&error);
        Outcome(Err(error))
    }

    /// Ensures a total capacity of `event_count`.
    pub(crate) fn reserve_total(&mut self, event_count: usize) {
        for EventList { events, sources } in [&mut self.published, &mut self.deferred] {
            events.reserve(event_count.saturating_sub(events.len()));
            sources.reserve(event_count.saturating_sub(sources.len()));
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        for EventList { events, sources } in [&mut self.published, &mut self.deferred] {
            events.shrink_to_fit();
            sources.shrink_to_fit();
        }
    }

    pub(crate) fn count_bytes(&self) -> usize {
        let capacity = self.published.events.capacity() + self.deferred.events.capacity();
        capacity * (size_of::<Event>() + size_of::<EventSource>())
    }
}

/// Returns whether `event` precedes the simulation age `skipped_until`.
fn is_in_skipped_time(event: &ParticleEvent, skipped_until: f64) -> bool {
    let tolerance =
        (skipped_until * RELATIVE_TOLERANCE).clamp(MIN_TOLERANCE_SECONDS, MAX_TOLERANCE_SECONDS);
    // At a step boundary, a spawn belongs to the later step, and any other event to the earlier step.
    let is_spawn = matches!(event.event_kind, ParticleEventKind::Burst | ParticleEventKind::Birth);
    match is_spawn || skipped_until < MIN_TOLERANCE_SECONDS {
        true => event.time < skipped_until.max(0.0) - tolerance,
        false => event.time <= skipped_until + tolerance,
    }
}
