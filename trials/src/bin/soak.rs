//! Runs an hour of game time on one back end, and fails if memory keeps growing. Usage: `soak cpu|gpu`
//!
//! One manager receives the random calls of the manager's model test. A second manager repeatedly
//! loads, plays, draws and unloads built-in effects.

#[path = "../../../crates/embra/tests/manager/model.rs"]
mod model;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../../crates/embra/tests/manager/support.rs"]
mod support;

use std::alloc::System;
use std::process::ExitCode;
use std::sync::LazyLock;

use embra_wgpu::{Compute, Gpu, ReadBack, Stage};
use model::Churn;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use support::*;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;
static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());
static IS_ON_GPU: LazyLock<bool> = LazyLock::new(|| match std::env::args().nth(1).as_deref() {
    Some("cpu") => false,
    Some("gpu") => true,
    _ => panic!("usage: soak cpu|gpu"),
});

const PERIOD_COUNT: usize = 6;
const PERIOD_SECONDS: usize = 600;
/// In each round, a built-in effect is played and drawn, and memory is measured.
const ROUND_SECONDS: usize = 10;
/// The maximum relative increase from the mean of the middle two periods to that of the last two.
const MAX_GROWTH: f64 = 0.02;
const CPU_STEPS: [f32; 8] = [FRAME, FRAME, FRAME, FRAME, FRAME, FRAME, 3.0 * FRAME, 0.0];
/// Longer steps, because a software adapter would take too long for as many frames.
const GPU_STEPS: [f32; 4] = [FRAME, 0.0, 0.5, 1.5];
/// Together these have sub-emitters, trails, beams, meshes, decals, lights, noise and sorting.
const EFFECTS: [&str; 4] =
    ["builtin:fireworks", "builtin:lightning", "builtin:frost", "builtin:fireball"];

fn create_empty_manager(source: impl Source) -> Effects {
    let mut fx = Effects::with_source(source);
    if *IS_ON_GPU {
        fx.settings.backend = embra::Backend::Gpu;
        fx.attach_gpu(Compute::new(&GPU.device, &GPU.queue));
    }
    fx
}

fn read_records(batch: &embra::Batch) -> (Vec<Sprite>, Vec<embra::Link>) {
    let records = ReadBack::of(batch).unwrap();
    (records.sprites, records.links)
}

/// A manager that plays and draws the built-in [`EFFECTS`] in rotation.
struct LibraryScene {
    fx: Effects,
    stage: Stage,
}

impl LibraryScene {
    const CAMERA_POSITION: Vec3 = Vec3::new(0.0, 2.0, 15.0);

    fn new() -> Self {
        let mut fx = create_empty_manager(Memory::new());
        fx.settings.keep_unused = 120.0;
        Self { fx, stage: Stage::new(&GPU.device, &GPU.queue) }
    }

    /// Plays the effect for the game time `second`. In each period, each effect in turn is unused for
    /// long enough to be unloaded.
    fn play_next_effect(&mut self, second: usize) {
        let index =
            second * EFFECTS.len() / PERIOD_SECONDS + second / ROUND_SECONDS % (EFFECTS.len() - 1);
        let effect = self.fx.load(EFFECTS[index % EFFECTS.len()]).unwrap();
        self.fx.play(effect).lasting(3.0).try_start().unwrap();
    }

    fn draw_frame(&mut self) {
        self.stage.render(&self.fx, &camera_at(Self::CAMERA_POSITION), [32, 32]);
        GPU.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        GPU.check_errors().unwrap();
    }
}

const METRICS: [&str; 3] = ["Heap, KiB", "GPU memory, KiB", "GPU allocations"];

/// Returns the current value of each of the [`METRICS`].
fn measure_memory() -> [f64; 3] {
    let heap = HEAP.stats();
    let gpu_report = GPU.device.generate_allocator_report().expect("Vulkan reports its memory");
    [
        (heap.bytes_allocated - heap.bytes_deallocated) as f64 / 1024.0,
        gpu_report.total_allocated_bytes as f64 / 1024.0,
        gpu_report.allocations.len() as f64,
    ]
}

fn main() -> ExitCode {
    let steps: &[f32] = if *IS_ON_GPU { &GPU_STEPS } else { &CPU_STEPS };
    let mut churn = Churn::new(0);
    let mut scene = LibraryScene::new();
    let mut time = 0.0;
    let mut frame_count = 0;
    let mut period_means = [[0.0; METRICS.len()]; PERIOD_COUNT];
    println!("| Minute | Frames | Plays | {} |\n|---|---|---|---|---|---|", METRICS.join(" | "));
    for (period, means) in period_means.iter_mut().enumerate() {
        let end = (period + 1) * PERIOD_SECONDS;
        for second in (end - PERIOD_SECONDS..end).step_by(ROUND_SECONDS) {
            scene.play_next_effect(second);
            let mut is_drawn = false;
            while time < (second + ROUND_SECONDS) as f64 {
                let seconds = churn.run_frame(steps);
                update(&mut scene.fx, seconds, &[camera_at(LibraryScene::CAMERA_POSITION)]);
                time += f64::from(seconds);
                frame_count += 1;
                if !is_drawn && time > second as f64 + 0.3 {
                    scene.draw_frame();
                    is_drawn = true;
                }
            }
            for (mean, value) in means.iter_mut().zip(measure_memory()) {
                *mean += value * ROUND_SECONDS as f64 / PERIOD_SECONDS as f64;
            }
        }
        let play_count = churn.get_manager().stats().plays + scene.fx.stats().plays;
        let cells = means.map(|mean| format!("{mean:.0}")).join(" | ");
        println!("| {} | {frame_count} | {play_count} | {cells} |", end / 60);
    }
    let has_pipelines =
        |fx| Compute::of(fx).is_some_and(|compute| compute.get_pipeline_count() > 0);
    assert_eq!([churn.get_manager(), &scene.fx].map(has_pipelines), [*IS_ON_GPU; 2]);
    churn.finish();

    let [.., third, fourth, fifth, sixth] = period_means;
    let growths: [f64; METRICS.len()] = std::array::from_fn(|metric| {
        (fifth[metric] + sixth[metric]) / (third[metric] + fourth[metric]) - 1.0
    });
    for (metric, growth) in METRICS.iter().zip(growths) {
        println!("{metric}: {:+.2}% from the second third to the last", 100.0 * growth);
    }
    if growths.iter().all(|&growth| growth <= MAX_GROWTH) {
        return ExitCode::SUCCESS;
    }
    eprintln!("memory grew by more than {}%", 100.0 * MAX_GROWTH);
    ExitCode::FAILURE
}
