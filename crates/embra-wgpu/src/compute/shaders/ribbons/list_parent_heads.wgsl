// Writes one head item for each strand of each parent particle. The bound pool is the parent's.

@group(0) @binding(0) var<uniform> params: ParentHeadsParams;

@compute @workgroup_size(WORKGROUP_SIZE)
fn list_parent_heads(@builtin(global_invocation_id) id: vec3u) {
    let pool = params.parent_pool;
    let index = id.x / params.strands.count;
    if id.x < params.head_count && is_particle_alive(pool, index) {
        let slot = read_column(pool, COLUMN_INSTANCE, index);
        let base_strand = get_base_strand(params.rows, params.strands, slot, read_column(pool, COLUMN_SEED, index));
        write_item(id.x, true, slot, base_strand + id.x % params.strands.count, records[2u * index].xyz);
    } else if id.x < params.head_count {
        write_item(id.x, false, 0u, 0u, vec3u());
    }
}
