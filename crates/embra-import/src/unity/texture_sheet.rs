//! Converts the Texture Sheet Animation module.

use toml::Table;

use super::curves::{read_curve, read_curve_or};
use super::sprite_sheet::{SpriteSheet, pack_sprites};
use super::system_converter::SystemConverter;
use super::yaml::Node;
use crate::images::FrameGrid;
use crate::min_max_curve::MinMaxCurve;
use crate::notes::Loss;
use crate::to_toml::{round_significant, set_keys, table};

const MAX_TILES_PER_AXIS: i64 = 256;
// The values of Unity's `ParticleSystemAnimationTimeMode`.
pub(super) const TIME_MODE_SPEED: i64 = 1;
pub(super) const TIME_MODE_FPS: i64 = 2;
/// The value of Unity's `ParticleSystemAnimationRowMode` that gives each mesh a row.
const ROW_MODE_MESH_INDEX: i64 = 2;

/// The frames of a system.
pub(super) struct TextureSheet<'a> {
    /// The module's fields, or an absent node.
    module: &'a Node,
    pub(super) grid: FrameGrid,
    /// The frames in Sprites mode.
    pub(super) sprites: Option<SpriteSheet>,
}

/// Whether `module` animates the first UV channel, at which textures are sampled.
pub(super) fn affects_main_uv(module: &Node) -> bool {
    module["uvChannelMask"].to_f32_or(1.0) as i64 & 1 != 0
}

impl<'a> SystemConverter<'a, '_> {
    pub(super) fn read_texture_sheet(&mut self) -> TextureSheet<'a> {
        let single_frame = TextureSheet {
            module: &Node::Absent,
            grid: FrameGrid { columns: 1, rows: 1 },
            sprites: None,
        };
        let Some(module) = self.get_module("UVModule").filter(|module| affects_main_uv(module))
        else {
            return single_frame;
        };
        if !module["mode"].is_true() {
            let [columns, rows] = ["tilesX", "tilesY"]
                .map(|key| module[key].to_i64().clamp(1, MAX_TILES_PER_AXIS) as u32);
            return TextureSheet { module, grid: FrameGrid { columns, rows }, sprites: None };
        }
        match pack_sprites(self.prefab.project, &module["sprites"]) {
            Ok(sprites) => TextureSheet { module, grid: sprites.grid, sprites: Some(sprites) },
            Err(diagnostic) => {
                let detail = format!("particles show the material's texture: {diagnostic}");
                self.add_note(Loss::Dropped, "Texture Sheet Animation", detail);
                single_frame
            }
        }
    }

    /// Converts `sheet` to a `flipbook` table, unless it has a single frame.
    pub(super) fn convert_flipbook(&mut self, sheet: &TextureSheet) -> Option<Table> {
        let TextureSheet { module, grid: FrameGrid { columns, rows }, ref sprites } = *sheet;
        if columns * rows == 1 {
            return None;
        }
        let mut flipbook = table!("columns" = i64::from(columns), "rows" = i64::from(rows));
        let mut frame_count = columns * rows;
        if let Some(sprites) = sprites {
            frame_count = sprites.sprite_count;
            set_keys!(flipbook, "frames" = i64::from(frame_count));
        } else if module["animationType"].is_true() {
            frame_count = columns;
            let row = match module["rowMode"].or(&module["randomRow"]).to_i64() {
                0 => MinMaxCurve::Constant(module["rowIndex"].to_f32()),
                mode => {
                    if mode == ROW_MODE_MESH_INDEX {
                        self.note_approximation(
                            "Row Mode",
                            "the row is random, and not the mesh's index",
                        );
                    }
                    MinMaxCurve::from_range(0.0, rows as f32)
                }
            };
            set_keys!(flipbook, "row" = row);
        }
        set_keys!(flipbook, "start" = read_curve(&module["startFrame"]) * frame_count as f32);
        match module["timeMode"].to_i64() {
            TIME_MODE_SPEED => {
                let range = module["speedRange"].to_vec3_or(0.0)
                    * self.uniform_scale
                    * self.simulation_speed;
                let [min_speed, width] = [range.x, range.y - range.x].map(round_significant);
                let progress = format!("saturate((speed - {min_speed}) / {width})");
                set_keys!(flipbook, "progress" = progress);
            }
            TIME_MODE_FPS => {
                set_keys!(flipbook, "fps" = module["fps"].to_f32() * self.simulation_speed)
            }
            _ => {
                let progress = read_curve_or(&module["frameOverTime"], 1.0);
                let is_identity = matches!(progress, MinMaxCurve::Curve(_))
                    && [0.0, 0.3, 0.7, 1.0]
                        .iter()
                        .all(|&time| (progress.evaluate(time) - time).abs() < 2e-3);
                if !is_identity {
                    set_keys!(flipbook, "progress" = progress);
                }
                set_keys!(flipbook, "cycles" = module["cycles"].to_f32_or(1.0));
            }
        }
        Some(flipbook)
    }
}
