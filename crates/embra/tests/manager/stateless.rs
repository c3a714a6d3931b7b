//! Stateless particles behave as simulated ones do.

use std::collections::BTreeMap;

use embra::effect::kernel::hash;
use embra::{Backend, Budget, Pose, Property, StatelessBlocker};

use crate::support::*;

const ADDITIVE: &str = "draw.blend = 'additive'";
const FALLING: &str = "lifetime = { min = 0.3, max = 0.9 }\nmodule = ['gravity', 'drag']";

/// Emitters that cover each way in which a stateless particle is timed.
const EMITTERS: [&str; 7] = [
    "bursts = [{ count = 40 }]\nlifetime = { min = 0.3, max = 0.9 }\nmodule = ['gravity', 'drag']",
    "looping = true\nrate = 100\nmax_particles = 30\nlifetime = { min = 0.2, max = 0.6 }\n\
     module = [{ type = 'force', acceleration = ['power', 0, 0] }]",
    "space = 'local'\nlooping = true\nrate = 250\nlifetime = { min = 0.3, max = 0.5 }\nmodule = ['gravity']",
    // Each particle dies as the next one spawns.
    "looping = true\nrate = 4\nlifetime = 0.25\nsize = 'power'",
    // Some particles expire before they are drawn.
    "bursts = [{ count = 20 }]\nlifetime = { min = 0.001, max = 0.05 }",
    "looping = true\nprewarm = 1\nrate = 300\nlifetime = { min = 0.3, max = 0.6 }\nmodule = [{ type = 'size_over_life', scale = 'power' }]",
    "name = 'a'\nbursts = [{ count = 5 }]\nlifetime = { min = 0.1, max = 0.4 }\nmodule = ['noise']\n\
     [[emitter]]\nparent.emitter = 'a'\nbursts = [{ count = 6 }]\nlifetime = { min = 0.3, max = 0.6 }\nmodule = ['gravity']",
];

fn create_scene(is_stateless: bool) -> Effects {
    let mut fx = Effects::new();
    fx.set_stateless_drawing(is_stateless);
    for (index, keys) in EMITTERS.iter().enumerate() {
        add_effect(
            &mut fx,
            &index.to_string(),
            &create_effect_source(&format!("{keys}\n{ADDITIVE}")),
        );
    }
    fx
}

fn count_stateless(fx: &Effects) -> usize {
    fx.pool_stats().map(|pool| pool.emitter.stateless_count).sum()
}

/// Returns the sprites of `fx` after a conversion of all stateless particles, which a snapshot then undoes.
fn evaluate_sprites(fx: &mut Effects, cameras: &[Camera]) -> Vec<Sprite> {
    let snapshot = fx.snapshot().unwrap();
    fx.settings.backend = Backend::Cpu;
    update(fx, 0.0, cameras);
    let sprites = collect_sprites(fx);
    fx.settings.backend = Backend::Auto;
    fx.restore(&snapshot).result().unwrap();
    sprites
}

/// Returns the end reasons of the last update, by index into `handles`. Their order decides which handles are reused.
fn list_ends(fx: &Effects, handles: &[Handle]) -> BTreeMap<Option<usize>, EndReason> {
    let find_index = |handle| handles.iter().position(|&other| other == handle);
    list_end_events(fx.events())
        .into_iter()
        .map(|(handle, reason)| (find_index(handle), reason))
        .collect()
}

/// Makes the call that `random` selects.
fn call_at_random(fx: &mut Effects, handles: &mut Vec<Handle>, random: u32) {
    let amount = (random >> 24) as f32 / 128.0;
    let handle = handles.iter().rev().nth((random >> 8) as usize % 8).copied().unwrap_or_default();
    match random % 24 {
        0..8 => {
            let name = ((random >> 8) as usize % EMITTERS.len()).to_string();
            handles.push(fx.play(name.as_str()).at([amount, 0.0, -9.0]).lasting(1.37).start());
        }
        8 => _ = fx.kill(handle),
        9 => _ = fx.stop(handle),
        10 => _ = fx.fade_out(handle, 0.33),
        11 => _ = fx.set(handle, "power", amount),
        12 => _ = fx.tween(handle, "power", amount, 0.2),
        13 => _ = fx.set(handle, Property::TimeScale, amount * amount),
        14 => _ = fx.pause(handle),
        15 | 16 => _ = fx.resume(handle),
        17 => {
            _ = fx.move_to(
                handle,
                Pose::at([0.0, amount, -9.0]).rotated(embra::glam::Quat::from_rotation_z(amount)),
            )
        }
        18 => _ = fx.move_to(handle, Pose::at([0.0, 0.0, -9.0]).scaled(Vec3::splat(0.5 + amount))),
        // This changes the instance's anchor, and can cull it.
        19 => _ = fx.teleport(handle, [300.0 * amount, 0.0, -300.0]),
        20 => _ = fx.shift_origin([amount, 0.0, 0.0]),
        21 => _ = fx.configure(handle, |rules| rules.layer = (random >> 30) as i16),
        22 => _ = fx.hide(handle),
        _ => _ = fx.show(handle),
    }
}

