//! Writes input files of a given size.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use embra::effect::assets::BakedPaths;

/// The effect that each case plays.
pub(crate) const EFFECT_PATH: &str = "a.fx.toml";
/// If this cue file exists, it is checked and loaded before the effect.
pub(crate) const CUES_PATH: &str = "a.cues.toml";
/// An emitter with a few particles.
pub(crate) const EMITTER: &str = "[[emitter]]\nbursts = [{}]\n";

/// Concatenates `count` items, each formatted from its index.
pub(crate) fn concat_items(count: usize, format_item: impl Fn(usize) -> String) -> String {
    (0..count).map(format_item).collect()
}

/// The directory into which a case writes its files.
pub(crate) struct InputDirectory<'a>(pub(crate) &'a Path);

impl InputDirectory<'_> {
    pub(crate) fn write_file(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), bytes).unwrap();
    }

    pub(crate) fn write_toml(&self, name: &str, text: &str) {
        self.write_file(name, format!("version = 1\n{text}"));
    }

    pub(crate) fn write_effect(&self, text: &str) {
        self.write_toml(EFFECT_PATH, text);
    }

    /// Writes an effect whose only emitter has `keys`.
    pub(crate) fn write_emitter(&self, keys: &str) {
        self.write_effect(&format!("{EMITTER}{keys}"));
    }

    /// Writes an effect of exactly `token_count` tokens: `part` as often as it fits, and then newlines.
    pub(crate) fn write_repeated(&self, part: &str, token_count: usize) {
        // The last token only marks the end.
        let count_tokens = |text: &str| toml_parser::Source::new(text).lex().count() - 1;
        let available = token_count - count_tokens("version = 1\n");
        let part_tokens = count_tokens(part);
        self.write_effect(
            &(part.repeat(available / part_tokens) + &"\n".repeat(available % part_tokens)),
        );
    }

    /// Writes a cue file, and a looping effect for its cues to refer to.
    pub(crate) fn write_cues(&self, text: &str) {
        self.write_toml(CUES_PATH, text);
        self.write_emitter("looping = true");
    }

    /// Appends `filler` to the file `name` until it has `byte_count` bytes.
    pub(crate) fn pad_file(&self, name: &str, filler: u8, byte_count: usize) {
        let mut file = File::options().append(true).open(self.0.join(name)).unwrap();
        match filler {
            // A sparse file uses no disk space.
            0 => file.set_len(byte_count as u64).unwrap(),
            _ => {
                let missing = byte_count - file.metadata().unwrap().len() as usize;
                file.write_all(&vec![filler; missing]).unwrap();
            }
        }
    }

    /// Writes a white `a.png`.
    pub(crate) fn write_image(&self, width: usize, height: usize) {
        let file = File::create(self.0.join("a.png")).unwrap();
        let mut encoder = png::Encoder::new(file, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fastest);
        let mut writer = encoder.write_header().unwrap();
        let row = vec![255; 4 * width];
        let mut rows = writer.stream_writer_with_size(1 << 20).unwrap();
        (0..height).for_each(|_| rows.write_all(&row).unwrap());
        rows.finish().unwrap();
    }

    /// Writes a horizontal grid of triangles to `a.gltf` and `a.bin`.
    pub(crate) fn write_model(&self, triangle_count: usize) {
        let vertex_count = 3 * triangle_count;
        let side = triangle_count.isqrt();
        let create_triangle = |index: usize| {
            let [x, z] = [index % side, index / side].map(|coordinate| coordinate as f32);
            [x, 0.0, z, x, 0.0, z + 1.0, x + 1.0, 0.0, z]
        };
        let bytes: Vec<_> =
            (0..triangle_count).flat_map(create_triangle).flat_map(f32::to_le_bytes).collect();
        let length = bytes.len();
        self.write_file("a.bin", bytes);
        let gltf = format!(
            r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0}}],
            "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}}}}]}}],
            "accessors":[{{"bufferView":0,"componentType":5126,"count":{vertex_count},"type":"VEC3","min":[0,0,0],"max":[{side},0,{side}]}}],
            "bufferViews":[{{"buffer":0,"byteLength":{length}}}],"buffers":[{{"uri":"a.bin","byteLength":{length}}}]}}"#
        );
        self.write_file("a.gltf", gltf);
    }

    /// Writes `a.fga`.
    pub(crate) fn write_vector_field(&self, point_count: usize) {
        self.write_file(
            "a.fga",
            format!("{point_count},1,1,0,0,0,1,1,1,\n{}", "0.5,-1.25,2,\n".repeat(point_count)),
        );
    }

    /// Writes `a.paths`, with one path.
    pub(crate) fn write_paths(&self, point_count: usize) {
        let points = (0..point_count).map(|index| [index as f32, 0.0, 0.0]).collect();
        self.write_file(
            "a.paths",
            BakedPaths { lifetimes: vec![1.0], points, fingerprint: None }.to_bytes(),
        );
    }
}
