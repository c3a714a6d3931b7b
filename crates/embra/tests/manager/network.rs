//! Replicates instances between managers.

use embra::cues::Context;
use embra::{Color, PlayRecord, Property};

use crate::duel::*;
use crate::*;

fn round_trip_json(record: &PlayRecord) -> PlayRecord {
    serde_json::from_str(&serde_json::to_string(record).unwrap()).unwrap()
}

fn create_peer() -> (Effects, embra::Owner) {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "jet",
        &create_effect_source(
            "looping = true\nrate = 50\nspeed = { min = 1, max = 4 }\nsize = 'power * rand()'\nmodule = ['gravity']",
        ),
    );
    let hero = fx.add_owner_at([1.0, 0.0, 0.0]);
    fx.set_socket(hero, "hand", Vec3::Y);
    fx.set_network_id(hero, 42);
    (fx, hero)
}

#[test]
fn late_joiner_replicates_instance_once() {
    let (mut server, hero) = create_peer();
    let (mut client, client_hero) = create_peer();
    run_for(&mut server, 3.0);
    let jet =
        server.play("jet").on(hero, "hand").offset(Vec3::Z).set("power", 2.0).warm_up(0.25).start();
    server.set(jet, Property::Tint, Color([0.5; 4]));
    run_for(&mut server, 1.25);
    let hit = server.play("hit").at([5.0, 0.0, 0.0]).start();
    run_for(&mut server, 0.25);
    let records = [jet, hit].map(|handle| round_trip_json(&server.record(handle).unwrap()));

    client.set_time(server.time());
    let handles = records.each_ref().map(|record| client.apply(record).unwrap());
    assert_eq!(records.each_ref().map(|record| client.apply(record).unwrap()), handles);
    assert_eq!(server.apply(&records[0]), Ok(jet), "the sender's own record plays nothing");
    [&mut server, &mut client].into_iter().for_each(|fx| _ = run_for(fx, 0.125));
    assert_sprites_close(&collect_sprites(&client), &collect_sprites(&server), 1e-4);
    assert_eq!(
        (collect_sprites(&client).len(), collect_sprites(&client)[89].rgba()),
        (90, [0.5; 4])
    );

    server.set(jet, "power", 5.0);
    client.apply(&round_trip_json(&server.record(jet).unwrap())).unwrap();
    server.move_owner(hero, Vec3::ZERO);
    client.move_owner(client_hero, Vec3::ZERO);
    [&mut server, &mut client].into_iter().for_each(|fx| _ = run_for(fx, 0.75));
    assert_sprites_close(&collect_sprites(&client), &collect_sprites(&server), 1e-4);

    server.stop(jet);
    client.apply(&round_trip_json(&server.record(jet).unwrap())).unwrap();
    assert_eq!(
        run_until_ended(&mut client, handles[0], &[]),
        run_until_ended(&mut server, jet, &[])
    );
    records.iter().for_each(|record| {
        assert!(!client.apply(record).is_ok_and(|handle| client.is_alive(handle)))
    });
    assert_eq!((client.stats().plays, client.stats().instances), (2, 0));
}

#[test]
fn records_survive_reordering_and_different_origins() {
    let (mut server, _) = create_peer();
    let (mut client, _) = create_peer();
    server.shift_origin([100.0, 0.0, 0.0]);
    client.shift_origin([0.0, 0.0, 50.0]);
    let [puff, stream] =
        ["puff", "stream"].map(|name| server.play(name).at([1.0, 0.0, 0.0]).delay(0.25).start());
    let [puff, stream] = [puff, stream].map(|handle| server.record(handle).unwrap());
    for record in [&PlayRecord { active: false, ..stream.clone() }, &stream, &puff] {
        client.apply(record).unwrap();
    }
    run_for(&mut client, 0.5);
    assert_all_at(&client, 10, [101.0, 0.0, -50.0]);
    assert_eq!(collect_sprites(&client)[0].life, 0.25);
}

