//! Transforms texture coordinates.

use embra_asset::layout::ELAPSED_PERIOD;
use embra_asset::material::Function;

use super::builder::Expr;

/// Rotates the texture at `uv` counterclockwise by `degrees`, about its center.
pub(super) fn rotate_uv<'g>(uv: Expr<'g>, degrees: Expr<'g>) -> Expr<'g> {
    // GPU sine and cosine are inaccurate for large angles.
    let angle = (degrees / 360.0).fract() * std::f32::consts::TAU;
    let offset = uv - 0.5;
    let perpendicular = offset.swizzle(&[1, 0]) * [-1.0, 1.0];
    offset * angle.apply(Function::Cos) + perpendicular * angle.apply(Function::Sin) + 0.5
}

/// Returns the clockwise angle of `uv` from the top in turns, and its distance from the center, which is 1 at an
/// edge.
pub(super) fn convert_to_polar(uv: Expr<'_>) -> Expr<'_> {
    let offset = uv - 0.5;
    uv.builder.call(Function::PolarAngle, 1, &[offset]).extend(offset.length() * 2.0)
}

/// Repeats the texture at `uv` by `tiling`. A negative tiling mirrors it in place.
pub(super) fn tile_uv<'g>(uv: Expr<'g>, tiling: Expr<'g>) -> Expr<'g> {
    uv * tiling + (1.0 - tiling.is_at_least(0.0))
}

/// Rounds a scroll rate to whole repeats in `ELAPSED_PERIOD`, after which a particle's time wraps.
pub(super) fn round_scroll(repeats_per_second: Expr<'_>) -> Expr<'_> {
    let period = ELAPSED_PERIOD as f32;
    (repeats_per_second * period + 0.5).floor() * (1.0 / period)
}
