//! Loads and hot-reloads source files. This requires the feature `compiler`.

use embra_asset::AssetPath;

use super::Effects;
use crate::compiler::{LoadResult, ParsedCueFile};
use crate::error::Error;
use crate::event::Event;
use crate::registry::EffectEntry;

impl Effects {
    /// Reads the cue file at `path`, and watches it for changes even if it has an error.
    pub(super) fn read_cues(&mut self, path: AssetPath) -> Result<(), Error> {
        self.loader.set_threaded(self.settings.threads);
        let (path, result) = self.loader.read_cues(path);
        self.cues.register_file(path);
        self.add_cues(&result?)
    }

    /// Adds a cue `file` that the host has read, in place of any earlier version.
    pub fn add_cues(&mut self, file: &ParsedCueFile) -> Result<(), Error> {
        // Checking here gives a collision its location in the source text.
        self.cues
            .check_collisions(file.get_compiled())
            .map_err(|diagnostic| file.document.locate(diagnostic))?;
        self.add_compiled_cues(file.get_compiled())
    }

    /// Applies the loads and reloads that have completed.
    pub(super) fn poll_asset_loads(&mut self) {
        profiling::scope!("embra: loading");
        self.loader.set_threaded(self.settings.threads);
        self.loader.set_hot_reload(self.settings.reload);
        while let Some(result) = self.loader.poll_result(self.registry.get_time()) {
            self.apply_load_result(result);
        }
    }

    pub(super) fn wait_for_effect(&mut self, effect_index: u32) -> Result<(), Error> {
        self.finish_staged_load(effect_index);
        while self.registry[effect_index].is_loading_from_file() {
            let result = self.loader.wait_for_result();
            self.apply_load_result(
                result.ok_or_else(|| Error::invalid("the loader thread has exited"))?,
            );
            self.finish_staged_load(effect_index);
        }
        Ok(())
    }

    pub(super) fn wait_for_all_effects(&mut self) -> Result<(), Error> {
        // A cue file that is reloaded meanwhile can request any effect, which needs another pass.
        while self.registry.iter().any(EffectEntry::is_loading_from_file) {
            self.registry
                .get_indices()
                .try_for_each(|effect_index| self.wait_for_effect(effect_index))?;
        }
        Ok(())
    }

    fn apply_load_result(&mut self, result: LoadResult) {
        match result {
            LoadResult::Effect(ticket, result) => {
                self.complete_file_load(ticket, result.map_err(Error::from))
            }
            // The file was unloaded while it was being read.
            LoadResult::Cues(Ok(file)) if self.cues.find_file(&file.path).is_none() => {}
            LoadResult::Cues(Ok(file)) => match self.add_cues(&file) {
                Ok(()) => self.events.push(Event::CuesReloaded(file.path)),
                Err(error) => self.events.report_error(&error),
            },
            LoadResult::Cues(Err(error)) => self.events.report_error(&error.into()),
        }
    }
}
