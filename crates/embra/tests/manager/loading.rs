//! Loading, reloading and freeing.

use embra::{Color, Directory, EffectId, Error, InstanceStatus, LateLoadPolicy, Property, Release};

use crate::*;

#[test]
fn play_before_load_is_kept() {
    let source = BlockingSource::new_blocked();
    let mut fx = create_empty_manager(source.clone());
    let mut play = |x: f32, configure: fn(embra::Play) -> embra::Play| {
        configure(fx.play("fx/marker.fx.toml").at([x, 0.0, 0.0])).start()
    };
    let catching_up = play(1.0, |play| play);
    let starting = play(2.0, |play| play.when_late(LateLoadPolicy::Start));
    let timed_out = play(3.0, |play| play.rules(|rules| rules.max_wait = Some(0.5)));
    let stopped = play(4.0, |play| play);
    let too_short = fx.play("fx/puff.fx.toml").start();
    fx.set(starting, "power", 3.0);

    assert_eq!(list_end_events(&run_for(&mut fx, 1.0)), [(timed_out, EndReason::Expired)]);
    assert_eq!((fx.explain(catching_up), fx.is_loading()), (InstanceStatus::Loading, true));
    fx.stop(stopped);
    assert_eq!(list_end_events(&run_for(&mut fx, 1.0)), [(stopped, EndReason::Stopped)]);

    source.unblock(&mut fx);
    let events = run_for(&mut fx, 0.5);
    assert_eq!(list_end_events(&events), [(too_short, EndReason::Expired)]);
    for (handle, caught_up) in [(catching_up, true), (starting, false)] {
        assert!(events.contains(&Event::StartedLate { handle, waited: 2.0, caught_up }));
    }
    let attributes: Vec<_> = collect_sprites(&fx)
        .iter()
        .map(|sprite| (sprite.position[0], sprite.life * 20.0, sprite.size))
        .collect();
    assert_eq!(attributes, [(1.0, 2.5, 1.0), (2.0, 0.5, 3.0)]);
    assert_eq!(
        source.read_count.load(Ordering::Relaxed),
        2,
        "instances of one effect share one load"
    );
}

#[test]
fn late_load_never_outlives_owner() {
    let source = BlockingSource::new_blocked();
    let mut fx = create_empty_manager(source.clone());
    let owner = fx.add_owner_at(Vec3::ZERO);
    let other = fx.add_owner_at(Vec3::ZERO);
    let handles =
        [("fx/marker.fx.toml", owner), ("fx/stream.fx.toml", owner), ("fx/marker.fx.toml", other)]
            .map(|(path, owner)| fx.play(path).on(owner, "").start());
    let mut events = run_for(&mut fx, 0.25);
    fx.remove_owner(owner);
    let new_owner = fx.add_owner_at(Vec3::ONE);
    assert!(new_owner != owner && !fx.move_owner(owner, Vec3::ZERO).is_ok());
    source.unblock(&mut fx);
    fx.remove_owner(other);
    events.extend(run_for(&mut fx, 0.25));
    assert_eq!(
        (list_end_events(&events), fx.stats().particles),
        (handles.map(|handle| (handle, EndReason::OwnerGone)).into(), 0)
    );
}

#[test]
fn load_failure_ends_every_waiting_instance() {
    let source = BlockingSource::new_blocked();
    source.files.insert("bad.fx.toml", create_effect_source("lifetme = 1")).unwrap();
    let mut fx = create_empty_manager(source.clone());
    let handles = [0.0, 0.0, 9.0].map(|delay| fx.play("bad.fx.toml").delay(delay).start());
    fx.pause(handles[1]);
    run_for(&mut fx, 0.25);
    assert!(source.try_unblock(&mut fx).is_err());
    let later = fx.play("bad").start();
    let ended = list_end_events(&run_for(&mut fx, FRAME));
    assert!(ended.len() == 4 && handles.iter().chain([&later]).all(|&handle| !fx.is_alive(handle)));
    assert!(ended.iter().all(|(_, reason)| {
        reason.to_string().contains("bad.fx.toml:4:1: emitter[0]: unknown key `lifetme`")
    }));

    source.files.insert("bad.fx.toml", create_effect_source(PUFF)).unwrap();
    assert!(fx.load("bad").is_ok());
}

