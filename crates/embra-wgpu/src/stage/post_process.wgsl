// Converts a linear HDR image to 8-bit sRGB: bloom, and then tone mapping.

@group(0) @binding(0) var input_texture: texture_2d<f32>;
@group(0) @binding(1) var input_sampler: sampler;
@group(1) @binding(0) var bloom_texture: texture_2d<f32>;
@group(1) @binding(1) var bloom_sampler: sampler;

// Tone mapping leaves channel values up to `KNEE` unchanged.
const KNEE = 0.7;
// The fraction of a channel's excess over 1 that is added to all channels.
const CHANNEL_CROSSTALK = 0.035;
const BLOOM_STRENGTH = 0.055;

struct VertexOutput {
    @builtin(position) clip_position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32) -> VertexOutput {
    let uv = vec2f(f32(vertex_index & 1u), f32(vertex_index >> 1u)) * 2.0;
    return VertexOutput(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn get_max_channel(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// Samples the input at `uv`, offset by `x` and `y` texels.
fn sample_input(uv: vec2f, x: f32, y: f32) -> vec4f {
    // Sums of many bright particles can overflow a half float.
    let texel = textureSampleLevel(input_texture, input_sampler, uv + vec2f(x, y) / vec2f(textureDimensions(input_texture)), 0.0);
    return clamp(texel, vec4f(), vec4f(60000.0));
}

// Applies a 3 × 3 tent filter.
fn sample_blurred(uv: vec2f) -> vec3f {
    let corners = sample_input(uv, -1.0, -1.0) + sample_input(uv, 1.0, -1.0) + sample_input(uv, -1.0, 1.0) + sample_input(uv, 1.0, 1.0);
    let sides = sample_input(uv, -1.0, 0.0) + sample_input(uv, 1.0, 0.0) + sample_input(uv, 0.0, -1.0) + sample_input(uv, 0.0, 1.0);
    return (corners + sides * 2.0 + sample_input(uv, 0.0, 0.0) * 4.0).rgb / 16.0;
}

// Keeps only the color above 1.
@fragment
fn threshold_bloom(input: VertexOutput) -> @location(0) vec4f {
    let color = sample_blurred(input.uv);
    let excess = max(get_max_channel(color) - 1.0, 0.0);
    return vec4f(color * (excess / (excess + 1.0)) / (1.0 + excess / 60.0), 0.0);
}

@fragment
fn blur_bloom(input: VertexOutput) -> @location(0) vec4f {
    return vec4f(sample_blurred(input.uv), 0.0);
}

// Returns the input plus its bloom at `uv`, compressed to 0..1.
fn sample_tone_mapped(uv: vec2f) -> vec3f {
    var color = sample_input(uv, 0.0, 0.0).rgb + BLOOM_STRENGTH * textureSampleLevel(bloom_texture, bloom_sampler, uv, 0.0).rgb;
    // Each channel is compressed separately, so that bright fire goes through yellow to white.
    color += CHANNEL_CROSSTALK * max(get_max_channel(color) - 1.0, 0.0);
    let excess = max(color - KNEE, vec3f());
    return min(color, vec3f(KNEE)) + (1.0 - KNEE) * excess / (excess + (1.0 - KNEE));
}

fn encode_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}

@fragment
fn output_opaque(input: VertexOutput) -> @location(0) vec4f {
    return vec4f(encode_srgb(sample_tone_mapped(input.uv)), 1.0);
}

// Additive light has no coverage, so alpha is raised to the largest channel to preserve the color.
@fragment
fn output_transparent(input: VertexOutput) -> @location(0) vec4f {
    let color = sample_tone_mapped(input.uv);
    let alpha = ceil(saturate(max(sample_input(input.uv, 0.0, 0.0).a, get_max_channel(color))) * 255.0 - 0.1) / 255.0;
    return vec4f(encode_srgb(color / max(alpha, 1.0 / 255.0)), alpha);
}

// Black for 0 fragments, then blue, green, yellow, red and white for 1, 4, 16, 64 and 256.
@fragment
fn output_heat_map(input: VertexOutput) -> @location(0) vec4f {
    let fragment_count = sample_input(input.uv, 0.0, 0.0).r;
    let level = select(fragment_count, 1.0 + log2(max(fragment_count, 1.0)) * 0.5, fragment_count > 1.0);
    var color = mix(vec3f(), vec3f(0.1, 0.15, 0.7), saturate(level));
    color = mix(color, vec3f(0.1, 0.7, 0.3), saturate(level - 1.0));
    color = mix(color, vec3f(0.95, 0.85, 0.1), saturate(level - 2.0));
    color = mix(color, vec3f(0.9, 0.1, 0.05), saturate(level - 3.0));
    return vec4f(mix(color, vec3f(1.0), saturate(level - 4.0)), 1.0);
}
