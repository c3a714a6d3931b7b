//! Checks that the tests named in `docs/guarantees.md` exist, and extends those guarantees to trails,
//! sub-emitters, a fixed timestep and all built-in effects.

use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use embra::asset::material::Geometry;
use embra::effect::assets::LIBRARY;
use embra::glam::{Mat3, Quat, Vec2, Vec3};
use embra::{
    Camera, Effect, Effects, EndReason, Event, Form, Handle, Memory, Pose, SimdLevel, Sprite,
};

/// The frame duration in seconds. Its multiples are exact in `f32`.
const FRAME: f32 = 1.0 / 64.0;
/// No fixed timestep, and a timestep that is not a multiple of the frame duration.
const STEPS: [Option<f32>; 2] = [None, Some(5.0 / 128.0)];

/// Returns the concatenated Rust files under `directory`.
fn read_rust_files(directory: &Path) -> String {
    let read_entry = |path: &Path| match path.extension() {
        _ if path.is_dir() => read_rust_files(path),
        Some(extension) if extension == "rs" => fs::read_to_string(path).unwrap(),
        _ => String::new(),
    };
    fs::read_dir(directory).unwrap().map(|entry| read_entry(&entry.unwrap().path())).collect()
}

#[test]
fn every_guarantee_names_tests_that_exist() {
    let code = read_rust_files(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
    let code: String = code.split_whitespace().collect();
    // An `#[ignore]` on either side of the `#[test]` does not count.
    let exists = |name: &str| {
        let is_run =
            |(offset, _)| !code[..offset].rsplit(['#', '}']).next().unwrap().starts_with("[ignore");
        code.match_indices(&format!("#[test]fn{name}(")).any(is_run)
            || code.contains(&format!("mod{name}{{usesuper::*;#[test]fn"))
    };
    let page = include_str!("../../../docs/guarantees.md");
    let rows: Vec<_> = page.lines().filter(|line| line.starts_with("| **")).collect();
    assert_eq!(rows.len(), 50);
    for row in rows {
        let tests = row.rsplit('|').nth(1).unwrap();
        for name in tests.split("<br>").map(|name| name.trim_matches([' ', '`'])) {
            assert!(exists(name), "there is no test `{name}`");
        }
    }
}

fn get_built_in_effects() -> &'static [(&'static str, Arc<Effect>)] {
    static COMPILED: LazyLock<Vec<(&str, Arc<Effect>)>> = LazyLock::new(|| {
        LIBRARY.iter().map(|(name, text)| (*name, Effect::parse(text).unwrap().into())).collect()
    });
    &COMPILED
}

/// Returns a manager with `effect` added under the name `subject`.
fn create_manager(effect: impl Into<Arc<Effect>>, fixed_step: Option<f32>) -> Effects {
    let mut fx = Effects::with_source(Memory::new());
    fx.settings.fixed_step = fixed_step;
    fx.add("subject", effect).unwrap();
    fx
}

fn compile_emitters(keys: &str) -> Effect {
    Effect::parse(&format!("version = 1\n[[emitter]]\n{keys}")).unwrap()
}

/// Yields a label, a manager and a new instance for each built-in effect and each of `STEPS`.
fn play_each_built_in() -> impl Iterator<Item = (String, Effects, Handle)> {
    get_built_in_effects().iter().flat_map(|(name, effect)| {
        STEPS.map(|step| {
            let mut fx = create_manager(effect.clone(), step);
            let handle = fx.play("subject").try_start().unwrap();
            (format!("{name}, fixed step {step:?}"), fx, handle)
        })
    })
}

/// Returns the position in `frame` on a circular path, which gives trails curvature.
fn get_path_position(frame: u32) -> Vec3 {
    let angle = frame as f32 / 16.0;
    Vec3::new(angle.sin(), 1.0, angle.cos())
}

/// Moves the instance along the circular path. Returns the hash and the events of each frame.
fn move_along_path(
    fx: &mut Effects,
    handle: Handle,
    frames: std::ops::Range<u32>,
) -> Vec<(u64, Vec<Event>)> {
    let run_frame = |frame| {
        fx.move_to(handle, get_path_position(frame));
        fx.update(FRAME, &[]).result().unwrap();
        (fx.hash(), fx.events().to_vec())
    };
    frames.map(run_frame).collect()
}

