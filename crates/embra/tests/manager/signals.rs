//! Cues that are not particles, and signals on the timeline of an effect.

use embra::cues::Context;
use embra::signal::{CameraShake, Sound};
use embra::{Budget, Cull, ParamValue, Signal};

use crate::duel::*;
use crate::*;

/// Updates for `seconds` in steps of `step_seconds`. Returns `+name` for each start and `-name` for each stop, with
/// the time at the end of its step.
fn list_timed_signals(fx: &mut Effects, seconds: f32, step_seconds: f32) -> Vec<(String, f32)> {
    let mut signals = Vec::new();
    for step in 1..=(seconds / step_seconds).round() as u32 {
        update(fx, step_seconds, &[]);
        signals.extend(fx.events().iter().filter_map(|event| match event {
            Event::SignalStarted(signal) => {
                Some((format!("+{}", get_signal_name(signal)), step as f32 * step_seconds))
            }
            Event::SignalStopped(signal) => {
                Some((format!("-{}", get_signal_name(signal)), step as f32 * step_seconds))
            }
            _ => None,
        }));
    }
    signals
}

#[track_caller]
fn assert_signals(actual: &[(String, f32)], expected: &[(&str, f32)]) {
    assert_eq!(Vec::from_iter(actual.iter().map(|(name, time)| (name.as_str(), *time))), expected);
}

#[test]
fn signal_has_payload_owner_and_pose() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(
        "cue = [{ name = 'a', signal = { type = 'sound', name = '火', volume = 0.5 }, target = 'target', socket = 'chest' },\n\
        { name = 'b', extends = 'a', signal = { type = 'sound', pitch = 2 } },\n\
        { name = 'c', kind = 'scene', signal = { type = 'Camera_Shake', amplitude = 1 } },\n\
        { name = 'd', signal = { type = 'custom', name = 'decal', text = 'blood', values.size = 2 } }]\n\
        skill = [{ name = 's', start = ['a', 'b', 'c', 'd'] }]",
    );
    fx.set_owner_mask(hero, 2);
    fx.cast("s").by(hero).on(enemy).set("power", 3.0).start();
    let events = run_for(&mut fx, FRAME);
    let [sound, extended, shake, custom] = list_signal_starts(&events)[..] else {
        panic!("{events:?}")
    };
    assert_eq!(*sound.signal, Signal::Sound(Sound::new().name("火").volume(0.5)));
    assert_eq!(*extended.signal, Signal::Sound(Sound::new().name("火").volume(0.5).pitch(2.0)));
    assert_eq!((sound.owner, sound.caster, sound.target), (Some(enemy), Some(hero), Some(enemy)));
    assert_eq!(
        (sound.pose.position, sound.is_sustained, sound.mask),
        (ENEMY_POSITION + Vec3::Y, false, 1)
    );
    assert_eq!(*shake.signal, Signal::CameraShake(CameraShake::new().amplitude(1.0)));
    assert_eq!(
        (shake.owner, shake.duration, shake.is_sustained, shake.mask),
        (None, Some(0.25), true, 2)
    );
    let Signal::Custom(payload) = &*custom.signal else { panic!() };
    assert_eq!(
        (payload.text.as_str(), payload.values.get("Size")),
        ("blood", Some(ParamValue::Number(2.0)))
    );
    assert_eq!(fx.get(custom.handle, "power"), Some(3.0.into()));
    assert_eq!(list_end_events(&run_for(&mut fx, 0.25)).len(), 4);
    assert_eq!(fx.loaded_effects().count(), 5);
}

#[test]
fn signals_follow_delays_and_lifetime_rules() {
    let create_cue = |name: &str, keys: &str| {
        format!("{{ name = '{name}', signal = {{ type = 'sound', name = '{name}' }}, {keys} }}")
    };
    let cues = [
        create_cue("once", "delay = 0.3"),
        create_cue("timed", "time = 0.5"),
        create_cue("loop", "kind = 'attached'"),
        create_cue("near", "kind = 'scene', natural_end = false, max_distance = 20"),
        create_cue("never", "delay = 9"),
    ];
    let Duel { mut fx, hero, .. } = Duel::new(&format!(
        "cue = [{}]\nskill = [{{ name = 's', start = ['once', 'timed', 'loop', 'near', 'never'], phases.cancel = ['loop'] }}]",
        cues.join(", ")
    ));
    fx.settings.budget.instances = Some(0);
    let cast = fx.cast("s").by(hero).start();
    assert_signals(
        &list_timed_signals(&mut fx, 1.0, 0.125),
        &[("+timed", 0.125), ("+loop", 0.125), ("+near", 0.125), ("+once", 0.375), ("-timed", 0.5)],
    );
    fx.move_owner(hero, Vec3::X * 30.0);
    assert_signals(&list_timed_signals(&mut fx, 0.25, 0.125), &[("-near", 0.125)]);
    assert_eq!(fx.pose(fx.members(cast).next().unwrap()).unwrap().position, Vec3::X * 30.0);
    fx.remove_owner(hero);
    let mut last_signals = list_timed_signals(&mut fx, 10.0, 0.125);
    last_signals.sort_by(|a, b| a.0.cmp(&b.0));
    assert_signals(&last_signals, &[("+loop", 0.125), ("-loop", 0.125)]);
    assert_eq!(fx.stats().instances, 0);
}

