//! Times whole frames at 1920 × 1080 on the real adapter: the update, the render world, and the wait for the GPU.

use std::time::Instant;

use bevy::prelude::*;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};

use crate::{AppSettings, capture_coverage, create_app, embra_cases, get_median};

/// The fountain's particles live for at most 120 frames.
const WARM_UP_FRAME_COUNT: usize = 150;
const MEASURED_FRAME_COUNT: usize = 150;
const DEFAULT_PARTICLE_COUNTS: [u32; 2] = [1_000_000, 5_000_000];
const FOUNTAIN_MEAN_LIFETIME: f32 = 1.5;

struct Library {
    name: &'static str,
    add_battle: fn(&mut App),
    add_fountain: fn(&mut App, rate: f32),
}

const LIBRARIES: &[Library] = &[
    Library {
        name: "Embra",
        add_battle: |app| embra_cases::add_one_shots(app, &[embra_cases::HIT]),
        add_fountain: embra_cases::add_fountain,
    },
    #[cfg(feature = "peers")]
    Library {
        name: "bevy_hanabi",
        add_battle: crate::hanabi::add_pooled_spawners,
        add_fountain: crate::hanabi::add_fountain,
    },
];

/// The medians of a scene's frames, by the wall clock.
struct FrameTimes {
    update_ms: f64,
    whole_ms: f64,
    coverage: f32,
    adapter: wgpu::AdapterInfo,
}

pub(crate) fn wait_for_gpu(app: &App) {
    let device = app.world().resource::<RenderDevice>().wgpu_device();
    device.poll(wgpu::PollType::wait_indefinitely()).expect("the device completes its work");
}

fn measure_frames(configure_app: impl FnOnce(&mut App), view_height: f32) -> FrameTimes {
    let image_size = UVec2::new(1920, 1080);
    let settings = AppSettings { image_size, view_height, ..AppSettings::new(default()) };
    let (mut app, target) = create_app(configure_app, settings);
    let mut update_times = Vec::new();
    let mut whole_times = Vec::new();
    for _ in 0..WARM_UP_FRAME_COUNT + MEASURED_FRAME_COUNT {
        let start = Instant::now();
        app.update();
        update_times.push(start.elapsed().as_secs_f64() * 1e3);
        wait_for_gpu(&app);
        whole_times.push(start.elapsed().as_secs_f64() * 1e3);
        assert!(app.should_exit().is_none(), "Bevy exited with a rendering error");
    }
    FrameTimes {
        update_ms: get_median(update_times.split_off(WARM_UP_FRAME_COUNT)),
        whole_ms: get_median(whole_times.split_off(WARM_UP_FRAME_COUNT)),
        coverage: capture_coverage(&mut app, target),
        adapter: wgpu::AdapterInfo::clone(app.world().resource::<RenderAdapterInfo>()),
    }
}

/// Prints a row for each library, whose times `measure` returns.
fn print_scene(scene: &str, empty: &FrameTimes, measure: impl Fn(&Library) -> FrameTimes) {
    let mut first_added_ms = None;
    for library in LIBRARIES {
        let times = measure(library);
        let added_ms = times.whole_ms - empty.whole_ms;
        println!(
            "| {scene} | {} | {:.2} | {added_ms:.2} | {:.1}× | {:.1}% |",
            library.name,
            times.update_ms - empty.update_ms,
            added_ms / *first_added_ms.get_or_insert(added_ms),
            times.coverage * 100.0
        );
    }
}

/// Prints the battle, and a fountain for each particle count in `arguments`.
pub(crate) fn print_table(arguments: impl Iterator<Item = String>) {
    let parse_count = |text: String| text.parse().expect("each argument is a particle count");
    let mut particle_counts: Vec<u32> = arguments.map(parse_count).collect();
    if particle_counts.is_empty() {
        particle_counts.extend(DEFAULT_PARTICLE_COUNTS);
    }
    let empty = measure_frames(|_| {}, 50.0);
    let wgpu::AdapterInfo { name, backend, device_type, .. } = &empty.adapter;
    println!("On {name} ({backend}), where an empty frame takes {:.2} ms.", empty.whole_ms);
    if *device_type == wgpu::DeviceType::Cpu {
        println!("The adapter is a software renderer, so these are not the times of a GPU.");
    }
    println!(
        "\n| Scene | Library | ms added before the wait | ms added to the frame | Of the first | Pixels covered |\n|---|---|---|---|---|---|"
    );
    print_scene("Battle", &empty, |library| measure_frames(library.add_battle, 50.0));
    for particle_count in particle_counts {
        let rate = particle_count as f32 / FOUNTAIN_MEAN_LIFETIME;
        print_scene(&format!("Fountain of {particle_count}"), &empty, |library| {
            measure_frames(|app| (library.add_fountain)(app, rate), 20.0)
        });
    }
}
