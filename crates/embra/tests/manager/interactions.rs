//! Interactions between features: culling and budgets, pauses and update intervals, commands and late loads.

use embra::cues::Context;
use embra::{Attach, Budget, LateLoadPolicy, Priority, Settings};

use crate::*;

#[test]
fn catch_up_ignores_spawn_limit() {
    let mut fx = create_manager();
    fx.settings = Settings::mobile();
    fx.settings.budget = Budget { particles: Some(13_000), births: Some(500), ..Budget::NONE };
    add_effect(
        &mut fx,
        "big",
        &create_effect_source("looping = true\nrate = 128\nlifetime = 3\nspeed = 0"),
    );
    (0..30).for_each(|_| _ = fx.play("big").start());
    let low_priority = fx.play("stream").priority(Priority::Low).start();
    let facing = [camera_at([0.0, 0.0, 10.0])];
    let away = [camera_at([0.0, 0.0, -10.0])];
    run_with_cameras(&mut fx, 5.0, &facing);
    let before = collect_sprites(&fx).len();
    for seconds in [6.0, 2.0] {
        run_with_cameras(&mut fx, seconds, &away);
        run_with_cameras(&mut fx, FRAME, &facing);
        assert_eq!((collect_sprites(&fx).len(), fx.is_alive(low_priority)), (before, true));
    }
    assert_eq!(before, 30 * 384 + 64);
}

#[test]
fn paused_instance_is_still_culled() {
    let mut fx = create_manager();
    fx.settings.cull_distance = Some(50.0);
    let handle = fx.play("stream").cull(embra::Cull::Simulate).start();
    run_with_cameras(&mut fx, 2.0, &[camera_at([0.0, 0.0, 200.0])]);
    fx.pause(handle);
    for (distance, expected_count) in [(200.0, 0), (10.0, 64), (200.0, 0)] {
        run_with_cameras(&mut fx, FRAME, &[camera_at([0.0, 0.0, distance])]);
        assert_eq!(collect_sprites(&fx).len(), expected_count);
    }
}

#[test]
fn update_interval_preserves_time_across_pauses() {
    let text = create_effect_source(PUFF)
        .replace("[[", "scalability.lod = [{ distance = 1, update_every = 16 }]\n[[");
    for pauses in [true, false] {
        let mut fx = create_manager();
        add_effect(&mut fx, "slow", &text);
        let handle = fx.play("slow").start();
        fx.force_lod(handle, Some(1));
        let mut frame_count = 0;
        while fx.is_alive(handle) && frame_count < 999 {
            run_for(&mut fx, 3.0 * FRAME);
            frame_count += 3;
            _ = if pauses { fx.pause(handle) } else { fx.set_time_scale(0.0) };
            run_for(&mut fx, FRAME);
            fx.resume(handle);
            fx.set_time_scale(1.0);
        }
        assert!((64..=81).contains(&frame_count), "{frame_count}");
    }
}

#[test]
fn distance_limit_survives_teleport_and_ends_with_caster() {
    let mut fx = create_manager();
    let caster = fx.add_owner_at([0.0; 3]);
    let attached = fx.play("stream").on(caster, "").with_max_distance(5.0, caster).start();
    run_for(&mut fx, 0.5);
    fx.teleport_owner(caster, [50.0, 0.0, 0.0]);
    let unattached = fx.play("stream").at([50.0, 0.0, 0.0]).with_max_distance(5.0, caster).start();
    run_for(&mut fx, 2.0);
    assert!(fx.is_alive(attached) && fx.is_alive(unattached));
    fx.remove_owner(caster);
    assert_eq!(run_until_ended(&mut fx, unattached, &[]).1, EndReason::OutOfRange);
}

#[test]
fn attaching_to_unposed_socket_suspends_spawning() {
    let mut fx = create_manager();
    add_effect(&mut fx, "dense", &create_effect_source("looping = true\nrate = 640\nspeed = 0"));
    let handle = fx.play("dense").start();
    let owner = fx.add_owner(&["hand"]);
    run_for(&mut fx, 0.25);
    fx.attach(handle, owner, "hand", Attach::Snap);
    run_for(&mut fx, 0.25);
    assert_all_at(&fx, 160, [0.0; 3]);
    fx.move_owner(owner, [100.0, 0.0, 0.0]);
    fx.set_socket(owner, "hand", [0.0; 3]);
    run_for(&mut fx, FRAME);
    assert_eq!(collect_positions(&fx)[160..], [Vec3::X * 100.0; 10]);
}

