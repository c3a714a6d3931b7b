//! Reads textures: image files, and the resources that generate or embed an image.

use embra_effect::Diagnostic;
use embra_effect::limits;
use glam::{Vec2, Vec3, Vec4};
use image::{DynamicImage, GrayAlphaImage, GrayImage, RgbImage, RgbaImage};

use super::project::Resource;
use super::system::SystemConverter;
use super::value::{Object, Value};
use crate::files::{get_extension, get_stem};
use crate::images::SourceImage;
use crate::notes::Loss;

/// The most textures that wrap one another, as an `AtlasTexture` wraps its atlas.
const MAX_WRAPPER_DEPTH: usize = 4;
/// The longest side at which a gradient is rasterized.
const MAX_GRADIENT_SIDE: f32 = 512.0;

pub(super) struct Texture {
    pub(super) name: String,
    pub(super) image: SourceImage,
    /// The size in Godot's pixels, which can differ from that of `image`.
    pub(super) size: Vec2,
}

impl Texture {
    fn new(name: &str, image: SourceImage) -> Self {
        Self { name: name.into(), size: image.get_size(), image }
    }
}

/// Returns the position in the gradient of the `GradientTexture2D` `texture`, at the texture coordinates `uv`.
fn get_gradient_time(texture: &Object, uv: Vec2) -> f32 {
    let start = texture.get_vec2("fill_from", Vec2::ZERO);
    let span = texture.get_vec2("fill_to", Vec2::X) - start;
    let offset = uv - start;
    let time = match texture.get_integer("fill", 0) {
        _ if span == Vec2::ZERO => 0.0,
        1 => offset.length() / span.length(),
        2 => offset.abs().max_element() / span.abs().max_element(),
        _ => offset.dot(span) / span.length_squared(),
    };
    match texture.get_integer("repeat", 0) {
        1 => time.rem_euclid(1.0),
        2 => 1.0 - (time.rem_euclid(2.0) - 1.0).abs(),
        _ => time.clamp(0.0, 1.0),
    }
}

/// Decodes the `data` of an `Image` resource.
fn decode_image(data: &Value) -> Result<RgbaImage, Diagnostic> {
    let [width, height] =
        ["width", "height"].map(|key| data.get(key).to_f64().unwrap_or(0.0) as u32);
    let bytes = data.get("data").as_bytes().to_vec();
    let image = match data.get("format").as_str().unwrap_or_default() {
        "Lum8" => GrayImage::from_raw(width, height, bytes).map(DynamicImage::from),
        "LumAlpha8" => GrayAlphaImage::from_raw(width, height, bytes).map(DynamicImage::from),
        "RGB8" => RgbImage::from_raw(width, height, bytes).map(DynamicImage::from),
        "RGBA8" => RgbaImage::from_raw(width, height, bytes).map(DynamicImage::from),
        format => {
            return Err(Diagnostic::new(format!(
                "an embedded image in the format {format} is not read"
            )));
        }
    };
    // Cropping removes the mips that follow the pixels.
    let pixels = image.map(|image| image.crop_imm(0, 0, width, height).into_rgba8());
    pixels
        .filter(|pixels| !pixels.is_empty() && width.max(height) <= limits::TEXTURE_SIDE)
        .ok_or_else(|| {
            Diagnostic::new(format!("the embedded image of {width} × {height} pixels is invalid"))
        })
}