fn collect_sprites(fx: &Effects) -> Vec<Sprite> {
    fx.batches().flat_map(|batch| batch.sprites).copied().collect()
}

fn collect_positions(fx: &Effects) -> Vec<Vec3> {
    collect_sprites(fx).iter().map(|sprite| sprite.position.into()).collect()
}

fn count_spawned(fx: &Effects) -> u64 {
    fx.pool_stats().map(|pool| pool.emitter.born).sum()
}

#[test]
fn an_owners_trail_is_even() {
    let steps = STEPS.into_iter().chain([Some(FRAME)]);
    for (step, hertz) in steps.flat_map(|step| [8, 64, 256].map(|hertz| (step, hertz))) {
        let keys = "looping = true\nrate = 400\nspeed = 0\nlifetime = 5\n\
            draw = { type = 'ribbon', attach = false }";
        let mut fx = create_manager(compile_emitters(keys), step);
        let owner = fx.add_owner_at(Vec3::ZERO);
        fx.play("subject").on(owner, "").start();
        fx.update(0.0, &[]);
        for frame in 1..=hertz {
            fx.move_owner(owner, Vec3::X * 200.0 * frame as f32 / hertz as f32);
            fx.update(1.0 / hertz as f32, &[]);
        }
        let positions = collect_positions(&fx);
        let gaps: Vec<_> = positions.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
        // Where updates end between steps, the start from rest takes a few steps to settle.
        let is_interpolated = step.is_some_and(|step| (hertz as f32 * step).recip().fract() != 0.0);
        let settled = if is_interpolated { &gaps[..300] } else { &gaps };
        let max_error = settled.iter().map(|gap| (gap - 0.5).abs()).fold(0.0, f32::max);
        assert!(gaps.len() >= 399 && max_error < 1e-2, "{max_error} m off at {hertz} Hz, {step:?}");
    }
}

#[test]
fn the_library_settles_in_a_huge_step() {
    for (label, mut fx, handle) in play_each_built_in() {
        let loops = fx.effect("subject").unwrap().is_looping();
        let mut reference = create_manager(fx.effect("subject").unwrap().clone(), None);
        reference.play("subject").start();
        let counts = (0..160).map(|_| {
            reference.update(0.125, &[]);
            reference.stats().particles
        });
        let peak_count = counts.max().unwrap();

        fx.update(3600.0, &[]).result().unwrap();
        assert_eq!(fx.is_alive(handle), loops, "{label}");
        let live_count = fx.stats().particles;
        let before = count_spawned(&fx);
        assert!(
            (live_count > 0) == loops && live_count <= peak_count * 3 / 2,
            "{label}: {live_count} of {peak_count}"
        );
        fx.update(FRAME, &[]);
        assert!(
            !loops || count_spawned(&fx) - before <= peak_count as u64,
            "{label} has a backlog"
        );
    }
}

#[test]
fn the_library_ignores_a_zero_step() {
    for ((label, mut fx, handle), (_, mut untouched, _)) in
        play_each_built_in().zip(play_each_built_in())
    {
        for frames in [0..6, 6..25, 25..40] {
            let hash = move_along_path(&mut fx, handle, frames.clone()).pop().unwrap().0;
            assert_eq!(
                hash,
                move_along_path(&mut untouched, handle, frames).pop().unwrap().0,
                "{label}"
            );
            let previous_sprites = collect_sprites(&fx);
            fx.update(0.0, &[]).result().unwrap();
            assert!([-FRAME, f32::NAN].iter().all(|&invalid| !fx.update(invalid, &[]).is_ok()));
            assert!(collect_sprites(&fx) == previous_sprites, "{label}");
        }
    }
}

#[test]
fn trails_and_children_keep_their_precision() {
    let keys = "name = 'a'\nlooping = true\nrate = 4\nspeed = 3\nshape = { type = 'cone', angle = 0 }\n\
        module = ['gravity']\n\
        [[emitter]]\nparent = { emitter = 'a', on = 'life' }\nrate = 32\nspeed = 0\nlifetime = 0.3\n\
        draw = { type = 'ribbon', scroll = [1, 0] }";
    let [early, late] = [60.0, 7.0 * 86_400.0].map(|seconds| {
        let mut fx = create_manager(compile_emitters(keys), None);
        fx.play("subject").start();
        fx.update(seconds, &[]);
        (0..96).for_each(|_| _ = fx.update(FRAME, &[]));
        collect_positions(&fx)
    });
    assert!(early.len() == late.len() && early.len() > 40, "{} {}", early.len(), late.len());
    assert!(early.iter().zip(late).all(|(early, late)| early.distance(late) < 1e-4));
}

