// Copies each migrating particle to the destination, and marks it as dead in the source.

@group(0) @binding(0) var<uniform> params: CopyMigratingParams;

@compute @workgroup_size(WORKGROUP_SIZE)
fn copy_migrating(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) lane: u32) {
    let source = params.source;
    let index = block.x * WORKGROUP_SIZE + lane;
    let new_slot = get_destination_slot(source, params.slot_map_offset, index);
    let block_offset = atomicLoad(&source_metadata[get_block_offset_address(source, block.x)]);
    let new_index = block_offset + scan_workgroup(lane, u32(new_slot != NONE)).exclusive;
    if new_slot == NONE {
        return;
    }
    atomicOr(&source_metadata[get_dead_bits_address(source, index)], 1u << (index % 32u));
    atomicAdd(&source_metadata[get_death_count_address(source, block.x)], 1u);
    atomicSub(&source_instance_counts[source_state[get_state_address(source, COLUMN_INSTANCE, index)]], 1u);
    if new_index < params.max_destination_length {
        atomicAdd(&destination_instance_counts[new_slot], 1u);
        for (var column = 0u; column < source.column_count; column++) {
            let word = select(source_state[get_state_address(source, column, index)], new_slot, column == COLUMN_INSTANCE);
            destination_state[get_state_address(params.destination, column, new_index)] = word;
        }
    }
}
