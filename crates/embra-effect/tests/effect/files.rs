//! Asset sources, paths and textures.

use std::fs;
use std::io::Cursor;
use std::sync::Arc;

use embra_effect::assets::{AssetPath, Assets, Directory, Memory, decode_texture};
use embra_effect::{Effect, Error};
use image::{ImageFormat, RgbImage};

use crate::*;

pub(crate) fn encode_image(width: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, 1, [200, 100, 50].into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn load_with_texture(assets: &Assets, files: &Memory, texture: &str) -> Result<Effect, Error> {
    files.insert("effects/a.fx.toml", with_keys(&format!("draw.texture = '{texture}'"))).unwrap();
    assets.load(&AssetPath::new("Effects\\A.fx.toml").unwrap()).0
}

#[test]
fn texture_path_ignores_case_and_separator() {
    let files = Memory::new();
    let assets = Assets::new(files.clone());
    files.insert("贴图/Smoke.png", encode_image(2, ImageFormat::Png)).unwrap();
    let texture = |path| {
        load_with_texture(&assets, &files, path).unwrap().emitters()[0].renderers[0].materials[0]
            .textures
            .texture
            .clone()
    };
    let first = texture("../贴图/Smoke.png");
    assert_eq!(first.size(), [2, 1]);
    assert!(
        matches!(first.pixels(), embra_effect::assets::Pixels::Rgba8(pixels) if pixels[0] == [200, 100, 50, 255])
    );
    for path in ["..\\贴图\\Smoke.png", "./../贴图//smoke.PNG"] {
        assert!(Arc::ptr_eq(&texture(path), &first), "{path}");
    }
    for (name, format) in [
        ("a.TGA", ImageFormat::Tga),
        ("a.jpg", ImageFormat::Jpeg),
        ("misnamed.png", ImageFormat::Jpeg),
    ] {
        files.insert(&format!("effects/{name}"), encode_image(3, format)).unwrap();
        assert_eq!(texture(name).size(), [3, 1]);
    }
}

#[test]
fn invalid_texture_error_has_key_location() {
    let files = Memory::new();
    let assets = Assets::new(files.clone());
    for (name, bytes) in [
        ("smoke.png", encode_image(1, ImageFormat::Png)),
        ("SMOKE.png", encode_image(1, ImageFormat::Png)),
        ("fire.png", encode_image(4, ImageFormat::Png)[..40].into()),
        ("wide.png", encode_image(16_385, ImageFormat::Png)),
        ("lfs.png", b"version https://git-lfs.github.com/spec/v1".into()),
    ] {
        files.insert(&format!("effects/{name}"), bytes).unwrap();
    }
    for (path, expected) in [
        ("fier.png", "did you mean `fire.png`?"),
        ("Smoke.png", "could be `SMOKE.png` or `smoke.png`"),
        ("fire.png", "cannot decode"),
        ("wide.png", "the limit is 16384"),
        ("lfs.png", "git lfs pull"),
        ("../../secret.png", "leads out"),
        ("/secret.png", "absolute"),
        ("C:\\art\\fire.png", "absolute"),
    ] {
        let error = load_with_texture(&assets, &files, path).unwrap_err().to_string();
        assert!(
            error.starts_with("effects/a.fx.toml:3:16: emitter[0].draw.texture: ")
                && error.contains(expected),
            "{error}"
        );
    }
}

#[test]
fn failed_load_returns_dependencies() {
    let files = Memory::new();
    let assets = Assets::new(files.clone());
    let path = AssetPath::new("a.fx.toml").unwrap();
    for (name, bytes) in [
        ("a.fx.toml", with_keys("draw.texture = 'a.png'").into_bytes()),
        ("a.png", encode_image(1, ImageFormat::Png)),
    ] {
        let (result, dependencies) = assets.load(&path);
        assert!(result.is_err() && !dependencies.are_stale(&files));
        files.insert(name, bytes).unwrap();
        assert!(dependencies.are_stale(&files));
    }
    assert!(assets.load(&path).0.is_ok());
}

#[test]
fn directory_rejects_invalid_and_outside_files() {
    let parent_directory = tempfile::tempdir().unwrap();
    let root = parent_directory.path().join("assets");
    fs::create_dir_all(root.join("folder.fx.toml")).unwrap();
    fs::write(parent_directory.path().join("outside.fx.toml"), HIT).unwrap();
    fs::write(root.join("utf16.fx.toml"), [0xff, 0xfe, b'v', 0]).unwrap();
    fs::File::create(root.join("huge.fx.toml")).unwrap().set_len((16 << 20) + 1).unwrap();
    let assets = Assets::new(Directory::new(&root));
    let load_error = |name| assets.load(&AssetPath::new(name).unwrap()).0.unwrap_err().to_string();
    assert!(load_error("folder.fx.toml").contains("not a file"));
    assert!(load_error("utf16.fx.toml").contains("not UTF-8"));
    assert!(load_error("huge.fx.toml").contains("16 MiB"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside.fx.toml", root.join("link.fx.toml")).unwrap();
        assert!(load_error("link.fx.toml").contains("leads out"));
    }
    assert_eq!(
        embra_effect::load_file(root.join("../outside.fx.toml")).unwrap().emitters().len(),
        3
    );
}

#[test]
fn names_match_across_unicode_normalization_forms() {
    let files = Memory::new();
    files.insert("effects/fume\u{301}e.png", encode_image(2, ImageFormat::Png)).unwrap();
    assert!(load_with_texture(&Assets::new(files.clone()), &files, "fum\u{e9}e.png").is_ok());

    let effect = |e: &str| {
        format!("version = 1\nparams.'dur\u{e9}e' = 1\n[[emitter]]\nname = '{e}'\nsize = 'dur{e}e'")
    };
    let salt = |e| Effect::parse(&effect(e)).unwrap().emitters()[0].salt;
    assert_eq!(salt("e\u{301}"), salt("\u{e9}"));
}

#[test]
fn truncated_image_is_rejected_or_complete() {
    let image = RgbImage::from_fn(24, 24, |x, y| [(x * 10) as u8, (y * 10) as u8, 255].into());
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Tga] {
        let name = format!("a.{}", format.extensions_str()[0]);
        let mut bytes = Vec::new();
        image.write_to(&mut Cursor::new(&mut bytes), format).unwrap();
        if format == ImageFormat::Jpeg {
            // A comment segment that holds an end marker, as a thumbnail does.
            bytes.splice(2..2, [0xff, 0xfe, 0, 4, 0xff, 0xd9]);
        }
        let complete = decode_texture(&bytes, &name).unwrap();
        for length in 0..bytes.len() {
            if let Ok(texture) = decode_texture(&bytes[..length], &name) {
                assert_eq!(texture, complete, "{name} cut to {length} bytes");
            }
        }
        bytes.extend(b"trailing data");
        assert_eq!(decode_texture(&bytes, &name), Ok(complete));
    }
}
