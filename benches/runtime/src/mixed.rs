//! Times many different effects with a few instances each, as in a real game.

use embra::SimdLevel;
use embra::effect::kernel::hash;

use crate::real_effects::{self, InstanceSpawner};
use crate::scene::{
    HIT, PLAYS_PER_FRAME, Scene, create_manager, find_min_window_median, next_random_position,
    time_interleaved,
};
use crate::{Options, print_header};

pub(crate) const EFFECT_COUNT: usize = 200;
/// Effects with an emitter capacity above this limit are excluded, since they would dominate the time.
const MAX_EMITTER_CAPACITY: u32 = 1000;

/// Returns the source of the battle's hit effect, with forces and curves that are unique to `index`.
pub(crate) fn create_hit_variant(index: usize) -> String {
    let fraction = index as f32 / EFFECT_COUNT as f32;
    HIT.replace("amount = 0.5", &format!("amount = {}", 0.25 + fraction / 2.0))
        .replace("angle = 25", &format!("angle = {}", 10.0 + fraction * 40.0))
        .replace("[0.2, ", &format!("[{}, ", 0.1 + fraction / 4.0))
}

pub(crate) fn create_spread_battle() -> Scene {
    let (mut fx, _) = create_manager(HIT);
    let mut position_seed = 0;
    let add = |index: usize| {
        let effect = embra::Effect::parse(&create_hit_variant(index)).expect("the effect is valid");
        fx.add(&index.to_string(), effect).expect("the name is valid")
    };
    let ids: Vec<_> = (0..EFFECT_COUNT).map(add).collect();
    Scene::new(fx, move |fx| {
        for _ in 0..PLAYS_PER_FRAME {
            fx.play(ids[hash(position_seed + 7) as usize % EFFECT_COUNT])
                .at(next_random_position(&mut position_seed))
                .start();
        }
    })
}

/// Creates a scene of `EFFECT_COUNT` real effects. If there are fewer files, some are loaded again as
/// independent copies.
pub(crate) fn create_real_effects_scene(options: &Options) -> Scene {
    let paths = real_effects::list_paths(options);
    let mut fx = real_effects::create_manager(options);
    let mut position_seed = 0;
    let is_small = |effect: &std::sync::Arc<embra::Effect>| {
        effect.emitters().iter().all(|emitter| emitter.capacity <= MAX_EMITTER_CAPACITY)
    };
    let effects = std::iter::repeat_with(|| real_effects::load_effects(&paths, options)).flatten();
    let mut spawners: Vec<_> = (effects.filter(is_small).take(EFFECT_COUNT).enumerate())
        .map(|(index, effect)| InstanceSpawner::new(&mut fx, &index.to_string(), &effect, 3.0))
        .collect();
    let warm_up_frames =
        spawners.iter().map(|spawner| 2 * spawner.count_frames()).max().unwrap_or_default();
    let mut scene = Scene::new(fx, move |fx| {
        spawners.iter_mut().for_each(|spawner| spawner.play(fx, &mut position_seed))
    });
    scene.warm_up_frames = warm_up_frames;
    scene
}

pub(crate) fn print_tables(options: &Options) {
    print_header(&[
        "200 effects",
        "SIMD",
        "Instances",
        "Pools",
        "Particles",
        "ms a frame",
        "ns a particle",
        "Ratio",
    ]);
    let scenes: [(_, &dyn Fn() -> Scene); 3] = [
        ("The battle, spread over variations of its hit", &create_spread_battle),
        ("Real effects, three instances each", &|| create_real_effects_scene(options)),
        ("The same, sorted for a view", &|| create_real_effects_scene(options).with_sorting()),
    ];
    let is_selected = |level: &SimdLevel| {
        level.name() == options.simd.name() || options.only.is_empty() && level.name() == "avx2"
    };
    for (name, create_scene) in scenes.into_iter().filter(|(name, _)| name.contains(&options.only))
    {
        let mut scene = create_scene();
        for level in SimdLevel::available().into_iter().filter(is_selected) {
            scene.fx.settings.simd = level;
            let ms = find_min_window_median(&time_interleaved(&mut [&mut scene], options)[0]);
            let pools = scene.fx.pool_stats().filter(|pool| pool.emitter.live > 0).count();
            let stats = scene.fx.stats();
            let ns = ms * 1e6 / stats.particles as f64;
            let ratio = options.godot.map_or("".into(), |godot| format!("{:.1}×", godot / ns));
            println!(
                "| {name} | {level} | {} | {pools} | {} | {ms:.3} | {ns:.1} | {ratio} |",
                stats.instances, stats.particles
            );
        }
    }
}
