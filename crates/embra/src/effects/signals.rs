//! Starts and stops signals, and plays those on an effect's timeline. A signal is an instance without particles.

use std::sync::Arc;

use embra_asset::signal::{Signal, SignalTiming};
use embra_asset::{Effect, EffectData};

use super::Effects;
use super::play::Play;
use crate::error::Error;
use crate::event::{Event, SignalEvent};
use crate::handle_table::get_handle_bits;
use crate::handles::Handle;
use crate::ids::{TagId, mix_hashes};
use crate::instance::{Instance, InstanceFlags, Lifecycle, LoopMode};
use crate::tags::iter_tags;

/// The name in statistics of the empty effect that signals and projectiles are instances of.
const PLACEHOLDER_NAME: &str = "(signals and projectiles)";

/// An instantaneous signal that starts later than this, as from a late record, is dropped.
const MAX_LATENESS_SECONDS: f64 = 0.25;

/// The most repeats of one timeline signal in a step. A longer step plays only the last ones.
const MAX_REPEATS_PER_STEP: f64 = 16.0;

/// Ages are sums of 32-bit steps, so a signal this close to the end of a step belongs to the next step.
const AGE_TOLERANCE_SECONDS: f64 = 1e-6;

/// One occurrence of a signal on an effect's timeline.
struct Occurrence<'a> {
    signal: &'a Arc<Signal>,
    timing: &'a SignalTiming,
    key: u64,
    /// The signal's age at the start of the parent's next step.
    age: f64,
}

/// Returns the tag at `index` among those of the instance `handle` and of its effect.
fn find_tag(fx: &Effects, handle: Handle, index: usize) -> Option<TagId> {
    iter_tags(&fx.instances[handle], &fx.registry).nth(index)
}

impl Effects {
    /// Returns the [sustained](SignalEvent::is_sustained) signals that are playing, with their current poses and
    /// ages. Deriving a hit-stop or a camera shake from these in each frame needs no bookkeeping, and stays right
    /// when signals overlap and through a rollback. The cost grows with the number of instances.
    pub fn iter_open_signals(&self) -> impl Iterator<Item = SignalEvent> {
        self.iter_signals(InstanceFlags::UNDONE)
    }

    /// Yields the sustained signals whose instances have none of `excluded_flags`.
    pub(super) fn iter_signals(
        &self,
        excluded_flags: InstanceFlags,
    ) -> impl Iterator<Item = SignalEvent> {
        let is_included = move |flags: InstanceFlags| {
            flags.contains(InstanceFlags::SIGNAL_OPEN) && !flags.intersects(excluded_flags)
        };
        let signals =
            self.instances.iter().filter(move |(_, instance)| is_included(instance.flags));
        signals.filter_map(|(handle, instance)| self.create_signal_event(handle, instance))
    }

    /// Returns the index of the placeholder effect, which is registered when it is first needed.
    pub(super) fn get_placeholder_index(&mut self) -> Result<u32, Error> {
        let index = match self.placeholder_index {
            Some(index) => index,
            None => self.registry.register_name(PLACEHOLDER_NAME)?,
        };
        self.placeholder_index = Some(index);
        if self.registry[index].get_loaded().is_none() {
            self.registry.set_loaded(index, Effect::from(EffectData::default()).into(), None);
        }
        Ok(index)
    }

