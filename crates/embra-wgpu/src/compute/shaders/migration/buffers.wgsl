// The buffers of a migration, which appends particles to another pool and preserves their order.

@group(1) @binding(0) var<storage, read_write> source_state: array<u32>;
@group(1) @binding(1) var<storage, read_write> source_metadata: array<atomic<u32>>;
@group(1) @binding(2) var<storage, read_write> source_instance_counts: array<atomic<u32>>;
@group(1) @binding(3) var<storage, read_write> destination_state: array<u32>;
@group(1) @binding(4) var<storage, read_write> destination_metadata: array<atomic<u32>>;
@group(1) @binding(5) var<storage, read_write> destination_instance_counts: array<atomic<u32>>;

// Returns `NONE` if the particle at `index` is dead, or if its instance does not migrate.
fn get_destination_slot(source: PoolLayout, slot_map_offset: u32, index: u32) -> u32 {
    let is_dead = ((atomicLoad(&source_metadata[get_dead_bits_address(source, index)]) >> (index % 32u)) & 1u) != 0u;
    if is_dead || index >= atomicLoad(&source_metadata[get_length_address(source)]) {
        return NONE;
    }
    return inputs[slot_map_offset + source_state[get_state_address(source, COLUMN_INSTANCE, index)]];
}
