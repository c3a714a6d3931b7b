// The operations that WGSL lacks or defines differently. `simd/` documents each algorithm.

fn op_min(a: f32, b: f32) -> f32 {
    return select(b, a, a < b);
}

fn op_max(a: f32, b: f32) -> f32 {
    return select(b, a, a > b);
}

fn op_clamp(x: f32, low: f32, high: f32) -> f32 {
    return op_min(op_max(x, low), high);
}

// Tests the exponent bits, since a shader compiler may assume that every float is finite.
fn is_finite(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u;
}

// Wraps `angle` to -π..π, the only range in which a GPU's sine is accurate.
fn wrap_angle(angle: f32) -> f32 {
    let x = op_clamp(angle, -1e7, 1e7);
    let turns = round(x * 0.15915494);
    return fma(turns, -0.0019353072, fma(turns, -6.28125, x));
}

fn op_exp(x: f32) -> f32 {
    return select(0.0, exp(op_clamp(x, -87.0, 88.0)), x >= -87.0);
}

fn op_atan2(y: f32, x: f32) -> f32 {
    let octant_angle = atan(op_clamp(op_min(abs(x), abs(y)) / op_max(abs(x), abs(y)), 0.0, 1.0));
    let quadrant_angle = select(octant_angle, 1.5707964 - octant_angle, abs(y) > abs(x));
    let half_plane_angle = select(quadrant_angle, 3.1415927 - quadrant_angle, x < 0.0);
    return select(half_plane_angle, -half_plane_angle, y < 0.0);
}

// The Taylor series of `(x - 1 + e^-x) / x²`, for `x` from 0 to 1.
fn decay_series(x: f32) -> f32 {
    var sum = 1.0;
    for (var order = 11; order > 2; order--) {
        sum = 1.0 - sum * x * (1.0 / f32(order));
    }
    return sum * 0.5;
}

fn mean_decay(x: f32) -> f32 {
    let clamped = op_clamp(x, 0.0, 1.0);
    return select(1.0 - clamped * decay_series(clamped), (1.0 - op_exp(-x)) / x, x > 1.0);
}

fn mean_decay_integral(x: f32) -> f32 {
    return select(decay_series(op_clamp(x, 0.0, 1.0)), ((op_exp(-x) - 1.0) / x + 1.0) / x, x > 1.0);
}

fn hash(word: u32) -> u32 {
    var x = (word ^ (word >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn random(seed: u32, salt: u32) -> f32 {
    return f32(((seed ^ ((salt << 13u) | (salt >> 19u))) * (salt | 1u)) >> 8u);
}

fn half_bits(x: f32) -> u32 {
    return (bitcast<u32>(op_clamp(x, 1.0 / 32768.0, 65504.0)) - ((112u << 23u) - (1u << 12u))) >> 13u;
}

fn pack_halves(low: f32, high: f32) -> u32 {
    return half_bits(low) | (half_bits(high) << 16u);
}

// Evaluates the spline whose knots start at data index `start`.
fn sample_spline(start: u32, piece_count: u32, coefficient_count: u32, position: f32) -> f32 {
    var piece = 0u;
    for (var remaining = piece_count; remaining > 1u; remaining -= remaining / 2u) {
        piece += select(0u, remaining / 2u, position >= bitcast<f32>(datum(start + piece + remaining / 2u)));
    }
    let x = op_max(position - bitcast<f32>(datum(start + piece)), 0.0);
    let first = start + piece_count + piece * coefficient_count;
    var value = bitcast<f32>(datum(first + coefficient_count - 1u));
    for (var power = coefficient_count - 1u; power > 0u; power--) {
        value = value * x + bitcast<f32>(datum(first + power - 1u));
    }
    return value;
}

// Reads a table's field. `first` is the field's data index in record 0, and `last_record` holds the
// bits of a float.
fn look_up(first: u32, max_offset: u32, last_record: u32, field_count: u32, record: f32) -> f32 {
    return bitcast<f32>(datum(min(first + u32(op_clamp(record, 0.0, bitcast<f32>(last_record))) * field_count, max_offset)));
}

fn noise_corner_values(hashes: vec4u) -> vec4f {
    return vec4f(bitcast<vec4i>(hashes * hashes));
}

fn noise(point: vec3f, keys: vec3u, is_slope: bool) -> f32 {
    let cell = bitcast<vec3u>(vec3i(floor(point)));
    let low = (cell & vec3u(NOISE_PERIOD - 1u)) * (keys | vec3u(1u));
    let high = ((cell + 1u) & vec3u(NOISE_PERIOD - 1u)) * (keys | vec3u(1u));
    let edge_hashes = vec4u(low.y ^ low.z, high.y ^ low.z, low.y ^ high.z, high.y ^ high.z) ^ vec4u(keys.x ^ keys.y ^ keys.z);
    let t = max(point - floor(point), vec3f());
    let weight = t * t * (3.0 - 2.0 * t);
    let first = noise_corner_values(edge_hashes ^ vec4u(low.x));
    let difference = noise_corner_values(edge_hashes ^ vec4u(high.x)) - first;
    let edge_values = select(first + difference * weight.x, difference * (6.0 * (t.x - t.x * t.x)), is_slope);
    let face_values = edge_values.xz + (edge_values.yw - edge_values.xz) * weight.y;
    return (face_values.x + (face_values.y - face_values.x) * weight.z) * (1.0 / 2147483648.0);
}
