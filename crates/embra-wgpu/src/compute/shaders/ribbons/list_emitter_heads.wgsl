// Writes one head item for each strand of each instance.

@group(0) @binding(0) var<uniform> params: EmitterHeadsParams;

@compute @workgroup_size(WORKGROUP_SIZE)
fn list_emitter_heads(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.head_count {
        let slot = id.x / params.strands.count;
        let strand = get_base_strand(params.rows, params.strands, slot, 0u) + id.x % params.strands.count;
        write_item(id.x, inputs[params.attachment_flags_offset + slot] != 0u, slot, strand, vec3u());
    }
}
