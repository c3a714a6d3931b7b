//! Creates the replication state of instances.

use embra_sim::Pose;
use glam::{DVec3, Quat};

use super::Effects;
use crate::error::Error;
use crate::handles::Handle;
use crate::instance::{
    Attachment, BindingTarget, Instance, InstanceFlags, LoopMode, PauseState, ReplicationId,
    SocketBinding,
};
use crate::property::Tween;
use crate::replication::{
    Anchor, PlayRecord, PlayState, SocketRecord, StopRecord, TweenRecord, convert_to_components,
};
use crate::rules::{Facing, Follow};

/// One update, on a clock that sums the unscaled steps and that a restore sets back.
#[derive(Clone, Copy, Default)]
pub(crate) struct UpdateSpan {
    /// Counts the updates that were undone too.
    pub(crate) number: u64,
    pub(crate) start_time: f64,
    pub(crate) end_time: f64,
}

impl Effects {
    /// Returns the current replication state of the instance. An instance whose owner has no network id is
    /// recorded at its world pose. A projectile has no record, but each cue that it plays has one.
    pub fn record(&mut self, handle: Handle) -> Result<PlayRecord, Error> {
        let instance = self.instances.get_mut(handle)?;
        if instance.projectile.is_some() {
            return Err(Error::invalid(
                "a projectile has no record: record its cues, or repeat its cast",
            ));
        }
        let id =
            *instance.replication_id.get_or_insert_with(|| self.replication.allocate_id(handle));
        if instance.is_waiting() {
            let loaded = self.registry[instance.effect_index].get_loaded();
            instance.forward = loaded.map_or(instance.forward, |loaded| loaded.effect.forward());
            self.owners.update_instance_pose(instance);
            // The instance must still copy its owner's full pose when it starts.
            instance.flags.insert(InstanceFlags::COPY_FULL_POSE);
        }
        let instance = &self.instances[handle];
        let anchor = self.create_anchor(instance);
        let mut state = self.create_play_state(instance);
        if anchor.owner.is_some() {
            // The receiver's own owner supplies these.
            let scope_time = self.get_scope_time(instance);
            state.time_scale = instance.time_scale * scope_time.scale;
            state.is_paused = instance.pause_state == PauseState::Paused || scope_time.is_paused;
            state.is_hidden = instance.flags.contains(InstanceFlags::HIDDEN);
            state.mask = instance.rules.mask;
        }
        if instance.rules.facing == Facing::Span {
            state.beam_end =
                instance.aim_point.map(|point| point.as_dvec3() + self.buckets.get_origin());
        }
        state.bindings =
            instance.bindings.iter().filter_map(|binding| self.record_binding(binding)).collect();
        state.tweens = instance.tweens.iter().map(|tween| self.record_tween(tween)).collect();
        Ok(self.create_record(instance, id, anchor, state))
    }

    /// Returns the records of all instances that snapshots include, as for a player who joins late.
    pub fn record_all(&mut self) -> Vec<PlayRecord> {
        let mut records = Vec::new();
        self.for_each_instance(
            |_, instance| instance.is_recordable(),
            |fx, handle| records.extend(fx.record(handle)),
        );
        records
    }

    /// Returns a record of how an instance that has started looks, which depends on no owner, tag or global time
    /// scale. Its times are on the clock of [`get_moment`](Self::get_moment).
    pub(crate) fn record_detached(&self, instance: &Instance) -> PlayRecord {
        let tag_state = self.tags.get_state(instance, &self.registry);
        let time = self.get_moment().time;
        let state = self.create_play_state(instance);
        let state = PlayState {
            time,
            time_scale: instance.clock.scale,
            is_paused: instance.is_paused(),
            is_hidden: state.is_hidden || tag_state.is_hidden,
            unscaled: true,
            tags: Vec::new(),
            caster: None,
            target: None,
            ..state
        };
        let anchor = self.create_world_anchor(instance.world_pose);
        let id = ReplicationId { record_id: 0, restart_count: 0 };
        let mut record = self.create_record(instance, id, anchor, state);
        let [.., alpha] = &mut record.tint;
        *alpha *= tag_state.opacity;
        PlayRecord { cue: None, start_time: time - self.groups.get_age(instance), ..record }
    }

    fn create_record(
        &self,
        instance: &Instance,
        id: ReplicationId,
        anchor: Anchor,
        state: PlayState,
    ) -> PlayRecord {
        let params = instance.params.iter();
        PlayRecord {
            id: id.record_id,
            restarts: id.restart_count,
            effect: self.registry[instance.effect_index].get_id(),
            cue: instance.cue.as_ref().filter(|cue| !cue.is_private).map(|cue| cue.id),
            seed: instance.seed,
            start_time: self.frame.game_time - self.groups.get_age(instance),
            warm_up: instance.warm_up_seconds,
            time_limit: instance.rules.time_limit,
            anchor,
            tint: instance.get_combined_tint().0,
            params: params
                .map(|(name, value)| {
                    (self.names.resolve(*name).into(), convert_to_components(value))
                })
                .collect(),
            active: !instance.is_inactive() && !instance.is_stopping(),
            state: Some(state),
        }
    }

