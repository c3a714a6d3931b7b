//! The lifecycle guarantees, except those about loading and budgets.

use embra::{Budget, Color, Cull, InstanceStatus, OwnerPolicy, Pose, Property, Release};

use crate::*;

#[test]
fn every_play_counts() {
    let mut fx = create_manager();
    let poses: Vec<_> = (0..1000).map(|index| Vec3::X * index as f32).collect();
    poses.iter().for_each(|&pose| _ = fx.play("puff").at(pose).start());
    fx.emit("puff", &poses).result().unwrap();
    run_for(&mut fx, FRAME);
    let mut counts = [0; 1000];
    collect_positions(&fx).iter().for_each(|position| counts[position.x as usize] += 1);
    assert_eq!((counts, fx.batches().count()), ([20; 1000], 1));
    assert_eq!(list_end_events(&run_for(&mut fx, 2.0)).len(), 1000, "`emit` raises no events");
    assert_eq!(fx.stats().instances, 0);
}

#[test]
fn one_end_event_each() {
    let mut fx = create_manager();
    let owner = fx.add_owner_at(Vec3::ZERO);
    let removed_owner = fx.add_owner_at(Vec3::ZERO);
    let scope = fx.begin_scope();
    fx.remove_owner(removed_owner);
    fx.tagged("capped").set_budget(Budget { instances: Some(0), ..Budget::NONE });
    let mut expected = vec![
        (fx.play("puff").start(), EndReason::Finished),
        (fx.play("stream").start(), EndReason::Stopped),
        (fx.play("stream").start(), EndReason::Killed),
        (fx.play("puff").release(Release::Manual).start(), EndReason::Released),
        (fx.play("stream").lasting(0.2).start(), EndReason::TimeUp),
        (fx.play("stream").during(scope).start(), EndReason::ScopeEnded),
        (
            fx.play("stream").at([9.0, 0.0, 0.0]).with_max_distance(5.0, owner).start(),
            EndReason::OutOfRange,
        ),
        (fx.play("stream").on(owner, "").start(), EndReason::OwnerGone),
        (fx.play("puff").on(removed_owner, "").start(), EndReason::OwnerGone),
        (fx.play("stream").at([0.0, 0.0, 99.0]).cull(Cull::Kill).start(), EndReason::Culled),
        (fx.play("puff").at([0.0, 0.0, 99.0]).start(), EndReason::Finished),
        (fx.play("stream").tag("capped").start(), EndReason::OverBudget),
        (fx.play("marker").inactive().start(), EndReason::Unloaded),
    ];
    let failed = [
        fx.play("nothing").start(),
        fx.play("missing.fx.toml").start(),
        fx.play("puff").at(Vec3::NAN).start(),
    ];
    fx.finish_loading();

    let [stopped, killed, released] = [1, 2, 3].map(|index| expected[index].0);
    let cameras = [camera_at([0.0, 0.0, 30.0])];
    let mut events = run_with_cameras(&mut fx, 1.5, &cameras);
    // Repeating a command must not raise a second event.
    for _ in 0..2 {
        fx.stop(stopped);
        fx.kill(killed);
        fx.release(released);
        fx.end_scope(scope);
        fx.remove_owner(owner);
        fx.unload("marker");
    }
    while fx.stats().instances > 0 {
        assert!(!collect_sprites(&fx).is_empty(), "an instance outlives its last particle");
        events.extend(run_with_cameras(&mut fx, FRAME, &cameras));
    }
    assert_eq!(collect_sprites(&fx), []);
    events.extend(run_for(&mut fx, 1.0));

    let (failures, mut others): (Vec<_>, Vec<_>) =
        list_end_events(&events).into_iter().partition(|(handle, _)| failed.contains(handle));
    assert!(
        failures.len() == 3
            && failures.iter().all(|(_, reason)| matches!(reason, EndReason::Failed(_)))
    );
    [&mut expected, &mut others]
        .into_iter()
        .for_each(|list| list.sort_by_key(|(handle, _)| *handle));
    assert_eq!(others, expected);
    assert!(
        expected
            .into_iter()
            .all(|(handle, reason)| fx.explain(handle) == InstanceStatus::Ended(reason))
    );
}

