// The buffers of the kernels that sort draw records or build ribbons. Each of these kernels has a
// uniform `params` with the field `item_count`.

// Keys and values, double-buffered. Then each digit's count in each tile and in total. Then ribbon items.
@group(1) @binding(0) var<storage, read_write> scratch: array<u32>;
// A record is two quads. A sprite's are (position, size) and (rotation, life, color, color).
@group(1) @binding(1) var<storage, read_write> records: array<vec4u>;
@group(1) @binding(2) var<storage, read_write> metadata: array<u32>;
@group(1) @binding(3) var<storage, read_write> output_records: array<vec4u>;
@group(1) @binding(4) var<storage, read_write> state: array<u32>;

// The streams of `output_records`. Each has one record of padding, and indirect draw arguments follow.
const OUTPUT_SPRITES = 0u;
const OUTPUT_FORMS = 1u;
const OUTPUT_LINKS = 1u;
const OUTPUT_EXTRAS = 2u;
const OUTPUT_DRAW_ARGUMENTS = 3u;

const RADIX = WORKGROUP_SIZE;
// The depth key of a record that is not drawn. It is above the key of every depth.
const HIDDEN_DEPTH_KEY = 0xffffffu;

fn get_key_address(buffer_index: u32, index: u32) -> u32 {
    return 2u * buffer_index * params.item_count + index;
}

fn get_value_address(buffer_index: u32, index: u32) -> u32 {
    return (2u * buffer_index + 1u) * params.item_count + index;
}

fn count_tiles() -> u32 {
    return (params.item_count + SORT_TILE_SIZE - 1u) / SORT_TILE_SIZE;
}

// The word for the tile `count_tiles()` holds the digit's total count.
fn get_digit_count_address(digit: u32, tile: u32) -> u32 {
    return 4u * params.item_count + digit * (count_tiles() + 1u) + tile;
}

// `stream_start` is the index of a stream's first record.
fn read_record_quad(stream_start: u32, index: u32, quad: u32) -> vec4f {
    return bitcast<vec4f>(records[2u * (stream_start + index) + quad]);
}

// Returns the life in the first stream, which is negative for a hidden record.
fn read_sprite_life(index: u32) -> f32 {
    return read_record_quad(0u, index, 1u).y;
}

fn get_output_address(output_stream: u32, index: u32) -> u32 {
    return 2u * (output_stream * (params.item_count + 1u) + index);
}

// Does nothing if `stream_start` is `NONE`.
fn copy_record(stream_start: u32, source_index: u32, output_stream: u32, output_index: u32) {
    if stream_start != NONE {
        let address = get_output_address(output_stream, output_index);
        output_records[address] = records[2u * (stream_start + source_index)];
        output_records[address + 1u] = records[2u * (stream_start + source_index) + 1u];
    }
}
