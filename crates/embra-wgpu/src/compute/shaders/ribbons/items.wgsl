// The sort items from which ribbons are built: first the heads, which attach strips to an emitter or a
// parent particle, and then the particles, youngest first. A stable sort by a hash of the slot and the
// strand makes each strip's items consecutive.

// The fields of an item. The payload is three words: a parent's position, or else a particle's index.
const ITEM_SLOT = 0u;
const ITEM_STRAND = 1u;
const ITEM_PAYLOAD = 2u;

fn get_item_address(item: u32) -> u32 {
    return get_digit_count_address(RADIX, 0u) + item * RIBBON_ITEM_WORDS;
}

fn read_item_word(item: u32, word: u32) -> u32 {
    return scratch[get_item_address(item) + word];
}

// An item that is not `is_present` gets the key `NONE`, which sorts last.
fn write_item(item: u32, is_present: bool, slot: u32, strand: u32, payload: vec3u) {
    let strip_hash = (strand ^ (strand >> 15u)) * 0x2c1b3c6du + slot * SPAWN_KEY_INCREMENT;
    scratch[get_key_address(0u, item)] = select(NONE, min(strip_hash, NONE - 1u), is_present);
    scratch[get_value_address(0u, item)] = item;
    let address = get_item_address(item);
    scratch[address + ITEM_SLOT] = slot;
    scratch[address + ITEM_STRAND] = strand;
    scratch[address + ITEM_PAYLOAD] = payload.x;
    scratch[address + ITEM_PAYLOAD + 1u] = payload.y;
    scratch[address + ITEM_PAYLOAD + 2u] = payload.z;
}

fn is_particle_alive(pool: PoolLayout, index: u32) -> bool {
    return index < metadata[get_length_address(pool)] && read_sprite_life(index) >= 0.0;
}

fn read_column(pool: PoolLayout, column: u32, index: u32) -> u32 {
    return state[get_state_address(pool, column, index)];
}
