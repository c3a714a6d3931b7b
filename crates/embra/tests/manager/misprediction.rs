//! What a game sees when a resimulation differs from its prediction, in combination with other features.

use embra::cues::Context;
use embra::{Budget, Owner, ReplayBuffer};

use crate::duel::*;
use crate::*;

/// Updates `frame_count` times, and returns the events that are not repeats.
fn collect_new_events(fx: &mut Effects, frame_count: usize) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..frame_count {
        update(fx, FRAME, &[]);
        events.extend(fx.iter_new_events().cloned());
    }
    events
}

/// Returns `+` for each signal start and `-` for each signal stop.
fn format_signal_sequence(events: &[Event]) -> String {
    let get_symbol = |event: &Event| match event {
        Event::SignalStarted(_) => Some('+'),
        Event::SignalStopped(_) => Some('-'),
        _ => None,
    };
    events.iter().filter_map(get_symbol).collect()
}

/// Updates `frame_count` times, with the hit-stop handler of docs/recipes.md.
fn run_hit_stop_recipe(fx: &mut Effects, fighter: Owner, frame_count: usize) {
    for _ in 0..frame_count {
        update(fx, FRAME, &[]);
        let is_frozen = fx.iter_open_signals().any(|signal| signal.caster == Some(fighter));
        fx.set_owner_time_scale(fighter, if is_frozen { 0.0 } else { 1.0 });
    }
}

#[test]
fn hit_stop_recipe_survives_rollback() {
    let Duel { mut fx, hero, .. } = Duel::new(FREEZE);
    fx.snapshot().unwrap();
    let trail = fx.play("stream").on(hero, "").start();
    fx.play_cue("freeze", Context::by(hero).key(1)).start();
    run_hit_stop_recipe(&mut fx, hero, 2);
    let snapshot = fx.snapshot().unwrap();
    run_hit_stop_recipe(&mut fx, hero, 6);
    fx.restore(&snapshot);
    run_hit_stop_recipe(&mut fx, hero, 6 + 128);
    assert_eq!(fx.age(trail), Some((2 + 6 + 128 - 5) as f32 * FRAME));
}

#[test]
fn key_played_right_after_resimulation_starts_its_signal_once() {
    let Duel { mut fx, hero, .. } = Duel::new(HUM);
    let snapshot = fx.snapshot().unwrap();
    fx.cast("s").by(hero).key(7).start();
    let mut events = collect_new_events(&mut fx, 2);
    fx.restore(&snapshot);
    events.extend(collect_new_events(&mut fx, 2));
    let cast = fx.cast("s").by(hero).key(7).start();
    events.extend(collect_new_events(&mut fx, 2));
    fx.end_scope(cast);
    events.extend(collect_new_events(&mut fx, 64));
    let sequence = format_signal_sequence(&events);
    assert!(sequence == "+-" || sequence == "+-+-", "{sequence}");
}

#[test]
fn second_rollback_raises_no_stop_without_start() {
    let Duel { mut fx, hero, .. } = Duel::new(HUM);
    let snapshot = fx.snapshot().unwrap();
    fx.cast("s").by(hero).key(7).start();
    let mut events = collect_new_events(&mut fx, 2);
    fx.restore(&snapshot);
    events.extend(collect_new_events(&mut fx, 6));
    fx.restore(&snapshot);
    let cast = fx.cast("s").by(hero).key(7).start();
    events.extend(collect_new_events(&mut fx, 2));
    fx.end_scope(cast);
    events.extend(collect_new_events(&mut fx, 16));
    let sequence = format_signal_sequence(&events);
    assert!(sequence == "+-" || sequence == "+-+-", "{sequence}");
}

#[test]
fn unkeyed_sound_after_resimulation_is_new() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(THUD);
    let snapshot = fx.snapshot().unwrap();
    fx.play_cue("thud", Context::by(hero)).start();
    collect_new_events(&mut fx, 2);
    fx.restore(&snapshot);
    collect_new_events(&mut fx, 32);
    fx.play_cue("thud", Context::by(enemy)).start();
    assert_eq!(list_signal_names(&collect_new_events(&mut fx, 2)), ["thud"]);
}

#[test]
fn real_hit_after_a_mispredicted_hit_is_new() {
    let Duel { mut fx, hero, enemy, .. } =
        Duel::new(&format!("{THUD}\nskill = [{{ name = 's', phases.hit = ['thud'] }}]"));
    let cast = fx.cast("s").by(hero).key(1).start();
    let snapshot = fx.snapshot().unwrap();
    fx.trigger(cast, "hit").on(enemy).start();
    collect_new_events(&mut fx, 2);
    fx.restore(&snapshot);
    collect_new_events(&mut fx, 48);
    fx.trigger(cast, "hit").on(enemy).start();
    assert_eq!(list_signal_names(&collect_new_events(&mut fx, 2)), ["thud"]);
}

