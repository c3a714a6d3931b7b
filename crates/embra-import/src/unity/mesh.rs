//! Converts meshes. FBX and OBJ files become glTF files, and Unity's built-in meshes become Embra's.

use std::ops::Neg;
use std::path::Path;

use embra_effect::{Diagnostic, limits};
use glam::{Vec2, Vec3};
use xxhash_rust::xxh64::xxh64;

use super::mesh_primitives::{build_capsule, build_cylinder, build_plane};
use super::prefab_converter::PrefabConverter;
use super::project::{find_object_name, is_built_in, read_import_settings};
use super::yaml::{FileId, NULL_ID, Node};
use crate::files::{get_extension, get_stem, read_file};
use crate::glb::{Vertex, encode_glb};

// The ids of Unity's built-in meshes.
const CUBE: FileId = 10202;
const CYLINDER: FileId = 10206;
const SPHERE: FileId = 10207;
const CAPSULE: FileId = 10208;
const PLANE: FileId = 10209;
const QUAD: FileId = 10210;

/// Unity's class id for `Mesh`.
const MESH_CLASS_ID: &str = "43";
const MAX_MODEL_MEMORY_BYTES: usize = 1 << 30;
/// A vertex component whose magnitude is not below this limit becomes 0.
const MAX_VERTEX_COMPONENT: f32 = 1e6;

/// The side of a mesh that becomes its front. Embra can cull only back faces.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MeshSide {
    Outside,
    Inside,
}

pub(super) struct ConvertedMesh {
    /// The path relative to the effect file, or the name of a built-in mesh.
    pub(super) path: String,
    /// Whether a vertex has a color other than white.
    pub(super) has_colors: bool,
    /// The width and the height of the bounding box.
    pub(super) extent: Vec2,
}

impl ConvertedMesh {
    fn from_built_in(name: &str) -> Self {
        Self { path: format!("builtin:{name}"), has_colors: false, extent: Vec2::ONE }
    }
}

fn load_model(path: &Path, file_format: ufbx::FileFormat) -> Result<ufbx::SceneRoot, Diagnostic> {
    let create_allocator =
        || ufbx::AllocatorOpts { memory_limit: MAX_MODEL_MEMORY_BYTES, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: create_allocator(),
        result_allocator: create_allocator(),
        file_format,
        ignore_animation: true,
        ignore_embedded: true,
        generate_missing_normals: true,
        ..Default::default()
    };
    ufbx::load_memory(&read_file(path)?, options).map_err(|_| {
        Diagnostic::new(format!("`{}` is not a valid FBX or OBJ file", get_stem(path)))
    })
}

/// Returns the id that newer Unity versions derive from the `name` of a mesh.
fn hash_mesh_name(name: &str) -> FileId {
    xxh64(format!("Type:Mesh->{name}0").as_bytes(), 0) as FileId
}

/// Returns the vertex at `index` of `mesh`, in the local space of `node`, multiplied by `scale`.
fn convert_vertex(node: &ufbx::Node, mesh: &ufbx::Mesh, index: usize, scale: f32) -> Vertex {
    // Unity negates a model's X, and the conversion to right-handed coordinates negates Z.
    let convert_axes =
        |vector: ufbx::Vec3| Vec3::new(-vector.x as f32, vector.y as f32, -vector.z as f32);
    let position = ufbx::transform_position(&node.geometry_to_node, mesh.vertex_position[index]);
    let normal = ufbx::transform_direction(&node.geometry_to_node, mesh.vertex_normal[index]);
    let uv = if mesh.vertex_uv.exists { mesh.vertex_uv[index] } else { Default::default() };
    let color = if mesh.vertex_color.exists {
        let ufbx::Vec4 { x, y, z, w } = mesh.vertex_color[index];
        [x, y, z, w].map(|channel| channel as f32)
    } else {
        [1.0; 4]
    };
    let sanitize = |value: f32| if value.abs() < MAX_VERTEX_COMPONENT { value } else { 0.0 };
    Vertex {
        position: (convert_axes(position) * scale).to_array().map(sanitize),
        normal: convert_axes(normal).normalize_or(Vec3::Y).to_array().map(sanitize),
        uv: [uv.x as f32, 1.0 - uv.y as f32].map(sanitize),
        color: color.map(sanitize),
    }
}

/// Returns three vertices for each triangle of `mesh`.
fn triangulate_mesh(node: &ufbx::Node, mesh: &ufbx::Mesh, scale: f32) -> Vec<Vertex> {
    let mut vertices = Vec::new();
    let mut indices = vec![0; 3 * mesh.max_face_triangles];
    for &face in &mesh.faces {
        let triangle_count = mesh.triangulate_face(&mut indices, face) as usize;
        let face_indices = indices[..3 * triangle_count].iter();
        vertices
            .extend(face_indices.map(|&index| convert_vertex(node, mesh, index as usize, scale)));
    }
    vertices
}

