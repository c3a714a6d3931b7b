//! Times the manager on the battle, with one variable changed in each row.

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Instant;

use embra::glam::Vec3;
use embra::{Camera, Settings};

use crate::scene::{
    FOUNTAIN, FRAME_SECONDS, HIT, PLAYS_PER_FRAME, Scene, create_manager, find_min_window_median,
    median, next_random_position, time_interleaved,
};
use crate::{Options, print_header};

/// Creates a battle in which every instance has an owner that moves each frame, and a parameter that
/// every particle reads. `space` is the simulation space.
fn create_attached_battle(space: &str) -> Scene {
    let module =
        "[[emitter.module]]\ntype = \"size_over_life\"\nscale = \"power\"\n\n[emitter.draw]";
    let effect = HIT
        .replace("version = 1", "version = 1\nparams.power = 1")
        .replace("[emitter.draw]", module)
        .replace("world", space);
    let (fx, hit) = create_manager(&effect);
    let mut position_seed = 0;
    let mut owners = VecDeque::new();
    Scene::new(fx, move |fx| {
        for _ in 0..PLAYS_PER_FRAME {
            let position = next_random_position(&mut position_seed);
            let owner = fx.add_owner_at(position);
            fx.play(hit).on(owner, "").set("power", 1.0 + position.x * 0.001).start();
            owners.push_back((owner, position));
        }
        owners
            .drain(..owners.len().saturating_sub(60 * PLAYS_PER_FRAME))
            .for_each(|(owner, _)| _ = fx.remove_owner(owner));
        owners.iter_mut().for_each(|(_, position)| position.x += 0.05);
        owners.iter().for_each(|&(owner, position)| _ = fx.move_owner(owner, position));
    })
}

fn create_battle_with_camera(settings: Settings, eye: Vec3) -> Scene {
    let mut scene = Scene::battle(HIT, PLAYS_PER_FRAME);
    scene.fx.settings = settings;
    scene.fx.settings.threads = false;
    scene.fx.settings.reload = false;
    scene.cameras.push(Camera::looking_at(eye, Vec3::ZERO, 60.0, 16.0 / 9.0));
    scene
}

fn create_battle_with_idle_instances() -> Scene {
    let mut scene = Scene::battle(HIT, PLAYS_PER_FRAME);
    for _ in 0..50_000 {
        scene.fx.play("effect").inactive().start();
        let paused = scene.fx.play("effect").start();
        scene.fx.pause(paused);
    }
    scene
}

/// Returns the nanoseconds of one `play` call, and of the whole life cycle of an instance with no
/// particles.
fn time_play(by_name: bool) -> [f64; 2] {
    let (mut fx, id) = create_manager("version = 1\n[[emitter]]");
    let mut position_seed = 0;
    let positions: Vec<_> = (0..1000).map(|_| next_random_position(&mut position_seed)).collect();
    let mut calls = Vec::new();
    let mut total_times = Vec::new();
    for _ in 0..500 {
        let start = Instant::now();
        for &position in &positions {
            black_box(
                if by_name { fx.play(black_box("effect")) } else { fx.play(id) }
                    .at(position)
                    .start(),
            );
        }
        calls.push(start.elapsed().as_secs_f64() * 1e6);
        fx.update(FRAME_SECONDS, &[]);
        total_times.push(start.elapsed().as_secs_f64() * 1e6);
    }
    [median(&calls), median(&total_times)]
}

/// Returns the milliseconds to read and write the state and draw data of `particles` particles, with no
/// other work.
fn time_memory_pass(particles: usize) -> f64 {
    let (mut state, mut records) = (vec![[1_u32; 9]; particles], vec![[1_u32; 8]; particles]);
    let pass = |round| {
        let start = Instant::now();
        for (state, records) in state.chunks_mut(64).zip(records.chunks_mut(64)) {
            state.as_flattened_mut().iter_mut().for_each(|word| *word ^= round);
            records.as_flattened_mut().iter_mut().for_each(|word| *word = round + 1);
        }
        black_box((&state, &records));
        start.elapsed().as_secs_f64() * 1e3
    };
    median(&Vec::from_iter((1000..1300).map(pass)))
}

pub(crate) fn print_tables(options: &Options) {
    let single = HIT.replace("count = 14", "count = 1").replace("count = 13", "count = 1");
    let reporting = HIT.replace("duration = 0.1", "duration = 0.1\nevents = [{ on = 'death' }]");
    let overhead_eye = Vec3::new(0.0, 300.0, 1.0);
    let inside_eye = Vec3::new(0.0, 2.0, 10.0);
    let mut scenes = vec![
        ("Battle", Scene::battle(HIT, PLAYS_PER_FRAME)),
        (
            "Each instance on a moving owner, with its own parameter",
            create_attached_battle("world"),
        ),
        ("The same in local space", create_attached_battle("local")),
        ("An event for each particle's death", Scene::battle(&reporting, PLAYS_PER_FRAME)),
        ("Ten times the instances", Scene::battle(HIT, 10 * PLAYS_PER_FRAME)),
        ("One particle an emitter", Scene::battle(&single, PLAYS_PER_FRAME)),
        (
            "One particle an emitter, ten times the instances",
            Scene::battle(&single, 10 * PLAYS_PER_FRAME),
        ),
        ("Among 50,000 inactive and 50,000 paused instances", create_battle_with_idle_instances()),
        ("All in view of a camera", create_battle_with_camera(Settings::default(), overhead_eye)),
        (
            "Seen from within, with the desktop preset",
            create_battle_with_camera(Settings::desktop(), inside_eye),
        ),
        (
            "Seen from within, with the mobile preset",
            create_battle_with_camera(Settings::mobile(), inside_eye),
        ),
        ("Fountain of 100,000", Scene::fountain(FOUNTAIN, 100_000)),
        ("Fountain of 1,000,000", Scene::fountain(FOUNTAIN, 1_000_000)),
    ];
    scenes.retain(|(name, _)| name.contains(&options.only));
    scenes.iter_mut().for_each(|(_, scene)| scene.fx.settings.simd = options.simd);
    let times =
        time_interleaved(&mut Vec::from_iter(scenes.iter_mut().map(|(_, scene)| scene)), options);
    print_header(&["Scene", "Instances", "Particles drawn", "ms a frame", "Of the first"]);
    for ((name, scene), scene_times) in scenes.iter().zip(&times) {
        let stats = scene.fx.stats();
        let ms = find_min_window_median(scene_times);
        let ratio = ms / find_min_window_median(&times[0]);
        println!("| {name} | {} | {} | {ms:.3} | {ratio:.2}× |", stats.instances, stats.drawn);
    }
    if !options.only.is_empty() {
        return;
    }
    print_header(&["A bare pass over the memory of", "ms"]);
    for particles in [60_500, 100_000, 605_000, 1_000_000] {
        println!("| {particles} particles | {:.3} |", time_memory_pass(particles));
    }
    print_header(&["One play", "The call, ns", "With its start, end and event, ns"]);
    for (name, by_name) in [("By id", false), ("By name", true)] {
        let [call, whole] = time_play(by_name);
        println!("| {name} | {call:.0} | {whole:.0} |");
    }
}