#[test]
fn invalid_record_is_rejected_and_can_be_retried() {
    let (mut server, hero) = create_peer();
    let (mut client, _) = create_peer();
    let jet = server.play("jet").on(hero, "hand").start();
    let valid = server.record(jet).unwrap();
    let corruptions: [fn(&mut PlayRecord); 7] = [
        |record| record.effect.0 += 1,
        |record| record.cue = Some(embra::cues::CueId(1)),
        |record| record.anchor.owner = Some(7),
        |record| record.anchor.socket = "tail".into(),
        |record| record.anchor.position.x = f64::NAN,
        |record| record.start_time = f64::NAN,
        |record| record.params = vec![("power".into(), vec![1.0, 2.0])],
    ];
    for corrupt in corruptions {
        let mut record = valid.clone();
        corrupt(&mut record);
        assert!(client.apply(&record).is_err(), "{record:?}");
    }
    assert!(
        client.stats().instances == 0
            && client.apply(&valid).is_ok_and(|handle| client.is_alive(handle))
    );
}

/// A game may keep records in a save or a replay, so every later release must play these records.
#[test]
fn stored_records_still_play() {
    let text = include_str!("two_records.v1.json");
    let records: Vec<PlayRecord> = serde_json::from_str(text).unwrap();
    let stored: serde_json::Value = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::json!(records), stored);

    let (mut fx, _, hero, _) = cues::create_manager_with_cues(cues::EVERY_KEY);
    fx.add_group("late", 1);
    fx.set_socket(hero, "hand", Vec3::X);
    fx.set_network_id(hero, 42);
    records.iter().for_each(|record| _ = fx.apply(record).unwrap());
    run_for(&mut fx, 0.5);
    let get_attributes =
        |sprite: &Sprite| (sprite.position, sprite.size, sprite.life * 20.0, sprite.rgba());
    let mut sprites = collect_sprites(&fx);
    sprites.sort_by(|a, b| a.position[0].total_cmp(&b.position[0]));
    assert_eq!(
        sprites.iter().map(get_attributes).collect::<Vec<_>>(),
        [
            ([1.0, 0.5, 0.0], 6.0, 3.0, [1.0, 0.5, 0.25, 1.0]),
            ([100.0, 0.0, -50.0], 1.0, 1.5, [1.0; 4])
        ]
    );
}

#[test]
fn records_carry_everything_that_changes_the_look() {
    type Change = fn(&mut Effects, Handle);
    let changes: [Change; 9] = [
        |fx, jet| _ = fx.configure(jet, |rules| rules.mask = Some(6)),
        |fx, jet| _ = fx.configure(jet, |rules| rules.layer = -3),
        |fx, jet| _ = fx.set_tag(jet, "dimmed", true),
        |fx, jet| _ = fx.set(jet, Property::Rate, 0.5),
        |fx, jet| _ = fx.set(jet, Property::TimeScale, 2.0),
        |fx, jet| _ = fx.tween(jet, Property::Tint, Color([0.0, 1.0, 0.5, 1.0]), 0.5),
        |fx, jet| _ = fx.fade_out(jet, 2.0),
        |fx, jet| _ = fx.pause(jet),
        |fx, jet| _ = fx.hide(jet),
    ];
    let describe = |fx: &Effects| {
        let describe_batch = |batch: embra::Batch| {
            (batch.mask, batch.layer, batch.sprites.iter().map(Sprite::rgba).collect::<Vec<_>>())
        };
        fx.batches()
            .filter(|batch| !batch.sprites.is_empty())
            .map(describe_batch)
            .collect::<Vec<_>>()
    };
    let mut looks = Vec::new();
    for change in changes {
        let [(mut server, hero), (mut client, _)] = [(); 2].map(|()| create_peer());
        let jet = server.play("jet").on(hero, "hand").priority(embra::Priority::High).start();
        let first_record = server.record(jet).unwrap();
        let replica = client.apply(&first_record).unwrap();
        for fx in [&mut server, &mut client] {
            fx.tagged("dimmed").dim(0.5);
            run_for(fx, 0.5);
        }
        change(&mut server, jet);
        client.apply(&round_trip_json(&server.record(jet).unwrap())).unwrap();
        client.apply(&first_record).unwrap();
        [&mut server, &mut client].into_iter().for_each(|fx| _ = run_for(fx, 0.25));
        assert_eq!(describe(&client), describe(&server));
        assert_sprites_close(&collect_sprites(&client), &collect_sprites(&server), 1e-4);
        assert_eq!(client.rules(replica).unwrap().priority, Some(embra::Priority::High));
        assert!(!looks.contains(&describe(&server)), "each change must be visible");
        looks.push(describe(&server));
    }
}

