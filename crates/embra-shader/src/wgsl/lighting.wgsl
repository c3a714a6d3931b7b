// The light that reaches a surface from the view's sun, point lights and ambient light.

// The index of the sun, which precedes the point lights.
const SUN_INDEX = -1;

struct IncomingLight {
    // The unit vector towards the light.
    direction: vec3f,
    color: vec3f,
}

fn get_incoming_light(index: i32, position: vec3f, normal: vec3f) -> IncomingLight {
    if index == SUN_INDEX {
        return IncomingLight(view.to_sun, view.sun * embra_sun_visibility);
    }
    let to_light = view.lights[index].position - position;
    let range = view.lights[index].range;
    let distance_squared = dot(to_light, to_light);
    let falloff = saturate(1.0 - distance_squared / (range * range));
    let color = view.lights[index].color * (falloff * falloff * 1.25 / (distance_squared + 0.25));
    return IncomingLight(normalize_or(to_light, normal), color);
}

// Quantizes `value` to `step_count` levels from 0 to 1, with slightly soft borders. Below 2 there are no steps.
fn quantize_light(value: f32, step_count: f32) -> f32 {
    if step_count < 2.0 {
        return value;
    }
    let scaled = value * floor(step_count);
    let level = floor(scaled) + smoothstep(0.94, 1.0, fract(scaled));
    return saturate(level / (floor(step_count) - 1.0));
}

// Returns the diffuse light that a white surface reflects. `wrap` is the wrap-lighting factor: 0 is
// Lambertian, and 1 also lights the back of the surface, as for thin smoke.
fn compute_diffuse_light(position: vec3f, normal: vec3f, wrap: f32, step_count: f32) -> vec3f {
    var total = view.ambient;
    for (var index = SUN_INDEX; index < i32(view.light_count); index++) {
        let light = get_incoming_light(index, position, normal);
        total += light.color * quantize_light(saturate((dot(normal, light.direction) + wrap) / (1.0 + wrap)), step_count);
    }
    return total;
}

// Returns the Blinn-Phong highlights. With steps, each has a hard edge.
fn compute_specular_light(position: vec3f, normal: vec3f, exponent: f32, step_count: f32) -> vec3f {
    let to_camera = get_direction_to_camera(position);
    var total = vec3f();
    for (var index = SUN_INDEX; index < i32(view.light_count); index++) {
        let light = get_incoming_light(index, position, normal);
        let cosine = dot(normal, normalize_or(light.direction + to_camera, normal));
        let highlight = pow(max(cosine, 1e-6), exponent) * saturate(4.0 * dot(normal, light.direction));
        total += light.color * quantize_light(highlight, min(step_count, 2.0));
    }
    return total;
}

// Returns the light that a volume scatters. `positive` is its response to light from the right, the top and
// the back, and `negative` to light from the left, the bottom and the front.
fn compute_six_way_light(position: vec3f, right: vec3f, up: vec3f, normal: vec3f, positive: vec3f, negative: vec3f) -> vec3f {
    var total = view.ambient * dot(positive + negative, vec3f(1.0 / 6.0));
    for (var index = SUN_INDEX; index < i32(view.light_count); index++) {
        let light = get_incoming_light(index, position, normal);
        let direction = vec3f(dot(light.direction, right), dot(light.direction, up), -dot(light.direction, normal));
        total += light.color * dot(direction * direction, select(negative, positive, direction > vec3f()));
    }
    return total;
}