    /// Returns the state of `instance`, including what it inherits from its owner, without its links.
    fn create_play_state(&self, instance: &Instance) -> PlayState {
        let rules = &instance.rules;
        let inherited_time = self.get_inherited_time(instance);
        let stop_state = instance.stop_state.as_ref().filter(|_| !instance.is_inactive());
        PlayState {
            time: self.frame.game_time,
            time_scale: instance.time_scale * inherited_time.scale,
            is_paused: instance.pause_state == PauseState::Paused || inherited_time.is_paused,
            is_hidden: instance.flags.contains(InstanceFlags::HIDDEN)
                || self.owners.is_owner_hidden(instance),
            unscaled: rules.unscaled,
            rate: instance.spawn_rate,
            mask: Some(self.owners.get_instance_mask(instance)),
            layer: rules.layer,
            tags: instance.tags.iter().map(|tag| tag.0).collect(),
            priority: rules.priority,
            cull: rules.cull,
            forced_lod: instance.visibility.forced_lod,
            natural_end: rules.natural_end,
            loop_time_limit: instance.loop_time_limit,
            simulation_age_offset: instance.simulation_age_offset,
            has_fixed_seed: instance.flags.contains(InstanceFlags::FIXED_SEED),
            has_unchecked_params: instance.flags.contains(InstanceFlags::UNCHECKED_CAST_PARAMS),
            plays_once: instance.loop_mode != LoopMode::Repeat,
            fade_out: rules.fade_out,
            when_owner_ends: rules.when_owner_ends,
            stop: stop_state.map(|state| StopRecord {
                age: state.start_age,
                fade_seconds: state.fade_seconds,
                opacity: state.start_opacity,
            }),
            beam_end: None,
            bindings: Vec::new(),
            tweens: Vec::new(),
            signal: instance.signal.as_deref().cloned(),
            caster: instance.caster.and_then(|owner| self.owners.get_network_id(owner)),
            target: instance.target.and_then(|owner| self.owners.get_network_id(owner)),
        }
    }

    fn record_binding(&self, binding: &SocketBinding) -> Option<SocketRecord> {
        Some(SocketRecord {
            param: match binding.target {
                BindingTarget::AimPoint => None,
                BindingTarget::Param(name) => Some(self.names.resolve(name).into()),
            },
            owner: self.owners.get_network_id(binding.source.owner)?,
            socket: self.get_socket_name(binding.source).into(),
        })
    }

    fn record_tween(&self, tween: &Tween) -> TweenRecord {
        TweenRecord {
            property: tween.key.format_name(&self.names),
            to: convert_to_components(&tween.to),
            remaining_seconds: tween.duration_seconds - tween.elapsed_seconds,
        }
    }

    pub(super) fn get_socket_name(&self, attachment: Attachment) -> &str {
        attachment.socket.map_or("", |name| self.names.resolve(name))
    }

    fn create_anchor(&self, instance: &Instance) -> Anchor {
        let rules = &instance.rules;
        let attachment = instance.attachment.filter(|_| rules.follow != Follow::NOTHING);
        let network_id =
            attachment.and_then(|attachment| self.owners.get_network_id(attachment.owner));
        let Some(attachment) = attachment.filter(|_| network_id.is_some()) else {
            return Anchor {
                follow: rules.follow,
                ..self.create_world_anchor(instance.get_pending_pose())
            };
        };
        // The receiver does not know the caster, the aim point or the owner's initial rotation.
        let faces_world =
            !matches!(rules.facing, Facing::Anchor | Facing::Span) || !rules.follow.rotation;
        let rotation = if faces_world { instance.base_pose.rotation } else { Quat::IDENTITY };
        let pose = Pose::IDENTITY.rotated(rotation).transform_pose(&instance.get_local_pose());
        Anchor {
            owner: network_id,
            socket: self.get_socket_name(attachment).into(),
            follow: rules.follow,
            faces_world,
            position: pose.position.as_dvec3(),
            rotation: pose.rotation,
            scale: pose.scale,
        }
    }

    fn create_world_anchor(&self, pose: Pose) -> Anchor {
        Anchor {
            owner: None,
            socket: String::new(),
            follow: Follow::ALL,
            faces_world: false,
            position: pose.position.as_dvec3() + self.get_origin(),
            rotation: pose.rotation,
            scale: pose.scale,
        }
    }

    /// Returns the sum of all origin shifts.
    pub(crate) fn get_origin(&self) -> DVec3 {
        self.buckets.get_origin()
    }

    /// Returns the number and the times of the last update.
    pub(crate) fn get_last_update(&self) -> UpdateSpan {
        let end_time = self.get_moment().time;
        let start_time = end_time - self.frame.timestep.sum_seconds();
        UpdateSpan { number: self.history.get_update_count(), start_time, end_time }
    }

    /// Returns whether `instance` started during the last update.
    pub(crate) fn is_in_first_update(&self, instance: &Instance) -> bool {
        /// Allows for the rounding of the clocks.
        const TOLERANCE_SECONDS: f64 = 1e-6;
        let update_seconds = self.frame.timestep.sum_seconds() * f64::from(instance.clock.scale);
        self.groups.get_age(instance) <= update_seconds + TOLERANCE_SECONDS
    }

    /// Yields the instances that a replay shows.
    pub(crate) fn iter_recordable_instances(&self) -> impl Iterator<Item = (Handle, &Instance)> {
        self.instances.iter().filter(|(_, instance)| instance.is_recordable())
    }
}
