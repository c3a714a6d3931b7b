//! Times the frames of the battle while the built-in effects load.

use std::time::{Duration, Instant};

use bevy_embra::Embra;
use embra::effect::assets::LIBRARY;

use crate::{
    AppSettings, TIMESTEP, create_app, create_noop_device, embra_cases, get_percentile,
    measure_frame,
};

/// Loads are repeated until this many frames have been timed.
const MIN_FRAME_COUNT: usize = 150;
/// The battle's particles live for at most 60 frames.
const WARM_UP_FRAME_COUNT: usize = 70;

/// The milliseconds of each frame.
#[derive(Default)]
struct FrameTimes {
    /// Includes any wait for another thread.
    wall_clock: Vec<f64>,
    thread_cpu: Vec<f64>,
}

/// Adds each frame until every effect has loaded to `times`. Frames start at 60 Hz, so that their count is a game's.
fn measure_frames(has_blocking_loads: bool, times: &mut FrameTimes) {
    let settings = AppSettings { has_blocking_loads, ..AppSettings::new(create_noop_device()) };
    let (mut app, _) =
        create_app(|app| embra_cases::add_one_shots(app, &[embra_cases::HIT]), settings);
    app.world_mut().resource_mut::<Embra>().settings.threads = true;
    (0..WARM_UP_FRAME_COUNT).for_each(|_| app.update());
    let mut fx = app.world_mut().resource_mut::<Embra>();
    for (name, ..) in LIBRARY {
        fx.preload(&format!("builtin:{name}")).expect("a built-in effect");
    }
    while app.world().resource::<Embra>().is_loading() {
        let start = Instant::now();
        times.thread_cpu.push(measure_frame(&mut app));
        let elapsed = start.elapsed();
        times.wall_clock.push(elapsed.as_secs_f64() * 1e3);
        std::thread::sleep(Duration::from_secs_f32(TIMESTEP).saturating_sub(elapsed));
    }
}

pub(crate) fn print_table() {
    println!(
        "\n| The battle while {} effects load | Clock | Frames | Median, ms | 99th percentile, ms | Longest, ms |\n|---|---|---|---|---|---|",
        LIBRARY.len()
    );
    for (name, has_blocking_loads) in
        [("By default", false), ("With synchronous compilation", true)]
    {
        let mut times = FrameTimes::default();
        while times.wall_clock.len() < MIN_FRAME_COUNT {
            measure_frames(has_blocking_loads, &mut times);
        }
        for (clock, times) in [("Wall", times.wall_clock), ("Thread CPU", times.thread_cpu)] {
            let [median, high, longest] =
                [50, 99, 100].map(|percent| get_percentile(times.clone(), percent));
            println!(
                "| {name} | {clock} | {} | {median:.2} | {high:.2} | {longest:.2} |",
                times.len()
            );
        }
    }
}
