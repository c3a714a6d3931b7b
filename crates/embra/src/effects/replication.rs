//! Applies the replication state of instances, and keeps the clock of records.

use std::sync::Arc;

use embra_asset::{ParamValue, limits};
use embra_sim::Pose;
use glam::{DVec3, Vec3};

use super::Effects;
use super::play::Play;
use crate::error::{Error, Outcome, check_non_negative};
use crate::event::EndReason;
use crate::handles::{Handle, Owner};
use crate::ids::{TagId, mix_hashes};
use crate::instance::{BindingTarget, DirtyFlags, InstanceFlags, PauseState, StopState};
use crate::property::{Property, check_property_value};
use crate::replication::{PlayRecord, PlayState, ReplicatedInstance, StopRecord, convert_to_value};
use crate::rules::{Attach, Facing, Rules};
use crate::skills::CueRef;
use crate::update_groups::GroupKind;

/// After the clock has been set back, an instance whose age is this far from its record's plays again.
const MAX_AGE_ERROR_SECONDS: f64 = 0.1;

/// A validated [`PlayRecord`], with its owner and pose converted to this manager's terms.
struct ResolvedRecord<'a> {
    record: &'a PlayRecord,
    owner: Option<Owner>,
    /// Relative to `owner`, or else in the world.
    pose: Pose,
    beam_end: Option<Vec3>,
    properties: Vec<(Property<'a>, ParamValue)>,
}

impl ResolvedRecord<'_> {
    fn apply_to_rules(&self, rules: &mut Rules) {
        let record = self.record;
        rules.offset = if self.owner.is_some() { self.pose } else { Pose::IDENTITY };
        rules.follow = record.anchor.follow;
        rules.time_limit = record.time_limit;
        rules.facing = match self.beam_end {
            Some(_) => Facing::Span,
            None if record.anchor.faces_world => Facing::World,
            None => Facing::Anchor,
        };
        let Some(state) = &record.state else { return };
        rules.unscaled = state.unscaled;
        rules.mask = state.mask;
        rules.layer = state.layer;
        rules.priority = state.priority;
        rules.cull = state.cull;
        rules.natural_end = state.natural_end;
        rules.fade_out = state.fade_out;
        rules.when_owner_ends = state.when_owner_ends;
    }
}

/// Fails if a number in `state` is out of range.
fn validate_state(state: &PlayState) -> Result<(), Error> {
    check_non_negative("the record's time scale", state.time_scale)?;
    check_non_negative("the record's spawn rate", state.rate)?;
    check_non_negative("the record's time limit", state.loop_time_limit.unwrap_or(0.0))?;
    check_property_value((state.simulation_age_offset as f32).into())?;
    if state.tags.len() > limits::TAGS {
        let count = state.tags.len();
        return Err(Error::invalid(format!(
            "the record has {count} tags, and the limit is {}",
            limits::TAGS
        )));
    }
    if let Some(stop) = &state.stop {
        check_non_negative("the record's stop age", stop.age as f32)?;
        check_non_negative("the record's fade duration", stop.fade_seconds)?;
        check_non_negative("the record's opacity", stop.opacity)?;
    }
    for tween in &state.tweens {
        check_non_negative("the record's tween duration", tween.remaining_seconds)?;
        check_property_value(convert_to_value(&tween.property, &tween.to)?)?;
    }
    Ok(())
}

impl Effects {
    /// Returns the clock of network records: the sum of the steps, each multiplied by the global time scale.
    pub fn time(&self) -> f64 {
        self.frame.game_time
    }

    /// Sets the clock of network records, for example to the server's time. Running instances are unaffected.
    /// After the clock is set back, the records of instances that ended since `time` play again.
    pub fn set_time(&mut self, time: f64) -> Outcome {
        self.run_command(|fx| {
            if !time.is_finite() {
                return Err(Error::invalid(format!("`time` must be finite, but is {time}")));
            }
            if time < std::mem::replace(&mut fx.frame.game_time, time) {
                fx.replication.rewind(time);
            }
            Ok(())
        })
    }

    /// Sets the `id` by which records refer to `owner`. Any other owner loses that id.
    pub fn set_network_id(&mut self, owner: Owner, id: u64) -> Outcome {
        self.run_command(|fx| fx.owners.set_network_id(owner, id))
    }

    /// Makes the ids of later records follow from `peer_id`, which must differ between the processes that create
    /// records. By default they follow from a random number, which wasm32 without a host does not have.
    pub fn set_peer_id(&mut self, peer_id: u64) {
        self.replication.seed_ids(mix_hashes(peer_id, 0));
    }

