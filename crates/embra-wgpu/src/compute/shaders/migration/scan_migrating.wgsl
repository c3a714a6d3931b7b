// Replaces each block's count with the destination index of its first migrating particle, and updates
// the destination's length.

@group(0) @binding(0) var<uniform> params: ScanMigratingParams;

@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_migrating(@builtin(local_invocation_index) lane: u32) {
    let blocks = get_lane_range(lane, count_blocks(params.max_source_length));
    let length_address = get_length_address(params.destination);
    // Only lane 0 counts the particles that the destination already has.
    let initial_count = select(0u, atomicLoad(&destination_metadata[length_address]), lane == 0u);
    var count = initial_count;
    for (var block = blocks.start; block < blocks.end; block++) {
        count += atomicLoad(&source_metadata[get_block_offset_address(params.source, block)]);
    }
    let counts = scan_workgroup(lane, count);
    var next_index = counts.exclusive + initial_count;
    for (var block = blocks.start; block < blocks.end; block++) {
        next_index += atomicExchange(&source_metadata[get_block_offset_address(params.source, block)], next_index);
    }
    if lane == 0u {
        atomicStore(&destination_metadata[length_address], min(counts.total, max(params.max_destination_length, initial_count)));
    }
}
