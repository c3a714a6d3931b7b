//! Replays the recent past, as for a kill-cam.

use embra::cues::Context;
use embra::{Property, Replay, ReplayBuffer};

use crate::duel::*;
use crate::*;

/// The sprites of the batches with `mask`, in an order that depends only on their values.
fn collect_sorted_sprites(fx: &Effects, mask: u32) -> Vec<Sprite> {
    let batches = fx.batches().filter(|batch| batch.mask == mask);
    let mut sprites: Vec<_> = batches.flat_map(|batch| batch.sprites).copied().collect();
    let round = |value: f32| (value * 1024.0 + 0.37).floor() as i64;
    sprites.sort_by_key(|sprite| {
        (
            round(sprite.life),
            sprite.position.map(round),
            round(sprite.size),
            round(sprite.rgba()[3]),
        )
    });
    sprites
}

struct Frame {
    sprites: Vec<Sprite>,
    signal_names: Vec<String>,
}

fn run_frame(fx: &mut Effects, mask: u32) -> Frame {
    let events = run_for(fx, FRAME);
    assert!(has_no_diagnostics(&events), "{events:?}");
    let starts = list_signal_starts(&events).into_iter().filter(|signal| signal.mask == mask);
    let mut signal_names: Vec<_> =
        starts.map(|signal| get_signal_name(signal).to_owned()).collect();
    signal_names.sort();
    Frame { sprites: collect_sorted_sprites(fx, mask), signal_names }
}

/// Records 3 s of a fight, in which the enemy dies.
fn record_fight(buffer: &mut ReplayBuffer) -> (Effects, Vec<Frame>) {
    let mut fx = create_manager();
    add_cue_file(&mut fx, ARENA_CUES);
    let [hero, enemy] = [0.0, 6.0].map(|x| fx.add_owner_at(Vec3::X * x));
    [hero, enemy].into_iter().for_each(|owner| _ = fx.set_socket(owner, "hand", Vec3::Y));
    let marker = fx.play("marker").at(Vec3::Z).start();
    let mut casts = Vec::new();
    let mut frames = Vec::new();
    for frame in 0..192 {
        fx.move_owner(enemy, [6.0, 0.0, frame as f32 / 32.0]);
        match frame {
            70 => casts.extend(ARENA_SKILLS.map(|skill| fx.cast(skill).by(hero).on(enemy).start())),
            80 => casts.iter().for_each(|&cast| _ = fx.execute(cast)),
            90 => _ = fx.tween(marker, "power", 5.0, 0.25),
            95 => _ = fx.pause_owner(hero),
            100 => _ = fx.resume_owner(hero),
            105 => _ = fx.teleport_owner(hero, Vec3::Y * 9.0),
            110 => _ = fx.set(marker, Property::TimeScale, 2.0),
            130 => _ = fx.remove_owner(enemy),
            140 => casts.iter().for_each(|&cast| _ = fx.end_scope(cast)),
            150 => _ = fx.set_time_scale(0.5),
            160 => _ = fx.set_time_scale(1.0),
            170 => _ = fx.kill(marker),
            _ => {}
        }
        frames.push(run_frame(&mut fx, 1));
        buffer.capture(&fx);
    }
    (fx, frames)
}

