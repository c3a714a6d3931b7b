//! The battle with Embra, and the cost of Embra's other common operations.

use std::time::Instant;

use bevy::prelude::*;
use bevy_embra::{EffectAsset, EffectPlayer, Embra, EmbraPlugin, Fx};
use embra::Effect;

use crate::{
    AppSettings, Case, PLAYS_PER_FRAME, PositionGenerator, create_app, create_noop_device,
    get_median, measure_added_milliseconds, measure_frame,
};

pub(crate) const HIT: &str = include_str!("../../effects/hit.fx.toml");
const FOUNTAIN: &str = include_str!("../../effects/fountain.fx.toml");
const SORTED: &str = include_str!("../../effects/sorted.fx.toml");
const TRAILS: &str = include_str!("../../effects/trails.fx.toml");
const EVENTS: &str = include_str!("../../effects/events.fx.toml");

fn compile_asset(text: &str) -> EffectAsset {
    EffectAsset(Effect::parse(text).expect("a valid effect file").into())
}

fn add_plugin(app: &mut App) {
    app.add_plugins(EmbraPlugin);
    app.world_mut().resource_mut::<Embra>().settings.threads = false;
    app.world_mut().resource_mut::<Embra>().settings.reload = false;
}

/// Plays the effect files `texts` in rotation.
pub(crate) fn add_one_shots(app: &mut App, texts: &[&str]) {
    add_plugin(app);
    let effects: Vec<_> =
        texts.iter().map(|text| app.world_mut().add_asset(compile_asset(text))).collect();
    app.add_systems(Update, move |mut fx: Fx, mut positions: Local<PositionGenerator>| {
        for _ in 0..PLAYS_PER_FRAME {
            fx.play(&effects[positions.seed as usize / 2 % effects.len()])
                .at(positions.generate())
                .start();
        }
    });
}

/// Plays the fountain with `rate` spawns per second.
pub(crate) fn add_fountain(app: &mut App, rate: f32) {
    add_plugin(app);
    let set_rate = |line: &str| {
        if line.starts_with("rate =") { format!("rate = {rate}\n") } else { format!("{line}\n") }
    };
    let text: String = FOUNTAIN.lines().map(set_rate).collect();
    let effect = app.world_mut().add_asset(compile_asset(&text));
    app.world_mut().spawn(EffectPlayer::new(effect));
}

pub(crate) fn add_player_entities(app: &mut App) {
    add_plugin(app);
    let hit = app.world_mut().add_asset(compile_asset(HIT));
    app.add_systems(
        Update,
        move |mut commands: Commands, mut positions: Local<PositionGenerator>| {
            for _ in 0..PLAYS_PER_FRAME {
                let player = EffectPlayer::new(hit.clone()).despawning();
                commands.spawn((player, Transform::from_translation(positions.generate())));
            }
        },
    );
}

const OPERATION_NAMES: [&str; 5] = [
    "The frame that loads `showcase`, with synchronous compilation",
    "The frame of the first play",
    "The frame of a seek to 10 s",
    "The frame of a reload",
    "Taking and restoring a snapshot",
];

/// Returns the milliseconds of each of `OPERATION_NAMES`.
fn measure_operations() -> [f64; OPERATION_NAMES.len()] {
    let (mut app, _) = create_app(add_plugin, AppSettings::new(create_noop_device()));
    let showcase = "version = 1\ninclude = [{ file = 'builtin:showcase' }]";
    let with_manager = |app: &mut App, call: &mut dyn FnMut(&mut Embra)| {
        call(&mut app.world_mut().resource_mut::<Embra>())
    };
    (0..10).for_each(|_| app.update());
    let effect = app.world_mut().add_asset(compile_asset(showcase));
    let load_ms = measure_frame(&mut app);

    let mut handle = default();
    with_manager(&mut app, &mut |fx| {
        let id = fx.effect_stats().next().expect("a loaded effect").id;
        handle = fx.play(id).start();
    });
    let first_play_ms = measure_frame(&mut app);
    with_manager(&mut app, &mut |fx| fx.seek(handle, 10.0).result().expect("a live handle"));
    let seek_ms = measure_frame(&mut app);
    let mut assets = app.world_mut().resource_mut::<Assets<EffectAsset>>();
    assets.insert(&effect, compile_asset(showcase)).expect("a live asset");
    let reload_ms = measure_frame(&mut app);

    let start = Instant::now();
    with_manager(&mut app, &mut |fx| {
        let snapshot = fx.snapshot().expect("a snapshot between updates");
        fx.restore(&snapshot).result().expect("a snapshot of this manager");
    });
    [load_ms, first_play_ms, seek_ms, reload_ms, start.elapsed().as_secs_f64() * 1e3]
}

/// Prints the cases whose name contains `name_filter`, and the operations.
pub(crate) fn print_table(name_filter: &str) {
    println!("\n| Embra in Bevy | ms added |\n|---|---|");
    let cases: [Case; 4] = [
        ("A frame of the battle with `sorted`", |app| add_one_shots(app, &[SORTED])),
        ("With `trails`", |app| add_one_shots(app, &[TRAILS])),
        ("With `events`", |app| add_one_shots(app, &[EVENTS])),
        ("Spread over 200 effects", |app| add_one_shots(app, &[HIT; 200])),
    ];
    for (name, configure_app) in cases.into_iter().filter(|(name, _)| name.contains(name_filter)) {
        println!("| {name} | {:.2} |", measure_added_milliseconds(configure_app));
    }
    println!("\n| Operation | ms |\n|---|---|");
    let rounds: Vec<_> = (0..5).map(|_| measure_operations()).collect();
    for (index, name) in OPERATION_NAMES.iter().enumerate() {
        let ms = get_median(rounds.iter().map(|round| round[index]).collect());
        println!("| {name} | {ms:.2} |");
    }
}
