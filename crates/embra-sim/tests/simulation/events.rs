//! Events and sub-emitters.

use embra_effect::ParticleEventKind;
use glam::Quat;
use proptest::prelude::*;

use crate::*;

#[test]
fn events_have_the_true_time_place_and_velocity() {
    let keys = "bursts = [{ count = 1, time = 0.1 }]\nlifetime = 0.7\nspeed = 10\nsize = 0.2\n\
        shape = { type = 'cone', angle = 0 }\n\
        events = [{ on = 'burst', name = 'a' }, { on = 'birth', name = 'b' }, { on = 'collision', name = 'c' }, { name = 'd' }]\n\
        module = [{ type = 'collision', radius = 0.5, solids = [{ type = 'box', size = [0, 9, 9], offset = [-4, 0, 0] }] }]";
    for (space, hertz) in [("world", 0.5), ("world", 60.0), ("local", 7.0), ("local", 240.0)] {
        let mut simulation =
            load_simulation(&format!("version = 1\n[[emitter]]\nspace = '{space}'\n{keys}"));
        let rotation = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        simulation.play(Pose::at([1.0, 2.0, 3.0]).rotated(rotation), 1).unwrap();
        let mut events = collect_events(simulation, 2.0, hertz);
        events.sort_by_key(|event| event.name.clone());
        let expected = [
            (ParticleEventKind::Burst, 0.1, 1.0, 0.0, 0.0),
            (ParticleEventKind::Birth, 0.1, 1.0, -10.0, 0.0),
            (ParticleEventKind::Collision, 0.59, -4.0, -10.0, 1.0),
            (ParticleEventKind::Death, 0.8, -3.9 + 0.21 * 5.0, 5.0, 0.0),
        ];
        assert_eq!(events.len(), 4, "{events:?}");
        for (event, (kind, time, x, speed, normal)) in events.iter().zip(expected) {
            assert!(
                event.event_kind == kind
                    && (event.time - time).abs() < 1e-4
                    && event.position.abs_diff_eq(Vec3::new(x, 2.0, 3.0), 1e-3)
                    && event.velocity.abs_diff_eq(Vec3::X * speed, 1e-3)
                    && event.normal.abs_diff_eq(Vec3::X * normal, 1e-3),
                "{event:?} in {space} space at {hertz} Hz"
            );
        }
    }
}

#[test]
fn resting_particle_reports_no_collisions() {
    let keys = "speed = 0\noffset = [0, 1, 0]\nevents = [{ on = 'collision' }]";
    for response in ["bounce = 0", "response = 'stick'", "response = 'kill'"] {
        let module = format!("module = ['gravity', {{ type = 'collision', {response} }}]");
        let events = collect_events(
            play_keys(&format!("{SINGLE_PARTICLE_KEYS}\n{keys}\n{module}")),
            5.0,
            60.0,
        );
        assert_eq!(events.len(), 1, "{response}");
        assert_near(events[0].time as f32, (2.0_f32 / 9.81).sqrt(), 1e-3);
    }
}

/// Returns three generations of emitters, grandchildren first. Only the grandchildren are alive after
/// three seconds.
fn format_hierarchy(on: &str, emission_keys: &str) -> String {
    format!(
        "version = 1\n\
        [[emitter]]\nname = 'c'\nparent = {{ emitter = 'B' }}\nbursts = [{{ count = 2 }}]\nlifetime = 99\n\
        module = [{{ type = 'script', spawn = {{ size = 7 }} }}]\n\
        [[emitter]]\nname = 'b'\nparent = {{ emitter = 'a', on = '{on}' }}\n{emission_keys}\nlifetime = {{ min = 0, max = 0.4 }}\n\
        [[emitter]]\nname = 'a'\nrate = 20\nlifetime = 0.5\nspeed = 4\nshape = {{ type = 'cone', angle = 9 }}\n\
        module = [{{ type = 'collision', solids = [{{ type = 'box', size = [9, 0, 9], offset = [0, 1, 0] }}] }},\
        {{ type = 'trigger', solids = [{{ type = 'box', size = [9, 0.3, 9], offset = [0, 0, 0] }}] }}]"
    )
}

proptest! {
    #![proptest_config(create_proptest_config(12))]

    #[test]
    fn no_child_is_lost(steps in prop::collection::vec(prop_oneof![0.0_f32..0.05, 0.0_f32..1.0], 0..25)) {
        let burst = "bursts = [{ count = 3 }]";
        for (on, emission_keys) in ["birth", "death", "collision", "enter", "exit"].map(|on| (on, burst)).into_iter().chain([("life", "rate = 6")]) {
            let mut simulation = with_instance(load_simulation(&format_hierarchy(on, emission_keys)));
            steps.iter().chain(&[3.0]).for_each(|&step| simulation.step(step).unwrap());
            let spawned_counts: Vec<_> = simulation.stats().map(|emitter| emitter.born).collect();
            prop_assert_eq!(spawned_counts, [120, 60, 20], "on {}", on);
            let sprites = collect_sprites(&simulation);
            prop_assert!(sprites.len() == 120 && sprites.iter().all(|sprite| sprite.size == 7.0));
            simulation.step(99.0).unwrap();
            prop_assert_eq!(simulation.instance_count(), 0);
        }
    }
}

