//! Triangle meshes.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A vertex of a [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// The position in model space.
    pub position: [f32; 3],
    /// The normal in model space.
    pub normal: [f32; 3],
    /// The texture coordinates, with the origin at the top left.
    pub uv: [f32; 2],
    /// The linear color, with straight alpha.
    pub color: [f32; 4],
}

/// Every triangle in a file's scene, in its rest pose.
#[derive(Clone, Default)]
pub struct Model {
    /// The vertices.
    pub vertices: Vec<Vertex>,
    /// The vertex indices of each triangle.
    pub triangles: Vec<[u32; 3]>,
}

impl Model {
    /// Returns the maximum of `|x| + |y| + |z|` over all vertices.
    pub(crate) fn compute_max_l1_norm(&self) -> f32 {
        self.vertices
            .iter()
            .map(|vertex| Vec3::from(vertex.position).abs().element_sum())
            .fold(0.0, f32::max)
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Model({} triangles)", self.triangles.len())
    }
}
