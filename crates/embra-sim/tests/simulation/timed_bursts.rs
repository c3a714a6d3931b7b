//! Sub-emitters whose bursts follow their event after a delay.

use embra_effect::Quality;

use crate::*;

/// A parent that dies after 0.5 s at a height of 1 m.
const ROCKET: &str = "name = 'rocket'\nbursts = [{ count = 1 }]\nshape = { type = 'cone', angle = 0 }\n\
    speed = 2\nlifetime = 0.5\ndraw = 'none'";
const TIMED_BURSTS: &str = "delay = 0.203\nbursts = [{ count = 2 }, { time = 0.3, count = 3, cycles = 3, interval = 0.25 }]";

fn load_rocket(rocket_keys: &str, child_keys: &str) -> Simulation {
    load_simulation(&format!(
        "version = 1\n[[emitter]]\n{ROCKET}\n{rocket_keys}\n[[emitter]]\nname = 'stars'\nparent.emitter = 'rocket'\n{child_keys}"
    ))
}

fn play_rocket(child_keys: &str) -> Simulation {
    with_instance(load_rocket("", child_keys))
}

#[test]
fn bursts_fire_at_their_times_at_any_frame_rate() {
    let expected_times = [[0.703; 2].as_slice(), &[1.003; 3], &[1.253; 3], &[1.503; 3]].concat();
    let keys = format!("{TIMED_BURSTS}\nlifetime = 5\nevents = [{{ on = 'birth' }}]");
    let sort_by_x = |mut sprites: Vec<Sprite>| {
        sprites.sort_by(|a, b| a.position[0].total_cmp(&b.position[0]));
        sprites
    };
    let expected_sprites = sort_by_x(simulate_for(play_rocket(&keys), 2.0, 60.0));
    for hertz in [0.5, 1.0, 7.0, 60.0, 1000.0] {
        let events = collect_events(play_rocket(&keys), 2.0, hertz);
        assert_eq!(events.len(), expected_times.len());
        for (event, &time) in events.iter().zip(&expected_times) {
            assert_near(event.time as f32, time, 1e-4);
            assert!(event.position.distance(Vec3::Y) < 1e-4);
        }
        let sprites = sort_by_x(simulate_for(play_rocket(&keys), 2.0, hertz));
        assert_eq!(sprites.len(), expected_times.len());
        for (sprite, expected) in sprites.iter().zip(&expected_sprites) {
            assert_at(sprite, expected.position, 1e-3);
        }
    }
}

#[test]
fn waiting_bursts_keep_the_instance_alive() {
    let mut simulation = play_rocket(&format!("{TIMED_BURSTS}\nlifetime = 0.1"));
    assert!((1.603..1.7).contains(&simulation.effect().max_duration()));
    run_steps(&mut simulation, 1.45, 100.0);
    assert_eq!((simulation.instance_count(), simulation.batches().count()), (1, 0));
    let stats: Vec<_> = simulation.stats().map(|emitter| (emitter.name, emitter.live)).collect();
    assert_eq!(stats, [("rocket", 0), ("stars", 0), ("stars (timers)", 1)]);
    run_steps(&mut simulation, 0.1, 100.0);
    assert_eq!(collect_sprites(&simulation).len(), 3);
    run_steps(&mut simulation, 0.1, 100.0);
    assert_eq!(simulation.instance_count(), 0);
}

#[test]
fn random_times_are_drawn_once_for_each_event() {
    let keys = "delay = { min = 0, max = 1 }\nevents = [{ on = 'birth' }]\n\
        bursts = [{ count = 1, cycles = 3, interval = { min = 0.1, max = 0.2 } }]";
    let mut simulation = load_rocket("", keys);
    for seed in 0..20 {
        simulation.play(Pose::at([seed as f32, 0.0, 0.0]), seed).unwrap();
    }
    let mut events = collect_events(simulation, 2.0, 30.0);
    events.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
    let (firings, []) = events.as_chunks::<3>() else { panic!() };
    assert_eq!(firings.len(), 20);
    for [first, second, third] in firings {
        assert_near((third.time - second.time) as f32, (second.time - first.time) as f32, 1e-4);
    }
    assert!(firings.iter().any(|[first, ..]| first.time < 0.8));
    assert!(firings.iter().any(|[first, ..]| first.time > 1.2));
}

#[test]
fn delayed_child_inherits_the_state_at_the_event() {
    let keys = "parent.velocity = 0.5\nparent.color = true\nparent.size = true\n\
        delay = 1\nbursts = [{ count = 1 }]\nspeed = 0\nsize = 2\nlifetime = 9";
    let simulation = with_instance(load_rocket("color = [1, 0.5, 0]\nsize = 0.25", keys));
    let [sprite] = simulate_for(simulation, 2.5, 60.0)[..] else { panic!() };
    assert_at(&sprite, [0.0, 2.0, 0.0], 1e-3);
    assert_eq!((sprite.size, sprite.rgba()), (0.5, [1.0, 0.5, 0.0, 1.0]));
}

