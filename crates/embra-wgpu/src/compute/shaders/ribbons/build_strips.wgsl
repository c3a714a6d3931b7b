// Builds the draw records of each strip from the sorted items, as `strips/` does on the CPU.

@group(0) @binding(0) var<uniform> params: BuildStripsParams;

// Equal to the constant in `strips/ends.rs`.
const MIN_TAIL_FRACTION = 0.02;

fn normalize_or(vector: vec3f, min_length_squared: f32, fallback: vec3f) -> vec3f {
    let length_squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(max(length_squared, min_length_squared)), length_squared > min_length_squared);
}

// Returns `seconds / interval`, clamped to the range from 0 to 1.
fn get_fraction(seconds: f32, interval: f32) -> f32 {
    return select(1.0, max(seconds, 0.0) / interval, interval > max(seconds, 0.0));
}

fn mix_packed_halves(start: u32, end: u32, fraction: f32) -> u32 {
    return pack2x16float(mix(unpack2x16float(start), unpack2x16float(end), fraction));
}

// Shortens the segment that ends at `last` to `fraction` of its length. Sprites and extras both have
// four floats, one word that is not interpolated, one more float and four half floats.
fn shorten_tail(output_stream: u32, last: u32, fraction: f32) {
    write_output_quad(output_stream, last, 0u, mix(read_output_quad(output_stream, last - 1u, 0u), read_output_quad(output_stream, last, 0u), fraction));
    let start = output_records[get_output_address(output_stream, last - 1u) + 1u];
    let end = output_records[get_output_address(output_stream, last) + 1u];
    let float_bits = bitcast<u32>(mix(bitcast<f32>(start.y), bitcast<f32>(end.y), fraction));
    output_records[get_output_address(output_stream, last) + 1u] = vec4u(end.x, float_bits, mix_packed_halves(start.z, end.z, fraction), mix_packed_halves(start.w, end.w, fraction));
}

struct PathMeasure {
    length: f32,
    first_direction: vec3f,
    // Whether a corner may be too tight for the strip's width.
    is_tight: bool,
}

fn measure_path(first: u32, last: u32) -> PathMeasure {
    var path = PathMeasure();
    var previous_direction = vec3f();
    // The position (xyz) and the size (w).
    var current = read_output_quad(OUTPUT_SPRITES, first, 0u);
    for (var point = first; point < last; point++) {
        let next = read_output_quad(OUTPUT_SPRITES, point + 1u, 0u);
        let segment_length = distance(next.xyz, current.xyz);
        let direction = normalize_or(next.xyz - current.xyz, 1e-30, vec3f());
        if segment_length > 1e-6 {
            // Curvature divides by the mean length of two segments, which is at least half of this one's.
            let scaled_turn = distance(direction, previous_direction) * 2.0 * current.w * params.half_width_scale;
            path.is_tight = path.is_tight || (path.length > 0.0 && scaled_turn > MIN_TIGHTNESS * segment_length);
            previous_direction = direction;
        }
        path.length += segment_length;
        path.first_direction = select(path.first_direction, direction, all(path.first_direction == vec3f()));
        current = next;
    }
    return path;
}

