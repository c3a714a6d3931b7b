//! How cues and casts end, above all when their caster or target is removed.

use embra::cues::Context;
use embra::{Owner, Property, Scope};

use crate::duel::*;
use crate::*;

#[test]
fn killing_blow_plays_at_last_pose() {
    let cues = "cue = [{ name = 'wound', effect = '@puff', target = 'target', socket = 'chest' }, \
        { name = 'late', extends = 'wound', delay = 0.25 }]\nskill = [{ name = 's', execute = ['wound'], phases.late = ['late'] }]";
    for seconds_after_removal in [0.0, 0.5, 60.0] {
        let Duel { mut fx, hero, enemy, .. } = Duel::new(cues);
        let cast = fx.cast("s").by(hero).on(enemy).start();
        fx.move_owner(enemy, Vec3::X * 3.0);
        fx.remove_owner(enemy);
        run_for(&mut fx, seconds_after_removal);
        fx.shift_origin(Vec3::X);
        fx.execute(cast).result().unwrap();
        run_for(&mut fx, FRAME);
        assert_all_at(&fx, 10, [2.0, 1.0, 0.0]);
    }

    let Duel { mut fx, hero, enemy, .. } = Duel::new(cues);
    let cast = fx.cast("s").by(hero).start();
    fx.trigger(cast, "late").on(enemy).start();
    run_for(&mut fx, 0.125);
    fx.remove_owner(enemy);
    fx.play_cue("wound", Context::by(hero).on(enemy)).try_start().unwrap();
    run_for(&mut fx, 0.25);
    assert_all_at(&fx, 20, ENEMY_POSITION + Vec3::Y);
    run_for(&mut fx, 3.0);
    assert!(
        fx.play_cue("wound", Context::default().on(enemy)).try_start().is_err(),
        "the last pose is freed"
    );
}

#[test]
fn death_during_hit_stop_leaves_nothing() {
    type Freeze = fn(&mut Effects, Scope, Handle, Owner);
    let freezes: [Freeze; 6] = [
        |fx, _, member, _| _ = fx.pause(member),
        |fx, _, member, _| _ = fx.set(member, Property::TimeScale, 0.0),
        |fx, cast, _, _| _ = fx.pause_scope(cast),
        |fx, cast, _, _| _ = fx.set_scope_time_scale(cast, 0.0),
        |fx, _, _, hero| _ = fx.pause_owner(hero),
        |fx, _, _, hero| _ = fx.set_owner_time_scale(hero, 0.0),
    ];
    for freeze in freezes {
        let Duel { mut fx, hero, .. } = Duel::new(
            "cue = [{ name = 'field', effect = '@stream', kind = 'scene', time = 5 }, { name = 'flash', effect = '@puff' }]\n\
            skill = [{ name = 's', start = ['field', 'flash'] }]",
        );
        let cast = fx.cast("s").by(hero).start();
        run_for(&mut fx, 0.25);
        fx.members(cast)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|member| freeze(&mut fx, cast, member, hero));
        run_for(&mut fx, 0.25);
        fx.remove_owner(hero);
        run_for(&mut fx, 6.0);
        assert_eq!(fx.stats().instances, 0);
    }
}

#[test]
fn buff_belongs_to_its_target() {
    let cues = "cue = [{ name = 'poison', effect = '@stream', kind = 'attached', target = 'target' }, { name = 'puff', effect = '@puff' }, \
        { name = 'aura', effect = '@stream', kind = 'attached' }]\n\
        skill = [{ name = 'buff', start = ['puff', 'poison'] }, { name = 'channel', start = ['aura', 'poison'] }, \
        { name = 'tether', belongs_to = 'caster', start = ['poison'] }]";
    let Duel { mut fx, hero, enemy, .. } = Duel::new(cues);
    let casts =
        ["buff", "channel", "tether"].map(|skill| fx.cast(skill).by(hero).on(enemy).start());
    run_for(&mut fx, 0.25);
    fx.remove_owner(hero);
    run_for(&mut fx, 2.0);
    assert_eq!(casts.map(|cast| fx.is_open(cast)), [true, false, false]);
    assert_all_at(&fx, 64, ENEMY_POSITION);

    let heir = add_fighter(&mut fx, Vec3::X);
    let moved =
        fx.cast("buff").by(hero).on(enemy).try_start().expect("the caster of a buff can be dead");
    fx.retarget(moved, Some(heir), None);
    fx.remove_owner(enemy);
    assert_eq!([casts[0], moved].map(|cast| fx.is_open(cast)), [false, true]);
    fx.remove_owner(heir);
    let too_late = fx.cast("buff").on(heir).start();
    run_for(&mut fx, 2.0);
    assert!(!fx.is_open(moved) && !fx.is_open(too_late) && fx.stats().instances == 0);
}

