//! Skinned meshes and skeletons that the game supplies as spawn shapes.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use embra_asset::SkinPart;
use embra_kernel::hash;
use glam::{Mat4, Vec3};

use crate::error::Error;
use crate::pose::Pose;

/// A vertex of a [`Skin`], in the bind pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SkinVertex {
    /// The position.
    pub position: Vec3,
    /// The normal.
    pub normal: Vec3,
    /// The indices of the bones that influence the vertex.
    pub bones: [u16; 4],
    /// The weight of each of `bones`. The weights should sum to 1.
    pub weights: [f32; 4],
}

impl SkinVertex {
    /// Returns each bone index that has a nonzero weight, with that weight.
    fn iter_influences(&self) -> impl Iterator<Item = (usize, f32)> {
        let influences = self.bones.into_iter().map(usize::from).zip(self.weights);
        influences.filter(|&(_, weight)| weight != 0.0)
    }
}

/// A joint of a skeleton, in the bind pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Joint {
    /// The position.
    pub position: Vec3,
    /// The index of the parent joint.
    pub parent: Option<u16>,
}

/// A weighted distribution of triangles. Degenerate triangles represent line segments and points.
#[derive(Debug, Default)]
struct TriangleDistribution {
    /// The vertex indices of each triangle.
    triangles: Vec<[u32; 3]>,
    cumulative_weights: Vec<f64>,
}

impl TriangleDistribution {
    fn new(weighted_triangles: impl Iterator<Item = ([u32; 3], f32)>) -> Self {
        let mut distribution = Self::default();
        let mut total_weight = 0.0;
        for (triangle, weight) in weighted_triangles.filter(|&(_, weight)| weight > 0.0) {
            total_weight += f64::from(weight);
            distribution.triangles.push(triangle);
            distribution.cumulative_weights.push(total_weight);
        }
        distribution
    }

    fn from_points(vertex_indices: Range<u32>) -> Self {
        Self::new(vertex_indices.map(|index| ([index; 3], 1.0)))
    }

    /// Returns the triangle at `fraction` of the total weight, or `None` if there are no triangles.
    fn sample_triangle(&self, fraction: f32) -> Option<[u32; 3]> {
        let target_weight = f64::from(fraction) * self.cumulative_weights.last()?;
        let index = self.cumulative_weights.partition_point(|&weight| weight <= target_weight);
        self.triangles.get(index).copied()
    }
}

/// A character's mesh, skeleton or both, for the `skin` shape. Create one for each model and share it.
#[derive(Debug)]
pub struct Skin {
    /// The mesh's vertices, followed by one vertex for each joint.
    vertices: Vec<SkinVertex>,
    /// Indexed by [`SkinPart`].
    distributions: [TriangleDistribution; 4],
    bone_count: usize,
}

impl Skin {
    /// Creates a skin. Either the mesh or `joints` may be empty. Bone `i` moves joint `i`.
    pub fn new(
        vertices: &[SkinVertex],
        triangles: &[[u32; 3]],
        joints: &[Joint],
    ) -> Result<Self, Error> {
        validate_indices(vertices.len(), triangles, joints)?;
        let joint_vertices = joints.iter().zip(0..=u16::MAX).map(|(joint, bone)| SkinVertex {
            position: joint.position,
            normal: Vec3::ZERO,
            bones: [bone; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
        });
        let first_joint_vertex = vertices.len() as u32;
        let vertices: Vec<_> = vertices.iter().copied().chain(joint_vertices).collect();
        let is_finite = |vertex: &SkinVertex| {
            (vertex.position + vertex.normal + vertex.weights.iter().sum::<f32>()).is_finite()
        };
        if !vertices.iter().all(is_finite) {
            return Err(Error::NonFiniteSkin);
        }
        let get_position = |index: u32| vertices[index as usize].position;
        let triangles_by_area = triangles.iter().map(|&triangle| {
            let [a, b, c] = triangle.map(get_position);
            (triangle, (b - a).cross(c - a).length())
        });
        let bones_by_length = joints.iter().zip(first_joint_vertex..).filter_map(|(joint, end)| {
            let start = first_joint_vertex + u32::from(joint.parent?);
            Some(([start, end, end], get_position(start).distance(get_position(end))))
        });
        let distributions = [
            TriangleDistribution::new(triangles_by_area),
            TriangleDistribution::from_points(0..first_joint_vertex),
            TriangleDistribution::new(bones_by_length),
            TriangleDistribution::from_points(first_joint_vertex..vertices.len() as u32),
        ];
        let influences = vertices.iter().flat_map(SkinVertex::iter_influences);
        let bone_count = influences.map(|(bone, _)| bone + 1).max().unwrap_or(0);
        Ok(Self { vertices, distributions, bone_count })
    }

    /// Returns an error unless `bones` has a matrix for each bone of the skin, and all are finite.
    pub fn check_bones(&self, bones: &[Mat4]) -> Result<(), Error> {
        if bones.len() < self.bone_count {
            return Err(Error::MissingBones {
                required_count: self.bone_count,
                actual_count: bones.len(),
            });
        }
        match bones.iter().position(|bone| !bone.is_finite()) {
            Some(index) => Err(Error::NonFiniteBone { index }),
            None => Ok(()),
        }
    }
}

fn validate_indices(
    vertex_count: usize,
    triangles: &[[u32; 3]],
    joints: &[Joint],
) -> Result<(), Error> {
    let joint_count = joints.len();
    let mut vertex_indices = triangles.as_flattened().iter().copied();
    let mut parent_indices = joints.iter().filter_map(|joint| joint.parent);
    if let Some(index) = vertex_indices.find(|&index| index as usize >= vertex_count) {
        Err(Error::VertexIndexOutOfRange { index, vertex_count })
    } else if let Some(index) = parent_indices.find(|&index| usize::from(index) >= joint_count) {
        Err(Error::JointIndexOutOfRange { index, joint_count })
    } else if joint_count > u16::MAX.into() {
        Err(Error::TooManyJoints { joint_count })
    } else {
        Ok(())
    }
}

/// A position on a skin, with the normal there.
#[derive(Clone, Copy)]
pub(crate) struct SurfacePoint {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
}

impl SurfacePoint {
    /// The spawn point of an instance that has no skin.
    pub(crate) const FALLBACK: Self = Self { position: Vec3::ZERO, normal: Vec3::Y };
}

/// An instance's skin with its current bone matrices.
#[derive(Clone, Default)]
pub(crate) struct PosedSkin {
    skin: Option<Arc<Skin>>,
    bones: Vec<Mat4>,
    /// The transform from the skin's space to the instance's space.
    pose: Pose,
}

impl PosedSkin {
    pub(crate) fn assign(&mut self, skin: &Arc<Skin>, bones: &[Mat4], pose: Pose) {
        self.skin = Some(skin.clone());
        self.pose = pose;
        bones.clone_into(&mut self.bones);
    }

