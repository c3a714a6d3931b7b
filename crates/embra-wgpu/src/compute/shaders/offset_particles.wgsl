// Adds the offset of each particle's instance to the columns that are relative to the instance's anchor.

@group(0) @binding(0) var<uniform> params: OffsetParticlesParams;
@group(1) @binding(0) var<storage, read_write> state: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn offset_particles(@builtin(global_invocation_id) id: vec3u) {
    let slot = state[get_state_address(params.pool, COLUMN_INSTANCE, id.x)];
    for (var entry = 0u; entry < params.column_count && slot < params.slot_count; entry++) {
        let column = inputs[params.columns_offset + 2u * entry];
        let axis = inputs[params.columns_offset + 2u * entry + 1u];
        let address = get_state_address(params.pool, column, id.x);
        let offset = inputs[params.vectors_offset + 3u * slot + axis];
        state[address] = bitcast<u32>(bitcast<f32>(state[address]) + bitcast<f32>(offset));
    }
}
