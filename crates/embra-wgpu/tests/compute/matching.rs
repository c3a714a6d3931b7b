//! The same calls give the same particles and events on both back ends.

use embra::effect::assets::LIBRARY;
use embra::effect::modules::Module;
use embra::effect::settings::Family;
use embra::effect::shapes::Shape;
use embra::{
    BackendAssignment, CpuFallbackReason, Effects, Event, ForceField, Handle, ParticleEvent, Pose,
    Property,
};
use glam::{Quat, Vec3};

use crate::comparison::{Outliers, assert_particles_match};
use crate::support::{FRAME_SECONDS, GPU, ManagerPair, run_frames};
use crate::validation::assert_no_validation_errors;

const STREAM: &str = "looping = true; rate = 301; bursts = [{ count = 40 }]; lifetime = { min = 0.3, max = 0.9 }; speed = { min = 1, max = 3 }; offset = [0, 0.5, 0]";

/// Plays a still and a moving instance of `effect_name` through short steps and one long step, and
/// compares the back ends twice.
fn compare_playback(pair: &mut ManagerPair, effect_name: &str, outliers: Outliers) {
    let get_pose = |frame: u32| Pose {
        rotation: Quat::from_rotation_z(frame as f32 * 0.02),
        ..Pose::at([frame as f32 * 0.05, 0.3, 0.0]).scaled([1.5; 3])
    };
    let moving_handles = pair.as_mut_array().map(|fx| {
        fx.release_all();
        fx.play(effect_name).seed(1).start();
        fx.play(effect_name).seed(2).at(get_pose(0)).set(Property::TimeScale, 0.7).start()
    });
    for frames in [1..5, 5..30] {
        for (fx, handle) in pair.as_mut_array().into_iter().zip(moving_handles) {
            for frame in frames.clone() {
                fx.move_to(handle, get_pose(frame));
                fx.update(if frame == 20 { 0.31 } else { FRAME_SECONDS }, &[]);
            }
        }
        assert_particles_match(pair, outliers, effect_name);
    }
    let [expected_spawns, actual_spawns] =
        pair.as_mut_array().map(|fx| fx.pool_stats().map(|pool| pool.emitter.born).sum::<u64>());
    assert_eq!(actual_spawns, expected_spawns, "{effect_name}");
    assert!(expected_spawns > 0, "{effect_name}");
    assert_no_validation_errors(&GPU);
}

/// Compares the back ends on the effect of `keys`, in a world with one force field.
fn compare_effect(keys: &str) {
    println!("{keys}");
    let mut pair = ManagerPair::new(keys, &GPU);
    let field = ForceField {
        position: Vec3::X,
        range: 5.0,
        pull: 3.0,
        swirl: Vec3::Y,
        drag: 1.0,
        ..ForceField::default()
    };
    for fx in pair.as_mut_array() {
        fx.add_force_field(field).unwrap();
    }
    compare_playback(&mut pair, "a", Outliers::for_effect(keys));
}

mod gpu_matches_cpu {
    use super::*;

    #[test]
    fn for_every_module() {
        for module in <dyn Module>::built_in() {
            let type_name = module.settings().type_name();
            let keys = match type_name {
                "force" => "acceleration = [1, 'age * 9', 0]",
                "velocity" => "linear = [1, 0, 0], orbital = [0, 90, 0], radial = 1",
                "wind" => "gusts = 0.5",
                "noise" => "octaves = 2",
                "vector_field" => "file = 'a.fga', tiled = true",
                "homing" => "target = [0, 5, 0]",
                "collision" => {
                    "solids = ['plane', { type = 'sphere', offset = [2, 0, 0] }, { type = 'box', offset = [-2, 0, 0] }, { type = 'capsule', offset = [0, 0, 2] }]"
                }
                "by_speed" => "size = { curve = [[0, 1], [1, 2]] }, spin = 30",
                "script" => {
                    "update = { size = 'size + dt * sin(age * 9)' }, forces = { drift = 'curl(position)' }"
                }
                _ => "enabled = true",
            };
            compare_effect(&format!("{STREAM}; module = [{{ type = '{type_name}', {keys} }}]"));
        }
        compare_effect(&format!(
            "{STREAM}; module = [{{ type = 'collision', response = 'stick', solids = [{{ type = 'distance_field', file = 'builtin:cube', offset = [1, 0, 0] }}, 'height_field'] }}]"
        ));
    }