// Writes the link records of a strip whose sprites have been written. `head_fraction` and
// `tail_fraction` are the lengths of the first and the last segment, relative to a full segment.
fn write_links(first: u32, last: u32, path: PathMeasure, head_fraction: f32, tail_fraction: f32) {
    let segment_count = f32(last - first) - (1.0 - tail_fraction);
    var tangent = normalize_or(path.first_direction, 0.5, vec3f(0.0, 1.0, 0.0));
    var previous_direction = vec3f();
    var arc_length = 0.0;
    var position = read_output_position(first);
    for (var point = first; point <= last; point++) {
        let next_position = read_output_position(min(point + 1u, last));
        let next_direction = normalize_or(next_position - position, 1e-12, vec3f());
        tangent = normalize_or(previous_direction + next_direction, 1e-3, tangent);
        var direction = tangent;
        if params.alignment == ALIGNMENT_HORIZONTAL {
            direction = normalize_or(vec3f(tangent.z, 0.0, -tangent.x), 1e-30, vec3f(1.0, 0.0, 0.0));
        } else if params.alignment == ALIGNMENT_EMITTER {
            direction = get_emitter_axis(point);
            if point == last {
                direction = mix(get_emitter_axis(last - 1u), direction, tail_fraction);
            }
            direction = normalize_or(direction, 1e-30, vec3f());
        }
        var flipbook_frame = 0.0;
        if params.forms_start != NONE {
            flipbook_frame = read_record_quad(params.forms_start, get_particle_index(point), 0u).w;
        }
        let segment_index = min(f32(point - first), segment_count);
        let index_fraction = max(segment_index - (1.0 - head_fraction), 0.0) / (segment_count - (1.0 - head_fraction));
        let strip_fraction = select(arc_length / path.length, index_fraction, path.length < 1e-6 || params.alignment == ALIGNMENT_EMITTER);
        let life = read_output_quad(OUTPUT_SPRITES, point, 1u).y;
        var u = select(strip_fraction, arc_length, params.texture_mode == TEXTURE_MODE_TILE);
        u = select(u, segment_index, params.texture_mode == TEXTURE_MODE_SEGMENT);
        u = select(u, life, params.texture_mode == TEXTURE_MODE_LIFE);
        // The depth sort reads the index offset to the strip's midpoint from the sprite's rotation.
        output_records[get_output_address(OUTPUT_SPRITES, point) + 1u].x = bitcast<u32>(f32((last - first + 1u) / 2u) - f32(point - first));
        write_output_quad(OUTPUT_LINKS, point, 0u, vec4f(direction, flipbook_frame));
        write_output_quad(OUTPUT_LINKS, point, 1u, vec4f(u, strip_fraction, f32(last - point), path.length));
        arc_length += distance(position, next_position);
        previous_direction = next_direction;
        position = next_position;
    }
}

fn hide_point(point: u32) {
    output_records[get_output_address(OUTPUT_SPRITES, point)] = vec4u();
    output_records[get_output_address(OUTPUT_SPRITES, point) + 1u] = HIDDEN_SPRITE_QUAD;
    output_records[get_output_address(OUTPUT_LINKS, point)] = vec4u();
    output_records[get_output_address(OUTPUT_LINKS, point) + 1u] = vec4u();
}

// The invocation of a strip's first point builds the whole strip.
@compute @workgroup_size(WORKGROUP_SIZE)
fn build_strips(@builtin(global_invocation_id) id: vec3u) {
    let first = id.x;
    if first >= params.item_count || continues_strip(first) {
        return;
    }
    if !continues_strip(first + 1u) {
        hide_point(first);
        return;
    }
    var last = first;
    for (var point = first; point == first || continues_strip(point); point++) {
        let particle_index = get_particle_index(point);
        let sprite_address = 2u * (params.sprites_start + particle_index);
        let address = get_output_address(OUTPUT_SPRITES, point);
        output_records[address] = vec4u(bitcast<vec3u>(get_position(point)), records[sprite_address].w);
        output_records[address + 1u] = records[sprite_address + 1u];
        copy_record(params.extras_start, particle_index, OUTPUT_EXTRAS, point);
        last = point;
    }
    let tail_fraction = max(get_fraction(get_remaining_seconds(last), get_age(last) - get_age(last - 1u)), MIN_TAIL_FRACTION);
    if tail_fraction < 1.0 {
        shorten_tail(OUTPUT_SPRITES, last, tail_fraction);
        if params.extras_start != NONE {
            shorten_tail(OUTPUT_EXTRAS, last, tail_fraction);
        }
    }
    var path = measure_path(first, last);
    if params.alignment != ALIGNMENT_EMITTER && path.is_tight {
        round_corners(first, last);
        path = measure_path(first, last);
    }
    var head_fraction = 1.0;
    if params.alignment == ALIGNMENT_EMITTER && is_head(first) && last > first + 1u {
        head_fraction = get_fraction(get_age(first + 1u), get_age(first + 2u) - get_age(first + 1u));
    }
    write_links(first, last, path, head_fraction, tail_fraction);
    if params.texture_mode == TEXTURE_MODE_WORLD && params.state_column != NONE {
        write_world_u(first, last, tail_fraction);
    }
    if params.is_flat == 0u {
        pack_frames(first, last);
    }
}
