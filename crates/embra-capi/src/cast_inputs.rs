//! The inputs of a cast, and their conversions.

use bytemuck::CheckedBitPattern;
use embra::cues::Context;

use crate::boundary::{Result, create_argument_error, parse_enum, read_argument};
use crate::name_ids::LabelId;
use crate::property_types::PropertyValue;
use crate::types::{Owner, Vec3, impl_enum_conversions, resolve_optional};

/// The relation of a caster to the player who watches.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Relation {
    /// The relation is not set.
    None,
    /// The player's own character.
    Own,
    /// A member of the player's team.
    Ally,
    /// An opponent.
    Enemy,
    /// Neither an ally nor an enemy.
    Neutral,
}

impl_enum_conversions!(Relation <=> Option<embra::cues::Relation> {
    None <=> [None],
    Own <=> [Some(embra::cues::Relation::Own)],
    Ally <=> [Some(embra::cues::Relation::Ally)],
    Enemy <=> [Some(embra::cues::Relation::Enemy)],
    Neutral <=> [Some(embra::cues::Relation::Neutral)],
});

/// The inputs of a skill or a cue, which reach every cue of the cast. A field that is 0 or null is not set, so
/// zero-initialize the struct.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Cast {
    /// The caster.
    pub caster: Owner,
    /// The target.
    pub target: Owner,
    /// The aim point, if `has_aim` is set. The default is the target's position, or without a
    /// target the caster's.
    pub aim: Vec3,
    /// Whether `aim` is used.
    pub has_aim: bool,
    /// Whether `tint` is used.
    pub has_tint: bool,
    /// A linear color that multiplies the color of each cue, unless the cue sets `cast_tint = false`.
    pub tint: [f32; 4],
    /// The normal of the surface that was hit, along which impact cues point their Y axis.
    pub normal: Vec3,
    /// An `EmbraRelation`, which selects variants.
    pub relation: u32,
    /// The surface that was hit, which selects variants.
    pub surface: LabelId,
    /// A condition that the game defines, such as `critical`, which selects variants.
    pub label: LabelId,
    /// The game's own projectile, which projectile cues follow instead of flying. Removing this owner plays
    /// their impact cues.
    pub projectile: Owner,
    /// Identifies the cast across a rollback, as `EmbraPlay.key` does for a play.
    pub key: u64,
    /// Parameter values. Each applies to the cues whose effect has that parameter.
    pub params: *const PropertyValue,
    /// The length of `params`.
    pub param_count: u32,
    /// The view mask of each cue. The default is the mask of the cue's owner or caster.
    pub mask: u32,
    /// Determines the seed of each cue, and the choice among weighted variants.
    pub seed: u32,
    /// Whether a `key` of 0 is literal.
    pub has_key: bool,
    /// Whether a `mask` of 0 is literal.
    pub has_mask: bool,
    /// Whether a `seed` of 0 is literal.
    pub has_seed: bool,
}

impl Cast {
    /// Converts every input but the parameters.
    #[inline]
    pub(crate) fn to_context(self) -> Result<Context> {
        Ok(Context {
            caster: self.caster.to_optional_key(),
            target: self.target.to_optional_key(),
            aim: self.has_aim.then(|| self.aim.into()),
            normal: Some(self.normal.into()).filter(|&normal| normal != embra::glam::Vec3::ZERO),
            surface: self.surface.to_label(),
            relation: parse_enum::<Relation>("relation", self.relation)?.into(),
            label: self.label.to_label(),
            tint: self.has_tint.then_some(embra::Color(self.tint)),
            mask: resolve_optional(self.mask, self.has_mask),
            seed: resolve_optional(self.seed, self.has_seed),
            key: resolve_optional(self.key, self.has_key),
            projectile: self.projectile.to_optional_key(),
        })
    }

    pub(crate) fn from_context(context: Context) -> Self {
        Self {
            caster: context.caster.into(),
            target: context.target.into(),
            aim: context.aim.unwrap_or_default().into(),
            has_aim: context.aim.is_some(),
            has_tint: context.tint.is_some(),
            tint: context.tint.map_or([0.0; 4], |tint| tint.0),
            normal: context.normal.unwrap_or_default().into(),
            relation: Relation::from(context.relation) as u32,
            surface: LabelId::from_label(context.surface),
            label: LabelId::from_label(context.label),
            projectile: context.projectile.into(),
            key: context.key.unwrap_or(0),
            params: std::ptr::null(),
            param_count: 0,
            mask: context.mask.unwrap_or(0),
            seed: context.seed.unwrap_or(0),
            has_key: context.key == Some(0),
            has_mask: context.mask == Some(0),
            has_seed: context.seed == Some(0),
        }
    }

    pub(crate) fn get_params(&self) -> Result<&[PropertyValue]> {
        let params = self.params;
        Ok(read_argument!(get_slice(params, self.param_count)))
    }
}

/// Returns the parameter name of `entry`.
pub(crate) fn get_param_name(entry: &PropertyValue) -> Result<&str> {
    match entry.get_property()? {
        embra::Property::Param(name) => Ok(name),
        _ => Err(create_argument_error("the `property` of a cast's parameter must be `PARAM`")),
    }
}

/// Returns `base` with each input that `changes` sets.
pub(crate) fn merge_contexts(base: Context, changes: Context) -> Context {
    Context {
        caster: changes.caster.or(base.caster),
        target: changes.target.or(base.target),
        aim: changes.aim.or(base.aim),
        normal: changes.normal.or(base.normal),
        surface: changes.surface.or(base.surface),
        relation: changes.relation.or(base.relation),
        label: changes.label.or(base.label),
        tint: changes.tint.or(base.tint),
        mask: changes.mask.or(base.mask),
        seed: changes.seed.or(base.seed),
        key: changes.key.or(base.key),
        projectile: changes.projectile.or(base.projectile),
    }
}
