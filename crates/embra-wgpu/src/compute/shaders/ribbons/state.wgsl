// World-fixed texture coordinates and the frames of a cross or a tube, as in `strips/state.rs` and
// `strips/frames.rs`.

fn get_point_state_address(point: u32, field: u32) -> u32 {
    return get_state_address(params.pool, params.state_column + field, get_particle_index(point));
}

fn unwrap_u(u: f32, reference: f32) -> f32 {
    return u + floor((reference - u) / U_PERIOD + 0.5) * U_PERIOD;
}

fn write_link_u(point: u32, u: f32) {
    output_records[get_output_address(OUTPUT_LINKS, point) + 1u].x = bitcast<u32>(u);
}

fn write_world_u(first: u32, last: u32, tail_fraction: f32) {
    var u = 0.0;
    for (var point = last + 1u; point > first;) {
        point--;
        u -= distance(get_position(min(point + 1u, last)), get_position(point));
        if !is_head(point) {
            let address = get_point_state_address(point, RIBBON_STATE_U);
            if bitcast<f32>(state[address]) >= U_PERIOD {
                state[address] = bitcast<u32>(unwrap_u(u, 0.0));
            }
            u = unwrap_u(bitcast<f32>(state[address]), u);
        }
        write_link_u(point, u);
    }
    let next_u = read_output_quad(OUTPUT_LINKS, last - 1u, 1u).x;
    write_link_u(last, next_u + (read_output_quad(OUTPUT_LINKS, last, 1u).x - next_u) * tail_fraction);
}

fn orthonormalize(side: vec3f, direction: vec3f) -> vec3f {
    let horizontal = normalize_or(vec3f(direction.z, 0.0, -direction.x), 1e-6, vec3f(1.0, 0.0, 0.0));
    return normalize_or(side - direction * dot(side, direction), 1e-6, horizontal);
}

fn transport_side(side: vec3f, start: vec3f, end: vec3f) -> vec3f {
    return orthonormalize(side - (start + end) * (dot(side, end) / max(1.0 + dot(start, end), 1e-3)), end);
}

// Returns the direction from `point` toward the head, or `fallback` if there is none.
fn get_head_direction(first: u32, point: u32, fallback: vec3f) -> vec3f {
    return normalize_or(read_output_position(max(point, first + 1u) - 1u) - read_output_position(point), 1e-12, fallback);
}

fn pack_frames(first: u32, last: u32) {
    let is_transported = params.alignment == ALIGNMENT_CAMERA && params.state_column != NONE;
    var incoming = vec3f(0.0, 1.0, 0.0);
    for (var point = first + 1u; point <= last; point++) {
        incoming = get_head_direction(first, point, incoming);
    }
    var side = vec3f();
    for (var axis = 0u; axis < 3u && is_transported; axis++) {
        side[axis] = bitcast<f32>(state[get_point_state_address(last, RIBBON_STATE_SIDE + axis)]);
    }
    side = orthonormalize(side, incoming);
    for (var point = last + 1u; point > first;) {
        point--;
        let outgoing = get_head_direction(first, point, incoming);
        let tangent = normalize_or(incoming + outgoing, 1e-3, incoming);
        // The direction (xyz) and the flipbook frame (w).
        let link = read_output_quad(OUTPUT_LINKS, point, 0u);
        var point_side = link.xyz;
        if is_transported {
            point_side = transport_side(side, incoming, tangent);
            side = transport_side(point_side, tangent, outgoing);
            for (var axis = 0u; axis < 3u && !is_head(point); axis++) {
                state[get_point_state_address(point, RIBBON_STATE_SIDE + axis)] = bitcast<u32>(side[axis]);
            }
        }
        // As `Link::pack_frame`.
        write_output_quad(OUTPUT_LINKS, point, 0u, vec4f(floor(0.5 - tangent * 1023.0) * 4.0 + point_side, link.w));
        incoming = outgoing;
    }
}
