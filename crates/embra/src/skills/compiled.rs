//! The compiled form of a cue file: plain serializable data with all defaults and imports resolved.

use embra_asset::signal::Signal;
use embra_asset::{Color, ParamValue, string_enum};
use serde::{Deserialize, Serialize};

use super::context::Relation;
use crate::rules::Rules;

string_enum! {
    /// Selects one of the owners in a skill's context.
    #[derive(Serialize, Deserialize)]
    pub enum CueTarget {
        /// The owner that casts the skill.
        Caster as "caster",
        /// The owner that the skill is cast on.
        Target as "target",
    }
}

string_enum! {
    /// The origin of a cue's offset.
    #[derive(Serialize, Deserialize)]
    pub enum CueBase {
        /// The cue's target, or a socket of that target.
        Owner as "owner",
        /// The skill's aim point.
        Aim as "aim",
    }
}

string_enum! {
    /// The path of a projectile.
    #[derive(Serialize, Deserialize)]
    pub enum ProjectilePath {
        /// A line to the position that the destination had at the launch.
        Straight as "straight",
        /// A parabola to the position that the destination had at the launch.
        Arc as "arc",
        /// A pursuit of the target, wherever it moves.
        Homing as "homing",
    }
}

/// The cues, skills and override sets of one file. Pass it to
/// [`add_compiled_cues`](crate::Effects::add_compiled_cues).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompiledCueFile {
    /// The path of the file from the source's root. A file replaces any earlier file with this path.
    pub path: String,
    /// The file's own cues in their order, and then the private cues that those need.
    pub cues: Vec<CompiledCue>,
    /// The skills.
    pub skills: Vec<CompiledSkill>,
    /// The override sets.
    pub override_sets: Vec<CompiledOverrideSet>,
}

/// What a cue plays.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum CueContent {
    /// Nothing, unless a variant applies.
    #[default]
    Nothing,
    /// The effect at this path from the source's root.
    Effect(String),
    /// A signal for the game.
    Signal(Signal),
    /// A projectile, which plays other cues.
    Projectile(CompiledProjectile),
}

/// Describes how to play one effect, signal or projectile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompiledCue {
    /// The name, from which the [`CueId`](crate::cues::CueId) is computed.
    pub name: String,
    /// Whether the game cannot play the cue by name: a template, a variant, or a copy of an imported cue.
    pub is_private: bool,
    /// What the cue plays.
    pub content: CueContent,
    /// The playback settings.
    pub rules: Rules,
    /// The time limit that applies if `rules` has none and the effect would never end.
    pub loop_time_limit: Option<f32>,
    /// The tags of each instance.
    pub tags: Vec<String>,
    /// The owner to attach to.
    pub target: CueTarget,
    /// The origin of the offset in `rules`.
    pub base: CueBase,
    /// The socket to attach to. Empty for the owner itself.
    pub socket: String,
    /// The owner at the end of a beam or a flight, if any.
    pub end_owner: Option<CueTarget>,
    /// The socket of `end_owner`. Empty for the owner itself.
    pub end_socket: String,
    /// The update group. Empty for the default group.
    pub group: String,
    /// The phase that stops the instance. Empty for none.
    pub stop_phase: String,
    /// The start delay.
    pub delay_seconds: f32,
    /// Added to the delay once for each earlier link of a chain.
    pub chain_delay_seconds: f32,
    /// The time that is simulated before the first frame.
    pub warm_up_seconds: f32,
    /// The tint, or `None` for white.
    pub tint: Option<Color>,
    /// Whether the cast's tint multiplies `tint`.
    pub takes_cast_tint: bool,
    /// Whether the pause and the time scale of the owner apply.
    pub takes_owner_time: bool,
    /// The names and values of effect parameters.
    pub params: Vec<(String, ParamValue)>,
    /// The cues that play instead of this cue under their conditions.
    pub variants: Vec<CompiledVariant>,
}

/// A cue that plays instead of another if the cast meets every condition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompiledVariant {
    /// The required surface. Empty for any.
    pub surface: String,
    /// The required relation, if any.
    pub relation: Option<Relation>,
    /// The required label. Empty for any.
    pub label: String,
    /// The relative probability among the matching variants that have the most conditions.
    pub weight: f32,
    /// An index into [`CompiledCueFile::cues`].
    pub cue_index: u32,
}

/// The motion and the cues of a projectile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompiledProjectile {
    /// The path.
    pub path: ProjectilePath,
    /// The speed in m/s along the line to the destination.
    pub speed: f32,
    /// The duration of the flight, which overrides `speed`.
    pub flight_seconds: Option<f32>,
    /// The height of the apex in meters, or `None` for the default of `path`.
    pub arc_height: Option<f32>,
    /// Played at the launch.
    pub launch: Vec<SkillCue>,
    /// Played at the launch, and carried by the projectile.
    pub flight: Vec<SkillCue>,
    /// Played on arrival.
    pub impact: Vec<SkillCue>,
}

/// The cues that a skill plays in each phase.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompiledSkill {
    /// The name that [`cast`](crate::Effects::cast) takes.
    pub name: String,
    /// The owner whose removal cancels the skill.
    pub belongs_to: CueTarget,
    /// The phases, which include `start`, `execute` and `end`.
    pub phases: Vec<CompiledPhase>,
}

/// One phase of a skill.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompiledPhase {
    /// The name that [`trigger`](crate::Effects::trigger) takes.
    pub name: String,
    /// The cues.
    pub cues: Vec<SkillCue>,
}

/// One cue in a phase of a skill, or in a list of a projectile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillCue {
    /// An index into [`CompiledCueFile::cues`].
    pub cue_index: u32,
    /// Added to the cue's own delay.
    pub delay_seconds: f32,
}

/// Replaces cues for the owners that [use the set](crate::Effects::set_override_sets).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompiledOverrideSet {
    /// The name of the set.
    pub name: String,
    /// The replacements.
    pub replacements: Vec<CompiledReplacement>,
}

/// One entry of a [`CompiledOverrideSet`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompiledReplacement {
    /// The name of the cue that is replaced.
    pub cue: String,
    /// The only skill in which the cue is replaced. Empty for every skill.
    pub skill: String,
    /// The index of the replacement in [`CompiledCueFile::cues`], or `None` to play nothing.
    pub cue_index: Option<u32>,
}
