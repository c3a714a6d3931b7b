//! The blend mode and the texture of a Particle Designer emitter.

use std::io::Read;

use base64::Engine;
use embra_effect::Diagnostic;
use toml::Table;

use super::DesignerFile;
use super::settings::Settings;
use crate::files::{MAX_FILE_BYTES, get_stem};
use crate::gamma_blending::compensate_gamma_blending;
use crate::images::{ImageEdits, SourceImage};
use crate::imported::Imported;
use crate::material_graph::MaterialGraph;
use crate::to_toml::{set_keys, table};

/// OpenGL's blend factors.
mod gl {
    pub(super) const ZERO: u32 = 0;
    pub(super) const ONE: u32 = 1;
    pub(super) const SRC_COLOR: u32 = 768;
    pub(super) const SRC_ALPHA: u32 = 770;
    pub(super) const ONE_MINUS_SRC_ALPHA: u32 = 771;
    pub(super) const DST_ALPHA: u32 = 772;
    pub(super) const DST_COLOR: u32 = 774;
}

/// Whether the blend function adds a particle's color whatever its alpha is.
pub(super) fn ignores_alpha(settings: &Settings) -> bool {
    settings.get_f32("blendFuncSource") as u32 == gl::ONE
        && matches!(settings.get_f32("blendFuncDestination") as u32, gl::ONE | gl::DST_ALPHA)
}

/// Returns the emitter's `draw` table, and adds its texture to `imported`. `layer_count` is the typical
/// number of particles that overlap.
pub(super) fn convert_renderer(
    settings: &Settings,
    file: &DesignerFile,
    layer_count: f32,
    imported: &mut Imported,
) -> Table {
    let blend = convert_blend_mode(settings, imported);
    let mut draw = table!("blend" = blend, "texture" = "builtin:dot");
    let mut graph = MaterialGraph::new();
    compensate_gamma_blending(&mut graph, blend, layer_count);
    graph.write_to(&mut draw);
    let file_name = settings
        .get_str("textureFileName")
        .and_then(|path| path.rsplit(['/', '\\', ':']).next())
        .unwrap_or("texture.png");
    let embedded_data = settings.get_str("textureImageData");
    let bytes = match embedded_data {
        Some(data) => decode_embedded_texture(data),
        None => (file.read_sibling)(file_name),
    };
    match bytes.and_then(|bytes| SourceImage::decode(bytes, file_name)) {
        Ok(image) => {
            let name =
                get_stem(if embedded_data.is_some() { file.path } else { file_name.as_ref() });
            set_keys!(draw, "texture" = image.add_to(imported, &name, ImageEdits::default()));
        }
        Err(diagnostic) => {
            imported.note_approximation(
                "Texture",
                format!("replaced by a built-in texture: {diagnostic}"),
            );
        }
    }
    draw
}

fn convert_blend_mode(settings: &Settings, imported: &mut Imported) -> &'static str {
    let source = settings.get_f32("blendFuncSource") as u32;
    let destination = settings.get_f32("blendFuncDestination") as u32;
    let (blend, is_exact) = match (source, destination) {
        // The framebuffer's alpha is 1.
        (_, gl::ONE | gl::DST_ALPHA) => ("additive", matches!(source, gl::SRC_ALPHA | gl::ONE)),
        // With a source factor of 1, runtimes multiply the texture and the color by their alpha.
        (gl::ONE | gl::SRC_ALPHA, gl::ONE_MINUS_SRC_ALPHA) => ("alpha", true),
        (gl::DST_COLOR, gl::ZERO | gl::ONE_MINUS_SRC_ALPHA) | (gl::ZERO, gl::SRC_COLOR) => {
            ("multiply", true)
        }
        (gl::DST_ALPHA, _) => ("additive", false),
        _ => ("alpha", false),
    };
    if !is_exact {
        imported.note_approximation(
            "Blend function",
            format!("source factor {source} and destination factor {destination} became `{blend}`"),
        );
    }
    blend
}

/// Decodes `data`, which is the Base64 of an image file that may be compressed with gzip or zlib.
fn decode_embedded_texture(data: &str) -> Result<Vec<u8>, Diagnostic> {
    const GZIP_SIGNATURE: &[u8] = &[0x1f, 0x8b];
    const ZLIB_SIGNATURE: &[u8] = &[0x78];
    let decode_error = |error: &dyn std::fmt::Display| {
        Diagnostic::new(format!("the embedded texture is corrupt: {error}"))
    };
    let compressed = base64::prelude::BASE64_STANDARD
        .decode(data.split_whitespace().collect::<String>())
        .map_err(|error| decode_error(&error))?;
    let reader: Box<dyn Read> = if compressed.starts_with(GZIP_SIGNATURE) {
        Box::new(flate2::read::GzDecoder::new(&compressed[..]))
    } else if compressed.starts_with(ZLIB_SIGNATURE) {
        Box::new(flate2::read::ZlibDecoder::new(&compressed[..]))
    } else {
        Box::new(&compressed[..])
    };
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(|error| decode_error(&error))?;
    Ok(bytes)
}
