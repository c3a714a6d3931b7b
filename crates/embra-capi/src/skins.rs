//! Skinned meshes and skeletons, which the `skin` shape emits from.

use std::sync::Arc;

use embra::glam::Mat4;

use crate::boundary::{Status, create_argument_error, read_argument};
use crate::state::{ManagerState, with_state};
use crate::types::{Manager, Owner, Skin, Vec3};

/// A vertex of a skin, in the bind pose.
#[repr(C)]
#[derive(Clone, Copy)]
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

/// A joint of a skeleton, in the bind pose. Bone `i` moves joint `i`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Joint {
    /// The position.
    pub position: Vec3,
    /// The index of the parent joint, or -1 for a root.
    pub parent: i16,
}

/// A character's mesh, skeleton or both.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SkinData {
    /// The vertices of the mesh.
    pub vertices: *const SkinVertex,
    /// Three vertex indices for each triangle.
    pub indices: *const u32,
    /// The joints of the skeleton.
    pub joints: *const Joint,
    /// The length of `vertices`, which may be 0.
    pub vertex_count: u32,
    /// The length of `indices`, a multiple of 3.
    pub index_count: u32,
    /// The length of `joints`, which may be 0.
    pub joint_count: u32,
}

/// Creates a skin from a copy of `data`, and writes its id to `skin`. Create one for each model, and share
/// it between owners. Returns `INVALID` if an index is out of range, or a value is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_create_skin(
    manager: Manager,
    data: *const SkinData,
    skin: *mut Skin,
) -> Status {
    with_state(manager, |state| {
        let output = read_argument!(get_output(skin));
        let SkinData { vertices, indices, joints, vertex_count, index_count, joint_count } =
            *read_argument!(get_reference(data));
        let (triangles, []) = read_argument!(get_slice(indices, index_count)).as_chunks() else {
            return Err(create_argument_error(format!(
                "`data.index_count` must be a multiple of 3, got {index_count}"
            )));
        };
        let vertices = read_argument!(get_slice(vertices, vertex_count)).iter().map(|vertex| {
            embra::SkinVertex {
                position: vertex.position.into(),
                normal: vertex.normal.into(),
                bones: vertex.bones,
                weights: vertex.weights,
            }
        });
        let joints = read_argument!(get_slice(joints, joint_count)).iter().map(|joint| {
            embra::Joint { position: joint.position.into(), parent: joint.parent.try_into().ok() }
        });
        let new_skin =
            embra::Skin::new(&Vec::from_iter(vertices), triangles, &Vec::from_iter(joints))?;
        output.write(Skin { bits: state.skins.insert(Arc::new(new_skin)) });
        Ok(())
    })
}

/// Invalidates the id `skin`. The owners that have the skin keep it. Returns `INVALID` if the id is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn embra_destroy_skin(manager: Manager, skin: Skin) -> Status {
    with_state(manager, |state| state.skins.remove("skin", skin.bits).map(drop))
}

/// Sets the `skin` that the instances on `owner` emit from, and poses it. `bones` has `bone_count` skinning
/// matrices of 16 floats in column-major order, each of which maps the bind pose to the current pose,
/// relative to the owner. Returns `STALE` if the owner was removed, and `INVALID` if a bone is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_skin(
    manager: Manager,
    owner: Owner,
    skin: Skin,
    bones: *const f32,
    bone_count: u32,
) -> Status {
    with_state(manager, |ManagerState { fx, skins, bone_matrices, .. }| {
        let bones = bones.cast::<[f32; 16]>();
        // The host's matrices need not have the alignment of `Mat4`.
        bone_matrices.clear();
        bone_matrices
            .extend(read_argument!(get_slice(bones, bone_count)).iter().map(Mat4::from_cols_array));
        fx.set_skin(owner.to_key(), skins.get_mut("skin", skin.bits)?, bone_matrices).result()
    })
}
