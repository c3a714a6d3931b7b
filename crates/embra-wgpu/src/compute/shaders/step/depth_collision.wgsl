// Casts a particle's two collision rays against the scene's depth buffer.

@group(0) @binding(2) var scene_depth: texture_2d<f32>;

// The word offsets within the uploaded camera.
const CAMERA_WORLD_TO_CLIP = 0u;
const CAMERA_CLIP_TO_WORLD = 16u;
const CAMERA_POSITION = 32u;

fn read_camera_matrix(word: u32) -> mat4x4f {
    let offset = steps[step_index].params.update.camera_offset + word;
    return mat4x4f(read_input_vector(offset), read_input_vector(offset + 4u), read_input_vector(offset + 8u), read_input_vector(offset + 12u));
}

// Returns negative coordinates if `point` is outside the view.
fn project_to_pixel(point: vec3f) -> vec2i {
    let clip = read_camera_matrix(CAMERA_WORLD_TO_CLIP) * vec4f(point, 1.0);
    let size = vec2f(textureDimensions(scene_depth));
    let pixel = clamp((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * size, vec2f(1.0), size - 2.0);
    return select(vec2i(-1), vec2i(pixel), all(abs(clip.xy) < vec2f(clip.w)));
}

// Returns the world position of the surface that `pixel` shows.
fn unproject_pixel(pixel: vec2i) -> vec3f {
    let ndc = (vec2f(pixel) + 0.5) / vec2f(textureDimensions(scene_depth)) * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let point = read_camera_matrix(CAMERA_CLIP_TO_WORLD) * vec4f(ndc, textureLoad(scene_depth, pixel, 0).r, 1.0);
    return point.xyz / max(point.w, 1e-9);
}

// Returns the shorter of the forward and backward differences, since the longer may cross a silhouette.
fn get_surface_tangent(pixel: vec2i, point: vec3f, pixel_step: vec2i) -> vec3f {
    let forward = unproject_pixel(pixel + pixel_step) - point;
    let backward = point - unproject_pixel(pixel - pixel_step);
    return select(backward, forward, dot(forward, forward) < dot(backward, backward));
}

// Returns the normal and the offset of the plane that the ray from `start` to `end` hits, or `NO_PLANE`.
fn cast_depth_ray(start: vec3f, end: vec3f) -> vec4f {
    let thickness = steps[step_index].params.update.depth_thickness;
    for (var sample = 0; sample < 3; sample++) {
        let pixel = project_to_pixel(mix(start, end, f32(sample) * 0.5));
        if pixel.x < 0 {
            continue;
        }
        let point = unproject_pixel(pixel);
        let unoriented_normal = normalize(cross(get_surface_tangent(pixel, point, vec2i(1, 0)), get_surface_tangent(pixel, point, vec2i(0, 1))));
        let to_camera = read_input_vector(steps[step_index].params.update.camera_offset + CAMERA_POSITION).xyz - point;
        let normal = unoriented_normal * sign(dot(unoriented_normal, to_camera));
        let start_distance = dot(start - point, normal);
        let end_distance = dot(end - point, normal);
        if start_distance > -thickness && end_distance < min(start_distance, 0.0) {
            let hit_pixel = project_to_pixel(mix(start, end, max(start_distance / (start_distance - end_distance), 0.0)));
            if hit_pixel.x >= 0 && abs(dot(unproject_pixel(hit_pixel) - point, normal)) < thickness {
                return vec4f(normal, dot(point - read_output_vector(RAY_ANCHOR), normal));
            }
        }
    }
    return NO_PLANE;
}

fn update_collision_planes() {
    uniforms[UNIFORM_STEP] = bitcast<u32>(steps[step_index].params.update.look_ahead_seconds);
    run_probe_program();
    uniforms[UNIFORM_STEP] = read_uniform(UNIFORM_STEP);
    for (var ray = 0u; ray < 2u; ray++) {
        var plane = NO_PLANE;
        if steps[step_index].params.update.camera_offset != NONE && outputs[ray * RAY_WORDS + RAY_IS_IDLE] == 0u {
            plane = cast_depth_ray(read_output_vector(ray * RAY_WORDS), read_output_vector(ray * RAY_WORDS + 3u));
        }
        for (var component = 0u; component < 4u; component++) {
            columns[COLUMN_PLANES + 4u * ray + component] = bitcast<u32>(plane[component]);
        }
    }
}
