// Writes the number of migrating particles in each block to the block's offset word.

@group(0) @binding(0) var<uniform> params: CountMigratingParams;

@compute @workgroup_size(WORKGROUP_SIZE)
fn count_migrating(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = get_destination_slot(params.source, params.slot_map_offset, block.x * WORKGROUP_SIZE + lane);
    let migrating = scan_workgroup(lane, u32(slot != NONE));
    if lane == 0u {
        atomicStore(&source_metadata[get_block_offset_address(params.source, block.x)], migrating.total);
    }
}
