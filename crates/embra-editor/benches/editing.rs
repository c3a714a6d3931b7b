//! Measures the CPU time of an edit, a seek and a UI frame, without rendering. Prints a Markdown table.

use std::path::Path;
use std::time::{Duration, Instant};

use egui_kittest::Harness;
use embra_editor::Editor;
use embra_editor::model::{Document, ItemPath, Storage, tree};
use embra_editor::preview::DocumentPreview;
use embra_effect::assets::LIBRARY;

const ROUND_COUNT: u32 = 9;
const SEEK_POSITION_COUNT: u32 = 20;
/// The table has this many library effects: those with the slowest edits.
const REPORTED_EFFECT_COUNT: usize = 4;

struct Measurement {
    label: String,
    /// An edit, at the playback time with the slowest seek.
    edit_ms: f64,
    /// The slowest seek.
    seek_ms: f64,
    frame_ms: f64,
}

/// Returns the median time of `run_round` in milliseconds. `run_round` receives the round's index.
fn measure_median_ms(mut run_round: impl FnMut(u32)) -> f64 {
    let measure_round = |round_index| {
        let start = Instant::now();
        run_round(round_index);
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut samples: Vec<_> = (0..ROUND_COUNT).map(measure_round).collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn measure_frame_ms(source: &str) -> f64 {
    let directory = tempfile::tempdir().unwrap();
    let storage = Storage::new(directory.path()).unwrap();
    let file = directory.path().join("bench.fx.toml");
    std::fs::write(&file, source).unwrap();
    let builder = Harness::builder()
        .with_size([1560.0, 940.0])
        .with_accessibility_check(false)
        .with_step_dt(1.0 / 60.0);
    let mut window = builder.build_eframe(|context| Editor::new(context, storage, &[file]));
    window.run_steps(60);
    measure_median_ms(|_| window.step())
}

fn measure_effect(label: String, source: &str) -> Measurement {
    let mut document = Document::new_untitled(Path::new("bench.fx.toml"), source);
    let mut preview = DocumentPreview::new(&document).unwrap();
    preview.player.manager.settings.threads = false;
    preview.player.manager.settings.reload = false;
    preview.sync_with_document(&document, Duration::MAX);
    let duration = preview.get_duration();
    let (seek_ms, slowest_time) = (1..=SEEK_POSITION_COUNT)
        .map(|position| duration * position as f32 / SEEK_POSITION_COUNT as f32)
        .map(|time| (measure_median_ms(|_| preview.seek(time)), time))
        .max_by(|(ms, _), (other_ms, _)| ms.total_cmp(other_ms))
        .unwrap();
    preview.seek(slowest_time);
    let path = ItemPath::new(if source.contains("[[emitter]]") { "emitter" } else { "include" }, 0);
    let edit_ms = measure_median_ms(|round_index| {
        let offset = vec![0.0, 0.01 * f64::from(round_index + 1), 0.0];
        document
            .modify_data(|data| path.modify_item(data, |item| tree::set(item, "offset", offset)));
        preview.sync_with_document(&document, Duration::MAX);
        assert_eq!(preview.error, None);
    });
    Measurement { label, edit_ms, seek_ms, frame_ms: measure_frame_ms(source) }
}

/// Returns an effect with 20 copies of the five emitters of `fire`.
fn create_large_effect() -> String {
    let (_, fire) = LIBRARY.iter().find(|(name, _)| *name == "fire").unwrap();
    let (header, emitters) = fire.split_at(fire.find("[[emitter]]").unwrap());
    let copies = (0..20).map(|index| emitters.replace("name = \"", &format!("name = \"{index} ")));
    copies.fold(header.to_owned(), |source, copy| source + &copy)
}

fn main() {
    let mut measurements: Vec<_> =
        LIBRARY.iter().map(|(name, source)| measure_effect(format!("`{name}`"), source)).collect();
    measurements.sort_by(|a, b| b.edit_ms.total_cmp(&a.edit_ms));
    measurements.truncate(REPORTED_EFFECT_COUNT);
    measurements.push(measure_effect("100 emitters".into(), &create_large_effect()));
    println!("| Effect | Edit, ms | Scrub, ms | Frame, ms |\n|---|---|---|---|");
    for Measurement { label, edit_ms, seek_ms, frame_ms } in measurements {
        println!("| {label} | {edit_ms:.1} | {seek_ms:.2} | {frame_ms:.1} |");
    }
}
