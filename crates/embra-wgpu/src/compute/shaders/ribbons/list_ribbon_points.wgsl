// Writes one item for each particle, youngest first.

@group(0) @binding(0) var<uniform> params: RibbonPointsParams;

@compute @workgroup_size(WORKGROUP_SIZE)
fn list_ribbon_points(@builtin(global_invocation_id) id: vec3u) {
    let item = params.head_count + id.x;
    if item < params.item_count {
        let index = params.item_count - 1u - item;
        // When interpolating, a particle that spawns after the drawn time has a size and a life of zero.
        let has_spawned = read_record_quad(params.sprites_start, index, 0u).w != 0.0 || read_sprite_life(index) != 0.0;
        let slot = read_column(params.pool, COLUMN_INSTANCE, index);
        let strand = read_column(params.pool, params.strand_column, index);
        write_item(item, is_particle_alive(params.pool, index) && has_spawned, slot, strand, vec3u(index));
    }
}