impl SystemConverter<'_> {
    fn rasterize_gradient(&mut self, texture: &Object) -> Result<Texture, Diagnostic> {
        let gradient = self.project.load_object(texture.get("gradient"))?;
        let gradient = gradient.ok_or_else(|| Diagnostic::new("the texture has no gradient"))?;
        let gradient = self.read_gradient_object(&gradient, &texture.class);
        let size = match texture.class.as_str() {
            "GradientTexture1D" => Vec2::new(texture.get_f32("width", 256.0), 1.0),
            _ => Vec2::new(texture.get_f32("width", 64.0), texture.get_f32("height", 64.0)),
        };
        let resolution = size.clamp(Vec2::ONE, Vec2::splat(MAX_GRADIENT_SIDE)).floor();
        let pixels = RgbaImage::from_fn(resolution.x as u32, resolution.y as u32, |x, y| {
            let uv = Vec2::new(x as f32, y as f32) / (resolution - 1.0).max(Vec2::ONE);
            let color = gradient.evaluate(get_gradient_time(texture, uv));
            (color * 255.0).round().to_array().map(|channel| channel as u8).into()
        });
        Ok(Texture { name: "gradient".into(), image: SourceImage::from_pixels(pixels), size })
    }

    fn load_texture(
        &mut self,
        reference: &Value,
        depth: usize,
    ) -> Result<Option<Texture>, Diagnostic> {
        if let Some(Resource::External(path)) = self.project.get_resource(reference) {
            let path = path?;
            if !matches!(get_extension(path.as_str().as_ref()).as_str(), "tres" | "res") {
                let image = SourceImage::decode(self.project.read_file(&path)?, path.file_name())?;
                return Ok(Some(Texture::new(&get_stem(path.as_str().as_ref()), image)));
            }
        }
        let Some(texture) =
            self.project.load_object(reference)?.filter(|_| depth < MAX_WRAPPER_DEPTH)
        else {
            return Ok(None);
        };
        match texture.class.as_str() {
            "GradientTexture1D" | "GradientTexture2D" => {
                self.rasterize_gradient(&texture).map(Some)
            }
            "CanvasTexture" => self.load_texture(texture.get("diffuse_texture"), depth + 1),
            "AtlasTexture" => {
                Ok(self.load_texture(texture.get("atlas"), depth + 1)?.map(|atlas| {
                    let image = atlas.image.crop(texture.get_vec4("region", Vec4::ZERO));
                    image.map_or(atlas, |image| Texture::new("atlas_region", image))
                }))
            }
            "ImageTexture" => {
                let Some(image) = self.project.load_object(texture.get("image"))? else {
                    return Ok(None);
                };
                Ok(Some(Texture::new(
                    "embedded",
                    SourceImage::from_pixels(decode_image(image.get("data"))?),
                )))
            }
            class => Err(Diagnostic::new(format!("a {class} is not converted"))),
        }
    }

    /// Reads the texture in the property `name` of `owner`. Returns an error, which is in the report, if there is a
    /// texture that cannot be read.
    pub(super) fn read_texture(
        &mut self,
        owner: &Object,
        name: &str,
    ) -> Result<Option<Texture>, Diagnostic> {
        self.load_texture(owner.get(name), 0)
            .inspect_err(|error| self.imported.add_note(Loss::Dropped, name, &error.message))
    }

    /// Reads the texels of the float `ImageTexture` in the process property `name`.
    pub(super) fn read_vector_texture(&mut self, name: &str) -> Vec<Vec3> {
        let texture = self.load_object(self.process, name);
        let Some(image) = texture.and_then(|texture| self.load_object(&texture, "image")) else {
            return Vec::new();
        };
        let data = image.get("data");
        let channel_count = match data.get("format").as_str().unwrap_or_default() {
            "RGFloat" => 2,
            "RGBFloat" => 3,
            "RGBAFloat" => 4,
            format => {
                self.imported.add_note(
                    Loss::DroppedSimulation,
                    name,
                    format!("an image in the format {format} is not read"),
                );
                return Vec::new();
            }
        };
        let texels = data.get("data").as_bytes().as_chunks::<4>().0.chunks_exact(channel_count);
        let vectors = texels.map(|texel| {
            Vec3::from_array(std::array::from_fn(|axis| {
                texel.get(axis).map_or(0.0, |bytes| f32::from_le_bytes(*bytes))
            }))
        });
        vectors.filter(|vector| vector.is_finite()).collect()
    }
}
