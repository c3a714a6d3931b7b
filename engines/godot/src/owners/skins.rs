//! Converts a `Skeleton3D` and its meshes to the skin that a `skin` shape emits from.

use std::sync::{Arc, Weak};

use embra::glam::{Mat4, Vec3};
use embra::{Effects, Joint, Owner, Pose, Skin, SkinVertex};
use foldhash::HashMap;
use godot::classes::Mesh;
use godot::classes::rendering_server::ArrayType;
use godot::prelude::*;

use super::skeleton::{BoneTracker, list_subtree};
use crate::convert::{to_matrix, to_vec3};
use crate::dynamic::DynamicObject;

/// The skins in use, keyed by the ids of their meshes, which the copies of a character share.
#[derive(Default)]
pub(super) struct SkinCache {
    skins: HashMap<Vec<InstanceId>, Weak<Skin>>,
}

/// A skin, whose vertices are in the skeleton's rest pose.
pub(super) struct SkinBinding {
    skin: Arc<Skin>,
    tracker: BoneTracker,
    inverse_rests: Vec<Mat4>,
    matrices: Vec<Mat4>,
}

/// The bone of one of a mesh's bind indices.
struct Bind {
    bone_index: u16,
    rest_from_mesh: Mat4,
}

/// Returns the skeleton in or above `node`. An effect node also finds one among its siblings.
fn find_skeleton(node: &Gd<Node>) -> Option<Gd<Node>> {
    let ancestors = std::iter::successors(node.get_parent(), |node| node.get_parent());
    let parent = node.get_parent().filter(|_| node.is_class("EmbraEffect3D"));
    let mut candidates =
        list_subtree(node).into_iter().chain(ancestors).chain(parent.iter().flat_map(list_subtree));
    candidates.find(|node| node.is_class("Skeleton3D"))
}

fn list_binds(instance: &Gd<Node>, skeleton: &Gd<Node>, rests: &[Mat4]) -> Vec<Bind> {
    let Some(skin) = instance.find_object("get_skin") else {
        return (0..rests.len() as u16)
            .map(|bone_index| Bind { bone_index, rest_from_mesh: Mat4::IDENTITY })
            .collect();
    };
    let create_bind = |index: i32| {
        let name: StringName = skin.invoke("get_bind_name", vslice![index]);
        let bone_index: i32 = match name.is_empty() {
            true => skin.invoke("get_bind_bone", vslice![index]),
            false => skeleton.invoke("find_bone", vslice![name]),
        };
        let bone_index = (bone_index.max(0) as usize).min(rests.len() - 1);
        let bind_pose = to_matrix(skin.invoke("get_bind_pose", vslice![index]));
        Bind { bone_index: bone_index as u16, rest_from_mesh: rests[bone_index] * bind_pose }
    };
    (0..skin.invoke("get_bind_count", &[])).map(create_bind).collect()
}

/// Appends the surface with `arrays`, unless it has no weights.
fn append_surface(
    arrays: &VarArray,
    binds: &[Bind],
    vertices: &mut Vec<SkinVertex>,
    triangles: &mut Vec<[u32; 3]>,
) -> Option<()> {
    let get_array =
        |array_type: ArrayType| arrays.get(array_type.ord() as usize).unwrap_or_default();
    let positions: PackedVector3Array = get_array(ArrayType::VERTEX).try_to().ok()?;
    let normals: PackedVector3Array = get_array(ArrayType::NORMAL).try_to().unwrap_or_default();
    let bind_indices: PackedInt32Array = get_array(ArrayType::BONES).try_to().ok()?;
    let weights: PackedFloat32Array = get_array(ArrayType::WEIGHTS).try_to().ok()?;
    let influence_count = weights.len().checked_div(positions.len())?;
    let first_index = vertices.len() as u32;
    for (index, &position) in positions.as_slice().iter().enumerate() {
        let influences =
            bind_indices.as_slice().iter().zip(weights.as_slice()).skip(index * influence_count);
        let influences = influences
            .take(influence_count)
            .filter_map(|(&bind, &weight)| Some((binds.get(bind as usize)?, weight)));
        // Godot allows eight influences, and Embra four.
        let mut influences: Vec<_> = influences.collect();
        influences.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        influences.truncate(4);
        let total_weight =
            influences.iter().map(|(_, weight)| weight).sum::<f32>().max(f32::MIN_POSITIVE);
        let mut vertex = SkinVertex {
            position: Vec3::ZERO,
            normal: Vec3::ZERO,
            bones: [0; 4],
            weights: [0.0; 4],
        };
        for (slot, (bind, weight)) in influences.into_iter().enumerate() {
            let weight = weight / total_weight;
            vertex.bones[slot] = bind.bone_index;
            vertex.weights[slot] = weight;
            vertex.position += bind.rest_from_mesh.transform_point3(to_vec3(position)) * weight;
            vertex.normal +=
                bind.rest_from_mesh.transform_vector3(normals.get(index).map_or(Vec3::Y, to_vec3))
                    * weight;
        }
        vertices.push(SkinVertex { normal: vertex.normal.normalize_or(Vec3::Y), ..vertex });
    }
    let indices = get_array(ArrayType::INDEX).try_to::<PackedInt32Array>();
    let indices =
        indices.map_or_else(|_| (0..positions.len() as i32).collect(), |indices| indices.to_vec());
    triangles.extend(
        indices
            .as_chunks::<3>()
            .0
            .iter()
            .map(|triangle| triangle.map(|index| first_index + index as u32)),
    );
    Some(())
}

