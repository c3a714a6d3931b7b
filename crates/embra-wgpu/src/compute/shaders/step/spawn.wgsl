// Appends the step's new particles. The inputs of each spawn are computed from its batch, as on the CPU.

// Returns the index of the batch that contains `spawn_index`, by binary search.
fn find_batch(list: BatchList, spawn_index: u32) -> u32 {
    var first = 0u;
    for (var length = get_batch_count(list); length > 1u; length -= length / 2u) {
        first += select(0u, length / 2u, count_preceding_spawns(list, first + length / 2u) <= spawn_index);
    }
    return first;
}

// Initializes `columns` with one of the step's `spawn_count` spawns. Returns whether the particle is
// alive at the end of the step.
fn spawn_particle(spawn_index: u32, spawn_count: u32) -> bool {
    let list = steps[step_index].params.batches;
    let batch_index = find_batch(list, spawn_index);
    let batch = read_batch(list, batch_index);
    let first_spawn = count_preceding_spawns(list, batch_index);
    if spawn_index == first_spawn {
        atomicAdd(&instance_counts[starts.instance_counts + batch.slot], min(batch.count, spawn_count - first_spawn));
    }
    let index_in_batch = batch.skipped_count + spawn_index - first_spawn;
    let age = max(batch.age - f32(index_in_batch) * batch.interval, 0.0);
    let unwrapped_time = batch.cycle_time + f32(index_in_batch) * batch.interval;
    let is_in_later_cycle = batch.is_looping != 0u && unwrapped_time >= batch.cycle_duration;
    let time = select(max(unwrapped_time, 0.0), unwrapped_time % batch.cycle_duration, is_in_later_cycle);
    let progress = select(1.0, time / batch.cycle_duration, time < batch.cycle_duration);
    columns[COLUMN_INSTANCE] = batch.slot;
    columns[COLUMN_SEED] = batch.key + index_in_batch * SPAWN_KEY_INCREMENT;
    if HAS_STRANDS {
        // The strand is the last stored column.
        columns[STORED_COLUMN_COUNT - 1u] = batch.base_strand + (batch.strand_offset + index_in_batch) % steps[step_index].params.admit.strands.count;
    }
    set_input(SPAWN_AGE, age);
    set_input(SPAWN_STEP_FRACTION, max(1.0 - age * batch.inverse_step, 0.0));
    set_input(SPAWN_TIME, min(time, MAX_SECONDS));
    set_input(SPAWN_PROGRESS, progress);
    set_input(SPAWN_INDEX, f32((batch.sequence_index + index_in_batch) % SPAWN_INDEX_PERIOD));
    set_input(SPAWN_BURST_FRACTION, select(progress, (f32(index_in_batch) + 0.5) / f32(batch.total_count), batch.interval == 0.0));
    if IS_SUB_EMITTER {
        for (var field = 0u; field < EVENT_INHERITED_WORDS; field++) {
            set_input(SPAWN_PARENT_EVENT + field, read_event_float(list, batch.parent_event, field));
        }
    }
    run_spawn_program();
    append_events(SPAWN_EVENT_KIND_COUNT);
    previous_position = vec3u(steps[step_index].params.spawn.infinity_bits);
    if HAS_SUBSTEPS && outputs[SPAWN_OUTPUT_IS_ACCEPTED] == 0u {
        return advance_particle(age);
    }
    return outputs[OUTPUT_IS_ALIVE] != 0u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn spawn_particles(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) lane: u32) {
    select_pool(block);
    if block.x >= max(count_blocks(steps[block.y].params.spawn.max_count), 1u) {
        return;
    }
    let spawn_index = block.x * WORKGROUP_SIZE + lane;
    initialize_workgroup(lane);
    let survivor_count = load_metadata(HEADER_SURVIVOR_COUNT);
    var spawn_count = min(steps[step_index].params.spawn.max_count, steps[step_index].params.spawn.max_length - min(survivor_count, steps[step_index].params.spawn.max_length));
    if HAS_ADMISSION_PASS {
        spawn_count = min(spawn_count, load_metadata(HEADER_ADMITTED_SPAWNS));
    }
    if spawn_index < spawn_count {
        if spawn_particle(spawn_index, spawn_count) {
            store_live_particle(survivor_count + spawn_index);
        } else {
            store_dead_particle(survivor_count + spawn_index);
        }
    }
    if spawn_index == 0u {
        store_metadata(get_length_address(get_destination_pool()), survivor_count + spawn_count);
        store_metadata(HEADER_SPAWN_COUNT, spawn_count);
        for (var renderer = 0u; renderer < RENDERER_COUNT; renderer++) {
            let address = HEADER_DRAW_ARGUMENTS + renderer * DRAW_ARGUMENT_WORDS;
            store_metadata(address, steps[step_index].params.spawn.vertex_counts[renderer / 4u][renderer % 4u]);
            store_metadata(address + 1u, survivor_count + spawn_count);
        }
    }
    store_workgroup_bounds(lane);
}
