//! Commands, properties, time and tags.

use embra::{Color, Error, InstanceStatus, Property, Release};

use crate::*;

#[test]
fn stop_fade_and_kill_have_distinct_timing() {
    let mut fx = create_manager();
    let mut run_end_command = |end: fn(&mut Effects, Handle)| {
        let handle = fx.play("stream").start();
        run_for(&mut fx, 1.0);
        end(&mut fx, handle);
        run_for(&mut fx, 0.25);
        let sprites = collect_sprites(&fx);
        let remaining_seconds =
            if fx.is_alive(handle) { run_until_ended(&mut fx, handle, &[]).0 } else { 0.0 };
        (sprites.len(), sprites.first().map(|sprite| sprite.rgba()[3]), remaining_seconds)
    };
    assert_eq!(run_end_command(|fx, handle| _ = fx.stop(handle)), (48, Some(1.0), 0.75));
    assert_eq!(run_end_command(|fx, handle| _ = fx.fade_out(handle, 0.5)), (48, Some(0.5), 0.25));
    assert_eq!(
        run_end_command(|fx, handle| {
            fx.fade_out(handle, 9.0);
            fx.fade_out(handle, 0.5);
            fx.stop(handle);
        }),
        (48, Some(0.5), 0.25)
    );
    assert_eq!(run_end_command(|fx, handle| _ = fx.kill(handle)), (0, None, 0.0));
}

#[test]
fn pause_stops_time_and_hide_does_not() {
    let mut fx = create_manager();
    let [paused, hidden] = [1.0, 2.0].map(|x| fx.play("marker").at([x, 0.0, 0.0]).start());
    run_for(&mut fx, 1.0);
    fx.pause(paused);
    fx.hide(hidden);
    run_for(&mut fx, 1.0);
    fx.move_to(paused, [5.0, 0.0, 0.0]);
    run_for(&mut fx, 1.0);
    assert_all_at(&fx, 1, [5.0, 0.0, 0.0]);
    assert_eq!(
        [paused, hidden].map(|handle| fx.explain(handle)),
        [InstanceStatus::Paused { particles: 1 }, InstanceStatus::Hidden]
    );

    fx.resume(paused);
    fx.show(hidden);
    run_for(&mut fx, 1.0);
    let mut ages: Vec<_> = collect_sprites(&fx).iter().map(|sprite| sprite.life * 20.0).collect();
    ages.sort_by(f32::total_cmp);
    assert_eq!((ages, fx.age(paused), fx.age(hidden)), (vec![2.0, 4.0], Some(2.0), Some(4.0)));
}

#[test]
fn idle_instances_are_never_stepped() {
    let mut fx = create_manager();
    let [paused, hidden] = [(); 2].map(|()| fx.play("stream").start());
    fx.play("stream").inactive().start();
    fx.play("puff").release(Release::Manual).start();
    run_for(&mut fx, 2.0);
    fx.pause(paused);
    fx.hide(hidden);
    run_for(&mut fx, 2.0 * FRAME);
    let stats = fx.stats();
    assert_eq!((stats.instances, stats.particles, stats.drawn, stats.stepped), (4, 128, 64, 0));
}

#[test]
fn manual_release_allows_restarts() {
    let mut fx = create_manager();
    let owner = fx.add_owner_at(Vec3::ZERO);
    let handle = fx.play("puff").on(owner, "").release(Release::Manual).inactive().start();
    assert_eq!(
        (run_for(&mut fx, 1.0), fx.explain(handle)),
        (vec![], InstanceStatus::Inactive(None))
    );
    for x in [3.0, 7.0] {
        fx.move_owner(owner, [x, 0.0, 0.0]);
        fx.activate(handle);
        run_for(&mut fx, 0.5);
        fx.activate(handle);
        assert_all_at(&fx, 10, [x, 0.0, 0.0]);
        assert_eq!(run_for(&mut fx, 0.5), [Event::Idle { handle, reason: EndReason::Finished }]);
    }
    fx.restart(handle);
    run_for(&mut fx, 0.5);
    fx.restart(handle);
    run_for(&mut fx, 0.25);
    assert!(collect_sprites(&fx).len() == 10 && collect_sprites(&fx)[0].life == 0.25);
    fx.kill(handle);
    assert_eq!(fx.explain(handle), InstanceStatus::Inactive(Some(EndReason::Killed)));
    fx.remove_owner(owner);
    assert_eq!(fx.explain(handle), InstanceStatus::Ended(EndReason::OwnerGone));
}

