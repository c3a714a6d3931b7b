//! Compares the slowest frames with the median frame, including while effects load and pools grow.

use embra::{Effects, Memory};

use crate::scene::{
    FOUNTAIN, HIT, PLAYS_PER_FRAME, Scene, median, next_random_position, percentile,
    time_interleaved,
};
use crate::{Options, mixed, print_header};

const FRAME_COUNT: usize = 600;

/// Creates a battle that also plays an unloaded effect file every third frame.
fn create_loading_scene() -> Scene {
    let files = Memory::new();
    let mut position_seed = 0;
    let mut frame = 0;
    let paths: Vec<_> = (0..=mixed::EFFECT_COUNT).map(|index| format!("{index}.fx.toml")).collect();
    for (index, path) in paths.iter().enumerate() {
        files.insert(path, mixed::create_hit_variant(index)).expect("the path is valid");
    }
    let mut fx = Effects::with_source(files);
    fx.settings.reload = false;
    let hit = fx.load(&paths[0]).expect("the effect is valid");
    Scene::new(fx, move |fx| {
        (0..PLAYS_PER_FRAME)
            .for_each(|_| _ = fx.play(hit).at(next_random_position(&mut position_seed)).start());
        frame += 1;
        if let Some(path) = paths.get(frame / 3).filter(|_| frame % 3 == 0) {
            fx.play(path).at(next_random_position(&mut position_seed)).start();
        }
    })
}

pub(crate) fn print_tables(options: &Options) {
    print_header(&["Scene", "Median, ms", "99th percentile", "Slowest"]);
    let scenes: [(_, _, &dyn Fn() -> Scene); 7] = [
        ("Battle", true, &|| Scene::battle(HIT, PLAYS_PER_FRAME)),
        ("200 real effects", true, &|| mixed::create_real_effects_scene(options)),
        ("Battle, from its first frame", false, &|| Scene::battle(HIT, PLAYS_PER_FRAME)),
        ("Ten battles, from their first frame", false, &|| {
            Scene::battle(HIT, 10 * PLAYS_PER_FRAME)
        }),
        ("Fountain of 1,000,000, from its first frame", false, &|| {
            Scene::fountain(FOUNTAIN, 1_000_000)
        }),
        ("200 real effects, from their first frame", false, &|| {
            mixed::create_real_effects_scene(options)
        }),
        (
            "Battle from its first frame, while 200 effects load and play",
            false,
            &create_loading_scene,
        ),
    ];
    for (name, is_warm, create_scene) in
        scenes.into_iter().filter(|row| row.0.contains(&options.only))
    {
        let mut scene = create_scene();
        let times = match is_warm {
            true => time_interleaved(&mut [&mut scene], options).concat(),
            false => (0..FRAME_COUNT).map(|_| scene.run_frame()).collect(),
        };
        let ms = median(&times);
        let [high_percentile, slowest] = [99, 100].map(|percent| percentile(&times, percent) / ms);
        println!("| {name} | {ms:.3} | {high_percentile:.1}× | {slowest:.1}× |");
    }
}
