//! The inputs of a cast: its participants, its aim point, and the values that select and style its cues.

use std::sync::Arc;

use embra_asset::{Color, ParamValue, limits, string_enum};
use embra_sim::Pose;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::handles::Owner;
use crate::ids::{CueId, Label, mix_hashes};
use crate::names::Name;

string_enum! {
    /// The relation of a caster to the player who watches.
    #[derive(Serialize, Deserialize)]
    pub enum Relation {
        /// The player's own character.
        Own as "own",
        /// A member of the player's team.
        Ally as "ally",
        /// An opponent.
        Enemy as "enemy",
        /// Neither an ally nor an enemy.
        Neutral as "neutral",
    }
}

/// The inputs of a cast or a cue. They reach every cue of the cast.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Context {
    /// The owner that casts the skill.
    pub caster: Option<Owner>,
    /// The owner that the skill is cast on.
    pub target: Option<Owner>,
    /// The aim point in the world. Defaults to the position of the target, or else of the caster.
    pub aim: Option<Vec3>,
    /// The normal of the surface that was hit, along which impact cues point their Y axis.
    pub normal: Option<Vec3>,
    /// The surface that was hit, which selects variants. Defaults to the
    /// [target's](crate::Effects::set_owner_surface).
    pub surface: Option<Label>,
    /// The relation of the caster to the player, which selects variants.
    pub relation: Option<Relation>,
    /// A condition that the game defines, such as `critical`, which selects variants.
    pub label: Option<Label>,
    /// Multiplies the color of each cue, unless the cue sets `cast_tint = false`.
    pub tint: Option<Color>,
    /// The [mask](crate::Rules::mask) of each cue. Defaults to the mask of the cue's owner or caster.
    pub mask: Option<u32>,
    /// Determines the seed of each cue, and the choice among weighted variants.
    pub seed: Option<u32>,
    /// Identifies the cast across a rollback. See [`Play::key`](crate::Play::key).
    pub key: Option<u64>,
    /// The game's own projectile, which projectile cues follow instead of flying. Removing this owner
    /// plays their impact cues.
    pub projectile: Option<Owner>,
}

/// Defines the builder methods for the fields of the [`Context`] at `self.$($field).*`, except the caster.
macro_rules! define_context_setters {
    ($($field:ident).*) => {
        /// Sets the target.
        pub fn on(mut self, target: $crate::Owner) -> Self {
            self$(.$field)*.target = Some(target);
            self
        }

        /// Sets the aim point.
        pub fn aimed_at(mut self, aim: impl Into<glam::Vec3>) -> Self {
            self$(.$field)*.aim = Some(aim.into());
            self
        }

        /// Sets the normal of the surface that was hit.
        pub fn normal(mut self, normal: impl Into<glam::Vec3>) -> Self {
            self$(.$field)*.normal = Some(normal.into());
            self
        }

        /// Sets the surface that was hit, which selects variants.
        pub fn surface(mut self, surface: impl Into<$crate::cues::Label>) -> Self {
            self$(.$field)*.surface = Some(surface.into());
            self
        }

        /// Sets the relation of the caster to the player, which selects variants.
        pub fn relation(mut self, relation: $crate::cues::Relation) -> Self {
            self$(.$field)*.relation = Some(relation);
            self
        }

        /// Sets a condition that the game defines, which selects variants.
        pub fn label(mut self, label: impl Into<$crate::cues::Label>) -> Self {
            self$(.$field)*.label = Some(label.into());
            self
        }

        /// Multiplies the color of the cues.
        pub fn tint(mut self, tint: impl Into<$crate::Color>) -> Self {
            self$(.$field)*.tint = Some(tint.into());
            self
        }

        /// Shows the cues only in views whose mask shares a bit with `mask`.
        pub fn mask(mut self, mask: u32) -> Self {
            self$(.$field)*.mask = Some(mask);
            self
        }

        /// Sets the seed from which the cues' seeds and weighted variants follow.
        pub fn seed(mut self, seed: u32) -> Self {
            self$(.$field)*.seed = Some(seed);
            self
        }

        /// Sets the identity that survives a rollback. See [`Play::key`](crate::Play::key).
        pub fn key(mut self, key: u64) -> Self {
            self$(.$field)*.key = Some(key);
            self
        }

        /// Makes projectile cues follow the game's own `projectile`, and land when it is removed.
        pub fn projectile(mut self, projectile: $crate::Owner) -> Self {
            self$(.$field)*.projectile = Some(projectile);
            self
        }
    };
}

pub(crate) use define_context_setters;

impl Context {
    /// Returns a context with only a caster.
    pub fn by(caster: Owner) -> Self {
        Self { caster: Some(caster), ..Self::default() }
    }

    define_context_setters!();

    /// Fails if the aim point, the normal or the tint is not finite, or is out of range.
    #[inline]
    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.aim.map(|aim| Pose::at(aim).checked()).transpose()?;
        if let Some(normal) = self.normal.filter(|normal| !normal.is_finite()) {
            return Err(Error::invalid(format!("the normal must be finite, but is {normal}")));
        }
        self.tint.map_or(Ok(()), check_tint)
    }

    /// Copies from `current` each input that selects or styles cues, and that differs from `previous`.
    pub(crate) fn copy_changed_style(&mut self, previous: &Self, current: &Self) {
        macro_rules! copy_changed_fields {
            ($($field:ident),+) => {$(
                if current.$field != previous.$field {
                    self.$field = current.$field;
                }
            )+};
        }
        copy_changed_fields!(normal, surface, relation, label, tint, mask);
    }

    /// Replaces the seed and the key with values that are unique to `salt`.
    #[inline]
    pub(crate) fn derive_identity(&mut self, salt: u64) {
        self.seed = self.seed.map(|seed| mix_hashes(seed.into(), salt) as u32);
        self.key = self.key.map(|key| mix_hashes(key, salt));
    }
}

/// Fails unless each component of `tint` is from 0 to the format's maximum.
pub(crate) fn check_tint(tint: Color) -> Result<(), Error> {
    let valid_range = 0.0..=limits::NUMBER;
    match tint.0.into_iter().find(|component| !valid_range.contains(component)) {
        Some(component) => Err(Error::invalid(format!(
            "a tint component cannot be {component}: the range is {valid_range:?}"
        ))),
        None => Ok(()),
    }
}

/// Where the cues that name the caster as their owner play.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum CueOrigin {
    #[default]
    Caster,
    /// On the previous target, in a later link of a chain.
    PreviousTarget(Owner),
    /// At the aim point, where a projectile has landed.
    Impact,
}

/// A [`Context`], with the inputs that the manager adds.
#[derive(Clone, Default)]
pub(crate) struct CastInputs {
    pub(crate) context: Context,
    /// Each value applies to the cues whose effect has that parameter.
    pub(crate) params: Vec<(Name, ParamValue)>,
    /// The caster's override sets at the time of the cast. Later sets take precedence.
    pub(crate) override_sets: Option<Arc<[CueId]>>,
    pub(crate) skill_id: Option<CueId>,
    pub(crate) origin: CueOrigin,
    /// The zero-based index of the link of a chain.
    pub(crate) link_index: u32,
}