#[test]
fn field_with_max_distance_outlives_its_caster() {
    let Duel { mut fx, hero, .. } = Duel::new(
        "cue = [{ name = 'field', effect = '@stream', kind = 'scene', time = 2, max_distance = 10 }]",
    );
    let field = fx.play_cue("field", Context::by(hero)).start();
    run_for(&mut fx, 1.0);
    fx.remove_owner(hero);
    let (seconds, reason) = run_until_ended(&mut fx, field, &[]);
    assert!(seconds > 1.9 && reason == EndReason::TimeUp, "{seconds} {reason}");
}

#[test]
fn default_time_limit_applies_only_to_loops() {
    let Duel { mut fx, files, hero, .. } =
        Duel::new("cue = [{ name = 'loop', effect = '@stream' }]");
    files
        .insert("long.fx.toml", create_effect_source("duration = 3\nrate = 16\nlifetime = 0.25"))
        .unwrap();
    files
        .insert("more.cues.toml", "version = 1\ncue = [{ name = 'long', effect = 'long.fx.toml' }]")
        .unwrap();
    fx.load_cues("more.cues.toml").unwrap();
    fx.finish_loading();
    for (cue, expected_seconds, expected_reason) in
        [("long", 3.2, EndReason::Finished), ("loop", 2.0, EndReason::TimeUp)]
    {
        let handle = fx.play_cue(cue, Context::by(hero)).start();
        let (seconds, reason) = run_until_ended(&mut fx, handle, &[]);
        assert!(
            (seconds - expected_seconds).abs() < 0.06 && reason == expected_reason,
            "{seconds} {reason}"
        );
    }
}

#[test]
fn open_scope_uses_reloaded_cues_and_survives_unloading() {
    let create_body = |power: u32| {
        format!(
            "cue = [{{ name = 'a', effect = '@marker', params.power = {power} }}]\nskill = [{{ name = 's', execute = ['a'], end = ['a'] }}]"
        )
    };
    let Duel { mut fx, files, hero, .. } = Duel::new(&create_body(2));
    let cast = fx.cast("s").by(hero).start();
    files.insert("game.cues.toml", expand_cue_file(&create_body(3))).unwrap();
    wait_for_event(&mut fx, |event| matches!(event, Event::CuesReloaded(_)));
    fx.execute(cast);
    run_for(&mut fx, FRAME);
    assert_eq!(list_sizes(&fx), [3.0]);
    fx.unload_cues("game.cues.toml").result().unwrap();
    fx.end_scope(cast).result().unwrap();
    run_for(&mut fx, FRAME);
    assert_eq!(list_sizes(&fx).len(), 2);
}

#[test]
fn later_cues_inherit_time_of_owner_and_scope() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(
        "cue = [{ name = 'own', effect = '@marker' }, { name = 'other', extends = 'own', target = 'target' }, \
        { name = 'real', extends = 'own', unscaled = true }]\nskill = [{ name = 's', execute = ['own', 'other', 'real'] }]",
    );
    let cast = fx.cast("s").by(hero).on(enemy).start();
    fx.set_owner_time_scale(hero, 0.5);
    fx.set_scope_time_scale(cast, 0.25);
    fx.execute(cast);
    let members: Vec<_> = fx.members(cast).collect();
    let run_second = |fx: &mut Effects| {
        let get_ages = |fx: &Effects| {
            members.iter().map(|&handle| fx.age(handle).unwrap()).collect::<Vec<_>>()
        };
        let start_ages = get_ages(fx);
        run_for(fx, 1.0);
        get_ages(fx).into_iter().zip(start_ages).map(|(end, start)| end - start).collect::<Vec<_>>()
    };
    assert_eq!(run_second(&mut fx), [0.125, 0.25, 1.0]);
    let mut lives: Vec<_> = collect_sprites(&fx).iter().map(|sprite| sprite.life * 20.0).collect();
    lives.sort_by(f32::total_cmp);
    assert!(Vec3::from_slice(&lives).abs_diff_eq([0.125, 0.25, 1.0].into(), 1e-4), "{lives:?}");
    fx.pause_owner(enemy);
    assert_eq!(run_second(&mut fx), [0.125, 0.0, 1.0]);
    fx.resume_owner(enemy);
    fx.pause_scope(cast);
    assert_eq!(run_second(&mut fx), [0.0, 0.0, 1.0]);
    fx.resume_scope(cast);
    fx.attach(members[0], enemy, "", embra::Attach::KeepOffset);
    assert_eq!(run_second(&mut fx), [0.25, 0.25, 1.0]);
    fx.end_scope(cast);
    assert_eq!(run_second(&mut fx), [1.0; 3]);
    assert!(!fx.set_owner_time_scale(hero, f32::NAN).is_ok() && !fx.pause_scope(cast).is_ok());
}