#[test]
fn source_panic_fails_only_one_load() {
    struct PanickingSource(Memory);
    impl Source for PanickingSource {
        fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>> {
            assert_ne!(path.file_name(), "hit.fx.toml", "this panic is intentional");
            self.0.read(path, limit)
        }
    }
    let mut fx = Effects::with_source(PanickingSource(create_files()));
    assert!(fx.load("fx/hit.fx.toml").unwrap_err().to_string().contains("panicked"));
    assert!(fx.load("fx/puff.fx.toml").is_ok());
}

#[test]
fn reload_keeps_handles() {
    let files = create_files();
    let mut fx = create_loaded_manager(files.clone());
    let owner = fx.add_owner_at([1.0, 0.0, 0.0]);
    let kept = fx
        .play("marker")
        .on(owner, "")
        .set("power", 3.0)
        .set(Property::Tint, Color([0.5; 4]))
        .start();
    let fading = fx.play("marker").start();
    run_for(&mut fx, 1.0);
    fx.fade_out(fading, 1.0);

    files
        .insert("fx/marker.fx.toml", create_effect_source(&MARKER.replace("size = 1", "size = 2")))
        .unwrap();
    wait_for_event(&mut fx, |event| matches!(event, Event::Loaded(_)));
    fx.move_owner(owner, [7.0, 0.0, 0.0]);
    run_for(&mut fx, 0.5);
    let list_attributes = |fx: &Effects| {
        collect_sprites(fx)
            .iter()
            .map(|sprite| (sprite.position[0], sprite.size, sprite.life * 20.0, sprite.rgba()[3]))
            .collect::<Vec<_>>()
    };
    assert_eq!(list_attributes(&fx), [(0.0, 1.0, 1.5, 0.5), (7.0, 6.0, 1.5, 0.5)]);
    assert_eq!(list_end_events(&run_for(&mut fx, 0.5)), [(fading, EndReason::Stopped)]);

    files.insert("fx/marker.fx.toml", create_effect_source("size = [")).unwrap();
    let Event::Error(Error::File(error)) =
        wait_for_event(&mut fx, |event| matches!(event, Event::Error(_)))
    else {
        panic!()
    };
    assert_eq!((error.file(), error.location().unwrap().line), (Some("fx/marker.fx.toml"), 4));
    run_for(&mut fx, 0.5);
    assert_eq!(
        (list_attributes(&fx), fx.is_alive(kept), fx.pool_stats().count()),
        (vec![(7.0, 6.0, 2.5, 0.5)], true, 1)
    );
}

#[test]
fn directory_hot_reloads_and_confines_paths() {
    let outer = tempfile::tempdir().unwrap();
    let root = outer.path().join("assets");
    std::fs::create_dir_all(root.join("fx")).unwrap();
    std::fs::write(outer.path().join("outside.fx.toml"), HIT).unwrap();
    std::fs::write(root.join("fx/火.fx.toml"), create_effect_source(PUFF)).unwrap();
    let mut fx = Effects::with_source(Directory::new(&root));
    assert!(fx.load("fx/../../outside.fx.toml").unwrap_err().to_string().contains("leads out"));

    let id = fx.load("FX\\火.fx.toml").unwrap();
    fx.update(0.0, &[]);
    std::fs::write(root.join("fx/火.fx.toml"), HIT).unwrap();
    wait_for_event(&mut fx, |event| *event == Event::Loaded(id));
    assert_eq!(fx.effect("火").unwrap().emitters().len(), 3);
}

