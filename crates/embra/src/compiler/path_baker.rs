//! Records the paths of an emitter's particles.

use std::collections::BTreeMap;

use embra_effect::assets::{AssetPath, Assets, BakedPaths};
use embra_effect::modules::Script;
use embra_effect::{Description, Diagnostic, Effect, Emitter, Error, Value};
use embra_sim::{Pose, Simulation};
use glam::Vec3;

/// The number of simulation steps between two recorded points, for the maximum lifetime.
const STEPS_PER_POINT: usize = 8;
/// The maximum particle lifetime that can be baked, in seconds.
const MAX_LIFETIME_SECONDS: f32 = 600.0;

/// The settings of [`bake_paths`].
#[derive(Clone, Copy, Debug)]
pub struct Recording {
    /// The index of the emitter in the description.
    pub emitter: usize,
    /// The number of paths.
    pub paths: usize,
    /// The number of points in each path.
    pub points: usize,
    /// The random seed.
    pub seed: u32,
}

/// Returns a standalone copy of `emitter` that spawns `path_count` particles evenly over one cycle.
/// Each draw record holds the spawn time in `rotation`, which identifies the particle, and the age in
/// `size`.
fn create_recording_emitter(emitter: &Emitter, path_count: usize) -> Emitter {
    let duration = match emitter.duration {
        Value::Constant(seconds) if emitter.rate != Value::Constant(0.0) => {
            seconds.clamp(0.01, 60.0)
        }
        _ => 1.0,
    };
    let defaults =
        Emitter::new().name(&*emitter.name).duration(duration).rate(path_count as f32 / duration);
    let mut recorder = emitter.clone();
    recorder.enabled = true;
    recorder.looping = false;
    recorder.max_particles = None;
    recorder.parent = None;
    recorder.delay = defaults.delay;
    recorder.duration = defaults.duration;
    recorder.rate = defaults.rate;
    recorder.bursts = defaults.bursts;
    recorder.events = defaults.events;
    recorder.quality = defaults.quality;
    recorder.baked = defaults.baked;
    recorder.draw = defaults.draw;
    recorder.space = defaults.space;
    recorder.size_3d = defaults.size_3d;
    recorder.rotation_3d = defaults.rotation_3d;
    recorder.spin_3d = defaults.spin_3d;
    recorder.attributes.0.extend(
        [("baked_birth", "time"), ("baked_place", "position")]
            .map(|(name, value)| (name.into(), value.into())),
    );
    let draw = [
        ("position", "baked_place"),
        ("rotation", "baked_birth"),
        ("size", "age"),
        ("size_3d", "1"),
        ("rotation_3d", "0"),
    ];
    recorder.module(Script::new().update([("baked_place", "position")]).draw(draw))
}

/// Records paths for an emitter's `baked` key, with the effect at the origin and the default parameter
/// values. File paths in `description` are relative to `directory`. `report_progress` receives the
/// completed fraction.
///
/// # Panics
/// If `recording.emitter` is out of range.
pub fn bake_paths(
    assets: &Assets,
    directory: &AssetPath,
    description: &Description,
    recording: Recording,
    mut report_progress: impl FnMut(f32),
) -> Result<BakedPaths, Error> {
    BakedPaths::check_size(recording.paths, recording.points)?;
    let standalone = Description::new().params(description.params.clone());
    let standalone = standalone.emitter(create_recording_emitter(
        &description.emitters[recording.emitter],
        recording.paths,
    ));
    let effect: Effect = assets.compile(&standalone, directory)?;
    let max_lifetime = effect.get_conservative_bounds(false).lifetime;
    let max_duration = effect.max_duration();
    if !(max_lifetime > 0.0 && max_lifetime <= MAX_LIFETIME_SECONDS) {
        let diagnostic = Diagnostic::new(format!(
            "baking requires a lifetime above 0 and at most {MAX_LIFETIME_SECONDS} s"
        ));
        return Err(diagnostic.help("give the emitter a `lifetime` in that range").into());
    }
    let step =
        (max_lifetime / (recording.points * STEPS_PER_POINT) as f32).max(max_duration / 100_000.0);

    let mut simulation = Simulation::new(effect);
    let _ = simulation.play(Pose::IDENTITY, recording.seed);
    let mut live_tracks = BTreeMap::<u32, Track>::new();
    let mut finished_paths = Vec::new();
    let mut time = 0.0;
    while simulation.instance_count() > 0
        && time < 2.0 * max_duration
        && simulation.step(step).is_ok()
    {
        time += step;
        for sprite in simulation.batches().flat_map(|batch| batch.sprites) {
            let track = live_tracks.entry(sprite.rotation.to_bits()).or_default();
            track.samples.push((sprite.size, sprite.position.into()));
            track.lifetime = sprite.size / sprite.life;
            track.last_sample_time = time;
        }
        let finished_tracks = live_tracks.extract_if(.., |_, track| track.last_sample_time < time);
        finished_paths
            .extend(finished_tracks.map(|(_, track)| track.resample(recording.points, step)));
        report_progress(time / max_duration);
    }
    if finished_paths.is_empty() {
        return Err(Diagnostic::new("no particle lives long enough to leave a path").into());
    }
    let (lifetimes, points): (_, Vec<_>) = finished_paths.into_iter().unzip();
    let fingerprint = assets.fingerprint_motion(description, directory, recording.emitter)?;
    Ok(BakedPaths { lifetimes, points: points.concat(), fingerprint: Some(fingerprint) })
}

/// The samples of one particle.
#[derive(Default)]
struct Track {
    /// The particle's age and position at each step.
    samples: Vec<(f32, Vec3)>,
    lifetime: f32,
    last_sample_time: f32,
}

impl Track {
    /// Returns the lifetime, and `point_count` positions that are evenly spaced over the lifetime.
    fn resample(&self, point_count: usize, step: f32) -> (f32, Vec<[f32; 3]>) {
        let last = self.samples.len() - 1;
        // The particle may have been killed before its lifetime ended.
        let lifetime = self.lifetime.min(self.samples[last].0 + step);
        // Quantizes the lifetime, so that values that differ only by rounding error are stored once.
        let lifetime = f32::from_bits((lifetime.to_bits() + 0x20) & !0x3f);
        let sample_position = |index: usize| {
            let age = lifetime * index as f32 / (point_count - 1) as f32;
            let next = self.samples.partition_point(|sample| sample.0 < age).max(1).min(last);
            let [(from, a), (to, b)] = [self.samples[next.saturating_sub(1)], self.samples[next]];
            a.lerp(b, if to > from { (age - from) / (to - from) } else { 0.0 }).into()
        };
        (lifetime, (0..point_count).map(sample_position).collect())
    }
}