#[test]
fn waiting_burst_follows_the_effect_only_in_local_space() {
    for (space, expected_x) in [("world", 0.0), ("local", 600.0)] {
        let keys = format!(
            "space = '{space}'\ndelay = 1\nbursts = [{{ count = 1 }}]\nspeed = 0\nlifetime = 9"
        );
        let mut simulation = load_rocket("", &keys);
        let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
        run_steps(&mut simulation, 1.0, 60.0);
        // The instance's anchor moves too.
        simulation.set_pose(instance, Pose::at([600.0, 0.0, 0.0])).unwrap();
        assert_at(&simulate_for(simulation, 1.0, 60.0)[0], [expected_x, 1.0, 0.0], 1e-3);
    }
}

#[test]
fn snapshot_and_kill_include_waiting_bursts() {
    let mut simulation = load_rocket("", TIMED_BURSTS);
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    run_steps(&mut simulation, 0.6, 60.0);
    let snapshot = simulation.clone();
    let expected = simulate_for(simulation.clone(), 1.0, 60.0);
    simulation.kill(instance).unwrap();
    run_steps(&mut simulation, 1.0, 60.0);
    assert_eq!((simulation.instance_count(), simulation.particle_count()), (0, 0));
    simulation.clone_from(&snapshot);
    assert!(expected.len() == 11 && simulate_for(simulation, 1.0, 60.0) == expected);
}

#[test]
fn long_step_and_prewarm_give_the_counts_of_a_real_run() {
    let grandchild = "[[emitter]]\nparent.emitter = 'stars'\ndelay = 2\nbursts = [{ count = 2 }]";
    let keys = format!("{TIMED_BURSTS}\n{grandchild}");
    let run = |rocket_keys: &str, seconds, hertz| {
        let rocket_keys = format!("looping = true\nduration = 0.37\n{rocket_keys}");
        let mut simulation = with_instance(load_rocket(&rocket_keys, &keys));
        run_steps(&mut simulation, seconds, hertz);
        get_live_counts(&simulation)
    };
    let expected = run("", 100.0, 60.0);
    assert!(expected.len() == 5 && expected.iter().all(|&count| count > 0), "{expected:?}");
    assert_eq!(run("", 100.0, 0.01), expected);
    assert_eq!(run("prewarm = 99.9", 0.1, 10.0), expected);
}

#[test]
fn long_delay_is_exact() {
    let simulation =
        play_rocket("delay = 2000\nbursts = [{ count = 1 }]\nevents = [{ on = 'birth' }]");
    assert_near(collect_events(simulation, 2001.0, 60.0)[0].time as f32, 2000.5, 5e-3);
}

#[test]
fn rate_and_quality_scale_counts_and_drop_no_burst() {
    let keys =
        "quality.low = 0.5\nbursts = [{ count = 40, cycles = 4 }]\nevents = [{ on = 'burst' }]";
    let mut simulation = load_rocket("", keys);
    simulation.options.quality = Quality::Low;
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.set_rate(instance, 0.5).unwrap();
    assert_eq!(collect_events(simulation.clone(), 1.0, 60.0).len(), 4);
    assert_eq!(simulate_for(simulation, 1.0, 60.0).len(), 40);
}

#[test]
fn manual_trigger_and_collision_can_be_delayed() {
    let mut simulation =
        load_rocket("", "parent.on = 'call'\ndelay = 1\nbursts = [{ count = 1 }]\nspeed = 0");
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.step(0.25).unwrap();
    simulation.trigger_sub_emitter(instance, "stars").unwrap();
    assert!(simulate_for(simulation.clone(), 0.9, 60.0).is_empty());
    assert_at(&simulate_for(simulation, 1.1, 60.0)[0], [0.0, 0.5, 0.0], 1e-4);

    let ceiling = "module = [{ type = 'collision', radius = 0, solids = [{ type = 'plane', offset = [0, 0.5, 0], orientation = [180, 0, 0] }] }]";
    for (min_impact_speed, expected_count) in [(1, 1), (3, 0)] {
        let keys = format!(
            "parent.on = 'collision'\nparent.align_to_normal = true\nparent.min_impact_speed = {min_impact_speed}\n\
            delay = 1\nbursts = [{{ count = 1 }}]\nshape = {{ type = 'cone', angle = 0 }}"
        );
        let sprites = simulate_for(with_instance(load_rocket(ceiling, &keys)), 1.5, 60.0);
        assert_eq!(sprites.len(), expected_count);
        sprites.iter().for_each(|sprite| assert_at(sprite, [0.0, 0.25, 0.0], 0.01));
    }
}
