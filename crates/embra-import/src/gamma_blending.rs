//! Compensates for a source that blends sRGB values, where Embra blends linear light.
//!
//! No change to one layer can reproduce a blend of many, so the compensation is exact where a given
//! number of equal layers overlap on a black background.

use glam::Vec2;

use crate::material_graph::{MaterialGraph, format_constant};

/// The width of the bright part of a soft particle, as a fraction of its size.
const CORE_WIDTH: f32 = 0.55;
/// The slope of the sRGB curve at 0.1. A faint layer adds to a background, which is rarely quite black.
const MIN_GAIN: f32 = 0.155;
const MAX_LAYER_COUNT: f32 = 8.0;

/// Estimates the number of layers at a typical pixel, for `particle_count` particles of `size` whose
/// centers fill a rectangle of `extent`.
pub(crate) fn estimate_layer_count(particle_count: f32, size: f32, extent: Vec2) -> f32 {
    let core_width = (CORE_WIDTH * size.abs()).max(1e-6);
    let overlap_probability = (core_width / (core_width + extent.abs())).element_product();
    let neighbor_count = (particle_count - 1.0).max(0.0) * overlap_probability;
    // Sparse particles cluster and dense ones saturate. The constants are fitted to real effects.
    let fitted_count = 1.0 + 1.5 * neighbor_count.powf(0.6);
    let stacked_count = particle_count * overlap_probability.powi(2);
    fitted_count.max(stacked_count).min(MAX_LAYER_COUNT)
}

/// Changes `graph`, whose blend mode is `blend`, so that `layer_count` layers have the brightness that
/// they have when sRGB values are blended. A target that blends those itself gets no change.
pub(crate) fn compensate_gamma_blending(graph: &mut MaterialGraph, blend: &str, layer_count: f32) {
    if !matches!(blend, "additive" | "alpha") {
        return;
    }
    let layers = format_constant(&[layer_count]);
    let color = graph.add_final_color();
    let alpha = graph.add_expression("coverage", format!("saturate({}) * color.a", graph.alpha));
    let gain = if blend == "additive" {
        // The sum of n sRGB values x is min(n x, 1), and each layer adds 1/n of its linear value.
        let inverse = format!("1 / max({color} ^ 0.4545 * {alpha}, 0.0001)");
        format!("{alpha} ^ 1.2 * max(min({inverse}, {layers}) ^ 2.2 / {layers}, 1)")
    } else {
        // A bright layer is matched on a black background, and a dark layer on a white one.
        let bright = format!("1 - (1 - (1 - (1 - {alpha}) ^ {layers}) ^ 2.2) ^ (1 / {layers})");
        let dark = format!("1 - (1 - {alpha}) ^ 2.2");
        let brightness = format!("smoothstep(0, 0.2, length({color}))");
        format!("mix({dark}, {bright}, {brightness}) / {alpha}")
    };
    let gain =
        graph.add_expression("gamma_gain", format!("mix(max({gain}, {MIN_GAIN}), 1, blends_srgb)"));
    if blend == "additive" {
        graph.multiply_final_color(&gain);
    } else {
        graph.multiply_alpha(&gain);
    }
}
