//! What compiling a document produces.

use std::collections::HashMap;
use std::sync::Arc;

use embra::Effects;
use embra::cues::CompiledCueFile;
use embra_effect::assets::{AssetPath, Dependencies};
use embra_effect::{Effect, Error};

#[derive(Default)]
pub(super) struct CompileResult {
    /// `None` for a cue file, or if compilation failed. A shader error leaves the effect here.
    pub(super) effect: Option<Arc<Effect>>,
    /// `None` for an effect file, or if compilation failed.
    pub(super) cues: Option<CompiledCues>,
    pub(super) error: Option<Error>,
    pub(super) warnings: Vec<Error>,
    pub(super) dependencies: Dependencies,
}

/// A compiled cue file, with the effects that it plays.
pub(super) struct CompiledCues {
    pub(super) file: CompiledCueFile,
    pub(super) effects: HashMap<AssetPath, Arc<Effect>>,
}

impl CompiledCues {
    /// Adds the file to `manager`, with each effect that `manager` does not have yet.
    pub(super) fn add_to_manager(&self, manager: &mut Effects) -> Result<(), embra::Error> {
        for (path, effect) in &self.effects {
            if manager.effect(path.as_str()).is_none_or(|loaded| !Arc::ptr_eq(loaded, effect)) {
                manager.add(path.as_str(), effect.clone())?;
            }
        }
        manager.add_compiled_cues(&self.file)
    }
}