#[test]
fn unsaved_play_does_not_change_resimulated_handles() {
    let mut fx = create_manager();
    fx.add_group_outside_snapshots("ui", 1);
    let snapshot = fx.snapshot().unwrap();
    fx.play("puff").group("ui").start();
    let first = fx.play("stream").start();
    run_for(&mut fx, FRAME);
    fx.restore(&snapshot);
    assert_eq!(fx.play("stream").start(), first);
}

#[test]
fn mispredicted_play_does_not_change_the_hash_under_a_budget() {
    let hashes = [false, true].map(|mispredicts| {
        let mut fx = create_manager();
        fx.settings.budget = Budget { particles: Some(15), ..Budget::NONE };
        let snapshot = fx.snapshot().unwrap();
        mispredicts.then(|| fx.play("puff").key(1).start());
        run_for(&mut fx, 0.125);
        fx.restore(&snapshot);
        fx.play("puff").key(2).start();
        run_for(&mut fx, 0.75);
        (fx.hash(), fx.stats().particles)
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn unsaved_cue_survives_on_a_respawned_owner() {
    let Duel { mut fx, .. } = Duel::new(
        "cue = [{ name = 'icon', effect = '@stream', kind = 'attached', group = 'ui' }]\nskill = [{ name = 's', start = ['icon'] }]",
    );
    fx.add_group_outside_snapshots("ui", 1);
    let snapshot = fx.snapshot().unwrap();
    let counts = [2.0 * FRAME, 1.0].map(|seconds| {
        fx.restore(&snapshot);
        let minion = add_fighter(&mut fx, Vec3::X);
        let cast = fx.cast("s").by(minion).key(1).start();
        run_for(&mut fx, seconds);
        fx.members(cast).count()
    });
    assert_eq!(counts, [1, 1]);
}

#[test]
fn unsaved_beam_does_not_join_a_reused_owner() {
    let Duel { mut fx, hero, .. } = Duel::new("");
    fx.add_group_outside_snapshots("ui", 1);
    let snapshot = fx.snapshot().unwrap();
    let predicted = add_fighter(&mut fx, Vec3::X);
    let beam = fx.play("stream").on(hero, "").to(predicted, "").group("ui").start();
    run_for(&mut fx, 2.0 * FRAME);
    fx.restore(&snapshot);
    add_fighter(&mut fx, Vec3::Y * 50.0);
    run_for(&mut fx, 3.0);
    assert!(!fx.is_alive(beam), "{:?}", fx.pose(beam));
}

#[test]
fn saved_instance_follows_unsaved_owner_after_restore() {
    let mut fx = create_manager();
    let widget = fx.add_owner_outside_snapshots(&[]);
    fx.move_owner(widget, Vec3::ZERO);
    fx.play("marker").on(widget, "").start();
    run_for(&mut fx, FRAME);
    let snapshot = fx.snapshot().unwrap();
    fx.move_owner(widget, Vec3::X);
    run_for(&mut fx, FRAME);
    fx.restore(&snapshot);
    fx.move_owner(widget, Vec3::X);
    run_for(&mut fx, 0.25);
    assert_all_at(&fx, 1, Vec3::X);
}

#[test]
fn loaded_event_survives_restore() {
    let mut fx = create_manager();
    let snapshot = fx.snapshot().unwrap();
    run_for(&mut fx, FRAME);
    add_effect(&mut fx, "late", &create_effect_source(PUFF));
    fx.restore(&snapshot);
    assert!(run_for(&mut fx, 0.25).iter().any(|event| matches!(event, Event::Loaded(_))));
}

/// Makes random calls with rollbacks and replays. Panics if an instance is left, or if the starts and stops of a signal
/// do not alternate.
fn run_random_rollbacks(seed: u32) {
    let mut random = Random(embra::effect::kernel::hash(seed));
    let mut fx = create_manager();
    let timeline = create_effect_source(STREAM)
        + BOOM_SIGNAL
        + "\nlooping = true"
        + BOOM_SIGNAL
        + "\ninterval = 0.1\nduration = 0.15";
    add_effect(&mut fx, "fire", &timeline);
    fx.add_group_outside_snapshots("ui", 1);
    fx.add_group("late", 2);
    let grouped_cues = match seed % 3 {
        0 => ARENA_CUES.to_owned(),
        1 => ARENA_CUES
            .replace("name = \"bolt\",", "name = \"bolt\", group = \"ui\",")
            .replace("name = \"trail\",", "name = \"trail\", group = \"late\","),
        _ => ARENA_CUES
            .replace("name = \"whoosh\", signal", "name = \"whoosh\", group = \"ui\", signal")
            .replace("name = \"beam\",", "name = \"beam\", group = \"ui\","),
    };
    add_cue_file(&mut fx, &grouped_cues);
    fx.settings.fixed_step = [None, Some(FRAME / 2.0), Some(FRAME * 2.0), None][seed as usize % 4];
    let mut owners =
        vec![add_fighter(&mut fx, Vec3::ZERO), fx.add_owner_outside_snapshots(&["hand"])];
    fx.move_owner(owners[1], Vec3::X);
    fx.set_socket(owners[1], "hand", Vec3::Y);
    let mut casts = Vec::new();
    let mut handles = Vec::new();
    let mut snapshots = Vec::new();
    let mut buffer = ReplayBuffer::new(0.5);
    let mut replay = buffer.rewind(0.0);
    let mut open_signals = OpenSignals::default();
    let mut run_frame = |fx: &mut Effects| {
        update(fx, FRAME, &[camera_at(Vec3::Z * 3.0)]);
        fx.iter_new_events().for_each(|event| open_signals.observe(event));
        open_signals.0.len()
    };
    for _ in 0..150 {
        snapshots.push(fx.snapshot().unwrap());
        for _ in 0..3 {
            let owner = random.pick(&owners);
            let target = random.pick(&owners);
            let cast = random.pick(&casts[casts.len().saturating_sub(6)..]);
            let handle = random.pick(&handles[handles.len().saturating_sub(4)..]);
            let key = (random.next_below(3) > 0).then(|| random.next_below(12) as u64);
            match random.next_below(26) {
                0..=3 => {
                    let projectile = (random.next_below(5) == 0).then(|| random.pick(&owners));
                    let context = Context { key, projectile, ..Context::by(owner).on(target) };
                    casts.push(fx.cast(random.pick(&ARENA_SKILLS)).context(context).start());
                }
                4 | 5 => _ = fx.execute(cast),
                6 => _ = fx.end_scope(cast),
                7 => _ = fx.cancel_scope(cast),
                8 => _ = fx.trigger(cast, "hit").start_chain(&[owner, target]),
                9 => _ = fx.retarget(cast, Some(target), None),
                10 | 11 => owners.push(add_fighter(&mut fx, Vec3::Z * random.next_below(9) as f32)),
                12 => _ = fx.remove_owner(owner),
                13 => _ = fx.pause_owner(owner),
                14 => _ = fx.pause_scope(cast),
                15 | 16 => {
                    let play = fx
                        .play("fire")
                        .on(owner, "")
                        .group(random.pick(&["default", "ui", "late"]));
                    handles.push(match key {
                        Some(key) => play.key(key + 100).start(),
                        None => play.start(),
                    });
                }
                17 => _ = fx.restart(handle),
                18 => _ = fx.seek(handle, 0.3),
                19 => _ = fx.shift_origin(Vec3::X),
                20 if random.next_below(4) == 0 => add_effect(&mut fx, "fire", &timeline),
                21 if random.next_below(8) == 0 => _ = fx.unload("fire"),
                22 if random.next_below(16) == 0 => fx.release_all(),
                23 | 24 => {
                    let depth = [1, 2, 3, 8, 8, 80][random.next_below(6)].min(snapshots.len());
                    let index = snapshots.len() - depth;
                    fx.restore(&snapshots[index]).result().unwrap();
                    snapshots.truncate(index + 1);
                }
                25 if random.next_below(8) == 0 => {
                    fx.unload_cues("cues/game.cues.toml").result().unwrap();
                    add_cue_file(&mut fx, &grouped_cues);
                }
                25 => _ = fx.set_socket(owner, "hand", Vec3::Y),
                _ => {}
            }
        }
        if replay.is_finished() {
            replay.stop(&mut fx);
            replay = buffer.rewind(0.25);
        } else if !fx.is_resimulating() {
            replay.advance(&mut fx, FRAME);
        }
        run_frame(&mut fx);
        buffer.capture(&fx);
    }
    replay.stop(&mut fx);
    casts.iter().for_each(|&cast| _ = fx.end_scope(cast));
    owners.iter().for_each(|&owner| _ = fx.remove_owner(owner));
    let open_count = (0..400).map(|_| run_frame(&mut fx)).last().unwrap();
    assert_eq!((open_count, fx.stats().instances), (0, 0), "seed {seed}");
}

#[test]
fn random_rollbacks_leave_nothing() {
    (0..100).for_each(run_random_rollbacks);
}