#[test]
fn delay_warm_up_and_time_limit_are_frame_rate_independent() {
    for hertz in [1.0, 7.0, 60.0] {
        let run_one_second = |configure: fn(embra::Play) -> embra::Play| {
            let mut fx = create_manager();
            add_effect(
                &mut fx,
                "slow",
                &create_effect_source("looping = true\nrate = 100\nlifetime = 10"),
            );
            configure(fx.play("slow")).start();
            (0..hertz as u32).for_each(|_| _ = fx.update(1.0 / hertz, &[]));
            let max_age =
                collect_sprites(&fx).first().map_or(0.0, |sprite| sprite.life * 10.0 + 0.005);
            (collect_sprites(&fx).len(), (max_age * 1e3).round())
        };
        assert_eq!(run_one_second(|play| play.delay(0.33)), (67, 670.0));
        assert_eq!(run_one_second(|play| play.lasting(0.33)), (33, 1000.0));
        assert_eq!(run_one_second(|play| play.delay(0.5).lasting(0.01)), (1, 500.0));
        assert_eq!(run_one_second(|play| play.warm_up(2.0).lasting(0.5)), (250, 3000.0));
        assert_eq!(run_one_second(|play| play.start_at(2.0).lasting(2.25)), (225, 3000.0));
    }
}

#[test]
fn one_shot_replays_and_emitted_loop_plays_one_cycle() {
    let mut fx = create_manager();
    let handle = fx.play("puff").rules(|rules| rules.natural_end = false).lasting(2.5).start();
    run_for(&mut fx, 2.25);
    assert_eq!(collect_sprites(&fx)[0].life, 0.25);
    assert_eq!(run_until_ended(&mut fx, handle, &[]), (0.75, EndReason::TimeUp));

    fx.emit("stream", &[Vec3::ZERO]);
    run_for(&mut fx, 1.5);
    assert_eq!(collect_sprites(&fx).len(), 32);
    assert_eq!((run_for(&mut fx, 0.5), fx.stats().instances), (vec![], 0));
}

#[test]
fn set_and_tween_update_properties() {
    let mut fx = create_manager();
    let handle =
        fx.play("marker").set("power", 2.0).set(Property::Position, [0.0, 0.0, 1.0]).start();
    fx.tween(handle, "Power", 6.0, 1.0);
    fx.tween(handle, Property::Tint, Color([3.0, 0.0, 1.0, 0.0]), 0.5);
    fx.tween(handle, Property::Scale, 3.0, 0.5);
    fx.tween(handle, Property::Position, [8.0, 0.0, 1.0], 1.0);
    fx.tween(handle, Property::Rotation, [0.0, 0.0, 80.0], 1.0);
    run_for(&mut fx, 0.25);
    let sprite = collect_sprites(&fx)[0];
    assert_eq!(
        (sprite.size, sprite.rgba(), sprite.position),
        (3.0 * 2.0, [2.0, 0.5, 1.0, 0.5], [2.0, 0.0, 1.0])
    );
    assert!((fx.pose(handle).unwrap().rotation.to_axis_angle().1.to_degrees() - 20.0).abs() < 0.01);

    fx.set(handle, "power", 99.0);
    run_for(&mut fx, 2.0);
    assert_eq!((collect_sprites(&fx)[0].size, fx.get(handle, "power")), (30.0, Some(10.0.into())));
    assert_eq!(fx.explain(handle), InstanceStatus::Transparent);
    fx.set(handle, Property::TimeLimit, 2.5);
    fx.configure(handle, |rules| rules.fade_out = 0.25);
    assert_eq!(run_until_ended(&mut fx, handle, &[]), (0.5, EndReason::TimeUp));
}

