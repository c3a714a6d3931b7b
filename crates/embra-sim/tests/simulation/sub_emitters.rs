//! Sub-emitters of moving parents, under particle limits, at lower rates and in long steps.

use glam::Quat;

use crate::*;

/// Loads a local-space parent with `orb_keys`, and a trail sub-emitter with `trail_keys`.
fn load_orb(orb_keys: &str, trail_keys: &str) -> Simulation {
    load_simulation(&format!(
        "version = 1\n[[emitter]]\nname = 'orb'\nspace = 'local'\nbursts = [{{ count = 1 }}]\nspeed = 0\nlifetime = 9\n\
        {orb_keys}\n[[emitter]]\nparent = {{ emitter = 'orb', on = 'life' }}\nrate = 600\nspeed = 0\nlifetime = 2\n{trail_keys}"
    ))
}

#[test]
fn a_trail_behind_a_local_parent_is_even() {
    type Motion = fn(f32) -> Pose;
    let cases: [(&str, Motion); 3] = [
        ("", |time| Pose::at([30.0 * time, 0.0, 0.0])),
        ("offset = [15, 0, 0]", |time| Pose::IDENTITY.rotated(Quat::from_rotation_y(2.0 * time))),
        ("offset = ['30 * time', 0, 0]", |_| Pose::IDENTITY),
    ];
    for (orb_keys, get_pose) in cases {
        for hertz in [1.0, 10.0, 60.0] {
            let mut simulation = load_orb(orb_keys, "");
            let instance = simulation.play(get_pose(0.0), 1).unwrap();
            for frame in 1..=hertz as u32 {
                simulation.set_pose(instance, get_pose(frame as f32 / hertz)).unwrap();
                simulation.step(1.0 / hertz).unwrap();
            }
            let trail = get_last_sprites(&simulation);
            assert_eq!(trail.len(), 600);
            trail.windows(2).for_each(|pair| {
                assert_near(get_position(&pair[0]).distance(get_position(&pair[1])), 0.05, 1e-3)
            });
        }
    }
}

#[test]
fn trail_follows_parent_through_bounce() {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nname = 'a'\nspeed = -10\noffset = [0, 1.25, 0]\nmodule = [{{ type = 'collision', bounce = 1 }}]\n\
        [[emitter]]\nparent = {{ emitter = 'a', on = 'life' }}\nrate = 200\nspeed = 0"
    );
    let mut simulation = play_keys(&keys);
    run_steps(&mut simulation, 0.25, 20.0);
    let mut trail = get_last_sprites(&simulation);
    trail.sort_by(|a, b| b.life.total_cmp(&a.life));
    assert_eq!(trail.len(), 50);
    for (index, sprite) in trail.iter().enumerate() {
        assert_near(sprite.position[1], (1.25 - (index as f32 + 0.5) * 0.05).abs(), 1e-3);
    }
}

#[test]
fn local_death_event_uses_pose_at_time_of_death() {
    let keys = "space = 'local'\nbursts = [{ count = 1 }]\nspeed = 0\nlifetime = 0.306\nevents = [{ on = 'death' }]";
    let mut simulation = load_simulation(&format!("version = 1\n[[emitter]]\n{keys}"));
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    for frame in 1..=16 {
        simulation.set_pose(instance, [frame as f32 * 2.0, 0.0, 0.0]).unwrap();
        simulation.step(0.02).unwrap();
    }
    assert_near(simulation.events()[0].1.position.x, 30.6, 1e-3);
}

#[test]
fn teleport_splits_local_ribbon_of_world_parent() {
    let source = "version = 1\n[[emitter]]\nname = 'a'\nbursts = [{ count = 1 }]\nlifetime = 9\ndraw = 'none'\n\
        [[emitter]]\nspace = 'local'\nparent = { emitter = 'a', on = 'life' }\nrate = 60\nspeed = 0\ndraw.type = 'ribbon'";
    let mut simulation = load_simulation(source);
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    run_steps(&mut simulation, 0.5, 60.0);
    simulation.teleport(instance, [100.0, 0.0, 0.0]).unwrap();
    run_steps(&mut simulation, 0.2, 60.0);
    let batch = simulation.batches().next().unwrap();
    let segments =
        batch.sprites.windows(2).zip(batch.links).filter(|(_, link)| link.remaining > 0.0);
    let lengths: Vec<_> =
        segments.map(|(pair, _)| get_position(&pair[0]).distance(get_position(&pair[1]))).collect();
    assert!(lengths.len() > 30 && lengths.iter().all(|&length| length < 0.1), "{lengths:?}");
}