#[test]
fn hit_stop_ends_although_it_freezes_everything() {
    let Duel { mut fx, hero, .. } = Duel::new(
        "cue = [{ name = 'a', signal = 'hit_stop' }]\nskill = [{ name = 's', start = ['a'] }]",
    );
    add_effect(
        &mut fx,
        "slam",
        &format!("{}\n[[signal]]\ntype = 'hit_stop'\nduration = 0.25", create_effect_source(PUFF)),
    );
    let cast = fx.cast("s").by(hero).start();
    fx.play("slam").on(hero, "").start();
    assert_eq!(list_timed_signals(&mut fx, FRAME, FRAME).len(), 2);
    fx.pause_owner(hero);
    fx.pause_scope(cast);
    fx.set_time_scale(0.0);
    assert_signals(
        &list_timed_signals(&mut fx, 1.0, FRAME),
        &[("-", 5.0 * FRAME), ("-", 15.0 * FRAME)],
    );
}

const TIMELINE: &str = "\n[[signal]]\ntype = 'sound'\nname = 'first'\n\
    [[signal]]\ntype = 'sound'\nname = 'tick'\ntime = 0.25\ninterval = 0.5\n\
    [[signal]]\ntype = 'sound'\nname = 'hum'\nlooping = true\n\
    [[signal]]\ntype = 'sound'\nname = 'echo'\ntime = 2\nduration = 0.5";

#[test]
fn timeline_signals_ignore_frame_rate_and_culling() {
    for step_seconds in [FRAME, 0.25, 1.5] {
        let mut fx = create_manager();
        add_effect(&mut fx, "fire", &(create_effect_source(STREAM) + TIMELINE));
        let fire = fx.play("fire").start();
        fx.hide(fire);
        let mut signals = list_timed_signals(&mut fx, 3.0, step_seconds);
        fx.stop(fire);
        signals.extend(list_timed_signals(&mut fx, 3.0, step_seconds));
        let count = |name: &str| signals.iter().filter(|(other, _)| other == name).count();
        assert_eq!(
            ["+first", "+tick", "+hum", "-hum", "+echo", "-echo"].map(count),
            [1, 6, 1, 1, 1, 1],
            "{signals:?}"
        );
        assert_eq!(fx.stats().instances, 0);
    }
}

#[test]
fn timeline_outlasts_particles_and_skips_past_signals() {
    let Duel { mut fx, files, hero, .. } = Duel::new("");
    files.insert("part.fx.toml", create_effect_source(PUFF) + TIMELINE).unwrap();
    files
        .insert("whole.fx.toml", "version = 1\ninclude = [{ file = 'part.fx.toml', delay = 0.25 }]")
        .unwrap();
    fx.load("whole.fx.toml").unwrap();
    fx.emit("whole", &[Vec3::X]);
    assert_signals(
        &list_timed_signals(&mut fx, 4.0, 0.125),
        &[
            ("+first", 0.375),
            ("+hum", 0.375),
            ("+tick", 0.625),
            ("+tick", 1.125),
            ("-hum", 1.375),
            ("+echo", 2.375),
            ("-echo", 2.75),
        ],
    );

    let fire = create_effect_source(STREAM) + TIMELINE;
    add_effect(&mut fx, "fire", &fire);
    fx.play("fire").on(hero, "chest").start_at(2.125).start();
    let events = run_for(&mut fx, FRAME);
    let [hum, echo] = list_signal_starts(&events)[..] else { panic!("{events:?}") };
    assert_eq!(
        (hum.age, echo.age, hum.owner, hum.pose.position),
        (2.125, 0.125, Some(hero), Vec3::Y)
    );
    add_effect(&mut fx, "fire", &fire);
    assert_eq!(list_timed_signals(&mut fx, FRAME, FRAME), [], "a reload repeats nothing");
}

