//! Playing, ending, limits and memory.

use embra_effect::modules::Gravity;
use embra_effect::{Color, Emitter, Space};
use embra_sim::{Error, Instance, Pose};
use proptest::prelude::*;

use crate::*;

#[test]
fn every_play_counts() {
    let mut simulation = load_simulation(HIT);
    for seed in 0..1000 {
        simulation.play([seed as f32 * 10.0, 0.0, 0.0], seed).unwrap();
    }
    simulation.step(FRAME_SECONDS).unwrap();
    assert_eq!(simulation.batches().count(), 3);
    for (batch, count) in simulation.batches().zip([14, 13, 13]) {
        let mut counts_by_instance = vec![0; 1000];
        batch.sprites.iter().for_each(|sprite| {
            counts_by_instance[(sprite.position[0] / 10.0).round() as usize] += 1
        });
        assert_eq!(counts_by_instance, [count; 1000]);
    }
}

#[test]
fn steady_state_never_allocates() {
    let mut battle = load_simulation(HIT);
    let mut fountain = with_instance(load_simulation(FOUNTAIN));
    let mut seed = 0;
    let mut run_frames = |count| {
        for frame in 0..count {
            for _ in 0..34 {
                seed += 1;
                let instance = battle.play([seed as f32 % 50.0, 0.0, 0.0], seed).unwrap();
                battle.set_tint(instance, [1.0, (seed % 3) as f32, 1.0]).unwrap();
            }
            let step = FRAME_SECONDS * [0.9, 1.0, 1.1][frame % 3];
            battle.step(step).unwrap();
            fountain.step(step).unwrap();
            assert_eq!(battle.batches().chain(fountain.batches()).count(), 4);
        }
    };
    run_frames(240);
    assert_eq!(allocation_counter::measure(|| run_frames(600)).count_total, 0);
}

#[test]
fn reserve_prevents_allocation_in_first_plays() {
    let mut simulation = load_simulation(HIT);
    // The thread's workspace is allocated once, for all simulations.
    run_steps(&mut with_instance(load_simulation(HIT)), 0.5, 2.0);
    simulation.reserve(300);
    let allocations = allocation_counter::measure(|| {
        (0..300).for_each(|seed| assert!(simulation.play([seed as f32; 3], seed).is_ok()));
        run_steps(&mut simulation, 1.5, 60.0);
    });
    assert_eq!((allocations.count_total, count_spawned(&simulation)), (0, 12_000));
}

#[test]
fn fountain_particle_uses_at_most_48_bytes() {
    let mut simulation = with_instance(load_simulation(FOUNTAIN));
    run_steps(&mut simulation, 5.0, 60.0);
    let stats = simulation.stats().next().unwrap();
    assert!(stats.live > 99_000 && stats.state_bytes <= 48 * stats.live, "{stats:?}");
    assert_eq!(size_of::<embra_sim::Sprite>(), 32);
}

#[test]
fn limits_scale_spawns_evenly_without_backlog() {
    let mut simulation = create_simulation(Emitter::new().burst(0.0, 100).speed(0.0));
    simulation.options.max_spawns_per_step = 250;
    let instances: Vec<_> =
        (0..10).map(|seed| simulation.play(Pose::IDENTITY, seed).unwrap()).collect();
    run_steps(&mut simulation, 0.5, 60.0);
    assert!(
        instances
            .iter()
            .all(|&instance| simulation.get_instance_particle_count(instance) == Ok(25))
    );
    assert_eq!(
        simulation.stats().map(|stats| (stats.born, stats.dropped)).next(),
        Some((250, 750))
    );

    let mut simulation = create_simulation(
        Emitter::new().rate(600.0).burst(0.0, 30).looping(true).max_particles(50),
    );
    let instances = [1, 2].map(|seed| simulation.play(Pose::IDENTITY, seed).unwrap());
    for step in [0.1, 0.5, FRAME_SECONDS, 0.4, 0.05, 100.0] {
        simulation.step(step).unwrap();
        assert!(instances.iter().all(|&instance| {
            (45..=50).contains(&simulation.get_instance_particle_count(instance).unwrap())
        }));
    }
}

#[test]
fn instance_ends_with_last_particle() {
    let mut simulation = create_simulation(Emitter::new().rate(100.0).looping(true).lifetime(0.5));
    let [stopped, killed, never_started] =
        [1, 2, 3].map(|seed| simulation.play(Pose::IDENTITY, seed).unwrap());
    simulation.stop(never_started).unwrap();
    simulation.step(1.0).unwrap();
    assert_eq!(
        (simulation.ended_instances(), simulation.particle_count()),
        (&[never_started][..], 100)
    );

    simulation.stop(stopped).unwrap();
    simulation.kill(killed).unwrap();
    simulation.step(0.25).unwrap();
    assert_eq!((simulation.ended_instances(), simulation.particle_count()), (&[killed][..], 25));
    simulation.step(0.25).unwrap();
    assert_eq!((simulation.ended_instances(), simulation.instance_count()), (&[stopped][..], 0));

    let recycled = simulation.play(Pose::IDENTITY, 1).unwrap();
    assert_eq!(recycled.slot(), stopped.slot());
    assert_eq!(simulation.kill(stopped), Err(Error::Stale));
    assert!(simulation.is_alive(recycled));
}

