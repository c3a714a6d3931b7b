//! The guarantees about time.

use std::sync::Arc;

use embra_effect::modules::{Drag, Gravity, Spin};
use embra_effect::shapes::{Cone, Sphere};
use embra_effect::{Curve, Description, Effect, Emitter, Space, Value};
use embra_sim::{Error, Pose, SimdLevel, Simulation, Sprite};
use glam::{Quat, Vec3};
use proptest::prelude::*;

use crate::*;

/// Times on a grid of 1/1024 s sum exactly, in any grouping.
const TICK: f32 = 1.0 / 1024.0;

fn any_rate() -> impl Strategy<Value = Value> {
    prop_oneof![
        (0.0_f32..400.0).prop_map(Value::from),
        Just((10.0..90.0).into()),
        Just(Curve::new([(0.0, 0.0), (0.3, 200.0), (0.31, 10.0), (1.0, 50.0)]).smooth().into()),
        Just("60 + 50 * sin(time * 9)".into()),
    ]
}

fn any_emitter() -> impl Strategy<Value = Emitter> {
    let timing = (0.0_f32..0.5, 0.01_f32..1.5, any::<bool>(), 0.05_f32..2.0);
    (any_rate(), timing, 0.0_f32..1.0, 0..3_usize).prop_map(
        |(rate, (delay, duration, looping, lifetime), time, count)| {
            let count = [Value::from(0), 7.into(), (1.0..9.0).into()][count].clone();
            Emitter::new()
                .rate(rate)
                .delay(delay)
                .duration(duration)
                .looping(looping)
                .lifetime(lifetime)
                .burst(time, count)
        },
    )
}

proptest! {
    #![proptest_config(create_proptest_config(200))]

    #[test]
    fn births_ignore_frame_rate(emitter in any_emitter(), ticks in prop::collection::vec(prop_oneof![0..40_u32, 0..3000_u32], 1..30)) {
        let mut many_steps = play_emitter(emitter.clone());
        let mut single_step = play_emitter(emitter);
        ticks.iter().for_each(|&ticks| many_steps.step(ticks as f32 * TICK).unwrap());
        single_step.step(ticks.iter().sum::<u32>() as f32 * TICK).unwrap();
        prop_assert_eq!(count_spawned(&many_steps), count_spawned(&single_step));

        // Both simulations also have the same particles, with the same ages.
        let expected = collect_sprites(&single_step);
        for sprite in collect_sprites(&many_steps).into_iter().filter(|sprite| sprite.life < 0.999) {
            prop_assert!(expected.iter().any(|other| get_position(other).distance(get_position(&sprite)) < 1e-4));
        }
    }
}

#[test]
fn round_rates_give_round_numbers_at_any_frame_rate() {
    for hertz in [0.5, 1.0, 10.0, 25.0, 30.0, 50.0, 60.0, 144.0, 240.0] {
        let count_spawns = |keys| {
            let mut simulation = play_keys(keys);
            run_steps(&mut simulation, 2.0, hertz);
            count_spawned(&simulation)
        };
        assert_eq!(count_spawns("rate = 3\nlooping = true"), 6, "{hertz} Hz");
        assert_eq!(count_spawns("rate = 3\nduration = 2"), 6, "{hertz} Hz");
        assert_eq!(count_spawns("rate = 100\nduration = 0.3\ndelay = 0.1"), 30, "{hertz} Hz");
        assert_eq!(
            count_spawns("rate = { curve = [[0, 0], [1, 100]] }\nlooping = true"),
            100,
            "{hertz} Hz"
        );
        assert_eq!(count_spawns("bursts = [{ count = 5 }]\nlooping = true"), 10, "{hertz} Hz");
        assert_eq!(
            count_spawns("bursts = [{ count = 5 }]\nlooping = true\nduration = 0.1"),
            100,
            "{hertz} Hz"
        );
        assert_eq!(count_spawns("bursts = [{ count = 5, time = 1.5 }]"), 5, "{hertz} Hz");
    }
}