#[test]
fn children_inherit_parent_position_time_and_attributes() {
    for (parent_space, space) in [("world", "world"), ("local", "world"), ("world", "local")] {
        for hertz in [0.5, 60.0] {
            let simulate_child = |parent_keys: &str, emission_keys: &str| {
                let mut simulation = load_simulation(&format!(
                    "version = 1\n[[emitter]]\nname = 'a'\nspace = '{parent_space}'\nbursts = [{{ count = 1 }}]\n\
                     shape = {{ type = 'cone', angle = 0 }}\nspeed = 4\nlifetime = 1\nsize = 3\ncolor = [1, 0.5, 0]\n\
                     [[emitter]]\nspace = '{space}'\nparent = {{ emitter = 'a', {parent_keys} }}\n{emission_keys}\n\
                     speed = 0\nlifetime = 4\nsize = 2\noffset = [1, 0, 0]"
                ));
                simulation.play(Pose::at([0.0, 0.0, 5.0]).scaled([2.0; 3]), 1).unwrap();
                simulate_for(simulation, 2.0, hertz)
            };
            let child = simulate_child(
                "velocity = 0.5, color = true, size = true",
                "bursts = [{ count = 1 }]",
            )[0];
            assert_at(&child, [2.0, 12.0, 5.0], 1e-3);
            assert_eq!((child.size, child.rgba()), (12.0, [1.0, 0.5, 0.0, 1.0]));
            let trail = simulate_child("on = 'life'", "rate = 100");
            assert_eq!(trail.len(), 100);
            for (index, sprite) in trail.iter().enumerate() {
                let time = (index as f32 + 0.5) / 100.0;
                assert_at(sprite, [2.0, 8.0 * time, 5.0], 1e-3);
                assert_near(sprite.life, (2.0 - time) / 4.0, 1e-4);
            }
        }
    }
}

#[test]
fn effect_bounds_include_children() {
    let source = "version = 1\n[[emitter]]\nname = 'a'\nbursts = [{ count = 1 }]\nspeed = 3\nsize = 0\n\
        [[emitter]]\nparent.emitter = 'a'\nbursts = [{ count = 99 }]\nspeed = 2\nlifetime = 2";
    let effect = Effect::parse(source).unwrap();
    assert_eq!((effect.max_duration(), effect.get_conservative_bounds(false).lifetime), (3.0, 3.0));
    let max_distance = simulate_for(with_instance(load_simulation(source)), 2.95, 20.0)
        .iter()
        .map(|sprite| get_position(sprite).length())
        .fold(0.0, f32::max);
    assert!((6.5..effect.get_conservative_bounds(false).radius).contains(&max_distance));
}

#[test]
fn invalid_emitter_hierarchy_is_rejected() {
    let valid_source = format_hierarchy("death", "bursts = [{ count = 3 }]");
    for (source, expected_message) in [
        (
            valid_source.replace("rate = 20", "parent.emitter = 'c'"),
            "cycle in `parent.emitter`: `c` -> `b` -> `a` -> `c`",
        ),
        (valid_source.replace("'B'", "'c'"), "cycle in `parent.emitter`: `c` -> `c`"),
        (valid_source.replace("'B'", "'d'"), "unknown emitter `d`"),
        (valid_source.replace("name = 'c'", "name = 'a'"), "several emitters"),
        (format_hierarchy("death", "rate = 5"), "emitter[1].rate"),
        (format_hierarchy("life", "bursts = [{ count = 3 }]"), "emitter[1].bursts"),
    ] {
        let error = Effect::parse(&source).unwrap_err().to_string();
        assert!(error.contains(expected_message), "{error}");
    }
    let disabled =
        Effect::parse(&valid_source.replace("name = 'b'", "name = 'b'\nenabled = false")).unwrap();
    assert_eq!(disabled.emitters().len(), 1, "disabling an emitter must disable its children");
}

#[test]
fn trigger_reports_one_enter_and_exit_at_any_speed() {
    let trigger = "module = [{ type = 'trigger', solids = [{ type = 'sphere', radius = 0.25, offset = [0, 2, 0] }] }]";
    for (speed, hertz) in [(1.0, 240.0), (1.0, 0.25), (500.0, 30.0)] {
        let keys = format!(
            "{SINGLE_PARTICLE_KEYS}\nspeed = {speed}\nevents = [{{ on = 'exit' }}, {{ on = 'enter' }}]\n{trigger}"
        );
        let events = collect_events(play_keys(&keys), 4.0, hertz);
        assert_eq!(events.len(), 2);
        for (event, (kind, side)) in
            events.iter().zip([(ParticleEventKind::Enter, -1.0), (ParticleEventKind::Exit, 1.0)])
        {
            assert_eq!((event.event_kind, event.normal.round()), (kind, Vec3::Y * side));
            assert_near(event.position.y, 2.0 + 0.25 * side, 1e-3);
            assert_near(event.time as f32 * speed, 2.0 + 0.25 * side, 1e-3);
        }
    }
}

#[test]
fn child_streams_only_within_parent_age_range() {
    let child = "[[emitter]]\nparent = { emitter = 'a', on = 'life', from = 1, until = 1.5 }\nrate = 40\nspeed = 0\nlifetime = 9";
    for hertz in [0.5, 7.0, 60.0] {
        let simulation = play_keys(&format!(
            "name = 'a'\n{SINGLE_PARTICLE_KEYS}\nspeed = 1\ndraw = {{ type = 'none' }}\n{child}"
        ));
        let children = simulate_for(simulation, 4.0, hertz);
        assert_near(children.len() as f32, 20.0, 1.0);
        children.iter().for_each(|child| assert_at(child, [0.0, 1.25, 0.0], 0.251));
    }
}