#[test]
fn the_library_has_the_same_bits_at_every_simd_level() {
    let hashes = |level| {
        let run = |(label, mut fx, handle): (String, Effects, Handle)| {
            fx.settings.simd = level;
            (label, move_along_path(&mut fx, handle, 0..40))
        };
        play_each_built_in().map(run).collect::<Vec<_>>()
    };
    let expected_hashes = hashes(SimdLevel::best());
    for level in SimdLevel::available() {
        for (actual, expected) in hashes(level).iter().zip(&expected_hashes) {
            assert!(actual == expected, "{} at {level}", actual.0);
        }
    }
}

#[test]
fn the_library_replays_after_a_restore() {
    for (label, mut fx, handle) in play_each_built_in() {
        move_along_path(&mut fx, handle, 0..6);
        let snapshot = fx.snapshot().unwrap();
        let first = move_along_path(&mut fx, handle, 6..48);
        move_along_path(&mut fx, handle, 100..103);
        fx.restore(&snapshot).result().unwrap();
        assert!(move_along_path(&mut fx, handle, 6..48) == first, "{label}");
    }
}

#[test]
fn the_end_waits_for_the_last_child_and_trail() {
    // The parent dies at 0.25 s, its child at 0.75 s, and the child's trail just before 1.5 s.
    // A ribbon's last point lives for one more interval, which is one frame here.
    let keys = "name = 'a'\nbursts = [{ count = 1 }]\nlifetime = 0.25\n\
        [[emitter]]\nname = 'b'\nparent.emitter = 'a'\nbursts = [{ count = 1 }]\nlifetime = 0.5\n\
        [[emitter]]\nparent = { emitter = 'b', on = 'life' }\nrate = 64\nlifetime = 0.75\n\
        draw.type = 'ribbon'";
    for (step, stops) in STEPS.into_iter().flat_map(|step| [(step, false), (step, true)]) {
        let mut fx = create_manager(compile_emitters(keys), step);
        let handle = fx.play("subject").start();
        let mut frames = move_along_path(&mut fx, handle, 0..4);
        stops.then(|| fx.stop(handle));
        frames.extend(move_along_path(&mut fx, handle, 4..200));
        let end_events: Vec<_> = (1..)
            .zip(frames)
            .flat_map(|(frame, (_, events))| events.into_iter().map(move |event| (frame, event)))
            .filter(|(_, event)| matches!(event, Event::Ended { .. }))
            .collect();
        let reason = if stops { EndReason::Stopped } else { EndReason::Finished };
        let [(frame, end_event)] = &end_events[..] else { panic!("{end_events:?}") };
        assert_eq!(*end_event, Event::Ended { handle, reason });
        // A fixed step runs ahead of the updates.
        assert!((if step.is_some() { 95 } else { 97 }..=97).contains(frame), "frame {frame}");
    }
}

#[test]
fn a_teleported_owner_passes_on_no_distance_or_velocity() {
    let keys = "looping = true\nrate = 64\nrate_over_distance = 8\nspeed = 0\nlifetime = 9\n\
        module = ['inherit_velocity']";
    for step in STEPS {
        let mut fx = create_manager(compile_emitters(keys), step);
        let owner = fx.add_owner_at(Vec3::ZERO);
        fx.play("subject").on(owner, "").start();
        for frame in 0..64 {
            (frame == 32).then(|| fx.teleport_owner(owner, Vec3::X * 100.0));
            fx.update(FRAME, &[]);
        }
        let positions = collect_positions(&fx);
        assert!((64..=67).contains(&positions.len()), "{} with {step:?}", positions.len());
        assert!(
            positions.iter().all(|position| [0.0, 100.0].contains(&position.x)),
            "{positions:?}"
        );
    }
}