    /// Releases the skin, and keeps the allocation of `bones`.
    pub(crate) fn clear(&mut self) {
        self.skin = None;
    }

    /// Returns a random point on `part`, seeded by a spawn's `key`. If `part` is empty, the next
    /// nonempty part is used.
    pub(crate) fn sample_point(&self, part: SkinPart, key: u32) -> Option<SurfacePoint> {
        let skin = self.skin.as_ref()?;
        let [triangle_fraction, u, v, angle_fraction] =
            [1, 2, 3, 4].map(|salt| (hash(hash(key) ^ salt) >> 8) as f32 / 16_777_216.0);
        let mut distributions =
            skin.distributions.iter().cycle().skip(part as usize).take(skin.distributions.len());
        let triangle = distributions
            .find_map(|distribution| distribution.sample_triangle(triangle_fraction))?;
        let [a, b, c] = triangle.map(|index| self.skin_vertex(&skin.vertices[index as usize]));
        let is_segment = matches!(triangle, [_, second, third] if second == third);
        // The square root makes points uniform over a triangle's area.
        let fraction_from_a = if is_segment { u } else { u.sqrt() };
        let interpolate = |a: Vec3, b: Vec3, c: Vec3| a.lerp(b.lerp(c, v), fraction_from_a);
        let normal =
            interpolate(a.normal, b.normal, c.normal).try_normalize().unwrap_or_else(|| {
                // A bone gets a random normal around its axis, and a joint one on the unit sphere.
                let (sin, cos) = libm::sincosf(angle_fraction * TAU);
                let bone_axis = (b.position - a.position).try_normalize();
                let axis = bone_axis.unwrap_or(Vec3::Y);
                let height = if bone_axis.is_some() { 0.0 } else { 2.0 * v - 1.0 };
                let (x, y) = axis.any_orthonormal_pair();
                (x * cos + y * sin) * (1.0 - height * height).sqrt() + axis * height
            });
        Some(SurfacePoint {
            position: self.pose.transform_point(interpolate(a.position, b.position, c.position)),
            normal: (self.pose.transform_point(normal) - self.pose.position).normalize_or(Vec3::Y),
        })
    }

    /// Applies linear blend skinning to `vertex`. It avoids glam's matrix products, which round
    /// differently on different architectures.
    fn skin_vertex(&self, vertex: &SkinVertex) -> SurfacePoint {
        let mut point = SurfacePoint { position: Vec3::ZERO, normal: Vec3::ZERO };
        for (bone, weight) in vertex.iter_influences() {
            let Mat4 { x_axis, y_axis, z_axis, w_axis } = self.bones[bone];
            let transform_vector = |vector: Vec3| {
                x_axis.truncate() * vector.x
                    + y_axis.truncate() * vector.y
                    + z_axis.truncate() * vector.z
            };
            point.position += (transform_vector(vertex.position) + w_axis.truncate()) * weight;
            point.normal += transform_vector(vertex.normal) * weight;
        }
        point
    }
}
