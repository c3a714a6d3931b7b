// Updates the live particles, and compacts them into the pool's other buffer.

var<workgroup> block_dead_bits: array<u32, WORKGROUP_SIZE / 32u>;

fn is_slot_killed(slot: u32) -> bool {
    let offset = steps[step_index].params.update.killed_slots_offset;
    return offset != NONE && ((inputs[offset + slot / 32u] >> (slot % 32u)) & 1u) != 0u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn update_particles(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) lane: u32) {
    select_pool(block);
    if block.x >= count_blocks(steps[block.y].params.update.max_count) {
        return;
    }
    let pool = steps[step_index].params.pool;
    let index = block.x * WORKGROUP_SIZE + lane;
    // Clear the dead bits and the death count of this buffer, for the next step to write.
    if lane < WORKGROUP_SIZE / 32u {
        block_dead_bits[lane] = atomicExchange(&metadata[starts.metadata + get_dead_bits_address(pool, block.x * WORKGROUP_SIZE) + lane], 0u);
    } else if lane == WORKGROUP_SIZE - 1u {
        store_metadata(get_death_count_address(pool, block.x), 0u);
    }
    initialize_workgroup(lane);
    let dead_bits = block_dead_bits[lane / 32u];
    if index < load_metadata(get_length_address(pool)) && ((dead_bits >> (lane % 32u)) & 1u) == 0u {
        var preceding_deaths = countOneBits(dead_bits & ((1u << (lane % 32u)) - 1u));
        for (var word = 0u; word < lane / 32u; word++) {
            preceding_deaths += countOneBits(block_dead_bits[word]);
        }
        for (var column = 0u; column < COLUMN_COUNT; column++) {
            columns[column] = state[starts.state + get_state_address(pool, column, index)];
        }
        previous_position = vec3u(columns[STORED_COLUMN_COUNT], columns[STORED_COLUMN_COUNT + 1u], columns[STORED_COLUMN_COUNT + 2u]);
        var is_alive = !is_slot_killed(columns[COLUMN_INSTANCE]);
        if is_alive && steps[step_index].params.update.updates_particles != 0u {
            previous_position = get_position_bits();
            update_collision_planes();
            is_alive = advance_particle(get_instance_step(columns[COLUMN_INSTANCE]));
        }
        let new_index = load_metadata(get_block_offset_address(pool, block.x)) + lane - preceding_deaths;
        if is_alive {
            store_live_particle(new_index);
        } else {
            store_dead_particle(new_index);
        }
    }
    store_workgroup_bounds(lane);
}
