// Reads the copy of the scene's color.

@group(0) @binding(2) var scene_color: texture_2d<f32>;
@group(0) @binding(3) var scene_sampler: sampler;

// The last result of `sample_scene_color`, which fog fades to.
var<private> embra_sampled_scene_color: vec3f;

// Converts `value` from the render target's encoding to linear color.
fn decode_from_target(value: vec3f) -> vec3f {
    if !ENCODES_SRGB {
        return value;
    }
    return select(pow((value + 0.055) / 1.055, vec3f(2.4)), value / 12.92, value < vec3f(0.04045));
}

// Returns the scene's color behind `position`, moved right and up by `offset` view heights.
fn sample_scene_color(position: vec3f, offset: vec2f) -> vec3f {
    let y_sign = select(-1.0, 1.0, IS_OPENGL);
    let uv = (project_to_ndc(position) * 0.5 + offset * vec2f(1.0 / view.aspect, 1.0)) * vec2f(1.0, y_sign) + 0.5;
    embra_sampled_scene_color = decode_from_target(textureSampleLevel(scene_color, scene_sampler, uv, 0.0).rgb);
    return embra_sampled_scene_color;
}
