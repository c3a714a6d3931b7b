// Writes the step's spawn batches to the scratch buffer, reduced to each instance's `max_particles`. A
// sub-emitter's batches are computed from its parent's events, as `schedule/children.rs` computes them.

const TWO_TO_THE_32 = 4294967296.0;

// Multiplies `count` by `factor`, and rounds at random by `seed`. A nonzero product gives at least 1.
fn scale_spawn_count(count: f32, factor: f32, seed: u32) -> u32 {
    let rounded = floor(clamp(count, 0.0, f32(MAX_PARTICLES)) + 0.5);
    let scaled = floor(rounded * factor) + floor(fract(rounded * factor) + f32(seed >> 16u) / 65536.0);
    return u32(clamp(scaled, f32(rounded > 0.0 && factor > 0.0), f32(MAX_PARTICLES)));
}

// Returns the high word of the product of `a` and `b`.
fn multiply_high(a: u32, b: u32) -> u32 {
    let low = vec2u(a, b) & vec2u(0xffffu);
    let high = vec2u(a, b) >> vec2u(16u);
    let middle = high.x * low.y + ((low.x * low.y) >> 16u);
    return high.x * high.y + (middle >> 16u) + ((low.x * high.y + (middle & 0xffffu)) >> 16u);
}

fn create_child_batch(event_index: u32) -> SpawnBatch {
    let list = steps[step_index].params.batches;
    let parent_seed = read_event_word(list, event_index, EVENT_SEED);
    let counter = u32(read_event_float(list, event_index, EVENT_COUNTER));
    let event_age = read_event_float(list, event_index, EVENT_AGE);
    let key = hash(hash(parent_seed ^ steps[step_index].params.admit.salt) ^ (counter * steps[step_index].params.admit.is_event_recurring));
    var batch: SpawnBatch;
    batch.slot = read_event_word(list, event_index, EVENT_SLOT);
    batch.parent_event = event_index;
    batch.key = key;
    batch.base_strand = key;
    batch.age = event_age;
    batch.cycle_duration = 1.0;
    batch.inverse_step = 1.0 / max(get_instance_step(batch.slot), 1e-30);
    columns[COLUMN_INSTANCE] = batch.slot;
    uniforms[UNIFORM_DURATION] = bitcast<u32>(batch.cycle_duration);
    uniforms[UNIFORM_SEED] = key;
    let factor = bitcast<f32>(inputs[steps[step_index].params.admit.rate_factors_offset + batch.slot]);
    if IS_CONTINUOUS_SUB_EMITTER {
        run_rate_program();
        let rate = max(bitcast<f32>(outputs[0]), 0.0) * factor;
        // The parent's age at the start (x) and the end (y) of the step, less `counter` whole seconds.
        let ages = vec2f(read_event_float(list, event_index, EVENT_PARENT_AGES), read_event_float(list, event_index, EVENT_PARENT_AGES + 1u));
        // The spawns of the whole seconds are counted in fixed point, which stays exact for weeks.
        let rate_fraction = u32(fract(rate) * TWO_TO_THE_32);
        let phase = f32(counter * rate_fraction) / TWO_TO_THE_32 + 0.5;
        let min_age = steps[step_index].params.admit.min_parent_age;
        let emission_seconds = clamp(ages, vec2f(min_age - f32(counter)), vec2f(steps[step_index].params.admit.max_parent_age - f32(counter))) - min_age;
        let spawn_totals = floor(emission_seconds * rate + phase);
        let first_index = counter * u32(rate) + multiply_high(counter, rate_fraction) + u32(i32(spawn_totals.x));
        batch.count = u32(clamp(spawn_totals.y - spawn_totals.x, 0.0, f32(MAX_PARTICLES)));
        batch.sequence_index = first_index % SPAWN_INDEX_PERIOD;
        batch.strand_offset = first_index % steps[step_index].params.admit.strands.count;
        batch.interval = 1.0 / rate;
        batch.key += first_index * SPAWN_KEY_INCREMENT;
        batch.base_strand = get_base_strand(steps[step_index].params.rows, steps[step_index].params.admit.strands, batch.slot, parent_seed);
        batch.age += ages.y - min_age - (spawn_totals.x + 1.0 - phase) / rate;
    } else if steps[step_index].params.admit.min_impact_speed == 0.0 || read_event_float(list, event_index, EVENT_IMPACT_SPEED) >= steps[step_index].params.admit.min_impact_speed {
        uniforms[UNIFORM_EVENT_COUNTER] = read_event_word(list, event_index, EVENT_COUNTER);
        batch.count = count_burst_spawns(key, factor);
    }
    if event_age > steps[step_index].params.admit.max_event_age {
        add_to_metadata(HEADER_SKIPPED_SPAWNS, batch.count);
        batch.count = 0u;
    }
    batch.total_count = batch.count;
    return batch;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn admit_batches(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) lane: u32) {
    select_pool(block);
    if block.x >= count_blocks(steps[block.y].params.batches.capacity) {
        return;
    }
    let list = steps[step_index].params.batches;
    let index = block.x * WORKGROUP_SIZE + lane;
    var batch: SpawnBatch;
    if index < get_batch_count(list) {
        if IS_SUB_EMITTER {
            batch = create_child_batch(index);
        } else {
            batch = read_uploaded_batch(list, index);
        }
    }
    let requested_count = batch.count;
    let cap = steps[step_index].params.admit.max_instance_particles;
    if cap != NONE && requested_count > 0u {
        let survivor_count = requested_count - min(batch.expired_count, requested_count);
        let live_count = atomicLoad(&instance_counts[starts.instance_counts + batch.slot]);
        let reserved_count = atomicAdd(&instance_counts[starts.instance_counts + steps[step_index].params.slot_capacity + batch.slot], min(survivor_count, cap));
        let free_count = cap - min(live_count + reserved_count, cap);
        batch.count = select(free_count, requested_count, survivor_count <= free_count);
        batch.total_count -= requested_count - batch.count;
        batch.interval *= f32(batch.total_count + requested_count - batch.count) / f32(max(batch.total_count, 1u));
    }
    let spawns = scan_workgroup(lane, batch.count);
    batch.first_spawn = min(spawns.exclusive, MAX_PARTICLES);
    if index < get_batch_count(list) {
        write_batch(list, index, batch);
        if requested_count > 0u {
            add_to_metadata(HEADER_REQUESTED_SPAWNS, requested_count);
        }
    }
    if lane == 0u {
        store_scratch(list.scratch_offset + block.x, min(spawns.total, MAX_PARTICLES));
    }
}