#[test]
fn effects_resolve_by_path_name_or_stable_id() {
    let files = create_files();
    let mut fx = create_loaded_manager(files.clone());
    // The FNV-1a hash of "fx/hit.fx.toml", which network records store.
    let id = EffectId(0x8988_5fdb_5ca4_b033);
    assert_eq!(
        ["hit", "HIT", "./fx/Hit.fx.toml", "fx\\hit.fx.toml"].map(|text| fx.load(text).unwrap()),
        [id; 4]
    );
    assert!(fx.load("hitt").unwrap_err().to_string().contains("did you mean `hit`?"));
    files.insert("boss/hit.fx.toml", HIT).unwrap();
    fx.load("boss/hit.fx.toml").unwrap();
    assert!(
        fx.load("hit")
            .unwrap_err()
            .to_string()
            .contains("could be `fx/hit.fx.toml` or `boss/hit.fx.toml`")
    );
    assert!(
        fx.play(EffectId(1)).try_start().unwrap_err().to_string().contains("no effect has the id")
    );
}

#[test]
fn unused_effects_and_storage_are_freed() {
    let mut fx = create_empty_manager(create_files());
    fx.settings.keep_unused = 5.0;
    let [hit, ..] = ["hit", "puff", "stream", "marker", "strips"].map(|name| {
        let path = format!("fx/{name}.fx.toml");
        let handle = fx.play(&path).start();
        fx.kill(handle);
        path
    });
    fx.finish_loading().result().unwrap();
    let list_loaded_names = |fx: &Effects| {
        fx.effect_stats()
            .filter(|effect| effect.is_loaded)
            .map(|effect| effect.name.to_owned())
            .collect::<Vec<_>>()
    };
    fx.reserve("puff", 4);
    fx.play("marker").inactive().start();
    fx.play("stream").start();
    (0..500).for_each(|_| {
        fx.play(&hit).start();
        fx.play("stream").lasting(0.5).start();
    });
    run_for(&mut fx, 4.0);
    let peak = fx.stats().bytes;
    assert_eq!(list_loaded_names(&fx).len(), 5);
    run_for(&mut fx, 8.0);
    assert_eq!(
        list_loaded_names(&fx),
        ["fx/puff.fx.toml", "fx/stream.fx.toml", "fx/marker.fx.toml"]
    );
    assert!(fx.stats().bytes < peak / 20, "{} of {peak}", fx.stats().bytes);

    let unpooled = fx.play(&hit).release(Release::Unpooled).start();
    fx.finish_loading();
    let before = fx.stats().bytes;
    run_for(&mut fx, FRAME);
    assert!(
        fx.stats().bytes > before
            && fx.explain(unpooled) == InstanceStatus::Playing { particles: 40, lod: 0 }
    );
    run_until_ended(&mut fx, unpooled, &[]);
    assert_eq!(fx.stats().bytes, before, "unpooled storage is freed with its instance");

    fx.unload("stream");
    assert_eq!((collect_sprites(&fx), list_loaded_names(&fx).len()), (vec![], 3));
}

fn is_loaded(fx: &Effects, name: &str) -> bool {
    fx.effect(name).is_some()
}