    /// Returns a builder for an instance without particles.
    pub(super) fn create_logical_play(&mut self) -> Play<'_> {
        let effect_index = self.get_placeholder_index();
        let mut play = Play::new(self, effect_index);
        play.get_instance().flags.insert(InstanceFlags::LOGICAL);
        play
    }

    /// Starts a signal or a projectile whose pose is known.
    pub(super) fn start_logical_instance(&mut self, handle: Handle) {
        let instance = &self.instances[handle];
        let attachment =
            instance.attachment.or_else(|| self.instances.get(instance.parent?)?.attachment);
        let instance = &mut self.instances[handle];
        instance.signal_owner = attachment.map(|attachment| attachment.owner);
        instance.lifecycle = Lifecycle::Logical;
        self.groups.start_polling(handle, instance);
        if instance.projectile.is_some() {
            return self.launch_projectile(handle);
        }
        // Nothing is left that could stop the signal, so the game plays it once.
        if instance.loop_mode != LoopMode::Repeat {
            instance.rules.natural_end = true;
        }
        let age = self.groups.get_age(instance);
        let is_sustained = instance.rules.time_limit.is_some() || !instance.rules.natural_end;
        let is_skipped = !is_sustained && instance.start_age > 0.0 && age > MAX_LATENESS_SECONDS;
        instance.flags.set(InstanceFlags::SIGNAL_OPEN, is_sustained);
        let instance = &self.instances[handle];
        if let Some(event) = self.create_signal_event(handle, instance).filter(|_| !is_skipped) {
            self.events.push_from(instance, Event::SignalStarted(event));
        }
    }

    /// Raises the stop event of a sustained signal that is ending.
    #[cold]
    pub(super) fn stop_signal(&mut self, handle: Handle) {
        let instance = &self.instances[handle];
        if let Some(event) = self.create_signal_event(handle, instance) {
            self.events.push_from(instance, Event::SignalStopped(event));
        }
        self.instances[handle].flags.remove(InstanceFlags::SIGNAL_OPEN);
    }

    /// Returns the event data of `instance`, if it is a signal.
    pub(super) fn create_signal_event(
        &self,
        handle: Handle,
        instance: &Instance,
    ) -> Option<SignalEvent> {
        let stop_state = instance.stop_state.as_ref();
        Some(SignalEvent {
            id: instance.play_id,
            handle,
            signal: instance.signal.clone()?,
            cue: instance.cue.as_ref().map(|cue| cue.id),
            owner: instance.signal_owner,
            caster: instance.caster,
            target: instance.target,
            pose: instance.world_pose,
            mask: self.owners.get_instance_mask(instance),
            age: self.groups.get_age(instance).max(0.0) as f32,
            duration: instance.rules.time_limit,
            fade_out: stop_state.map_or(instance.rules.fade_out, |state| state.fade_seconds),
            is_sustained: instance.flags.contains(InstanceFlags::SIGNAL_OPEN),
        })
    }

    /// Begins the timeline of an instance that is about to start. A signal from the time that the instance
    /// skipped plays only if it is still in progress.
    pub(super) fn begin_timeline(&mut self, handle: Handle) {
        let instance = &mut self.instances[handle];
        instance.flags.insert(InstanceFlags::HAS_TIMELINE);
        instance.timeline_age = f64::NEG_INFINITY;
        instance.skipped_until = self.groups.get_age(instance) + instance.simulation_age_offset;
        self.groups.start_polling(handle, instance);
    }

    /// Plays the timeline signals of a running instance that are due by the end of the current step.
    pub(super) fn advance_timeline(&mut self, handle: Handle) {
        let instance = &self.instances[handle];
        let age = self.groups.get_age_after_step(instance, self.frame.step_seconds);
        let age = instance.stop_state.as_ref().map_or(age, |state| state.start_age.min(age));
        self.play_timeline(handle, age + instance.simulation_age_offset);
    }

    /// Plays the remaining signals of an instance whose particles have ended, been culled or been evicted first. They keep their times.
    pub(super) fn finish_timeline(&mut self, handle: Handle) {
        self.play_timeline(handle, f64::INFINITY);
    }

    /// Plays the signals from the instance's `timeline_age` until the simulation age `end_age`.
    fn play_timeline(&mut self, handle: Handle, end_age: f64) {
        let instance = &mut self.instances[handle];
        let Some(loaded) = self.registry[instance.effect_index].get_loaded() else { return };
        let timeline = loaded.timeline.clone();
        let age = self.groups.get_age(instance) + instance.simulation_age_offset;
        let start_age = instance.timeline_age;
        let end_age = end_age - AGE_TOLERANCE_SECONDS;
        instance.timeline_age = start_age.max(end_age);
        let skipped_until = instance.skipped_until - AGE_TOLERANCE_SECONDS;
        // A signal that lasts as long as the instance continues through a restart or a reload.
        let instance_id = mix_hashes(get_handle_bits(handle), instance.effect_index.into());
        let playback_id = mix_hashes(instance.play_id, instance.launch_count.into());
        for (index, entry) in (0..).zip(timeline.iter()) {
            let timing = &entry.timing;
            let first_time = f64::from(timing.time);
            let interval = timing.interval.map(f64::from).filter(|&interval| interval > 0.0);
            let is_open_ended = timing.looping || interval.is_some();
            if end_age <= first_time || is_open_ended && end_age.is_infinite() {
                continue;
            }
            let duration = timing.duration.or(entry.signal.get_default_duration()).unwrap_or(0.0);
            let duration = if timing.looping { f64::INFINITY } else { duration.into() };
            let last_repeat =
                interval.map_or(0.0, |interval| ((end_age - first_time) / interval).ceil() - 1.0);
            let first_repeat = (last_repeat + 1.0 - MAX_REPEATS_PER_STEP).max(0.0);
            for repeat in first_repeat as u64..=last_repeat as u64 {
                let time = first_time + repeat as f64 * interval.unwrap_or(0.0);
                if time >= start_age && time < end_age && time + duration >= skipped_until {
                    let source_id = if timing.looping { instance_id } else { playback_id };
                    let key = mix_hashes(mix_hashes(source_id, index), repeat);
                    let age = if time < skipped_until || end_age.is_infinite() {
                        age - time
                    } else {
                        0.0
                    };
                    self.play_occurrence(
                        handle,
                        &Occurrence { signal: &entry.signal, timing, key, age },
                    );
                }
            }
        }
    }

    fn play_occurrence(&mut self, parent_handle: Handle, occurrence: &Occurrence) {
        let Occurrence { signal, timing, key, age } = *occurrence;
        let parent = &mut self.instances[parent_handle];
        self.owners.update_instance_pose(parent);
        let Instance { world_pose, group_index, time_scale, caster, target, rules, .. } = *parent;
        let mask = self.owners.get_instance_mask(parent);
        let attachment = parent.attachment;
        let mut play = self.create_logical_play().key(key).try_configure(|fx, handle| {
            let mut tag_index = 0;
            while let Some(tag) = find_tag(fx, parent_handle, tag_index) {
                fx.instances.add_tag(handle, tag);
                tag_index += 1;
            }
            Ok(())
        });
        let instance = play.get_instance();
        instance.flags.insert(InstanceFlags::ANONYMOUS | InstanceFlags::FROM_TIMELINE);
        instance.signal = Some(signal.clone());
        instance.parent = Some(parent_handle);
        instance.base_pose = world_pose;
        instance.group_index = group_index;
        instance.caster = caster;
        instance.target = target;
        instance.start_age = age.max(0.0) as f32;
        instance.delay_seconds = (-age).max(0.0) as f32;
        instance.rules.mask = Some(mask);
        // A signal that outlasts its parent follows the owner, and pauses with it, by itself.
        if age < 0.0 && attachment.is_some() {
            instance.attachment = attachment;
            instance.rules.offset = rules.offset;
            instance.rules.follow = rules.follow;
        }
        instance.rules.unscaled = rules.unscaled || signal.is_unscaled_by_default();
        if !signal.is_unscaled_by_default() && time_scale > 0.0 {
            instance.time_scale = time_scale;
        }
        if timing.looping {
            instance.rules.natural_end = false;
            instance.rules.fade_out = rules.fade_out;
        } else {
            // A pack can hold any number.
            let duration = timing.duration.or(signal.get_default_duration());
            instance.rules.time_limit =
                duration.filter(|seconds| seconds.is_finite() && *seconds > 0.0);
        }
        play.start();
    }
}
