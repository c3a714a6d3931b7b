// The vertex shader of ribbons and beams. Each instance is the segment between two adjacent points.

fn get_strip_width(table_index: i32) -> f32 {
    return material.strip_widths[table_index >> 2u][table_index & 3];
}

// The strip's cross-section at a point.
struct CrossSection {
    position: vec3f,
    // The unit vector along the width.
    across: vec3f,
    // The normal of the plane that contains the cross-section and the strip's facing direction.
    // `forward` points along the strip.
    forward: vec3f,
}

fn get_cross_section(point: Particle) -> CrossSection {
    let direction = point.strip.direction;
    if FACING == CAMERA {
        let to_camera = get_direction_to_camera(point.position);
        let across = normalize_or(cross(to_camera, direction), view.up);
        return CrossSection(point.position, across, cross(across, to_camera));
    }
    return CrossSection(point.position, direction, cross(direction, vec3f(0.0, 1.0, 0.0)));
}

// On the inside of a bend, a segment's two cross-sections can intersect, which would make its quad
// self-intersect. Returns how far to move the vertex at `offset` along `section`, as a fraction of
// the distance to the opposite edge: 0 if the vertex does not cross `other`, 1 if all of `section`
// does, and otherwise the intersection. `order` is 1 if `section` follows `other`, and else -1.
fn find_fold(section: CrossSection, other: CrossSection, offset: f32, order: f32) -> f32 {
    let center_distance = dot(section.position - other.position, other.forward) * order;
    let edge_delta = dot(section.across, other.forward) * offset * order;
    if center_distance + edge_delta >= 0.0 {
        return 0.0;
    }
    return select(1.0, (center_distance + edge_delta) / (2.0 * edge_delta), center_distance - edge_delta > 0.0);
}

// A smooth bend seen edge-on is a narrow ellipse, whose two arms overlap at the tip. The segment's
// osculating circle locates that tip. Returns `VertexOutput.overlap` for the vertex at
// `world_position`, which belongs to `point` of the segment from `start` to `end`.
fn find_overlap(start: Particle, end: Particle, point: Particle, world_position: vec3f, half_width: f32) -> vec3f {
    let chord = end.position - start.position;
    let tangent = point.strip.direction;
    let tangent_change = end.strip.direction - start.strip.direction;
    let bend = tangent_change - tangent * dot(tangent_change, tangent);
    let inward = normalize_or(bend, vec3f());
    let radius = length(chord) / max(length(bend), 1e-4);
    let binormal = cross(tangent, inward);
    // The major axis, from the center to the nearer tip.
    var axis = normalize_or(cross(binormal, get_direction_to_camera(point.position)), vec3f());
    axis *= select(1.0, -1.0, dot(axis, inward) > 0.0);
    let tip = point.position + (inward + axis) * radius;
    let to_camera = get_direction_to_camera(tip);
    // The signed ratio of the minor axis to the major axis.
    let axis_ratio = dot(binormal, to_camera);
    let is_before_tip = dot(axis, tangent) > 0.0;
    let arm_side = cross(to_camera, axis) * select(1.0, -1.0, is_before_tip == (axis_ratio > 0.0));

    // The estimate holds near the tip of a smooth curve, if the strip is long enough for two arms.
    let cosine = -dot(axis, inward);
    let tip_distance = radius * (1.0 - cosine);
    let arc_to_other_arm = 2.0 * sqrt(max(2.0 * radius * tip_distance, 0.0));
    let remaining_arc = select(point.strip.along, 1.0 - point.strip.along, is_before_tip) * point.strip.strip_length;
    let chord_direction = normalize_or(chord, vec3f());
    let smoothness = min(dot(chord_direction, start.strip.direction), dot(chord_direction, end.strip.direction));
    let inverse_width = 0.5 / max(half_width, 1e-6);
    let confidence = saturate(2.0 - tip_distance * inverse_width) * saturate(4.0 * cosine - 2.0)
        * saturate((remaining_arc - arc_to_other_arm) * inverse_width + 1.0) * saturate(smoothness * 20.0 - 18.0);
    // The arms separate at the tip's center of curvature.
    let axial_distance = dot(tip - world_position, axis) - radius * axis_ratio * axis_ratio;
    return vec3f(vec2f(dot(world_position - tip, arm_side), axial_distance) * inverse_width, confidence);
}

// A vertex of the profile of a cross or a tube.
struct ProfileVertex {
    // 0 at the start of the segment, and 1 at its end.
    end_index: u32,
    v: f32,
    // In half widths. X is the width direction, and Y is perpendicular to it and to the path.
    offset: vec2f,
    normal: vec2f,
}

