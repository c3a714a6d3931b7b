// Computes the destination of each block's survivors, and clears the counters of the step. Each lane has one block.

// The loads of one iteration of `count_preceding_deaths`, whose latencies overlap.
const LOADS_PER_ITERATION = 4u;

// Returns 0 for a `block` from `block_count` on.
fn load_death_count(pool: PoolLayout, block: u32, block_count: u32) -> u32 {
    let count = load_metadata(get_death_count_address(pool, min(block, max(block_count, 1u) - 1u)));
    return select(0u, count, block < block_count);
}

// Returns this lane's share of the deaths in the first `block_count` blocks.
fn count_preceding_deaths(pool: PoolLayout, lane: u32, block_count: u32) -> u32 {
    var count = 0u;
    for (var block = lane; block < block_count; block += LOADS_PER_ITERATION * WORKGROUP_SIZE) {
        count += load_death_count(pool, block, block_count)
            + load_death_count(pool, block + WORKGROUP_SIZE, block_count)
            + load_death_count(pool, block + 2u * WORKGROUP_SIZE, block_count)
            + load_death_count(pool, block + 3u * WORKGROUP_SIZE, block_count);
    }
    return count;
}

fn clear_counters(lane: u32, survivor_count: u32) {
    if lane >= HEADER_SURVIVOR_COUNT && lane < HEADER_WORDS {
        store_metadata(lane, select(0u, survivor_count, lane == HEADER_SURVIVOR_COUNT));
    }
    if lane < MAX_EVENT_KINDS {
        store_scratch(lane, 0u);
    }
    let slot_capacity = steps[step_index].params.slot_capacity;
    let has_instance_cap = steps[step_index].params.admit.max_instance_particles != NONE;
    for (var slot = lane; slot < slot_capacity && has_instance_cap; slot += WORKGROUP_SIZE) {
        atomicStore(&instance_counts[starts.instance_counts + slot_capacity + slot], 0u);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn begin_step(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    select_pool(workgroup);
    let block_count = count_blocks(steps[workgroup.y].params.update.max_count);
    let last_workgroup = max(count_blocks(block_count), 1u) - 1u;
    if workgroup.x > last_workgroup {
        return;
    }
    let pool = steps[step_index].params.pool;
    let first_block = workgroup.x * WORKGROUP_SIZE;
    var preceding_deaths = 0u;
    if first_block > 0u {
        preceding_deaths = scan_workgroup(lane, count_preceding_deaths(pool, lane, first_block)).total;
    }
    let block = first_block + lane;
    let deaths = scan_workgroup(lane, load_death_count(pool, block, block_count));
    if block < block_count {
        store_metadata(get_block_offset_address(pool, block), block * WORKGROUP_SIZE - preceding_deaths - deaths.exclusive);
    }
    if workgroup.x == last_workgroup {
        clear_counters(lane, load_metadata(get_length_address(pool)) - preceding_deaths - deaths.total);
    }
}
