//! Checks that `sim`, `render`, `play` and the editor show the same particles. These are unit tests
//! because only a window exposes the state of `play`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;
use embra::Camera;
use embra_editor::model::Document;
use embra_editor::preview::DocumentPreview;
use embra_preview::{DEFAULT_FPS, OffscreenRenderer, PreviewPlayer};
use glam::Mat4;
use serde_json::Value;
use tempfile::TempDir;

use crate::arguments::{Arguments, Command};
use crate::viewer::entry::{POLL_INTERVAL, ViewerEntry};

const END_TIME: f64 = 1.0;
const IMAGE_SIZE: [u32; 2] = [64, 64];

/// Without ray casts, the first particles would fall 4 m below the ground by [`END_TIME`].
const PHYSICS_EFFECT: &str = "version = 1
    preview = { movement = 'circle', height = 1 }
    [[emitter]]
    rate = 200
    lifetime = 3
    speed = 1
    size = 0.1
    module = ['gravity', { type = 'collision', solids = ['physics'] }]";

/// A game would never play this effect, because of `max_instances`.
const CAPPED_EFFECT: &str = "version = 1
    scalability.max_instances = 0
    [[emitter]]
    rate = 200
    lifetime = { min = 0.3, max = 0.6 }
    max_particles = 50";

struct EffectFile {
    path: PathBuf,
    _directory: TempDir,
}

fn write_effect(source: &str) -> EffectFile {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.fx.toml");
    fs::write(&path, source).unwrap();
    EffectFile { path, _directory: directory }
}

/// Runs `sim` or `render` on `file` up to [`END_TIME`], and returns the JSON report.
fn run_command(name: &str, file: &Path, options: &[&str]) -> Value {
    let time = END_TIME.to_string();
    let words = [&["embra", name, file.to_str().unwrap(), "--time", &time], options].concat();
    let report = match Arguments::parse_from(words).command {
        Command::Sim(arguments) => crate::sim::run(&arguments),
        Command::Render(arguments) => crate::render::run(&arguments),
        _ => panic!("unsupported command `{name}`"),
    };
    report.unwrap().json
}

/// Returns the lengths of the steps that `sim` and `render` take up to [`END_TIME`].
fn list_steps() -> Vec<f32> {
    let mut time = 0.0;
    let get_step = |frame_number: u32| {
        let seconds = (f64::from(frame_number) / DEFAULT_FPS - time) as f32;
        time += f64::from(seconds);
        seconds
    };
    (1..=(END_TIME * DEFAULT_FPS) as u32).map(get_step).collect()
}

fn open_in_editor(file: &Path) -> DocumentPreview {
    let document = Document::open(file).unwrap();
    let mut preview = DocumentPreview::new(&document).unwrap();
    preview.sync_with_document(&document, Duration::MAX);
    preview
}

fn format_hash(player: &PreviewPlayer) -> String {
    format!("{:016x}", player.manager.hash())
}

/// Asserts that `embra render` writes the image that the particles of `player` produce.
fn assert_render_matches(file: &Path, player: &PreviewPlayer) {
    let output = file.with_file_name("a.png");
    let options = ["--size", "64x64", "--no-ground", "-o", output.to_str().unwrap()];
    let report = run_command("render", file, &options);
    let [view, projection] = ["view", "projection"].map(|key| {
        Mat4::from_cols_array(&serde_json::from_value(report["camera"][key].clone()).unwrap())
    });
    let mut renderer = OffscreenRenderer::new().unwrap();
    renderer.stage.ground = None;
    renderer.stage.bloom = true;
    let expected =
        renderer.render_frame(player, &Camera::new(view, projection), IMAGE_SIZE).unwrap();
    assert!(expected.chunks(4).any(|pixel| pixel != &expected[..4]), "the image is blank");
    assert!(image::open(output).unwrap().into_rgba8().into_raw() == expected, "the images differ");
}

/// Asserts that all four players have the same particles at [`END_TIME`]. Returns the `sim` report.
fn assert_players_agree(file: &Path) -> Value {
    let report = run_command("sim", file, &[]);
    let mut viewer = ViewerEntry::open(file).unwrap();
    let mut editor = open_in_editor(file);
    for seconds in list_steps() {
        viewer.update(seconds).unwrap();
        editor.advance(seconds);
    }
    assert_eq!(report["hash"], format_hash(&viewer.player), "play");
    assert_eq!(report["hash"], format_hash(&editor.player), "editor");
    assert_render_matches(file, &viewer.player);
    report
}

#[test]
fn players_agree_on_physics_collider() {
    let file = write_effect(PHYSICS_EFFECT);
    let report = assert_players_agree(&file.path);
    assert!(report["live"].as_u64() >= Some(200), "{report}");
    let min_height = report["bounds"]["min"][1].as_f64().unwrap();
    assert!((-0.2..0.1).contains(&min_height), "{report}");
}

#[test]
fn editor_seek_matches_playback_with_physics_collider() {
    let file = write_effect(PHYSICS_EFFECT);
    let mut editor = open_in_editor(&file.path);
    // A seek starts a new instance, and the hash includes the index of the instance's slot.
    let list_positions = |editor: &DocumentPreview| -> Vec<_> {
        let sprites = editor.player.manager.batches().flat_map(|batch| batch.sprites);
        sprites.map(|sprite| sprite.position).collect()
    };
    list_steps().into_iter().for_each(|seconds| editor.advance(seconds));
    let expected = list_positions(&editor);
    assert!(expected.len() >= 200);
    editor.seek(END_TIME as f32);
    assert_eq!(list_positions(&editor), expected);
}

#[test]
fn players_agree_on_capped_effect() {
    let file = write_effect(CAPPED_EFFECT);
    let report = assert_players_agree(&file.path);
    assert!((40..=50).contains(&report["live"].as_u64().unwrap()), "{report}");
    assert!(report["emitters"][0]["dropped"].as_u64() > Some(0), "{report}");
}

#[test]
fn viewer_reloads_valid_saves_and_reports_invalid_saves() {
    let create_source =
        |keys: &str| format!("version = 1\n[[emitter]]\nlifetime = 9\nbursts = [{{ {keys} }}]");
    let file = write_effect(&create_source("count = 5"));
    let mut viewer = ViewerEntry::open(&file.path).unwrap();
    viewer.update(0.1).unwrap();
    for (keys, expected_count, expects_error) in
        [("cuont = 700", 5, true), ("count = 70", 70, false)]
    {
        fs::write(&file.path, create_source(keys)).unwrap();
        std::thread::sleep(POLL_INTERVAL);
        viewer.update(0.1).unwrap();
        assert_eq!(viewer.player.manager.stats().particles, expected_count);
        assert_eq!(viewer.reload_error.is_some(), expects_error);
    }
}
