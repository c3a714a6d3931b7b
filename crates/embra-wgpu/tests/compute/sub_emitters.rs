//! Sub-emitters on the GPU in slow frames, long steps and long runs.

use embra::Effects;
use glam::Vec3;

use crate::comparison::{Outliers, assert_particles_match};
use crate::support::{GPU, ManagerPair, read_batches, read_sprites, run_frames};

fn count_spawned(fx: &mut Effects) -> Vec<u64> {
    fx.wait_for_gpu().result().unwrap();
    fx.pool_stats().map(|pool| pool.emitter.born).collect()
}

#[test]
fn no_collision_child_is_dropped_in_slow_frames() {
    // At 60 m/s, there are three bounces in a substep.
    for (speed, parent_count, expected_child_count) in [(15, 2000, 300_000), (60, 100, 60_000)] {
        let keys = format!(
            "name = 'balls'; bursts = [{{ count = {parent_count} }}]; lifetime = 3; offset = [0, 0.5, 0]; speed = {speed}; \
            shape = {{ type = 'cone', angle = 3 }}; \
            module = [{{ type = 'collision', bounce = 1, friction = 0, solids = ['plane', {{ type = 'plane', offset = [0, 1, 0], orientation = [180, 0, 0] }}] }}]; \
            [[emitter]]; parent = {{ emitter = 'balls', on = 'collision' }}; bursts = [{{ count = 5 }}]"
        );
        for fx in ManagerPair::new(&keys, &GPU).as_mut_array() {
            fx.play("a").start();
            (0..20).for_each(|_| fx.update(0.1, &[]).result().unwrap());
            assert_eq!(count_spawned(fx), [parent_count, expected_child_count]);
        }
    }
}

#[test]
fn prewarm_with_max_particles_spawns_all_children() {
    let keys = "name = 'a'; looping = true; prewarm = 5; rate = 100; max_particles = 50; lifetime = 0.25; \
        [[emitter]]; parent = { emitter = 'a', on = 'death' }; bursts = [{ count = 1 }]; lifetime = 3; \
        [[emitter]]; parent = { emitter = 'a', on = 'life' }; rate = 40; lifetime = 2";
    let mut pair = ManagerPair::new(keys, &GPU);
    for fx in pair.as_mut_array() {
        fx.play("a").start();
        run_frames(fx, 1);
        let counts: Vec<_> = read_batches(fx).iter().map(|batch| batch.sprites.len()).collect();
        assert_eq!(counts, [25, 300, 2000]);
    }
    assert_particles_match(&mut pair, Outliers::None, "after a prewarm");
}

#[test]
fn trail_matches_cpu_after_one_week_and_far_from_origin() {
    const WEEK_SECONDS: f32 = 604_800.0;
    let keys = "name = 'orb'; space = 'local'; bursts = [{ count = 1 }]; speed = 0; persistent = true; \
        [[emitter]]; parent = { emitter = 'orb', on = 'life' }; rate = 97.3; speed = 0.5; lifetime = 0.5; \
        [[emitter]]; looping = true; rate = 97.3; offset = [0, 0, 300]; lifetime = 0.5";
    let [expected, actual] = ManagerPair::new(keys, &GPU).as_mut_array().map(|fx| {
        let handle = fx.play("a").start();
        fx.update(WEEK_SECONDS, &[]).result().unwrap();
        for frame in 1..=60 {
            fx.move_to(handle, [frame as f32 * 5.0, 0.0, 0.0]);
            run_frames(fx, 1);
        }
        let mut sprites = read_sprites(fx);
        sprites.sort_by(|a, b| a.life.total_cmp(&b.life));
        sprites
    });
    assert!(expected.len() > 90 && actual.len() == expected.len());
    for (expected, actual) in expected.iter().zip(&actual) {
        assert!(
            Vec3::from(expected.position).distance(actual.position.into()) < 0.01,
            "expected {expected:?}, got {actual:?}"
        );
    }
}

#[test]
fn timed_bursts_match_cpu() {
    let keys = "name = 'a'; rate = 23; duration = 2; speed = 3; lifetime = { min = 0.2, max = 0.5 }; color = { min = '#f00', max = '#00f' }; \
        [[emitter]]; name = 'b'; parent = { emitter = 'a', color = true, velocity = 0.5 }; delay = { min = 0.1, max = 0.3 }; \
        bursts = [{ count = 2 }, { time = 0.2, count = { min = 3, max = 9 }, cycles = 3, interval = 0.13 }]; \
        [[emitter]]; parent = { emitter = 'b', on = 'birth' }; space = 'local'; delay = 0.31; bursts = [{ count = 1 }]";
    let mut pair = ManagerPair::new(keys, &GPU);
    let handles = pair.as_mut_array().map(|fx| fx.play("a").start());
    for (step, seconds) in [0.0173, 0.41, 0.0173, 0.0173, 0.7, 0.0173, 1.3].into_iter().enumerate()
    {
        for (fx, handle) in pair.as_mut_array().into_iter().zip(handles) {
            fx.move_to(handle, [step as f32, 0.0, 0.0]);
            fx.update(seconds, &[]).result().unwrap();
        }
        assert_particles_match(&mut pair, Outliers::None, &format!("step {step}"));
    }
    assert!(read_sprites(&mut pair.gpu).len() > 500);
    let [expected, actual] = pair.as_mut_array().map(|fx| {
        run_frames(fx, 50);
        count_spawned(fx)
    });
    assert_eq!(actual, expected);
}
