//! Generated effects give the same particles for any step size, position and backend.
//!
//! `EMBRA_SEEDS=FIRST..END` overrides the default seeds.

mod generator;
mod runs;

use embra_wgpu::Gpu;
use generator::{EmitterTraits, Random, RandomEffect, generate_effect};
use glam::Vec3;
use runs::{Motion, Particles, Run, Stepping};

/// One in this many effects also runs on the GPU, where compiling takes most of the time.
const GPU_SEED_INTERVAL: u32 = 8;

/// Seeds whose effects spawn children inside moving colliders, which few others do.
const DEPENETRATION_SEEDS: [u32; 2] = [507, 510];

fn get_seeds() -> Vec<u32> {
    let Ok(text) = std::env::var("EMBRA_SEEDS") else {
        return (0..48).chain(DEPENETRATION_SEEDS).collect();
    };
    let (first, end) = text.split_once("..").expect("`EMBRA_SEEDS` is FIRST..END");
    (first.parse().unwrap()..end.parse().unwrap()).collect()
}

/// The allowed difference between two runs of an emitter.
#[derive(Clone, Copy)]
struct Tolerance {
    /// The maximum distance in meters between matching particles.
    distance: f32,
    /// The fraction of particles that may exceed `distance`, or exist in only one run. Such particles
    /// passed on opposite sides of a discontinuity, such as the edge of a collider.
    outlier_fraction: f32,
}

/// For runs that differ only by rounding.
const ROUNDING: Tolerance = Tolerance { distance: 0.005, outlier_fraction: 0.03 };
/// For different step sizes, if trajectories have a closed form.
const EXACT_PATHS: Tolerance = Tolerance { distance: 0.02, outlier_fraction: 0.03 };
/// For different step sizes with varying forces. Bounces off curved colliders amplify the integration
/// error.
const INTEGRATED_PATHS: Tolerance = Tolerance { distance: 0.15, outlier_fraction: 0.2 };

/// Describes the difference between the particles of emitter `index` in two runs, if it exceeds
/// `tolerance`.
fn compare_emitter(
    expected: &Particles,
    actual: &Particles,
    index: usize,
    traits: EmitterTraits,
    tolerance: Tolerance,
) -> Option<String> {
    let [expected, actual] = [&expected[index], &actual[index]];
    let count = expected.len().max(actual.len());
    if traits.is_capped {
        // At `max_particles`, the set of admitted spawns depends on the step size.
        let is_close = expected.len().abs_diff(actual.len()) as f32 <= 4.0 * (count as f32).sqrt();
        return (!is_close).then(|| format!("{} particles, not {}", actual.len(), expected.len()));
    }
    let distances =
        expected.iter().filter_map(|(id, position)| Some(actual.get(id)?.distance(*position)));
    let outlier_count =
        count - distances.filter(|&distance| distance <= tolerance.distance).count();
    // One diverging parent makes several children diverge.
    let outlier_margin = if traits.is_root { 1.0 } else { 4.0 };
    (outlier_count as f32 > count as f32 * tolerance.outlier_fraction + outlier_margin).then(|| {
        format!("{outlier_count} of {count} particles differ, with {} expected", expected.len())
    })
}

/// Compares all runs of `effect`, and appends to `failures`. Returns the number of particles compared.
fn check_effect(
    seed: u32,
    effect: &RandomEffect,
    gpu: Option<&Gpu>,
    failures: &mut Vec<String>,
) -> usize {
    let is_exact = effect.emitters[0].is_exact;
    let motion = Motion::generate(&mut Random::new(!seed), !is_exact);
    let step_tolerance = if is_exact { EXACT_PATHS } else { INTEGRATED_PATHS };
    let moving = Run { stepping: Stepping::Frames(192), motion, start: Vec3::ZERO, gpu: None };
    let still = Run { motion: Motion::default(), ..moving };
    let one_step = Run { stepping: Stepping::Frames(1), ..moving };
    let prewarmed = Run { stepping: Stepping::Prewarm, ..still };
    let far = Vec3::new(5000.0, 0.0, -5000.0);

    let mut particle_count = 0;
    let mut compare = |name: &str, expected: &Particles, run: Run, tolerance| {
        let actual = run.play(effect);
        particle_count += actual.iter().map(|particles| particles.len()).sum::<usize>();
        for (index, &traits) in effect.emitters.iter().enumerate() {
            let difference = compare_emitter(expected, &actual, index, traits, tolerance);
            failures.extend(
                difference.map(|text| format!("seed {seed}, {name}, emitter {index}: {text}")),
            );
        }
        actual
    };
    let at_64_hertz = moving.play(effect);
    compare(
        "30 Hz",
        &at_64_hertz,
        Run { stepping: Stepping::Frames(90), ..moving },
        step_tolerance,
    );
    compare(
        "240 Hz",
        &at_64_hertz,
        Run { stepping: Stepping::Frames(720), ..moving },
        step_tolerance,
    );
    compare("one step", &at_64_hertz, one_step, step_tolerance);
    compare("5 km out", &at_64_hertz, Run { start: far, ..moving }, ROUNDING);
    let stepped_run = still.play(effect);
    let after_prewarm = compare("prewarm", &stepped_run, prewarmed, step_tolerance);
    compare("seek", &stepped_run, Run { stepping: Stepping::Seek, ..still }, step_tolerance);
    if gpu.is_some() {
        compare("GPU 5 km out", &at_64_hertz, Run { gpu, start: far, ..moving }, ROUNDING);
        compare("GPU prewarm", &after_prewarm, Run { gpu, ..prewarmed }, ROUNDING);
    }
    particle_count
}

#[test]
fn random_effects_ignore_stepping() {
    let gpu = Gpu::new().unwrap();
    let mut failures = Vec::new();
    let mut particle_count = 0;
    for seed in get_seeds() {
        let effect = generate_effect(seed);
        let failure_count = failures.len();
        particle_count += check_effect(
            seed,
            &effect,
            (seed % GPU_SEED_INTERVAL == 0).then_some(&gpu),
            &mut failures,
        );
        if failures.len() > failure_count {
            println!("# seed {seed}\n{}", effect.text);
        }
    }
    gpu.check_errors().unwrap();
    println!("{particle_count} particles compared");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(particle_count > 0);
}