#[test]
fn streams_do_not_clump() {
    for hertz in [10.0, 60.0, 240.0] {
        let mut simulation =
            create_simulation(Emitter::new().rate(400.0).looping(true).speed(0.0).lifetime(5.0));
        let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
        for frame in 1..=hertz as u32 {
            simulation.set_pose(instance, [200.0 * frame as f32 / hertz, 0.0, 0.0]).unwrap();
            simulation.step(1.0 / hertz).unwrap();
        }
        let sprites = collect_sprites(&simulation);
        assert_eq!(sprites.len(), 400);
        for (index, sprite) in sprites.iter().enumerate() {
            assert_at(sprite, [0.25 + 0.5 * index as f32, 0.0, 0.0], 1e-3);
            assert_near(sprite.life * 5.0, 1.0 - (index as f32 + 0.5) / 400.0, 1e-4);
        }
    }
}

#[test]
fn rotating_emitter_spawns_along_even_arc() {
    let mut simulation =
        create_simulation(Emitter::new().rate(1000.0).speed(0.0).offset([1.0, 0.0, 0.0]));
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.set_pose(instance, Pose::IDENTITY.rotated(Quat::from_rotation_z(2.0))).unwrap();
    simulation.step(0.1).unwrap();
    assert_eq!(simulation.particle_count(), 100);
    for (index, sprite) in collect_sprites(&simulation).iter().enumerate() {
        let angle = 0.02 * (index as f32 + 0.5);
        assert_at(sprite, [angle.cos(), angle.sin(), 0.0], 1e-4);
    }
}

#[test]
fn paths_ignore_frame_rate() {
    for drag in [0.0_f64, 1e-4, 0.5, 8.0, 500.0] {
        let emitter = create_single_particle_emitter()
            .speed(6.0)
            .orientation([0.0, 0.0, -90.0])
            .module(Gravity::new())
            .module(Drag::new().amount(drag as f32));
        // x' = v, v' = g - kv, solved for two seconds.
        let velocity_factor = if drag == 0.0 { 2.0 } else { -(-2.0 * drag).exp_m1() / drag };
        let gravity_factor = if drag == 0.0 { 2.0 } else { (2.0 - velocity_factor) / drag };
        for hertz in [0.5, 10.0, 60.0, 240.0] {
            assert_at(
                &simulate_for(play_emitter(emitter.clone()), 2.0, hertz)[0],
                [6.0 * velocity_factor as f32, -9.81 * gravity_factor as f32, 0.0],
                5e-4,
            );
        }
    }
}

#[test]
fn huge_step_is_bounded() {
    // `max_spawns_per_step` counts every simulated spawn, so it bounds the work without a clock.
    let step_one_hour = |mut simulation: Simulation, max_spawn_count| {
        simulation.options.max_spawns_per_step = max_spawn_count;
        simulation.step(3600.0).unwrap();
        assert!(simulation.stats().all(|emitter| emitter.dropped == 0));
        simulation
    };
    let mut fountain = step_one_hour(with_instance(load_simulation(FOUNTAIN)), 66_667 * 201 / 100);
    assert_eq!(count_spawned(&fountain), 66_667 * 3600);
    assert_near(fountain.particle_count() as f32, 100_000.0, 1000.0);
    fountain.step(FRAME_SECONDS).unwrap();
    assert_near((count_spawned(&fountain) - 66_667 * 3600) as f32, 66_667.0 / 60.0, 1.0);

    let hit = step_one_hour(with_instance(load_simulation(HIT)), 0);
    assert_eq!((count_spawned(&hit), hit.particle_count(), hit.instance_count()), (40, 0, 0));

    let flicker = "looping = true\nduration = 0.015625\nbursts = [{ count = 3 }]\nrate = { curve = [[0, 0], [1, 256]] }\nlifetime = \"2 * 0.5\"";
    let flicker = step_one_hour(play_keys(flicker), 330);
    assert_eq!(count_spawned(&flicker), 3600 * 64 * 5);
    assert_near(flicker.particle_count() as f32, 320.0, 3.0);

    for module in iter_built_in_modules() {
        // The offset avoids the volumes in which modules kill particles.
        let emitter = Emitter::new().rate(100.0).looping(true).offset([0.0, 50.0, 0.0]);
        let mut simulation = step_one_hour(play_emitter(emitter.module(module)), 101);
        assert_eq!(simulation.particle_count(), 100);
        simulation.step(f32::MAX).unwrap();
        assert_eq!(simulation.particle_count(), 100);
    }
}

