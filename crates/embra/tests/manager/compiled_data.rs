//! Loading without file access: bytes and compiled cues that the host supplies.

use std::collections::BTreeMap;

use embra::cues::{CompiledCueFile, Context, CueContent, CueId, ParsedCueFile};
use embra::{Error, PendingEffect, Request};

use crate::*;

/// An uncompressed TGA image of one white pixel.
const PIXEL: [u8; 21] = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 255, 255, 255];

fn parse_path(path: &str) -> AssetPath {
    AssetPath::new(path).unwrap()
}

fn take_sorted_requests(pending: &mut PendingEffect) -> Vec<String> {
    let mut paths: Vec<_> = pending.take_requests().iter().map(AssetPath::to_string).collect();
    paths.sort();
    paths
}

#[test]
fn pending_effect_lists_dependencies_and_matches_direct_load() {
    let root = "version = 1\ninclude = [{ file = 'parts/smoke.fx.toml' }, { file = 'builtin:fire' }]\n\
        [[emitter]]\nrate = 64\ndraw.texture = '../a.tga'\nmodule = [{ type = 'script', file = 'lift.module.toml' }]\n\
        [[emitter]]\nenabled = false\ndraw.texture = 'unused.tga'";
    let smoke = "version = 1\n[[emitter]]\nrate = 32\ndraw.texture = 'b.tga'\n[[emitter]]\ndraw.texture = '../../a.tga'";
    let contents: BTreeMap<&str, &[u8]> = BTreeMap::from([
        ("fx/root.fx.toml", root.as_bytes()),
        ("fx/parts/smoke.fx.toml", smoke.as_bytes()),
        ("fx/lift.module.toml", b"version = 1\ndraw.size = 'size * 2'"),
        ("a.tga", &PIXEL),
        ("fx/parts/b.tga", &PIXEL),
    ]);

    let mut fx = Effects::with_host_loader();
    let handle = fx.play("fx/root.fx.toml").start();
    let [Request::Load { id, name }] = &fx.take_requests()[..] else {
        panic!("expected one request")
    };
    let mut pending = PendingEffect::new(parse_path(name));
    let mut result = None;
    for expected_paths in [
        &["fx/root.fx.toml"][..],
        &["a.tga", "fx/lift.module.toml", "fx/parts/smoke.fx.toml"],
        &["fx/parts/b.tga"],
    ] {
        assert_eq!(take_sorted_requests(&mut pending), expected_paths);
        assert!(pending.supply(&parse_path("unrequested.tga"), Ok(PIXEL.into())).is_none());
        for path in expected_paths {
            assert!(result.is_none(), "the effect completed before `{path}` was supplied");
            result = pending.supply(&parse_path(path), Ok(contents[path].into()));
        }
    }
    fx.provide(*id, Ok(result.unwrap().unwrap())).result().unwrap();
    run_for(&mut fx, 0.5);

    let files = Memory::new();
    contents.iter().for_each(|(path, bytes)| files.insert(path, *bytes).unwrap());
    let mut reference = Effects::with_source(files);
    reference.load("fx/root.fx.toml").unwrap();
    reference.play("root").start();
    run_for(&mut reference, 0.5);
    assert!(fx.is_alive(handle) && fx.stats().particles > 48);
    assert_eq!(collect_sprites(&fx), collect_sprites(&reference));
}

#[test]
fn pending_effect_reports_missing_dependency_and_syntax_error() {
    let path = parse_path("a.fx.toml");
    let mut pending = PendingEffect::new(path.clone());
    let source = create_effect_source("draw.texture = 'missing.png'");
    assert!(pending.supply(&path, Ok(source.into())).is_none());
    let result = pending.supply(
        &parse_path("missing.png"),
        Err(io::Error::new(io::ErrorKind::NotFound, "HTTP 404")),
    );
    let Some(Err(Error::File(error))) = result else { panic!("expected a file error") };
    assert_eq!(error.location().unwrap().line, 4);
    assert!(
        error.message().contains("missing.png") && error.message().contains("HTTP 404"),
        "{error}"
    );

    let result = PendingEffect::new(path.clone()).supply(&path, Ok("version = [".into()));
    assert!(matches!(result, Some(Err(Error::File(_)))));
}

#[test]
fn pending_effect_requests_gltf_buffer() {
    let gltf = r#"{
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "triangle.bin", "byteLength": 36 }]
    }"#;
    let positions = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let mut pending = PendingEffect::new(parse_path("a.fx.toml"));
    let mut result = None;
    for (path, bytes) in [
        (
            "a.fx.toml",
            create_effect_source("draw = { type = 'mesh', file = 'triangle.gltf' }").into(),
        ),
        ("triangle.gltf", gltf.into()),
        ("triangle.bin", positions.map(f32::to_le_bytes).concat()),
    ] {
        assert!(result.is_none());
        assert_eq!(take_sorted_requests(&mut pending), [path]);
        result = pending.supply(&parse_path(path), Ok(bytes));
    }
    assert_eq!(result.unwrap().unwrap().emitters().len(), 1);
}

fn compile_every_key() -> CompiledCueFile {
    let files = Memory::new();
    files.insert("cues/game.cues.toml", cues::EVERY_KEY).unwrap();
    ParsedCueFile::read(&files, &parse_path("cues/game.cues.toml"))
        .0
        .unwrap()
        .get_compiled()
        .clone()
}

#[test]
fn serialized_cues_play_like_their_source() {
    let compiled = compile_every_key();
    let deserialized = serde_json::from_str(&serde_json::to_string(&compiled).unwrap()).unwrap();
    assert_eq!(compiled, deserialized);

    let [from_source, from_data] = [None, Some(&deserialized)].map(|replacement| {
        let (mut fx, _, hero, enemy) = cues::create_manager_with_cues(cues::EVERY_KEY);
        if let Some(file) = replacement {
            fx.unload_cues("cues/game.cues.toml").result().unwrap();
            fx.add_compiled_cues(file).unwrap();
        }
        fx.add_group("late", 1);
        let scope = fx.cast(&compiled.skills[0].name).by(enemy).on(hero).try_start().unwrap();
        fx.execute(scope).result().unwrap();
        run_for(&mut fx, 1.0);
        collect_sprites(&fx)
    });
    assert!(!from_source.is_empty() && from_source == from_data);
}

#[test]
fn corrupt_compiled_cues_are_rejected() {
    let corruptions: [fn(&mut CompiledCueFile); 6] = [
        |file| file.skills[0].phases[0].cues[0].cue_index = 99,
        |file| file.skills[0].phases[0].cues[0].delay_seconds = f32::NAN,
        |file| file.cues[1].warm_up_seconds = -1.0,
        |file| file.cues[1].rules.offset.position.x = f32::INFINITY,
        |file| file.cues[1].content = CueContent::Effect("../outside.fx.toml".into()),
        |file| file.path = "/absolute.cues.toml".into(),
    ];
    for corrupt in corruptions {
        let mut file = compile_every_key();
        corrupt(&mut file);
        let mut fx = Effects::with_host_loader();
        assert!(matches!(fx.add_compiled_cues(&file), Err(Error::Invalid(_))));
        let id = CueId::of(&file.cues[0].name);
        assert_eq!(fx.play_cue(id, Context::default()).try_start(), Err(Error::UnknownCueId(id)));
        assert_eq!(fx.take_requests(), []);
    }
}

#[test]
fn blocking_load_of_host_loaded_effect_is_rejected() {
    let mut fx = Effects::with_host_loader();
    assert_eq!(fx.load("a.fx.toml"), Err(Error::LoadedByHost));
    assert!(fx.load("builtin:fire").is_ok());
}