#[test]
fn signal_is_replicated_unless_long_past() {
    let cues = "cue = [{ name = 'a', signal = { type = 'sound', name = 'a' } }]";
    let Duel { fx: mut server, hero, .. } = Duel::new(cues);
    let handle = server.play_cue("a", Context::by(hero)).start();
    let record = server.record(handle).unwrap();
    for (latency, expected) in [(0.1, &["a"][..]), (2.0, &[])] {
        let mut client = Duel::new(cues).fx;
        client.set_time(server.time() + latency);
        client.apply(&record).unwrap();
        assert_eq!(list_signal_names(&run_for(&mut client, 0.25)), expected);
    }
}

#[test]
fn stop_event_names_the_owner_whose_removal_caused_it() {
    let Duel { mut fx, hero, .. } =
        Duel::new("cue = [{ name = 'a', signal = 'sound', kind = 'attached' }]");
    fx.play_cue("a", Context::by(hero)).start();
    run_for(&mut fx, FRAME);
    fx.remove_owner(hero);
    let events = run_for(&mut fx, FRAME);
    let [Event::SignalStopped(stop), Event::Ended { .. }] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(
        (stop.owner, stop.fade_out, stop.cue),
        (Some(hero), 0.25, Some(embra::cues::CueId::of("a")))
    );
}

#[test]
fn culled_effect_plays_its_timeline() {
    let counts = [Cull::Auto, Cull::Simulate, Cull::CatchUp, Cull::Pause, Cull::Kill].map(|cull| {
        let mut fx = create_manager();
        add_effect(&mut fx, "boom", &(create_effect_source(PUFF) + BOOM_SIGNAL));
        fx.play("boom").at(Vec3::Z * 10.0).cull(cull).start();
        list_signal_names(&run_with_cameras(&mut fx, 2.0, &[camera_at(Vec3::ZERO)])).len()
    });
    assert_eq!(counts, [1; 5]);
}

#[test]
fn evicted_effect_plays_its_timeline() {
    let mut fx = create_manager();
    fx.settings.budget = Budget { instances: Some(1), ..Budget::NONE };
    add_effect(&mut fx, "boom", &(create_effect_source(PUFF) + BOOM_SIGNAL + "\ntime = 0.05"));
    (0..3).for_each(|_| _ = fx.play("boom").start());
    assert_eq!(list_signal_names(&run_for(&mut fx, 2.0)).len(), 3);
}

#[test]
fn timeline_continues_after_cull_pause() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "fire",
        &(create_effect_source(STREAM) + BOOM_SIGNAL + "\ninterval = 0.25"),
    );
    fx.play("fire").at(Vec3::Z * 10.0).cull(Cull::Pause).start();
    let culled_count =
        list_signal_names(&run_with_cameras(&mut fx, 8.0, &[camera_at(Vec3::ZERO)])).len();
    let events = run_with_cameras(&mut fx, 4.0, &[camera_at(Vec3::Z * 20.0)]);
    let count = list_signal_names(&events).len();
    assert!(count >= 15, "{count} while visible, {culled_count} while culled");
}

#[test]
fn restart_of_keyed_effect_plays_its_timeline_again() {
    let counts = [None, Some(1)].map(|key| {
        let mut fx = create_manager();
        add_effect(
            &mut fx,
            "shot",
            &(create_effect_source(PUFF) + BOOM_SIGNAL + "\nduration = 0.5"),
        );
        let play = fx.play("shot");
        let shot = match key {
            Some(key) => play.key(key).start(),
            None => play.start(),
        };
        let mut events = run_for(&mut fx, 0.125);
        fx.restart(shot);
        events.extend(run_for(&mut fx, 1.0));
        list_signal_names(&events).len()
    });
    assert_eq!(counts, [2, 2]);
}

#[test]
fn pending_timeline_signal_obeys_pauses() {
    let Duel { mut fx, hero, .. } = Duel::new("");
    add_effect(
        &mut fx,
        "boom",
        &(create_effect_source("bursts = [{ count = 1 }]\nlifetime = 0.1")
            + BOOM_SIGNAL
            + "\ntime = 1"),
    );
    fx.play("boom").on(hero, "").tag("world").start();
    run_for(&mut fx, 0.5);
    fx.tagged("world").pause();
    fx.pause_owner(hero);
    assert_eq!(list_signal_names(&run_for(&mut fx, 2.0)).len(), 0);
}
