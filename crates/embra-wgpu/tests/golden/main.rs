//! Compares a fixed set of effects with stored hashes and reference images, to detect a change that
//! alters every effect alike.
//!
//! `EMBRA_RECORD_GOLDEN=1 cargo test --test golden` records new values. The commit must say why they
//! changed.

mod cooked;
mod coverage;
mod files;
mod images;
mod replay;
mod table;
mod world;

use std::path::{Path, PathBuf};
use std::{env, fs};

use embra::{Effects, SimdLevel};

use files::{create_source, get_effect_path, list_effect_names};
use images::{ImageRenderer, advance_to_image_frame, compare_images};
use table::compute_hash_table;

const RECORDING_HELP: &str =
    "If the change is intended, run `EMBRA_RECORD_GOLDEN=1 cargo test --test golden`.";

fn is_recording() -> bool {
    env::var_os("EMBRA_RECORD_GOLDEN").is_some_and(|value| value == "1")
}

fn get_golden_path(relative_path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(relative_path)
}

fn compute_golden_table(simd_level: SimdLevel) -> String {
    let paths: Vec<_> = list_effect_names().map(get_effect_path).collect();
    let create_manager = || {
        let mut fx = Effects::with_source(create_source());
        fx.settings.simd = simd_level;
        Ok(fx)
    };
    compute_hash_table(&paths, create_manager).unwrap()
}

#[test]
fn golden_hashes_match() {
    let path = get_golden_path("hashes.txt");
    if is_recording() {
        fs::write(&path, compute_golden_table(SimdLevel::default())).unwrap();
    }
    let expected = fs::read_to_string(&path).unwrap();
    for simd_level in SimdLevel::available() {
        let actual = compute_golden_table(simd_level);
        let differences: String = (actual.lines().zip(expected.lines()))
            .filter(|(actual, expected)| actual != expected)
            .map(|(actual, expected)| format!("expected {expected}\nactual   {actual}\n"))
            .collect();
        assert!(
            actual.lines().eq(expected.lines()),
            "the output at {simd_level} differs from {}:\n{differences}{RECORDING_HELP}",
            path.display()
        );
    }
}

#[test]
fn golden_images_match() {
    let mut renderer = ImageRenderer::new();
    let empty_image = renderer.render_frame(&Effects::new());
    let mut failures = String::new();
    for name in list_effect_names() {
        let mut fx = Effects::with_source(create_source());
        let effect = fx.load(&get_effect_path(name)).unwrap_or_else(|error| panic!("{error}"));
        advance_to_image_frame(&mut fx, effect);
        for pool in fx.pool_stats() {
            assert!(pool.emitter.born > 0, "{name}: an emitter has spawned nothing: {pool:?}");
        }
        let actual = renderer.render_frame(&fx);
        assert!(
            compare_images(&actual, &empty_image).is_err(),
            "{name}: the image is nearly empty"
        );

        let file_name = format!("{name}.png");
        let expected_path = get_golden_path("images").join(&file_name);
        if is_recording() {
            actual.save(&expected_path).unwrap();
        }
        let expected = image::open(&expected_path).unwrap_or_else(|error| {
            panic!("{}: {error}. {RECORDING_HELP}", expected_path.display())
        });
        if let Err(difference) = compare_images(&actual, &expected.into_rgba8()) {
            let actual_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&file_name);
            actual.save(&actual_path).unwrap();
            failures += &format!("{name}: {difference}; see {}\n", actual_path.display());
        }
    }
    assert!(failures.is_empty(), "images differ from the references:\n{failures}{RECORDING_HELP}");
}
