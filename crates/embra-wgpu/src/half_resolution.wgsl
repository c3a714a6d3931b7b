// Halves the scene's depth, and composites particles that were drawn against it. `half_resolution.rs` declares
// `scene_depth`, at binding 1 of group 0.

// A view depth is `(x * depth + y) / (z * depth + w)`.
@group(0) @binding(0) var<uniform> depth_coefficients: vec4f;
@group(1) @binding(0) var half_color: texture_2d<f32>;
@group(1) @binding(1) var half_depth: texture_2d<f32>;

// A texel whose view depth differs from a pixel's by this fraction has half of its weight.
const DEPTH_TOLERANCE = 0.02;

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(vertex_index & 1u) * 4.0 - 1.0, f32(vertex_index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn load_scene_depth(pixel: vec2i) -> f32 {
    return textureLoad(scene_depth, min(pixel, vec2i(textureDimensions(scene_depth)) - 1), 0).r;
}

// Keeps the least and the greatest of four depths in a checkerboard, so that each side of an edge has a texel nearby.
@fragment
fn halve_depth(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    let texel = vec2i(position.xy);
    var least = 1.0;
    var greatest = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let depth = load_scene_depth(2 * texel + vec2i(corner & 1, corner >> 1u));
        least = min(least, depth);
        greatest = max(greatest, depth);
    }
    return select(least, greatest, ((texel.x + texel.y) & 1) == 0);
}

fn to_view_depth(depth: f32) -> f32 {
    return (depth_coefficients.x * depth + depth_coefficients.y) / max(depth_coefficients.z * depth + depth_coefficients.w, 1e-9);
}

// Interpolates the four nearest texels, with little weight for those at another depth than this pixel.
@fragment
fn composite(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let depth = to_view_depth(load_scene_depth(vec2i(position.xy)));
    let center = position.xy * 0.5 - 0.5;
    var color_sum = vec4f();
    var weight_sum = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let corner_position = floor(center) + vec2f(vec2i(corner & 1, corner >> 1u));
        let texel = clamp(vec2i(corner_position), vec2i(), vec2i(textureDimensions(half_color)) - 1);
        let difference = abs(to_view_depth(textureLoad(half_depth, texel, 0).r) - depth);
        let mismatch = min(difference / max(DEPTH_TOLERANCE * abs(depth), 1e-6), 1e6);
        let bilinear = 1.0 - abs(center - corner_position);
        let weight = bilinear.x * bilinear.y / (1.0 + mismatch * mismatch);
        color_sum += textureLoad(half_color, texel, 0) * weight;
        weight_sum += weight;
    }
    return color_sum / weight_sum;
}