#[test]
fn recycled_equals_fresh() {
    let mut used = create_manager();
    let mut fresh = create_manager();
    let owner = used.add_owner_at(Pose::at([5.0; 3]).scaled([3.0; 3]));
    for name in ["hit", "marker", "stream", "strips"] {
        for index in 0..8 {
            let handle = used
                .play(name)
                .on(owner, "")
                .tag("old")
                .warm_up(0.3)
                .set("power", 7.0)
                .set(Property::Rate, 3.0)
                .start();
            used.set(handle, Property::TimeScale, 0.5);
            used.tween(handle, Property::Tint, Color([2.0, 0.0, 0.0, 0.5]), 9.0);
            run_for(&mut used, 0.125);
            [Effects::pause, Effects::hide, Effects::stop, Effects::restart][index % 4](
                &mut used, handle,
            );
        }
    }
    used.tagged("old").dim(0.5);
    run_for(&mut used, FRAME);
    used.release_all();
    run_for(&mut used, FRAME);

    for fx in [&mut used, &mut fresh] {
        ["hit", "marker", "stream", "strips"]
            .into_iter()
            .for_each(|name| _ = fx.play(name).seed(5).start());
        run_for(fx, 0.25);
    }
    assert_eq!(
        (collect_sprites(&used), collect_segments(&used)),
        (collect_sprites(&fresh), collect_segments(&fresh))
    );
    assert_eq!((collect_sprites(&used).len(), collect_segments(&used).len()), (69, 8));
}

#[test]
fn teleport_leaves_no_streak() {
    let mut fx = create_manager();
    let owner = fx.add_owner_at(Vec3::ZERO);
    let other = fx.add_owner_at([300.0, 0.0, 0.0]);
    let [unattached, _, reattached, paused] = [None, Some(owner), Some(owner), None].map(|owner| {
        let play = fx.play("stream").set(Property::Rate, 10.0);
        owner.into_iter().fold(play, |play, owner| play.on(owner, "")).start()
    });
    fx.pause(paused);
    run_for(&mut fx, 0.25);
    fx.teleport(unattached, [100.0, 0.0, 0.0]);
    fx.teleport_owner(owner, [200.0, 0.0, 0.0]);
    fx.attach(reattached, other, "", embra::Attach::Snap);
    fx.move_to(paused, [400.0, 0.0, 0.0]);
    run_for(&mut fx, FRAME);
    fx.resume(paused);
    run_for(&mut fx, 0.25);
    let mut x_positions: Vec<_> =
        collect_positions(&fx).iter().map(|position| position.x).collect();
    x_positions.sort_by(f32::total_cmp);
    x_positions.dedup();
    assert_eq!(x_positions, [0.0, 100.0, 200.0, 300.0, 400.0]);

    fx.move_to(unattached, [110.0, 0.0, 0.0]);
    run_for(&mut fx, FRAME);
    assert_eq!(
        collect_positions(&fx)
            .iter()
            .filter(|position| (100.1..110.0).contains(&position.x))
            .count(),
        10,
        "a move distributes spawns along its path"
    );

    let mut fx = create_manager();
    let owner = fx.add_owner_at(Vec3::ZERO);
    let get_max_segment_length =
        |fx: &Effects| collect_segments(fx).iter().map(|[a, b]| a.distance(*b)).fold(0.0, f32::max);
    fx.play("strips").on(owner, "").start();
    for frame in 0..128 {
        let position = Vec3::new((frame / 40) as f32 * 100.0, frame as f32 * FRAME, 0.0);
        _ = if frame % 40 == 0 {
            fx.teleport_owner(owner, position)
        } else {
            fx.move_owner(owner, position)
        };
        run_for(&mut fx, FRAME);
        assert!(
            get_max_segment_length(&fx) < 0.07,
            "{} in frame {frame}",
            get_max_segment_length(&fx)
        );
    }
    assert!(
        collect_segments(&fx).iter().any(|[end, _]| end.x == 200.0),
        "the trail from before the teleport remains"
    );
    fx.move_owner(owner, Vec3::ZERO);
    run_for(&mut fx, FRAME);
    assert!(get_max_segment_length(&fx) > 100.0, "a move connects the ribbon");
}

