// Computes each draw record's 21-bit sort key, which decreases with depth, as the CPU's sort does.

@group(0) @binding(0) var<uniform> params: DepthKeyParams;

@compute @workgroup_size(WORKGROUP_SIZE)
fn compute_depth_keys(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.item_count {
        return;
    }
    let index = select(id.x, params.item_count - 1u - id.x, params.is_reversed != 0u);
    let is_strip = params.is_strip != 0u;
    var key = HIDDEN_DEPTH_KEY;
    // In place of a rotation, a strip's point stores the index offset to the strip's midpoint, and a
    // particle with a list of meshes stores the index of its mesh.
    let rotation = read_record_quad(params.sprites_start, index, 1u).x;
    let has_mesh = params.mesh_index == NONE || rotation == f32(params.mesh_index);
    if (is_strip || index < metadata[HEADER_DRAW_INSTANCE_COUNT]) && read_sprite_life(index) >= 0.0 && has_mesh {
        let midpoint_offset = select(0, i32(rotation), is_strip);
        let position = read_record_quad(params.positions_start, u32(i32(index) + midpoint_offset), 0u).xyz;
        key = (~float_to_sort_key(dot(params.depth_plane, vec4f(position, 1.0))) >> 11u) * params.has_depth_plane;
    }
    scratch[get_key_address(0u, id.x)] = key;
    scratch[get_value_address(0u, id.x)] = index;
}