#[test]
fn a_lower_rate_thins_the_children_of_a_single_parent() {
    let mut simulation = load_orb("", "");
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.set_rate(instance, 0.25).unwrap();
    run_steps(&mut simulation, 1.0, 60.0);
    assert_eq!(get_live_counts(&simulation), [1, 150]);
}

/// Returns the live counts of a looping parent and its child after `seconds`: with steps of one frame,
/// with a prewarm, and with a single step.
fn count_stepped_prewarmed_and_skipped(
    parent_keys: &str,
    child_keys: &str,
    seconds: f32,
) -> [Vec<usize>; 3] {
    let play_with_prewarm = |prewarm: f32| {
        play_keys(&format!(
            "name = 'a'\nlooping = true\nprewarm = {prewarm}\n{parent_keys}\n\
            [[emitter]]\nbursts = [{{ count = 1 }}]\nlifetime = 3\n{child_keys}"
        ))
    };
    let mut simulations = [
        play_with_prewarm(0.0),
        play_with_prewarm(seconds - FRAME_SECONDS),
        play_with_prewarm(0.0),
    ];
    run_steps(&mut simulations[0], seconds, 60.0);
    simulations[1].step(FRAME_SECONDS).unwrap();
    simulations[2].step(seconds).unwrap();
    simulations.each_ref().map(get_live_counts)
}

const ON_DEATH: &str = "parent = { emitter = 'a', on = 'death' }";

#[test]
fn a_cap_that_is_never_reached_changes_no_long_step() {
    let counts = count_stepped_prewarmed_and_skipped(
        "rate = 100\nmax_particles = 50\nlifetime = 0.25",
        ON_DEATH,
        5.0,
    );
    assert_eq!(counts, [[25, 300]; 3]);

    // Only the early deaths keep this emitter below `max_particles`.
    let rain = "rate = 100\nmax_particles = 80\nlifetime = 5\noffset = [0, 1, 0]\nspeed = 0\n\
        module = [{ type = 'gravity', acceleration = [0, -8, 0] }, { type = 'collision', response = 'kill' }]";
    let counts = count_stepped_prewarmed_and_skipped(
        rain,
        &format!("{ON_DEATH}\nmax_particles = 320"),
        20.0,
    );
    assert_eq!(counts, [[50, 300]; 3]);
}

#[test]
fn long_step_at_particle_limit_matches_short_steps() {
    let parent = "rate = 400\nmax_particles = 100\nlifetime = { min = 0.5, max = 1.5 }";
    for child_keys in [ON_DEATH.to_string(), format!("{ON_DEATH}\nmax_particles = 150")] {
        let [stepped, prewarmed, skipped] =
            count_stepped_prewarmed_and_skipped(parent, &child_keys, 10.0);
        for counts in [prewarmed, skipped] {
            // At the limit, different spawns are admitted, with different random lifetimes.
            let is_close = counts
                .iter()
                .zip(&stepped)
                .all(|(count, stepped)| count.abs_diff(*stepped) * 12 < *stepped);
            assert!(is_close && counts[0] <= 100, "{counts:?}, expected {stepped:?}");
        }
    }
}

#[test]
fn a_long_step_has_the_collision_children_of_a_real_run() {
    let parent = "rate = 20\nlifetime = 20\noffset = [0, 2, 0]\nmodule = ['gravity', { type = 'collision', bounce = 0.8 }]";
    let [stepped, prewarmed, skipped] = count_stepped_prewarmed_and_skipped(
        parent,
        "parent = { emitter = 'a', on = 'collision' }",
        30.0,
    );
    assert!(stepped[1] > 500, "{stepped:?}");
    for counts in [prewarmed, skipped] {
        assert!(
            counts[0] == stepped[0] && counts[1].abs_diff(stepped[1]) <= 1,
            "{counts:?}, expected {stepped:?}"
        );
    }
}