    /// Plays a replicated instance at the age that follows from [`time`](Self::time). A later record of the
    /// same instance updates it or stops it, and an earlier record is ignored. A duplicate record returns the same
    /// handle and plays nothing, even after the instance has ended. A record from after a restart ends the
    /// earlier instance, and returns a new handle.
    pub fn apply(&mut self, record: &PlayRecord) -> Result<Handle, Error> {
        let id = record.get_replication_id();
        let record_time = Some(record.get_time());
        let latest = self.replication.get(record.id);
        if let Some(latest) = latest.filter(|latest| !self.is_superseded(latest, record)) {
            let is_outdated = latest.restart_count > record.restarts
                || record_time < latest.record_time && !self.replication.is_rewound(&latest);
            let is_replica = latest.record_time.is_some();
            if is_outdated || !self.is_alive(latest.handle) {
                return Ok(latest.handle);
            }
            if is_replica && record.is_playing() {
                self.update_replica(latest.handle, record)?;
                self.replication.insert(id, latest.handle, record_time);
            }
            if !record.active {
                self.stop(latest.handle);
            }
            return Ok(latest.handle);
        }
        let handle = match record.is_playing() {
            true => self.create_replica(record, self.time(), None)?,
            false => Handle::default(),
        };
        if let Some(superseded) = latest {
            self.release(superseded.handle);
        }
        self.replication.insert(id, handle, record_time);
        match self.instances.get_mut(handle) {
            Ok(instance) => instance.replication_id = Some(id),
            Err(_) => self.replication.mark_ended(record.id, handle, self.frame.game_time),
        }
        Ok(handle)
    }

    /// Returns whether `record` needs a new instance in place of `latest`: it is from after a restart, or the clock
    /// has been set back.
    fn is_superseded(&self, latest: &ReplicatedInstance, record: &PlayRecord) -> bool {
        let age_error = self
            .age(latest.handle)
            .map_or(0.0, |age| f64::from(age) - record.get_age_at(self.time()));
        latest.restart_count < record.restarts
            || self.replication.is_rewound(latest) && age_error > MAX_AGE_ERROR_SECONDS
    }

