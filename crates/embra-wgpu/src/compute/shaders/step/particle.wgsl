// Runs an emitter's programs on one particle. `source.rs` appends the programs.
//
// A particle that dies keeps its index for one more step, with its dead bit set and a hidden draw record.
// One pass can therefore update, compact and draw the pool, and preserve the spawn order.

// The inputs and outputs of the programs.
var<private> columns: array<u32, STORED_COLUMN_COUNT + SPAWN_INPUT_COUNT>;
var<private> outputs: array<u32, OUTPUT_COUNT>;
var<private> uniforms: array<u32, UNIFORM_COUNT>;
// The bits of the position before this step, for interpolation between fixed steps.
var<private> previous_position: vec3u;

// The workgroup's copy of the header's bounds.
var<workgroup> workgroup_bounds: array<atomic<u32>, BOUNDS_WORDS>;

// The generated programs call the next three functions by these names.

fn constant(index: u32) -> u32 {
    return program_constants[starts.program_constants / 4u + index / 4u][index % 4u];
}

fn datum(index: u32) -> u32 {
    return program_data[starts.program_data + index];
}

fn row(field: u32) -> u32 {
    return read_row_field(steps[step_index].params.rows, columns[COLUMN_INSTANCE], field);
}

fn read_uniform(index: u32) -> u32 {
    return steps[step_index].params.uniforms[index / 4u][index % 4u];
}

// Sets an input of the spawn or substep program. `input` counts from the end of the stored columns.
fn set_input(input: u32, value: f32) {
    columns[STORED_COLUMN_COUNT + input] = bitcast<u32>(value);
}

fn read_output_vector(first_output: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(outputs[first_output], outputs[first_output + 1u], outputs[first_output + 2u]));
}

// Loads the programs' uniforms and the pool's bounds. Every lane must call this function.
fn initialize_workgroup(lane: u32) {
    for (var index = 0u; index < UNIFORM_COUNT; index++) {
        uniforms[index] = read_uniform(index);
    }
    if lane < BOUNDS_WORDS {
        atomicStore(&workgroup_bounds[lane], load_metadata(HEADER_BOUNDS + lane));
    }
    workgroupBarrier();
}

// Merges the workgroup's bounds into the pool's. Every lane must call this function.
fn store_workgroup_bounds(lane: u32) {
    workgroupBarrier();
    if lane < BOUNDS_WORDS && atomicLoad(&workgroup_bounds[lane]) > load_metadata(HEADER_BOUNDS + lane) {
        atomicMax(&metadata[starts.metadata + HEADER_BOUNDS + lane], atomicLoad(&workgroup_bounds[lane]));
    }
}

// Few particles expand the bounds, so the load lets most of them skip the atomic write.
fn expand_bounds(word: u32, value: f32) {
    if is_finite(value) && float_to_sort_key(value) > atomicLoad(&workgroup_bounds[word]) {
        atomicMax(&workgroup_bounds[word], float_to_sort_key(value));
    }
}

// Appends the events in `outputs` to the scratch buffer. The last program has `kind_count` event kinds.
fn append_events(kind_count: u32) {
    for (var kind = 0u; kind < kind_count; kind++) {
        // An event's outputs are its record, which starts with a position and a velocity, and a flag.
        let first_output = FIRST_EVENT_OUTPUT + kind * (EVENT_WORDS + 1u);
        let is_absent = outputs[first_output + EVENT_WORDS] != 0u;
        if is_absent || !is_finite(dot(read_output_vector(first_output) + read_output_vector(first_output + 3u), vec3f(1.0))) {
            continue;
        }
        let index = atomicAdd(&scratch[starts.scratch + kind], 1u);
        let address = MAX_EVENT_KINDS + (kind * steps[step_index].params.event_capacity + index) * EVENT_WORDS;
        for (var field = 0u; field < EVENT_WORDS && index < steps[step_index].params.event_capacity; field++) {
            store_scratch(address + field, outputs[first_output + field]);
        }
    }
}

// Returns the step length of the instance in `slot`, in seconds.
fn get_instance_step(slot: u32) -> f32 {
    let time_scale = bitcast<f32>(read_row_field(steps[step_index].params.rows, slot, ROW_TIME_SCALE));
    let extra_time = bitcast<f32>(read_row_field(steps[step_index].params.rows, slot, ROW_EXTRA_TIME));
    return clamp(bitcast<f32>(read_uniform(UNIFORM_STEP)) * time_scale + extra_time, 0.0, MAX_SECONDS);
}

struct Substep {
    seconds: f32,
    // The seconds from the end of the substep to the end of the step.
    remaining_seconds: f32,
}