// `STRIP_SIDES` is 1 for a flat strip, 2 for a cross, and otherwise the number of sides of a tube.
fn get_profile_vertex(vertex_index: u32) -> ProfileVertex {
    if STRIP_SIDES == 2 {
        // Vertices 4 and 5 repeat their neighbors.
        let is_second_band = vertex_index > 4u;
        let corner = select(min(vertex_index, 3u), max(vertex_index, 6u) - 6u, is_second_band);
        let v = f32(corner & 1u);
        let axis = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), is_second_band);
        return ProfileVertex(corner >> 1u, v, axis * (1.0 - 2.0 * v), axis.yx);
    }
    let side_index = vertex_index >> 1u;
    // The seam's two edges have the same angle, so that the tube is watertight.
    let angle = radians(360.0) * f32(side_index % u32(STRIP_SIDES)) / f32(STRIP_SIDES);
    let direction = vec2f(cos(angle), sin(angle));
    return ProfileVertex(vertex_index & 1u, f32(side_index) / f32(STRIP_SIDES), direction, direction);
}

// Returns the width at `point`, with the material's `width_along`.
fn get_point_width(point: Particle) -> f32 {
    let table_position = point.strip.along * f32(LAST_TABLE_INDEX);
    let table_index = clamp(i32(table_position), 0, LAST_TABLE_INDEX - 1);
    return point.size * mix(get_strip_width(table_index), get_strip_width(table_index + 1), table_position - f32(table_index));
}

// Returns the output for `vertex` at `point`. `taper` is the change of the radius along the segment, per meter.
fn create_profile_output(point: Particle, vertex: ProfileVertex, width: f32, taper: f32) -> VertexOutput {
    // As `Link::unpack_frame`.
    let steps = floor(point.strip.direction * 0.25 + 0.5);
    let tangent = normalize_or(steps, vec3f(0.0, 1.0, 0.0));
    let side = point.strip.direction - steps * 4.0;
    let y_axis = normalize_or(cross(tangent, side), vec3f());
    let axes = mat2x3f(select(cross(y_axis, tangent), side, STRIP_SIDES == 2), y_axis);
    let normal = axes * vertex.normal - tangent * select(taper, 0.0, STRIP_SIDES == 2);
    let world_position = point.position + axes * vertex.offset * (0.5 * width);
    var output = create_vertex_output(point, world_position, vec2f(), normalize_or(normal, view.back));
    let weight = max(width, 1e-6);
    output.weighted_uv_and_along = vec4f(point.strip.u, vertex.v * weight, weight, point.strip.along);
    return output;
}

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32, instance: Instance) -> VertexOutput {
    // `corner.x` runs across the strip, and `corner.y` from `start` to `end`.
    var corner = get_quad_uv(vertex_index);
    let profile_vertex = get_profile_vertex(vertex_index);
    if STRIP_SIDES > 1 {
        corner.y = f32(profile_vertex.end_index);
    }
    let start = load_particle(instance);
    let is_last_point = start.strip.remaining_points == 0.0;
    var point = start;
    var end = start;
    if !is_last_point {
        end = load_next_particle(instance);
    }
    var other_point = end;
    if corner.y > 0.0 {
        point = end;
        other_point = start;
    }
    let table_position = point.strip.along * f32(LAST_TABLE_INDEX);
    let table_index = clamp(i32(table_position), 0, LAST_TABLE_INDEX - 1);
    let fraction = table_position - f32(table_index);
    let width = get_point_width(point);
    point.color *= mix(material.strip_colors[table_index], material.strip_colors[table_index + 1], fraction);
    if STRIP_SIDES > 1 {
        let taper = 0.5 * (get_point_width(end) - get_point_width(start)) / max(distance(start.position, end.position), 1e-6);
        return offset_vertex(create_profile_output(point, profile_vertex, width, taper), point.size);
    }

    let section = get_cross_section(point);
    var offset = width * (0.5 - corner.x);
    // With free facing, as in a sword trail, cross-sections may intersect.
    if FACING != FREE && !is_last_point {
        let fold = find_fold(section, get_cross_section(other_point), offset, 2.0 * corner.y - 1.0);
        offset = mix(offset, -offset, fold);
        corner.x = select(corner.x, mix(corner.x, 1.0 - corner.x, fold), fold < 1.0);
    }
    let world_position = section.position + section.across * offset;
    let to_camera = get_direction_to_camera(section.position);
    let normal = to_camera - section.across * dot(to_camera, section.across);
    var output = create_vertex_output(point, world_position, vec2f(), normal);
    // The fragment shader divides v by the width, which keeps a texture straight where the strip tapers.
    let weight = max(width, 1e-6);
    output.weighted_uv_and_along = vec4f(point.strip.u, corner.x * weight, weight, point.strip.along);
    if FACING == CAMERA {
        output.overlap = find_overlap(start, end, point, world_position, 0.5 * width);
    }
    return offset_vertex(output, point.size);
}
