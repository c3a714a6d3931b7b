// Hashes and noise. They use integer arithmetic, so that every GPU gives the same pattern.

// Returns three independent values from 0 to 1 for the lattice point `cell`.
fn hash_lattice_point(cell: vec3f) -> vec3f {
    var bits = bitcast<vec3u>(vec3i(cell)) * vec3u(0x2c1b3c6du, 0x297a2d39u, 0x68e31da5u);
    var mixed = bits.x ^ bits.y ^ bits.z ^ 0x1b56c4e9u;
    mixed = (mixed ^ (mixed >> 15u)) * 0x5bd1e995u;
    bits = vec3u(mixed ^ (mixed >> 13u)) * vec3u(0x2c1b3c6du, 0x297a2d39u, 0x68e31da5u);
    bits = (bits ^ (bits >> vec3u(16u))) * 0x5bd1e995u;
    return vec3f(bits >> vec3u(8u)) / 16777216.0;
}

fn rehash_random(random: f32, salt: f32) -> f32 {
    return hash_lattice_point(vec3f(random * 65536.0, salt, 0.0)).x;
}

// As `hash_lattice_point`, repeating every `period` cells along each axis on which that is not 0.
fn hash_periodic_point(cell: vec3f, period: vec3f) -> vec3f {
    return hash_lattice_point(cell - period * floor((cell + 0.5) / max(period, vec3f(1.0))));
}

fn sample_gradient_noise(position: vec3f, period: vec3f) -> f32 {
    let cell = floor(position);
    let fraction = position - cell;
    let weights = fraction * fraction * fraction * (fraction * (fraction * 6.0 - 15.0) + 10.0);
    var total = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let corner = vec3f((vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
        let gradient = hash_periodic_point(cell + corner, period) * 2.0 - 1.0;
        let weight = mix(1.0 - weights, weights, corner);
        total += dot(gradient, fraction - corner) * weight.x * weight.y * weight.z;
    }
    // The factor spreads nearly all values over the whole range.
    return clamp(total * 1.8, -1.0, 1.0);
}

fn sample_cellular_noise(position: vec3f, period: vec3f) -> f32 {
    let cell = floor(position);
    var nearest_squared = 1.0;
    for (var index = 0; index < 27; index++) {
        let neighbor = cell + vec3f(vec3i(index % 3, index / 3 % 3, index / 9) - 1);
        let offset = neighbor + hash_periodic_point(neighbor, period) - position;
        nearest_squared = min(nearest_squared, dot(offset, offset));
    }
    return sqrt(nearest_squared);
}
