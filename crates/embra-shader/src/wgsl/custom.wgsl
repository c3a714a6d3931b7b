// What a custom shader can use.

// The argument of a custom shader's `shade`. docs/materials.md describes the members.
struct Surface {
    color: vec4f,
    tint: vec4f,
    uv: vec2f,
    position: vec3f,
    normal: vec3f,
    to_camera: vec3f,
    life: f32,
    time: f32,
    random: f32,
    along: f32,
    params: Params,
}

// Returns the main texture at `uv`, with straight alpha. Custom shaders call this.
fn sample_texture(uv: vec2f) -> vec4f {
    let texel = textureSample(material_texture_0, material_sampler_0, uv);
    return select(vec4f(texel.rgb / max(texel.a, 1e-5), texel.a), texel, IS_TEXTURE_STRAIGHT);
}

fn create_surface(input: VertexOutput, point: SurfacePoint, color: vec4f, normal: vec3f, params: Params) -> Surface {
    let to_camera = get_direction_to_camera(point.position);
    let life = input.position_and_life.w;
    let time = input.frame_time_and_random.y;
    let random = input.frame_time_and_random.z;
    let along = input.weighted_uv_and_along.w;
    return Surface(color, input.color, point.uv, point.position, normal, to_camera, life, time, random, along, params);
}
