// Distance fog. `FogBlock` in `fog.rs` has the same layout.
// The names have a prefix, because custom WGSL is validated without this file.

struct EmbraFog {
    color: vec3f,
    opacity: f32,
    sun_glow: vec3f,
    sun_exponent: f32,
    extinction: vec3f,
    squared_density: f32,
    inscattering: vec3f,
    linear_start: f32,
    linear_slope: f32,
    // 1 if distances are measured along the view direction, and the linear ramp is smoothed.
    uses_smooth_depth: f32,
}

@group(0) @binding(4) var<uniform> embra_fog: EmbraFog;

// Returns the fraction of fog at `distance`, for exponential densities of `density`.
fn embra_compute_fog_amount(distance: f32, density: vec3f) -> vec3f {
    let ramp = saturate((distance - embra_fog.linear_start) * embra_fog.linear_slope);
    let linear_amount = mix(ramp, smoothstep(0.0, 1.0, ramp), embra_fog.uses_smooth_depth);
    return embra_fog.opacity * (1.0 - (1.0 - linear_amount) * exp(-distance * (density + distance * embra_fog.squared_density)));
}

// Returns a material's `color` at `position` as it is seen through the fog, for the blend mode.
fn embra_apply_fog(color: vec4f, position: vec3f) -> vec4f {
    if embra_fog.opacity == 0.0 {
        return color;
    }
    let depth = max(dot(view.eye - position, view.back), 0.0);
    let distance = mix(length(position - view.eye), depth, embra_fog.uses_smooth_depth);
    let transmittance = 1.0 - embra_compute_fog_amount(distance, embra_fog.extinction);
    let sun_cosine = dot(normalize_or(position - view.eye, vec3f()), view.to_sun);
    let glow = embra_fog.sun_glow * (pow(max(sun_cosine, 1e-9), embra_fog.sun_exponent) * embra_sun_visibility);
    var scattered = (embra_fog.color + glow) * embra_compute_fog_amount(distance, embra_fog.inscattering);
    if BLEND == ADDITIVE {
        scattered = vec3f();
    } else if BLEND == MULTIPLY {
        scattered = 1.0 - transmittance;
    } else if READS_SCENE_COLOR {
        // The scene has its fog already.
        scattered = embra_sampled_scene_color * (1.0 - transmittance);
    }
    return vec4f(color.rgb * transmittance + scattered * select(1.0, saturate(color.a), BLEND == PREMULTIPLIED), color.a);
}