#[test]
fn loaded_effects_stay_loaded() {
    let source = BlockingSource::new_blocked();
    let cues = "version = 1\n[[cue]]\nname = 'buff'\neffect = 'fx/marker.fx.toml'";
    source.files.insert("game.cues.toml", cues).unwrap();
    let mut fx = create_empty_manager(source.clone());
    source.unblock(&mut fx);
    fx.load("fx/hit.fx.toml").unwrap();
    fx.preload("fx/puff.fx.toml").unwrap();
    fx.load_cues("game.cues.toml").unwrap();
    fx.play("fx/stream.fx.toml").lasting(0.5).start();
    fx.finish_loading().result().unwrap();
    let run_idle = |fx: &mut Effects| (0..10).for_each(|_| update(fx, 60.0, &[]));
    let list_loaded =
        |fx: &Effects| ["hit", "puff", "marker", "stream"].map(|name| is_loaded(fx, name));

    let read_count = source.read_count.load(Ordering::Relaxed);
    for _ in 0..2 {
        run_idle(&mut fx);
        assert_eq!(list_loaded(&fx), [true, true, true, false]);
        assert_eq!(fx.pool_stats().count(), 0, "idle storage is freed");
        fx.play("hit").start();
        fx.play("puff").start();
        fx.play_cue("buff", Default::default()).start();
        update(&mut fx, FRAME, &[]);
        assert_eq!(collect_sprites(&fx).len(), 40 + 10 + 1);
    }
    assert_eq!(source.read_count.load(Ordering::Relaxed), read_count);

    // Once unloaded, an effect that a play call loads again is freed like any other.
    fx.unload("hit").result().unwrap();
    fx.unload_cues("Game.cues.toml").result().unwrap();
    assert!(fx.play_cue("buff", Default::default()).try_start().is_err());
    assert!(!fx.unload_cues("game.cues.toml").is_ok(), "the file is no longer loaded");
    fx.play("hit").start();
    fx.finish_loading().result().unwrap();
    assert_eq!(list_loaded(&fx), [true, true, true, false]);
    run_idle(&mut fx);
    assert_eq!(list_loaded(&fx), [false, true, false, false]);
}

#[test]
fn finish_loading_returns_a_failed_load() {
    let files = create_files();
    let cues = "version = 1\n[[cue]]\nname = 'buff'\neffect = 'absent.fx.toml'";
    files.insert("game.cues.toml", cues).unwrap();
    let mut fx = create_empty_manager(files.clone());
    let get_error = |fx: &mut Effects| fx.finish_loading().result().unwrap_err().to_string();
    fx.load_cues("game.cues.toml").unwrap();
    fx.preload("fx/puff.fx.toml").unwrap();
    assert!(get_error(&mut fx).contains("absent.fx.toml") && is_loaded(&fx, "puff"));
    assert!(fx.finish_loading().is_ok(), "a failure is returned once");
    update(&mut fx, 0.0, &[]);
    assert_eq!(fx.events().iter().filter(|event| matches!(event, Event::Error(_))).count(), 1);

    // A loading screen keeps updating, so the failure can come long before the call.
    fx.preload("missing.fx.toml").unwrap();
    wait_for_event(&mut fx, |event| matches!(event, Event::Error(_)));
    (0..3).for_each(|_| update(&mut fx, 60.0, &[]));
    assert!(get_error(&mut fx).contains("missing.fx.toml"));

    files.insert("missing.fx.toml", create_effect_source(PUFF)).unwrap();
    fx.preload("missing.fx.toml").unwrap();
    assert!(fx.finish_loading().is_ok() && is_loaded(&fx, "missing"));
}

#[test]
fn try_start_rejects_invalid_parameter_and_failed_effect() {
    let mut fx = create_manager();
    let owner = fx.add_owner_at(Vec3::ZERO);
    let get_error = |play: embra::Play| play.try_start().unwrap_err().to_string();
    assert!(get_error(fx.play("puff").set("powre", 3.0)).contains("did you mean `power`"));
    assert!(get_error(fx.play("puff").set("power", Vec3::ONE)).contains("is a number"));
    assert!(get_error(fx.play("puff").bind("goal", owner, "")).contains("unknown parameter"));
    assert!(fx.load("missing.fx.toml").is_err());
    assert!(get_error(fx.play("missing.fx.toml")).contains("missing.fx.toml"));
    assert!(!fx.emit("missing.fx.toml", &[Vec3::ZERO]).is_ok());
    assert_eq!(fx.stats().instances, 0);

    // `start` reports the parameter, and still plays.
    run_for(&mut fx, FRAME);
    fx.play("puff").set("powre", 3.0).start();
    assert!(matches!(run_for(&mut fx, FRAME)[..], [Event::Error(_)]));
    assert_eq!(collect_sprites(&fx).len(), 10);
}
