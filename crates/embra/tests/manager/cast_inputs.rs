//! The inputs of a cast, its phases, and the variants and overrides that select its cues.

use embra::cues::{self, Context, Relation};
use embra::effect::assets::Assets;
use embra::{Color, Effects};

use crate::duel::*;
use crate::*;

/// Returns an inline cue that is a custom signal, whose name is `name`.
fn format_signal_cue(name: &str) -> String {
    format!("{{ name = '{name}', signal = {{ type = 'custom', name = '{name}' }} }}")
}

#[test]
fn inputs_reach_every_cue_and_can_change() {
    let Duel { mut fx, hero, .. } = Duel::new(
        "cue = [{ name = 'a', effect = '@marker', params.power = 9, tint = [1, 1, 0.5, 1] }, { name = 'plain', effect = '@plain', cast_tint = false }]\n\
        skill = [{ name = 's', start = ['a', 'plain'], end = ['a'] }]",
    );
    let list_looks = |fx: &Effects| {
        let batches = fx.batches().flat_map(|batch| {
            batch.sprites.iter().map(move |sprite| (sprite.size, sprite.rgba(), batch.mask))
        });
        let mut looks: Vec<_> = batches.collect();
        looks.sort_by(|a, b| a.0.total_cmp(&b.0));
        looks.dedup();
        looks
    };
    let cast = fx.cast("s").by(hero).set("power", 2.0).tint(Color([0.5; 4])).mask(4).start();
    assert!(has_no_diagnostics(&run_for(&mut fx, FRAME)), "an effect without `power` ignores it");
    assert_eq!(list_looks(&fx), [(0.1, [1.0; 4], 4), (2.0, [0.5, 0.5, 0.25, 0.5], 4)]);
    fx.set_scope_param(cast, "Power", 3.0).result().unwrap();
    fx.modify_scope_context(cast, |context| context.tint(Color([1.0, 0.0, 1.0, 1.0])).mask(2))
        .result()
        .unwrap();
    fx.end_scope(cast);
    assert!(has_no_diagnostics(&run_for(&mut fx, FRAME)));
    assert_eq!(list_looks(&fx), [(0.1, [1.0; 4], 2), (3.0, [1.0, 0.0, 0.5, 1.0], 2)]);
    assert_eq!(list_sizes(&fx).len(), 12);

    assert!(fx.cast("s").set("power", f32::NAN).try_start().is_err());
    assert!(fx.cast("s").tint(Color([-1.0; 4])).try_start().is_err());
    (0..2).for_each(|_| _ = fx.cast("s").set("pwoer", 1.0).start());
    let events = run_for(&mut fx, FRAME);
    let [Event::Warning(warning)] = &events[..] else { panic!("{events:?}") };
    assert!(warning.to_string().contains("did you mean `power`?"));
}

#[test]
fn cast_params_wait_for_effects_that_are_loading() {
    let source = BlockingSource::new_blocked();
    source.files.insert("fx/plain.fx.toml", format!("version = 1\n[[emitter]]\n{PUFF}")).unwrap();
    let mut fx = Effects::with_source(source.clone());
    let cues = "cue = [{ name = 'a', effect = '@marker' }, { name = 'b', effect = '@plain' }]\nskill = [{ name = 's', start = ['a', 'b'] }]";
    add_cue_file(&mut fx, &expand_cue_file(cues).replace("'fx/", "'../fx/"));
    fx.cast("s").set("power", 4.0).start();
    source.unblock(&mut fx);
    assert!(has_no_diagnostics(&run_for(&mut fx, FRAME)));
    assert!(list_sizes(&fx).contains(&4.0) && list_sizes(&fx).len() == 11);
}

