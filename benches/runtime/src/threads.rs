//! Times the speedup from multithreading, and its overhead on small scenes.

use crate::scene::{
    FOUNTAIN, HIT, PLAYS_PER_FRAME, STORMY, Scene, find_min_window_median, time_interleaved,
};
use crate::{Options, mixed, print_header};

const CHILD_EMITTER: &str = "
[[emitter]]
parent = { emitter = 'water', on = 'death' }
bursts = [{ count = 1 }]
lifetime = 0.1
";

pub(crate) fn print_tables(options: &Options) {
    print_header(&["Scene", "Particles", "One thread, ms", "All threads, ms", "Gain"]);
    let scenes: [(_, &dyn Fn() -> Scene); 11] = [
        ("A tenth of the battle", &|| Scene::battle(HIT, PLAYS_PER_FRAME / 10)),
        ("Fountain of 10,000", &|| Scene::fountain(FOUNTAIN, 10_000)),
        ("Battle", &|| Scene::battle(HIT, PLAYS_PER_FRAME)),
        ("Fountain of 100,000", &|| Scene::fountain(FOUNTAIN, 100_000)),
        ("Fountain of 1,000,000", &|| Scene::fountain(FOUNTAIN, 1_000_000)),
        ("Stormy fountain of 100,000", &|| Scene::fountain(STORMY, 100_000)),
        ("Stormy fountain of 400,000", &|| Scene::fountain(STORMY, 400_000)),
        ("The same with a child at each death", &|| {
            Scene::fountain(&format!("{STORMY}{CHILD_EMITTER}"), 400_000)
        }),
        ("Ten battles", &|| Scene::battle(HIT, 10 * PLAYS_PER_FRAME)),
        ("The battle over 200 effects", &mixed::create_spread_battle),
        ("200 real effects", &|| mixed::create_real_effects_scene(options)),
    ];
    for (name, create_scene) in scenes.into_iter().filter(|(name, _)| name.contains(&options.only))
    {
        let [mut single_threaded, mut multithreaded] = [false, true].map(|threads| {
            let mut scene = create_scene();
            scene.fx.settings.threads = threads;
            scene.fx.settings.simd = options.simd;
            scene
        });
        let times = time_interleaved(&mut [&mut single_threaded, &mut multithreaded], options);
        let [single_ms, parallel_ms] = [0, 1].map(|index| find_min_window_median(&times[index]));
        let size = single_threaded.count_particles();
        println!(
            "| {name} | {size} | {single_ms:.3} | {parallel_ms:.3} | {:.2}× |",
            single_ms / parallel_ms
        );
    }
}