    fn resolve_record<'a>(&self, record: &'a PlayRecord) -> Result<ResolvedRecord<'a>, Error> {
        let anchor = &record.anchor;
        let origin = if anchor.owner.is_some() { DVec3::ZERO } else { self.get_origin() };
        let position = (anchor.position - origin).as_vec3();
        record.state.as_ref().map_or(Ok(()), validate_state)?;
        let beam_end = record.state.as_ref().and_then(|state| state.beam_end);
        let beam_end =
            beam_end.map(|point| Pose::at((point - self.get_origin()).as_vec3()).checked());
        Ok(ResolvedRecord {
            record,
            owner: anchor.owner.map(|id| self.owners.find_by_network_id(id)).transpose()?,
            pose: Pose { position, rotation: anchor.rotation, scale: anchor.scale }.checked()?,
            beam_end: beam_end.transpose()?.map(|pose| pose.position),
            properties: record.list_properties()?,
        })
    }

    /// Gives the live instance `handle` the state in `record`, but keeps its age.
    pub(crate) fn update_replica(
        &mut self,
        handle: Handle,
        record: &PlayRecord,
    ) -> Result<(), Error> {
        let resolved = self.resolve_record(record)?;
        self.configure(handle, |rules| resolved.apply_to_rules(rules)).result()?;
        let socket = &record.anchor.socket;
        if let Some(owner) = resolved.owner {
            let attachment = self.instances[handle].attachment;
            if !attachment.is_some_and(|current| {
                current.owner == owner && self.get_socket_name(current) == socket
            }) {
                self.attach(handle, owner, socket, Attach::KeepOffset).result()?;
            }
        } else {
            self.detach(handle).result()?;
            self.move_to(handle, resolved.pose).result()?;
        }
        for &(property, value) in &resolved.properties {
            match property {
                Property::Param(name)
                    if record.state.as_ref().is_some_and(|state| state.has_unchecked_params) =>
                {
                    check_property_value(value)?;
                    let name = self.names.intern(name);
                    self.write_cast_param(handle, name, value);
                    self.mark_dirty(handle, DirtyFlags::PARAMS);
                }
                _ => self.set(handle, property, value).result()?,
            }
        }
        self.apply_play_state(handle, &resolved);
        Ok(())
    }

    /// Plays `record` at the age that it has at `time` on the sender's clock, in the internal group of
    /// `group_kind` if that is given.
    pub(crate) fn create_replica(
        &mut self,
        record: &PlayRecord,
        time: f64,
        group_kind: Option<GroupKind>,
    ) -> Result<Handle, Error> {
        let resolved = self.resolve_record(record)?;
        let age = record.get_age_at(time) as f32;
        let cue = record.cue.map(|id| self.cues.find_cue(CueRef::Id(id))).transpose()?;
        let signal = record.state.as_ref().and_then(|state| state.signal.clone());
        let group_index = group_kind.map(|kind| self.groups.find_or_add_internal_group(kind));
        let mut play = match signal {
            Some(_) => self.create_logical_play(),
            None => {
                let effect_index = self.registry.resolve(record.effect.into());
                Play::new(self, effect_index)
            }
        };
        if let Some(cue) = cue {
            play = play.try_configure(|fx, handle| fx.apply_cue_settings(handle, &cue));
        }
        play = play
            .rules(|rules| resolved.apply_to_rules(rules))
            .seed(record.seed)
            .warm_up(record.warm_up);
        play = if age < 0.0 { play.delay(-age) } else { play.delay(0.0).start_at(age) };
        play = match resolved.owner {
            Some(owner) => play.on(owner, &record.anchor.socket),
            None => play.at(resolved.pose),
        };
        for &(property, value) in &resolved.properties {
            play = play.set(property, value);
        }
        let instance = play.get_instance();
        instance.signal = signal.map(Arc::new);
        instance.group_index = group_index.unwrap_or(instance.group_index);
        let handle = play.try_start_without_param_check()?;
        if let Some(state) = &record.state
            && let Ok(instance) = self.instances.get_mut(handle)
        {
            instance.loop_time_limit = state.loop_time_limit;
            instance.simulation_age_offset = state.simulation_age_offset;
            instance.flags.set(InstanceFlags::FIXED_SEED, state.has_fixed_seed);
            instance.flags.set(InstanceFlags::UNCHECKED_CAST_PARAMS, state.has_unchecked_params);
            self.apply_play_state(handle, &resolved);
        }
        Ok(handle)
    }

    /// Makes a replica that has yet to start move from `position` to its pose in its first step.
    pub(crate) fn set_start_position(&mut self, handle: Handle, position: Vec3) {
        if let Ok(instance) = self.instances.get_mut(handle) {
            instance.start_position = position;
            instance.flags.insert(InstanceFlags::HAS_START_POSITION);
        }
    }

    /// Applies the part of a record's `state` that is neither a rule nor a property.
    fn apply_play_state(&mut self, handle: Handle, resolved: &ResolvedRecord) {
        let Some(state) = &resolved.record.state else { return };
        let find_owner = |network_id: Option<u64>| self.owners.find_by_network_id(network_id?).ok();
        let instance = &mut self.instances[handle];
        instance.caster = find_owner(state.caster).or(instance.caster);
        instance.target = find_owner(state.target);
        let is_paused = state.is_paused && !instance.flags.contains(InstanceFlags::ORPHANED);
        instance.pause_state = if is_paused { PauseState::Paused } else { PauseState::Playing };
        instance.flags.set(InstanceFlags::HIDDEN, state.is_hidden);
        instance.visibility.forced_lod = state.forced_lod;
        instance.aim_point = resolved.beam_end;
        if state.plays_once {
            instance.disable_looping();
        }
        instance.tags.clear();
        instance.bindings.clear();
        state.tags.iter().for_each(|&tag| self.instances.add_tag(handle, TagId(tag)));
        for binding in &state.bindings {
            // Without the owner or the socket, the value stays as it was recorded.
            let owner = self.owners.find_by_network_id(binding.owner);
            if let Ok(source) =
                owner.and_then(|owner| self.resolve_attachment(owner, &binding.socket))
            {
                let param = binding.param.as_ref().map(|param| self.names.intern(param));
                self.add_binding(
                    handle,
                    source,
                    param.map_or(BindingTarget::AimPoint, BindingTarget::Param),
                );
            }
        }
        for tween in &state.tweens {
            if let Ok(value) = convert_to_value(&tween.property, &tween.to) {
                self.tween(
                    handle,
                    Property::from_recorded_name(&tween.property),
                    value,
                    tween.remaining_seconds,
                );
            }
        }
        if let Some(StopRecord { age, fade_seconds, opacity }) = state.stop {
            let stop_state = StopState::new(EndReason::Stopped, age, fade_seconds);
            self.instances[handle].stop_state =
                Some(StopState { start_opacity: opacity.min(1.0), ..stop_state });
            self.mark_dirty(handle, DirtyFlags::STOP);
        }
        self.mark_dirty(handle, DirtyFlags::POSE | DirtyFlags::PAUSE | DirtyFlags::TINT);
    }
}
