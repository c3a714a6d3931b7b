// Transforms `tangent_normal` to world space. The tangent frame comes from the screen-space
// derivatives of `position` and `uv`, with X to the right of the texture and Y to its top.
fn apply_tangent_normal(normal: vec3f, tangent_normal: vec3f, position: vec3f, uv: vec2f) -> vec3f {
    let du = vec2f(dpdx(uv.x), dpdy(uv.x));
    let dv = vec2f(dpdx(uv.y), dpdy(uv.y));
    let handedness = sign(du.x * dv.y - du.y * dv.x);
    let tangent = normalize_or(dpdx(position) * dv.y - dpdy(position) * dv.x, vec3f()) * handedness;
    let bitangent = normalize_or(dpdx(position) * du.y - dpdy(position) * du.x, vec3f()) * handedness;
    return normalize_or(tangent * tangent_normal.x + bitangent * tangent_normal.y + normal * tangent_normal.z, normal);
}
