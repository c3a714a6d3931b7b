//! The runtime data of cues, skills and projectiles. Nothing here parses text.

mod compiled;
mod context;
mod cue_registry;
mod flight;
mod linked;
mod name_map;
mod validator;

pub use compiled::{
    CompiledCue, CompiledCueFile, CompiledOverrideSet, CompiledPhase, CompiledProjectile,
    CompiledReplacement, CompiledSkill, CompiledVariant, CueBase, CueContent, CueTarget,
    ProjectilePath, SkillCue,
};
pub(crate) use context::{CastInputs, CueOrigin, define_context_setters};
pub use context::{Context, Relation};
pub use cue_registry::CueRef;
pub(crate) use cue_registry::CueRegistry;
#[cfg(feature = "compiler")]
pub(crate) use cue_registry::MAX_VARIANT_DEPTH;
pub(crate) use flight::Flight;
#[cfg(feature = "compiler")]
pub(crate) use linked::MIN_PROJECTILE_SPEED;
pub(crate) use linked::{CueList, LinkedContent, LinkedSkill, SharedCue, StandardPhase};
#[cfg(feature = "compiler")]
pub(crate) use name_map::create_collision_diagnostic;
pub(crate) use validator::CueValidator;