#[test]
fn first_frame_is_in_place() {
    let mut fx = create_manager();
    let owner = fx.add_owner(&["hand"]);
    let handle = fx.play("puff").on(owner, "hand").start();
    run_for(&mut fx, 0.125);
    fx.move_owner(owner, [3.0, 0.0, 0.0]);
    run_for(&mut fx, 0.125);
    assert_eq!((fx.explain(handle), fx.stats().particles), (InstanceStatus::WaitingForPose, 0));
    fx.set_socket(owner, "hand", [0.0, 1.0, 0.0]);
    run_for(&mut fx, FRAME);
    assert_all_at(&fx, 10, [3.0, 1.0, 0.0]);
    assert_eq!(collect_sprites(&fx)[0].life, FRAME);

    // The instance uses a pose that is set between the play call and the update.
    fx.release(handle);
    fx.play("stream").on(owner, "hand").set(Property::Rate, 5.0).start();
    fx.move_owner(owner, [50.0, 0.0, 0.0]);
    run_for(&mut fx, FRAME);
    assert_all_at(&fx, 5, [50.0, 1.0, 0.0]);
}

#[test]
fn hidden_owner_shows_later() {
    let mut fx = create_manager();
    let mut reference = create_manager();
    let owners = [&mut fx, &mut reference].map(|fx| fx.add_owner_at([1.0, 2.0, 3.0]));
    fx.set_owner_visible(owners[0], false);
    let handles = ["stream", "marker"].map(|name| {
        [fx.play(name).on(owners[0], "").start(), reference.play(name).on(owners[1], "").start()][0]
    });
    [&mut fx, &mut reference].into_iter().for_each(|fx| _ = run_for(fx, 3.0));
    assert_eq!(
        (collect_sprites(&fx), handles.map(|handle| fx.explain(handle))),
        (vec![], [InstanceStatus::HiddenOwner, InstanceStatus::HiddenOwner])
    );

    fx.set_owner_visible(owners[0], true);
    [&mut fx, &mut reference].into_iter().for_each(|fx| _ = run_for(fx, FRAME));
    assert_all_at(&fx, 65, [1.0, 2.0, 3.0]);
    assert_sprites_close(&collect_sprites(&fx), &collect_sprites(&reference), 1e-5);

    fx.set_owner_visible(owners[0], false);
    fx.remove_owner(owners[0]);
    run_for(&mut fx, FRAME);
    assert_eq!(
        collect_sprites(&fx),
        [],
        "a hidden instance stays hidden when its owner is removed"
    );
}

