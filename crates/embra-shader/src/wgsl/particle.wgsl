// Declarations that all geometry types share. `wgsl_writer.rs` generates the upper-case constants,
// `Instance` and `load_particle`.

// `MaterialHeader` in `material.rs` has the layout of the members before `values`.
struct Material {
    // The flipbook's columns and rows.
    sheet_grid: vec2f,
    frame_count: f32,
    is_single_row: f32,
    pivot: vec2f,
    min_screen_size: f32,
    max_screen_size: f32,
    // The UVs of a trimmed sprite's eight vertices, two in each element.
    outline: array<vec4f, 4>,
    strip_colors: array<vec4f, 64>,
    // 64 widths, four in each element.
    strip_widths: array<vec4f, 16>,
    // The numbers and lookup tables of the material's graph.
    values: array<vec4f, VALUE_VECTOR_COUNT>,
}

// The last index of the 64-entry lookup tables in `Material`.
const LAST_TABLE_INDEX = 63;

@group(1) @binding(0) var<uniform> material: Material;

// The orientation and scale of a sprite, mesh or decal: `embra::Form`.
struct ParticleBasis {
    right: vec3f,
    up: vec3f,
    // The signed length of the Z axis, which is along `cross(right, up)`.
    depth: f32,
}

// A point of a ribbon or beam: `embra::Link`.
struct StripPoint {
    // The unit tangent if the strip faces the camera, otherwise the unit vector along its width.
    direction: vec3f,
    u: f32,
    // The distance from the head, as a fraction of `strip_length`.
    along: f32,
    remaining_points: f32,
    strip_length: f32,
}

// One particle's vertex attributes. `basis` and `strip` are two readings of the same stream.
struct Particle {
    position: vec3f,
    size: f32,
    rotation: f32,
    life: f32,
    color: vec4f,
    frame: f32,
    basis: ParticleBasis,
    strip: StripPoint,
    custom: vec4f,
    time: f32,
    dissolve: f32,
    edge_color: vec3f,
    random: f32,
}

// The parameters follow the order of `STREAM_FIELDS` in `layout.rs`.
fn unpack_particle(
    position_and_size: vec4f,
    rotation_and_life: vec2f,
    color: vec4f,
    form_or_link_low: vec4f,
    form_or_link_high: vec4f,
    custom: vec4f,
    time_and_dissolve: vec2f,
    edge_and_random: vec4f,
) -> Particle {
    var particle: Particle;
    particle.position = position_and_size.xyz;
    particle.size = position_and_size.w;
    particle.rotation = rotation_and_life.x;
    particle.life = rotation_and_life.y;
    particle.color = color;
    particle.frame = form_or_link_low.w;
    particle.basis.right = form_or_link_low.xyz;
    particle.basis.up = form_or_link_high.xyz;
    particle.basis.depth = form_or_link_high.w;
    particle.strip.direction = form_or_link_low.xyz;
    particle.strip.u = form_or_link_high.x;
    particle.strip.along = form_or_link_high.y;
    particle.strip.remaining_points = form_or_link_high.z;
    particle.strip.strip_length = form_or_link_high.w;
    particle.custom = custom;
    particle.time = time_and_dissolve.x;
    particle.dissolve = time_and_dissolve.y;
    particle.edge_color = edge_and_random.rgb;
    particle.random = edge_and_random.w;
    return particle;
}

struct VertexOutput {
    @builtin(position) clip_position: vec4f,
    @location(0) position_and_life: vec4f,
    // u, v times a weight, that weight, and `StripPoint.along`. The weight is a strip's width.
    @location(1) weighted_uv_and_along: vec4f,
    @location(2) color: vec4f,
    @location(3) normal: vec3f,
    @location(4) @interpolate(flat, either) frame_time_and_random: vec3f,
    @location(5) edge_and_dissolve: vec4f,
    @location(6) custom: vec4f,
    // The rows of the transform from world space to a decal's unit box.
    @location(7) @interpolate(flat, either) decal_row_x: vec4f,
    @location(8) @interpolate(flat, either) decal_row_y: vec4f,
    @location(9) @interpolate(flat, either) decal_row_z: vec4f,
    // Where a strip doubles back on the screen: the distance to this arm's side of the line between
    // the arms and the distance along that line, both in widths, and the confidence in that line.
    @location(10) overlap: vec3f,
}

fn create_vertex_output(particle: Particle, world_position: vec3f, uv: vec2f, normal: vec3f) -> VertexOutput {
    var output: VertexOutput;
    output.clip_position = view.clip_from_world * vec4f(world_position, 1.0);
    output.position_and_life = vec4f(world_position, particle.life);
    output.weighted_uv_and_along = vec4f(uv, 1.0, 0.0);
    output.color = vec4f(particle.color.rgb, min(particle.color.a, 1.0));
    output.normal = normal;
    output.frame_time_and_random = vec3f(particle.frame, particle.time, particle.random);
    output.edge_and_dissolve = vec4f(particle.edge_color, particle.dissolve);
    output.custom = particle.custom;
    return output;
}

// The point of a surface at which a material's graph is evaluated.
struct SurfacePoint {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
}

fn get_surface_point(input: VertexOutput) -> SurfacePoint {
    let weighted_uv = input.weighted_uv_and_along;
    let uv = vec2f(weighted_uv.x, weighted_uv.y / weighted_uv.z);
    return SurfacePoint(input.position_and_life.xyz, normalize_or(input.normal, view.back), uv);
}

// Returns the UV of a quad's corner, for a quad drawn as a triangle strip.
fn get_quad_uv(vertex_index: u32) -> vec2f {
    return vec2f(f32(vertex_index & 1u), f32(vertex_index >> 1u));
}

// Returns the scaled X, Y and Z axes of `particle` in world space, according to `FACING`.
fn compute_particle_axes(particle: Particle) -> mat3x3f {
    var x = particle.basis.right;
    var y = particle.basis.up;
    if !HAS_FORMS {
        // GPU sine and cosine are inaccurate for large angles.
        let angle = radians(360.0) * fract(particle.rotation / 360.0);
        x = vec3f(cos(angle), sin(angle), 0.0) * particle.size;
        y = vec3f(-x.y, x.x, 0.0);
    }
    let to_camera = get_direction_to_camera(particle.position);
    if FACING == VELOCITY {
        // Seen along its velocity, the sprite stays as long as it is wide instead of collapsing.
        let projected_y = y - to_camera * dot(y, to_camera);
        y = normalize_or(projected_y, view.up) * max(length(projected_y), min(length(x), length(y)));
    }
    if FACING == VELOCITY || FACING == AXIS {
        x = normalize_or(cross(y, to_camera), view.right) * length(x);
    }
    let axes = mat3x3f(x, y, normalize_or(cross(x, y), vec3f()) * particle.basis.depth);
    if FACING == CAMERA {
        return mat3x3f(view.right, view.up, view.back) * axes;
    } else if FACING == EYE {
        let right = normalize_or(cross(view.up, to_camera), view.right);
        return mat3x3f(right, cross(to_camera, right), to_camera) * axes;
    } else if FACING == HORIZONTAL {
        return mat3x3f(1.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 1.0, 0.0) * axes;
    } else if FACING == VERTICAL {
        let right = normalize_or(view.right * vec3f(1.0, 0.0, 1.0), vec3f(1.0, 0.0, 0.0));
        return mat3x3f(right, vec3f(0.0, 1.0, 0.0), vec3f(-right.z, 0.0, right.x)) * axes;
    }
    return axes;
}