#[test]
fn cast_seed_determines_every_cue() {
    let play = |seed, other_play_count| {
        let Duel { mut fx, hero, .. } = Duel::new(
            "cue = [{ name = 'a', effect = '@hit' }]\nskill = [{ name = 's', start = ['a', 'a'], execute = ['a'], end = ['a'] }]",
        );
        (0..other_play_count).for_each(|_| _ = fx.play("puff").start());
        let cast = fx.cast("s").by(hero).seed(seed).start();
        fx.execute(cast);
        fx.execute(cast);
        fx.end_scope(cast);
        let records = fx.record_all().into_iter().filter(|record| record.cue.is_some());
        records.map(|record| record.seed).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(play(1, 0), play(1, 3));
    assert!(play(1, 0).len() == 5 && play(1, 0).is_disjoint(&play(2, 0)));
}

#[test]
fn named_phases_play_for_each_target() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(&format!(
        "cue = [{{ name = 'mark', effect = '@marker', kind = 'scene' }}, {{ name = 'charge', effect = '@stream', kind = 'attached', until = 'combo_2' }}, {}, {}]\n\
        skill = [{{ name = 's', start = ['charge'], end = ['done'], phases = {{ Hit = ['mark'], cancel = ['fizzle'] }} }}, {{ name = 'other' }}]",
        format_signal_cue("fizzle"),
        format_signal_cue("done")
    ));
    let targets = [enemy, add_fighter(&mut fx, Vec3::X)];
    let cast = fx.cast("s").by(hero).aimed_at(Vec3::Y).set("power", 2.0).start();
    let charge = fx.members(cast).next().unwrap();
    run_for(&mut fx, FRAME);
    fx.trigger(cast, "combo_2").start().result().unwrap();
    assert_eq!(run_until_ended(&mut fx, charge, &[]), (0.25, EndReason::Stopped));

    fx.trigger(cast, "hit").set("power", 5.0).start_on_each(&targets).result().unwrap();
    fx.trigger(cast, "hit").start().result().unwrap();
    run_for(&mut fx, FRAME);
    assert_eq!(collect_positions(&fx), [ENEMY_POSITION, Vec3::X, Vec3::Y]);
    assert_eq!(list_sizes(&fx), [5.0, 5.0, 2.0]);

    let other = fx.cast("other").start();
    assert!(fx.trigger(other, "hit").start().is_ok(), "another skill has the phase");
    let error = fx.trigger(other, "hitt").start().result().unwrap_err();
    assert!(error.to_string().contains("did you mean `Hit`?"), "{error}");
    fx.cancel_scope(cast);
    assert_eq!(list_signal_names(&run_for(&mut fx, FRAME)), ["fizzle"]);
    assert!(!fx.trigger(cast, "hit").start().is_ok());
}

#[test]
fn most_specific_variant_plays() {
    let Duel { mut fx, .. } = Duel::new(
        "[[cue]]\nname = 'other'\neffect = '@marker'\nparams.power = 4\n\
        [[cue]]\nname = 'a'\neffect = '@marker'\nvariants = [\n\
        { surface = 'Metal', params.power = 2 }, { relation = 'enemy', params.power = 3 },\n\
        { surface = 'metal', relation = 'enemy', cue = 'other' }, { label = 'quiet', enabled = false }]",
    );
    let context = Context::default();
    for (context, expected) in [
        (context, &[1.0][..]),
        (context.surface("wood").relation(Relation::Ally), &[1.0]),
        (context.surface("metal"), &[2.0]),
        (context.relation(Relation::Enemy), &[3.0]),
        (context.relation(Relation::Enemy).surface("METAL"), &[4.0]),
        (context.label("quiet"), &[]),
    ] {
        let handle = fx.play_cue("a", context).try_start().unwrap();
        run_for(&mut fx, 2.0 * FRAME);
        assert_eq!(list_sizes(&fx), expected, "{context:?}");
        assert_eq!(fx.is_alive(handle), !expected.is_empty());
        fx.kill(handle);
    }
}

#[test]
fn weighted_variants_follow_weights_and_seed() {
    let Duel { mut fx, .. } = Duel::new(
        "cue = [{ name = 'a', effect = '@marker', variants = [{ weight = 3 }, { params.power = 2 }, { weight = 0, params.power = 3 }] }]\n\
        skill = [{ name = 's', start = ['a'] }]",
    );
    let mut play_many = |get_seed: fn(u32) -> Option<u32>| {
        fx.release_all();
        (0..2000).for_each(|index| {
            _ = fx
                .cast("s")
                .context(Context { seed: get_seed(index), ..Context::default() })
                .start()
        });
        run_for(&mut fx, FRAME);
        [1.0, 2.0, 3.0].map(|size| list_sizes(&fx).iter().filter(|&&other| other == size).count())
    };
    for [first, second, third] in [play_many(|_| None), play_many(Some)] {
        assert!((1420..1580).contains(&first) && first + second == 2000 && third == 0, "{first}");
    }
    assert!(play_many(|_| Some(7)).contains(&2000));
}

