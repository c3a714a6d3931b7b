//! Imports a corpus of real files, which is not part of this repository.

use std::sync::Arc;

use embra_import::Loss;
use embra_preview::{BoundsAnalysis, OffscreenRenderer, PlayerSettings};
use proptest::prelude::*;

use crate::corrupt_files::{
    apply_mutations, arbitrary_mutations, count_compiled_emitters, seeded_config,
};
use crate::unread_settings::list_unknown_settings;
use crate::*;

const CORPUS_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/corpus");
/// Lists every file in the corpus.
const MANIFEST_TABLE: &str = "MANIFEST.tsv";
/// Lists the files that refer to assets which the corpus lacks.
const MISSING_ASSETS_TABLE: &str = "MISSING.tsv";

/// The files that have all their assets, and still do not convert to a complete and visible effect.
/// The test fails on any other failure, and also if one of these files no longer fails.
const KNOWN_FAILURES: [(&str, Failure); 3] = [
    // The root emits only when a script tells it to, and every other system is its sub-emitter.
    (
        "unity/microsoft+MRDL_Unity_Surfaces/Assets/Surfaces/ArtAssets/Growbies/Particles/CanopyParticle_Neutral.prefab",
        Failure::BlankThumbnail,
    ),
    // The root's renderer has no material, and the other systems are inactive.
    (
        "unity/oculus-samples+Unity-SpiritSling/Assets/SpiritSling/TableTop/Art/01_VFX/VFX_Clouds/Prefabs/MediumClouds.prefab",
        Failure::BlankThumbnail,
    ),
    // The root emits only when a script tells it to, and the only other active system is its sub-emitter.
    (
        "unity/oculus-samples+Unity-SpiritSling/Assets/SpiritSling/TableTop/Art/01_VFX/VFX_Clouds/Prefabs/Rain.prefab",
        Failure::BlankThumbnail,
    ),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Failure {
    /// The report has a note with [`Loss::DroppedSimulation`].
    DroppedSimulationSetting,
    /// The effect emits particles, but its thumbnail shows only the background.
    BlankThumbnail,
}

/// Extracts the archive `name` to a temporary directory. Outside CI, returns `None` if there is no corpus.
fn extract_corpus(name: &str) -> Option<tempfile::TempDir> {
    let archive_path = format!("{CORPUS_DIRECTORY}/{name}.tar.xz");
    if !Path::new(&archive_path).exists() {
        assert!(std::env::var_os("CI").is_none(), "there is no corpus at {archive_path}");
        // The test harness captures `eprintln!`, but not direct writes.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipped: there is no ../shared/corpus\n",
        )
        .unwrap();
        return None;
    }
    let directory = tempfile::tempdir().unwrap();
    let status = std::process::Command::new("tar")
        .args(["-xf", &archive_path])
        .current_dir(&directory)
        .status();
    assert!(status.unwrap().success());
    Some(directory)
}

/// Reads the first column of the TSV file at `table_path`, without the header.
fn read_paths(table_path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(table_path).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').next().unwrap().into()).collect()
}

/// Whether every pixel of `rgba` is close to the first pixel.
fn is_blank(rgba: &[u8]) -> bool {
    const TOLERANCE: u8 = 4;
    rgba.chunks(4).all(|pixel| pixel.iter().zip(rgba).all(|(a, b)| a.abs_diff(*b) <= TOLERANCE))
}

#[test]
fn corpus_imports_simulates_and_renders_except_known_failures() {
    let Some(directory) = extract_corpus("effects") else { return };
    let root = directory.path();
    let paths = read_paths(&root.join(MANIFEST_TABLE));
    assert!(paths.len() >= 157, "the corpus has only {} files", paths.len());
    let paths_with_missing_assets = read_paths(&root.join(MISSING_ASSETS_TABLE));
    let mut importer = Importer::new();
    let mut renderer = OffscreenRenderer::new().unwrap();
    let mut failures = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        let output_path = root.join(format!("out/{index}.fx.toml"));
        let imported = importer.import(&root.join(path), &output_path).unwrap();
        assert!(imported.emitter_count > 0, "{path}");
        assert_eq!(list_unknown_settings(&imported), [""; 0], "{path}");
        imported.save(false).unwrap();
        let effect = Arc::new(embra_effect::load_file(&output_path).unwrap());
        let analysis =
            BoundsAnalysis::analyze_effect(&effect, &PlayerSettings::default(), Some(3.0)).unwrap();
        assert!(analysis.extent.bounds().is_none_or(|bounds| bounds.max.is_finite()), "{path}");
        if paths_with_missing_assets.contains(path) {
            continue;
        }
        if imported.notes.iter().any(|note| note.loss == Loss::DroppedSimulation) {
            failures.push((path.as_str(), Failure::DroppedSimulationSetting));
        }
        let idle_emitter_count =
            imported.notes.iter().filter(|note| note.detail.contains("emits nothing")).count();
        let thumbnail = renderer.render_thumbnail(&effect, [96, 96]).unwrap();
        if is_blank(&thumbnail) && idle_emitter_count != imported.emitter_count {
            failures.push((path.as_str(), Failure::BlankThumbnail));
        }
    }
    failures.sort_unstable();
    assert_eq!(failures, KNOWN_FAILURES);
}

#[test]
fn mutated_corpus_file_compiles_or_returns_error_with_path() {
    const MAX_FILE_BYTES: u64 = 150_000;
    let Some(directory) = extract_corpus("effects") else { return };
    let root = directory.path();
    let mut paths = read_paths(&root.join(MANIFEST_TABLE));
    paths.retain(|path| root.join(path).metadata().unwrap().len() < MAX_FILE_BYTES);
    let importer = std::cell::RefCell::new(Importer::new());
    proptest!(seeded_config(60), |(path in prop::sample::select(paths), mutations in arbitrary_mutations(1..12))| {
        let source = root.join(&path);
        let original = std::fs::read(&source).unwrap();
        std::fs::write(&source, apply_mutations(original.clone(), &mutations)).unwrap();
        let result = importer.borrow_mut().import(&source, &root.join("out/a.fx.toml"));
        std::fs::write(&source, original).unwrap();
        match result {
            Ok(imported) => prop_assert!(count_compiled_emitters(&imported) <= imported.emitter_count),
            Err(error) => prop_assert!(error.to_string().contains(&path)),
        }
    });
}

#[test]
fn godot_corpus_drops_no_motion_except_level_colliders() {
    let Some(directory) = extract_corpus("godot") else { return };
    let mut paths = embra_import::find_importable(directory.path());
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "tscn"));
    assert_eq!(paths.len(), 52);
    let mut dropped_settings = std::collections::BTreeSet::new();
    for path in paths {
        let imported = Importer::new().import(&path, &directory.path().join("a.fx.toml")).unwrap();
        assert!(imported.emitter_count > 0, "{path:?}");
        let notes = imported.notes.into_iter().filter(|note| note.loss == Loss::DroppedSimulation);
        dropped_settings.extend(notes.map(|note| note.setting));
    }
    assert_eq!(
        Vec::from_iter(dropped_settings),
        ["GPUParticlesCollisionHeightField3D", "GPUParticlesCollisionSDF3D"]
    );
}