#[test]
fn no_orphan_loops() {
    let setups: [fn(&mut Effects, Handle); 6] = [
        |_, _| {},
        |fx, handle| _ = fx.pause(handle),
        |fx, handle| _ = fx.hide(handle),
        |fx, handle| _ = fx.set(handle, Property::TimeScale, 0.0),
        |fx, handle| _ = fx.move_to(handle, [0.0, 0.0, 500.0]),
        |fx, handle| _ = fx.configure(handle, |rules| rules.release = Release::Unpooled),
    ];
    let cameras = [camera_at([0.0, 0.0, 9.0])];
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "eternal",
        &create_effect_source("bursts = [{ count = 1 }]\nlifetime = 1e8"),
    );
    for setup in setups {
        for (name, policy, fade, seconds_after_owner, seconds_after_scope) in [
            ("stream", OwnerPolicy::Finish, 0.0, 1.0, 1.0),
            ("stream", OwnerPolicy::Finish, 0.25, 0.25, 0.25),
            ("stream", OwnerPolicy::Fade, 0.5, 0.5, 0.5),
            ("stream", OwnerPolicy::Kill, 0.5, FRAME, 0.5),
            ("eternal", OwnerPolicy::Finish, 0.0, 0.3125, 0.3125),
        ] {
            for (reason, seconds) in [
                (EndReason::OwnerGone, seconds_after_owner),
                (EndReason::ScopeEnded, seconds_after_scope),
            ] {
                let owner = fx.add_owner_at(Vec3::ZERO);
                let scope = fx.begin_scope();
                let handle = fx
                    .play(name)
                    .on(owner, "")
                    .during(scope)
                    .when_owner_ends(policy)
                    .fade_out(fade)
                    .start();
                run_with_cameras(&mut fx, 1.5, &cameras);
                setup(&mut fx, handle);
                run_with_cameras(&mut fx, 5.0, &cameras);
                if reason == EndReason::OwnerGone {
                    fx.remove_owner(owner)
                } else {
                    fx.end_scope(scope)
                };
                assert!(!fx.restart(handle).is_ok(), "an orphan cannot be restarted");
                assert_eq!(
                    run_until_ended(&mut fx, handle, &cameras),
                    (seconds, reason),
                    "{name} {policy:?}"
                );
                assert_eq!(fx.stats().particles, 0);
                fx.release_all();
            }
        }
    }
}

#[test]
fn release_all_resets_scene_state() {
    let mut fx = create_manager();
    let owner = fx.add_owner_at(Vec3::ZERO);
    let scope = fx.begin_scope();
    let field = fx.add_force_field(Default::default()).unwrap();
    fx.set_network_id(owner, 7);
    let old = fx.play("stream").on(owner, "").during(scope).start();
    let record = fx.record(old).unwrap();
    fx.tagged("paused").pause();
    fx.tagged("hidden").hide();
    fx.tagged("dimmed").dim(0.0);
    fx.tagged("frozen").set_time_scale(0.0);
    fx.tagged("capped").set_budget(Budget { instances: Some(0), ..Budget::NONE });
    fx.set_time_scale(0.0);
    fx.release_all();

    assert!(!fx.has_owner(owner) && !fx.is_open(scope) && !fx.remove_force_field(field).is_ok());
    assert!(
        fx.apply(&embra::PlayRecord { id: 1, ..record }).is_err(),
        "the network id was removed"
    );
    fx.play("stream").tag("paused").tag("hidden").tag("dimmed").tag("frozen").start();
    let capped = fx.play("stream").tag("capped").start();
    let ended = list_end_events(&run_for(&mut fx, 0.5));
    assert_eq!(ended, [(old, EndReason::Released), (capped, EndReason::OverBudget)]);
    assert_eq!(collect_sprites(&fx).len(), 32);
    assert_eq!(collect_sprites(&fx)[0].rgba()[3], 1.0);
}

#[test]
fn teleporting_a_target_spreads_no_births() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "tip",
        &create_effect_source("looping = true\nrate = 6400\nspeed = 0\noffset = [0, 1, 0]"),
    );
    let target = fx.add_owner_at(Vec3::Y * 10.0);
    fx.set_socket(target, "chest", Vec3::ZERO);
    fx.play("tip").to(target, "chest").start();
    let count_between = |fx: &Effects| {
        let ends = [Vec3::Y * 10.0, Vec3::X * 100.0];
        collect_positions(fx)
            .iter()
            .filter(|point| ends.iter().all(|end| end.distance(**point) > 0.01))
            .count()
    };
    run_for(&mut fx, 2.0 * FRAME);
    fx.teleport_owner(target, Vec3::X * 100.0);
    run_for(&mut fx, 2.0 * FRAME);
    assert_eq!(collect_sprites(&fx).len(), 400);
    assert_eq!(count_between(&fx), 0);
    fx.move_owner(target, Vec3::Y * 10.0);
    run_for(&mut fx, FRAME);
    assert!(count_between(&fx) > 90, "a move distributes spawns along its path");
}