#[test]
fn zero_step_changes_nothing() {
    let changing = Spin::new().speed("age * 90");
    for module in iter_built_in_modules().chain([changing.into()]) {
        let mut simulation =
            play_emitter(Emitter::new().rate(500.0).burst(0.0, 5).looping(true).module(module));
        simulation.step(0.0).unwrap();
        assert_eq!(count_spawned(&simulation), 0);
        run_steps(&mut simulation, 0.5, 60.0);
        let mut control = simulation.clone();
        let hash = simulation.hash();
        simulation.step(0.0).unwrap();
        for invalid_seconds in [-FRAME_SECONDS, f32::NAN, f32::INFINITY] {
            assert!(matches!(simulation.step(invalid_seconds), Err(Error::InvalidNumber { .. })));
        }
        assert_eq!(simulation.hash(), hash);
        run_steps(&mut simulation, 0.5, 60.0);
        run_steps(&mut control, 0.5, 60.0);
        assert_eq!(simulation.hash(), control.hash());
    }
}

#[test]
fn long_runs_keep_precision() {
    let keys = "looping = true\nrate = 128\nbursts = [{ time = 0.25, count = 3 }]\nspeed = 3\nspin = 90\n\
        shape = { type = \"cone\", angle = 0 }\nsize = \"1 + time\"\n\
        module = [\"gravity\", { type = \"size_over_life\", scale = \"2 + sin(time * 2 * pi)\" }]";
    let simulate_after = |seconds: f32| {
        let mut simulation = play_keys(keys);
        (0..seconds as u32 / 60).for_each(|_| simulation.step_without_drawing(60.0).unwrap());
        simulate_for(simulation, 1.5, 64.0)
    };
    let early = simulate_after(60.0);
    let late = simulate_after(7.0 * 86_400.0);
    assert_eq!((early.len(), late.len()), (131, 131));
    for (early, late) in early.iter().zip(&late) {
        assert_at(late, get_position(early), 1e-4);
        assert_near(late.size, early.size, 1e-4);
        assert_near(late.rotation, early.rotation, 1e-2);
    }
}

#[test]
fn same_calls_same_bits() {
    let mut emitter =
        Emitter::new()
            .rate("32000 * power")
            .looping(true)
            .space(Space::Local)
            .lifetime(0.1..3.0)
            .size("pow(rand(), power) * atan2(position.x, position.z) ^ 2")
            .shape(Sphere::new())
            .module(Drag::new().amount(
                Curve::new((0..12).map(|key| (key as f32 / 12.0, (key % 3) as f32))).smooth(),
            ));
    emitter.modules.extend(iter_built_in_modules());
    let mut description =
        Description::parse(FOUNTAIN).unwrap().param("power", 1.0).emitter(emitter);
    description.emitters[0].rate = 32_000.into();
    let effect = Arc::new(description.compile().unwrap());

    let compute_hash = |simd, threads| {
        let mut simulation = Simulation::new(effect.clone());
        simulation.options.simd = simd;
        let instances: Vec<_> =
            (0..8).map(|seed| simulation.play([seed as f32; 3], seed).unwrap()).collect();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for (frame, step) in [1.5, FRAME_SECONDS, 0.1, FRAME_SECONDS, 0.0, 0.2, FRAME_SECONDS]
                .into_iter()
                .enumerate()
            {
                let instance = instances[frame];
                let amount = frame as f32 * 0.3;
                simulation
                    .set_pose(
                        instance,
                        Pose::at([amount; 3]).rotated(Quat::from_rotation_x(amount)),
                    )
                    .unwrap();
                simulation.set_param(instance, "power", 1.0 + amount).unwrap();
                simulation.set_time_scale(instance, 1.0 + amount).unwrap();
                simulation.step(step).unwrap();
            }
        });
        assert!(
            simulation.stats().all(|emitter| emitter.live > 250_000),
            "too few particles to use threads"
        );
        (simulation.hash(), simulation.bounds())
    };
    let expected = compute_hash(SimdLevel::best(), 1);
    for (level, threads) in SimdLevel::available().into_iter().zip([2, 3, 1, 5]) {
        assert_eq!(compute_hash(level, threads), expected, "{level} on {threads} threads");
    }
}