// Returns substep `index` of a step of `step_seconds`, as `substeps.rs` computes it.
fn get_substep(step_seconds: f32, index: u32) -> Substep {
    let count = max(ceil(step_seconds / MAX_SUBSTEP_SECONDS), 1.0);
    let max_count = f32(FINE_SUBSTEPS + COARSE_SUBSTEPS);
    if count <= max_count {
        return Substep(step_seconds / count, step_seconds / count * (count - 1.0 - f32(index)));
    }
    let coarse_seconds = step_seconds - f32(FINE_SUBSTEPS) * MAX_SUBSTEP_SECONDS;
    if index < FINE_SUBSTEPS {
        return Substep(MAX_SUBSTEP_SECONDS, coarse_seconds + MAX_SUBSTEP_SECONDS * f32(FINE_SUBSTEPS - 1u - index));
    }
    let seconds = coarse_seconds / f32(COARSE_SUBSTEPS);
    return Substep(seconds, seconds * (max_count - 1.0 - f32(index)));
}

// Updates the particle in `columns` by `step_seconds`. Returns whether the particle is still alive.
fn advance_particle(step_seconds: f32) -> bool {
    var index = 0u;
    var substep = get_substep(step_seconds, index);
    var pending_seconds = substep.seconds;
    var attempt_seconds = pending_seconds;
    var retry_count = 0u;
    loop {
        set_input(SUBSTEP_SECONDS, attempt_seconds);
        set_input(SUBSTEP_REMAINING, substep.remaining_seconds + (pending_seconds - attempt_seconds));
        set_input(SUBSTEP_MAY_RETRY, f32(retry_count < MAX_RETRY_COUNT));
        run_update_program();
        append_events(UPDATE_EVENT_KIND_COUNT);
        if !HAS_SUBSTEPS || outputs[OUTPUT_IS_ALIVE] == 0u {
            break;
        }
        if outputs[UPDATE_OUTPUT_IS_ACCEPTED] == 0u {
            retry_count++;
            attempt_seconds = bitcast<f32>(outputs[UPDATE_OUTPUT_RETRY_SECONDS]);
            continue;
        }
        pending_seconds -= attempt_seconds;
        if !(pending_seconds > 0.0) {
            if !(substep.remaining_seconds > 0.0) {
                break;
            }
            index++;
            substep = get_substep(step_seconds, index);
            pending_seconds = substep.seconds;
            retry_count = 0u;
        }
        attempt_seconds = pending_seconds;
    }
    return outputs[OUTPUT_IS_ALIVE] != 0u;
}

// Returns the buffer that this step writes.
fn get_destination_pool() -> PoolLayout {
    return PoolLayout(steps[step_index].params.pool.capacity, steps[step_index].params.pool.column_count, 1u - steps[step_index].params.pool.buffer_index);
}

// Marks `index` of the destination buffer as dead, and hides its draw records.
fn store_dead_particle(index: u32) {
    let pool = get_destination_pool();
    atomicOr(&metadata[starts.metadata + get_dead_bits_address(pool, index)], 1u << (index % 32u));
    add_to_metadata(get_death_count_address(pool, index / WORKGROUP_SIZE), 1u);
    atomicSub(&instance_counts[starts.instance_counts + columns[COLUMN_INSTANCE]], 1u);
    if steps[step_index].params.writes_draw_data != 0u {
        hide_particle(index);
    }
}

// Writes the particle in `columns` to `index` of the destination buffer, and writes its draw records.
fn store_live_particle(index: u32) {
    let pool = get_destination_pool();
    for (var axis = 0u; axis < COLUMN_COUNT - STORED_COLUMN_COUNT; axis++) {
        columns[STORED_COLUMN_COUNT + axis] = previous_position[axis];
    }
    for (var column = 0u; column < COLUMN_COUNT; column++) {
        state[starts.state + get_state_address(pool, column, index)] = columns[column];
    }
    if steps[step_index].params.writes_draw_data != 0u {
        draw_particle(index);
    }
}

// The generated `hide_particle` and `draw_particle` call the next two functions for each renderer, whose
// `stream_count` streams start at `first_stream`.

fn hide_records(first_stream: u32, stream_count: u32, index: u32) {
    for (var stream = 0u; stream < stream_count; stream++) {
        let address = starts.records / 4u + 2u * ((first_stream + stream) * steps[step_index].params.pool.capacity + index);
        records[address] = vec4u();
        records[address + 1u] = select(vec4u(), HIDDEN_SPRITE_QUAD, stream == 0u);
    }
}

// Writes the `outputs` of a draw program.
fn store_records(first_stream: u32, stream_count: u32, index: u32) {
    for (var quad = 0u; quad < 2u * stream_count; quad++) {
        let words = vec4u(outputs[4u * quad], outputs[4u * quad + 1u], outputs[4u * quad + 2u], outputs[4u * quad + 3u]);
        records[starts.records / 4u + 2u * ((first_stream + quad / 2u) * steps[step_index].params.pool.capacity + index) + quad % 2u] = words;
    }
    // A sprite record starts with the position and the size.
    for (var axis = 0u; axis < 3u; axis++) {
        expand_bounds(BOUNDS_MAX + axis, bitcast<f32>(outputs[axis]));
        expand_bounds(BOUNDS_NEGATED_MIN + axis, -bitcast<f32>(outputs[axis]));
    }
    expand_bounds(BOUNDS_MAX_SIZE, bitcast<f32>(outputs[3]));
}
