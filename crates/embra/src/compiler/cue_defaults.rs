//! Resolves the defaults of a cue, and derives the cues that its variants and its flight stand for.

use embra_asset::is_same_name;
use embra_asset::signal::Signal;
use embra_effect::Params;
use embra_sim::Pose;
use glam::Vec3;

use super::cue_file::{Cue, CueKind, PoseComponent, Variant};
use crate::property::degrees_to_quat;
use crate::rules::{Facing, Follow, OwnerPolicy, Rules};
use crate::skills::{CueBase, CueTarget};

impl CueKind {
    /// The time limit of a flourish that has no `time`, and whose effect would never end.
    pub(super) const FLOURISH_LOOP_SECONDS: f32 = 1.0;

    fn get_default_rules(self) -> Rules {
        match self {
            Self::Attached => Rules {
                ends_with_scope: Some(true),
                fade_out: 0.25,
                when_owner_ends: OwnerPolicy::Fade,
                ..Rules::DEFAULT
            },
            Self::Flourish => {
                Rules { follow: Follow::POSITION, ends_with_scope: Some(false), ..Rules::DEFAULT }
            }
            Self::Scene => Rules { follow: Follow::NOTHING, facing: Facing::Aim, ..Rules::DEFAULT },
        }
    }
}

impl Cue {
    /// Returns `base`, or the default of the cue's kind.
    pub fn resolve_base(&self) -> CueBase {
        let is_scene = self.kind == CueKind::Scene && self.projectile.is_none();
        self.base.unwrap_or(if is_scene { CueBase::Aim } else { CueBase::Owner })
    }

    /// Returns the owner at the far end of the cue's beam or flight, if it has one.
    pub fn resolve_end_owner(&self) -> Option<CueTarget> {
        let default = match self.projectile {
            Some(_) => Some(CueTarget::Target),
            None => (!self.to.is_empty() && self.resolve_base() == CueBase::Owner)
                .then_some(self.target),
        };
        self.to_owner.or(default)
    }

    /// Returns the cue's rules, with the defaults of its kind for the keys that are not set.
    pub fn resolve_rules(&self) -> Rules {
        let defaults = self.kind.get_default_rules();
        let follow = self.follow.as_ref().map(|components| Follow {
            position: components.contains(&PoseComponent::Position),
            rotation: components.contains(&PoseComponent::Rotation),
            scale: components.contains(&PoseComponent::Scale),
        });
        let only_faces_end = self.to_owner.is_some() && self.facing == Some(Facing::Aim);
        let is_beam = self.resolve_end_owner().is_some() && !only_faces_end;
        let rules = Rules {
            offset: Pose::at(Vec3::from(self.position))
                .rotated(degrees_to_quat(Vec3::from(self.rotation)))
                .scaled(Vec3::from(self.scale)),
            follow: follow.unwrap_or(defaults.follow),
            facing: if is_beam { Facing::Span } else { self.facing.unwrap_or(defaults.facing) },
            natural_end: self.natural_end,
            time_limit: self.time,
            ends_with_scope: self.ends_with_scope.or(defaults.ends_with_scope),
            max_distance: self.max_distance,
            fade_out: self.fade_out.unwrap_or(defaults.fade_out),
            when_owner_ends: self.when_owner_ends.unwrap_or(defaults.when_owner_ends),
            when_late: self.when_late,
            max_wait: self.max_wait,
            unscaled: self.unscaled.unwrap_or(false),
            priority: self.priority,
            cull: self.cull,
            layer: self.layer as i16,
            ..defaults
        };
        match &self.signal {
            _ if self.projectile.is_some() => self.resolve_projectile_rules(rules),
            Some(signal) => self.resolve_signal_rules(signal, rules),
            None => rules,
        }
    }

    /// A projectile flies on after its skill and its caster have ended. Its offset only moves its launch point.
    fn resolve_projectile_rules(&self, rules: Rules) -> Rules {
        Rules {
            offset: Pose::at(Vec3::from(self.position)),
            follow: Follow::ALL,
            facing: Facing::Anchor,
            natural_end: false,
            ends_with_scope: self.ends_with_scope.or(Some(false)),
            when_owner_ends: OwnerPolicy::Finish,
            ..rules
        }
    }

    /// An attached signal lasts as long as its skill. Any other has its type's duration.
    fn resolve_signal_rules(&self, signal: &Signal, rules: Rules) -> Rules {
        let is_looping =
            self.time.is_none() && (self.kind == CueKind::Attached || !self.natural_end);
        let is_looping_flourish =
            is_looping && self.kind == CueKind::Flourish && self.ends_with_scope != Some(true);
        let default_duration = match is_looping {
            true => is_looping_flourish.then_some(CueKind::FLOURISH_LOOP_SECONDS),
            false => signal.get_default_duration(),
        };
        Rules {
            natural_end: !is_looping,
            time_limit: self.time.or(default_duration),
            unscaled: self.unscaled.unwrap_or(signal.is_unscaled_by_default()),
            ..rules
        }
    }

    /// Replaces the effect or the signal with `effect` or `signal` if either is set, and merges `params`.
    pub(super) fn override_content(
        &mut self,
        effect: &str,
        signal: Option<Signal>,
        params: &Params,
    ) {
        if !effect.is_empty() || signal.is_some() {
            self.effect = effect.into();
            self.signal = signal;
        }
        self.params
            .0
            .retain(|(name, _)| !params.0.iter().any(|(other, _)| is_same_name(name, other)));
        self.params.0.extend_from_slice(&params.0);
    }

    /// Returns the cue with the changes in `variant`.
    pub(super) fn create_variant(&self, variant: &Variant) -> Self {
        let mut changed = self.clone().tint(variant.tint.or(self.tint));
        changed.override_content(&variant.effect, variant.signal.clone(), &variant.params);
        changed
    }

    /// Returns the cue that carries the effect or the signal of this projectile.
    pub(super) fn create_flight_cue(&self) -> Self {
        Self {
            name: format!("{} (flight)", self.name),
            projectile: None,
            variants: Vec::new(),
            to: String::new(),
            to_owner: None,
            until: String::new(),
            position: [0.0; 3],
            delay: 0.0,
            chain_delay: 0.0,
            time: None,
            max_distance: None,
            // A sound loops until the arrival.
            natural_end: self.natural_end && self.signal.is_none(),
            ends_with_scope: Some(true),
            ..self.clone()
        }
    }
}