#[test]
fn stateless_particles_match_simulated_ones() {
    for seed in 0..6 {
        let cameras = &[camera_at([0.0; 3])][..seed as usize % 2];
        let mut managers = [false, true].map(create_scene);
        let mut handles = [Vec::new(), Vec::new()];
        for fx in &mut managers {
            fx.settings.fixed_step = (seed % 3 == 2).then_some(0.0213);
            fx.settings.budget = Budget { particles: (seed == 4).then_some(300), ..Budget::NONE };
        }
        // Between fixed steps, a converted particle is drawn on its tangent, and not on the chord of its last step.
        let tolerance = if seed % 3 == 2 { 6e-3 } else { 1e-3 };
        let mut stateless_sum = 0;
        let mut particle_sum = 0;
        for frame in 0..400 {
            let random = hash(seed << 16 | frame);
            let seconds = if frame % 97 == 96 { 0.41 } else { 0.01 + (random >> 20) as f32 * 4e-6 };
            for (fx, handles) in managers.iter_mut().zip(&mut handles) {
                call_at_random(fx, handles, random);
                update(fx, seconds, cameras);
            }
            let [simulated, stateless] = &mut managers;
            let context = format!("seed {seed}, frame {frame}");
            assert_eq!(
                list_ends(stateless, &handles[1]),
                list_ends(simulated, &handles[0]),
                "{context}"
            );
            // Rounding can move a death that is within microseconds of a frame.
            assert!(
                stateless.stats().particles.abs_diff(simulated.stats().particles) <= 1,
                "{context}"
            );
            assert_eq!(count_stateless(simulated), 0);
            stateless_sum += count_stateless(stateless);
            particle_sum += stateless.stats().particles;
            if frame % 20 == 0 {
                let [expected, actual] =
                    managers.each_mut().map(|fx| evaluate_sprites(fx, cameras));
                let is_equal = |a: &Sprite, b: &Sprite| {
                    Vec3::from(a.position).distance(b.position.into()) < tolerance
                        && (a.size - b.size).abs() < 1e-3
                        && (a.life - b.life).abs() < 1e-3
                };
                let missing_count =
                    expected.iter().filter(|a| !actual.iter().any(|b| is_equal(a, b))).count();
                assert!(
                    missing_count <= 1 && actual.len().abs_diff(expected.len()) <= 1,
                    "{context}: {missing_count} of {} differ",
                    expected.len()
                );
            }
        }
        assert!(
            stateless_sum * 4 > particle_sum,
            "seed {seed}: {stateless_sum} of {particle_sum} were stateless"
        );
    }
}

#[test]
fn looping_glow_neither_blinks_nor_doubles() {
    for fps in [24.0, 60.0, 144.0] {
        let mut fx = create_scene(true);
        fx.play("3").start();
        run_for(&mut fx, 0.5);
        for _ in 0..2000 {
            update(&mut fx, 1.0 / fps, &[]);
            assert_eq!([fx.stats().particles, count_stateless(&fx)], [1; 2], "at {fps} Hz");
        }
    }
}

#[test]
fn particles_survive_the_wrap_of_the_clock() {
    let mut managers = [false, true].map(|is_stateless| {
        let mut fx = create_scene(is_stateless);
        add_effect(
            &mut fx,
            "slow",
            &create_effect_source(&format!(
                "looping = true\nrate = 0.11\nlifetime = {{ min = 20, max = 29 }}\n{ADDITIVE}"
            )),
        );
        fx.play("slow").start();
        fx
    });
    for _ in 0..3000 {
        let [expected, actual] = managers.each_mut().map(|fx| {
            update(fx, 3.001, &[]);
            fx.stats().particles
        });
        assert_eq!([actual, count_stateless(&managers[1])], [expected; 2]);
    }
}