#[test]
fn the_library_never_allocates_once_it_is_steady() {
    for (label, mut fx, mut handle) in play_each_built_in() {
        let mut replay = |times| {
            for _ in 0..times {
                fx.kill(handle);
                handle = fx.play("subject").seed(1).at(get_path_position(0)).start();
                for frame in 0..40 {
                    fx.move_to(handle, get_path_position(frame));
                    fx.update(2.0 * FRAME, &[]);
                }
            }
        };
        replay(3);
        assert_eq!(allocation_counter::measure(|| replay(2)).count_total, 0, "{label}");
    }
}

/// Lists the offsets from a particle's position to the corners of its quad, or to about 16 vertices of its mesh.
fn list_corners(geometry: &Geometry, form: &Form) -> Vec<Vec3> {
    let [right, up] = [form.right, form.up].map(Vec3::from);
    let Geometry::Meshes { model, pivot, .. } = geometry else {
        return [right + up, right - up, up - right, -right - up].map(|corner| corner * 0.5).into();
    };
    let axes = Mat3::from_cols(right, up, right.cross(up).normalize_or_zero() * form.depth);
    let vertices = model.vertices.iter().step_by(model.vertices.len().div_ceil(16));
    vertices
        .map(|vertex| axes * (Vec3::from(vertex.position) - Vec2::from(*pivot).extend(0.0)))
        .collect()
}

