// The sun's shadow. `ShadowCascade` and `SunShadowBlock` in `shadows.rs` have the same layouts.
// The names have a prefix, because custom WGSL is validated without this file.

struct EmbraShadowCascade {
    clip_from_world: mat4x4f,
    far_distance: f32,
    normal_bias: f32,
    layer: u32,
}

struct EmbraSunShadows {
    cascades: array<EmbraShadowCascade, 4>,
    cascade_count: u32,
    depth_bias: f32,
    overlap: f32,
}

@group(0) @binding(5) var<uniform> embra_sun_shadows: EmbraSunShadows;
@group(0) @binding(6) var embra_shadow_map: texture_depth_2d_array;
@group(0) @binding(7) var embra_shadow_sampler: sampler_comparison;

// Returns the fraction of the sun that the cascade at `index` lets reach `position`.
fn embra_sample_shadow_cascade(index: u32, position: vec3f, normal: vec3f) -> f32 {
    let cascade = embra_sun_shadows.cascades[index];
    let biased_position = position + normal * cascade.normal_bias + view.to_sun * embra_sun_shadows.depth_bias;
    let point = (cascade.clip_from_world * vec4f(biased_position, 1.0)).xyz * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
    if any(point != saturate(point)) {
        return 1.0;
    }
    // Four bilinear comparisons make a tent filter of 3 × 3 texels.
    let texel_size = 1.0 / vec2f(textureDimensions(embra_shadow_map));
    var sum = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let uv = point.xy + (get_quad_uv(corner) - 0.5) * texel_size;
        sum += textureSampleCompareLevel(embra_shadow_map, embra_shadow_sampler, uv, cascade.layer, point.z);
    }
    return sum * 0.25;
}

// Returns the fraction of the sun that reaches a surface with `normal` at `position`.
fn embra_compute_sun_visibility(position: vec3f, normal: vec3f) -> f32 {
    let depth = dot(view.eye - position, view.back);
    for (var index = 0u; index < embra_sun_shadows.cascade_count; index++) {
        let far_distance = embra_sun_shadows.cascades[index].far_distance;
        if depth < far_distance {
            let visibility = embra_sample_shadow_cascade(index, position, normal);
            let next_weight = 1.0 - (far_distance - depth) / max(far_distance * embra_sun_shadows.overlap, 1e-6);
            if next_weight <= 0.0 || index + 1u == embra_sun_shadows.cascade_count {
                return visibility;
            }
            return mix(visibility, embra_sample_shadow_cascade(index + 1u, position, normal), next_weight);
        }
    }
    return 1.0;
}
