//! Reads Unity's `Gradient` and `MinMaxGradient`.

use glam::Vec4;

use super::project::{Project, ProjectColorSpace};
use super::yaml::Node;
use crate::min_max_gradient::{GradientKey, MinMaxGradient, srgb_to_linear};

/// The maximum number of color keys, and of alpha keys, in a Unity gradient.
pub(super) const MAX_GRADIENT_KEYS: usize = 8;

/// The value of Unity's `GradientMode` that holds each key's color and does not interpolate.
const GRADIENT_MODE_FIXED: i64 = 1;

// The values of Unity's `ParticleSystemGradientMode`.
pub(super) const MODE_GRADIENT: i64 = 1;
const MODE_TWO_COLORS: i64 = 2;
const MODE_TWO_GRADIENTS: i64 = 3;
pub(super) const MODE_RANDOM_COLOR: i64 = 4;

/// The color space that a renderer's vertex colors are stored in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ColorSpace {
    Linear,
    Srgb,
}

impl ColorSpace {
    pub(super) fn from_renderer(renderer: &Node, project: &Project) -> Self {
        let applies_color_space = renderer["m_ApplyActiveColorSpace"].is_true();
        if project.color_space == ProjectColorSpace::Linear && !applies_color_space {
            Self::Linear
        } else {
            Self::Srgb
        }
    }
}

/// Reads the color keys or the alpha keys of `gradient`. The result is not empty.
fn read_keys(gradient: &Node, count_key: &str, time_prefix: &str) -> Vec<GradientKey> {
    let read_key = |index| GradientKey {
        time: (gradient[&format!("{time_prefix}{index}")].to_f32() / f32::from(u16::MAX))
            .clamp(0.0, 1.0),
        color: gradient[&format!("key{index}")].to_color(),
    };
    (0..gradient[count_key].to_i64().clamp(1, MAX_GRADIENT_KEYS as i64)).map(read_key).collect()
}

/// Reads a `Gradient`, and merges its separate color keys and alpha keys.
pub(super) fn read_gradient(node: &Node, color_space: ColorSpace) -> MinMaxGradient {
    let color_keys = read_keys(node, "m_NumColorKeys", "ctime");
    let alpha_keys = read_keys(node, "m_NumAlphaKeys", "atime");
    let is_fixed = node["m_Mode"].to_i64() == GRADIENT_MODE_FIXED;
    let sample = |keys: &[GradientKey], time: f32| -> Vec4 {
        let index = keys.iter().position(|key| key.time >= time).unwrap_or(keys.len() - 1);
        let start = keys[index.saturating_sub(1)];
        let end = keys[index];
        let t = ((time - start.time) / (end.time - start.time).max(1e-6)).clamp(0.0, 1.0);
        if is_fixed { end.color } else { start.color.lerp(end.color, t) }
    };
    let mut times: Vec<_> = color_keys.iter().chain(&alpha_keys).map(|key| key.time).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    let mut merged: Vec<GradientKey> = Vec::new();
    for time in times {
        let color = sample(&color_keys, time).with_w(sample(&alpha_keys, time).w);
        if is_fixed && let Some(&previous) = merged.last() {
            merged.push(GradientKey { time: previous.time, color });
        }
        merged.push(GradientKey { time, color });
    }
    match color_space {
        ColorSpace::Linear => MinMaxGradient::from_linear_keys(merged),
        ColorSpace::Srgb => MinMaxGradient::from_srgb_keys(&merged),
    }
}

/// Reads a `MinMaxGradient`.
pub(super) fn read_min_max_gradient(node: &Node, color_space: ColorSpace) -> MinMaxGradient {
    let get_gradient = |key| read_gradient(&node[key], color_space);
    let get_color = |key| {
        MinMaxGradient::Constant(match color_space {
            ColorSpace::Linear => node[key].to_color(),
            ColorSpace::Srgb => srgb_to_linear(node[key].to_color()),
        })
    };
    match node["minMaxState"].to_i64() {
        MODE_GRADIENT | MODE_RANDOM_COLOR => get_gradient("maxGradient"),
        MODE_TWO_COLORS => MinMaxGradient::between(get_color("minColor"), get_color("maxColor")),
        MODE_TWO_GRADIENTS => {
            MinMaxGradient::between(get_gradient("minGradient"), get_gradient("maxGradient"))
        }
        _ => get_color("maxColor"),
    }
}