/// Makes a random call that freezes or resumes something.
fn freeze_at_random(fx: &mut Effects, random: &mut Random, cast: Scope, owners: &[Owner]) {
    let member = random.pick(&fx.members(cast).collect::<Vec<_>>());
    match random.next_below(7) {
        0 => fx.pause_owner(random.pick(owners)),
        1 => fx.set_owner_time_scale(random.pick(owners), 0.0),
        2 => fx.pause_scope(cast),
        3 => fx.set_scope_time_scale(cast, 0.0),
        4 => fx.pause(member),
        5 => fx.resume_scope(cast),
        _ => fx.resume_owner(random.pick(owners)),
    };
}

#[test]
fn casts_survive_any_death() {
    let mut fx = create_manager();
    add_cue_file(&mut fx, ARENA_CUES);
    let mut counts = [0; 3];
    for seed in 0..400 {
        let mut random = Random(embra::effect::kernel::hash(seed));
        let owners = [0.0, 5.0, 9.0].map(|x| {
            let owner = fx.add_owner_at(Vec3::X * x);
            fx.set_socket(owner, "hand", Vec3::Y);
            owner
        });
        let [caster, target, _] = owners;
        fx.set_override_sets(caster, &["winter"][..random.next_below(2)]).result().unwrap();
        let skill = random.pick(&ARENA_SKILLS);
        let holder = if skill == "plague" { target } else { caster };
        let cast = fx.cast(skill).by(caster).on(target).try_start().unwrap();
        let mut events = Vec::new();
        let mut expected_thud_count = 0;
        let mut is_ended = false;
        for _ in 0..24 {
            match random.next_below(12) {
                0 | 1 => expected_thud_count += usize::from(fx.execute(cast).is_ok()),
                2 if fx.trigger(cast, "hit").start_chain(&[target]).is_ok() => {
                    expected_thud_count += usize::from(["slash", "drain"].contains(&skill))
                }
                3 => _ = fx.remove_owner(random.pick(&owners)),
                4 | 5 if seed % 2 == 0 => freeze_at_random(&mut fx, &mut random, cast, &owners),
                6 if random.next_below(4) == 0 => is_ended |= fx.end_scope(cast).is_ok(),
                _ => events.extend(run_for(&mut fx, FRAME * random.pick(&[1.0, 1.0, 6.0]))),
            }
            assert_eq!(fx.is_open(cast), fx.has_owner(holder) && !is_ended, "seed {seed}");
        }
        // Only the holder's removal is needed to end everything, unless the others stay frozen.
        fx.remove_owner(holder);
        for owner in owners {
            fx.resume_owner(owner);
            fx.set_owner_time_scale(owner, 1.0);
        }
        for _ in 0..20 {
            update(&mut fx, 0.25, &[]);
            events.extend_from_slice(fx.events());
        }

        let mut open_signals = OpenSignals::default();
        events.iter().for_each(|event| open_signals.observe(event));
        let names = list_signal_names(&events);
        let count_signals = |name: &str| names.iter().filter(|other| **other == name).count();
        let launch_count =
            events.iter().filter(|event| matches!(event, Event::Launched(_))).count();
        assert!(
            has_no_diagnostics(&events) && open_signals.0.is_empty(),
            "seed {seed}: {events:?}"
        );
        assert_eq!((fx.stats().instances, fx.stats().particles), (0, 0), "seed {seed}");
        assert_eq!(count_signals("thud"), expected_thud_count, "seed {seed}");
        assert_eq!(count_signals("landing"), launch_count, "seed {seed}");
        assert_eq!(
            count_signals("fizzle"),
            usize::from(skill == "slash" && !is_ended),
            "seed {seed}"
        );
        for (count, added) in
            counts.iter_mut().zip([expected_thud_count, launch_count, count_signals("fizzle")])
        {
            *count += added;
        }
        owners.into_iter().for_each(|owner| _ = fx.remove_owner(owner));
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn hit_spark_can_ignore_only_its_owners_time() {
    let Duel { mut fx, hero, .. } =
        Duel::new("cue = [{ name = 'spark', effect = '@marker', owner_time = false }]");
    fx.pause_owner(hero);
    fx.set_time_scale(0.5);
    let spark = fx.play_cue("spark", Context::by(hero)).start();
    run_for(&mut fx, 1.0);
    assert_eq!(fx.age(spark), Some(0.5));
}

#[test]
fn killing_blow_plays_in_a_skill_with_a_debuff() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(
        "cue = [{ name = 'burn', effect = '@stream', kind = 'attached', target = 'target' }, { name = 'wound', effect = '@puff', target = 'target' }]\nskill = [{ name = 's', execute = ['wound'], phases.ignite = ['burn'] }]",
    );
    let cast = fx.cast("s").by(hero).on(enemy).start();
    fx.remove_owner(enemy);
    fx.execute(cast);
    run_for(&mut fx, FRAME);
    assert_all_at(&fx, 10, ENEMY_POSITION);
}
