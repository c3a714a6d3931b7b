//! Tests of path baking and of playing baked paths.

use embra::{AssetPath, Effect, Memory, Pose, Recording, Sprite, bake_paths};
use embra_effect::assets::{Assets, BakedPaths};
use embra_effect::{Description, Error};
use embra_sim::Simulation;
use glam::Vec3;

const THROW: &str = "looping = true\nrate = 50\nlifetime = { min = 1, max = 2 }\nspeed = 5\nshape = { type = 'cone', angle = 0 }\n\
    offset = [1, 0, 0]\nmodule = [{ type = 'gravity', acceleration = [2, -8, 0] }, 'size_over_life']\nsize = 3";

/// Compiles an emitter with `keys`, and with `contents` as the file `art/a`.
fn compile_with_file(keys: &str, contents: impl Into<Vec<u8>>) -> Result<Effect, Error> {
    let files = Memory::new();
    files.insert("a.fx.toml", format!("version = 1\n[[emitter]]\n{keys}"))?;
    files.insert("art/a", contents)?;
    Assets::new(files).load(&AssetPath::new("a.fx.toml")?).0
}

/// Plays `effect` at `pose` for `frame_count` frames at 30 Hz, and returns its sprites.
fn simulate_frames(effect: Effect, pose: Pose, frame_count: usize) -> Vec<Sprite> {
    let mut simulation = Simulation::new(effect);
    simulation.play(pose, 4).unwrap();
    for _ in 0..frame_count {
        simulation.step(1.0 / 30.0).unwrap();
    }
    simulation.batches().flat_map(|batch| batch.sprites).copied().collect()
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

fn bake_emitter(keys: &str) -> BakedPaths {
    let description = Description::parse(&format!("version = 1\n[[emitter]]\n{keys}")).unwrap();
    let recording = Recording { emitter: 0, paths: 64, points: 32, seed: 1 };
    bake_paths(&Assets::new(Memory::new()), &AssetPath::ROOT, &description, recording, drop)
        .unwrap()
}

#[test]
fn baked_paths_are_relative_to_the_instance_pose() {
    let paths = bake_emitter(THROW);
    assert!(
        paths.lifetimes.len() == 64
            && paths.lifetimes.iter().all(|life| (0.99..2.01).contains(life))
    );
    let effect = compile_with_file(&format!("baked = 'art/a'\n{THROW}"), paths.to_bytes()).unwrap();
    let radius = effect.get_conservative_bounds(false).radius;
    let pose = Pose {
        rotation: glam::Quat::from_rotation_y(90_f32.to_radians()),
        ..Pose::at([0.0, 0.0, 7.0])
    };
    let sprites = simulate_frames(effect, pose, 90);
    assert!((65..85).contains(&sprites.len()) && radius < 12.0);
    for sprite in sprites {
        // The local X coordinate, which the pose rotates to world -Z, is 1 + t².
        let seconds = (6.0 - sprite.position[2]).max(0.0).sqrt();
        let expected =
            Vec3::from([0.0, 5.0 * seconds - 4.0 * seconds * seconds, 6.0 - seconds * seconds]);
        let tolerance = if seconds > 0.2 { 0.03 } else { 0.15 };
        assert_near(expected.distance(sprite.position.into()), 0.0, tolerance);
        assert_near(sprite.size, 3.0 * (1.0 - sprite.life), 1e-4);
    }
}

#[test]
fn version_1_file_round_trips_and_truncated_file_is_rejected() {
    let stored = include_bytes!("two_paths.v1.paths");
    let expected = BakedPaths {
        lifetimes: vec![1.0, 2.5],
        points: vec![[0.0; 3], [1.0, 2.0, 3.0], [0.5; 3], [-4.0, 0.0, 0.25]],
        fingerprint: None,
    };
    assert_eq!(
        (BakedPaths::from_bytes(stored), &expected.to_bytes()[..]),
        (Ok(expected.clone()), &stored[..])
    );
    for len in 0..stored.len() {
        let error = compile_with_file("rate = 1\nbaked = 'art/a'", &stored[..len]).unwrap_err();
        assert_eq!(error.key(), "emitter[0].baked");
    }
    let newer = [&stored[..8], &[3], &stored[9..]].concat();
    assert!(BakedPaths::from_bytes(&newer).unwrap_err().to_string().contains("version 3"));
}

/// Returns whether an emitter with the keys `after` rejects the paths that were baked from `before`.
fn is_stale(before: &str, after: &str) -> bool {
    let keys = format!("baked = 'art/a'\n{after}");
    let effect = compile_with_file(&keys, bake_emitter(before).to_bytes()).unwrap();
    effect.warnings().iter().any(|warning| warning.message().contains("stale"))
}

#[test]
fn emitter_changed_after_its_bake_is_simulated() {
    let changed = THROW.replace("speed = 5", "speed = 9");
    let keys = format!("baked = 'art/a'\n{changed}");
    let effect = compile_with_file(&keys, bake_emitter(THROW).to_bytes()).unwrap();
    assert_eq!(effect.warnings()[0].key(), "emitter[0].baked");
    let unbaked = compile_with_file(&changed, []).unwrap();
    assert_eq!(
        simulate_frames(effect, Pose::IDENTITY, 30),
        simulate_frames(unbaked, Pose::IDENTITY, 30)
    );
}

#[test]
fn bake_is_stale_after_motion_changes_only() {
    for (old, new, expected) in [
        ("max = 2", "max = 3", true),
        ("angle = 0", "angle = 1", true),
        ("[1, 0, 0]", "[1, 1, 0]", true),
        ("-8, 0]", "-8, 0], enabled = false", true),
        ("'size_over_life'", "'drag'", true),
        ("'size_over_life'", "'color_over_life', { type = 'script', draw.size = 2 }", false),
        ("'size_over_life'", "{ type = 'drag', enabled = false }", false),
        ("rate = 50", "rate = 9\nduration = 4\nname = 'renamed'", false),
        ("size = 3", "size = 1\ncolor = '#ff0000'\ndraw.blend = 'additive'", false),
        ("speed = 5", "speed = 5.0\norientation = [0, 0, 0]", false),
    ] {
        assert_eq!(is_stale(THROW, &THROW.replace(old, new)), expected, "{old} to {new}");
    }
    // Each case has one `VALUE` that the motion may depend on.
    for (keys, expected) in [
        ("size = VALUE\nmodule = [{ type = 'gravity', scale = 'Size' }]", true),
        ("size = VALUE\nmodule = [{ type = 'collision', radius = 0.5 }]", true),
        ("size = VALUE\nmodule = ['collision']", false),
        ("tracks.gust = 'power'\nspeed = '2*gust'\n[params]\npower = VALUE", true),
        ("size = 'power'\n[params]\npower = VALUE", false),
    ] {
        let [before, after] =
            ["1", "2"].map(|value| format!("rate = 9\n{}", keys.replace("VALUE", value)));
        assert!(!is_stale(&before, &before), "{keys}");
        assert_eq!(is_stale(&before, &after), expected, "{keys}");
    }
}

#[test]
fn bake_is_stale_after_a_named_file_changes() {
    for (module, text) in [
        ("script", "version = 1\nforces.drag = VALUE\n"),
        ("vector_field", "2,1,1,0,0,0,1,1,1,\n0,0,0,\nVALUE,0,0,\n"),
    ] {
        let files = Memory::new();
        let assets = Assets::new(files.clone());
        let description = Description::parse(&format!(
            "version = 1\n[[emitter]]\nrate = 9\nbaked = 'a.paths'\nmodule = [{{ type = '{module}', file = 'b' }}]"
        ))
        .unwrap();
        files.insert("b", text.replace("VALUE", "1")).unwrap();
        let recording = Recording { emitter: 0, paths: 4, points: 4, seed: 1 };
        let paths = bake_paths(&assets, &AssetPath::ROOT, &description, recording, drop).unwrap();
        files.insert("a.paths", paths.to_bytes()).unwrap();
        let count_warnings = |text: String| {
            files.insert("b", text).unwrap();
            assets.compile(&description, &AssetPath::ROOT).unwrap().warnings().len()
        };
        assert_eq!(count_warnings(text.replace("VALUE", "1").replace('\n', "\r\n")), 0);
        assert_eq!(count_warnings(text.replace("VALUE", "2")), 1);
    }
}

#[test]
fn version_1_paths_play_unless_they_outlive_the_emitter() {
    let stored = include_bytes!("two_paths.v1.paths");
    for (keys, message, lifetime) in
        [("", "version 1", 2.5), ("lifetime = 3", "version 1", 2.5), ("lifetime = 2", "stale", 2.0)]
    {
        let effect =
            compile_with_file(&format!("rate = 1\nbaked = 'art/a'\n{keys}"), stored).unwrap();
        assert!(effect.warnings()[0].message().contains(message), "{keys}");
        assert_near(effect.get_conservative_bounds(false).lifetime, lifetime, 1e-3);
    }
}

/// Fails if a change to the fingerprint would make the bakes that users have stored stale.
#[test]
fn stored_version_2_fingerprint_still_matches() {
    let stored = include_bytes!("throw.v2.paths");
    let keys = format!("baked = 'art/a'\n{THROW}");
    assert_eq!(compile_with_file(&keys, stored).unwrap().warnings(), []);
    assert_eq!(BakedPaths::from_bytes(stored).unwrap().to_bytes(), stored);
    assert!((0..stored.len()).all(|length| BakedPaths::from_bytes(&stored[..length]).is_err()));
}