#[test]
fn replay_shows_what_was_recorded() {
    let mut buffer = ReplayBuffer::new(2.5);
    let (mut fx, frames) = record_fight(&mut buffer);
    let mut replay = buffer.rewind(2.0);
    replay.set_mask(2);
    assert_eq!(replay.get_time(), -2.0);
    for (index, expected) in frames.iter().enumerate().skip(64) {
        assert!(!replay.is_finished());
        replay.advance(&mut fx, FRAME);
        let actual = run_frame(&mut fx, 2);
        buffer.capture(&fx);
        assert_eq!(
            (actual.sprites.len(), actual.signal_names),
            (expected.sprites.len(), expected.signal_names.clone()),
            "frame {index}"
        );
        assert_sprites_close(&actual.sprites, &expected.sprites, 1e-3);
        assert!(
            actual
                .sprites
                .iter()
                .zip(&expected.sprites)
                .all(|(a, b)| (a.rgba()[3] - b.rgba()[3]).abs() < 1e-2)
        );
    }
    assert!(
        replay.is_finished()
            && frames.iter().any(|frame| frame.signal_names.contains(&"landing".into()))
    );
    replay.advance(&mut fx, FRAME);
    run_for(&mut fx, FRAME);
    assert_eq!(fx.stats().instances, 0);

    let mut second = buffer.rewind(0.5);
    second.advance(&mut fx, FRAME);
    assert_eq!(fx.stats().instances, 0, "a replay is not recorded");
}

#[test]
fn replay_runs_slowly_in_another_manager() {
    let mut buffer = ReplayBuffer::new(5.0);
    let (_, frames) = record_fight(&mut buffer);
    let mut viewer = create_manager();
    viewer.shift_origin(Vec3::X * 64.0);
    let mut replay = buffer.rewind(2.0);
    replay.set_speed(0.25);
    for _ in 0..4 * 60 {
        replay.advance(&mut viewer, FRAME);
        run_frame(&mut viewer, 1);
    }
    viewer.shift_origin(Vec3::X * -64.0);
    let [actual, expected] =
        [&collect_sorted_sprites(&viewer, 1), &frames[123].sprites].map(|sprites| {
            sprites.iter().map(|sprite| Vec3::from(sprite.position)).sum::<Vec3>()
                / sprites.len() as f32
        });
    assert!(actual.distance(expected) < 0.1, "expected {expected}, got {actual}");
    viewer.tagged(Replay::TAG).kill();
    assert_eq!(viewer.stats().instances, 0);
}

#[test]
fn replay_omits_what_a_rollback_has_undone() {
    let mut fx = create_manager();
    let mut buffer = ReplayBuffer::new(5.0);
    let snapshot = fx.snapshot().unwrap();
    for position in [Vec3::X, Vec3::Y] {
        fx.restore(&snapshot);
        fx.play("puff").at(position).start();
        for _ in 0..16 {
            run_for(&mut fx, FRAME);
            buffer.capture(&fx);
        }
    }
    let mut viewer = create_manager();
    buffer.rewind(0.125).advance(&mut viewer, FRAME);
    run_for(&mut viewer, FRAME);
    assert_all_at(&viewer, 10, Vec3::Y);
}

fn capture_frames(fx: &mut Effects, buffer: &mut ReplayBuffer, frame_count: usize) {
    for _ in 0..frame_count {
        update(fx, FRAME, &[]);
        buffer.capture(fx);
    }
}

/// Returns the events of a replay of the whole `buffer` in `viewer`.
fn collect_replay_events(viewer: &mut Effects, buffer: &ReplayBuffer) -> Vec<Event> {
    let mut replay = buffer.rewind(2.0);
    replay.set_mask(2);
    let mut events = Vec::new();
    while !replay.is_finished() {
        replay.advance(viewer, FRAME);
        events.extend(run_for(viewer, FRAME));
    }
    events
}

#[test]
fn replay_beside_rollback_leaves_live_instances_alone() {
    let mut fx = create_manager();
    let mut buffer = ReplayBuffer::new(5.0);
    let recorded = fx.play("stream").at(Vec3::X).start();
    capture_frames(&mut fx, &mut buffer, 64);
    fx.kill(recorded);
    let mut replay = buffer.rewind(0.5);
    let snapshot = fx.snapshot().unwrap();
    replay.advance(&mut fx, FRAME);
    run_for(&mut fx, FRAME);
    fx.restore(&snapshot);
    let live = fx.play("marker").at(Vec3::Y).start();
    run_for(&mut fx, FRAME);
    replay.advance(&mut fx, FRAME);
    run_for(&mut fx, FRAME);
    let position = fx.pose(live).unwrap().position;
    replay.stop(&mut fx);
    assert_eq!((position, fx.is_alive(live)), (Vec3::Y, true));
}

