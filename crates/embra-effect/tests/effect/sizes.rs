//! Files within the size limit that could take excessive time or memory.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use embra_effect::assets::{AssetPath, Assets, Memory, Source};
use embra_effect::{Diagnostic, Document, Effect, Error, limits};
use image::ImageFormat;

use crate::files::encode_image;
use crate::*;

fn load(source: impl Source) -> Result<Effect, Error> {
    Assets::new(source).load(&AssetPath::new("a.fx.toml").unwrap()).0
}

#[test]
fn token_limit_is_checked_before_parsing() {
    let text = with_keys(&format!("a = [{}]", "{},".repeat(limits::FILE_TOKENS / 3)));
    let error = Effect::parse(&text).unwrap_err();
    assert!(error.message().contains("4194304") && error.location().unwrap().line == 3, "{error}");
}

/// An asset source that counts reads.
struct CountingSource {
    files: Memory,
    read_count: Arc<AtomicUsize>,
}

impl Source for CountingSource {
    fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>> {
        self.read_count.fetch_add(1, Ordering::Relaxed);
        self.files.read(path, limit)
    }
}

#[test]
fn shared_dependency_is_read_once() {
    let keys = "draw.shader.file = 'a.wgsl'\nshape = { type = 'mesh', file = 'a.gltf' }\nmodule = [\
        { type = 'script', file = 'a.module.toml' }, { type = 'vector_field', file = 'a.fga' },\
        { type = 'collision', solids = [{ type = 'height_field', file = 'a.png' }] }]";
    let contents: [(_, Vec<u8>); 7] = [
        (
            "a.fx.toml",
            format!("version = 1\n{}", "[[include]]\nfile = 'b.fx.toml'\n".repeat(3)).into(),
        ),
        ("b.fx.toml", with_keys(keys).into()),
        ("a.module.toml", "version = 1".into()),
        ("a.fga", "1,1,1, 0,0,0, 1,1,1, 0,1,0".into()),
        ("a.png", encode_image(2, ImageFormat::Png)),
        ("a.gltf", TWO_TRIANGLES.into()),
        ("a.wgsl", "".into()),
    ];
    let files = Memory::new();
    let reads = Arc::new(AtomicUsize::new(0));
    contents.iter().for_each(|(name, bytes)| files.insert(name, &**bytes).unwrap());
    assert_eq!(
        load(CountingSource { files, read_count: reads.clone() }).unwrap().emitters().len(),
        3
    );
    assert_eq!(reads.load(Ordering::Relaxed), contents.len());
}

const TWO_TRIANGLES: &str = include_str!("../../../../fuzz/seeds/model/two_triangles.gltf");

#[test]
fn model_buffer_limit_applies_to_total() {
    let files = Memory::new();
    let buffers = r#""buffers":["#.to_owned() + &r#"{"uri":"a.bin","byteLength":1},"#.repeat(256);
    files.insert("a.gltf", TWO_TRIANGLES.replace(r#""buffers":["#, &buffers)).unwrap();
    files.insert("a.bin", vec![0; 1 << 20]).unwrap();
    files.insert("a.fx.toml", with_keys("shape = { type = 'mesh', file = 'a.gltf' }")).unwrap();
    assert!(load(files).unwrap_err().message().contains("256 MiB"));
}

#[test]
fn model_over_triangle_limit_returns_limit_error() {
    let files = Memory::new();
    files.insert("a.gltf", TWO_TRIANGLES.replace(r#""count":6"#, r#""count":1500003"#)).unwrap();
    files.insert("a.fx.toml", with_keys("shape = { type = 'mesh', file = 'a.gltf' }")).unwrap();
    assert!(load(files).unwrap_err().message().contains("more than 500000 triangles"));
}

#[test]
fn height_field_size_is_checked_before_decoding() {
    let files = Memory::new();
    let mut header = encode_image(1, ImageFormat::Tga);
    header[12..16].copy_from_slice(&[0, 16, 0, 16]);
    files.insert("a.tga", header).unwrap();
    let keys =
        "module = [{ type = 'collision', solids = [{ type = 'height_field', file = 'a.tga' }] }]";
    files.insert("a.fx.toml", with_keys(keys)).unwrap();
    assert!(load(files).unwrap_err().message().contains("4096 × 1 × 4096 points"));
}

#[test]
fn locate_all_finds_each_location() {
    let document = Document::new(None, "a = ['火', '花',\n  1, 2]\n\nb = 3");
    let in_list = |index: usize| Diagnostic::new("").with_parent_key(index).with_parent_key("a");
    let last = Diagnostic::new("").with_parent_key("b");
    let errors =
        document.locate_all([0, 1, 3, 3, 2].map(in_list).into_iter().chain([last]).collect());
    let locations =
        errors.iter().filter_map(Error::location).map(|location| (location.line, location.column));
    assert_eq!(locations.collect::<Vec<_>>(), [(1, 6), (1, 11), (2, 6), (2, 6), (2, 3), (4, 5)]);
}

#[test]
fn operation_limit_bounds_modules_times_colliders() {
    let solids: String =
        (0..limits::SOLIDS).map(|x| format!("{{ type = 'box', offset = [{x}, 0, 0] }},")).collect();
    let module = format!("{{ type = 'collision', solids = [{solids}] }},");
    let text = with_keys(&format!("module = [{}]", module.repeat(limits::LIST)));
    let error = Effect::parse(&text).unwrap_err();
    assert!(error.message().contains("2097152") && error.location().unwrap().line == 3, "{error}");
}