#[test]
fn the_library_stays_within_its_bounds() {
    let cameras = [Camera::looking_at(Vec3::Z * 20.0, Vec3::ZERO, 60.0, 1.0)];
    for (label, mut fx, handle) in play_each_built_in() {
        for frame in 0..64 {
            fx.move_to(handle, get_path_position(frame));
            fx.update(2.0 * FRAME, &cameras);
            for batch in fx.batches() {
                let instance_bounds = fx.bounds(handle).unwrap();
                let geometry = &batch.material.geometry;
                for (index, sprite) in batch.sprites.iter().enumerate() {
                    for corner in batch
                        .forms
                        .get(index)
                        .map_or(vec![Vec3::ZERO], |form| list_corners(geometry, form))
                    {
                        let point = Vec3::from(sprite.position) + corner;
                        assert!(
                            batch.bounds.contains(point) && instance_bounds.contains(point),
                            "{label}: {point} is outside {:?} or {instance_bounds:?}",
                            batch.bounds
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn trails_children_and_noise_follow_a_shift_of_the_origin() {
    let keys = "name = 'a'\nlooping = true\nrate = 20\nrate_over_distance = 3\nlifetime = 0.4\n\
        module = [{ type = 'noise', space = 'world' }, 'inherit_velocity']\ndraw.type = 'ribbon'\n\
        [[emitter]]\nparent = { emitter = 'a', on = 'life' }\nrate = 30\nlifetime = 0.3\n\
        draw.type = 'ribbon'";
    let shift = Vec3::new(64.0, -32.0, 128.0);
    for step in STEPS {
        let [mut shifted, mut reference] =
            [(); 2].map(|()| create_manager(compile_emitters(keys), step));
        let [handle, _] = [&mut shifted, &mut reference]
            .map(|fx| fx.play("subject").at(get_path_position(0)).start());
        for frame in 0..64 {
            (frame == 31).then(|| shifted.shift_origin(shift));
            let origin = if frame < 31 { Vec3::ZERO } else { shift };
            for (fx, origin) in [(&mut shifted, origin), (&mut reference, Vec3::ZERO)] {
                fx.move_to(handle, get_path_position(frame) - origin);
                fx.update(FRAME, &[]);
            }
            let actual = collect_positions(&shifted);
            let expected = collect_positions(&reference);
            assert_eq!(actual.len(), expected.len());
            for (actual, expected) in actual.into_iter().zip(expected) {
                assert!(expected.distance(actual + origin) < 2e-3, "frame {frame}, {step:?}");
            }
        }
        assert!(collect_positions(&reference).len() > 50);
    }
}

#[test]
fn trails_and_children_are_mirrored_too() {
    for space in ["world", "local"] {
        let keys = format!(
            "name = 'a'\nspace = '{space}'\nbursts = [{{ count = 3 }}]\nlifetime = 0.25\n\
            [[emitter]]\nspace = '{space}'\nparent = {{ emitter = 'a', velocity = 0.5 }}\n\
            bursts = [{{ count = 4 }}]\noffset = [1, 2, 3]\n\
            [[emitter]]\nspace = '{space}'\nparent = {{ emitter = 'a', on = 'life' }}\nrate = 32\n\
            draw.type = 'ribbon'"
        );
        let effect = Arc::new(compile_emitters(&keys));
        let rotation = Quat::from_rotation_x(0.7);
        let run_at_pose = |pose: Pose| {
            let mut fx = create_manager(effect.clone(), None);
            fx.play("subject").at(pose).start();
            (0..32).for_each(|_| _ = fx.update(FRAME, &[]));
            collect_positions(&fx)
        };
        let reference = run_at_pose(Pose::IDENTITY);
        for signs in 0..8 {
            let scale = Vec3::from([1, 2, 4].map(|bit| if signs & bit == 0 { 2.0 } else { -2.0 }));
            let mirrored = run_at_pose(Pose::IDENTITY.rotated(rotation).scaled(scale));
            assert_eq!(mirrored.len(), 3 * 4 + 3 * 8);
            for (actual, reference) in mirrored.into_iter().zip(&reference) {
                assert!(actual.distance(rotation * (scale * reference)) < 1e-4, "{space} {scale}");
            }
        }
    }
}

#[test]
fn the_library_is_finite_when_it_is_flattened() {
    for (label, mut fx, _) in play_each_built_in() {
        for scale in [Vec3::ZERO, Vec3::X, Vec3::new(1.0, 0.0, -1.0)] {
            fx.play("subject").at(Pose::IDENTITY.scaled(scale)).start();
        }
        for _ in 0..16 {
            fx.update(4.0 * FRAME, &[]);
            for batch in fx.batches() {
                let sprites = batch
                    .sprites
                    .iter()
                    .map(|record| (record.position, [record.size, record.life, 0.0]));
                let forms = batch.forms.iter().map(|record| (record.right, record.up));
                let links = batch
                    .links
                    .iter()
                    .map(|record| (record.direction, [record.u, record.along, record.length]));
                let mut numbers = sprites.chain(forms).chain(links).flat_map(|(a, b)| [a, b]);
                assert!(numbers.all(|vector| Vec3::from(vector).is_finite()), "{label}");
            }
        }
    }
}

#[test]
fn an_owners_velocity_is_steady() {
    // A particle's size shows its speed when it spawned.
    let keys = "looping = true\ndelay = 1\nrate = 100\nspeed = 0\nlifetime = 9\n\
        module = ['inherit_velocity', { type = 'size_over_life', scale = 'speed * 10' }]";
    for step in [None, Some(1.0 / 144.0), Some(1.0 / 60.0), Some(1.0 / 30.0)] {
        let mut fx = create_manager(compile_emitters(keys), step);
        let owner = fx.add_owner_at(Vec3::ZERO);
        fx.play("subject").on(owner, "").start();
        for frame in 1..=3 * 144 {
            fx.move_owner(owner, Vec3::X * 0.1 * (frame * 60 / 144) as f32);
            fx.update(1.0 / 144.0, &[]);
        }
        let sprites = collect_sprites(&fx);
        let max_error = sprites.iter().map(|sprite| (sprite.size - 6.0).abs()).fold(0.0, f32::max);
        assert!(sprites.len() >= 200 && max_error < 0.12, "{max_error} m/s off with {step:?}");
    }
}

#[test]
fn fixed_step_draws_local_space_at_current_pose() {
    let keys = "space = 'local'\nlooping = true\nrate = 200\nspeed = 0\nshape = 'point'\n\
        lifetime = 0.25\nevents = [{ on = 'death' }]";
    let mut fx = create_manager(compile_emitters(keys), STEPS[1]);
    let handle = fx.play("subject").start();
    let mut death_count = 0;
    for frame in 1..=64 {
        let position = Vec3::X * (frame * frame) as f32;
        fx.move_to(handle, position);
        fx.update(FRAME, &[]);
        assert!(
            !collect_positions(&fx).is_empty()
                && collect_positions(&fx).iter().all(|&other| other == position),
            "{frame}"
        );
        death_count +=
            fx.events().iter().filter(|event| matches!(event, Event::Particle { .. })).count();
    }
    assert_eq!(death_count as u64, count_spawned(&fx) - fx.stats().particles as u64);
}

#[test]
fn threads_change_nothing_in_trails_children_and_mixed_scenes() {
    // One pool is large enough to be split across threads, and there are enough pools to run in parallel.
    let trails = "name = 'a'\nbursts = [{ count = 2000 }]\nlifetime = { min = 0.2, max = 2 }\n\
        [[emitter]]\nparent = { emitter = 'a', on = 'life' }\nrate = 100\nlifetime = 0.3\n\
        module = [{ type = 'noise', octaves = 2 }]\ndraw.type = 'ribbon'";
    let play = |threads| {
        let mut fx = create_manager(compile_emitters(trails), None);
        fx.play("subject").start();
        for (name, effect) in get_built_in_effects() {
            for copy in ["first", "second"] {
                let id = fx.add(&format!("{copy} {name}"), effect.clone()).unwrap();
                fx.play(id).start();
            }
        }
        let frame = |seconds| (fx.update(seconds, &[]).is_ok(), fx.hash(), collect_sprites(&fx));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| [0.125, 0.125, FRAME, FRAME, 0.0, FRAME].map(frame))
    };
    let reference = play(1);
    assert!(reference[5].2.len() > 50_000 && reference == play(3));
}

#[test]
fn threads_change_no_event_and_no_child() {
    // In the long step, the `life` records of all substeps exceed the limit, and the old ones are pruned.
    let keys = "name = 'a'\nbursts = [{ count = 60000 }]\nlifetime = { min = 0.1, max = 4 }\n\
        module = ['gravity', 'noise', 'collision']\nevents = [{ on = 'collision' }, { on = 'death' }]\n\
        [[emitter]]\nparent = { emitter = 'a', on = 'collision' }\nbursts = [{ count = 1 }]\nlifetime = 0.2\n\
        [[emitter]]\nparent = { emitter = 'a', on = 'life' }\nrate = 2\nlifetime = 0.2";
    let play = |threads| {
        let mut fx = create_manager(compile_emitters(keys), None);
        fx.play("subject").at([0.0, 0.3, 0.0]).start();
        let step = |seconds| {
            assert!(fx.update(seconds, &[]).is_ok());
            (fx.hash(), fx.events().len(), format!("{:?}", fx.events()))
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| [FRAME, 0.3, FRAME, 1.2, FRAME].map(step))
    };
    let expected = play(1);
    assert!(expected[2].1 > 100, "too few events: {}", expected[2].1);
    assert!(expected == play(3));
}

#[test]
fn a_huge_step_bears_only_the_children_that_could_outlive_it() {
    let keys = "name = 'a'\nlooping = true\nrate = 100\nlifetime = 1\n\
        [[emitter]]\nparent.emitter = 'a'\nbursts = [{ count = 20 }]\nlifetime = 1";
    let [short, huge] = [3.0, 3600.0].map(|seconds| {
        let mut fx = create_manager(compile_emitters(keys), None);
        fx.play("subject").start();
        fx.update(seconds, &[]);
        fx.stats()
    });
    // A step allocates storage for every spawn that it processes.
    assert_eq!((short.particles, huge.particles), (2100, 2100));
    assert!(huge.bytes <= short.bytes * 11 / 10, "{} and {}", short.bytes, huge.bytes);
}

#[test]
fn fixed_step_trail_ignores_other_instances_and_ends_at_final_pose() {
    let keys = "looping = true\nrate = 400\nspeed = 0\nshape = 'point'\nlifetime = 5";
    let trail = |has_other_instances| {
        let mut fx = create_manager(compile_emitters(keys), STEPS[1]);
        let handle = fx.play("subject").at(Vec3::X * 32.0).start();
        for frame in 0..40 {
            fx.move_to(handle, Vec3::X * (31 - frame).max(0) as f32);
            if has_other_instances {
                fx.play("subject").at(Vec3::Y).start_at(0.01).start();
            }
            fx.update(FRAME, &[]);
        }
        collect_positions(&fx).into_iter().filter(|position| position.y == 0.0).collect::<Vec<_>>()
    };
    let reference = trail(false);
    assert!(reference.len() > 240 && reference == trail(true));
    assert!(reference[reference.len() - 10..].iter().all(|&position| position == Vec3::ZERO));
}