#[test]
fn seeds_are_independent() {
    let create_emitter = || {
        let varied = Emitter::new()
            .rate(3000.0)
            .burst(0.0, 20)
            .speed(1.0..2.0)
            .size(1.0..2.0)
            .rotation("rand() * 360");
        varied.shape(Cone::new()).module(Spin::new().speed(0.0..90.0))
    };
    let simulate_seeds = |effect: Description, seeds: &[u32]| -> Vec<Sprite> {
        let mut simulation = Simulation::new(effect.compile().unwrap());
        // The last seed plays at the origin, and the others far away.
        for (&seed, distance_index) in seeds.iter().zip((0..seeds.len()).rev()) {
            simulation.play(Vec3::X * 1000.0 * distance_index as f32, seed).unwrap();
        }
        run_steps(&mut simulation, 0.5, 10.0);
        simulation
            .batches()
            .last()
            .unwrap()
            .sprites
            .iter()
            .filter(|sprite| sprite.position[0] < 500.0)
            .copied()
            .collect()
    };
    let create_description = || Description::new().emitter(create_emitter().name("a"));
    let isolated = simulate_seeds(create_description(), &[1]);

    assert_eq!(simulate_seeds(create_description(), &[1]), isolated);
    assert!(
        simulate_seeds(create_description(), &[2])
            .iter()
            .zip(&isolated)
            .all(|(a, b)| a.position != b.position)
    );
    assert_eq!(simulate_seeds(create_description(), &[7, 8, 1]), isolated, "other instances");
    assert_eq!(
        simulate_seeds(
            Description::new()
                .emitter(create_emitter().name("b"))
                .emitter(create_emitter().name("a")),
            &[1]
        ),
        isolated,
        "another emitter"
    );

    let mut extended = create_description();
    extended.emitters[0].modules.insert(0, Drag::new().amount(1.0..2.0).into());
    let get_random_values = |sprites: &[Sprite]| {
        sprites.iter().map(|sprite| (sprite.size, sprite.rotation)).collect::<Vec<_>>()
    };
    assert_eq!(
        get_random_values(&simulate_seeds(extended, &[1])),
        get_random_values(&isolated),
        "another module"
    );

    let duplicates = Effect::parse(&format!(
        "version = 1{}",
        "\n[[emitter]]\nbursts = [{ count = 1 }]".repeat(2)
    ))
    .unwrap();
    let duplicates = simulate_for(with_instance(Simulation::new(duplicates)), 0.5, 10.0);
    assert_ne!(
        duplicates[0].position, duplicates[1].position,
        "identical emitters must get different seeds"
    );
}

#[test]
fn varying_forces_use_substeps_in_long_step() {
    // x'' = -4x from x' = 2 gives x = sin 2t.
    let create_spring = |time| {
        create_single_particle_emitter()
            .delay(time)
            .speed(2.0)
            .module(Gravity::new().acceleration("-4 * position"))
    };
    for (delay, steps) in [(0.0, &[0.7][..]), (0.0, &[0.01, 0.69]), (0.2, &[0.3, 0.04, 0.56])] {
        let mut simulation = play_emitter(create_spring(delay));
        steps.iter().for_each(|&step| simulation.step(step).unwrap());
        assert_at(&collect_sprites(&simulation)[0], [0.0, 1.4_f32.sin(), 0.0], 0.06);
    }

    let mut isolated = play_emitter(create_spring(0.0).rate(99.0));
    let mut shared = play_emitter(create_spring(0.0).rate(99.0));
    let other = shared.play(Pose::IDENTITY, 2).unwrap();
    for _ in 0..9 {
        shared.skip_ahead(other, 0.3).unwrap();
        [&mut isolated, &mut shared]
            .into_iter()
            .for_each(|simulation| simulation.step(FRAME_SECONDS).unwrap());
    }
    shared.kill(other).unwrap();
    shared.step(0.0).unwrap();
    assert_eq!(
        collect_sprites(&shared),
        collect_sprites(&isolated),
        "another instance's long steps must have no effect"
    );
}

#[test]
fn stop_at_applies_within_step() {
    for hertz in [0.5, 7.0, 60.0] {
        let mut simulation =
            create_simulation(Emitter::new().rate(100.0).looping(true).lifetime(9.0));
        let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
        simulation.stop_at(instance, 1.23).unwrap();
        assert_eq!(simulate_for(simulation, 2.0, hertz).len(), 123);
    }
}
