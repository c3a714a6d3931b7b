//! Converts the texture of the Shape module, which discards and tints particles.

use glam::{Vec3, Vec4};
use image::{Rgba, RgbaImage};
use toml::Table;

use super::system_converter::SystemConverter;
use super::textures::load_texture;
use super::yaml::Node;
use crate::images::{ImageEdits, SourceImage};
use crate::material_graph::format_constant;
use crate::min_max_gradient::srgb_to_linear;
use crate::notes::Loss;
use crate::to_toml::{round_significant, set_keys, table};

impl SystemConverter<'_, '_> {
    /// Applies the texture of the Shape `module` to `shape`. A rectangle becomes an `image` shape.
    pub(super) fn convert_shape_texture(
        &mut self,
        module: &Node,
        is_rectangle: bool,
        shape: &mut Table,
    ) {
        if module["m_Texture"].is_null_reference() {
            return;
        }
        let channel = module["m_TextureClipChannel"].to_variant(&[0, 1, 2, 3]);
        let threshold = module["m_TextureClipThreshold"].to_f32() * 255.0;
        let tints_color = module["m_TextureColorAffectsParticles"].is_true();
        let tints_alpha = module["m_TextureAlphaAffectsParticles"].is_true();
        let texture = match load_texture(self.prefab.project, &module["m_Texture"]) {
            Ok(texture) => texture,
            Err(diagnostic) => {
                return self.add_note(Loss::DroppedSimulation, "Shape Texture", diagnostic);
            }
        };
        let pixels = texture.image.get_pixels();
        // A transparent particle is as good as discarded.
        let is_kept = |texel: &Rgba<u8>| {
            f32::from(texel[channel]) >= threshold && (!tints_alpha || texel[3] > 0)
        };
        let tints = pixels.pixels().filter(|texel| is_kept(texel)).map(|texel| {
            let color = Vec4::from(texel.0.map(f32::from)) / 255.0;
            let rgb = if tints_color { color.truncate() } else { Vec3::ONE };
            rgb.extend(if tints_alpha { color.w } else { 1.0 })
        });
        let kept_count = tints.clone().count();
        let kept_fraction = kept_count as f32 / pixels.pixels().len() as f32;
        let total = tints.clone().map(|tint| tint.as_dvec4()).sum::<glam::DVec4>();
        let mean_tint = (total / kept_count.max(1) as f64).as_vec4();
        if tints.clone().any(|tint| !tint.abs_diff_eq(mean_tint, 0.02)) {
            self.note_approximation("Shape Texture", "every particle has the texture's mean color");
        }
        let [red, green, blue, alpha] = srgb_to_linear(mean_tint).to_array();
        let color = format!(
            "color * rgba({}, {})",
            format_constant(&[red, green, blue]),
            round_significant(alpha)
        );
        let spawn = table!(
            "color" = color,
            "kill" = format!("rand() - {}", round_significant(kept_fraction))
        );
        self.modules.push(table!("type" = "script", "name" = "shape texture", "spawn" = spawn));
        if kept_count == 0 || kept_fraction >= 1.0 {
            return;
        }
        if !is_rectangle {
            return self.note_approximation(
                "Shape Texture",
                "particles are discarded at random, and not by their position",
            );
        }
        let mask = RgbaImage::from_fn(pixels.width(), pixels.height(), |x, y| {
            [if is_kept(pixels.get_pixel(x, y)) { 255 } else { 0 }; 4].into()
        });
        let name = format!("{}_mask", texture.name);
        let file = SourceImage::from_pixels(mask).add_to(
            self.prefab.imported,
            &name,
            ImageEdits::default(),
        );
        let size = self.get_shape_scale(module);
        // The top of an `image` shape faces -Z, which is the module's -Y.
        let depth_scale = -size.y * pixels.width() as f32 / pixels.height() as f32;
        shape.remove("size");
        set_keys!(shape, "type" = "image", "file" = file, "scale" = [size.x, 1.0, depth_scale]);
    }
}