#[test]
fn orphan_ends_despite_lifetime_parameter_or_reload() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "long",
        &create_effect_source("looping = true\nrate = 10\nlifetime = 'power * 10'"),
    );
    add_effect(&mut fx, "short", &create_effect_source(PUFF));
    let owner = fx.add_owner_at([0.0; 3]);
    let [brief, long] =
        [0.2, 9.0].map(|power| fx.play("long").on(owner, "").set("power", power).start());
    let short = fx.play("short").on(owner, "").start();
    run_for(&mut fx, 0.25);
    fx.remove_owner(owner);
    add_effect(&mut fx, "short", &create_effect_source(STREAM));
    run_for(&mut fx, 1.0);
    assert!(fx.is_alive(brief) && !fx.is_alive(long), "only long-lived particles are faded");
    assert!(run_until_ended(&mut fx, short, &[]).0 < 2.0);
}

#[test]
fn emitted_loop_plays_exactly_one_cycle() {
    for keys in [
        "duration = { min = 0.2, max = 1 }\nbursts = [{ count = 10 }]",
        "bursts = [{ count = 10, time = 2 }]",
    ] {
        let mut fx = create_manager();
        add_effect(
            &mut fx,
            "loop",
            &create_effect_source(&format!("looping = true\nlifetime = 5\n{keys}")),
        );
        fx.emit("loop", &[[0.0; 3]; 6]);
        run_for(&mut fx, 3.0);
        assert_eq!(collect_sprites(&fx).len(), 60, "{keys}");
        run_for(&mut fx, 5.0);
        assert_eq!(fx.stats().instances, 0);
    }
}

#[test]
fn commands_and_limits_apply_after_late_load() {
    let files = BlockingSource::new_blocked();
    files
        .files
        .insert(
            "rain.fx.toml",
            create_effect_source(STREAM).replace("[[", "tags = ['weather']\n[["),
        )
        .unwrap();
    let mut fx = Effects::with_source(files.clone());
    let killed = fx.play("rain.fx.toml").start();
    fx.tagged("weather").kill();
    let later = fx.play("rain.fx.toml").start();
    fx.tween(later, "power", 5.0, 4.0);
    let not_caught_up =
        fx.play("fx/puff.fx.toml").when_late(LateLoadPolicy::Start).lasting(1.0).start();
    let expired = fx.play("fx/puff.fx.toml").set("power", 2.0).start();
    run_for(&mut fx, 1.5);
    files.unblock(&mut fx);
    let ended = list_end_events(&run_for(&mut fx, 0.5));
    assert_eq!(ended, [(killed, EndReason::Killed), (expired, EndReason::Expired)]);
    assert_eq!((fx.get(later, "power"), fx.age(not_caught_up)), (Some(3.0.into()), Some(0.5)));
}

#[test]
fn failed_path_does_not_make_name_ambiguous() {
    let mut fx = create_manager();
    assert!(fx.load("xf/puff.fx.toml").is_err());
    fx.play("puff").try_start().unwrap();
}

#[test]
fn restart_and_stop_replicate() {
    let mut server = create_manager();
    let mut client = create_manager();
    let handle = server.play("stream").start();
    let first = server.record(handle).unwrap();
    client.apply(&first).unwrap();
    server.restart(handle);
    for record in [server.record(handle).unwrap(), first] {
        client.apply(&record).unwrap();
        run_for(&mut client, FRAME);
        assert_eq!(client.stats().instances, 1);
    }

    // The client may miss a restart.
    server.restart(handle);
    run_for(&mut server, FRAME);
    server.stop(handle);
    client.apply(&server.record(handle).unwrap()).unwrap();
    run_for(&mut client, 2.0);
    assert_eq!(client.stats().instances, 0);
}

