// Reads spawn batches and the parent's event records. `source.rs` generates `SpawnBatch`,
// `read_uploaded_batch`, `read_batch` and `write_batch`.

fn read_uploaded_batch_word(list: BatchList, batch_index: u32, word: u32) -> u32 {
    return inputs[list.input_offset + batch_index * BATCH_WORDS + word];
}

// In the scratch buffer, the batches follow the spawn count of each block of batches.
fn get_batch_address(list: BatchList, batch_index: u32) -> u32 {
    return list.scratch_offset + count_blocks(list.capacity) + batch_index * BATCH_WORDS;
}

fn read_batch_word(list: BatchList, batch_index: u32, word: u32) -> u32 {
    if HAS_ADMISSION_PASS {
        return load_scratch(get_batch_address(list, batch_index) + word);
    }
    return read_uploaded_batch_word(list, batch_index, word);
}

// Returns the number of spawns in the batches before `batch_index`.
fn count_preceding_spawns(list: BatchList, batch_index: u32) -> u32 {
    let first_spawn = read_batch_word(list, batch_index, BATCH_FIRST_SPAWN);
    if HAS_ADMISSION_PASS {
        return load_scratch(list.scratch_offset + batch_index / WORKGROUP_SIZE) + first_spawn;
    }
    return first_spawn;
}

fn read_event_word(list: BatchList, event_index: u32, field: u32) -> u32 {
    let record_index = list.parent_event_kind * list.parent_event_capacity + event_index;
    return parent_scratch[starts.parent_scratch + MAX_EVENT_KINDS + record_index * EVENT_WORDS + field];
}

fn read_event_float(list: BatchList, event_index: u32, field: u32) -> f32 {
    return bitcast<f32>(read_event_word(list, event_index, field));
}
