//! Packs, in apps that have no source files unless a test adds one.

use bevy::asset::LoadState;
use embra::{AssetPath, Cooker, EndReason, Error, InstanceStatus, Memory, Pack, PackError};

use crate::*;

const PACK_PATH: &str = "game.embra";
const EFFECT_PATH: &str = "fx/a.fx.toml";
const CUES_PATH: &str = "fx/a.cues.toml";
const CUES: &str = "version = 1\n[[cue]]\nname = 'glow'\neffect = 'a.fx.toml'\nkind = 'attached'\n[[skill]]\nname = 'shine'\nstart = ['glow']";

fn format_burst_effect(particle_count: usize) -> String {
    format_square_effect(&format!("bursts = [{{ count = {particle_count} }}]"))
}

/// Returns a pack of `CUES` and its effect, which has `particle_count` particles.
fn cook_pack(particle_count: usize) -> Vec<u8> {
    let files = Memory::new();
    files.insert(EFFECT_PATH, format_burst_effect(particle_count)).unwrap();
    files.insert(CUES_PATH, CUES).unwrap();
    let mut cooker = Cooker::new(files);
    cooker.add_file(&AssetPath::new(CUES_PATH).unwrap()).unwrap();
    cooker.finish().bytes
}

impl TestApp {
    #[track_caller]
    fn wait_for_particles(&mut self, expected_count: usize) {
        self.run_until(|game| game.get_embra().stats().particles == expected_count);
    }
}

#[test]
fn requests_in_same_frame_wait_for_pack() {
    let mut game = TestApp::new(&[(PACK_PATH, &cook_pack(1))]);
    let cues = game.run_with_fx(|fx| {
        fx.load_pack(PACK_PATH);
        fx.play("FX/A.fx.toml").start();
        fx.load_cues(CUES_PATH)
    });
    let caster = game.spawn(EffectPlayer::new(EFFECT_PATH));
    game.wait_for_asset(&cues);
    assert!(game.app.world().resource::<Assets<CueAsset>>().contains(&cues));
    game.run_with_fx(move |fx| fx.cast_by("shine", caster).try_start().unwrap());
    game.wait_for_particles(3);
    assert_eq!(game.get_errors(), []);
    assert!(game.get_server().get_path_id(EFFECT_PATH).is_none(), "the source was requested");

    game.spawn_camera(Camera3d::default());
    game.capture_settled_frame().assert_pixel([0.0; 2], RED);
}

#[test]
fn built_in_effect_plays_from_pending_pack() {
    let mut cooker = Cooker::new(Memory::new());
    cooker.add_file(&AssetPath::new("builtin:fire").unwrap()).unwrap();
    let mut game = TestApp::without_renderer(&[(PACK_PATH, &cooker.finish().bytes)]);
    let pack = game.run_with_fx(|fx| fx.load_pack(PACK_PATH));
    game.spawn(EffectPlayer::new("builtin:fire"));
    game.wait_for_asset(&pack);
    game.run_until(|game| game.get_embra().stats().particles > 0);
    let world = game.app.world();
    let packed = &world.resource::<Assets<PackAsset>>().get(&pack).unwrap().get_effects()[0];
    let playing = world.resource::<Embra>().effect("builtin:fire").unwrap();
    assert!(std::sync::Arc::ptr_eq(playing, &packed.effect));
    assert_eq!(game.get_errors(), []);
}

#[test]
fn handle_without_source_file_plays_packed_effect() {
    let mut game = TestApp::without_renderer(&[(PACK_PATH, &cook_pack(2))]);
    let handle = game.app.world().load_asset::<EffectAsset>(EFFECT_PATH);
    game.run_with_fx(|fx| fx.load_pack(PACK_PATH));
    game.spawn(EffectPlayer::new(handle.clone()));
    game.run_until(|game| game.get_server().load_state(&handle).is_failed());
    game.wait_for_particles(2);
    assert_eq!(game.get_errors(), []);
}