fn create_skin(
    skeleton: &Gd<Node>,
    instances: &[Gd<Node>],
    rests: &[Mat4],
) -> Result<Skin, embra::Error> {
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for instance in instances {
        let binds = list_binds(instance, skeleton, rests);
        let mesh: Gd<Mesh> = instance.read("mesh");
        for surface in 0..mesh.get_surface_count() {
            append_surface(
                &mesh.surface_get_arrays(surface),
                &binds,
                &mut vertices,
                &mut triangles,
            );
        }
    }
    let joints = (0..).zip(rests).map(|(index, rest): (i32, _)| Joint {
        position: rest.w_axis.truncate(),
        parent: skeleton.invoke::<i32>("get_bone_parent", vslice![index]).try_into().ok(),
    });
    Ok(Skin::new(&vertices, &triangles, &joints.collect::<Vec<_>>())?)
}

impl SkinBinding {
    /// Returns the skin of `node`, or `None` if that has no skeleton.
    pub(super) fn find(
        node: &Gd<Node>,
        cache: &mut SkinCache,
    ) -> Option<Result<Self, embra::Error>> {
        let skeleton = find_skeleton(node)?;
        let bone_indices: Vec<i32> = (0..skeleton.invoke("get_bone_count", &[])).collect();
        let get_rest =
            |&index: &i32| to_matrix(skeleton.invoke("get_bone_global_rest", vslice![index]));
        let rests: Vec<_> = bone_indices.iter().map(get_rest).collect();
        let mut instances = list_subtree(&skeleton.get_parent().filter(|_| !rests.is_empty())?);
        instances.retain(|instance| {
            instance.is_class("MeshInstance3D")
                && instance.find_object("get_mesh").is_some()
                && instance.get_node_or_null(&instance.read::<NodePath>("skeleton")).as_ref()
                    == Some(&skeleton)
        });
        let mut key: Vec<_> = instances
            .iter()
            .map(|instance| instance.read::<Gd<Mesh>>("mesh").instance_id())
            .collect();
        key.extend(key.is_empty().then(|| skeleton.instance_id()));
        cache.skins.retain(|_, skin| skin.strong_count() > 0);
        let cached_skin = cache.skins.get(&key).and_then(Weak::upgrade);
        let skin = cached_skin
            .map_or_else(|| create_skin(&skeleton, &instances, &rests).map(Arc::new), Ok);
        Some(skin.map(|skin| {
            cache.skins.insert(key, Arc::downgrade(&skin));
            Self {
                skin,
                tracker: BoneTracker::new(skeleton.cast(), bone_indices),
                inverse_rests: rests.iter().map(Mat4::inverse).collect(),
                matrices: Vec::new(),
            }
        }))
    }

    pub(super) fn is_in_tree(&self) -> bool {
        self.tracker.is_in_tree()
    }

    /// Gives `owner`, which is at `owner_pose`, the skin in its current pose.
    pub(super) fn apply_pose(&mut self, effects: &mut Effects, owner: Owner, owner_pose: Pose) {
        let Pose { position, rotation, scale } = owner_pose;
        if scale.cmpeq(Vec3::ZERO).any() {
            return;
        }
        let owner_from_world =
            Mat4::from_scale_rotation_translation(scale, rotation, position).inverse();
        self.matrices.clear();
        self.tracker.for_each_transform(|transform| {
            let inverse_rest = self.inverse_rests[self.matrices.len()];
            self.matrices.push(owner_from_world * to_matrix(transform) * inverse_rest);
        });
        effects.set_skin(owner, &self.skin, &self.matrices);
    }
}
