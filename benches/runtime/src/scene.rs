//! Frame timing, and the reference workloads.

use std::hint::black_box;
use std::time::Instant;

use embra::effect::kernel::hash;
use embra::glam::{Mat4, Vec3};
use embra::{Camera, DrawOrder, Effect, EffectId, Effects, Memory};

use crate::Options;

pub(crate) const HIT: &str = include_str!("../../effects/hit.fx.toml");
pub(crate) const FOUNTAIN: &str = include_str!("../../effects/fountain.fx.toml");
pub(crate) const STORMY: &str = include_str!("../../effects/stormy.fx.toml");
pub(crate) const FRAME_SECONDS: f32 = 1.0 / 60.0;
const WINDOW_FRAMES: usize = 50;
/// The number of instances that the battle starts per frame.
pub(crate) const PLAYS_PER_FRAME: usize = 34;

pub(crate) fn create_manager(effect: &str) -> (Effects, EffectId) {
    let mut fx = Effects::with_source(Memory::new());
    fx.settings.threads = false;
    fx.settings.reload = false;
    let id = fx
        .add("effect", Effect::parse(effect).expect("the effect is valid"))
        .expect("the name is valid");
    (fx, id)
}

pub(crate) fn next_random_position(position_seed: &mut u32) -> Vec3 {
    *position_seed += 1;
    let [x, z] = [hash(*position_seed), hash(!*position_seed)]
        .map(|bits| (bits % 2000) as f32 * 0.1 - 100.0);
    Vec3::new(x, 0.0, z)
}

pub(crate) fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent / 100).min(values.len() - 1)]
}

pub(crate) fn median(values: &[f64]) -> f64 {
    percentile(values, 50)
}

/// Returns the lowest median of any `WINDOW_FRAMES` frames in `times`. Other processes can only
/// increase a time.
pub(crate) fn find_min_window_median(times: &[f64]) -> f64 {
    times
        .as_chunks::<WINDOW_FRAMES>()
        .0
        .iter()
        .map(|window| median(window))
        .fold(f64::INFINITY, f64::min)
}

/// Returns the milliseconds that `work` takes, excluding the drop of the result.
pub(crate) fn time_call<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let result = black_box(work());
    let ms = start.elapsed().as_secs_f64() * 1e3;
    drop(result);
    ms
}

/// A manager, and the commands to run before each update.
pub(crate) struct Scene {
    pub(crate) fx: Effects,
    pub(crate) cameras: Vec<Camera>,
    commands: Box<dyn FnMut(&mut Effects)>,
    order: Option<DrawOrder>,
    /// The relative variation of the time step. The sign alternates each frame, which defeats caching
    /// by time step.
    time_step_jitter: f32,
    /// The number of frames until the steady state.
    pub(crate) warm_up_frames: usize,
}

impl Scene {
    pub(crate) fn new(fx: Effects, commands: impl FnMut(&mut Effects) + 'static) -> Self {
        Self {
            fx,
            cameras: Vec::new(),
            commands: Box::new(commands),
            order: None,
            time_step_jitter: 0.01,
            warm_up_frames: 150,
        }
    }

    pub(crate) fn battle(effect: &str, plays: usize) -> Self {
        let (fx, hit) = create_manager(effect);
        let mut position_seed = 0;
        Self::new(fx, move |fx| {
            (0..plays).for_each(|_| {
                _ = black_box(fx.play(hit).at(next_random_position(&mut position_seed)).start())
            })
        })
    }

    /// Creates one instance of the fountain `effect`, with a rate that sustains `particles` particles.
    pub(crate) fn fountain(effect: &str, particles: usize) -> Self {
        let (mut fx, id) =
            create_manager(&effect.replace("66667", &(particles * 2 / 3).to_string()));
        fx.play(id).start();
        Self::new(fx, |_| {})
    }

    /// Enables draw sorting in each frame.
    pub(crate) fn with_sorting(self) -> Self {
        Self { order: Some(DrawOrder::default()), ..self }
    }

    /// Runs one frame and returns its duration in milliseconds.
    pub(crate) fn run_frame(&mut self) -> f64 {
        self.time_step_jitter = -self.time_step_jitter;
        time_call(|| {
            (self.commands)(&mut self.fx);
            self.fx.update(FRAME_SECONDS * (1.0 + self.time_step_jitter), &self.cameras);
            let view = Mat4::from_translation(Vec3::NEG_Z * 120.0);
            self.order.iter_mut().for_each(|order| order.build(self.fx.batches(), &view, |_| true));
            self.fx.batches().count() + self.fx.events().len()
        })
    }

    /// Returns the particle count or the draw record count, whichever is greater.
    pub(crate) fn count_particles(&self) -> usize {
        self.fx.stats().particles.max(self.fx.batches().map(|batch| batch.sprites.len()).sum())
    }
}

/// Returns the steady-state frame times of each scene, in milliseconds. Interleaving the scenes spreads
/// variations in CPU speed over all scenes.
pub(crate) fn time_interleaved(scenes: &mut [&mut Scene], options: &Options) -> Vec<Vec<f64>> {
    scenes
        .iter_mut()
        .for_each(|scene| (0..scene.warm_up_frames).for_each(|_| _ = scene.run_frame()));
    let mut times = vec![Vec::new(); scenes.len()];
    for _ in 0..10 * options.longer {
        for (scene, times) in scenes.iter_mut().zip(&mut times) {
            (0..10).for_each(|_| _ = scene.run_frame());
            times.extend((0..WINDOW_FRAMES).map(|_| scene.run_frame()));
        }
    }
    times
}