#[test]
fn memory_pack_plays_immediately_and_unloads() {
    let mut game = TestApp::without_renderer(&[]);
    let pack = Pack::from_bytes(cook_pack(2)).unwrap();
    let handle = game.run_with_fx(move |fx| {
        fx.add_pack("game", &pack).unwrap();
        fx.play(EFFECT_PATH).start()
    });
    game.run_frames(2);
    assert_eq!(game.get_embra().stats().particles, 2);

    let caster = game.spawn(Transform::default());
    let can_cast = move |fx: &mut Fx| fx.cast_by("shine", caster).try_start().is_ok();
    game.run_with_fx(|fx| fx.unload_cues(CUES_PATH).result().unwrap());
    assert!(!game.run_with_fx(can_cast));
    let cues = game.run_with_fx(|fx| fx.load_cues(CUES_PATH));
    game.wait_for_asset(&cues);
    assert!(game.run_with_fx(can_cast));

    assert!(game.run_with_fx(|fx| fx.unload_pack("game")));
    assert_eq!(game.get_embra().explain(handle), InstanceStatus::Ended(EndReason::Unloaded));
    assert!(!game.run_with_fx(can_cast));
    assert_eq!(game.get_errors(), []);
    assert!(!game.run_with_fx(|fx| fx.unload_pack("game")));
}

#[test]
fn later_pack_overrides_earlier_pack_across_reloads() {
    let mut game = TestApp::without_renderer(&[(PACK_PATH, &cook_pack(1))]);
    let patch = Pack::from_bytes(cook_pack(2)).unwrap();
    let base = game.run_with_fx(move |fx| {
        let base = fx.load_pack(PACK_PATH);
        fx.add_pack("patch", &patch).unwrap();
        base
    });
    game.spawn(EffectPlayer::new(EFFECT_PATH));
    game.wait_for_asset(&base);
    game.run_frames(3);
    assert_eq!(game.get_embra().stats().particles, 2);

    let get_base_effect = |game: &TestApp| {
        let packs = game.app.world().resource::<Assets<PackAsset>>();
        packs.get(&base).unwrap().get_effects()[0].effect.clone()
    };
    let first_version = get_base_effect(&game);
    game.replace_file(PACK_PATH, &cook_pack(3));
    game.run_until(|game| !std::sync::Arc::ptr_eq(&get_base_effect(game), &first_version));
    game.run_frames(3);
    assert_eq!(game.get_embra().stats().particles, 2);

    assert!(game.run_with_fx(|fx| fx.unload_pack("patch")));
    game.wait_for_particles(3);
    assert_eq!(game.get_errors(), []);
}

#[test]
fn unloading_pack_frees_asset_and_cancels_pending_load() {
    let mut game = TestApp::without_renderer(&[(PACK_PATH, &cook_pack(1))]);
    let pack = game.run_with_fx(|fx| {
        let pack = fx.load_pack(PACK_PATH);
        assert!(fx.unload_pack(PACK_PATH));
        pack
    });
    game.wait_for_asset(&pack);
    game.run_frames(2);
    assert!(game.get_embra().effect(EFFECT_PATH).is_none());

    // Bevy sends no event for an asset that is already loaded.
    game.run_with_fx(|fx| fx.load_pack(PACK_PATH));
    drop(pack);
    game.spawn(EffectPlayer::new(EFFECT_PATH));
    game.wait_for_particles(1);
    assert!(game.run_with_fx(|fx| fx.unload_pack(PACK_PATH)));
    game.run_until(|game| game.app.world().resource::<Assets<PackAsset>>().is_empty());
    assert_eq!(game.get_embra().stats().instances, 0);
    assert_eq!(game.get_errors(), []);
}

#[test]
fn damaged_pack_reports_one_error_and_recovers_on_reload() {
    let mut bytes = cook_pack(1);
    *bytes.last_mut().unwrap() ^= 1;
    let mut game = TestApp::without_renderer(&[(PACK_PATH, &bytes)]);
    let (handles, cues) = game.run_with_fx(|fx| {
        fx.load_pack(PACK_PATH);
        ([EFFECT_PATH, "b.fx.toml"].map(|path| fx.play(path).start()), fx.load_cues(CUES_PATH))
    });
    game.run_until(|game| {
        game.get_server().load_state(&cues).is_failed() && game.get_embra().stats().instances == 0
    });
    let errors = game.get_errors();
    let [error @ Error::Pack { file: Some(file), cause }] = &errors[..] else {
        panic!("expected one pack error, got {errors:?}")
    };
    assert_eq!((&**file, &**cause), (PACK_PATH, &PackError::WrongChecksum));
    for handle in handles {
        let status = game.get_embra().explain(handle);
        assert_eq!(status, InstanceStatus::Ended(EndReason::Failed(error.clone())));
    }

    game.replace_file(PACK_PATH, &cook_pack(2));
    game.run_until(|game| game.get_embra().effect(EFFECT_PATH).is_some());
    game.spawn(EffectPlayer::new(EFFECT_PATH));
    game.wait_for_particles(2);

    game.replace_file(PACK_PATH, &bytes);
    game.run_until(|game| game.get_errors().len() > 1);
    game.run_frames(2);
    assert_eq!(game.get_embra().stats().particles, 2);
}