#[test]
fn override_set_replaces_cues_for_one_owner() {
    let [trail, boom] = ["trail", "boom"].map(format_signal_cue);
    let Duel { mut fx, files, hero, enemy } = Duel::new(&format!(
        "cue = [{trail}, {boom}, {{ name = 'bolt', projectile = {{ flight_time = 0.125, impact = ['boom'] }} }}]\n\
        skill = [{{ name = 'a', start = ['trail', 'bolt'] }}, {{ name = 'b', start = ['trail'] }}]"
    ));
    let [ice, snow] = ["ice", "snow"].map(format_signal_cue);
    let skins = format!(
        "version = 1\nimports = ['..\\GAME.cues.toml']\ncue = [{ice}, {snow}]\n\
        override_set = [{{ name = 'winter', replace = [{{ cue = 'boom', with = 'ice' }}, {{ cue = 'trail', with = 'snow', skill = 'a' }}] }}, \
        {{ name = 'mute', replace = [{{ cue = 'boom' }}] }}]"
    );
    files.insert("skins/winter.cues.toml", skins).unwrap();
    fx.load_cues("skins/winter.cues.toml").unwrap();
    let cast_both = |fx: &mut Effects, caster| {
        ["a", "b"].into_iter().for_each(|skill| _ = fx.cast(skill).by(caster).try_start().unwrap());
        list_signal_names(&run_for(fx, 0.25)).join(" ")
    };
    fx.set_override_sets(hero, &["Winter"]).result().unwrap();
    assert_eq!(cast_both(&mut fx, hero), "snow trail ice");
    assert_eq!(cast_both(&mut fx, enemy), "trail trail boom");
    fx.set_override_sets(hero, &["winter", "mute"]).result().unwrap();
    assert!(!fx.set_override_sets(hero, &["wintre"]).is_ok());
    assert_eq!(cast_both(&mut fx, hero), "snow trail");
    fx.unload_cues("skins/winter.cues.toml").result().unwrap();
    assert_eq!(cast_both(&mut fx, hero), "trail trail boom");
}

#[test]
fn cues_extend_and_play_imported_cues() {
    let Duel { mut fx, files, .. } = Duel::new("");
    let create_base = |height: u32| {
        format!(
            "version = 1\n[[cue]]\nname = 'team'\ntemplate = true\nvariants = [{{ relation = 'enemy', tint = '#f00' }}]\n\
            [[cue]]\nname = 'base'\nextends = 'team'\neffect = '../fx/marker.fx.toml'\nposition = [0, {height}, 0]\nparams.power = 2"
        )
    };
    files.insert("common/base.cues.toml", create_base(1)).unwrap();
    let mage = "version = 1\nimports = ['common/base.cues.toml', 'mage.cues.toml']\n\
        cue = [{ name = 'big', extends = 'Base', params.Power = 5 }]\nskill = [{ name = 's', start = ['base', 'big'] }]";
    files.insert("mage.cues.toml", mage).unwrap();
    fx.load_cues("mage.cues.toml").unwrap();
    assert!(
        fx.play_cue("base", Context::default()).try_start().is_err(),
        "an import loads no names"
    );
    fx.load_cues("common/base.cues.toml").unwrap();
    assert!(
        fx.play_cue("team", Context::default()).try_start().is_err(),
        "a template cannot be played"
    );
    fx.unload_cues("common/base.cues.toml").result().unwrap();
    fx.cast("s").relation(Relation::Enemy).start();
    run_for(&mut fx, FRAME);
    assert_all_at(&fx, 2, Vec3::Y);
    assert_eq!(list_sizes(&fx), [2.0, 5.0]);
    assert!(collect_sprites(&fx).iter().all(|sprite| sprite.rgba() == [1.0, 0.0, 0.0, 1.0]));

    files.insert("common/base.cues.toml", create_base(3)).unwrap();
    wait_for_event(&mut fx, |event| matches!(event, Event::CuesReloaded(_)));
    let mut cooker = embra::Cooker::new(files);
    cooker.add_file(&AssetPath::new("mage.cues.toml").unwrap()).unwrap();
    let mut cooked = Effects::with_source(Memory::new());
    cooked.add_pack("game", &embra::Pack::from_bytes(cooker.finish().bytes).unwrap()).unwrap();
    for fx in [&mut fx, &mut cooked] {
        fx.release_all();
        fx.cast("s").start();
        run_for(fx, FRAME);
        assert_all_at(fx, 2, Vec3::Y * 3.0);
    }
}

