// Shared by all kernels. `source.rs` prepends the constants in capitals and the structs of `params.rs`.

// The data that the CPU has uploaded for this submission: instance rows, spawn batches and lists.
@group(0) @binding(1) var<storage> inputs: array<u32>;

// The second quad of a sprite record that draws nothing. Its `life` is -1, and all else is zero.
const HIDDEN_SPRITE_QUAD = vec4u(0u, 0xbf800000u, 0u, 0u);

var<workgroup> scan_sums: array<u32, WORKGROUP_SIZE>;

struct PrefixSum {
    // The sum over the lanes before this one.
    exclusive: u32,
    // The sum over all lanes.
    total: u32,
}

// Sums `value` across the workgroup. Every lane must call this function.
fn scan_workgroup(lane: u32, value: u32) -> PrefixSum {
    workgroupBarrier();
    scan_sums[lane] = value;
    for (var stride = 1u; stride < WORKGROUP_SIZE; stride *= 2u) {
        workgroupBarrier();
        let addend = select(0u, scan_sums[(lane - stride) % WORKGROUP_SIZE], lane >= stride);
        workgroupBarrier();
        scan_sums[lane] += addend;
    }
    workgroupBarrier();
    return PrefixSum(scan_sums[lane] - value, scan_sums[WORKGROUP_SIZE - 1u]);
}

// A block is the items of one workgroup.
fn count_blocks(item_count: u32) -> u32 {
    return (item_count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
}

struct IndexRange {
    start: u32,
    end: u32,
}

// Returns the items of `lane`, when a single workgroup processes `item_count` items.
fn get_lane_range(lane: u32, item_count: u32) -> IndexRange {
    let length = count_blocks(item_count);
    return IndexRange(min(lane * length, item_count), min((lane + 1u) * length, item_count));
}

// `layout.rs` describes the buffers that the next five functions address.

fn get_state_address(pool: PoolLayout, column: u32, index: u32) -> u32 {
    return (pool.buffer_index * pool.column_count + column) * pool.capacity + index;
}

fn get_dead_bits_address(pool: PoolLayout, index: u32) -> u32 {
    return HEADER_WORDS + (pool.buffer_index * pool.capacity + index) / 32u;
}

fn get_death_count_address(pool: PoolLayout, block: u32) -> u32 {
    return HEADER_WORDS + pool.capacity / 16u + pool.buffer_index * pool.capacity / WORKGROUP_SIZE + block;
}

fn get_block_offset_address(pool: PoolLayout, block: u32) -> u32 {
    return HEADER_WORDS + pool.capacity / 16u + 2u * pool.capacity / WORKGROUP_SIZE + block;
}

fn get_length_address(pool: PoolLayout) -> u32 {
    return HEADER_LENGTHS + pool.buffer_index;
}

fn read_input_vector(offset: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(inputs[offset], inputs[offset + 1u], inputs[offset + 2u], inputs[offset + 3u]));
}

fn read_row_field(rows: InstanceRows, slot: u32, field: u32) -> u32 {
    return inputs[rows.offset + slot * rows.width + field];
}

// Maps floats to integers of the same order.
fn float_to_sort_key(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return bits ^ select(0x80000000u, ~0u, bits >= 0x80000000u);
}

// Returns the id of the first ribbon strand of a stream, as the CPU computes it. `parent_seed` is 0 for
// an emitter with no parent.
fn get_base_strand(rows: InstanceRows, strands: StrandLayout, slot: u32, parent_seed: u32) -> u32 {
    return parent_seed + read_row_field(rows, slot, ROW_TELEPORT_COUNT) * strands.teleport_increment;
}