#[test]
fn missing_or_rejected_pack_path_ends_wait() {
    for pack_path in [PACK_PATH, "../game.embra"] {
        let mut game = TestApp::without_renderer(&[]);
        let (handle, cues) = game.run_with_fx(move |fx| {
            fx.load_pack(pack_path);
            (fx.play(EFFECT_PATH).start(), fx.load_cues(CUES_PATH))
        });
        game.run_until(|game| {
            matches!(game.get_server().load_state(&cues), LoadState::Failed(_))
                && !game.get_embra().is_alive(handle)
        });
        let mut errors = game.get_errors();
        let cue_errors = errors.extract_if(.., |error| error.to_string().contains(CUES_PATH));
        assert_eq!(cue_errors.count(), usize::from(cfg!(feature = "compiler")), "source errors");
        let [pack_error, effect_error] = &errors[..] else { panic!("got {errors:?}") };
        assert!(pack_error.to_string().contains(pack_path), "{pack_error}");
        assert!(effect_error.to_string().contains(EFFECT_PATH), "{effect_error}");
        assert_eq!(matches!(effect_error, Error::NotCooked(_)), cfg!(not(feature = "compiler")));
    }
}

#[cfg(feature = "compiler")]
#[test]
fn pack_overrides_its_source_files_only() {
    let other_cues =
        CUES.replace("glow", "spark").replace("shine", "flash").replace("a.fx", "b.fx");
    let mut game = TestApp::without_renderer(&[
        (PACK_PATH, &cook_pack(1)),
        (EFFECT_PATH, format_burst_effect(100).as_bytes()),
        ("fx/b.fx.toml", format_burst_effect(10).as_bytes()),
        ("fx/b.cues.toml", other_cues.as_bytes()),
    ]);
    let cues = game.run_with_fx(|fx| {
        fx.load_pack(PACK_PATH);
        fx.play(EFFECT_PATH).start();
        fx.play("fx/b.fx.toml").start();
        fx.load_cues("fx/b.cues.toml")
    });
    game.wait_for_asset(&cues);
    let caster = game.spawn(Transform::default());
    game.run_with_fx(move |fx| fx.cast_by("flash", caster).try_start().unwrap());
    let source = game.app.world().load_asset::<EffectAsset>(EFFECT_PATH);
    game.wait_for_asset(&source);
    game.run_frames(3);
    assert_eq!(game.get_embra().stats().particles, 21);

    assert!(game.run_with_fx(|fx| fx.unload_pack(PACK_PATH)));
    game.spawn(EffectPlayer::new(EFFECT_PATH));
    game.wait_for_particles(120);
    assert_eq!(game.get_errors(), []);
}

#[test]
fn packed_cue_file_uses_its_imports() {
    let files = Memory::new();
    files.insert(EFFECT_PATH, format_burst_effect(2)).unwrap();
    files.insert(CUES_PATH, CUES).unwrap();
    let importer =
        "version = 1\nimports = ['fx/a.cues.toml']\n[[skill]]\nname = 'gleam'\nstart = ['glow']";
    files.insert("b.cues.toml", importer).unwrap();
    let mut cooker = Cooker::new(files);
    cooker.add_file(&AssetPath::new("b.cues.toml").unwrap()).unwrap();
    let mut game = TestApp::without_renderer(&[(PACK_PATH, &cooker.finish().bytes)]);
    let cues = game.run_with_fx(|fx| {
        fx.load_pack(PACK_PATH);
        fx.load_cues("b.cues.toml")
    });
    game.wait_for_asset(&cues);
    let caster = game.spawn(Transform::default());
    game.run_with_fx(move |fx| fx.cast_by("gleam", caster).try_start().unwrap());
    game.wait_for_particles(2);
    assert_eq!(game.get_errors(), []);
}
