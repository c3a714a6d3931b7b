//! The standards that every built-in effect and skill meets.

use embra::effect::assets::LIBRARY;
use embra::{AssetPath, Cooker, Effect, ParamValue};

use super::support::*;

/// The effects of release 0.1.0: each name, `+` if it loops or persists, and the parameters after `color` and `power`.
const RELEASED_EFFECTS: &str = "fire+ smoke+:wind explosion sparks+:floor muzzle_flash hit sword_slash+ fireball+ \
    fireball_impact lightning:height laser+ heal shield+:radius aura+ portal+ magic_circle+:radius frost \
    poison_cloud+:radius rain+:radius:wind snow+:radius:wind fireflies+ fireworks+ dust water_splash confetti pickup";

const SKILLS: &str = include_str!("../../../../effects/skills.cues.toml");

#[test]
fn released_effects_keep_their_parameters_and_looping() {
    let mut fx = create_manager();
    for entry in RELEASED_EFFECTS.split_whitespace() {
        let mut words = entry.split(':');
        let name = words.next().unwrap();
        let id = fx.load(&format!("builtin:{}", name.trim_end_matches('+'))).unwrap();
        let effect = fx.effect(id).unwrap();
        let params: Vec<_> = effect.params().iter().map(|slot| slot.name.as_str()).collect();
        assert_eq!(params, ["color", "power"].into_iter().chain(words).collect::<Vec<_>>());
        assert_eq!(effect.is_looping(), name.ends_with('+'), "{name}");
    }
}

#[test]
fn every_effect_has_parameters_levels_of_detail_and_finite_bounds() {
    assert!(LIBRARY.len() >= 40);
    let mut failures = Vec::new();
    for (name, text) in LIBRARY {
        let effect = Effect::parse(text).unwrap();
        assert!(effect.params().len() >= 2, "{name}");
        assert!(effect.params().iter().all(|slot| !slot.param.help.is_empty()), "{name}");
        assert!(!effect.scalability().levels.is_empty(), "{name}");
        let radius = effect.get_conservative_bounds(true).radius;
        if radius > 200.0 {
            failures.push(format!("{name}: {radius} m"));
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn stated_radius_holds_at_the_largest_parameters() {
    let mut failures = Vec::new();
    for (name, text) in LIBRARY {
        let effect = Effect::parse(text).unwrap();
        let Some(radius) = effect.scalability().radius else { continue };
        let params = effect.params().to_vec();
        let mut fx = create_manager();
        let id = fx.add(name, effect).unwrap();
        let mut play = fx.play(id);
        for slot in &params {
            if let (ParamValue::Number(_), Some(max)) = (slot.param.value, slot.param.max) {
                play = play.set(slot.name.as_str(), max);
            }
        }
        play.try_start().unwrap();
        let mut reach = 0.0_f32;
        for _ in 0..60 {
            update(&mut fx, 0.05, &[]);
            let sprites = fx.batches().flat_map(|batch| batch.sprites);
            reach =
                sprites.map(|sprite| Vec3::from(sprite.position).length()).fold(reach, f32::max);
        }
        if reach > radius {
            failures.push(format!("{name}: {reach} m exceeds {radius} m"));
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn every_skill_anticipates_lands_and_ends() {
    let mut fx = create_manager();
    fx.load_cues("builtin:skills.cues.toml").unwrap();
    fx.finish_loading().result().unwrap();
    let caster = fx.add_owner_at([0.0, 0.0, 0.0]);
    let target = fx.add_owner_at([0.0, 0.0, -5.0]);
    let (_, skills) = SKILLS.split_once("\nskill = [").unwrap();
    let names: Vec<_> =
        skills.split("{ name = \"").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(names.len() >= 10);
    let run_seconds = |fx: &mut Effects, seconds: f32| {
        for _ in 0..(seconds * 10.0) as u32 {
            update(fx, 0.1, &[]);
            let is_problem = |event: &&Event| matches!(event, Event::Warning(_) | Event::Error(_));
            assert_eq!(fx.events().iter().find(is_problem), None);
        }
    };
    for name in names {
        let cast = fx.cast(name).by(caster).on(target).start();
        run_seconds(&mut fx, 0.5);
        let count_plays =
            |fx: &Effects| fx.effect_stats().map(|effect| effect.stats.plays).sum::<u64>();
        let anticipation_play_count = count_plays(&fx);
        assert!(fx.stats().particles > 0, "{name}");
        fx.execute(cast);
        fx.trigger(cast, "hit").start();
        run_seconds(&mut fx, 0.1);
        assert!(count_plays(&fx) > anticipation_play_count, "{name}");
        fx.end_scope(cast);
        run_seconds(&mut fx, 8.0);
        assert_eq!(fx.stats().instances, 0, "{name}");
    }
}

#[test]
fn pack_has_only_the_baked_sheets_that_it_uses() {
    let [hit_size, smoke_size] = ["builtin:hit", "builtin:smoke"].map(|path| {
        let mut cooker = Cooker::new(Memory::new());
        cooker.add_file(&AssetPath::new(path).unwrap()).unwrap();
        cooker.finish().bytes.len()
    });
    assert!(hit_size < 1 << 20 && smoke_size < 8 << 20, "{hit_size}, {smoke_size}");
    let sheets =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../effects/fluids")).unwrap();
    assert!(sheets.map(|entry| entry.unwrap().metadata().unwrap().len()).sum::<u64>() < 12_000_000);
}
