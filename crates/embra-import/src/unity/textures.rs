//! Loads textures with their import settings, and converts a material's texture slots to keys.

use embra_effect::Diagnostic;
use glam::{Vec2, Vec3Swizzles};
use toml::Table;

use super::material_converter::MaterialConverter;
use super::project::{Project, read_import_settings};
use super::properties::Property;
use super::yaml::Node;
use crate::files::{get_stem, read_file};
use crate::images::{AlphaSource, FrameGrid, ImageEdits, SourceImage};
use crate::to_toml::{set_keys, table};

// The values of Unity's `TextureImporterAlphaSource`.
const ALPHA_NONE: i64 = 0;
const ALPHA_FROM_GRAYSCALE: i64 = 2;
/// The value of Unity's `TextureImporterType` for a normal map.
const TYPE_NORMAL_MAP: i64 = 1;
const MAX_SLICES_PER_AXIS: i64 = 256;

pub(super) struct Texture {
    pub(super) image: SourceImage,
    /// The file stem.
    pub(super) name: String,
    /// The fields of the `TextureImporter`.
    pub(super) settings: Node,
}

/// Loads the texture that `reference` points to.
pub(super) fn load_texture(project: &Project, reference: &Node) -> Result<Texture, Diagnostic> {
    let path = project.resolve_path(reference)?;
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let image = SourceImage::decode(read_file(path)?, &file_name)?;
    let settings = std::mem::take(read_import_settings(path).get_or_insert("TextureImporter"));
    Ok(Texture { image, name: get_stem(path), settings })
}

impl Texture {
    pub(super) fn get_alpha_source(&self) -> AlphaSource {
        let legacy_alpha_usage = 1.0 + self.settings["grayScaleToAlpha"].to_f32();
        match self.settings["alphaUsage"].to_f32_or(legacy_alpha_usage) as i64 {
            ALPHA_NONE if !self.image.is_opaque() => AlphaSource::Opaque,
            ALPHA_FROM_GRAYSCALE => AlphaSource::Brightness,
            _ => AlphaSource::AlphaChannel,
        }
    }

    /// Whether every texel has an alpha of 1 after Unity imports the texture.
    pub(super) fn is_opaque(&self) -> bool {
        match self.get_alpha_source() {
            AlphaSource::AlphaChannel => self.image.is_opaque(),
            AlphaSource::Opaque => true,
            AlphaSource::Brightness => false,
        }
    }

    /// Whether a project in linear color space decodes the texels from sRGB.
    pub(super) fn is_srgb(&self) -> bool {
        let settings = &self.settings;
        !settings["mipmaps"]["sRGBTexture"].is_false()
            && !settings["mipmaps"]["linearTexture"].is_true()
            && settings["textureType"].to_i64() != TYPE_NORMAL_MAP
    }

    pub(super) fn is_point_filtered(&self) -> bool {
        self.settings["textureSettings"]["filterMode"].is_false()
    }

    /// Returns the values of `wrap_u` and `wrap_v`.
    pub(super) fn get_wrap_modes(&self) -> [&'static str; 2] {
        let settings = &self.settings["textureSettings"];
        ["wrapU", "wrapV"].map(|key| {
            let mode = settings[key].or(&settings["wrapMode"]);
            mode.to_variant(&["auto", "clamp", "mirror", "mirror"])
        })
    }

    /// Returns the layout of the slices of a 2D array or a 3D texture.
    pub(super) fn get_slice_grid(&self) -> FrameGrid {
        let [columns, rows] = ["flipbookColumns", "flipbookRows"]
            .map(|key| self.settings[key].to_i64().clamp(1, MAX_SLICES_PER_AXIS) as u32);
        FrameGrid { columns, rows }
    }
}

/// The tiling and the offset of a texture slot. Unity's V axis points up.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct UvTransform {
    pub(super) tiling: Vec2,
    pub(super) offset: Vec2,
}

impl UvTransform {
    pub(super) const IDENTITY: Self = Self { tiling: Vec2::ONE, offset: Vec2::ZERO };

    pub(super) fn from_slot(slot: Property) -> Self {
        Self {
            tiling: slot.value["m_Scale"].to_vec3_or(1.0).xy(),
            offset: slot.value["m_Offset"].to_vec3_or(0.0).xy(),
        }
    }
}

impl MaterialConverter<'_> {
    /// Loads the texture in `slot`, or reports why it cannot be loaded.
    pub(super) fn load_slot(&mut self, slot: Property, setting: &str) -> Option<Texture> {
        load_texture(self.project, &slot.value["m_Texture"])
            .inspect_err(|diagnostic| {
                let detail = format!("replaced by a built-in texture: {diagnostic}");
                self.imported.note_approximation(setting, detail);
            })
            .ok()
    }

    /// Returns the keys that place a texture with `wrap_modes` as `slot` does.
    pub(super) fn convert_uv_keys(&self, slot: Property, wrap_modes: [&str; 2]) -> Table {
        let UvTransform { mut tiling, mut offset } = UvTransform::from_slot(slot);
        tiling *= self.usage.uv_scale;
        let mut scroll = self.find_scroll_speed(slot);
        let [mut wrap_u, mut wrap_v] = wrap_modes;
        if self.usage.get_rotated_frames().is_some() {
            [tiling, offset, scroll] = [tiling, offset, scroll].map(|pair| [pair.y, pair.x].into());
            std::mem::swap(&mut wrap_u, &mut wrap_v);
        } else {
            offset.y = 1.0 - tiling.y - offset.y;
            scroll.y = -scroll.y;
        }
        // Embra subtracts its offset, and adds 1 on an axis with a negative tiling.
        let uv_offset = Vec2::select(tiling.cmplt(Vec2::ZERO), Vec2::ONE, Vec2::ZERO) - offset;
        table!(
            "tiling" = tiling.to_array(),
            "uv_offset" = uv_offset.to_array(),
            "scroll" = (-scroll).to_array(),
            "wrap_u" = wrap_u,
            "wrap_v" = wrap_v
        )
    }

    /// Adds the image of `texture` to the import, as the keys of `draw` need it, and returns its path.
    pub(super) fn add_image(&mut self, texture: &Texture, alpha_source: AlphaSource) -> String {
        let rotated_frames = self.usage.get_rotated_frames();
        let edits = ImageEdits { alpha_source, rotated_frames, ..Default::default() };
        texture.image.add_to(self.imported, &texture.name, edits)
    }

    /// Converts a secondary texture of a material, such as a normal map, to the table of a map.
    pub(super) fn convert_map(&mut self, slot: Property) -> Table {
        let Some(texture) = self.load_slot(slot, slot.name) else {
            return self.convert_uv_keys(slot, ["auto"; 2]);
        };
        let mut keys = self.convert_uv_keys(slot, texture.get_wrap_modes());
        set_keys!(keys, "texture" = self.add_image(&texture, texture.get_alpha_source()));
        keys
    }
}
