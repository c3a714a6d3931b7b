// A ground plane with a faint grid, which receives particle lights and fades into the background.

// `GroundBlock` in `ground.rs` has the same layout.
struct Ground {
    center: vec3f,
    radius: f32,
    background: vec3f,
    grid_spacing: f32,
}

@group(0) @binding(1) var<uniform> ground: Ground;

struct VertexOutput {
    @builtin(position) clip_position: vec4f,
    @location(0) world_position: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32) -> VertexOutput {
    let offset = (vec2f(f32(vertex_index >> 1u), f32(vertex_index & 1u)) * 2.0 - 1.0) * ground.radius * 8.0;
    let world_position = ground.center + vec3f(offset.x, 0.0, offset.y);
    return VertexOutput(view.clip_from_world * vec4f(world_position, 1.0), world_position);
}

@fragment
fn fragment(input: VertexOutput) -> @location(0) vec4f {
    let background = ground.background;
    let grid_position = input.world_position.xz / ground.grid_spacing;
    let pixel_size = fwidth(grid_position);
    let lines = saturate(1.0 - abs(fract(grid_position + 0.5) - 0.5) / pixel_size) * saturate(1.0 - pixel_size * 8.0);
    let grid = 1.0 - 0.3 * max(lines.x, lines.y);
    let up = vec3f(0.0, 1.0, 0.0);
    let daylight = view.ambient + view.sun * saturate((view.to_sun.y + 0.3) / 1.3);
    // Lighter than a dark background, and darker than a light one.
    let brightness = dot(background, vec3f(0.3, 0.5, 0.2));
    let base_color = (background + 0.002) * (0.62 + 0.03 / (brightness + 0.008));
    let lit_color = (compute_diffuse_light(input.world_position, up, 0.3, 0.0) - daylight) * 0.07 + base_color;
    let relative_distance = distance(input.world_position, ground.center) / ground.radius;
    return vec4f(mix(background, lit_color * grid, exp(-relative_distance * relative_distance)), 1.0);
}
