//! The fuzz target of each input format.

use embra::effect::Description;
use embra::effect::assets::Assets;
use embra::effect::settings::{Data, write_keys};
use embra::{AssetPath, Memory, Pack, PlayRecord};

use crate::playback::{create_manager, run_updates};

/// The effect that the cues and records of the seed corpus play.
const MARKER_EFFECT: &str =
    "params.power = 1\n[[emitter]]\nlooping = true\nrate = 20\nsize = 'power'";

pub(crate) fn read(reader: &str, bytes: &[u8]) {
    // The remaining formats are files that an emitter's keys refer to.
    let uses: &[&str] = match reader {
        "effect" => return fuzz_effect(bytes),
        "expression" => return fuzz_expression(bytes),
        "cues" => return fuzz_cues(bytes),
        "pack" => return fuzz_pack(bytes),
        "record" => return fuzz_records(bytes),
        "scene" => return fuzz_scene(bytes),
        "paths" => &["baked = 'a.tga'"],
        "module" => &["attributes.heat = 1\nmodule = [{ type = 'script', file = 'a.tga' }]"],
        "field" => &["module = [{ type = 'vector_field', file = 'a.tga' }]"],
        "model" => &[
            "shape = { type = 'mesh', file = 'a.tga' }\ndraw = { type = 'mesh', file = 'a.tga' }",
            "module = [{ type = 'kill_volume', solids = [{ type = 'distance_field', file = 'a.tga', resolution = 4 }] }]",
        ],
        "image" => &[
            "shape = { type = 'image', file = 'a.tga' }",
            "module = [{ type = 'kill_volume', solids = [{ type = 'height_field', file = 'a.tga' }] }]",
        ],
        _ => panic!("there is no reader `{reader}`"),
    };
    // Only TGA is detected by file extension. The other formats have a signature or a dedicated key.
    let files = Memory::new();
    files.insert("a.tga", bytes).unwrap();
    play_keys(&files, select_use::<&str>(uses, bytes));
}

/// Selects one of `uses` by the length of `bytes`, since compiling dominates the time of a run.
fn select_use<'a, T>(uses: &'a [T], bytes: &[u8]) -> &'a T {
    &uses[bytes.len() % uses.len()]
}

fn play_effect_file(files: &Memory, text: &[u8]) {
    files.insert("a.fx.toml", text).unwrap();
    let (mut fx, owner) = create_manager(files.clone());
    match fx.load("a.fx.toml") {
        Ok(effect) => {
            fx.play(effect).on(owner, "hand").start();
            run_updates(&mut fx, owner);
        }
        Err(error) => {
            assert!(error.to_string().contains(':'), "the error has no location: {error}")
        }
    }
}

fn play_keys(files: &Memory, keys: &str) {
    let text = format!("version = 1\nparams.power = 1\n[[emitter]]\nbursts = [{{}}]\n{keys}");
    play_effect_file(files, text.as_bytes());
}

/// Plays the effect, and checks that its description round-trips, as the editor requires.
fn fuzz_effect(bytes: &[u8]) {
    play_effect_file(&Memory::new(), bytes);
    if let Some(description) =
        str::from_utf8(bytes).ok().and_then(|text| Description::parse(text).ok())
    {
        let written = write_keys(&description);
        let reparsed = Description::parse(&format!("version = 1\n{written}")).unwrap();
        assert_eq!(written, write_keys(&reparsed));
    }
}

/// Uses the expression as each value type, and at each evaluation stage.
fn fuzz_expression(bytes: &[u8]) {
    let text = Data::from(&*String::from_utf8_lossy(bytes));
    let uses = [
        format!("rate = {text}\nmax_particles = 50"),
        format!("size = {text}\nlifetime = {text}"),
        format!("module = [{{ type = 'gravity', acceleration = {text} }}]"),
        format!("module = [{{ type = 'color_over_life', color = {text} }}]"),
    ];
    play_keys(&Memory::new(), select_use::<String>(&uses, bytes));
}

/// Imports a Godot scene, which also compiles the result.
fn fuzz_scene(bytes: &[u8]) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.tscn");
    std::fs::write(&path, bytes).unwrap();
    _ = embra_import::Importer::new().import(&path, &directory.path().join("a.fx.toml"));
}

fn create_cue_files(text: &[u8]) -> Memory {
    let files = Memory::new();
    for name in ["marker", "stream", "puff", "hit"] {
        files
            .insert(&format!("fx/{name}.fx.toml"), format!("version = 1\n{MARKER_EFFECT}"))
            .unwrap();
    }
    files.insert("cues/a.cues.toml", text).unwrap();
    files
}

fn fuzz_cues(bytes: &[u8]) {
    let files = create_cue_files(bytes);
    let path = AssetPath::new("cues/a.cues.toml").unwrap();
    _ = embra::cues::check_cue_file(&Assets::new(files.clone()), &path);
    let (mut fx, owner) = create_manager(files);
    if fx.load_cues(path.as_str()).is_err() {
        return;
    }
    fx.finish_loading();
    let enemy = fx.add_owner(&["blade"]);
    fx.set_override_sets(enemy, &["winter"]);
    fx.move_owner(enemy, [0.0, 0.0, 5.0]);
    // The skills of the seed files.
    let scopes = ["bless", "slash", "shoot", "drain", "plague"].map(|skill| {
        let cast = fx.cast(skill).by(enemy).on(owner).surface("metal");
        let scope = cast.aimed_at([3.0, 0.0, 0.0]).start();
        fx.execute(scope);
        fx.trigger(scope, "hit").start_chain(&[owner, enemy]);
        scope
    });
    run_updates(&mut fx, owner);
    fx.remove_owner(enemy);
    scopes.into_iter().for_each(|scope| _ = fx.end_scope(scope));
    run_updates(&mut fx, owner);
}

/// Applies a list of records, since a later record can update the instance of an earlier record.
fn fuzz_records(bytes: &[u8]) {
    let Ok(records) = serde_json::from_slice::<Vec<PlayRecord>>(bytes) else { return };
    let cues = include_bytes!("../../crates/embra/tests/manager/every_key.v1.cues.toml");
    let (mut fx, owner) = create_manager(create_cue_files(cues));
    fx.load_cues("cues/a.cues.toml").unwrap();
    fx.finish_loading().result().unwrap();
    for record in &records {
        if let Ok(handle) = fx.apply(record) {
            run_updates(&mut fx, owner);
            _ = fx.record(handle);
        }
    }
}

/// Updates the checksum first, since nearly every input would otherwise be rejected.
fn fuzz_pack(bytes: &[u8]) {
    let mut bytes = bytes.to_vec();
    embra::asset::pack::update_checksum(&mut bytes);
    let Ok(pack) = Pack::from_bytes(bytes) else { return };
    let (mut fx, owner) = create_manager(Memory::new());
    if fx.add_pack("pack", &pack).is_ok() {
        for packed in pack.get_effects() {
            fx.play(&packed.name).on(owner, "hand").start();
        }
        fx.update(0.016, &[]);
        fx.update(0.1, &[]);
        fx.unload_pack("pack").result().unwrap();
    }
}
