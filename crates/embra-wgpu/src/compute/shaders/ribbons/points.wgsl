// Reads the sorted items and accesses the output records. A `point` is an index into both.

fn get_item(point: u32) -> u32 {
    return scratch[get_value_address(0u, point)];
}

fn is_head(point: u32) -> bool {
    return get_item(point) < params.head_count;
}

// Returns whether `point` belongs to the same strip as the point before it.
fn continues_strip(point: u32) -> bool {
    if point == 0u || point >= params.item_count || scratch[get_key_address(0u, point)] == NONE || is_head(point) {
        return false;
    }
    let previous_item = get_item(point - 1u);
    let item = get_item(point);
    return read_item_word(previous_item, ITEM_SLOT) == read_item_word(item, ITEM_SLOT)
        && read_item_word(previous_item, ITEM_STRAND) == read_item_word(item, ITEM_STRAND);
}

// A head uses the records of its strip's youngest particle.
fn get_particle_index(point: u32) -> u32 {
    return read_item_word(get_item(point + u32(is_head(point))), ITEM_PAYLOAD);
}

fn get_position(point: u32) -> vec3f {
    let item = get_item(point);
    if is_head(point) && params.has_parent != 0u {
        return bitcast<vec3f>(vec3u(read_item_word(item, ITEM_PAYLOAD), read_item_word(item, ITEM_PAYLOAD + 1u), read_item_word(item, ITEM_PAYLOAD + 2u)));
    }
    return read_record_quad(select(params.sprites_start, params.anchors_start, is_head(point)), get_particle_index(point), 0u).xyz;
}

fn get_age(point: u32) -> f32 {
    return select(read_record_quad(params.anchors_start, get_particle_index(point), 0u).w, 0.0, is_head(point));
}

fn get_remaining_seconds(point: u32) -> f32 {
    return read_record_quad(params.anchors_start, get_particle_index(point), 1u).w;
}

// Returns the emitter's Y axis at the time of the point's spawn. For a head, returns the current axis.
fn get_emitter_axis(point: u32) -> vec3f {
    let current_axis = read_record_quad(params.anchors_start, get_particle_index(point), 1u).xyz;
    let spawn_axis = read_record_quad(params.forms_start, get_particle_index(point), 1u).xyz;
    return select(spawn_axis, current_axis, is_head(point) && any(current_axis != vec3f()));
}

fn read_output_quad(output_stream: u32, point: u32, quad: u32) -> vec4f {
    return bitcast<vec4f>(output_records[get_output_address(output_stream, point) + quad]);
}

fn write_output_quad(output_stream: u32, point: u32, quad: u32, value: vec4f) {
    output_records[get_output_address(output_stream, point) + quad] = bitcast<vec4u>(value);
}

fn read_output_position(point: u32) -> vec3f {
    return read_output_quad(OUTPUT_SPRITES, point, 0u).xyz;
}

fn read_output_size(point: u32) -> f32 {
    return read_output_quad(OUTPUT_SPRITES, point, 0u).w;
}
