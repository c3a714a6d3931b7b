// Evaluates a stateless particle from its spawn record. `stateless.rs` generates the upper-case constants, `Instance`,
// `row`, `run_draw_program`, `load_record` and `unpack_outputs`, and prefixes every name that users' code could clash with.

// `StatelessUniforms::encode_block` has this layout.
struct StatelessUniforms {
    tick: u32,
    // Particles are drawn at depths above `near_depth`, up to `far_depth`.
    near_depth: f32,
    far_depth: f32,
    depth_offset: f32,
    forward: vec3f,
    translation: vec3f,
    // One bit for each of `row_fields`, set if that is an index into `row_texture` and not a value.
    varying_bits: vec4u,
    values: array<vec4u, 2>,
    row_fields: array<vec4u, ROW_FIELD_VECTOR_COUNT>,
}

// The index of the first datum, then the draw program's constants, and then its data: splines and tables.
@group(2) @binding(0) var<uniform> program_words: array<vec4u, PROGRAM_VECTOR_COUNT>;
@group(3) @binding(0) var<uniform> stateless: StatelessUniforms;
@group(3) @binding(1) var row_texture: texture_2d<u32>;

var<private> columns: array<u32, RECORD_WORD_COUNT>;
var<private> uniforms: array<u32, 8>;
var<private> outputs: array<u32, OUTPUT_COUNT>;

fn constant(index: u32) -> u32 {
    return program_words[1u + index / 4u][index % 4u];
}

fn datum(index: u32) -> u32 {
    return constant(program_words[0].x + index);
}

fn read_row_field(index: u32) -> u32 {
    let value = stateless.row_fields[index / 4u][index % 4u];
    if ((stateless.varying_bits[index / 32u] >> (index % 32u)) & 1u) == 0u {
        return value;
    }
    let word_index = value + columns[0];
    let texel_index = word_index / 4u;
    return textureLoad(row_texture, vec2u(texel_index % ROW_TEXTURE_WIDTH, texel_index / ROW_TEXTURE_WIDTH), 0)[word_index % 4u];
}

fn read_floats(first: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(outputs[first], outputs[first + 1u]));
}

fn read_halves(first: u32) -> vec4f {
    return vec4f(unpack2x16float(outputs[first]), unpack2x16float(outputs[first + 1u]));
}

fn load_particle(instance: Instance) -> Particle {
    load_record(instance);
    // At this distance all vertices round to one point, so nothing is drawn.
    var hidden: Particle;
    hidden.position = vec3f(1e18);
    if bitcast<i32>(columns[COLUMN_COUNT + 1u] - stateless.tick) <= 0 {
        return hidden;
    }
    columns[COLUMN_COUNT] = bitcast<u32>(f32(stateless.tick - columns[COLUMN_COUNT]) / TICKS_PER_SECOND);
    let low = stateless.values[0];
    let high = stateless.values[1];
    uniforms = array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
    run_draw_program();
    var particle = unpack_outputs();
    particle.position += stateless.translation;
    let depth = dot(stateless.forward, particle.position) + stateless.depth_offset;
    if depth <= stateless.near_depth || depth > stateless.far_depth {
        return hidden;
    }
    return particle;
}