    #[test]
    fn for_every_shape() {
        let type_names =
            <dyn Shape>::built_in().into_iter().map(|shape| shape.settings().type_name());
        let format_emitter = |type_name| match type_name {
            // The `skin` shape always runs on the CPU.
            "skin" => None,
            "mesh" => Some(format!("{STREAM}; shape = {{ type = 'mesh', file = 'builtin:cone' }}")),
            "grid" => Some(format!("{STREAM}; shape = {{ type = 'grid', order = 'sequence' }}")),
            "circle" => Some(format!("{STREAM}; shape = {{ type = 'circle', order = 'spread' }}")),
            _ => Some(format!("{STREAM}; shape = '{type_name}'")),
        };
        let emitters: Vec<_> = type_names.filter_map(format_emitter).collect();
        compare_effect(&emitters.join("; [[emitter]]; "));
    }

    #[test]
    fn for_emitter_keys() {
        for keys in [
            "space = 'local'; module = ['gravity']",
            "baked = 'a.paths'",
            "max_particles = 60",
            "prewarm = 0.73; module = ['gravity']",
            "name = 'a'; [[emitter]]; rate = 53; parent = { emitter = 'a', on = 'life', from = 0.11, until = 0.23 }",
            "duration = 0.2; size = { curve = [[0, 0], [1, 1]] }; rate_over_distance = 20",
        ] {
            compare_effect(&format!("{STREAM}; {keys}"));
        }
    }

    #[test]
    fn for_sub_emitters_and_ribbons() {
        let parent = format!(
            "{}; name = 'a'; module = [{{ type = 'gravity', scale = 2 }}, 'collision', {{ type = 'trigger', solids = [{{ type = 'sphere', radius = 0.3, offset = [0.5, 0.5, 0] }}] }}]",
            STREAM.replace("301", "31")
        );
        let format_child = |event_kind| {
            format!(
                "[[emitter]]; name = '{event_kind}'; parent = {{ emitter = 'a', on = '{event_kind}', velocity = 0.5, size = true }}; bursts = [{{ count = {{ min = 1, max = 4 }} }}]"
            )
        };
        let children =
            ["birth", "death", "collision", "enter", "exit"].map(format_child).join("; ");
        let trail = "[[emitter]]; parent = { emitter = 'death', on = 'life' }; rate = 47; speed = 0; lifetime = 0.2; draw = { type = 'ribbon', scroll = [1, 0] }";
        compare_effect(&format!("{parent}; {children}; {trail}"));
        for draw_keys in [
            "wrap = 'tile'",
            "across = 'emitter', wrap = 'life'",
            "across = 'horizontal', wrap = 'segment', strands = 3, attach = false",
        ] {
            compare_effect(&format!(
                "looping = true; rate = 101; bursts = [{{ count = 5 }}]; lifetime = 0.4; draw = {{ type = 'ribbon', {draw_keys} }}"
            ));
        }
    }

