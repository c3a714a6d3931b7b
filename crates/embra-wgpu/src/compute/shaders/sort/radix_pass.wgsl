// The three kernels of one pass of a stable radix sort. A pass sorts by one byte of the keys.
// A fourth kernel runs all passes over items that fit in one tile.

@group(0) @binding(0) var<uniform> params: RadixPassParams;

// For each digit, a bit set of the lanes that have the digit. `count_digits` stores a histogram here.
var<workgroup> digit_lanes: array<atomic<u32>, RADIX * WORKGROUP_SIZE / 32u>;
// For each digit, the destination index of the next item.
var<workgroup> next_indices: array<u32, RADIX>;

fn get_digit(key: u32, byte_index: u32) -> u32 {
    return (key >> (8u * byte_index)) % RADIX;
}

fn get_tile_end(tile: u32) -> u32 {
    return min((tile + 1u) * SORT_TILE_SIZE, params.item_count);
}

// Returns the number of items in `tile` whose digit is `lane`.
fn count_tile_digits(tile: u32, lane: u32, byte_index: u32) -> u32 {
    atomicStore(&digit_lanes[lane], 0u);
    workgroupBarrier();
    for (var index = tile * SORT_TILE_SIZE + lane; index < get_tile_end(tile); index += WORKGROUP_SIZE) {
        atomicAdd(&digit_lanes[get_digit(scratch[get_key_address(byte_index % 2u, index)], byte_index)], 1u);
    }
    workgroupBarrier();
    return atomicLoad(&digit_lanes[lane]);
}

// Each workgroup writes the histogram of one tile.
@compute @workgroup_size(WORKGROUP_SIZE)
fn count_digits(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    scratch[get_digit_count_address(lane, tile.x)] = count_tile_digits(tile.x, lane, params.byte_index);
}

// Each workgroup replaces one digit's counts with their exclusive prefix sums over the tiles.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_digits(@builtin(workgroup_id) digit: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tiles = get_lane_range(lane, count_tiles());
    var count = 0u;
    for (var tile = tiles.start; tile < tiles.end; tile++) {
        count += scratch[get_digit_count_address(digit.x, tile)];
    }
    let counts = scan_workgroup(lane, count);
    var preceding = counts.exclusive;
    for (var tile = tiles.start; tile < tiles.end; tile++) {
        let tile_count = scratch[get_digit_count_address(digit.x, tile)];
        scratch[get_digit_count_address(digit.x, tile)] = preceding;
        preceding += tile_count;
    }
    if lane == 0u {
        scratch[get_digit_count_address(digit.x, count_tiles())] = counts.total;
    }
}

// Returns how many of the first `lane_count` lanes have `digit`.
fn count_lanes_with_digit(digit: u32, lane_count: u32) -> u32 {
    var count = 0u;
    for (var first_lane = 0u; first_lane < lane_count; first_lane += 32u) {
        let bits = atomicLoad(&digit_lanes[first_lane / 32u * RADIX + digit]);
        count += countOneBits(bits << (32u - min(lane_count - first_lane, 32u)));
    }
    return count;
}

// Moves the items of `tile` to the other buffer. Those whose digit is `lane` go to `first_destination` and on.
fn scatter_tile(tile: u32, lane: u32, byte_index: u32, first_destination: u32) {
    next_indices[lane] = first_destination;
    let source = byte_index % 2u;
    for (var first_index = tile * SORT_TILE_SIZE; first_index < get_tile_end(tile); first_index += WORKGROUP_SIZE) {
        // Both loads start before the barriers, which then hide their latency.
        let index = min(first_index + lane, params.item_count - 1u);
        let key = scratch[get_key_address(source, index)];
        let value = scratch[get_value_address(source, index)];
        let has_item = index == first_index + lane;
        for (var word = 0u; word < WORKGROUP_SIZE / 32u; word++) {
            atomicStore(&digit_lanes[word * RADIX + lane], 0u);
        }
        workgroupBarrier();
        let digit = get_digit(key, byte_index);
        if has_item {
            atomicOr(&digit_lanes[lane / 32u * RADIX + digit], 1u << (lane % 32u));
        }
        workgroupBarrier();
        if has_item {
            let new_index = next_indices[digit] + count_lanes_with_digit(digit, lane);
            scratch[get_key_address(1u - source, new_index)] = key;
            scratch[get_value_address(1u - source, new_index)] = value;
        }
        workgroupBarrier();
        next_indices[lane] += count_lanes_with_digit(lane, WORKGROUP_SIZE);
    }
}

// Each workgroup moves the items of one tile to their sorted indices in the other buffer.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scatter_items(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    let digit_start = scan_workgroup(lane, scratch[get_digit_count_address(lane, count_tiles())]).exclusive;
    scatter_tile(tile.x, lane, params.byte_index, digit_start + scratch[get_digit_count_address(lane, tile.x)]);
}

// One workgroup runs the passes up to `params.byte_index`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn sort_single_tile(@builtin(local_invocation_index) lane: u32) {
    for (var byte_index = 0u; byte_index <= params.byte_index; byte_index++) {
        let digit_start = scan_workgroup(lane, count_tile_digits(0u, lane, byte_index)).exclusive;
        scatter_tile(0u, lane, byte_index, digit_start);
        storageBarrier();
    }
}
