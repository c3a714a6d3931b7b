// Copies draw records in sorted order, and writes the indirect arguments of one draw for each key range.

@group(0) @binding(0) var<uniform> params: GatherRecordsParams;

// An odd number of radix passes leaves the items in this buffer.
const SORTED_BUFFER = 1u;

fn count_keys_below(key: u32) -> u32 {
    var low = 0u;
    var high = params.item_count;
    while low < high {
        let middle = (low + high) / 2u;
        if scratch[get_key_address(SORTED_BUFFER, middle)] < key {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn gather_records(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.item_count && scratch[get_key_address(SORTED_BUFFER, id.x)] != HIDDEN_DEPTH_KEY {
        let source_index = scratch[get_value_address(SORTED_BUFFER, id.x)];
        copy_record(params.sprites_start, source_index, OUTPUT_SPRITES, id.x);
        copy_record(params.forms_start, source_index, OUTPUT_FORMS, id.x);
        copy_record(params.extras_start, source_index, OUTPUT_EXTRAS, id.x);
    }
    if id.x < params.draw_count {
        let first_instance = count_keys_below(inputs[params.key_ranges_offset + 2u * id.x]);
        let instance_count = count_keys_below(inputs[params.key_ranges_offset + 2u * id.x + 1u]) - first_instance;
        // The first instance is the fourth argument of a draw, and the fifth of an indexed draw.
        let address = get_output_address(OUTPUT_DRAW_ARGUMENTS, id.x);
        output_records[address] = vec4u(params.vertex_count, instance_count, 0u, select(first_instance, 0u, params.is_indexed != 0u));
        output_records[address + 1u] = vec4u(first_instance);
    }
}