#[test]
fn replay_has_the_corrected_sound_of_the_first_resimulated_tick() {
    let names = [1, 4].map(|frame_count| {
        let Duel { mut fx, hero, .. } = Duel::new(
            "cue = [{ name = 'wrong', signal = { type = 'sound', name = 'wrong' } }, { name = 'right', signal = { type = 'sound', name = 'right' } }]",
        );
        let mut buffer = ReplayBuffer::new(5.0);
        capture_frames(&mut fx, &mut buffer, 8);
        let snapshot = fx.snapshot().unwrap();
        fx.play_cue("wrong", Context::by(hero).key(1)).start();
        capture_frames(&mut fx, &mut buffer, frame_count);
        fx.restore(&snapshot);
        fx.play_cue("right", Context::by(hero).key(2)).start();
        capture_frames(&mut fx, &mut buffer, 16);
        list_signal_names(&collect_replay_events(&mut create_manager(), &buffer)).join(" ")
    });
    assert_eq!(names, ["right", "right"]);
}

#[test]
fn replay_has_sounds_under_a_fixed_step() {
    let Duel { mut fx, hero, .. } = Duel::new(THUD);
    fx.settings.fixed_step = Some(FRAME / 2.0);
    let mut buffer = ReplayBuffer::new(5.0);
    capture_frames(&mut fx, &mut buffer, 8);
    fx.play_cue("thud", Context::by(hero)).start();
    capture_frames(&mut fx, &mut buffer, 8);
    assert_eq!(list_signal_names(&collect_replay_events(&mut create_manager(), &buffer)), ["thud"]);
}

#[test]
fn replay_has_sounds_from_a_global_hit_stop() {
    let Duel { mut fx, hero, .. } = Duel::new(THUD);
    let mut buffer = ReplayBuffer::new(5.0);
    capture_frames(&mut fx, &mut buffer, 8);
    fx.play_cue("thud", Context::by(hero)).start();
    fx.set_time_scale(0.0);
    capture_frames(&mut fx, &mut buffer, 4);
    fx.set_time_scale(1.0);
    capture_frames(&mut fx, &mut buffer, 8);
    assert_eq!(list_signal_names(&collect_replay_events(&mut create_manager(), &buffer)), ["thud"]);
}

#[test]
fn replayed_hit_stop_does_not_name_live_owners() {
    let Duel { mut fx, hero, .. } = Duel::new(FREEZE);
    fx.set_network_id(hero, 1);
    let mut buffer = ReplayBuffer::new(5.0);
    capture_frames(&mut fx, &mut buffer, 8);
    fx.play_cue("freeze", Context::by(hero)).start();
    capture_frames(&mut fx, &mut buffer, 16);
    let events = collect_replay_events(&mut fx, &buffer);
    assert_eq!(list_signal_starts(&events)[0].caster, None);
}

#[test]
fn record_all_omits_a_replay() {
    let mut fx = create_manager();
    let mut buffer = ReplayBuffer::new(5.0);
    let recorded = fx.play("stream").start();
    capture_frames(&mut fx, &mut buffer, 64);
    fx.kill(recorded);
    buffer.rewind(0.5).advance(&mut fx, FRAME);
    run_for(&mut fx, FRAME);
    assert_eq!(fx.record_all().len(), 0);
}

#[test]
fn signal_of_a_cast_with_params_is_replayed_without_errors() {
    let Duel { mut fx, hero, .. } = Duel::new(HUM);
    let mut buffer = ReplayBuffer::new(5.0);
    fx.cast("s").by(hero).set("power", 2.0).start();
    capture_frames(&mut fx, &mut buffer, 192);
    let events = collect_replay_events(&mut create_manager(), &buffer);
    assert!(
        has_no_diagnostics(&events),
        "{:?}",
        events.iter().find(|event| matches!(event, Event::Error(_)))
    );
}