#[test]
fn late_joiner_sees_fade_and_beam_that_tracks_both_ends() {
    let mut peers = [(); 2].map(|()| {
        let (mut fx, hero) = create_peer();
        let enemy = fx.add_owner_at(Vec3::Z * 9.0);
        fx.set_socket(enemy, "chest", Vec3::Y);
        fx.set_network_id(enemy, 7);
        (fx, hero, enemy)
    });
    let [(server, hero, enemy), (client, ..)] = &mut peers;
    let beam = server.play("marker").on(*hero, "hand").to(*enemy, "chest").start();
    let jet = server.play("jet").start();
    run_for(server, 1.0);
    server.fade_out(jet, 1.0);
    run_for(server, 0.25);
    client.set_time(server.time());
    let replicas: Vec<_> =
        server.record_all().iter().map(|record| client.apply(record).unwrap()).collect();
    for (fx, hero, enemy) in &mut peers {
        fx.move_owner(*hero, Vec3::X * 4.0);
        fx.move_owner(*enemy, Vec3::Z * -3.0);
        run_for(fx, 0.25);
    }
    let [(server, ..), (client, ..)] = &peers;
    assert_eq!(client.pose(replicas[0]), server.pose(beam));
    assert_sprites_close(&collect_sprites(client), &collect_sprites(server), 1e-4);
    assert_eq!(collect_sprites(client).last().unwrap().rgba()[3], 0.5);
}

#[test]
fn records_play_again_after_clock_is_set_back() {
    let (mut fx, _) = create_peer();
    let handles = ["hit", "jet"].map(|name| fx.play(name).start());
    let records = handles.map(|handle| fx.record(handle).unwrap());
    run_for(&mut fx, 0.25);
    let expected = collect_sprites(&fx);
    for _ in 0..2 {
        run_for(&mut fx, 3.0);
        fx.set_time(0.125);
        for _ in 0..2 {
            records.iter().for_each(|record| _ = fx.apply(record).unwrap());
        }
        run_for(&mut fx, 0.125);
        assert_sprites_close(&collect_sprites(&fx), &expected, 1e-4);
    }
}

#[test]
fn binary_records_of_both_versions_can_follow_each_other() {
    let mut records: Vec<PlayRecord> =
        serde_json::from_str(include_str!("two_records.v1.json")).unwrap();
    let stored_bytes = include_bytes!("two_records.v1.postcard");
    assert_eq!(postcard::from_bytes::<Vec<PlayRecord>>(stored_bytes).unwrap(), records);

    let (mut fx, hero) = create_peer();
    let jet = fx.play("jet").on(hero, "hand").tag("a").start();
    fx.record(jet).unwrap();
    fx.restart(jet);
    records.insert(1, fx.record(jet).unwrap());
    assert_eq!(
        postcard::from_bytes::<Vec<PlayRecord>>(&postcard::to_vec(&records).unwrap()).unwrap(),
        records
    );
}

