//! Compiles a cue file. Its effects are compiled again only when their files change.

use std::collections::HashMap;
use std::sync::Arc;

use embra::cues::{ParsedCueFile, check_against_effects};
use embra_effect::assets::{AssetPath, Assets, Dependencies};
use embra_effect::{Effect, Error};

use super::compile_result::{CompileResult, CompiledCues};

struct CachedEffect {
    effect: Result<Arc<Effect>, Error>,
    dependencies: Dependencies,
}

#[derive(Default)]
pub(super) struct CueFileCompiler {
    cache: HashMap<AssetPath, CachedEffect>,
}

impl CueFileCompiler {
    fn load_effect(&mut self, assets: &Assets, path: &AssetPath) -> &CachedEffect {
        self.cache.entry(path.clone()).or_insert_with(|| {
            let (effect, dependencies) = assets.load(path);
            CachedEffect { effect: effect.map(Arc::new), dependencies }
        })
    }

    /// Compiles the cue file at `path`. The result's dependencies include those of its effects.
    pub(super) fn compile(&mut self, assets: &Assets, path: &AssetPath) -> CompileResult {
        let source = assets.source();
        let (file, mut dependencies) = ParsedCueFile::read(source, path);
        let file = match file {
            Ok(file) => file,
            Err(error) => {
                return CompileResult { error: Some(error), dependencies, ..Default::default() };
            }
        };
        self.cache.retain(|path, cached| {
            file.get_effect_paths().contains(path) && !cached.dependencies.are_stale(source)
        });
        let mut effects = HashMap::new();
        let check_result = check_against_effects(&file, |path| {
            dependencies.add(source, path);
            let cached = self.load_effect(assets, path);
            cached.dependencies.iter_paths().for_each(|path| _ = dependencies.add(source, path));
            cached.effect.clone().inspect(|effect| _ = effects.insert(path.clone(), effect.clone()))
        });
        let mut result = CompileResult { dependencies, ..Default::default() };
        match check_result {
            Ok(warnings) => {
                result.warnings = warnings;
                result.cues = Some(CompiledCues { file: file.get_compiled().clone(), effects });
            }
            Err(error) => result.error = Some(error),
        }
        result
    }
}
