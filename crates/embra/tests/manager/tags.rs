//! The number of tags, and tag pauses when an owner or a scope ends.

use embra::{Budget, InstanceStatus, Tagged};

use crate::*;

#[test]
fn tag_count_is_unlimited_and_unused_tags_use_no_memory() {
    let mut fx = create_manager();
    let cycle_tags = |fx: &mut Effects, numbers: std::ops::Range<u32>| {
        for number in numbers {
            let tag = format!("unit {number}");
            fx.play("stream").tag(&tag).try_start().unwrap();
            fx.tagged(&tag).pause();
            fx.tagged(&tag).set_budget(Budget { instances: Some(1), ..Budget::NONE });
            fx.update(FRAME, &[]);
            fx.tagged(&tag).resume();
            fx.tagged(&tag).set_budget(Budget::NONE);
            fx.tagged(&tag).kill();
        }
    };
    cycle_tags(&mut fx, 0..200);
    assert_eq!(allocation_counter::measure(|| cycle_tags(&mut fx, 200..2000)).bytes_current, 0);

    let units: Vec<_> =
        (0..500).map(|number| fx.play("stream").tag(&format!("unit {number}")).start()).collect();
    add_effect(
        &mut fx,
        "rain",
        &create_effect_source(STREAM).replace("[[", "tags = ['weather']\n[["),
    );
    let rain = fx.play("rain").start();
    run_for(&mut fx, FRAME);
    fx.tagged("Weather").kill();
    fx.tagged("unit 499").kill();
    let expected = [rain, units[499]].map(|handle| (handle, EndReason::Killed));
    assert_eq!(list_end_events(&run_for(&mut fx, FRAME)), expected);
}

#[test]
fn duplicate_tag_applies_once() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "rain",
        &create_effect_source(STREAM).replace("[[", "tags = ['weather', 'Weather']\n[["),
    );
    let handle = fx.play("rain").tag("weather").tag("weather").start();
    fx.tagged("weather").set_time_scale(0.5);
    fx.tagged("weather").set_budget(Budget { instances: Some(1), ..Budget::NONE });
    run_for(&mut fx, 1.0);
    assert_eq!(fx.age(handle), Some(0.5));
}

#[test]
fn a_paused_instance_ends_with_its_owner_scope_or_caster() {
    let freezes: [fn(Tagged) -> embra::Outcome; 2] =
        [|tagged| tagged.pause(), |tagged| tagged.set_time_scale(0.0)];
    for freeze in freezes {
        let mut fx = create_manager();
        let owner = fx.add_owner_at(Vec3::ZERO);
        let scope = fx.begin_scope();
        let attached = fx.play("stream").tag("game").on(owner, "").start();
        let scoped = fx.play("stream").tag("game").during(scope).start();
        let ranged = fx.play("stream").tag("game").with_max_distance(5.0, owner).start();
        let unbound = fx.play("stream").tag("game").start();
        run_for(&mut fx, 1.0);
        freeze(fx.tagged("game"));
        run_for(&mut fx, 1.0);
        fx.remove_owner(owner);
        fx.end_scope(scope);
        let ended = list_end_events(&run_for(&mut fx, 1.0));
        for expected in [
            (attached, EndReason::OwnerGone),
            (scoped, EndReason::ScopeEnded),
            (ranged, EndReason::OutOfRange),
        ] {
            assert!(ended.contains(&expected), "{expected:?} is not in {ended:?}");
        }
        assert_eq!(fx.explain(unbound), InstanceStatus::Paused { particles: 64 });
    }
}

#[test]
fn later_tag_pause_applies_to_orphan() {
    let mut fx = create_manager();
    let owner = fx.add_owner_at(Vec3::ZERO);
    let handle = fx.play("puff").tag("game").on(owner, "").start();
    run_for(&mut fx, 0.25);
    fx.remove_owner(owner);
    fx.tagged("game").pause();
    run_for(&mut fx, 2.0);
    assert_eq!(fx.age(handle), Some(0.25));
    fx.tagged("game").resume();
    assert_eq!(run_until_ended(&mut fx, handle, &[]), (0.75, EndReason::Finished));
}
