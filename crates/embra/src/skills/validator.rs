//! Checks that a set of cue files can be loaded together.

use super::compiled::CompiledCueFile;
use super::cue_registry::CueRegistry;
use crate::error::Error;
use crate::names::NameInterner;
use crate::registry::EffectRegistry;

/// Links cue files into registries that belong to no manager.
pub(crate) struct CueValidator {
    pub(crate) cues: CueRegistry,
    effects: EffectRegistry,
    names: NameInterner,
}

impl Default for CueValidator {
    fn default() -> Self {
        Self {
            cues: CueRegistry::new(),
            effects: EffectRegistry::new(|_| false),
            names: NameInterner::default(),
        }
    }
}

impl CueValidator {
    /// Fails if `file` is invalid, or defines a name that an earlier file defines.
    pub(crate) fn add_file(&mut self, file: &CompiledCueFile) -> Result<(), Error> {
        self.cues.insert_file(file, &mut self.effects, &mut self.names)
    }
}
