//! Cooking, loading and unloading packs.

use std::io::Cursor;

use embra::asset::kernel::hash;
use embra::asset::pack::update_checksum;
use embra::{
    AssetPath, Cooker, Effects, EndReason, Error, Event, InstanceStatus, Memory, Pack, PackError,
};

const FRAME_SECONDS: f32 = 1.0 / 60.0;
const CUES: &str = "version = 1
[[cue]]
name = 'impact'
effect = 'fx/hit.fx.toml'
[[skill]]
name = 'strike'
start = ['impact']";

/// The offset of the release string in a pack's header.
const RELEASE_OFFSET: usize = 8;

fn encode_png(color: [u8; 4]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbaImage::from_pixel(4, 2, color.into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Creates a cue file, and two effects with copies of one texture. `hit` has `particle_count` particles.
fn create_sources(particle_count: usize) -> Memory {
    let files = Memory::new();
    let hit = format!(
        "version = 1\n[[emitter]]\nbursts = [{{ count = {particle_count} }}]\nlifetime = 0.9\n\
         draw.texture = '../art/a.png'"
    );
    let smoke = "version = 1\nparams.power = 1\n[[emitter]]\nname = 'a'\nlooping = true\nrate = '30 * power'\n\
         module = ['gravity', 'collision']\n\
         draw = { type = 'mesh', file = 'builtin:quad', texture = '../art/b.png' }\n\
         [[emitter]]\nparent = { emitter = 'a', on = 'life' }\nrate = 20\n\
         draw = { type = 'ribbon', texture = '../art/a.png' }";
    files.insert("fx/hit.fx.toml", hit).unwrap();
    files.insert("fx/烟.fx.toml", smoke).unwrap();
    files.insert("art/a.png", encode_png([200, 100, 50, 255])).unwrap();
    files.insert("art/b.png", encode_png([200, 100, 50, 255])).unwrap();
    files.insert("hero.cues.toml", CUES).unwrap();
    files
}

fn create_cooker(files: Memory, paths: &[&str]) -> Result<Cooker, embra::asset::Error> {
    let mut cooker = Cooker::new(files);
    paths.iter().try_for_each(|path| cooker.add_file(&AssetPath::new(path)?))?;
    Ok(cooker)
}

fn cook_all(particle_count: usize) -> Vec<u8> {
    let paths = ["hero.cues.toml", "fx/烟.fx.toml"];
    create_cooker(create_sources(particle_count), &paths).unwrap().finish().bytes
}

fn cook_hit(particle_count: usize) -> Pack {
    let cooker = create_cooker(create_sources(particle_count), &["fx/hit.fx.toml"]).unwrap();
    Pack::from_bytes(cooker.finish().bytes).unwrap()
}

fn create_manager(pack_bytes: Vec<u8>) -> Effects {
    let files = Memory::new();
    files.insert("data/game.embra", pack_bytes).unwrap();
    let mut fx = Effects::with_source(files);
    fx.load_pack("data/game.embra").unwrap();
    fx
}

fn step_and_count(fx: &mut Effects) -> usize {
    fx.update(FRAME_SECONDS, &[]).result().unwrap();
    fx.stats().particles
}

#[test]
fn packed_effects_and_cues_play_without_their_sources() {
    let mut fx = create_manager(cook_all(10));
    fx.play("hit").try_start().unwrap();
    fx.play("FX\\Hit.fx.toml").try_start().unwrap();
    let caster = fx.add_owner_at([0.0; 3]);
    fx.cast("strike").by(caster).try_start().unwrap();
    assert_eq!(step_and_count(&mut fx), 30);

    // The calls that load sources during development work unchanged.
    fx.load("fx/烟.fx.toml").unwrap();
    fx.unload_cues("hero.cues.toml").result().unwrap();
    assert!(fx.cast("strike").by(caster).try_start().is_err());
    fx.load_cues("Hero.cues.toml").unwrap();
    fx.cast("strike").by(caster).try_start().unwrap();
}

#[test]
fn hash_ignores_the_load_order() {
    let managers = [create_manager(cook_all(10)), Effects::with_source(create_sources(10))];
    let [from_pack, from_sources] = managers.map(|mut fx| {
        for path in ["fx/烟.fx.toml", "fx/hit.fx.toml"] {
            let effect = fx.load(path).unwrap();
            fx.play(effect).try_start().unwrap();
        }
        fx.update(0.5, &[]);
        fx.hash()
    });
    assert_eq!(from_pack, from_sources);
}

#[test]
fn cooking_is_deterministic_and_stores_equal_assets_once() {
    let paths = ["fx/hit.fx.toml", "hero.cues.toml", "fx/烟.fx.toml", "FX/hit.fx.toml"];
    let cooked = create_cooker(create_sources(10), &paths).unwrap().finish();
    assert_eq!([cooked.texture_count, cooked.model_count], [1, 1]);
    assert_eq!(cooked.bytes, cook_all(10));
}

#[test]
fn white_texture_is_stored_with_one_channel() {
    // `builtin:glow` has 256 × 256 half-float pixels, and its mips add a third.
    const CHANNEL_BYTE_COUNT: usize = 256 * 256 * 2 * 4 / 3;
    let files = Memory::new();
    files.insert("a.fx.toml", "version = 1\n[[emitter]]\ndraw.texture = 'builtin:glow'").unwrap();
    let byte_count = create_cooker(files, &["a.fx.toml"]).unwrap().finish().bytes.len();
    assert_eq!(byte_count / CHANNEL_BYTE_COUNT, 1, "the pack has {byte_count} bytes");
}

#[test]
fn cooking_fails_on_a_missing_dependency() {
    let files = create_sources(10);
    files.insert("a.fx.toml", "version = 1\n[[emitter]]\ndraw.texture = 'gone.png'").unwrap();
    files.insert("b.cues.toml", CUES.replace("fx/hit", "fx/gone")).unwrap();
    for (path, expected) in [("a.fx.toml", "a.fx.toml:3:"), ("b.cues.toml", "b.cues.toml:4:")] {
        let message = create_cooker(files.clone(), &[path]).err().unwrap().to_string();
        assert!(message.starts_with(expected) && message.contains("gone"), "{message}");
    }
}

#[test]
fn cooking_fails_on_a_cue_name_in_two_files() {
    let files = create_sources(10);
    files.insert("other.cues.toml", CUES).unwrap();
    let error = create_cooker(files, &["hero.cues.toml", "other.cues.toml"]).err().unwrap();
    assert!(error.to_string().starts_with("other.cues.toml:3:"), "{error}");
}

#[test]
fn packed_effects_stay_loaded_and_reload_immediately() {
    let mut fx = create_manager(cook_all(10));
    fx.update(1000.0, &[]);
    fx.update(1000.0, &[]);
    assert_eq!(fx.loaded_effects().count(), 2);

    fx.unload("hit").result().unwrap();
    fx.play("hit").try_start().unwrap();
    assert_eq!(step_and_count(&mut fx), 10);
}

#[test]
fn unloading_a_pack_ends_its_instances_and_frees_its_effects() {
    let mut fx = create_manager(cook_all(10));
    let effect = std::sync::Arc::downgrade(fx.effect("hit").unwrap());
    let handle = fx.play("hit").try_start().unwrap();
    step_and_count(&mut fx);

    fx.unload_pack("DATA\\game.embra").result().unwrap();
    assert_eq!(step_and_count(&mut fx), 0);
    assert!(matches!(fx.explain(handle), InstanceStatus::Ended(_)), "{}", fx.explain(handle));
    let is_unloaded =
        |event: &Event| matches!(event, Event::Ended { reason: EndReason::Unloaded, .. });
    assert!(fx.events().iter().any(is_unloaded));
    assert!(effect.upgrade().is_none());
    assert!(fx.cast("strike").try_start().is_err());
    assert!(fx.unload_pack("data/game.embra").result().is_err());
}

#[test]
fn newer_pack_overrides_until_it_is_unloaded() {
    let mut fx = create_manager(cook_all(10));
    fx.play("hit").try_start().unwrap();
    fx.add_pack("patch", &cook_hit(25)).unwrap();
    assert_eq!(step_and_count(&mut fx), 25);
    fx.add_pack("patch", &cook_hit(40)).unwrap();
    assert_eq!(step_and_count(&mut fx), 40);
    fx.unload_pack("patch").result().unwrap();
    assert_eq!(step_and_count(&mut fx), 10);
}

#[test]
fn pack_overrides_a_source_file_and_a_host_loader() {
    let mut with_sources = Effects::with_source(create_sources(10));
    with_sources.preload("fx/hit.fx.toml").unwrap();
    for mut fx in [with_sources, Effects::with_host_loader()] {
        fx.add_pack("patch", &cook_hit(25)).unwrap();
        fx.finish_loading().result().unwrap();
        fx.play("fx/hit.fx.toml").try_start().unwrap();
        assert_eq!(step_and_count(&mut fx), 25);
        assert_eq!(fx.take_requests(), []);
    }
}

#[test]
fn pack_with_a_conflicting_cue_loads_nothing() {
    let files = create_sources(10);
    files.insert("other.cues.toml", CUES).unwrap();
    let mut fx = Effects::with_source(files);
    fx.load_cues("other.cues.toml").unwrap();
    fx.finish_loading().result().unwrap();
    let error = fx.add_pack("game", &Pack::from_bytes(cook_all(25)).unwrap()).unwrap_err();
    assert!(error.to_string().contains("already a cue named `impact`"), "{error}");
    fx.play("hit").try_start().unwrap();
    assert_eq!(step_and_count(&mut fx), 10);
    assert_eq!(fx.loaded_effects().count(), 1);
}

#[test]
fn snapshot_survives_unloading_its_pack() {
    let mut fx = create_manager(cook_all(10));
    fx.play("hit").try_start().unwrap();
    step_and_count(&mut fx);
    let snapshot = fx.snapshot().unwrap();
    fx.unload_pack("data/game.embra").result().unwrap();
    fx.restore(&snapshot).result().unwrap();
    assert_eq!(step_and_count(&mut fx), 10);
}

#[test]
fn pack_from_another_release_asks_to_be_cooked_again() {
    let mut bytes = cook_all(10);
    bytes[RELEASE_OFFSET] = b'9';
    let files = Memory::new();
    files.insert("game.embra", bytes).unwrap();
    let error = Effects::with_source(files).load_pack("game.embra").unwrap_err();
    let message = error.to_string();
    assert!(message.starts_with("game.embra: ") && message.ends_with("cook it again"), "{message}");
    let Error::Pack { cause, .. } = error else { panic!("{error}") };
    assert!(matches!(*cause, PackError::OtherRelease { .. }));
}

#[test]
fn loading_a_pack_as_an_effect_names_load_pack() {
    let error = create_manager(cook_all(10)).load("data/game.embra").unwrap_err();
    assert!(error.to_string().contains("`load_pack`"), "{error}");
}

#[test]
fn every_truncation_and_changed_byte_is_rejected() {
    let bytes = cook_all(10);
    for index in 0..bytes.len() {
        assert!(Pack::from_bytes(bytes[..index].to_vec()).is_err(), "truncated at {index}");
        let mut changed = bytes.clone();
        changed[index] ^= 1 << (index % 8);
        assert!(Pack::from_bytes(changed).is_err(), "changed at {index}");
    }
    let get_error = |bytes: &'static [u8]| Pack::from_bytes(bytes).err();
    assert_eq!(get_error(b"version = 1"), Some(PackError::NotAPack));
    assert_eq!(
        get_error(b"version https://git-lfs.github.com/spec/v1"),
        Some(PackError::LfsPointer)
    );
}

#[test]
fn inconsistent_contents_with_a_valid_checksum_never_panic() {
    let bytes = cook_all(10);
    let mut accepted_count = 0;
    let case_count = std::env::var("EMBRA_PACK_CASES").map_or(12_000, |text| text.parse().unwrap());
    for seed in 0..case_count {
        let mut changed = bytes.clone();
        let index = hash(seed) as usize % changed.len();
        let random_byte = hash(!seed) as u8;
        changed[index] = if seed % 2 == 0 {
            random_byte
        } else {
            changed[index].wrapping_add(random_byte % 5).wrapping_sub(2)
        };
        update_checksum(&mut changed);
        let Ok(pack) = Pack::from_bytes(changed) else { continue };
        accepted_count += 1;
        let mut fx = Effects::with_source(Memory::new());
        fx.settings.budget.particles = Some(300);
        fx.settings.budget.births = Some(100);
        if fx.add_pack("game", &pack).is_ok() {
            pack.get_effects().iter().for_each(|packed| _ = fx.play(&packed.name).start());
            fx.update(FRAME_SECONDS, &[]);
            fx.update(0.1, &[]);
        }
    }
    assert!((1..case_count).contains(&accepted_count), "{accepted_count}");
}
