//! Runs the `embra` executable, and reads its output.

use std::fs;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use image::AnimationDecoder;
use image::codecs::{gif::GifDecoder, png::PngDecoder};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct CommandOutput {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// Creates a temporary directory that contains the two benchmark effects.
pub(crate) fn create_effect_directory() -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    fs::write(
        directory.path().join("fountain.fx.toml"),
        include_str!("../../../../benches/effects/fountain.fx.toml"),
    )
    .unwrap();
    fs::write(
        directory.path().join("hit.fx.toml"),
        include_str!("../../../../benches/effects/hit.fx.toml"),
    )
    .unwrap();
    directory
}

pub(crate) fn run_embra(directory: &TempDir, arguments: &str) -> CommandOutput {
    let mut command = Command::new(env!("CARGO_BIN_EXE_embra"));
    command
        .args(arguments.split_whitespace())
        .current_dir(directory)
        .env("TMPDIR", directory.path());
    let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    CommandOutput { status: output.status.code().unwrap(), stdout, stderr }
}

#[track_caller]
pub(crate) fn run_json(directory: &TempDir, arguments: &str) -> Value {
    let result = run_embra(directory, &format!("{arguments} --json"));
    assert_eq!(result.status, 0, "{}", result.stderr);
    serde_json::from_str(&result.stdout).unwrap()
}

/// In fractions of an image's size.
#[derive(Debug, PartialEq)]
pub(crate) struct LitBounds {
    pub(crate) min: glam::Vec2,
    pub(crate) max: glam::Vec2,
}

/// Returns the bounds of the pixels that are brighter than the default background.
pub(crate) fn find_lit_bounds(image: &image::RgbaImage) -> LitBounds {
    let lit_pixels = image
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel.0[..3].iter().any(|&channel| channel > 28));
    let size = glam::vec2(image.width() as f32, image.height() as f32);
    let lit_pixels: Vec<_> =
        lit_pixels.map(|(x, y, _)| glam::vec2(x as f32, y as f32) / size).collect();
    let [min, max] = [glam::Vec2::min, glam::Vec2::max].map(|select| {
        lit_pixels.iter().copied().reduce(select).expect("the image has no lit pixel")
    });
    LitBounds { min, max }
}

pub(crate) fn read_frames(path: &Path) -> Vec<image::Frame> {
    let file = BufReader::new(File::open(path).unwrap());
    let frames = match path.extension().unwrap() == "gif" {
        true => GifDecoder::new(file).unwrap().into_frames(),
        false => PngDecoder::new(file).unwrap().apng().unwrap().into_frames(),
    };
    frames.collect_frames().unwrap()
}