#[test]
fn aimed_cue_replicates_its_rotation() {
    let [(mut server, owner), (mut client, _)] = [(); 2].map(|()| {
        let files = create_files();
        files
            .insert("dart.fx.toml", create_effect_source(&format!("{PUFF}\noffset = [0, 0, -1]")))
            .unwrap();
        let cue = "version = 1\n[[cue]]\nname = 'throw'\neffect = 'dart.fx.toml'\nfacing = 'aim'";
        files.insert("a.cues.toml", cue).unwrap();
        let mut fx = create_loaded_manager(files);
        fx.load_cues("a.cues.toml").unwrap();
        fx.finish_loading();
        let owner =
            fx.add_owner_at(embra::Pose::IDENTITY.rotated(embra::glam::Quat::from_rotation_y(1.0)));
        fx.set_network_id(owner, 1);
        (fx, owner)
    });
    let handle = server.play_cue("throw", Context::by(owner).aimed_at([10.0, 0.0, 0.0])).start();
    client.apply(&server.record(handle).unwrap()).unwrap();
    for fx in [&mut server, &mut client] {
        run_for(fx, FRAME);
        assert_all_at(fx, 10, Vec3::X);
    }
}

#[test]
fn culled_instance_raises_particle_events_before_end_event() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "popping",
        &create_effect_source(&format!("{PUFF}\nevents = [{{ on = 'death', name = 'pop' }}]")),
    );
    let handle = fx.play("popping").at([0.0, 0.0, 50.0]).start();
    fx.emit("popping", &[[0.0; 3]]);
    let events = run_with_cameras(&mut fx, 2.0, &[camera_at([0.0; 3])]);
    let is_pop = |event: &Event| {
        matches!(event, Event::Particle { handle: event_handle, event }
            if *event_handle == handle && &*event.name == "pop" && event.position.z == 50.0)
    };
    let (last, pops) = events[1..].split_last().unwrap();
    assert!(pops.len() == 10 && pops.iter().all(is_pop), "{events:?}");
    assert_eq!(*last, Event::Ended { handle, reason: EndReason::Finished });
}

#[test]
fn bounds_contain_moving_instance_with_update_interval() {
    for frame in [0.02, 0.25, 1.5] {
        let mut fx = create_manager();
        let lod = "scalability.lod = [{ distance = 1, update_every = 16 }]\n[[";
        add_effect(&mut fx, "slow", &create_effect_source(STREAM).replace("[[", lod));
        let handle = fx.play("slow").start();
        for step in 1..200_u8 {
            fx.move_to(handle, [f32::from(step), f32::from(step % 7), -900.0]);
            fx.update(frame, &[camera_at([0.0; 3])]);
            let bounds = fx.bounds(handle).unwrap();
            assert!(
                collect_positions(&fx).iter().all(|&position| bounds.contains(position)),
                "{frame} s, {step}"
            );
        }
        assert!(!collect_sprites(&fx).is_empty());
    }
}

#[test]
fn prewarmed_loop_at_high_age_raises_all_events() {
    let mut fx = create_manager();
    let keys =
        "looping = true\nrate = 997\nlifetime = 0.3\nprewarm = 1\nevents = [{ on = 'death' }]";
    add_effect(&mut fx, "rain", &create_effect_source(keys));
    fx.play("rain").start_at(1000.0).start();
    run_for(&mut fx, 1.0);
    let event_count = run_for(&mut fx, 4.0).len();
    assert!(event_count.abs_diff(4 * 997) <= 1, "{event_count}");
}

#[test]
fn update_interval_step_is_at_most_quarter_second() {
    let mut fx = create_manager();
    fx.settings.default_lods = vec![embra::Lod::new().distance(1.0_f32).update_every(16)];
    fx.play("marker").start();
    let mut stepped_count = 0;
    for _ in 0..64 {
        update(&mut fx, 0.125, &[camera_at(Vec3::Z * 9.0)]);
        stepped_count += fx.stats().stepped;
    }
    assert!((32..=40).contains(&stepped_count), "{stepped_count} steps in 8 s");
}