    #[test]
    fn for_library_effects() {
        let mut pair = ManagerPair::new("rate = 1", &GPU);
        let mut gpu_emitter_count = 0;
        let mut cpu_emitter_count = 0;
        // A software GPU takes seconds to compile each effect's kernels.
        let stride = if std::env::var_os("EMBRA_ALL_EFFECTS").is_some() { 1 } else { 4 };
        for (name, text) in LIBRARY.iter().step_by(stride) {
            let name = format!("builtin:{name}");
            for fx in pair.as_mut_array() {
                fx.load(&name).unwrap();
            }
            for (_, backend) in pair.gpu.places(&name) {
                match backend {
                    BackendAssignment::Gpu => gpu_emitter_count += 1,
                    BackendAssignment::Cpu(
                        CpuFallbackReason::Lights | CpuFallbackReason::Beams,
                    ) => cpu_emitter_count += 1,
                    BackendAssignment::Cpu(_) => panic!("an emitter of {name} runs {backend}"),
                }
            }
            compare_playback(&mut pair, &name, Outliers::for_effect(text));
        }
        assert!(
            gpu_emitter_count > 2 * cpu_emitter_count,
            "{gpu_emitter_count} emitters are on the GPU, and {cpu_emitter_count} on the CPU"
        );
    }
}

#[test]
fn gpu_matches_cpu_with_fixed_step_and_origin_shift() {
    let keys = format!(
        "{STREAM}; module = [{{ type = 'noise', space = 'world' }}]; [[emitter]]; looping = true; rate = 97; draw.type = 'ribbon'"
    );
    let mut pair = ManagerPair::new(&keys, &GPU);
    for fx in pair.as_mut_array() {
        fx.settings.fixed_step = Some(0.041);
        fx.play("a").start();
        run_frames(fx, 20);
        fx.shift_origin([3.0, 0.0, 1.0]);
    }
    for _ in 0..4 {
        assert_particles_match(&mut pair, Outliers::None, "between two fixed steps");
        for fx in pair.as_mut_array() {
            run_frames(fx, 1);
        }
    }
}

/// Returns the particle events of `instance`, in an order that does not depend on the back end. Asserts
/// that the instance's last event is its end.
fn collect_particle_events(events: &[Event], instance: Handle) -> Vec<ParticleEvent> {
    let mut particle_events = Vec::new();
    let mut has_ended = false;
    for event in events {
        match event {
            Event::Particle { handle, event } if *handle == instance => {
                assert!(!has_ended, "{event:?} follows the end of its instance");
                particle_events.push(event.clone());
            }
            Event::Ended { handle, .. } if *handle == instance => has_ended = true,
            _ => {}
        }
    }
    assert!(has_ended);
    let get_sort_key = |event: &ParticleEvent| event.position.x + event.velocity.x;
    particle_events.sort_by(|a, b| {
        a.event_kind.cmp(&b.event_kind).then(get_sort_key(a).total_cmp(&get_sort_key(b)))
    });
    particle_events
}

#[test]
fn particle_events_match_cpu_and_precede_end_event() {
    let keys = "bursts = [{ count = 30 }]; offset = [0, 0.2, 0]; lifetime = { min = 0.2, max = 0.5 }; module = ['gravity', 'collision']; \
        events = [{ on = 'burst' }, { on = 'birth' }, { on = 'collision' }, { on = 'death' }]";
    let [expected, actual] = ManagerPair::new(keys, &GPU).as_mut_array().map(|fx| {
        let mut events = Vec::new();
        let handles: [Handle; 5] = std::array::from_fn(|_| {
            let handle = fx.play("a").start();
            events.extend(run_frames(fx, 3));
            handle
        });
        // Each command migrates the newest instance between pools, while its readbacks are pending.
        let [.., newest] = handles;
        for command in [Effects::hide, Effects::show, Effects::pause, Effects::resume] {
            command(fx, newest);
            events.extend(run_frames(fx, 2));
        }
        events.extend(run_frames(fx, 60));
        handles.map(|handle| collect_particle_events(&events, handle)).concat()
    });
    assert_eq!(actual.len(), expected.len());
    assert!(expected.len() > 350);
    for (actual, expected) in actual.iter().zip(&expected) {
        let distance =
            actual.position.distance(expected.position) + actual.normal.distance(expected.normal);
        assert!(
            actual.event_kind == expected.event_kind
                && (actual.time - expected.time).abs() < 1e-4
                && distance < 1e-3,
            "expected {expected:?}, got {actual:?}"
        );
    }
}