impl PrefabConverter<'_> {
    /// Converts the mesh that `reference` points to. A mesh that cannot be converted becomes a sphere.
    pub(super) fn convert_mesh(&mut self, reference: &Node, side: MeshSide) -> ConvertedMesh {
        self.try_convert_mesh(reference, side).unwrap_or_else(|diagnostic| {
            self.imported.note_approximation("Mesh", format!("replaced by a sphere: {diagnostic}"));
            ConvertedMesh::from_built_in("sphere")
        })
    }

    /// Converts the mesh that `reference` points to.
    pub(super) fn try_convert_mesh(
        &mut self,
        reference: &Node,
        side: MeshSide,
    ) -> Result<ConvertedMesh, Diagnostic> {
        let built_in_name = match reference.file_id() {
            NULL_ID => return Err(Diagnostic::new("no mesh is assigned")),
            id if !is_built_in(reference) => {
                return self.convert_model(self.project.resolve_path(reference)?, id, side);
            }
            CYLINDER => return Ok(self.add_mesh("cylinder", build_cylinder(), side)),
            CAPSULE => return Ok(self.add_mesh("capsule", build_capsule(), side)),
            PLANE => return Ok(self.add_mesh("plane", build_plane().into(), side)),
            CUBE => "cube",
            SPHERE => "sphere",
            QUAD => "quad",
            id => return Err(Diagnostic::new(format!("unknown built-in mesh id {id}"))),
        };
        if side == MeshSide::Inside {
            self.imported.note_approximation(
                "Render Face",
                "the front faces are drawn, and not the back faces",
            );
        }
        Ok(ConvertedMesh::from_built_in(built_in_name))
    }

    /// Adds a glTF file with `vertices`, of which there are three for each triangle.
    fn add_mesh(&mut self, name: &str, mut vertices: Vec<Vertex>, side: MeshSide) -> ConvertedMesh {
        let mut name = name.to_owned();
        if side == MeshSide::Inside {
            name += "_inside";
            vertices.reverse();
            vertices.iter_mut().for_each(|vertex| vertex.normal = vertex.normal.map(Neg::neg));
        }
        let points = vertices.iter().map(|vertex| Vec3::from(vertex.position).truncate());
        ConvertedMesh {
            extent: points.clone().fold(Vec2::MIN, Vec2::max) - points.fold(Vec2::MAX, Vec2::min),
            path: self.imported.add_asset("meshes", &name, "glb", encode_glb(&vertices)),
            has_colors: vertices.iter().any(|vertex| vertex.color != [1.0; 4]),
        }
    }

    /// Converts mesh `id` of the model file at `path` to a glTF file.
    fn convert_model(
        &mut self,
        path: &Path,
        id: FileId,
        side: MeshSide,
    ) -> Result<ConvertedMesh, Diagnostic> {
        let model_name = get_stem(path);
        let is_obj = get_extension(path) == "obj";
        let file_format = if is_obj { ufbx::FileFormat::Obj } else { ufbx::FileFormat::Fbx };
        let scene = load_model(path, file_format)?;
        let meta = read_import_settings(path);
        let settings = &meta["ModelImporter"];
        let expected_name = find_object_name(settings, MESH_CLASS_ID, id);
        let matches_id = |name: &str| name == expected_name || hash_mesh_name(name) == id;
        let meshes: Vec<_> =
            scene.nodes.iter().filter_map(|node| Some((node, node.mesh.as_ref()?))).collect();
        let matching_mesh = meshes
            .iter()
            .find(|(node, mesh)| matches_id(&node.element.name) || matches_id(&mesh.element.name));
        let (node, mesh) = matching_mesh
            .or(meshes.first())
            .filter(|(_, mesh)| (1..=limits::TRIANGLES).contains(&mesh.num_triangles))
            .ok_or_else(|| {
                let max_triangles = limits::TRIANGLES;
                Diagnostic::new(format!(
                    "the mesh in `{model_name}` must have 1 to {max_triangles} triangles"
                ))
            })?;
        if matching_mesh.is_none() && meshes.len() > 1 {
            let detail =
                format!("the first of the {} meshes in `{model_name}` is used", meshes.len());
            self.imported.note_approximation("Mesh", detail);
        }
        let uses_file_scale = !settings["meshes"]["useFileScale"].is_false() && !is_obj;
        let file_scale = if uses_file_scale { scene.settings.unit_meters as f32 } else { 1.0 };
        let scale = settings["meshes"]["globalScale"].to_f32_or(1.0) * file_scale;
        let name = if meshes.len() > 1 {
            format!("{model_name}_{}", node.element.name)
        } else {
            model_name
        };
        Ok(self.add_mesh(&name, triangulate_mesh(node, mesh, scale), side))
    }
}
