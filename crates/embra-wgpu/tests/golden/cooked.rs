//! Packs of the golden effects and of the library.

use std::fs;
use std::path::Path;

use embra::asset::pack::{PACK_REVISION, get_checksum};
use embra::effect::assets::LIBRARY;
use embra::{AssetPath, Cooker, Effects, Pack};

use crate::files::{create_source, get_effect_path, list_effect_names};
use crate::images::{ImageRenderer, advance_to_image_frame};
use crate::table::{compute_hash_table, compute_pack_hash_table, create_manager_with_pack};

fn cook_effects(paths: &[String]) -> Vec<u8> {
    let mut cooker = Cooker::new(create_source());
    for path in paths {
        cooker.add_file(&AssetPath::new(path).unwrap()).unwrap();
    }
    cooker.finish().bytes
}

/// `scripts/test-wasm` replays the pack that this test writes, in a build without the compiler.
#[test]
fn cooked_equals_source() {
    let library_paths = LIBRARY.iter().map(|(name, _)| format!("builtin:{name}"));
    let paths: Vec<_> = list_effect_names().map(get_effect_path).chain(library_paths).collect();
    let bytes = cook_effects(&paths);
    let pack = Pack::from_bytes(bytes.clone()).unwrap();

    // This manager keeps the built-in textures alive, so that they are generated once.
    let mut sources = Effects::with_source(create_source());
    for path in &paths {
        sources.load(path).unwrap();
    }
    let create_source_manager = || Ok(Effects::with_source(create_source()));
    let expected = compute_hash_table(&paths, create_source_manager).unwrap();
    let actual = compute_pack_hash_table(&pack).unwrap();
    assert!(actual == expected, "expected:\n{expected}\nactual:\n{actual}");
    let output_directory = Path::new(env!("CARGO_TARGET_TMPDIR"));
    fs::write(output_directory.join("cooked.embra"), bytes).unwrap();
    fs::write(output_directory.join("source-hashes.txt"), expected).unwrap();

    let mut renderer = ImageRenderer::new();
    for path in &paths {
        let mut source_manager = Effects::with_source(create_source());
        let source_effect =
            source_manager.add(path, sources.effect(path).unwrap().clone()).unwrap();
        advance_to_image_frame(&mut source_manager, source_effect);

        // A renderer creates the pipelines of every loaded effect, so this manager has only one.
        let mut pack_manager = create_manager_with_pack(&pack).unwrap();
        for other_path in paths.iter().filter(|other_path| *other_path != path) {
            pack_manager.unload(other_path).result().unwrap();
        }
        let packed_effect = pack_manager.load(path).unwrap();
        advance_to_image_frame(&mut pack_manager, packed_effect);
        let expected_image = renderer.render_frame(&source_manager);
        assert!(
            renderer.render_frame(&pack_manager) == expected_image,
            "{path}: the images differ"
        );
    }
}

#[test]
fn pack_revision_matches_compiler() {
    let paths: Vec<_> = list_effect_names().map(get_effect_path).collect();
    let checksum = get_checksum(&cook_effects(&paths)).unwrap();
    assert!(
        checksum == PACK_REVISION,
        "the compiler's output has changed, so earlier packs must be rejected: \
         set `PACK_REVISION` in crates/embra-asset/src/pack/header.rs to {checksum:#010x}"
    );
}
