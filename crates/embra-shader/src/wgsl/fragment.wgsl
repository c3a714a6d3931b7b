// The fragment shader around a material's generated `evaluate_fragment`. Its output has premultiplied alpha.

struct MaterialOutput {
    color: vec4f,
    // Multiplies both the color and the alpha.
    fade: f32,
    cutoff: f32,
}

// Returns the normalized device X and Y of `world_position`.
fn project_to_ndc(world_position: vec3f) -> vec2f {
    let clip_position = view.clip_from_world * vec4f(world_position, 1.0);
    return clip_position.xy / clip_position.w;
}

// Returns the world position of the scene at this fragment's pixel. The sky gives a distant point.
fn reconstruct_scene_position(input: VertexOutput) -> vec3f {
    let depth = textureLoad(scene_depth, vec2i(input.clip_position.xy), 0).r;
    let ndc_z = select(depth, depth * 2.0 - 1.0, IS_OPENGL);
    let homogeneous = view.world_from_clip * vec4f(project_to_ndc(input.position_and_life.xyz), ndc_z, 1.0);
    return homogeneous.xyz / max(homogeneous.w, 1e-9);
}

// Returns the distance from this fragment to the scene behind it, which is far if the view has no depth.
fn compute_scene_distance(input: VertexOutput) -> f32 {
    let distance = dot(input.position_and_life.xyz - reconstruct_scene_position(input), view.back);
    return select(1e9, distance, view.has_scene_depth > 0.0);
}

fn encode_srgb(linear_color: vec3f) -> vec3f {
    // In this form, an input of 1 gives exactly 1.
    let curve = 1.055 * (pow(max(linear_color, vec3f(0.0031308)), vec3f(1.0 / 2.4)) - 1.0) + 1.0;
    return select(curve, linear_color * 12.92, linear_color < vec3f(0.0031308));
}

// Returns the factor for `alpha` that makes two overlapping arms of a strip blend like one layer.
fn compute_overlap_weight(overlap: vec3f, alpha: f32) -> f32 {
    let side_distance = overlap.x;
    let axial_distance = overlap.y;
    let confidence = overlap.z;
    if axial_distance <= 0.0 || confidence <= 0.0 {
        return 1.0;
    }
    let arm_weight = saturate(0.5 + side_distance / clamp(0.7 * axial_distance, 1e-5, 0.3));
    let weight = mix(1.0, arm_weight, saturate(confidence));
    if BLEND == ADDITIVE || alpha < 1e-3 {
        return weight;
    }
    // The transmittances of alpha-blended layers multiply, so `weight` is an exponent.
    return (1.0 - pow(max(1.0 - alpha, 1e-3), weight)) / min(alpha, 0.999);
}

@fragment
fn fragment(input: VertexOutput) -> @location(0) vec4f {
    if COUNTS_OVERDRAW {
        return vec4f(1.0, 0.0, 0.0, 0.0);
    }
    var point = get_surface_point(input);
    var coverage = 1.0;
    if GEOMETRY == DECAL {
        point.position = select(point.position, reconstruct_scene_position(input), view.has_scene_depth > 0.0);
        let position = vec4f(point.position, 1.0);
        let box_position = vec3f(dot(input.decal_row_x, position), dot(input.decal_row_y, position), dot(input.decal_row_z, position));
        let scene_normal = normalize_or(cross(dpdx(point.position), dpdy(point.position)), point.normal);
        // The decal fades out on surfaces parallel to its projection, where the texture would stretch.
        coverage = saturate(abs(dot(scene_normal, point.normal)) * 4.0 - 0.4) * saturate(2.0 - 4.0 * abs(box_position.z));
        coverage *= step(max(abs(box_position.x), abs(box_position.y)), 0.5);
        point.uv = vec2f(box_position.x + 0.5, 0.5 - box_position.y);
        point.normal = scene_normal;
    }
    let is_back_face = dot(point.normal, get_direction_to_camera(point.position)) < 0.0;
    point.normal *= select(1.0, -1.0, is_back_face);

    embra_sun_visibility = embra_compute_sun_visibility(point.position, point.normal);
    let output = evaluate_fragment(input, point, coverage);
    var color = output.color;
    var fade = output.fade;
    if !FOGS_ENCODED_COLOR || READS_SCENE_COLOR {
        color = embra_apply_fog(color, point.position);
    }
    if ENCODES_SRGB {
        // Premultiplied color is divided by its alpha for encoding, or by its largest channel if that is greater.
        let max_channel = max(color.r, max(color.g, color.b));
        let weight = select(1.0, clamp(max(color.a, max_channel), 1e-5, 1.0), BLEND == PREMULTIPLIED);
        color = vec4f(encode_srgb(color.rgb / weight) * weight, color.a);
    }
    if FOGS_ENCODED_COLOR && !READS_SCENE_COLOR {
        color = embra_apply_fog(color, point.position);
    }
    if GEOMETRY == STRIP && FACING == CAMERA && BLEND != CUTOUT && BLEND != OPAQUE {
        fade *= compute_overlap_weight(input.overlap, saturate(color.a) * fade);
    }
    let alpha = saturate(color.a) * fade;
    if (IS_ONE_SIDED && !IS_SHADOW_MAP && is_back_face) || (BLEND == CUTOUT && alpha <= output.cutoff) {
        discard;
    }
    if BLEND == CUTOUT || BLEND == OPAQUE {
        return vec4f(color.rgb, 1.0);
    }
    if BLEND == MULTIPLY {
        // The gray part of the color moves into alpha. The product is the same, and a transparent target darkens too.
        let transmittance = saturate(min(color.r, min(color.g, color.b)));
        return vec4f(color.rgb - transmittance, 1.0 - transmittance) * alpha;
    }
    return vec4f(color.rgb * select(alpha, fade, BLEND == PREMULTIPLIED), select(alpha, 0.0, BLEND == ADDITIVE));
}
