//! Fits the octagon of a sprite with `trim` around the visible texels of its texture.

use embra_asset::material::{Blend, Outline};
use embra_asset::{Pixels, Texture};
use glam::{IVec2, Vec2, Vec4};

use super::base_color::uses_luminance;
use super::context::{MaterialContext, is_enabled};
use super::keys::MaterialKeys;
use super::texture_keys::Channel;
use crate::Diagnostic;

/// Bilinear filtering spreads a texel by half of this in the first mip level.
const MARGIN_TEXELS: f32 = 1.0;

/// Returns a key that can make the sprite visible where its texture is not.
fn find_conflicting_key(keys: &MaterialKeys) -> Option<&'static str> {
    let defaults = MaterialKeys::new();
    let conflicts = [
        ("blend", keys.blend == Blend::Opaque),
        ("tiling", keys.tiling != defaults.tiling),
        ("scroll", keys.scroll != defaults.scroll),
        ("uv_offset", keys.uv_offset != defaults.uv_offset),
        ("uv_rotation", is_enabled(&keys.uv_rotation)),
        ("polar", keys.polar),
        ("flow", keys.flow.is_some()),
        ("motion_map", keys.motion_map.is_some()),
        ("six_way", keys.six_way.is_some()),
        ("material", keys.material.is_some()),
        ("shader", keys.shader.is_some()),
        ("displacement", is_enabled(&keys.displacement)),
        ("refraction", is_enabled(&keys.refraction)),
    ];
    conflicts.into_iter().find_map(|(key, is_conflict)| is_conflict.then_some(key))
}

/// Which texels a material does not show, besides those that are zero in every channel.
#[derive(Clone, Copy)]
struct HiddenTexels {
    hides_transparent: bool,
    hides_black: bool,
}

impl HiddenTexels {
    fn from_context(context: &MaterialContext) -> Self {
        let keys = context.keys;
        let reads_color = keys.channel == Channel::Auto;
        let adds_only_texture = keys.blend == Blend::Additive
            && keys.ramp.is_none()
            && keys.overlay.is_none()
            && !is_enabled(&keys.distortion)
            && !keys.may_add_color();
        Self {
            hides_transparent: reads_color && keys.blend != Blend::Premultiplied,
            hides_black: reads_color && (adds_only_texture || uses_luminance(context)),
        }
    }

    fn is_visible(self, texture: &Texture, index: usize) -> bool {
        let [r, g, b, has_alpha] = match texture.pixels() {
            Pixels::Rgba8(pixels) => pixels[index].map(|channel| channel != 0),
            Pixels::Rgba16Float(pixels) => pixels[index].map(|bits| bits != 0),
            Pixels::Cooked(_) => return true,
        };
        match (r || g || b, has_alpha) {
            (true, false) => !self.hides_transparent,
            (false, true) => !self.hides_black,
            _ => has_alpha,
        }
    }
}

/// The ranges of `u`, `v`, `u + v` and `u - v` over a set of points.
struct OctagonBounds {
    min: Vec4,
    max: Vec4,
}

impl OctagonBounds {
    const EMPTY: Self = Self { min: Vec4::INFINITY, max: Vec4::NEG_INFINITY };

    /// Includes the rectangle from `low` to `high`.
    fn add_rectangle(&mut self, low: Vec2, high: Vec2) {
        self.min = self.min.min(Vec4::new(low.x, low.y, low.x + low.y, low.x - high.y));
        self.max = self.max.max(Vec4::new(high.x, high.y, high.x + high.y, high.x - low.y));
    }

    fn to_outline(&self) -> Outline {
        if !self.min.is_finite() {
            return Outline::default();
        }
        let [left, top, min_sum, min_difference] = self.min.to_array();
        let [right, bottom, max_sum, max_difference] = self.max.to_array();
        [
            [min_sum - top, top],
            [max_difference + top, top],
            [left, min_sum - left],
            [right, right - max_difference],
            [left, left - min_difference],
            [right, max_sum - right],
            [min_difference + bottom, bottom],
            [max_sum - bottom, bottom],
        ]
    }
}

/// Returns the outline of the main texture, which contains the visible texels of every frame of `flipbook_grid`.
pub(super) fn fit_outline(
    context: &MaterialContext,
    flipbook_grid: [u32; 3],
) -> Result<Outline, Diagnostic> {
    if let Some(key) = find_conflicting_key(context.keys) {
        let message =
            format!("with this `{key}`, the sprite can be visible outside its texture's outline");
        return Err(Diagnostic::new(message).help("remove `trim`").with_parent_key("trim"));
    }
    let hidden_texels = HiddenTexels::from_context(context);
    let texture = context.slots.slots.borrow()[0].texture.clone();
    let size = IVec2::from(texture.size().map(|side| side as i32));
    let texel_size = Vec2::from_slice(&flipbook_grid.map(|count| count as f32)) / size.as_vec2();
    let half_extent = texel_size * (0.5 + MARGIN_TEXELS);
    let mut bounds = OctagonBounds::EMPTY;
    for index in 0..size.element_product() {
        if hidden_texels.is_visible(&texture, index as usize) {
            let texel = IVec2::new(index % size.x, index / size.x);
            let center = ((texel.as_vec2() + 0.5) * texel_size).fract();
            let low = (center - half_extent).max(Vec2::ZERO);
            bounds.add_rectangle(low, (center + half_extent).min(Vec2::ONE));
        }
    }
    Ok(bounds.to_outline())
}
