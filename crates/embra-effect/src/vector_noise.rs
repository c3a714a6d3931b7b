//! Curl noise and vector noise.

use embra_kernel::{Vec3, hash};

/// Offsets each component's lattice. With one shared lattice, the field would be zero at every
/// lattice point.
fn offset_lattices(points: [Vec3<'_>; 3], salt: u32) -> [(Vec3<'_>, u32); 3] {
    [0, 1, 2].map(|component| {
        (points[component].map(|axis| axis + component as f32 / 3.0), hash(salt ^ component as u32))
    })
}

/// A divergence-free field whose mean squared length is about 1.
pub(crate) fn sample_curl_noise(point: Vec3, salt: u32) -> Vec3 {
    let [a, b, c] =
        offset_lattices([point; 3], salt).map(|(point, salt)| point.noise_gradient(salt));
    Vec3::new(c.y - b.z, a.z - c.x, b.x - a.y) * 0.614
}

/// A field of independent components whose mean squared length is about 1. Each component is
/// sampled at the corresponding entry of `points`.
pub(crate) fn sample_vector_noise(points: [Vec3<'_>; 3], salt: u32) -> Vec3<'_> {
    Vec3::from(offset_lattices(points, salt).map(|(point, salt)| point.noise(salt))) * 1.562
}