#[test]
fn peer_id_determines_record_ids() {
    let create_id = |peer_id| {
        let (mut fx, _) = create_peer();
        fx.set_peer_id(peer_id);
        let jet = fx.play("jet").start();
        fx.record(jet).unwrap().id
    };
    assert!(create_id(1) == create_id(1) && create_id(1).abs_diff(create_id(2)) > 1 << 32);
}

#[test]
fn record_before_first_update_has_forward_axis() {
    let cues = "cue = [{ name = 'a', effect = '@tip', facing = 'aim' }]";
    let source = format!(
        "forward = 'y'\n{}",
        create_effect_source(
            "space = 'local'\noffset = [0, 1, 0]\nbursts = [{ count = 1 }]\nspeed = 0"
        )
    );
    let [mut server, mut client] = [(); 2].map(|()| {
        let mut duel = Duel::new(cues);
        add_effect(&mut duel.fx, "fx/tip.fx.toml", &source);
        duel
    });
    let handle = server.fx.play_cue("a", Context::by(server.hero).on(server.enemy)).start();
    client.fx.apply(&server.fx.record(handle).unwrap()).unwrap();
    run_for(&mut server.fx, FRAME);
    run_for(&mut client.fx, FRAME);
    assert_all_at(&server.fx, 1, Vec3::NEG_Z);
    assert_all_at(&client.fx, 1, Vec3::NEG_Z);
}

#[test]
fn replica_of_flight_cue_lasts_as_long_as_the_original() {
    let cues = "cue = [{ name = 'bolt', projectile = { flight_time = 4, flight = ['trail'] } }, { name = 'trail', effect = '@stream' }]";
    let Duel { fx: mut server, hero, enemy, .. } = Duel::new(cues);
    let mut client = Duel::new(cues).fx;
    server.play_cue("bolt", Context::by(hero).on(enemy)).start();
    run_for(&mut server, FRAME);
    server.record_all().iter().for_each(|record| _ = client.apply(record).unwrap());
    run_for(&mut server, 3.0);
    run_for(&mut client, 3.0);
    assert_eq!(collect_sprites(&client).len(), collect_sprites(&server).len());
}

#[test]
fn signal_of_a_cast_with_params_is_replicated() {
    let Duel { fx: mut server, hero, .. } = Duel::new(HUM);
    let mut client = Duel::new(HUM).fx;
    let cast = server.cast("s").by(hero).set("power", 2.0).start();
    let hum = server.members(cast).next().unwrap();
    run_for(&mut server, FRAME);
    let replica = client.apply(&server.record(hum).unwrap()).unwrap();
    run_for(&mut client, FRAME);
    server.end_scope(cast);
    let result = client.apply(&server.record(hum).unwrap());
    run_for(&mut client, 5.0);
    assert!(
        result.is_ok() && !client.is_alive(replica),
        "{result:?}, alive: {}",
        client.is_alive(replica)
    );
}

#[test]
fn record_of_a_repeating_one_shot_has_its_phase() {
    let mut server = create_manager();
    let mut client = create_manager();
    let handle = server.play("puff").rules(|rules| rules.natural_end = false).start();
    run_for(&mut server, 2.5);
    client.set_time(server.time());
    client.apply(&server.record(handle).unwrap()).unwrap();
    run_for(&mut server, 0.125);
    run_for(&mut client, 0.125);
    assert_sprites_close(&collect_sprites(&client), &collect_sprites(&server), 0.02);
}

#[test]
fn cast_param_does_not_fail_the_record_of_a_loading_effect() {
    let cues = "cue = [{ name = 'a', effect = '@plain' }]\nskill = [{ name = 's', start = ['a'] }]";
    let Duel { fx: mut server, hero, .. } = Duel::new(cues);
    let mut client = Duel::new(cues).fx;
    server.unload("fx/plain.fx.toml").result().unwrap();
    server.cast("s").by(hero).set("power", 2.0).start();
    server.record_all().iter().for_each(|record| _ = client.apply(record).unwrap());
    assert!(has_no_diagnostics(&run_for(&mut client, FRAME)));
}