#[test]
fn rejected_command_changes_nothing_and_raises_event() {
    let mut fx = create_manager();
    let handle = fx.play("marker").start();
    run_for(&mut fx, FRAME);
    let before = collect_sprites(&fx);
    let rejections = [
        (fx.set(handle, "powr", 2.0), "did you mean `power`?"),
        (fx.set(handle, "power", [1.0; 3]), "is a number, not a vector"),
        (fx.tween(handle, "power", f32::NAN, 1.0), "cannot be NaN"),
        (fx.set(handle, Property::Rate, -1.0), "not negative"),
        (fx.set(handle, Property::Tint, 1.0), "Tint cannot be a number"),
        (fx.move_to(handle, Vec3::INFINITY), "position"),
        (fx.fade_out(handle, f32::NAN), "finite"),
        (
            fx.configure(handle, |rules| {
                rules.unscaled = true;
                rules.time_limit = Some(-1.0);
            }),
            "time limit",
        ),
        (fx.set_group(handle, "defalt"), "did you mean `default`?"),
        (fx.set_time_scale(f32::INFINITY), "finite"),
        (fx.update(-1.0, &[]), "time step"),
        (fx.finish_update(&[]), "begin_update"),
    ];
    fx.update(0.0, &[]);
    assert_eq!(
        (collect_sprites(&fx), fx.events().len(), fx.rules(handle)),
        (before, rejections.len(), Some(&embra::Rules::default()))
    );
    for ((outcome, expected), event) in rejections.into_iter().zip(fx.events()) {
        let error = outcome.result().unwrap_err();
        assert!(
            error.to_string().contains(expected) && *event == Event::Error(error.clone()),
            "{error}"
        );
    }
    assert_eq!(
        fx.stop(Handle::default()).result(),
        Err(Error::Stale(embra::StaleHandle::Instance))
    );
    assert_eq!(run_for(&mut fx, FRAME), []);

    drop(fx.play("puff").set("power", 2.0));
    assert!(
        run_for(&mut fx, FRAME).is_empty() && fx.stats().instances == 1,
        "a builder that is dropped leaves no instance"
    );
}

#[test]
fn time_scales_multiply() {
    let mut fx = create_manager();
    let scaled = fx.play("marker").start();
    let tagged = fx.play("marker").tag("enemy").set(Property::TimeScale, 0.5).start();
    let menu = fx.play("marker").unscaled().start();
    fx.set_time_scale(0.5);
    fx.tagged("Enemy").set_time_scale(8.0);
    run_for(&mut fx, 1.0);
    fx.set_time_scale(0.0);
    run_for(&mut fx, 1.0);
    assert_eq!([scaled, tagged, menu].map(|handle| fx.age(handle).unwrap()), [0.5, 2.0, 2.0]);
    assert_eq!(
        collect_sprites(&fx).iter().map(|sprite| sprite.life * 20.0).collect::<Vec<_>>(),
        [0.5, 2.0, 2.0]
    );
    assert_eq!(fx.time(), 0.5);
}

#[test]
fn tag_commands_apply_to_existing_and_later_instances() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "own",
        &create_effect_source(STREAM).replace("params", "tags = ['combat']\nparams"),
    );
    let [tagged, tagged_by_effect, untagged] = [
        fx.play("stream").tag("combat").start(),
        fx.play("own").start(),
        fx.play("stream").start(),
    ];
    run_for(&mut fx, 1.0);
    fx.tagged("combat").dim(0.25);
    let later = fx.play("stream").start();
    fx.set_tag(later, "combat", true);
    run_for(&mut fx, 1.0);
    assert_eq!(
        collect_sprites(&fx).iter().filter(|sprite| sprite.rgba()[3] == 0.25).count(),
        3 * 64
    );

    fx.tagged("combat").hide();
    fx.tagged("combat").pause();
    run_for(&mut fx, 1.0);
    assert_eq!(
        (collect_sprites(&fx).len(), fx.explain(tagged_by_effect), fx.age(tagged)),
        (64, InstanceStatus::HiddenTag, Some(2.0))
    );
    fx.tagged("combat").show();
    fx.tagged("combat").resume();
    fx.tagged("combat").stop();
    assert_eq!(list_end_events(&run_for(&mut fx, 1.0)).len(), 3);
    fx.set_tag(untagged, "combat", true);
    fx.tagged("combat").kill();
    assert_eq!(fx.stats().instances, 0);
}

#[test]
fn later_group_uses_pose_set_during_frame() {
    let mut fx = create_manager();
    fx.add_group("after camera", 10);
    fx.add_group("first", -1);
    let camera = fx.add_owner_at(Vec3::ZERO);
    let handles = ["default", "after camera", "first"]
        .map(|group| fx.play("marker").on(camera, "").group(group).start());
    let run_frame = |fx: &mut Effects, x: f32| {
        fx.begin_update(FRAME);
        fx.update_group("default", &[]);
        fx.move_owner(camera, [x, 0.0, 0.0]);
        fx.finish_update(&[]);
        handles.map(|handle| fx.pose(handle).unwrap().position.x)
    };
    assert_eq!(
        [run_frame(&mut fx, 1.0), run_frame(&mut fx, 2.0)],
        [[0.0, 1.0, 0.0], [1.0, 2.0, 1.0]]
    );
    fx.set_group(handles[0], "after camera");
    assert_eq!(run_frame(&mut fx, 3.0), [3.0, 3.0, 2.0]);
    assert!(
        collect_sprites(&fx).len() == 3
            && collect_sprites(&fx).iter().all(|sprite| sprite.life == 3.0 * FRAME / 20.0)
    );
}