#[test]
fn invalid_references_report_location_and_cause() {
    for (body, expected) in [
        ("imports = ['none.cues.toml']", "a.cues.toml:2:12: imports[0]: "),
        ("imports = ['bad.cues.toml']", "bad.cues.toml:2:1: unknown key `cues`"),
        (
            "imports = ['b.cues.toml']\ncue = [{ name = 'B', effect = '@puff' }]",
            "a.cues.toml:3:17: cue[0].name: there is already a cue named `b` in `b.cues.toml`",
        ),
        (
            "cue = [{ name = 'a', extends = 'c' }, { name = 'c', extends = 'a' }]",
            "cue[1].extends: the cue extends itself",
        ),
        ("cue = [{ name = 'a', extends = 'z' }]", "cue[0].extends: unknown cue `z`"),
        (
            "cue = [{ name = 'a', variants = [{ cue = 'a' }] }]",
            "cue[0].variants: these variants form a cycle",
        ),
        (
            "cue = [{ name = 'a', variants = [{ cue = 'a', tint = '#fff' }] }]",
            "cue[0].variants[0].cue: a variant with a `cue` cannot",
        ),
        (
            "cue = [{ name = 'a', effect = '@puff', variants = [{ params.x = 1 }] }]",
            "cue[0].variants[0].params: unknown parameter `x`",
        ),
        (
            "cue = [{ name = 'a', effect = '@puff', signal = 'flash' }]",
            "cue[0].signal: a cue cannot have both",
        ),
        ("cue = [{ name = 'a', signal = { type = 'shake' } }]", "unknown signal type `shake`"),
        (
            "cue = [{ name = 'a', signal = { type = 'rumble', low = 2 } }]",
            "cue[0].signal.low: 2 is above",
        ),
        ("cue = [{ name = 'a', projectile.speed = 0 }]", "cue[0].projectile.speed: 0 is below"),
        (
            "cue = [{ name = 'a', projectile.impact = ['a'] }]",
            "cue[0].projectile: a projectile cannot play the projectile `a`",
        ),
        ("skill = [{ name = 's', phases.End = [] }]", "the skill already has the phase `end`"),
        (
            "skill = [{ name = 's', phases.hit = ['x'] }]",
            "skill[0].phases.hit[0].cue: unknown cue `x`",
        ),
        (
            "override_set = [{ name = 'o', replace = [{ cue = 'x' }] }]",
            "override_set[0].replace[0].cue: unknown cue `x`",
        ),
        (
            "imports = ['b.cues.toml']\noverride_set = [{ name = 'o', replace = [{ cue = 'b', skill = 'x' }] }]",
            "replace[0].skill: unknown skill `x`",
        ),
    ] {
        let files = create_files();
        files.insert("a.cues.toml", expand_cue_file(body)).unwrap();
        files
            .insert("b.cues.toml", expand_cue_file("cue = [{ name = 'b', effect = '@puff' }]"))
            .unwrap();
        files.insert("bad.cues.toml", expand_cue_file("cues = 1")).unwrap();
        let result =
            cues::check_cue_file(&Assets::new(files), &AssetPath::new("a.cues.toml").unwrap());
        let error = result.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn inheritance_cannot_multiply_a_file_without_limit() {
    let variants = vec!["{ weight = 1 }"; 256].join(", ");
    let base = format!(
        "{{ name = 'base', effect = '@puff', group = '{}', variants = [{variants}] }}",
        "x".repeat(4096)
    );
    let children: String =
        (0..2000).map(|index| format!(", {{ name = 'c{index}', extends = 'base' }}")).collect();
    let files = create_files();
    files.insert("a.cues.toml", expand_cue_file(&format!("cue = [{base}{children}]"))).unwrap();
    let error = Effects::with_source(files).load_cues("a.cues.toml").unwrap_err().to_string();
    assert!(error.contains("cue[30]") && error.contains("exceed the limit of 32 MiB"), "{error}");
}

#[test]
fn disabled_variant_does_not_repeat_forever() {
    let Duel { mut fx, hero, .. } = Duel::new(
        "cue = [{ name = 'grunt', signal = { type = 'sound', name = 'grunt' }, variants = [{ weight = 1 }, { enabled = false }] }]\nskill = [{ name = 's', phases.hit = ['grunt'] }]",
    );
    let targets: Vec<_> = (0..200).map(|_| add_fighter(&mut fx, Vec3::X)).collect();
    let cast = fx.cast("s").by(hero).start();
    fx.trigger(cast, "hit").start_on_each(&targets);
    let count = list_signal_names(&run_for(&mut fx, FRAME)).len();
    assert!((70..130).contains(&count), "{count} of 200");
}

#[test]
fn weighted_variants_vary_outside_snapshots() {
    let Duel { mut fx, hero, .. } = Duel::new(
        "cue = [{ name = 'a', group = 'ui', effect = '@marker', variants = [{ params.power = 2 }, { params.power = 3 }] }]",
    );
    fx.add_group_outside_snapshots("ui", 1);
    (0..40).for_each(|_| _ = fx.play_cue("a", Context::by(hero)).start());
    run_for(&mut fx, FRAME);
    let sizes = list_sizes(&fx);
    assert!(sizes.contains(&2.0) && sizes.contains(&3.0), "{sizes:?}");
}
