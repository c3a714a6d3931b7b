// Returns the clockwise angle of the UV `offset` from the top, in turns.
fn compute_polar_angle(offset: vec2f) -> f32 {
    return fract(atan2(offset.x, 1e-12 - offset.y) / radians(360.0));
}

// The angle jumps by a turn at the top, where a texture would take its smallest mip. The fragments there use
// an angle that differs by a whole turn, and jumps at the bottom.
fn compute_seamless_polar_angle(offset: vec2f) -> f32 {
    let angle = compute_polar_angle(offset);
    let signed_angle = angle - step(0.5, angle);
    return select(angle, signed_angle, fwidth(signed_angle) + 0.25 < fwidth(angle));
}