#[test]
fn time_scale_tint_and_rate_are_per_instance() {
    let mut simulation = create_simulation(create_single_particle_emitter().speed(1.0));
    let [slow, skipped, doubled] =
        [0.0, 1.0, 2.0].map(|x| simulation.play([x, 0.0, 0.0], 1).unwrap());
    simulation.set_time_scale(slow, 0.25).unwrap();
    simulation.skip_ahead(skipped, 2.0).unwrap();
    simulation.set_rate(doubled, 2.0).unwrap();
    simulation.set_tint(doubled, Color([2.0, 0.5, 0.0, 0.25])).unwrap();
    run_steps(&mut simulation, 1.0, 10.0);
    let sprites = collect_sprites(&simulation);
    assert_eq!(sprites.len(), 4);
    for (sprite, expected) in
        sprites.iter().zip([[0.0, 0.25, 0.0], [1.0, 3.0, 0.0], [2.0, 1.0, 0.0], [2.0, 1.0, 0.0]])
    {
        assert_at(sprite, expected, 1e-5);
    }
    assert_eq!([sprites[0].rgba(), sprites[3].rgba()], [[1.0; 4], [2.0, 0.5, 0.0, 0.25]]);
}

proptest! {
    #![proptest_config(create_proptest_config(24))]

    /// Covers removal, compaction and slot reuse, where a bug would move or lose another instance's particle.
    #[test]
    fn commands_do_not_affect_other_instances(commands in prop::collection::vec((0..7_u8, any::<u16>()), 200), is_local: bool) {
        let space = if is_local { Space::Local } else { Space::World };
        let emitter = Emitter::new().rate(900.0).burst(0.0, 300).duration(0.4).lifetime(0.05..0.6).looping(true).space(space);
        let mut isolated = play_emitter(emitter.clone().module(Gravity::new()));
        let mut shared = play_emitter(emitter.module(Gravity::new()));
        let mut others: Vec<Instance> = Vec::new();
        let mut ended: Vec<Instance> = Vec::new();
        for (command, argument) in commands {
            let other = others.get(usize::from(argument) % others.len().max(1)).copied();
            let distant_pose = Pose::at([1e3 + f32::from(argument), 0.0, 0.0]).scaled([2.0; 3]);
            let result = match (command, other) {
                (0, _) => shared.play(distant_pose, argument.into()).map(|instance| others.push(instance)),
                (1, Some(other)) => shared.kill(other),
                (2, Some(other)) => shared.stop(other),
                (3, Some(other)) => shared.set_pose(other, distant_pose).and(shared.set_time_scale(other, f32::from(argument % 3))),
                _ => {
                    let step = f32::from(argument % 64) / 640.0;
                    isolated.step(step).unwrap();
                    shared.step(step).unwrap();
                    ended.extend(shared.ended_instances());
                    let mut observed = collect_sprites(&shared);
                    prop_assert_eq!(observed.len(), shared.particle_count());
                    observed.retain(|sprite| sprite.position[0] < 500.0);
                    prop_assert!(observed == collect_sprites(&isolated));
                    continue;
                }
            };
            prop_assert_eq!(result.is_err(), command > 0 && ended.contains(&other.unwrap()));
        }
        prop_assert_eq!(ended.len() + shared.instance_count(), others.len() + 1);
    }
}

#[test]
fn transfer_preserves_simulation_results() {
    let mut original = create_simulation(
        Emitter::new()
            .rate(700.0)
            .burst(0.3, 900)
            .looping(true)
            .max_particles(1200)
            .module(Gravity::new()),
    );
    let mut instances =
        [1, 2, 3].map(|seed| original.play([seed as f32 * 100.0, 0.0, 0.0], seed).unwrap());
    let mut control = original.clone();
    let mut destination = Simulation::new(original.effect().clone());
    let sort_by_instance = |mut sprites: Vec<embra_sim::Sprite>| {
        sprites.sort_by_key(|sprite| (sprite.position[0] / 100.0).round() as u32);
        sprites
    };
    for round in 0..6 {
        let (source, target) = if round % 2 == 0 {
            (&mut original, &mut destination)
        } else {
            (&mut destination, &mut original)
        };
        source.transfer(target, &mut instances[1..]);
        [&mut original, &mut destination, &mut control]
            .into_iter()
            .for_each(|simulation| run_steps(simulation, 0.25, 20.0));
        assert!(
            sort_by_instance([collect_sprites(&original), collect_sprites(&destination)].concat())
                == sort_by_instance(collect_sprites(&control))
        );
    }
    assert_eq!(
        (original.instance_count(), destination.instance_count(), destination.particle_count()),
        (3, 0, 0)
    );
}