#[test]
fn only_a_changed_instance_is_simulated_until_it_settles() {
    let mut fx = create_scene(true);
    let [changed, _] = [(); 2].map(|()| fx.play("1").start());
    run_for(&mut fx, 1.0);
    assert_eq!(count_stateless(&fx), fx.stats().particles);
    fx.set(changed, Property::Tint, embra::Color([1.0, 0.0, 0.0, 1.0]));
    fx.move_to(changed, [1.0, 0.0, 0.0]);
    run_for(&mut fx, FRAME);
    assert_eq!(count_stateless(&fx), fx.stats().particles);
    fx.set(changed, "power", 2.0);
    run_for(&mut fx, FRAME);
    assert!((26..=30).contains(&count_stateless(&fx)) && fx.stats().particles > 52);
    run_for(&mut fx, 2.0);
    assert_eq!(count_stateless(&fx), fx.stats().particles);
}

#[test]
fn hash_does_not_depend_on_the_renderer() {
    let [expected, actual] = [false, true].map(|is_stateless| {
        let mut fx = create_scene(is_stateless);
        fx.hash();
        fx.play("1").start();
        run_for(&mut fx, 1.0);
        fx.hash()
    });
    assert_eq!(actual, expected);
}

#[test]
fn unbounded_effect_is_culled_by_its_stateless_particles() {
    // The particles reach the view from an origin that is outside it.
    let keys = "looping = true\nrate = 100\nlifetime = { min = 3, max = 4 }\nspeed = 0\nmodule = [{ type = 'velocity', linear = [100, 0, 0] }]";
    for (camera_x, is_visible) in [(150.0, true), (-150.0, false)] {
        let mut fx = create_scene(true);
        add_effect(&mut fx, "fast", &create_effect_source(&format!("{keys}\n{ADDITIVE}")));
        fx.play("fast").start();
        run_for(&mut fx, 4.0);
        run_with_cameras(&mut fx, 1.0, &[camera_at([camera_x, 0.0, 10.0])]);
        let stateless_batches = fx.batches().filter(|batch| batch.stateless.is_some());
        assert_eq!([fx.batches().count(), stateless_batches.count()], [usize::from(is_visible); 2]);
    }
}

#[test]
fn reserved_instances_never_allocate() {
    let mut fx = create_manager();
    fx.set_stateless_drawing(true);
    fx.reserve("hit", 80).result().unwrap();
    let mut run_frames = |frame_count| {
        for _ in 0..frame_count {
            fx.play("hit").start();
            fx.update(FRAME, &[]);
        }
    };
    run_frames(1);
    let allocations = allocation_counter::measure(|| run_frames(300));
    assert_eq!((allocations.count_total, count_stateless(&fx)), (0, fx.stats().particles));
}

#[test]
fn snapshots_reuse_the_stateless_storage() {
    let [simulated_count, stateless_count] = [false, true].map(|is_stateless| {
        let mut fx = create_manager();
        fx.set_stateless_drawing(is_stateless);
        let mut snapshot = fx.snapshot().unwrap();
        let mut run_frames = || {
            for index in 0..200 {
                fx.play("hit").seed(index % 20).start();
                fx.update(FRAME, &[]);
                fx.snapshot_into(&mut snapshot).unwrap();
                fx.restore(&snapshot);
            }
        };
        run_frames();
        run_frames();
        allocation_counter::measure(run_frames).count_total
    });
    assert!(stateless_count <= simulated_count, "{stateless_count} > {simulated_count}");
}

#[test]
fn compiler_names_each_blocker() {
    let find_blocker = |keys: &str| {
        let effect =
            embra::Effect::parse(&create_effect_source(&format!("name = 'a'\nrate = 1\n{keys}")))
                .unwrap();
        effect.emitters()[0].stateless.as_ref().err().cloned()
    };
    assert_eq!(find_blocker(FALLING), Some(StatelessBlocker::Sorting));
    assert_eq!(find_blocker(&format!("{FALLING}\ndraw.sort = 'none'")), None);
    assert_eq!(find_blocker("draw.blend = 'cutout'"), None);
    for (keys, expected) in [
        ("backend = 'cpu'", StatelessBlocker::CpuRequested),
        ("module = ['gravity', 'collision']", StatelessBlocker::Module("collision".into())),
        (
            "module = [{ type = 'force', acceleration = ['life', 0, 0] }]",
            StatelessBlocker::Module("force".into()),
        ),
        ("events = [{ on = 'death', name = 'pop' }]", StatelessBlocker::Events),
        ("light = {}", StatelessBlocker::Lights),
        ("draw.type = 'ribbon'", StatelessBlocker::Strips),
        (
            "draw = { type = 'mesh', meshes = [{ file = 'builtin:cube' }, {}] }",
            StatelessBlocker::MeshList,
        ),
        ("lifetime = 31", StatelessBlocker::LongLifetime),
        ("persistent = true", StatelessBlocker::LongLifetime),
    ] {
        assert_eq!(find_blocker(keys), Some(expected), "{keys}");
    }
}
