// Replaces the spawn count of each block of batches with the spawn count of all preceding blocks.

@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_batches(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    select_pool(workgroup);
    let list = steps[step_index].params.batches;
    let blocks = get_lane_range(lane, count_blocks(get_batch_count(list)));
    var spawn_count = 0u;
    for (var block = blocks.start; block < blocks.end; block++) {
        spawn_count = min(spawn_count + load_scratch(list.scratch_offset + block), MAX_PARTICLES);
    }
    let spawns = scan_workgroup(lane, spawn_count);
    var preceding = min(spawns.exclusive, MAX_PARTICLES);
    for (var block = blocks.start; block < blocks.end; block++) {
        preceding = min(preceding + atomicExchange(&scratch[starts.scratch + list.scratch_offset + block], preceding), MAX_PARTICLES);
    }
    if lane == 0u {
        store_metadata(HEADER_ADMITTED_SPAWNS, spawns.total);
    }
}
