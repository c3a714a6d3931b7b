//! Times infrequent calls: loading, the first play, seeking, reloading and snapshots.

use crate::scene::{
    FOUNTAIN, FRAME_SECONDS, HIT, PLAYS_PER_FRAME, Scene, median, percentile, time_call,
};
use crate::{Options, mixed, print_header, real_effects};

const CALL_LABELS: [&str; 4] = [
    "Loading a file, on the loader's thread",
    "The first play, with its update",
    "Seeking to 10 s, with its update",
    "Taking in a reload of 10 instances, with its update",
];

fn time_calls(path: &String, options: &Options) -> [f64; CALL_LABELS.len()] {
    let mut fx = real_effects::create_manager(options);
    let mut handle = Default::default();
    let load = time_call(|| fx.load(path).expect("the effect is valid"));
    let effect = fx.effect(path).expect("a loaded effect").clone();
    let id = fx.add("effect", effect.clone()).expect("the name is valid");
    let first = time_call(|| {
        handle = fx.play(id).start();
        fx.update(FRAME_SECONDS, &[])
    });
    let seek = time_call(|| (fx.seek(handle, 10.0), fx.update(FRAME_SECONDS, &[])));
    fx.release_all();
    (0..10).for_each(|_| _ = fx.play(id).start());
    (0..30).for_each(|_| _ = fx.update(FRAME_SECONDS, &[]));
    [load, first, seek, time_call(|| (fx.add("effect", effect), fx.update(FRAME_SECONDS, &[])))]
}

pub(crate) fn print_tables(options: &Options) {
    let mut paths = real_effects::list_paths(options);
    paths.retain(|path| path.contains(&options.only));
    let title = format!("Over {} effects, ms", paths.len());
    print_header(&[&title, "Median", "90th percentile", "Slowest", "Which is"]);
    let rounds = |path| Vec::from_iter((0..3 * options.longer).map(|_| time_calls(path, options)));
    let all: Vec<_> = paths.iter().map(rounds).collect();
    for (index, name) in CALL_LABELS.iter().enumerate() {
        let get_median =
            |rounds: &Vec<[f64; 4]>| median(&Vec::from_iter(rounds.iter().map(|ms| ms[index])));
        let times: Vec<_> = all.iter().map(get_median).collect();
        let [median_value, high_percentile, slowest] =
            [50, 90, 100].map(|percent| percentile(&times, percent));
        let path = &paths[times.iter().position(|&ms| ms == slowest).unwrap_or_default()];
        let effect_name = path.rsplit('/').next().unwrap_or_default().trim_end_matches(".fx.toml");
        println!(
            "| {name} | {median_value:.3} | {high_percentile:.3} | {slowest:.3} | `{effect_name}` |"
        );
    }
    if options.only.is_empty() {
        print_snapshots(options);
    }
}

fn print_snapshots(options: &Options) {
    print_header(&[
        "Scene",
        "A frame, ms",
        "A new snapshot",
        "One into an old one",
        "Restoring it",
    ]);
    for (name, mut scene) in [
        ("Battle", Scene::battle(HIT, PLAYS_PER_FRAME)),
        ("Fountain of 100,000", Scene::fountain(FOUNTAIN, 100_000)),
        ("200 real effects", mixed::create_real_effects_scene(options)),
    ] {
        (0..scene.warm_up_frames).for_each(|_| _ = scene.run_frame());
        let mut old = scene.fx.snapshot().expect("a snapshot between updates");
        let round = |_| {
            let frame = scene.run_frame();
            let fx = &mut scene.fx;
            [
                frame,
                time_call(|| fx.snapshot()),
                time_call(|| fx.snapshot_into(&mut old)),
                time_call(|| fx.restore(&old)),
            ]
        };
        let rounds: Vec<_> = (0..30 * options.longer).map(round).collect();
        let [frame, new, reused, restoring] =
            [0, 1, 2, 3].map(|index| median(&Vec::from_iter(rounds.iter().map(|ms| ms[index]))));
        println!("| {name} | {frame:.3} | {new:.3} | {reused:.3} | {restoring:.3} |");
    }
}
