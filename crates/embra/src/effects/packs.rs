//! Loads and unloads packs.

use std::sync::Arc;

use embra_asset::AssetPath;
use embra_kernel::heapsort_ascending;

use super::Effects;
use crate::error::{Error, Outcome};
use crate::pack::Pack;
use crate::registry::FileRequest;

impl Effects {
    /// Reads the pack at `path` in the manager's source, and [adds](Self::add_pack) it under that path.
    pub fn load_pack(&mut self, path: &str) -> Result<(), Error> {
        #[cfg(feature = "compiler")]
        let source = self.loader.get_source();
        #[cfg(not(feature = "compiler"))]
        let source = &*self.source;
        let pack = Pack::read_from(source, &AssetPath::new(path)?)?;
        self.add_pack(path, &pack)
    }

    /// Loads all effects and cue files of `pack`, which stay loaded until [`unload_pack`](Self::unload_pack)
    /// is called with `name`. After an error, nothing has been loaded.
    ///
    /// The pack replaces an earlier pack of this name. Its files take precedence over source files and over
    /// those of earlier packs. An instance of a replaced effect restarts at its current age.
    pub fn add_pack(&mut self, name: &str, pack: &Pack) -> Result<(), Error> {
        for packed in pack.get_effects() {
            self.registry.register_path(AssetPath::new(&packed.name)?)?;
        }
        let replaced_pack = self.packs.find(name).cloned();
        let replaced_files = replaced_pack.as_ref().map_or(&[][..], Pack::get_cue_files);
        let replaced_paths: Vec<_> = (replaced_files.iter().chain(pack.get_cue_files()))
            .map(|file| file.path.as_str())
            .collect();
        for file in pack.get_cue_files() {
            let result = self.cues.check_collisions_except(file, &replaced_paths);
            result.map_err(|diagnostic| embra_asset::Error::in_file(&file.path, diagnostic))?;
        }

        let replaced_pack = self.packs.remove(name).ok();
        self.packs.push(name, pack.clone());
        self.apply_pack_changes(&Vec::from_iter(replaced_pack.into_iter().chain([pack.clone()])))
    }

    /// Removes the pack `name` and its cues, and ends the instances of its effects immediately. A file that
    /// another loaded pack has reverts to that pack's version instead.
    pub fn unload_pack(&mut self, name: &str) -> Outcome {
        self.run_command(|fx| {
            let pack = fx.packs.remove(name)?;
            fx.apply_pack_changes(&[pack])
        })
    }

    /// Gives each file of `changed_packs` the version in the newest loaded pack, or unloads the file.
    fn apply_pack_changes(&mut self, changed_packs: &[Pack]) -> Result<(), Error> {
        let cue_files = changed_packs.iter().flat_map(Pack::get_cue_files);
        for file in cue_files.clone() {
            // The game may have unloaded the file already.
            if let Ok(path) =
                self.cues.remove_file(&AssetPath::new(&file.path)?, &mut self.registry)
            {
                self.handle_file_request(FileRequest::StopWatching(path));
            }
        }

        let mut removed_indices = Vec::new();
        for packed in changed_packs.iter().flat_map(Pack::get_effects) {
            let path = AssetPath::new(&packed.name)?;
            let effect = self.packs.find_effect(&path);
            let effect_index = self.registry.register_path(path)?;
            self.registry.set_packed_effect(effect_index, effect.clone());
            let Some(effect) = effect else {
                removed_indices.push(effect_index);
                continue;
            };
            self.registry.set_pinned(effect_index, true);
            let current = self.registry[effect_index].get_loaded();
            if !current.is_some_and(|loaded| Arc::ptr_eq(&loaded.effect, &effect)) {
                self.complete_load(effect_index, Ok(effect));
            }
        }
        heapsort_ascending(&mut removed_indices);
        self.unload_effects(&removed_indices);

        let mut result = Ok(());
        for file in cue_files {
            if let Some(current) = self.packs.find_cue_file(&file.path) {
                result = result.and(self.add_compiled_cues(&current));
            }
        }
        result
    }
}
