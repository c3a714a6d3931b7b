//! The built-in effects, and the effects in the `--effects` directory.

use std::sync::Arc;

use embra::effect::assets::LIBRARY;
use embra::{Directory, Effect, EffectId, Effects};

use crate::Options;
use crate::scene::{FRAME_SECONDS, next_random_position};

/// The maximum time that an effect is assumed to need to reach its steady state.
const MAX_DURATION_SECONDS: f32 = 6.0;

/// Creates a manager that can load the paths from `list_paths`.
pub(crate) fn create_manager(options: &Options) -> Effects {
    let root = options.effects.clone().unwrap_or_default();
    let mut fx = Effects::with_source(Directory::new(root));
    fx.settings.threads = false;
    fx.settings.reload = false;
    fx.settings.simd = options.simd;
    fx
}

pub(crate) fn list_paths(options: &Options) -> Vec<String> {
    let directory_paths = options.effects.iter().flat_map(|root| {
        walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_map(move |entry| {
            let entry = entry.expect("the directory is readable");
            let path = entry.path().strip_prefix(root).ok()?.to_str()?;
            path.ends_with(".fx.toml").then(|| path.to_owned())
        })
    });
    LIBRARY.iter().map(|(name, _)| format!("builtin:{name}")).chain(directory_paths).collect()
}

pub(crate) fn load_effects(paths: &[String], options: &Options) -> Vec<Arc<Effect>> {
    let mut fx = create_manager(options);
    let load = |path: &String| {
        let id = fx.load(path).expect("the effect is valid");
        fx.effect(id).expect("a loaded effect").clone()
    };
    paths.iter().map(load).collect()
}

/// Keeps about `instances` instances of an effect alive, with evenly distributed ages.
pub(crate) struct InstanceSpawner {
    id: EffectId,
    instances: f32,
    /// The duration of each instance, unless the effect loops.
    seconds: f32,
    is_looping: bool,
    due_instances: f32,
    /// The number of frames since the start.
    elapsed_frames: usize,
}

impl InstanceSpawner {
    pub(crate) fn new(fx: &mut Effects, name: &str, effect: &Arc<Effect>, instances: f32) -> Self {
        let id = fx.add(name, effect.clone()).expect("the name is valid");
        let seconds = effect.max_duration().clamp(FRAME_SECONDS, MAX_DURATION_SECONDS);
        let is_looping = effect.is_looping();
        // The initial fraction differs by effect, so that spawners do not all play in the same frame.
        Self {
            id,
            instances,
            seconds,
            is_looping,
            due_instances: (id.0 % 1000 + 1) as f32 * 1e-3,
            elapsed_frames: 0,
        }
    }

    /// Returns the duration of one instance in frames.
    pub(crate) fn count_frames(&self) -> usize {
        (self.seconds / FRAME_SECONDS).ceil() as usize
    }

    /// Starts all instances at once, at their steady-state ages.
    pub(crate) fn fill(&mut self, fx: &mut Effects, position_seed: &mut u32) {
        for index in 0..self.instances as u32 {
            let age = self.seconds * (index as f32 / self.instances + f32::from(self.is_looping));
            self.start(fx, position_seed, age);
        }
        self.elapsed_frames = self.count_frames();
    }

    /// Starts the instances that are due in this frame.
    pub(crate) fn play(&mut self, fx: &mut Effects, position_seed: &mut u32) {
        self.elapsed_frames += 1;
        if !self.is_looping || self.elapsed_frames <= self.count_frames() {
            self.due_instances += self.instances / self.count_frames() as f32;
        }
        while self.due_instances >= 1.0 {
            self.due_instances -= 1.0;
            self.start(fx, position_seed, 0.0);
        }
    }

    fn start(&self, fx: &mut Effects, position_seed: &mut u32, age: f32) {
        let play = fx.play(self.id).at(next_random_position(position_seed)).start_at(age);
        let is_truncated = !self.is_looping && self.seconds == MAX_DURATION_SECONDS;
        if is_truncated {
            play.lasting(MAX_DURATION_SECONDS).fade_out(FRAME_SECONDS)
        } else {
            play
        }
        .start();
    }
}
