// The camera and lighting uniforms. `ViewBlock` in `view.rs` has the same layout.

struct PointLight {
    position: vec3f,
    range: f32,
    color: vec3f,
    importance: f32,
}

struct View {
    clip_from_world: mat4x4f,
    world_from_clip: mat4x4f,
    // `right`, `up` and `back` are the camera's axes in world space. The camera looks along `-back`.
    right: vec3f,
    // Clip-space units per world unit along `up`, at a clip w of 1.
    projection_scale: f32,
    up: vec3f,
    // The depth of the near plane: 1 with reversed depth, otherwise 0.
    near_depth: f32,
    back: vec3f,
    has_scene_depth: f32,
    eye: vec3f,
    is_perspective: f32,
    to_sun: vec3f,
    light_count: f32,
    sun: vec3f,
    aspect: f32,
    ambient: vec3f,
    lights: array<PointLight, 16>,
}

@group(0) @binding(0) var<uniform> view: View;

// The fraction of the sun that reaches the current fragment.
var<private> embra_sun_visibility = 1.0;

// Returns the unit vector from `position` towards the camera.
fn get_direction_to_camera(position: vec3f) -> vec3f {
    return select(view.back, normalize_or(view.eye - position, view.back), view.is_perspective > 0.0);
}

// Returns `vector` normalized, or `fallback` if the length of `vector` is almost 0.
fn normalize_or(vector: vec3f, fallback: vec3f) -> vec3f {
    let length_squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(max(length_squared, 1e-30)), length_squared > 1e-24);
}
